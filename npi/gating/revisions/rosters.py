"""The failing and silent nodes that a revision would stop counting."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from npi.gating.gates.evaluation import ProgramEvaluation
from npi.gating.rules.base import MeasuredRule
from npi.gating.selection.placement import Placement
from npi.gating.selection.roster import Roster
from npi.gating.verdicts.criterion import current_coverage, former_coverage
from npi.gating.verdicts.evaluator import Evaluator
from npi.model.fleet import Fleet, HeldUnit, UnitsTable
from npi.model.ledger.changes import GateTest
from npi.model.ledger.events import Revised, events_of
from npi.model.program.criteria import Criterion, Verdict
from npi.model.program.program import Program

ReadRevision = Callable[[int], Program]


class _Succession(NamedTuple):
    """A criterion, and those that take its place in the new revision."""

    evaluator: Evaluator
    """Of the revision that holds the criterion."""
    criterion: Criterion
    heirs: Sequence[Criterion]


def nodes_left_out(
    evaluator: Evaluator, evaluation: ProgramEvaluation, new: Program, read_revision: ReadRevision
) -> set[str]:
    left_out, revised = set[str](), replace(evaluator, program=new)
    for former, criterion, heirs in (*_by_id(evaluator, new), *_by_test(evaluator, new, read_revision)):
        roster = former.roster(criterion)
        if any(revised.roster(heir) == roster and not _stops_counting(criterion, heir) for heir in heirs):
            continue
        verdict = former.verdict(criterion)
        troubled = _troubled(evaluation, criterion, verdict, len(roster))
        if roster:  # a failed run may also name nodes that were never on it
            troubled.intersection_update(roster)
        left_out |= troubled.difference(*(_kept(revised, criterion, heir, verdict) for heir in heirs))
    return left_out


def units_left_out(before: Evaluator, evaluation: ProgramEvaluation, units: UnitsTable) -> set[HeldUnit]:
    """The failing and silent units that this new table would stop counting."""
    after = replace(before, units=units, verdicts_by_time={})
    measured = (each for each in before.program.criteria if each.counts_roster)
    return {unit for criterion in measured for unit in _units_left_out(before, after, evaluation, criterion)}


def _units_left_out(
    before: Evaluator, after: Evaluator, evaluation: ProgramEvaluation, criterion: Criterion
) -> Iterator[HeldUnit]:
    verdict = before.verdict(criterion)
    troubled = _troubled(evaluation, criterion, verdict, len(before.roster(criterion)))
    failing = _last_failing(before, criterion) if verdict.silent else set(verdict.failing)
    placement, kept = Placement.of(after.fleet), Roster(after.roster(criterion))
    leaving = {
        unit: name
        for name in troubled | failing
        for unit in _units_behind(name, before.fleet, after.fleet, name in failing)
        if after.fleet and (not kept.names or kept.unlisted(placement.name_of(unit)))
    }
    if not leaving:
        return
    # Judged again with them on the roster, since a row with an earlier date moves results between units.
    trial = replace(
        after, units=UnitsTable(after.units.rows, (*after.units.held, *leaving)), verdicts_by_time={}
    )
    placement, still_failing = Placement.of(trial.fleet), _last_failing(trial, criterion)
    still_silent, now = set(trial.verdict(criterion).silent), after.verdict(criterion)
    blocking = {*now.failing, *now.silent}
    for unit, old_name in leaving.items():
        name, successor = placement.name_of(unit), next(iter(kept.hosts(unit.node)), "")
        was_silent = old_name in troubled and old_name not in failing and (unit.serial or name == unit.node)
        # One silent unit in place of another turns nothing green.
        if name in still_failing or (was_silent and name in still_silent and successor not in blocking):
            yield unit


def _units_behind(name: str, before: Fleet, after: Fleet, failing: bool) -> Iterator[HeldUnit]:
    """The unit of that name and, for a failure, the others to which the new rows may give it."""
    placement = Placement.of(before)
    held = next((each for each in before.held if placement.name_of(each) == name), None)
    unit = placement.unit_named(name)
    yield held or HeldUnit(serial=unit.serial if unit else "", node=(unit and unit.node) or name)
    if failing and not held:
        nodes = (
            {each.node for each in before.history[unit.serial]}
            if unit
            else {*Placement.of(after).nodes.hosts(name)}
        )
        for node in nodes:
            new_stays = set(after.stays.get(node, ())).difference(before.stays.get(node, ()))
            others = {serial for _, serial in new_stays} - {unit.serial if unit else ""}
            yield from (HeldUnit(serial=serial, node=node) for serial in others)


def _last_failing(evaluator: Evaluator, criterion: Criterion) -> set[str]:
    """Also those whose failure has grown old or was on another build, and those with a silent GPU."""
    if not isinstance(criterion.rule, MeasuredRule):
        return set()
    coverage = current_coverage(evaluator.inputs(criterion), criterion, criterion.rule)
    former = former_coverage(coverage, any_build=True).failing if coverage.silent else ()
    lost_a_device = (
        node
        for node, rating in coverage.ratings.items()
        if any(part.outcome == "unknown" and "GPU " in part.test for part in rating.parts or (rating,))
    )
    return {*coverage.failing, *lost_a_device, *set(former).intersection(coverage.silent)}


def tests_set_aside(old: Program, new: Program) -> tuple[GateTest, ...]:
    kept = _tests(new)
    return tuple(test for test in _tests(old) if test not in kept)


def _by_id(evaluator: Evaluator, new: Program) -> Iterator[_Succession]:
    """A dropped criterion still guards the program's roster, but takes a roster of its own away with it."""
    successors = {criterion.id: criterion for criterion in new.criteria}
    for criterion in evaluator.program.criteria:
        if criterion.id in successors or not criterion.nodes:
            yield _Succession(evaluator, criterion, [successors.get(criterion.id, criterion)])


