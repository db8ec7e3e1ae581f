"""Any ledger entry as one plain sentence, for every front end."""

import re
from collections.abc import Iterable, Sequence
from datetime import date

from npi.gating.signoff.requests import Request, confirmers, guard_confirmers
from npi.gating.verdicts.waivers import covers_text, last_day
from npi.model.formatting import format_date, pluralize, truncated_list
from npi.model.ledger import events
from npi.model.ledger.changes import Guard
from npi.model.ledger.events import Entry, Event
from npi.model.ledger.reviews import ReviewFrozen
from npi.model.ledger.week import AxisReported, UpdatesRequested, WeeklyMailed, WorkAnswer, WorkAnswered
from npi.model.program.buffer import Baselined
from npi.model.program.builds import build_text
from npi.model.program.program import Program
from npi.model.registers.actions import ActionChanged, ActionEvent

_MAX_TASKS_NAMED = 10


def is_bookkeeping(entry: Entry) -> bool:
    """A revision that changes nothing that a gate rests on. Pages leave these to the ledger."""
    return isinstance(entry.event, events.Revised) and not (
        entry.event.changes or entry.event.risks or entry.event.request
    )


def describe(entry: Entry, program: Program, *, plain: bool = False) -> str:
    """`program` only lends its names, so any revision of it will do.

    `plain` is for pages other than the ledger: criteria go by their names, and revisions have no numbers.
    """
    event, names = entry.event, _Names(program)
    if isinstance(event, events.WentStale):
        return _stop(
            f"The {names.phase(event.phase)} approval by "
            f"{names.group(event.group)} went stale: {event.reason}"
        )
    reason, action = getattr(event, "reason", ""), _action(event, names)
    if plain:  # entries hold some of their words ready-made, so ids are replaced in the text
        titles = {f'"{each.id}"': f'"{each.title}"' for each in program.criteria}
        action = re.sub(r'"[^" ]+"', lambda quoted: titles.get(quoted[0], quoted[0]), action)
        action = re.sub(r"^stored revision \d+, which |(?<=^confirmed )entry \d+, ", "", action)
    return _stop(f"{entry.by} {action}") + (f" Reason: {_stop(reason)}" if reason else "")


def subject(event: Event, program: Program) -> str:
    """What a later entry calls this one, after "confirmed", "rejected" or "revoked"."""
    names = _Names(program)
    match event:
        case events.WaiverRequested():
            text = covers_text(event.faults or (), event.limit, event.bugs)
            covers = "" if event.faults is None else f" (it covers {text})"
            return f'a waiver of "{event.criterion}"{_scope(event)} until {last_day(program, event)}{covers}'
        case events.WithdrawalRequested():
            others = truncated_list([str(number) for number in event.also_in])
            kept = f", except for what is also in batch {others}" if others else ""
            return f"the withdrawal of batch {event.batch} ({event.origin}){kept}"
        case events.RemovalRequested():
            units = [f"{each.serial or 'the unit'} at {each.node}" for each in event.units]
            return f"the removal of failing or silent units from the roster: {truncated_list(units, 20)}"
        case events.LiftRequested():
            return f"the lifting of the {names.phase(event.phase)} veto by {names.group(event.group)}"
        case events.RevisionProposed():
            return f"a revision that {'; '.join(dict.fromkeys(guard.text for guard in event.guards))}"
        case events.Delegated():
            return f"the delegation to {event.delegate} for {names.group(event.group)}"
        case events.Attested():
            return f'an attestation of "{event.criterion}"'
        case events.CarriedForward():
            return f'the carrying forward of the evidence for "{event.criterion}"'
    return event.kind.replace("_", " ")


def answer_words(answer: WorkAnswer, day: date | None) -> str:
    if day is None:
        return "done" if answer == "done" else "no date"
    return {"on_plan": "on plan for", "done": "done on", "finish_on": "will finish on"}[
        answer
    ] + f" {format_date(day)}"


def _scope(waiver: events.WaiverRequested) -> str:
    nodes = f"nodes {waiver.nodes}" if waiver.nodes else ""
    scope = " on ".join(filter(None, (nodes, build_text(waiver.build))))
    return f" for {scope}" if scope else ""


