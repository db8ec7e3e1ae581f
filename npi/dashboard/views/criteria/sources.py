"""Where results are pulled from, and whether that works."""

import shlex
from collections.abc import Callable, Sequence
from datetime import datetime

import streamlit as st
from markupsafe import Markup

from npi.dashboard.actions import show_error, widget_key
from npi.dashboard.components.inputs import NONE, filled_in, group_names, one_of, target
from npi.dashboard.components.layout import chip, next_step, noted, table
from npi.dashboard.context import PageContext
from npi.dashboard.escaping import first_lines, md
from npi.dashboard.views.setup.lists import Tree, save, settings
from npi.model.diagnostics import NpiError
from npi.model.formatting import format_age
from npi.model.program.sources import Health, Source, Synced
from npi.services.evidence.sync import source_health, sync

_TRACKERS = {"jira_cloud": "Jira Cloud", "jira_dc": "Jira Data Center", "github": "GitHub Issues"}
_KINDS = {"files": "Files", "prometheus": "Prometheus", "sacct": "Slurm jobs", "sinfo": "Slurm nodes"}
_KINDS |= _TRACKERS
_STATES = {
    "ok": ("pass", "Synced"),
    "warned": ("stale", "Synced with a warning"),
    "failing": ("fail", "Failing"),
    "never_synced": ("missing", "Never synced"),
}
_MAX_DIAGNOSTICS = 5


def show(page: PageContext) -> None:
    listed, is_tpm = source_health(page.context, page.program_id), page.is_tpm
    if listed:
        headers = ("Source", "State", "Last success", "Last new result", "Last error", "Next sync")
        table(headers, (_row(page, *each) for each in listed))
        if any(source.every is None for source, _ in listed):
            st.caption(md(f"The server syncs only sources that say how often. Or run: {_command(page)}"))
    else:
        adding = "Add a source below" if is_tpm else "A TPM can add a source here"
        next_step(
            f"No source is connected. {adding}, to pull from files, Prometheus, Slurm, Jira or GitHub. "
            "Or let the cluster push its results:",
            "make an evidence token under Set-up.",
            page.url("set-up", view="tokens"),
        )
    if not is_tpm:
        return
    if listed:
        _show_sync(page)
    with st.expander("Add a source", expanded=not listed):
        _show_adding(page)
    if listed:
        with st.expander("Remove a source"):
            _show_removing(page)


def _command(page: PageContext) -> str:
    return shlex.join(["npi", "sync", page.program_id, "--every", "5m"])


def _row(page: PageContext, source: Source, health: Health) -> Sequence[object]:
    error = health.last_error_time and noted(page.when(health.last_error_time), health.last_error)
    return (
        noted(source.id, f"{_KINDS[source.kind]}: {source.target}"),
        chip("stale", "Not synced lately")
        if health.is_idle(page.context.clock(), source.every)
        else chip(*_STATES["warned" if health.warned else health.state]),
        _ago(page, health.last_success),
        _ago(page, health.last_added),
        error or "None",
        _next_sync(page, source, health),
    )


def _next_sync(page: PageContext, source: Source, health: Health) -> Markup | str:
    if source.every is None:
        return "When asked"
    due = health.next_sync(source.every, now := page.context.clock())
    every = source.model_dump(mode="json")["every"]
    return noted(page.when(due) if due > now else "Due now", f"Every {every}")


def _ago(page: PageContext, moment: datetime | None) -> Markup | str:
    return noted(f"{format_age(page.context.clock() - moment)} ago", page.when(moment)) if moment else "Never"


def _show_sync(page: PageContext) -> None:
    if st.button("Sync now", type="primary"):
        try:
            with st.spinner("Fetching…"):
                st.session_state[widget_key("synced")] = sync(page.context, page.program_id)
        except NpiError as error:
            show_error(error)
        else:
            st.rerun()
    for synced in st.session_state.pop(widget_key("synced"), ()):
        _show_outcome(synced)


def _show_outcome(synced: Synced) -> None:
    lines = [str(each) for each in (synced, *synced.failures, *synced.diagnostics)]
    words = md(first_lines(lines, 1 + _MAX_DIAGNOSTICS))
    if synced.failures:
        st.error(words)
    elif synced.rejected:
        st.warning(words)
    else:
        st.success(words)


