"""The playbook's audits and the plan checks."""

import streamlit as st

from npi.dashboard import query_params
from npi.dashboard.components.layout import chip, long_table, noted, table, truncation_note
from npi.dashboard.context import PageContext
from npi.dashboard.escaping import md
from npi.reports.pack.advice import check_finding, quoted
from npi.reports.text.status import AUDIT_WORDS, CHECK_WORDS
from npi.services.plans.checks import checks_of
from npi.services.reviews.playbook import playbook_of

_MAX_FINDINGS = 25
_MAX_TASKS = 2000
_LOOKS = {"flagged": "warn", "failed": "warn", "clear": "pass", "passed": "pass"}
"""Advice blocks nothing, so it is never red."""


def show_playbook(page: PageContext) -> None:
    audits = page.cached(
        "playbook", lambda: playbook_of(page.context, page.snapshot), depends_on=("schedule", "evidence")
    ).audits
    table(
        ("", "Practice", "Finding"),
        [
            (
                chip(_LOOKS.get(each.state, "skipped"), AUDIT_WORDS[each.state]),
                each.title,
                noted(each.summary, quoted(each.remedy)),
            )
            for each in audits
        ],
    )
    for audit in audits:
        if audit.findings:
            with st.expander(md(f"{audit.title} ({len(audit.findings):,})")):
                rows = [(each.text,) for each in audit.findings[:_MAX_FINDINGS]]
                table(("Finding",), rows)
                truncation_note(
                    _MAX_FINDINGS, len(audit.findings), "A review pack's workbook lists them all."
                )


def show_checks(page: PageContext) -> None:
    checks = page.cached(
        "checks", lambda: checks_of(page.context, page.snapshot), depends_on=("schedule", "decisions")
    )
    st.caption("The 14 DCMA checks, as advice. They count unfinished detail tasks.")
    rows = [
        (
            chip(_LOOKS.get(each.state, "skipped"), CHECK_WORDS[each.state]),
            each.name,
            each.limit,
            noted(check_finding(each), quoted(each.remedy) if each.state == "failed" else ""),
        )
        for each in checks
    ]
    table(("", "Check", "Limit", "Result"), rows)
    if offending := {each.id: each for each in checks if each.tasks}:
        names = {"": "Choose a check"} | {
            name: f"{each.name} ({len(each.tasks):,})" for name, each in offending.items()
        }
        if chosen := query_params.select("Show the tasks behind", "check", names, width=320):
            tasks = map(page.assessment.schedule.task, offending[chosen].tasks[:_MAX_TASKS])
            long_table(("Id", "Task", "Owner"), ((task.id, task.title, task.owner) for task in tasks))
            truncation_note(_MAX_TASKS, len(offending[chosen].tasks))