def _by_test(evaluator: Evaluator, new: Program, read_revision: ReadRevision) -> Iterator[_Succession]:
    """Each test as its gate last asked for it, so that renaming it or setting it aside hides no node."""
    present = _tests(evaluator.program)
    last_asked_in = {
        test: revised.revision - 1
        for _, revised in events_of(evaluator.entries, Revised)
        for test in revised.set_aside
    }
    for test, heirs in _tests(new).items():
        if test in present:
            yield from (_Succession(evaluator, criterion, heirs) for criterion in present[test])
        elif test in last_asked_in:
            former = replace(evaluator, program=read_revision(last_asked_in[test]), verdicts_by_time={})
            criteria = _tests(former.program).get(test, ())
            yield from (_Succession(former, criterion, heirs) for criterion in criteria)


def _tests(program: Program) -> dict[GateTest, list[Criterion]]:
    tests = defaultdict(list)
    for criterion in program.criteria:
        if subjects := tuple(sorted({subject.key for subject in criterion.rule.subjects})):
            tests[GateTest(phase=criterion.phase, group=criterion.group, subjects=subjects)].append(criterion)
    return dict(tests)


def _stops_counting(criterion: Criterion, heir: Criterion) -> bool:
    """A threshold that loses its own roster is judged by the latest run, whatever the program's roster."""
    return bool(criterion.nodes) and not heir.nodes and criterion.counts_roster and not heir.counts_roster


def _kept(revised: Evaluator, criterion: Criterion, heir: Criterion, verdict: Verdict) -> Sequence[str]:
    """With no roster, a node counts whenever it reports, so only the silent ones drop out."""
    if _stops_counting(criterion, heir):
        return ()
    return revised.roster(heir) or verdict.failing


def _troubled(
    evaluation: ProgramEvaluation, criterion: Criterion, verdict: Verdict, roster_size: int
) -> set[str]:
    """Silent nodes are left out once the gate has exited, and while a later gate's test has run nowhere."""
    gate = next((each for each in evaluation.gates if each.phase.id == criterion.phase), None)
    untried = verdict.state == "missing" and len(verdict.silent) == roster_size
    if (gate and gate.state == "exited") or (untried and gate is not evaluation.next_gate):
        return set(verdict.failing)
    return {*verdict.failing, *verdict.silent}
