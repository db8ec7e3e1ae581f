"""The plan's health: the playbook's audits, the DCMA checks and signs of padding."""

import streamlit as st

from npi.dashboard import query_params
from npi.dashboard.components.grids import node_url
from npi.dashboard.components.layout import (
    chip,
    link,
    long_table,
    noted,
    table,
    truncation_note,
)
from npi.dashboard.context import PageContext
from npi.dashboard.escaping import md
from npi.readiness.buffer.padding import padding_signs
from npi.readiness.playbook.findings import Audit, Finding
from npi.reports.pack.advice import check_finding, quoted
from npi.reports.text.status import AUDIT_WORDS, CHECK_WORDS
from npi.services.plans.checks import checks_of
from npi.services.reviews.playbook import playbook_of

_MAX_SIGNS = 50
_MAX_FINDINGS = 25
_MAX_TASKS = 2000
_MENDED_AT = {
    "dvt-workloads": "criteria",
    "review-time": "groups",
    "first-workload": "fleet",
}
"""The view of Set-up for the audits that are not about tasks."""
_LOOKS = {"flagged": "warn", "failed": "warn", "clear": "pass", "passed": "pass"}
"""Advice blocks nothing, so it is never red."""


def show(page: PageContext) -> None:
    parts = {
        "playbook": ("The playbook", _show_playbook),
        "checks": ("The 14 DCMA checks", _show_checks),
        "padding": ("Signs of padding", _show_padding),
    }
    chosen = query_params.select("Look at", "part", {key: title for key, (title, _) in parts.items()})
    parts[chosen][1](page)


def _show_playbook(page: PageContext) -> None:
    audits = page.cached(
        "playbook", lambda: playbook_of(page.context, page.snapshot), depends_on=("schedule", "evidence")
    ).audits
    audit_rows = [
        (
            chip(_LOOKS.get(each.state, "skipped"), AUDIT_WORDS[each.state]),
            each.title,
            noted(each.summary, each.remedy and link(quoted(each.remedy), _remedy_url(page, each))),
        )
        for each in audits
    ]
    table(("", "Practice", "Finding"), audit_rows)
    for audit in audits:
        if audit.findings:
            with st.expander(md(f"{audit.title} ({len(audit.findings):,})")):
                rows = [
                    (link(each.text, _finding_url(page, audit, each)),)
                    for each in audit.findings[:_MAX_FINDINGS]
                ]
                table(("Finding",), rows)
                truncation_note(
                    _MAX_FINDINGS, len(audit.findings), "A review pack's workbook lists them all."
                )


def _remedy_url(page: PageContext, audit: Audit) -> str:
    return page.set_up_url(_MENDED_AT[audit.id]) if audit.id in _MENDED_AT else page.url("plan")


def _finding_url(page: PageContext, audit: Audit, finding: Finding) -> str:
    schedule = page.assessment.schedule
    if audit.id in _MENDED_AT or finding.subject not in schedule.network.index:
        return _remedy_url(page, audit)
    return node_url(page, schedule.task(finding.subject))


def _show_checks(page: PageContext) -> None:
    checks = page.cached(
        "checks", lambda: checks_of(page.context, page.snapshot), depends_on=("schedule", "decisions")
    )
    st.caption("They are advice, and count unfinished detail tasks.")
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


def _show_padding(page: PageContext) -> None:
    signs = page.cached("padding", lambda: padding_signs(page.assessment.schedule), depends_on="schedule")
    st.caption("Time that may be held outside the shared buffer. These are questions to ask, not verdicts.")
    rows = [(sign.text, sign.days, "Yes" if sign.critical else "No") for sign in signs[:_MAX_SIGNS]]
    table(("Sign", "Days", "Critical"), rows, "There is no sign of padding.")
    truncation_note(_MAX_SIGNS, len(signs))
