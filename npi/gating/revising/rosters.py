"""The failing and silent nodes that a revision would stop counting."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from npi.gating.judge import Judge
from npi.gating.rules import subjects_of
from npi.gating.standing import Standing
from npi.gating.verdicts import counts_roster
from npi.model.criteria import Criterion, Verdict
from npi.model.program import Program

_Test = tuple[str, frozenset[str]]
"""A gate, and the checks or metrics that a criterion of it reads. It outlasts the criterion's id."""


def nodes_left_out(judge: Judge, standing: Standing, new: Program, earlier: Iterable[Judge]) -> set[str]:
    """`earlier` judges by the revisions before the present one, newest first."""
    left_out: set[str] = set()
    for former, criterion, heirs in (*_by_id(judge, new), *_by_test(judge, new, earlier)):
        roster = former.program.roster(criterion)
        if any(new.roster(heir) == roster and not _uncounted(criterion, heir) for heir in heirs):
            continue
        verdict = former.verdict(criterion)
        kept = (node for heir in heirs for node in _kept(new, criterion, heir, verdict))
        left_out |= _troubled(standing, criterion, verdict, len(roster)).difference(kept)
    return left_out


def _by_id(judge: Judge, new: Program) -> Iterator[tuple[Judge, Criterion, Sequence[Criterion]]]:
    """A dropped criterion still speaks for the program's roster, but takes its own away with it."""
    successors = {criterion.id: criterion for criterion in new.criteria}
    for criterion in judge.program.criteria:
        if criterion.id in successors or not criterion.nodes:
            yield judge, criterion, [successors.get(criterion.id, criterion)]


def _by_test(
    judge: Judge, new: Program, earlier: Iterable[Judge]
) -> Iterator[tuple[Judge, Criterion, Sequence[Criterion]]]:
    """Each test as its gate last asked for it, so that renaming it or setting it aside hides no node."""
    unmatched = _tests(new)
    for former in chain([judge], earlier):
        for test, criteria in _tests(former.program).items():
            if heirs := unmatched.pop(test, None):
                yield from ((former, criterion, heirs) for criterion in criteria)
        if not unmatched:
            return


def _tests(program: Program) -> dict[_Test, list[Criterion]]:
    tests = defaultdict(list)
    for criterion in program.criteria:
        if subjects := frozenset(subject.key for subject in subjects_of(criterion.rule)):
            tests[criterion.phase, subjects].append(criterion)
    return tests


def _uncounted(criterion: Criterion, heir: Criterion) -> bool:
    """A threshold that loses its own roster is judged by the latest run, whatever the program's roster."""
    return bool(criterion.nodes) and not heir.nodes and counts_roster(criterion) and not counts_roster(heir)


def _kept(new: Program, criterion: Criterion, heir: Criterion, verdict: Verdict) -> Sequence[str]:
    """With no roster, a node counts whenever it reports, so only the silent ones drop out."""
    return () if _uncounted(criterion, heir) else new.roster(heir) or verdict.failing


def _troubled(standing: Standing, criterion: Criterion, verdict: Verdict, nodes: int) -> set[str]:
    """Silence says nothing once a gate has exited, or while a later gate's test has run nowhere."""
    gate = next((each for each in standing.gates if each.phase.id == criterion.phase), None)
    untried = verdict.state == "missing" and len(verdict.silent) == nodes
    if (gate and gate.state == "exited") or (untried and gate is not standing.next_gate):
        return set(verdict.failing)
    return {*verdict.failing, *verdict.silent}