def _show_adding(page: PageContext) -> None:
    kind = st.radio("Kind", _KINDS, format_func=_KINDS.__getitem__, horizontal=True)
    revision = page.snapshot.revision
    with st.form(widget_key(f"add-source-{kind}"), border=False, enter_to_submit=False):
        typed = {"id": st.text_input("Name", placeholder="health-checks"), **_FIELDS[kind]()}
        hint = "How often the server syncs it. Leave it empty to sync only when asked."
        typed |= {"every": st.text_input("Every", placeholder="5m", help=hint)}
        if kind not in _TRACKERS:
            typed |= _supplied(page)
        st.caption("The operator's settings decide which folders, servers and commands a source may use.")
        if st.form_submit_button("Add the source"):
            source = {"kind": kind} | {key: text for key, text in typed.items() if text.strip()}
            save(page, revision, {"sources": [*settings(page).get("sources", []), source]})


def _files() -> Tree:
    hint = md("* matches within a name, and ** any depth of folders. {node} takes the node from the path.")
    return {"path": st.text_input("Path", placeholder="/data/gcm/{node}/health.jsonl", help=hint)}


def _prometheus() -> Tree:
    url = st.text_input("Server", placeholder="https://prometheus.example.com")
    query = st.text_input("Query", placeholder="DCGM_FI_DEV_GPU_TEMP")
    with st.container(horizontal=True):
        metric = st.text_input("Metric", help="The name for its results. By default, each series' own.")
        unit, step = st.text_input("Unit"), st.text_input("Step", placeholder="1m")
        return {"url": url, "query": query, "metric": metric, "unit": unit, "step": step} | _backfill("1d")


def _partition() -> Tree:
    return {"partition": st.text_input("Partition", placeholder="All")}


def _jira() -> Tree:
    url = st.text_input("Server", placeholder="https://example.atlassian.net")
    with st.container(horizontal=True):
        project = st.text_input("Project key", placeholder="PLAT")
        reads = st.selectbox("Reads", ("bugs", "progress"), format_func=str.capitalize)
    jql = st.text_input("JQL", placeholder="component = Atlas", help="Narrows the project's issues.")
    return {"url": url, "project": project, "reads": reads, "jql": jql} | _issue_filters("priority", "Bug")


def _github() -> Tree:
    url = st.text_input("Server", placeholder="https://api.github.com")
    repository = st.text_input("Repository", placeholder="example/firmware")
    return {"url": url, "repository": repository} | _issue_filters("labels", "Any")


def _issue_filters(severity: str, issue_type: str) -> Tree:
    with st.container(horizontal=True):
        return {
            "labels": st.text_input("Label", placeholder="Any"),
            "issue_type": st.text_input("Issue type", placeholder=issue_type),
            "severity": st.text_input("Severity from", placeholder=severity, help="A field, or labels."),
        }


def _backfill(default: str) -> Tree:
    return {"backfill": st.text_input("Backfill", placeholder=default, help="How far back to begin.")}


_FIELDS: dict[str, Callable[[], Tree]] = {
    "files": _files,
    "prometheus": _prometheus,
    "sacct": lambda: _partition() | _backfill("7d"),
    "sinfo": _partition,
    "jira_cloud": _jira,
    "jira_dc": _jira,
    "github": _github,
}


def _supplied(page: PageContext) -> Tree:
    groups = NONE | group_names(page.program)
    st.caption("Optional, for results that do not say:")
    with st.container(horizontal=True):
        texts = {key: st.text_input(key.capitalize()) for key in ("node", "workload", "stack")}
        return texts | {"group": one_of("Product group", groups, widget_key("source-group"))}


def _show_removing(page: PageContext) -> None:
    current, revision = settings(page).get("sources", []), page.snapshot.revision
    with st.form(widget_key("remove-source"), border=False):
        names = {each["id"]: each["id"] for each in current}
        chosen = target("Source", names, widget_key("source"), help="Its results stay.")
        if st.form_submit_button("Remove the source") and filled_in({"Source": chosen}):
            save(page, revision, {"sources": [each for each in current if each["id"] != chosen] or None})
