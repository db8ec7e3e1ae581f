"""Uploading results, and listing the batches received."""

from collections.abc import Sequence

import streamlit as st
from streamlit.typing import UploadedFile

from npi.dashboard.actions import record, widget_key
from npi.dashboard.components.inputs import NONE, encoding_input, filled_in, group_names, one_of
from npi.dashboard.components.layout import long_table
from npi.dashboard.context import PageContext
from npi.dashboard.errors import for_dashboard
from npi.dashboard.escaping import first_lines, md
from npi.formats.evidence import Supplied
from npi.formats.input_file import InputFile
from npi.model.diagnostics import Diagnostic, InputError
from npi.model.evidence.results import Batch
from npi.services.auth.permissions import reporters_of
from npi.services.decisions.evidence import request_withdrawal
from npi.services.evidence.ingest import add_evidence
from npi.services.evidence.overview import batches, names

_MAX_BATCHES = 200
_MAX_DIAGNOSTICS = 10


def show_upload(page: PageContext) -> None:
    hint = "GCM, nccl-tests, DCGM, Slurm, OCP, SuperBench, training and kernel logs, JUnit, or your own table"
    files = st.file_uploader(f"Results: {hint}", accept_multiple_files=True, key=widget_key("results"))
    encoding = encoding_input(widget_key("results-encoding")) if files else None
    with st.expander("What the files may lack: time, node, build, group…"):
        supplied = _supplied(page)
    if st.button("Add the results", type="primary", disabled=not files):
        with st.spinner("Reading and storing…"):
            outcomes = [_add(page, file, supplied, encoding) for file in files]
        st.session_state[widget_key("outcomes")] = outcomes
        st.rerun()
    for stored, words in st.session_state.get(widget_key("outcomes"), ()):
        say = st.success if stored else st.warning
        say(md(words))
    show_unread_names(page)


def show_unread_names(page: PageContext) -> None:
    found = page.cached("names", lambda: names(page.context, page.program_id), depends_on="evidence")
    if unread := [each.subject for each in found if not each.criteria]:
        with st.expander(f"Results that no criterion reads ({len(unread):,} names)"):
            long_table(("Kind", "Name"), ((each.kind, each.name) for each in unread))


def _supplied(page: PageContext) -> Supplied:
    with st.container(horizontal=True):
        ran = st.datetime_input(f"When it ran ({md(page.program.timezone)})", None)
        node, build = st.text_input("Node"), st.text_input("Build", placeholder="firmware=1.2")
        gpus = st.number_input("GPUs", 1, value=None)
        metric = st.text_input("Metric", help="The name for the series of a Prometheus reply")
    with st.container(horizontal=True):
        group = one_of("Product group", NONE | group_names(page.program), widget_key("results-group"))
        workload, run_by, stack = st.text_input("Workload"), st.text_input("Run by"), st.text_input("Stack")
    texts = {
        "node": node,
        "metric": metric,
        "build": build,
        "group": group,
        "workload": workload,
        "run_by": run_by,
        "stack": stack,
    }
    given = {key: text.strip() or None for key, text in texts.items()}
    return Supplied(time=ran and ran.replace(tzinfo=page.program.zone), gpus=gpus, **given)


def _add(page: PageContext, file: UploadedFile, supplied: Supplied, encoding: str | None) -> tuple[bool, str]:
    """Whether all of it was stored, and the report. One bad file stops no other."""
    try:
        source = InputFile.of_bytes(file.name, file.getvalue(), encoding)
        outcome = add_evidence(page.context, page.program_id, source, supplied)
    except InputError as error:
        return False, _listed(f"{file.name}: nothing was added.", error.diagnostics)
    return not outcome.rejected, _listed(f"{file.name}: {outcome}", outcome.diagnostics)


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
    if page.user in reporters_of(page.program):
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
