"""Uploading results, and listing the batches received."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import streamlit as st
from streamlit.typing import UploadedFile

from npi.dashboard.actions import record, submit, widget_key
from npi.dashboard.components.inputs import NONE, encoding_input, filled_in, group_names, one_of
from npi.dashboard.components.layout import long_table
from npi.dashboard.context import PageContext
from npi.dashboard.errors import for_dashboard
from npi.dashboard.escaping import first_lines, md
from npi.formats.evidence import Supplied
from npi.formats.input_file import InputFile
from npi.model.diagnostics import Diagnostic, InputError
from npi.model.evidence.results import Batch
from npi.model.formatting import truncated_list
from npi.model.program.program import standard_phase
from npi.services.auth.permissions import uploaders_of
from npi.services.decisions.evidence import request_withdrawal
from npi.services.evidence.ingest import add_evidence
from npi.services.evidence.overview import batches, names
from npi.services.evidence.previews import Preview, preview_files

_MAX_BATCHES = 200
_MAX_DIAGNOSTICS = 10
_NEW_RUN = (
    "A report that came before counts again if you give it a new time and a new build, under your name."
)


class _Outcome(NamedTuple):
    is_clean: bool
    words: str


def show_upload(page: PageContext) -> None:
    hint = "GCM, nccl-tests, DCGM, Slurm, OCP, SuperBench, training and kernel logs, JUnit, or your own table"
    files = st.file_uploader(f"Results: {hint}", accept_multiple_files=True, key=widget_key("results"))
    encoding = encoding_input(widget_key("results-encoding")) if files else None
    sources = [InputFile.of_bytes(file.name, file.getvalue(), encoding) for file in files]
    previews = _previews(page, files, sources, encoding)
    node_inputs, groups = st.container(), _own_groups(page) if files else []
    is_open = bool(groups) or any(each.lacks_time for each in previews)
    with st.expander("What the files may lack: time, node, build, group…", is_open):
        if groups:
            own = f"A result counts for the criteria of {truncated_list(groups)} only if it names the group."
            st.caption(md(f"{own} If the files do not, choose it under “Product group”."))
            if standard_phase(page.next_gate.phase.id) == "pvt":
                st.caption("At PVT it must also be “Run by” one of the group's people, on its “Stack”.")
        supplied = _supplied(page)
    with node_inputs:
        nodes = _nodes(files, previews, supplied.node)
    chosen = zip(files, previews, nodes, strict=True)
    if unplaced := [file.name for file, preview, node in chosen if preview.needs_node and not node]:
        st.warning(md(f"Say which node this is from: {truncated_list(unplaced)}."))
    if st.button(
        "Add the results", type="primary", disabled=not files or bool(unplaced), key=widget_key("add")
    ):
        outcomes: list[_Outcome] = []
        st.session_state[f"outcomes-{page.program_id}"] = outcomes
        given = [(source, replace(supplied, node=node)) for source, node in zip(sources, nodes, strict=True)]
        with st.spinner("Reading and storing…"):
            submit(lambda: outcomes.extend(_add_all(page, given)), "")
    for outcome in () if files else st.session_state.get(f"outcomes-{page.program_id}", ()):
        say = st.success if outcome.is_clean else st.warning
        say(md(outcome.words))
    show_unread_names(page)


def _own_groups(page: PageContext) -> list[str]:
    """The viewer's groups that have criteria of their own."""
    judged = {each.group for each in page.program.criteria}
    owned = {each.group for each in page.program.criteria if each.owner == page.user}
    groups = (each for each in page.program.product_groups if each.id in judged)
    return [each.title for each in groups if each.id in owned or page.user in (*each.signers, *each.members)]


def _previews(
    page: PageContext, files: Sequence[UploadedFile], sources: Sequence[InputFile], encoding: str | None
) -> list[Preview]:
    """The files are read again only when the choice of them changes."""
    chosen = page.program_id, [file.file_id for file in files], encoding
    if st.session_state.get("previewed") != chosen:
        previews = preview_files(page.context, page.program_id, sources) if files else []
        st.session_state.update(previewed=chosen, previews=previews)
    found: list[Preview] = st.session_state["previews"]
    return found


def _nodes(files: Sequence[UploadedFile], previews: Sequence[Preview], typed: str | None) -> list[str | None]:
    """A node that is typed for all files gives way to the one in a file's name, unless there is one file."""
    nodes = []
    if any(each.lacks_node for each in previews):
        st.caption("These files do not say which node they are from. Check each node before you add them.")
    with st.container(horizontal=True):
        for file, preview in zip(files, previews, strict=True):
            node = typed
            if preview.lacks_node:
                proposed = typed if typed and len(files) == 1 else preview.named_node or typed or ""
                key = widget_key(f"results-node-{file.file_id}-{proposed}")
                node = st.text_input(md(f"Node of {file.name}"), proposed, key=key, width=260).strip()
            nodes.append(node or None)
    return nodes


