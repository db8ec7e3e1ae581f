"""Uploading results, and the batches that have come."""

from collections.abc import Sequence

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from npi.dashboard.actions import fresh, record
from npi.dashboard.blocks import long_table
from npi.dashboard.choices import NONE, group_names, one_of
from npi.dashboard.remedies import on_screen
from npi.dashboard.text import first_lines, md
from npi.dashboard.typed import filled_in
from npi.dashboard.visit import Visit
from npi.formats.evidence import Supplied
from npi.formats.source import Source
from npi.model.diagnostics import Diagnostic, InputError
from npi.model.evidence import Batch
from npi.services.evidence.overview import batches, names
from npi.services.evidence_acts import request_withdrawal
from npi.services.ingest import add_evidence

_MOST_BATCHES = 200
_MOST_DIAGNOSTICS = 10


def show_upload(visit: Visit) -> None:
    hint = "GCM, nccl-tests, DCGM, Slurm, OCP, SuperBench, training and kernel logs, JUnit, or your own table"
    files = st.file_uploader(f"Results: {hint}", accept_multiple_files=True, key=fresh("results"))
    with st.expander("What the files may lack: time, node, build, group…"):
        supplied = _supplied(visit)
    if st.button("Add the results", type="primary", disabled=not files):
        with st.spinner("Reading and storing…"):
            outcomes = [_add(visit, file, supplied) for file in files]
        st.session_state[fresh("outcomes")] = outcomes
        st.rerun()
    for stored, words in st.session_state.get(fresh("outcomes"), ()):
        say = st.success if stored else st.warning
        say(md(words))
    show_unread_names(visit)


def show_unread_names(visit: Visit) -> None:
    found = visit.per_evidence("names", lambda: names(visit.context, visit.program_id))
    if unread := [each.subject for each in found if not each.criteria]:
        with st.expander(f"Results that no criterion reads ({len(unread):,} names)"):
            long_table(("Kind", "Name"), ((each.kind, each.name) for each in unread))


def _supplied(visit: Visit) -> Supplied:
    with st.container(horizontal=True):
        ran = st.datetime_input(f"When it ran ({md(visit.program.timezone)})", None)
        node, build = st.text_input("Node"), st.text_input("Build", placeholder="firmware=1.2")
        gpus = st.number_input("GPUs", 1, value=None)
        metric = st.text_input("Metric", help="The name for the series of a Prometheus reply")
    with st.container(horizontal=True):
        group = one_of("Product group", NONE | group_names(visit.program), fresh("results-group"))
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
    return Supplied(time=ran and ran.replace(tzinfo=visit.program.zone), gpus=gpus, **given)


def _add(visit: Visit, file: UploadedFile, supplied: Supplied) -> tuple[bool, str]:
    """Whether all of it was stored, and the report. One bad file stops no other."""
    try:
        outcome = add_evidence(
            visit.context, visit.program_id, Source.of_bytes(file.name, file.getvalue()), supplied
        )
    except InputError as error:
        return False, _listed(f"{file.name}: nothing was added.", error.diagnostics)
    return not outcome.rejected, _listed(f"{file.name}: {outcome}", outcome.diagnostics)


def _listed(sentence: str, diagnostics: Sequence[Diagnostic]) -> str:
    lines = [sentence, *(str(on_screen(each)) for each in diagnostics)]
    return first_lines(lines, 1 + _MOST_DIAGNOSTICS)


def show_batches(visit: Visit) -> None:
    listed = visit.per_evidence("batches", lambda: batches(visit.context, visit.program_id, _MOST_BATCHES))
    if not listed:
        st.caption("No result has come yet. Upload some, or connect the cluster under Sources.")
        return
    rows = [_batch_row(visit, each.batch, each.withdrawn) for each in listed]
    long_table(("Batch", "Came", "By", "From", "Added", "Known", "Rejected", "State"), rows)
    if len(listed) == _MOST_BATCHES:
        st.caption(f"The newest {_MOST_BATCHES}.")
    _show_withdrawal(visit)


def _batch_row(visit: Visit, batch: Batch, withdrawn: bool) -> Sequence[object]:
    counts, state = (batch.added, batch.duplicates, batch.rejected), "Withdrawn" if withdrawn else ""
    return batch.number, visit.when(batch.time), batch.by, batch.origin, *counts, state


def _show_withdrawal(visit: Visit) -> None:
    with st.form(fresh("withdraw"), enter_to_submit=False):
        with st.container(horizontal=True):
            # Nothing in it depends on the batches, or one that arrived meanwhile would reset the number.
            number = st.number_input("Batch", 1, value=None, width=160)
            hint = "A second person confirms, and the next review lists it."
            reason = st.text_input("Why it is wrong", help=hint)
        pressed = st.form_submit_button("Ask to withdraw it")
    if pressed and filled_in({"Batch": number}) and number:
        record(visit, lambda: request_withdrawal(visit.context, visit.program_id, number, reason))
