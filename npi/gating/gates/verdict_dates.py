"""Finds since when each verdict has held, but only where something counts down from that day."""

from collections import defaultdict
from collections.abc import Set
from dataclasses import replace
from datetime import date, timedelta

from npi.gating.gates.evaluation import ProgramEvaluation
from npi.gating.verdicts.history import History, standing
from npi.model.dates import date_of
from npi.model.plan.duration import Duration
from npi.model.plan.graph_ids import axis_node, criterion_node
from npi.model.plan.tasks import UPDATE_DAYS
from npi.model.plan.worktime import WorkTime, wall_minutes, wall_time
from npi.model.program.program import Program


def with_verdict_dates(
    evaluation: ProgramEvaluation, history: History, followed: Set[str]
) -> ProgramEvaluation:
    """`followed` are the nodes that tasks wait for, where the program is updated weekly."""
    program, verdicts = history.evaluator.program, dict(evaluation.verdicts)
    today = history.evaluator.moment.astimezone(program.zone).date()
    lengths = _lengths(program, evaluation, followed) if today > date_of(program.start) else {}
    horizon_of = _horizons(program, today, set().union(*lengths.values()))
    for criterion in program.criteria:
        node, verdict = criterion_node(criterion.id), verdicts[criterion.id]
        restated = evaluation.time_left.get(node, ()) if verdict.needs_rework else ()
        horizons = [horizon_of[length] for length in lengths.get(node, ())]
        horizons += [verdict.fixed.astimezone(program.zone).date()] if verdict.fixed else []
        if horizons := horizons + [each.since for each in restated]:
            since, after = history.period(criterion, min(horizons))
            changes = {
                "since": max(since, evaluation.stated.days.get(node, since)),
                "restated": any(after is None or after < each.time for each in restated),
                "fixed": None if verdict.fixed and after and after >= verdict.fixed else verdict.fixed,
            }
            verdicts[criterion.id] = verdict.model_copy(update=changes)
    return replace(evaluation, verdicts=verdicts)


def _lengths(program: Program, evaluation: ProgramEvaluation, followed: Set[str]) -> dict[str, set[Duration]]:
    """By criterion node: the lengths that run from the day on which its verdict began."""
    verdicts, lengths = evaluation.verdicts, defaultdict[str, set[Duration]](set)
    met = {criterion_node(name) for name, verdict in verdicts.items() if verdict.satisfied}
    for gate in (each for each in evaluation.gates if each.state != "exited"):
        criteria = {criterion_node(each.id): each for each in program.criteria if each.phase == gate.phase.id}
        awaited = [each.group for each in gate.signoffs if each.state in ("pending", "stale")]
        reviews = {group.review for group in awaited if group.review} if met >= criteria.keys() else set()
        for node, criterion in criteria.items():
            lengths[node] |= reviews
            verdict = verdicts[criterion.id]
            follows_a_fix = any(bug.fix_by for bug in verdict.bugs or verdict.fixes)
            own = {
                "met": None,
                "failing": None if follows_a_fix else criterion.rework,
                "waiting": criterion.rerun,
            }
            if length := own[standing(verdict)]:
                for name in (node, *met.intersection(link.predecessor for link in criterion.after)):
                    lengths[name].add(length)
            if node in met and followed & {node, axis_node(criterion.axis or "", criterion.phase)}:
                lengths[node].add(Duration(UPDATE_DAYS, "d", elapsed=True))
    return lengths


def _horizons(program: Program, today: date, lengths: Set[Duration]) -> dict[Duration, date]:
    """For each length, a day from which it would have run out by now."""
    worktime, now = WorkTime(program.calendar, program.start) if lengths else None, wall_minutes(today)
    horizons = {}
    for length in lengths:
        minutes = length.minutes(program.minutes_per_day)
        began = worktime.after_work(now, -minutes) if worktime and not length.elapsed else now - minutes
        horizons[length] = max(date_of(program.start), wall_time(began).date() - timedelta(days=1))
    return horizons
