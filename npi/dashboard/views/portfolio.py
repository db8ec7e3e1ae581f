"""Every program at a glance."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date

from markupsafe import Markup

from npi.dashboard.actions import show_error
from npi.dashboard.components.headline import buffer_figure, current_fever, outcome_words, program_look
from npi.dashboard.components.layout import chip, link, next_step, noted
from npi.dashboard.components.timeline import Mark, Row, Shape, phase_bars, timeline
from npi.dashboard.context import PageContext
from npi.model.dates import date_of
from npi.model.diagnostics import NpiError
from npi.model.formatting import format_date, pluralize
from npi.readiness.outlook import due_blockers
from npi.reports.text.status import forecast_words, ttp_words


def show(page: PageContext) -> None:
    if not page.programs:
        next_step(
            "There is no program here yet. Ask a TPM for a role in theirs, or", "start one.", "./set-up"
        )
        return
    visits = list(_readable(page))
    legend: dict[Shape, str] = {"gate": "Production", "commitment": "Commitment"}
    timeline(list(map(_row, visits)), visits[0].today if visits else date.today(), legend, named_bars=True)


def _readable(page: PageContext) -> Iterator[PageContext]:
    """Shows an error for each program that cannot be assessed, and returns the rest."""
    for program in page.programs:
        to_program = replace(page, program_id=program.id)
        try:
            _ = to_program.snapshot
        except NpiError as error:
            show_error(error)
        else:
            yield to_program


def _row(page: PageContext) -> Row:
    assessment, gate, production = page.assessment, page.next_gate, page.program.production_phase.id
    marks = [bar for _, bar in phase_bars(page)] if page.program.tasks else []
    marks += [
        Mark("gate", bar.day, "Production", bar.look)
        for each, bar in phase_bars(page)
        if each.phase.id == production and marks
    ]
    coming = "Every gate has exited"
    if gate.state != "exited":
        due = due_blockers(assessment, gate) if gate.state == "blocked" else ()
        waits = (
            pluralize(len(due), "blocker")
            if due
            else "awaiting sign-off" * (gate.state == "awaiting_signoff")
        )
        coming = ", ".join(filter(None, (f"Next: {gate.phase.name}", waits)))
    notes = [f"Time to production: {ttp_words(assessment)}"] if page.program.supplier_ga else []
    if reading := current_fever(page):
        committed, buffer = reading.baseline.terms.commitment, buffer_figure(reading)
        title = "Commitment" if reading.goal.phase == production else f"{reading.goal.title} commitment"
        marks.append(Mark("commitment", date_of(committed), title))
        promise = ", ".join(filter(None, (format_date(committed), outcome_words(page))))
        notes += [f"{title}: {promise}", f"Buffer used: {buffer.value}"]
    name = Markup("<b>{}</b><br>{}").format(
        link(page.program.title, page.url("overview")), chip(program_look(page))
    )
    when = forecast_words(assessment, production) if page.program.tasks else "no plan yet"
    return Row(
        noted(name, " · ".join(filter(None, (coming, page.verdicts_note)))),
        marks,
        noted(Markup("Production: <b>{}</b>").format(when), Markup("<br>").join(notes)),
    )
