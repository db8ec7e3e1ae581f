"""The changes to the bar, the signers and the roster that a review lists."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from npi.gating.revisions.definitions import keys_of, value_text
from npi.model.evidence.hostlist import expand_hosts, fold_hosts
from npi.model.formatting import format_date
from npi.model.ledger.changes import Change
from npi.model.plan.duration import Duration, as_timedelta
from npi.model.program.builds import build_text
from npi.model.program.criteria import Criterion
from npi.model.program.program import Program

# A criterion is easier to meet with a higher ceiling or a lower floor.
_CEILINGS = {"at_most", "within", "tolerance", "accept_warn", "max_age", "grace"}
_FLOORS = {"at_least", "min_runs", "min_gpus", "min_nodes", "min_span", "in_a_row", "hours", "confidence"}


def changes_between(old: Program, new: Program, exited: Collection[str]) -> tuple[Change, ...]:
    """`exited` are the phases whose criteria no longer block anything."""
    others = (_gpus, _phases, _declarations, _groups, _tpms_and_owners, _suppliers, _rosters, _builds)
    return (*_criteria(old, new, exited), *(change for kind in others for change in kind(old, new)))


def _criteria(old: Program, new: Program, exited: Collection[str]) -> Iterator[Change]:
    before, after = ({each.id: each for each in program.criteria} for program in (old, new))
    for name, was in before.items():
        if name not in after:
            text = f'dropped the criterion "{name}" from {old.phase(was.phase).name}'
            yield Change(kind="bar", text=text, loosens=True, group=was.group)
        elif was != after[name] or (old.product_groups, old.bugs) != (new.product_groups, new.bugs):
            yield from _redefinition(old, was, new, after[name], exited)
    for name, now in after.items():
        if name not in before:
            text = f'added the criterion "{name}" to {_gate_name(new, now, exited)}'
            yield Change(kind="bar", text=text, group=now.group)


def _gate_name(program: Program, criterion: Criterion, exited: Collection[str]) -> str:
    name = program.phase(criterion.phase).name
    return f"{name}, which has exited" if criterion.phase in exited else name


def _redefinition(
    old: Program, was: Criterion, new: Program, now: Criterion, exited: Collection[str]
) -> Iterator[Change]:
    before, after = keys_of(old, was), keys_of(new, now)
    group = was.group if was.group == now.group else None
    for key in (key for key in before | after if before.get(key) != after.get(key)):
        if key == "phase":
            order = [phase.id for phase in new.phases]
            later = was.phase not in order or order.index(now.phase) > order.index(was.phase)
            text = f'moved "{now.id}" from {old.phase(was.phase).name} to {_gate_name(new, now, exited)}'
            yield Change(kind="bar", text=text, loosens=later or now.phase in exited, group=group)
        else:
            looser = _loosens(key, was, now)
            values = f"from {value_text(before.get(key, 'unset'))} to {value_text(after.get(key, 'unset'))}"
            text = f'{"loosened" if looser else "changed"} {key} of "{now.id}" {values}'
            yield Change(kind="bar", text=text, loosens=looser, group=group)
    if was.counts_roster and not now.counts_roster:
        yield Change(kind="bar", text=f'stopped judging "{now.id}" node by node', loosens=True, group=group)


def _loosens(key: str, was: Criterion, now: Criterion) -> bool:
    if key not in _CEILINGS | _FLOORS:
        return False
    before, after = _amount(was, key), _amount(now, key)
    if before is None or after is None:
        return after is None  # a limit that is gone no longer binds
    return bool(after > before if key in _CEILINGS else after < before)


def _amount(criterion: Criterion, key: str) -> Any:
    value = getattr(criterion, key, getattr(criterion.rule, key, None))
    if isinstance(value, Duration):
        return as_timedelta(value).total_seconds()
    return 0 if value is None and key == "grace" else value


def _gpus(old: Program, new: Program) -> Iterator[Change]:
    if (was := old.gpus_per_node) != (now := new.gpus_per_node):
        text = f'changed "gpus_per_node" from {was or "unset"} to {now or "unset"}'
        yield Change(kind="bar", text=text, loosens=(now or 0) < (was or 0))


def _phases(old: Program, new: Program) -> Iterator[Change]:
    before, after = ([phase.id for phase in program.phases] for program in (old, new))
    if before != after:
        text = f"changed the phases from {_names(before)} to {_names(after)}"
        dropped_or_reordered = before != [each for each in after if each in before]
        yield Change(kind="bar", text=text, loosens=dropped_or_reordered)
    for phase in (each for each in new.phases if each.id in before):
        if phase.signoff != old.phase(phase.id).signoff:
            text = f"{'added' if phase.signoff else 'dropped'} the sign-off at {phase.name}"
            yield Change(kind="bar", text=text, loosens=not phase.signoff)
    if old.production_phase.id != new.production_phase.id:
        text = f"moved the production gate from {old.production_phase.name} to {new.production_phase.name}"
        earlier = old.production_phase.id in after[after.index(new.production_phase.id) :]
        yield Change(kind="bar", text=text, loosens=earlier)


def _declarations(old: Program, new: Program) -> Iterator[Change]:
    """Forecasts and the time to production rest on these dates."""
    for name in (name for name in new.exited if name in old.exited and old.exited[name] != new.exited[name]):
        was, now = (format_date(each) if each else "no date" for each in (old.exited[name], new.exited[name]))
        yield Change(
            kind="bar", text=f"redated the declared exit of {new.phase(name).name} from {was} to {now}"
        )


def _groups(old: Program, new: Program) -> Iterator[Change]:
    before, after = ({each.id: each for each in program.product_groups} for program in (old, new))
    for name in before | after:
        was, now = before.get(name), after.get(name)
        if was and now:
            for key in ("signers", "members", "workloads"):
                if set(getattr(was, key)) != set(getattr(now, key)):
                    values = f"from {_names(getattr(was, key))} to {_names(getattr(now, key))}"
                    text = f"changed the {key} of {now.title} {values}"
                    yield Change(kind="bar" if key == "workloads" else "signers", text=text, group=name)
        elif was:
            yield Change(kind="signers", text=f"dropped the group {was.title}", loosens=True, group=name)
        elif now:
            text = f"added the group {now.title}, signed for by {_names(now.signers)}"
            yield Change(kind="signers", text=text, group=name)


def _tpms_and_owners(old: Program, new: Program) -> Iterator[Change]:
    """TPMs and axis owners are listed because they may confirm others' requests."""
    if set(old.tpms) != set(new.tpms):
        yield Change(kind="signers", text=f"changed the TPMs from {_names(old.tpms)} to {_names(new.tpms)}")
    before = {axis.id: axis.owners for axis in old.axes}
    for axis in (each for each in new.axes if set(each.owners) != set(before.get(each.id, ()))):
        values = f"from {_names(before.get(axis.id, ()))} to {_names(axis.owners)}"
        yield Change(kind="signers", text=f"changed the owners of {axis.title} {values}")