def show_unread_names(page: PageContext) -> None:
    found = page.cached("names", lambda: names(page.context, page.program_id), depends_on="evidence")
    if unread := [each.subject for each in found if not each.criteria]:
        with st.expander(f"Results that no criterion reads ({len(unread):,} names)"):
            long_table(("Kind", "Name"), ((each.kind, each.name) for each in unread))


def _supplied(page: PageContext) -> Supplied:
    def text(label: str, **more: Any) -> str:
        return str(st.text_input(label, key=widget_key(f"results-{label}"), **more))

    with st.container(horizontal=True):
        when = f"When it ran ({md(page.program.timezone)})"
        ran = st.datetime_input(when, None, key=widget_key("results-time"))
        node, build = text("Node"), text("Build", placeholder="firmware=1.2", help=_NEW_RUN)
        gpus = st.number_input("GPUs", 1, value=None, key=widget_key("results-gpus"))
        metric = text("Metric", help="The name for the series of a Prometheus reply")
    with st.container(horizontal=True):
        group = one_of("Product group", NONE | group_names(page.program), widget_key("results-group"))
        workload, run_by, stack = text("Workload"), text("Run by"), text("Stack")
    texts = {
        "node": node,
        "metric": metric,
        "build": build,
        "group": group,
        "workload": workload,
        "run_by": run_by,
        "stack": stack,
    }
    given = {key: typed.strip() or None for key, typed in texts.items()}
    return Supplied(time=ran and ran.replace(tzinfo=page.program.zone), gpus=gpus, **given)


def _add_all(page: PageContext, given: Sequence[tuple[InputFile, Supplied]]) -> list[_Outcome]:
    """One bad file stops no other. If all are bad it raises, so that the form keeps what was typed."""
    outcomes, refusals = [], []
    for source, supplied in given:
        name = f"{source.name} ({supplied.node})" if supplied.node else source.name
        try:
            added = add_evidence(page.context, page.program_id, source, supplied)
        except InputError as error:
            refusals.append(error)
            outcomes.append(_Outcome(False, _listed(f"{name}: nothing was added.", error.diagnostics)))
        else:
            is_clean = all(each.severity == "note" for each in added.diagnostics)
            outcomes.append(_Outcome(is_clean, _listed(f"{name}: {added}", added.diagnostics)))
    if len(refusals) == len(given):
        raise InputError(*(each for error in refusals for each in error.diagnostics))
    return sorted(outcomes, key=lambda each: each.is_clean)


def _listed(sentence: str, diagnostics: Sequence[Diagnostic]) -> str:
    lines = [sentence, *(str(for_dashboard(each)) for each in diagnostics)]
    return first_lines(lines, 1 + _MAX_DIAGNOSTICS)


def show_batches(page: PageContext) -> None:
    listed = page.cached(
        "batches", lambda: batches(page.context, page.program_id, _MAX_BATCHES), depends_on="evidence"
    )
    if not listed:
        st.caption("No result has come yet. Upload some, or connect the cluster under Sources.")
        return
    rows = [_batch_row(page, each.batch, each.withdrawn) for each in listed]
    long_table(("Batch", "Came", "By", "From", "Added", "Known", "Rejected", "State"), rows)
    if len(listed) == _MAX_BATCHES:
        st.caption(f"The newest {_MAX_BATCHES}.")
    if page.user in uploaders_of(page.program):
        _show_withdrawal(page)


def _batch_row(page: PageContext, batch: Batch, withdrawn: bool) -> Sequence[object]:
    counts, state = (batch.added, batch.duplicates, batch.rejected), "Withdrawn" if withdrawn else ""
    return batch.number, page.when(batch.time), batch.by, batch.origin, *counts, state


def _show_withdrawal(page: PageContext) -> None:
    with st.form(widget_key("withdraw"), enter_to_submit=False):
        with st.container(horizontal=True):
            # Nothing in it depends on the batches, or one that arrived meanwhile would reset the number.
            number = st.number_input("Batch", 1, value=None, width=160)
            hint = "A second person confirms, and the next review lists it."
            reason = st.text_input("Why it is wrong", help=hint)
        pressed = st.form_submit_button("Ask to withdraw it")
    if pressed and filled_in({"Batch": number}) and number:
        record(page, lambda: request_withdrawal(page.context, page.program_id, number, reason))
