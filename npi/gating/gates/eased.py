"""Flags on how a criterion became green: its terms were eased, or one typed result hid its failures."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache, partial

from npi.gating.bugs.easing import standing_easings
from npi.gating.gates.flags import Flag, GateHistory
from npi.gating.gates.gates import exits_of
from npi.gating.revisions.definitions import definition_of
from npi.gating.revisions.former_terms import FormerTerms, changes_criteria, describe_change
from npi.gating.rules.open_bugs import OpenBugs
from npi.gating.verdicts.evaluator import Evaluator
from npi.model.evidence.results import Batch
from npi.model.formatting import format_date, truncated_list
from npi.model.ledger.events import Entry
from npi.model.plan.graph_ids import criterion_node, gate_node
from npi.model.program.criteria import Criterion, Verdict
from npi.model.program.program import Program

_MAX_CHANGES, _MAX_BUGS = 3, 20
"""In one flag."""

PlacedFlag = tuple[str, Flag]
"""With the id of its gate's phase."""


@dataclass(frozen=True)
class Comparison:
    """Former terms that signers may have to hear of, and the evaluator that judges them."""

    former: FormerTerms
    evaluator: Evaluator
    left: str | None
    """The gate to flag if it fails: it is no longer judged where it was."""
    stays: str | None
    """The gate to flag if only its successor is met."""

    @property
    def criterion(self) -> Criterion:
        return self.evaluator.program.criteria[-1]


def comparisons(evaluator: Evaluator, formers: Sequence[FormerTerms]) -> list[Comparison]:
    program, found = evaluator.program, []
    order, exits = [phase.id for phase in program.phases], exits_of(program, evaluator.entries)
    for former in formers:
        was, number = former.criterion, former.entry.number
        now = program.criterion(former.successor) if former.successor else None
        if now and not describe_change(former.program, was, program, now):
            continue
        still_blocks = now is not None and (
            now.phase == was.phase
            or (now.phase not in exits and now.phase in order[: _position(program, former)])
        )
        gates = order[_position(program, former) :] or order[-1:]
        left = None if still_blocks else _gate_to_flag(evaluator, gates, number)
        stays = _gate_to_flag(evaluator, order[order.index(now.phase) :], number) if now else None
        if left or stays:
            then = replace(evaluator, program=former.applied_to(program), verdicts_by_time={})
            found.append(Comparison(former, then, left, stays))
    return found


def _position(program: Program, former: FormerTerms) -> int:
    """Of the criterion's former phase or, if that is gone, of the next one that is left."""
    order, old = ([phase.id for phase in each.phases] for each in (program, former.program))
    later = old[old.index(former.criterion.phase) :]
    return next((order.index(name) for name in later if name in order), len(order))


def _gate_to_flag(evaluator: Evaluator, phases: Sequence[str], since: int) -> str | None:
    """The first that is open. None once one of them has exited with sign-off after that entry."""
    program = evaluator.program
    exits = exits_of(program, evaluator.entries)
    for name in phases:
        if name not in exits:
            return name
        if (entry := exits[name]) and entry.number > since and program.groups_asked(program.phase(name)):
            break
    return None


def gate_history(
    evaluator: Evaluator,
    verdicts: Mapping[str, Verdict],
    compared: Sequence[Comparison],
    batch_of: Callable[[int], Batch | None],
    program_at: Callable[[Entry], Program],
) -> GateHistory:
    flags = (
        *_eased_flags(evaluator.program, verdicts, compared),
        *_typed_in_flags(evaluator, verdicts, batch_of),
        *_bug_flags(evaluator),
    )
    return GateHistory(flags, tuple(_unjudged_at_exit(evaluator, verdicts, compared, program_at)))


def _eased_flags(
    program: Program, verdicts: Mapping[str, Verdict], compared: Sequence[Comparison]
) -> Iterator[PlacedFlag]:
    """One flag for each criterion and gate, which names each change that it depends on."""
    eased: dict[tuple[str, str], list[tuple[FormerTerms, Verdict]]] = defaultdict(list)
    removed: dict[tuple[str, str], list[tuple[FormerTerms, Verdict]]] = defaultdict(list)
    for each in compared:
        former = each.former
        now = program.criterion(former.successor) if former.successor else None
        green = now is not None and verdicts[now.id].satisfied
        if not (each.left or green):
            continue
        if (verdict := each.evaluator.verdict(each.criterion)).satisfied:
            continue
        failed = verdict.needs_rework or _failed_then(each, verdict)
        if each.left and failed:
            removed[each.left, former.successor or former.criterion.id].append((former, verdict))
        if now and green and each.stays and not (failed and each.stays == each.left):
            fell_short = verdict.newest is not None and now.rule.subjects == former.criterion.rule.subjects
            if failed or fell_short:
                eased[each.stays, now.id].append((former, verdict))
    for (phase_id, name), steps in eased.items():
        state, changes = verdicts[name].state.capitalize(), _changes(program, steps)
        text = f"{program.criterion(name).title}: {state} only since {changes}"
        yield (
            phase_id,
            Flag("eased", f"{text} (on the old terms: {steps[0][1].summary})", criterion_node(name)),
        )
    for (phase_id, _), steps in removed.items():
        (former, verdict), changes = steps[0], _changes(program, steps)
        gate = former.program.phase(former.criterion.phase).name
        text = f"{former.criterion.title}: Failed, and out of {gate} only since {changes} ({verdict.summary})"
        node = criterion_node(former.successor) if former.successor else gate_node(phase_id)
        yield phase_id, Flag("removed", text, node)