def awaited(program: Program, request: Request) -> tuple[str, ...]:
    """Whom a request waits for; for a proposed revision, one line for each open guard."""
    if not isinstance(request.event, events.RevisionProposed):
        return (_either(confirmers(program, request), getattr(request.event, "group", None)),)
    return awaited_for(program, request.open_guards.values(), request.requester)


def awaited_for(program: Program, guards: Iterable[Guard], requester: str) -> tuple[str, ...]:
    return tuple(f"{_guard_people(program, guard, requester)}, since it {guard.text}" for guard in guards)


def _guard_people(program: Program, guard: Guard, requester: str) -> str:
    people = guard_confirmers(program, guard, requester)
    if not guard.group:
        return _either(people, None)
    if not people:
        return "an administrator (`npi user admin` appoints one)"
    return _either((*people, "an administrator"), guard.group)


def _either(names: tuple[str, ...], group_id: str | None) -> str:
    if not names:
        role = "signer of the group" if group_id else "TPM, signer or axis owner"
        return f"a second {role}, whom a revision must first name"
    return " or ".join(filter(None, (", ".join(names[:-1]), names[-1])))


class _Names:
    """A phase, group or task that has since been dropped goes by its id."""

    def __init__(self, program: Program) -> None:
        self.program = program

    def phase(self, phase_id: str) -> str:
        return next((each.name for each in self.program.phases if each.id == phase_id), phase_id)

    def group(self, group_id: str) -> str:
        return next((each.title for each in self.program.product_groups if each.id == group_id), group_id)

    def tasks(self, task_ids: Sequence[str]) -> str:
        """An imported plan's ids are mere numbers."""
        shown = set(task_ids[:_MAX_TASKS_NAMED])
        names = {task.id: task.name for task in self.program.tasks if task.id in shown and task.name}
        return truncated_list(
            [f"{names[each]} ({each})" if each in names else each for each in task_ids], len(shown)
        )


def _action(event: Event, names: _Names) -> str:
    match event:
        case events.WaiverRequested() | events.WithdrawalRequested() | events.LiftRequested():
            return f"asked for {subject(event, names.program)}"
        case events.RemovalRequested():
            return f"asked for {subject(event, names.program)}"
        case events.UnitsChanged():
            return f"changed the units: {event.summary}"
        case events.BugsChanged():
            took = f"took the bugs of {event.origin}" if event.origin else "changed the bugs"
            return f"{took}: {event.summary}"
        case ActionChanged():
            return _changed_action(event)
        case ActionEvent():
            return _raised_action(event)
        case events.GroupEvent():
            return _group_action(event, names.phase(event.phase), names.group(event.group))
        case events.Answer():
            partly = " a part of" if isinstance(event, events.Confirmed) and not event.final else ""
            return f"{event.kind}{partly} entry {event.entry}, {event.subject}"
        case events.Revised() | events.RevisionProposed():
            return _revision_action(event)
        case events.Attested():
            return (
                f'attested that "{event.criterion}" '
                f"{'holds' if event.holds else 'does not hold'} ({event.link})"
            )
        case events.CarriedForward():
            builds = f"from {build_text(event.earlier) or 'no named build'} to {build_text(event.build)}"
            return f'carried the evidence for "{event.criterion}" forward {builds}'
    return _program_action(event, names)


def _raised_action(event: ActionEvent) -> str:
    terms = event.terms
    due, state = f"due {format_date(terms.due)}" if terms.due else "", "" if terms.open else "already closed"
    details = ", ".join(filter(None, (terms.owner, due, terms.review and f"from {terms.review}", state)))
    return f"raised action {event.action}: {terms.text}" + (f" ({details})" if details else "")


def _changed_action(event: ActionChanged) -> str:
    was, now = event.was, event.terms
    values = {
        "text": (f'"{was.text}"', f'"{now.text}"'),
        "owner": (was.owner, now.owner),
        "due": tuple(each.due and format_date(each.due) for each in (was, now)),
        "review": (was.review, now.review),
    }
    changes = ", ".join(
        f"{key} from {a or 'none'} to {b or 'none'}" for key, (a, b) in values.items() if a != b
    )
    verb = "updated" if was.open == now.open else "reopened" if now.open else "closed"
    return f"{verb} action {event.action}: {now.text}" + (f" ({changes})" if changes else "")


