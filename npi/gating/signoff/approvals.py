"""What an approval rests on, and how that differs between two moments."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from hashlib import sha256

from npi.gating.revisions.definitions import keys_of, roster_digest, value_text
from npi.gating.selection.placement import Placement
from npi.gating.verdicts.evaluator import Evaluator
from npi.gating.verdicts.waivers import live_waivers
from npi.model.ledger.events import Requirements, Seen, Terms
from npi.model.ledger.watermark import INSTANT
from npi.model.program.builds import BEGINNING, UnitVersions, build_text
from npi.model.program.criteria import Criterion
from npi.model.program.program import Program, standard_phase

_DEVELOPMENT_APPROVAL = "por"


def criteria_before(program: Program, phase_id: str, group_id: str) -> list[Criterion]:
    """The gate's shared criteria and the group's own."""
    return [each for each in program.criteria if each.phase == phase_id and each.group in (None, group_id)]


def present_terms(evaluator: Evaluator, criterion: Criterion) -> Terms:
    return Terms(
        definition=evaluator.definitions[criterion.id],
        build=evaluator.builds.at(evaluator.moment, criterion.depends_on),
        roster=roster_digest(evaluator.program, criterion),
        waivers=tuple(each.number for each in live_waivers(evaluator.waivers, criterion.id)),
        units=_units_digest(evaluator, criterion),
    )


def _units_digest(evaluator: Evaluator, criterion: Criterion) -> str:
    """A move changes nothing, since a unit's results go with it."""
    if not (evaluator.fleet and criterion.rule.subjects):
        return ""
    placement, components = Placement.of(evaluator.fleet), criterion.depends_on
    units = sorted(unit.serial for unit in map(placement.unit_named, evaluator.roster(criterion)) if unit)

    @cache
    def changes(versions: UnitVersions) -> list[object]:
        own, found = evaluator.builds.of_unit(versions, components), list[object]()
        for since in (versions.stated, *(since for since, _ in versions.changes[1:])):
            if own.at(since, components) != own.at(max(since - INSTANT, BEGINNING), components):
                found.append((since.timestamp(), build_text(own.at(since, components))))
        return found

    changed = [
        (serial, own)
        for serial in units
        if (own := changes(placement.versions(serial, assumed=serial in evaluator.fleet.undated)))
    ]
    serials = units if criterion.counts_roster else []
    return sha256(repr((serials, changed)).encode()).hexdigest()[:32] if serials or changed else ""


def seen_by(evaluator: Evaluator, phase_id: str, group_id: str) -> dict[str, Seen]:
    return {
        criterion.id: Seen(
            **vars(present_terms(evaluator, criterion)), state=evaluator.verdict(criterion).state
        )
        for criterion in criteria_before(evaluator.program, phase_id, group_id)
    }


def changed_terms(before: Mapping[str, Terms], now: Mapping[str, Terms]) -> dict[str, str]:
    """For each criterion that is no longer what it was, apart from its verdict: why."""
    changes = {name: f'the criterion "{name}" was removed or moved' for name in before if name not in now}
    for name, seen in now.items():
        if (was := before.get(name)) is None:
            changes[name] = f'the criterion "{name}" was added'
        elif seen.definition != was.definition:
            changes[name] = f'the criterion "{name}" was redefined'
        elif seen.build != was.build:
            changes[name] = build_changed(was.build, seen.build)
        elif seen.roster != was.roster:
            changes[name] = "the roster changed"
        elif seen.units != was.units:
            changes[name] = "the units or their versions changed"
        elif gained := sorted({*seen.waivers} - {*was.waivers}):
            changes[name] = f'the criterion "{name}" gained waiver {gained[0]}'
    return changes


def build_changed(was: Mapping[str, str], now: Mapping[str, str]) -> str:
    names = sorted(name for name in {*was, *now} if was.get(name) != now.get(name))
    return "; ".join(f"{name} went from {was.get(name, 'none')} to {now.get(name, 'none')}" for name in names)


def distinct_clauses(reasons: Iterable[str]) -> list[str]:
    """One change of build or roster bears on many criteria, and is named once."""
    return list(dict.fromkeys(clause for reason in reasons for clause in reason.split("; ")))


def differences(shown: Mapping[str, Seen], now: Mapping[str, Seen]) -> Iterator[str]:
    """All that a signer who was shown the first has not seen."""
    changed = changed_terms(shown, now)
    yield from distinct_clauses(changed.values())
    for name in (name for name in now if name not in changed):
        if now[name].state != shown[name].state:
            yield f'the criterion "{name}" was {shown[name].state} and is now {now[name].state}'
        elif now[name].waivers != shown[name].waivers:
            yield f'a waiver of "{name}" has ended'


def requirements_at(program: Program, phase_id: str, group_id: str) -> Requirements | None:
    """Only Development Approval records them."""
    group = next((each for each in program.product_groups if each.id == group_id), None)
    if group is None or standard_phase(phase_id) != _DEVELOPMENT_APPROVAL:
        return None
    own = (criterion for criterion in program.criteria if criterion.group == group.id)
    bars = {criterion.id: _bar(program, criterion) for criterion in own}
    return Requirements(workloads=group.workloads, stack=group.stack, bars=bars)


def _bar(program: Program, criterion: Criterion) -> str:
    keys = keys_of(program, criterion)
    kind, phase = keys.pop("kind"), program.phase(keys.pop("phase"))
    stated = {key: value for key, value in keys.items() if key not in ("axis", "group", "production_stack")}
    return f"{kind} at {phase.name}: {value_text(stated)}"
