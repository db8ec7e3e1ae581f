"""The Review page's Packs: writing the first slide, choosing sections, freezing and downloading."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import streamlit as st

from npi.dashboard import query_params
from npi.dashboard.actions import action_button, show_error, submit, widget_key
from npi.dashboard.components.layout import banner, table
from npi.dashboard.context import PageContext
from npi.dashboard.escaping import md
from npi.gating.gates.reviews import Review, reviews_of
from npi.model.diagnostics import NpiError
from npi.model.formatting import with_article
from npi.reports.pack.agenda import MAX_LENGTHS, SECTIONS, Agenda
from npi.reports.pack.document import Pack
from npi.reports.text.status import gate_look, verdict_sentence
from npi.services.reviews.pack_formats import FORMATS, PackFormat
from npi.services.reviews.packs import draft_pack, freeze_review, frozen_pack

_REVIEWS_A_PAGE = 10
_PROMPTS = {
    "ask": ("The ask", "What should the meeting decide? Left empty, it follows from the gate's state.", 68),
    "recommendation": ("Your recommendation", "What do you advise, and why?", 68),
    "summary": ("Your summary", "What should leadership know that the figures do not say?", 110),
}


def show_packs(page: PageContext) -> None:
    phase, here = query_params.gate(page).phase, (page.context, page.program_id)
    banner(gate_look(page.assessment, phase.id), verdict_sentence(page.assessment, phase.id))
    # Kept apart from the inputs, which Streamlit forgets as soon as another view is shown.
    typed: dict[str, Any] = st.session_state.setdefault(f"agenda-{page.program_id}-{phase.id}", {})
    if page.is_tpm:
        _ask_for_agenda(typed, phase.id)

    def draft() -> Pack:
        return draft_pack(*here, phase.id, agenda=Agenda(**typed))

    def freeze() -> Review:
        review = freeze_review(*here, phase.id, agenda=Agenda(**typed))
        typed.clear()
        return review

    st.subheader("Draft of now", anchor=False)
    st.caption("It is marked as a draft. Freezing keeps it as a numbered review, which never changes.")
    _downloads(f"{page.program_id}-{phase.id}-draft", draft)
    with st.container(horizontal=True):
        words = f"Freeze {with_article(phase.name)} review"
        frozen = page.is_tpm and action_button(words, widget_key(f"freeze-{phase.id}"), type="primary")
        outlined = st.button("Show the slides' titles")
    if frozen:
        with st.spinner("Writing the pack…"):
            submit(freeze, lambda new: f"Review {new.terms.number} is frozen.")
    if outlined:
        _show_outline(draft)
    _show_frozen(page, reviews_of(page.snapshot.entries)[::-1])
    _show_failures()


def _ask_for_agenda(typed: dict[str, Any], phase_id: str) -> None:
    def keep(name: str, key: str) -> None:
        value = st.session_state[key]
        typed[name] = tuple(each for each in SECTIONS if each not in value) if name == "leave_out" else value

    def kept(name: str) -> dict[str, Any]:
        key = widget_key(f"pack-{name}-{phase_id}")
        return {"key": key, "on_change": partial(keep, name, key)}

    st.subheader("The first slide", anchor=False)
    for place, (name, (label, example, height)) in zip(
        (*st.columns(2), st.container()), _PROMPTS.items(), strict=True
    ):
        place.text_area(
            label, typed.get(name, ""), height, MAX_LENGTHS[name], placeholder=example, **kept(name)
        )
    chosen = [each for each in SECTIONS if each not in typed.get("leave_out", ())]
    st.pills(
        "Sections",
        list(SECTIONS),
        selection_mode="multi",
        default=chosen,
        format_func=SECTIONS.__getitem__,
        **kept("leave_out"),
    )
    st.caption(
        "Blockers, vetoes, waivers and decisions always stay. A section with nothing to show is left out."
    )


def _show_outline(draft: Callable[[], Pack]) -> None:
    try:
        with st.spinner("Writing the pack…"):
            pack = draft()
    except NpiError as error:
        show_error(error)
        return
    titles = [("The ask", pack.summary.verdict), *((slide.topic, slide.finding) for slide in pack.slides)]
    table(("Slide", "Section", "Title"), [(number, *each) for number, each in enumerate(titles, start=1)])


def _show_frozen(page: PageContext, reviews: Sequence[Review]) -> None:
    st.subheader("Frozen reviews", anchor=False)
    if not reviews:
        st.caption("None yet. A TPM freezes one for each review meeting.")
    for review in reviews[query_params.window(len(reviews), _REVIEWS_A_PAGE)]:
        number = review.terms.number
        with st.container(border=True):
            st.markdown(f"**Review {number}:** {md(review.terms.verdict)}")
            st.caption(md(f"Frozen by {review.entry.by}, {page.when(review.terms.moment)}."))
            stored = partial(frozen_pack, page.context, page.program_id, number)
            _downloads(f"{page.program_id}-review-{number}", stored)


def _downloads(name: str, pack: Callable[[], Pack]) -> None:
    """Nothing is made until a button is pressed."""
    with st.container(horizontal=True):
        for suffix, each in FORMATS.items():
            made = partial(_rendered, each, pack, _failures())
            st.download_button(
                each.title, made, name + suffix, each.media_type, name + suffix, on_click="ignore"
            )


def _rendered(written_as: PackFormat, pack: Callable[[], Pack], failures: list[NpiError]) -> bytes:
    try:
        return written_as.render(pack())
    except NpiError as error:
        failures.append(error)
        raise


def _failures() -> list[NpiError]:
    """Downloads are built outside any page run, and Streamlit does not say why one failed."""
    failures: list[NpiError] = st.session_state.setdefault("pack-failures", [])
    return failures


def _show_failures() -> None:
    asked = st.button("A download failed? Show why", type="tertiary")
    if failures := _failures():
        show_error(failures[-1])
        failures.clear()
    elif asked:
        st.caption("No cause is known here. If one did fail, the server's log has it.")