def _failed_then(compared: Comparison, verdict: Verdict) -> bool:
    """A new build outdates a failure, and does not clear it."""
    return verdict.state == "stale" and compared.evaluator.fails(
        compared.criterion, compared.former.entry.time
    )


def _changes(program: Program, steps: Sequence[tuple[FormerTerms, Verdict]]) -> str:
    told = [f"{each.author} {each.change} on {_day(program, each.entry.time)}" for each, _ in steps]
    if len(told) > _MAX_CHANGES:
        told[1:-1] = [f"{len(told) - 2} more changes followed"]
    return ", and ".join(told)


def _typed_in_flags(
    evaluator: Evaluator, verdicts: Mapping[str, Verdict], batch_of: Callable[[int], Batch | None]
) -> Iterator[PlacedFlag]:
    program = evaluator.program
    order = [phase.id for phase in program.phases]
    for criterion in program.criteria:
        if (typed := verdicts[criterion.id].typed_in) and (batch := batch_of(typed.batch)):
            since = sum(entry.time <= batch.time for entry in evaluator.entries)
            if phase_id := _gate_to_flag(evaluator, order[order.index(criterion.phase) :], since):
                added = f"{batch.by} added one result for all of {typed.nodes} on {_day(program, batch.time)}"
                hidden = f"batch {batch.number}; without it: {typed.hides}"
                text = f"{criterion.title}: Met only since {added} ({hidden})"
                yield phase_id, Flag("typed_in", text, criterion_node(criterion.id))


def _bug_flags(evaluator: Evaluator) -> Iterator[PlacedFlag]:
    program, listed = evaluator.program, evaluator.bugs.at(evaluator.moment)
    order = [phase.id for phase in program.phases]
    for criterion in program.criteria if listed.reclassed else ():
        if not isinstance(criterion.rule, OpenBugs):
            continue
        told: dict[str, list[str]] = defaultdict(list)
        gate_of = cache(partial(_gate_to_flag, evaluator, order[order.index(criterion.phase) :]))
        scope = criterion.rule.scope(program, criterion, evaluator.bugs, evaluator.moment)
        for (change, _, _), text in standing_easings(scope, listed):
            if phase_id := gate_of(change.number):
                by, why = change.origin if change.tracker else change.by, change.reason[:200]
                told[phase_id].append(f"{by} {text} on {_day(program, change.time)}" + (why and f" ({why})"))
        for phase_id, texts in told.items():
            text = f"{criterion.title}: {truncated_list(texts[::-1], _MAX_BUGS)}"
            yield phase_id, Flag("bug_eased", text, criterion_node(criterion.id))


def _unjudged_at_exit(
    evaluator: Evaluator,
    verdicts: Mapping[str, Verdict],
    compared: Sequence[Comparison],
    program_at: Callable[[Entry], Program],
) -> Iterator[str]:
    """The failed criteria that joined their gate after its exit, or fail only on terms that came later."""
    program = evaluator.program
    exits = exits_of(program, evaluator.entries)
    for criterion in (each for each in program.criteria if verdicts[each.id].needs_rework):
        exit_ = exits.get(criterion.phase)
        if exit_ is None or not any(map(changes_criteria, evaluator.entries[exit_.number :])):
            continue
        then = program_at(exit_)
        judged = {
            each.id: definition_of(then, each) for each in then.criteria if each.phase == criterion.phase
        }
        if evaluator.definitions[criterion.id] in judged.values():
            continue
        later = (each for each in compared if each.former.entry.number > exit_.number)
        at_exit = next((each for each in later if each.former.successor == criterion.id), None)
        was_judged = at_exit is not None and at_exit.criterion.id in judged
        if not (at_exit and was_judged and at_exit.evaluator.verdict(at_exit.criterion).needs_rework):
            yield criterion.id


def _day(program: Program, moment: datetime) -> str:
    return format_date(moment.astimezone(program.zone))