def _group_action(event: events.GroupEvent, phase: str, group: str) -> str:
    match event:
        case events.Approved():
            return f"approved {phase} on behalf of {group}" + _requirements(event.requirements)
        case events.Vetoed():
            return f"vetoed {phase} on behalf of {group}" + _veto_terms(event)
        case events.ConditionSet():
            return (
                f"set a condition of {group} on {phase}: {event.text} ({event.owner}, "
                f"due {format_date(event.due)})"
            )
        case events.ConditionClosed():
            return f"closed condition {event.condition} of {group}: {event.text}"
    return f"lifted the {phase} veto by {group}"


def _requirements(stated: events.Requirements | None) -> str:
    if not stated:
        return ""
    bars = "; ".join(f'"{name}" is {bar}' for name, bar in stated.bars.items())
    workloads = ", ".join(stated.workloads)
    return f", recording its workloads ({workloads or 'none'}) and pass bars ({bars or 'none'})"


def _veto_terms(veto: events.Vetoed) -> str:
    terms = {"lifts when": veto.lifts_when, "estimate": veto.estimate, "tasks": ", ".join(veto.tasks)}
    stated = "; ".join(f"{name}: {value}" for name, value in terms.items() if value)
    return f" ({stated})" if stated else ""


def _revision_action(event: events.Revised | events.RevisionProposed) -> str:
    texts = "; ".join(change.text for change in event.changes)
    if isinstance(event, events.RevisionProposed):
        return f"proposed a revision that would have {texts}"
    texts = "; ".join(filter(None, (texts, *event.risks)))
    changes = f", which {texts}" if texts else ""
    if event.request:
        return f"put proposal {event.request} into effect as revision {event.revision}{changes}"
    return "loaded the program" if event.revision == 1 else f"stored revision {event.revision}{changes}"


def _program_action(event: Event, names: _Names) -> str:
    match event:
        case events.Delegated():
            gates = ", ".join(map(names.phase, event.phases))
            days = f"from {format_date(event.first_day)} to {format_date(event.last_day)}"
            return f"delegated {gates} decisions for {names.group(event.group)} to {event.delegate}, {days}"
        case events.Exited():
            return f"recorded the {names.phase(event.phase)} exit" + _carried(event.carried_over, names)
        case events.Restated():
            what = f'the rework of "{event.criterion}"'
            if event.group:
                what = f"the {names.phase(event.phase)} veto by {names.group(event.group)}"
            if event.tasks:
                return f"said that {what} is done by {names.tasks(event.tasks)}"
            return f"said that {what} has {event.left} left"
        case events.Reopened():
            return f"reopened {names.phase(event.phase)}"
        case ReviewFrozen():
            return f"froze review {event.number}, of {names.phase(event.phase)}"
        case Baselined():
            target = f"the {names.phase(event.phase)} gate" if event.phase else "the plan's finish"
            return (
                f"committed {target} to {format_date(event.commitment)}, on a forecast "
                f"of {format_date(event.forecast)}"
            )
    return _week_action(event, names)


def _week_action(event: Event, names: _Names) -> str:
    match event:
        case WorkAnswered():
            return f'answered for the {event.work} "{event.title}": {answer_words(event.answer, event.day)}'
        case AxisReported():
            axis = next((each.title for each in names.program.axes if each.id == event.axis), event.axis)
            return f"called {axis} {event.colour}: {event.text}"
        case UpdatesRequested():
            return f"asked for updates from {truncated_list(event.people, 20)}"
        case WeeklyMailed():
            return f'sent the weekly mail "{event.subject}" to {truncated_list(event.people, 20)}'
    return subject(event, names.program)


def _carried(task_ids: Sequence[str], names: _Names) -> str:
    if not task_ids:
        return ""
    return f", carrying over {pluralize(len(task_ids), 'unfinished task')}: {names.tasks(task_ids)}"


def _stop(text: str) -> str:
    return text if text.endswith((".", "!", "?")) else f"{text}."