def _suppliers(old: Program, new: Program) -> Iterator[Change]:
    if set(old.suppliers) != set(new.suppliers):
        text = f"changed the suppliers from {_names(old.suppliers)} to {_names(new.suppliers)}"
        yield Change(kind="signers", text=text)


def _rosters(old: Program, new: Program) -> Iterator[Change]:
    yield from _roster("the roster", old.nodes, new.nodes, None)
    before = {each.id: each for each in old.criteria}
    for now in (each for each in new.criteria if each.id in before and each.nodes != before[each.id].nodes):
        was = before[now.id].nodes or old.nodes
        yield from _roster(f'the roster of "{now.id}"', was, now.nodes or new.nodes, now.group)


def _roster(which: str, was: str | None, now: str | None, group: str | None) -> Iterator[Change]:
    before, after = set(expand_hosts(was or "")), set(expand_hosts(now or ""))
    if gone := before - after:
        yield Change(kind="roster", text=f"took {fold_hosts(gone)} off {which}", loosens=True, group=group)
    if come := after - before:
        yield Change(kind="roster", text=f"added {fold_hosts(come)} to {which}", group=group)


def _builds(old: Program, new: Program) -> Iterator[Change]:
    """Undoing or redating a build can make old results count again."""
    if old.build != new.build:
        before, after = build_text(old.build) or "none", build_text(new.build) or "none"
        yield Change(kind="evidence", text=f"changed the build from {before} to {after}")
    for verb, these, others in (("removed", old.builds, new.builds), ("added", new.builds, old.builds)):
        for build in (each for each in these if each not in others):
            text = f"{verb} the build {build_text(build.components)} from {build.since.isoformat()}"
            yield Change(kind="evidence", text=text)


def _names(names: Sequence[str]) -> str:
    return ", ".join(names) or "none"
