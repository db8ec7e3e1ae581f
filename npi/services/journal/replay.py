"""Assessing a program at one watermark after another, each from the one before."""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from npi.gating.gates.evaluation import ProgramEvaluation
from npi.gating.gates.flags import NO_HISTORY
from npi.gating.signoff.replay import Lapse
from npi.gating.signoff.staleness import live_approvals, newly_stale
from npi.gating.verdicts.evaluator import Evaluator
from npi.model.diagnostics import InputError
from npi.model.journal import Step
from npi.model.ledger.events import NOTE_EVENTS, Exited
from npi.model.ledger.watermark import INSTANT, Watermark
from npi.readiness.assessment import Assessment, assess
from npi.readiness.graph import schedule_inputs_key
from npi.readiness.journal.arrivals import backdated_charges
from npi.readiness.journal.events import step_between
from npi.readiness.journal.states import last_wait
from npi.services.state.checkpoints import lapses_since
from npi.services.state.result_cache import FOREVER
from npi.services.state.snapshots import last_assessment
from npi.services.state.stated_days import followed_nodes
from npi.services.state.transaction import ProgramTransaction
from npi.services.state.verdict_cache import VerdictCache


class _Judged(NamedTuple):
    evaluation: ProgramEvaluation
    watermark: Watermark
    withdrawn: frozenset[int]
    grounds: Hashable
    valid_until: datetime
    """It holds until then, unless its grounds change."""


class Replay:
    """It outlasts a transaction, so each call is given one."""

    def __init__(self, tx: ProgramTransaction, start: Watermark) -> None:
        self._verdicts, self._stale = VerdictCache(), dict[int, Lapse]()
        """The approvals that have gone stale, by the number of their entry."""
        self._judged: _Judged | None = None
        then = tx.at(start)
        evaluation = self._evaluation(then)
        self._inputs = _schedule_inputs(then, evaluation)
        self.assessment: Assessment = assess(then.program, evaluation, then.today, like=last_assessment(tx))

    def step_to(
        self, tx: ProgramTransaction, point: Watermark, is_entry: bool, earlier: Sequence[Step]
    ) -> Step | None:
        """None if nothing that dates depend on has changed."""
        then, before = tx.at(point), self.assessment
        evaluation = self._evaluation(then)
        if (inputs := _schedule_inputs(then, evaluation)) == self._inputs:
            return None
        with suppress(InputError):  # a date was out of range then; the next step takes the whole move
            after = assess(then.program, evaluation, then.today, like=before)
            entry, wait = then.entries[-1] if is_entry else None, None
            if entry and isinstance(entry.event, Exited):
                wait = last_wait(after, then.evaluator(), entry.event.phase)
            step = step_between(before, after, point, entry, wait)
            returned = backdated_charges(before, after, entry, earlier, step)
            step = step._replace(charges=[*step.charges, *returned])
            self.assessment, self._inputs = after, inputs
            return step
        return None

    def _evaluation(self, then: ProgramTransaction) -> ProgramEvaluation:
        """Most entries only edit tasks, and need nothing judged again."""
        last, program = self._judged, then.program
        followed = followed_nodes(then.cache, program) if program.updates else None
        grounds = then.watermark.evidence, then.today, then.revision.settings_version, followed
        if last and last.grounds == grounds and then.moment <= last.valid_until:
            unjudged = then.entries[last.watermark.entries :]
            if all(each.event.kind in ("revised", *NOTE_EVENTS) for each in unjudged):
                return replace(last.evaluation, stated=then.stated_days)
        self._verdicts.fill(then)
        evaluator = then.evaluator()
        evaluation = then.evaluation_with(
            evaluator, self._lapses(then, evaluator), NO_HISTORY
        )  # flags move no date
        valid_until = min(self._verdicts.valid_until, _unchanged_until(evaluator, evaluation))
        self._judged = _Judged(evaluation, then.watermark, then.evidence.withdrawn, grounds, valid_until)
        return evaluation

    def _lapses(self, then: ProgramTransaction, evaluator: Evaluator) -> list[Lapse]:
        """Those that the ledger does not hold yet. Only the time since the last judging is searched."""
        last, live = self._judged, live_approvals(then.entries)
        if standing := [pair for pair in live if pair[0].number not in self._stale]:
            if last and last.withdrawn != then.evidence.withdrawn:
                found = [Lapse(event, then.moment, None) for event in newly_stale(evaluator, None, standing)]
            else:
                since = last.watermark if last else then.staleness_checkpoint
                found = lapses_since(since, evaluator, then.evidence, judge_all=True)
            numbers = {(approval.phase, approval.group): entry.number for entry, approval in live}
            self._stale = {numbers[each.event.phase, each.event.group]: each for each in found} | self._stale
        return [self._stale[entry.number] for entry, _ in live if entry.number in self._stale]


def _unchanged_until(evaluator: Evaluator, evaluation: ProgramEvaluation) -> datetime:
    """When a pass lapses, a waiver ends, a build or a unit changes, or a grace period may run out."""
    now, verdicts = evaluator.moment, evaluation.verdicts
    if any(each.grace and not verdicts[each.id].satisfied for each in evaluator.program.criteria):
        return now
    changes = (
        *(verdict.lapses + INSTANT for verdict in verdicts.values() if verdict.lapses),
        *(waiver.terms.expires for waiver in evaluation.waivers),
        *(since for since, _ in evaluation.builds.changes),
        *(row.since for row in evaluator.units.rows),
    )
    return min((each - INSTANT for each in changes if each > now), default=FOREVER)


def _schedule_inputs(then: ProgramTransaction, evaluation: ProgramEvaluation) -> Hashable:
    revision = then.revision
    return revision.settings_version, revision.tasks_version, then.today, schedule_inputs_key(evaluation)
