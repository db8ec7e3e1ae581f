"""Splitting the difference between two assessments into events, and charging each one."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import date

from npi.gating.gates.evaluation import ProgramEvaluation
from npi.model.diagnostics import NpiError
from npi.model.journal import Charge, Step, Subject
from npi.model.ledger.events import Entry
from npi.model.ledger.watermark import Watermark
from npi.model.plan.changes import written_reason
from npi.model.plan.tasks import Task
from npi.model.program.criteria import Verdict
from npi.model.program.program import Program
from npi.readiness.assessment import Assessment, assess
from npi.readiness.graph import schedule_inputs_key
from npi.readiness.journal.days import day_charges
from npi.readiness.journal.edits import edit_charges
from npi.readiness.journal.moves import dates_of, moves_of
from npi.readiness.journal.states import LastWait, state_charges

_SETTINGS = (
    ("Working days", "calendar", ("calendar", "calendars", "resource_calendars", "minutes_per_day")),
    ("The program's start", "date_constraint", ("start",)),
    ("Supply of servers", "servers", ("servers",)),
    ("Weekly updates", "not_updated", ("updates",)),
)
_MAX_NAMED_DAYS_OFF = 12


def step_between(
    before: Assessment,
    after: Assessment,
    watermark: Watermark,
    entry: Entry | None,
    wait: LastWait | None = None,
) -> Step:
    """`entry` is the ledger entry that lies between them, if one does. `wait` is for an exit."""
    minutes: dict[tuple[Subject, str], dict[str, int]] = defaultdict(dict)
    for subject, reason, moves in _Events(before, after, entry, wait).charges():
        own = minutes[subject, reason]
        own.update({phase: own.get(phase, 0) + moved for phase, moved in moves.items()})
    charges = [Charge(*key, moves) for key, moves in minutes.items() if any(moves.values())]
    return Step(watermark, dates_of(after), after.program.minutes_per_day, charges)


class _Events:
    """Goes from one assessment to the other: verdicts and decisions, then settings, tasks, and the day."""

    def __init__(
        self, before: Assessment, after: Assessment, entry: Entry | None, wait: LastWait | None
    ) -> None:
        self._state, self._end, self._entry, self._wait = before, after, entry, wait
        reason = getattr(entry.event, "reason", "") if entry else ""
        self._reason = written_reason(reason)

    def charges(self) -> Iterator[Charge]:
        end = self._end
        if _settings_of(self._state.program) == _settings_of(end.program):
            yield from self._verdicts_and_decisions()
        else:
            yield from self._plan_settings()
            yield from self._days_off()
            yield from self._other_settings()
        before = self._state
        if before.program.tasks is not end.program.tasks or _stated(before) != _stated(end):
            evaluation = replace(before.evaluation, stated=end.evaluation.stated)
            if self._advance(_with_tasks(before.program, end.program.tasks), evaluation):
                yield from edit_charges(before, self._state, self._reason)
        if self._state is end:
            return
        # Settings that name a new task can be scheduled only after the tasks.
        before = self._state
        if before.status_date == end.status_date or _settings_of(before.program) != _settings_of(end.program):
            self._advance(program=end.program, evaluation=end.evaluation)
            yield from state_charges(before, self._state, self._entry, self._reason, self._wait)
        if self._state is not end:
            yield from day_charges(self._state, end)

    def _verdicts_and_decisions(self) -> Iterator[Charge]:
        old, new = self._state.evaluation, self._new_evaluation()
        # On a new day, what counts down may be dated otherwise. That alone belongs to the day.
        key = schedule_inputs_key if self._state.status_date == self._end.status_date else _states
        if key(old) == key(new):
            return
        entry = self._entry if self._entry and self._entry.event.kind != "revised" else None
        changed = [name for name, each in new.verdicts.items() if _state(each) != _state(old.verdicts[name])]
        # What aged out did so before the newest results arrived. Approvals go stale with the last failure.
        changed.sort(key=lambda name: (new.verdicts[name].state != "stale", new.verdicts[name].needs_rework))
        steps = (
            replace(old, verdicts={**old.verdicts, **{name: new.verdicts[name] for name in changed[:count]}})
            for count in range(1, len(changed))
        )
        for evaluation in (*steps, new):
            before = self._state
            if self._advance(evaluation=evaluation):
                yield from state_charges(
                    before, self._state, entry, self._reason if entry else "", self._wait
                )

    def _plan_settings(self) -> Iterator[Charge]:
        for title, cause, fields in _SETTINGS:
            before, values = self._state, {key: getattr(self._end.program, key) for key in fields}
            differs = any(getattr(before.program, key) != value for key, value in values.items())
            if differs and self._advance(program=before.program.model_copy(update=values)):
                subject = Subject(before.program.id, title, self._entry.by if self._entry else "", cause)
                yield Charge(subject, self._reason, moves_of(before, self._state))

    def _days_off(self) -> Iterator[Charge]:
        """Each entry is charged by name, unless there are many."""
        old, new = self._state.program.days_off, self._end.program.days_off
        now, wanted = set(old), set(new)
        changed = [each for each in (*old, *new) if (each in now) != (each in wanted)]
        groups = [changed] if len(changed) > _MAX_NAMED_DAYS_OFF else [[each] for each in changed]
        for group in groups:
            before, first = self._state, group[0]
            now ^= set(group)
            listed = new if now == wanted else tuple(each for each in (*old, *new) if each in now)
            if self._advance(program=before.program.model_copy(update={"days_off": listed})):
                title, owner = (
                    (first.title, first.who) if len(group) == 1 else ("Several days off at once", "")
                )
                yield Charge(
                    Subject(f"days-off:{title}", title, owner, "days_off"),
                    self._reason,
                    moves_of(before, self._state),
                )

    def _other_settings(self) -> Iterator[Charge]:
        before, end = self._state, self._end
        if self._advance(_with_tasks(end.program, before.program.tasks), self._new_evaluation()):
            yield from state_charges(before, self._state, self._entry, self._reason)

    def _new_evaluation(self) -> ProgramEvaluation:
        """The days on which tasks stated their time left come later, with the tasks."""
        return replace(self._end.evaluation, stated=self._state.evaluation.stated)

    def _advance(self, program: Program | None = None, evaluation: ProgramEvaluation | None = None) -> bool:
        """False if that mixture of old and new cannot be scheduled. A later event then takes its days."""
        state = self._state
        mixed = self._assess(
            program or state.program, evaluation or state.evaluation, state.status_date, state
        )
        self._state = mixed or state
        return mixed is not None

    def _assess(
        self, program: Program, evaluation: ProgramEvaluation, day: date | None, like: Assessment
    ) -> Assessment | None:
        end = self._end
        same_plan = program.tasks is end.program.tasks and _settings_of(program) == _settings_of(end.program)
        same_inputs = schedule_inputs_key(evaluation) == schedule_inputs_key(end.evaluation)
        if same_plan and same_inputs and day == end.status_date:
            return end
        try:
            return assess(program, evaluation, day, like=like)
        except NpiError:
            return None


def _with_tasks(program: Program, tasks: tuple[Task, ...]) -> Program:
    return program.model_copy(update={"tasks": tasks})


def _settings_of(program: Program) -> dict[str, object]:
    return {key: getattr(program, key) for key in Program.model_fields if key not in ("tasks", "risks")}


def _stated(assessment: Assessment) -> str:
    return assessment.evaluation.stated.version


def _states(evaluation: ProgramEvaluation) -> object:
    signoffs = [each.state for gate in evaluation.gates for each in gate.signoffs]
    return list(map(_state, evaluation.verdicts.values())), signoffs


def _state(verdict: Verdict) -> object:
    return verdict.state, verdict.unresolved_failure
