"""The terms that each criterion had before it was redefined, moved or dropped."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from npi.gating.revisions.definitions import keys_of, value_text
from npi.model.ledger.events import Entry
from npi.model.program.criteria import Criterion
from npi.model.program.program import Program

_DROPPED = "dropped it"
_NUMBER_NAMES = {"at_least": "the bar", "at_most": "the limit", "tolerance": "the tolerance"}


@dataclass(frozen=True)
class FormerTerms:
    """A criterion as it was just before a revision changed it."""

    entry: Entry
    author: str
    program: Program
    criterion: Criterion
    change: str
    """Such as "lowered the bar from 400 to 90"."""
    successor: str | None
    """The id that it has now. None if it is gone."""

    @property
    def key(self) -> str:
        return f"{self.criterion.id} before entry {self.entry.number}"

    def applied_to(self, present: Program) -> Program:
        """The present program with these terms. The roster and the build stay the present ones."""
        criterion, groups = self.criterion, {each.id: each for each in present.product_groups}
        if self.successor:
            criterion = criterion.model_copy(update={"nodes": present.criterion(self.successor).nodes})
        if criterion.group:
            was = self.program.group(criterion.group)
            groups[was.id] = groups.get(was.id, was).model_copy(update={"stack": was.stack})
        others = (each for each in present.criteria if each.id not in (criterion.id, self.successor))
        return present.model_copy(
            update={
                "criteria": (*others, criterion),
                "product_groups": tuple(groups.values()),
                "phases": self.program.phases,
                "axes": self.program.axes,
                "bugs": self.program.bugs,
                "gpus_per_node": max(self.program.gpus_per_node or 0, present.gpus_per_node or 0) or None,
            }
        )


def changes_criteria(entry: Entry) -> list[str]:
    """A ledger holds only the text of each change. Those to criteria's terms quote an id or a key."""
    changes = entry.event.changes if entry.event.kind == "revised" else ()
    return [each.text for each in changes if each.kind == "bar" and '"' in each.text]


def criteria_revisions(entries: Sequence[Entry]) -> list[Entry]:
    """The revisions that changed a criterion, from the first that did more than add one."""
    found: list[Entry] = []
    for entry in entries:
        if entry.event.kind == "revised" and entry.event.changes:
            texts = changes_criteria(entry)
            if any(found or not text.startswith("added ") for text in texts):
                found.append(entry)
    return found


def former_terms(steps: Sequence[tuple[Entry, str, Program]], present: Program) -> list[FormerTerms]:
    """Oldest first. Each step is a revision's entry, its author and the program before it."""
    found: list[FormerTerms] = []
    following = [*(program for _, _, program in steps[1:]), present]
    for (entry, author, old), new in zip(steps, following, strict=True):
        before, after = ({each.id: each for each in program.criteria} for program in (old, new))
        added = [each for name, each in after.items() if name not in before]
        heirs = {name: after.get(name) or _replacement(was, added) for name, was in before.items()}
        found = [_followed(each, heirs, added, new) for each in found]
        for name, was in before.items():
            heir = heirs[name]
            if change := describe_change(old, was, new, heir):
                found.append(FormerTerms(entry, author, old, was, change, heir.id if heir else None))
    return found


def _followed(
    former: FormerTerms, heirs: dict[str, Criterion | None], added: Sequence[Criterion], new: Program
) -> FormerTerms:
    """The same, one revision later. A dropped criterion may come back, under any id."""
    if former.successor:
        heir = heirs[former.successor]
        return replace(former, successor=heir.id if heir else None)
    if (heir := _replacement(former.criterion, added)) is None:
        return former
    differences = describe_change(former.program, former.criterion, new, heir)
    if former.change == _DROPPED and differences:
        former = replace(former, change=f"{_DROPPED} (a later revision {differences})")
    return replace(former, successor=heir.id)


def _replacement(was: Criterion, added: Sequence[Criterion]) -> Criterion | None:
    """The new criterion that is most like it, of those with its id or about the same tests."""

    def tests(criterion: Criterion) -> object:
        return {each.key for each in criterion.rule.subjects} or (criterion.rule, criterion.name)

    def likeness(now: Criterion) -> tuple[bool, ...]:
        return now.id == was.id, now.group == was.group, now.phase == was.phase, now.rule == was.rule

    alike = (each for each in added if each.id == was.id or tests(each) == tests(was))
    return max(alike, key=likeness, default=None)


def describe_change(old: Program, was: Criterion, new: Program, now: Criterion | None) -> str:
    """Empty if it means the same, whatever its id."""
    if now is None:
        return _DROPPED
    parts = list(_differences(old, was, new, now))
    if parts and now.id != was.id:
        parts.insert(0, f'replaced "{was.id}" with "{now.id}"')
    return " and ".join(parts)


def _differences(old: Program, was: Criterion, new: Program, now: Criterion) -> Iterator[str]:
    before, after = keys_of(old, was), keys_of(new, now)
    if was.phase != now.phase:
        yield f"moved it from {old.phase(was.phase).name} to {new.phase(now.phase).name}"
    if was.counts_roster and (new.gpus_per_node or 0) < (old.gpus_per_node or 0):
        yield _figure_change("gpus_per_node", old.gpus_per_node, new.gpus_per_node or "unset")
    if was.rule.kind != now.rule.kind:
        yield f"changed its rule from {was.rule.kind} to {now.rule.kind}"
        return
    for key in (key for key in before | after if key != "phase" and before.get(key) != after.get(key)):
        if key == "tolerance":
            yield _figure_change(key, was.tolerance * 100, now.tolerance * 100, "%")
        else:
            yield _figure_change(key, before.get(key, "unset"), after.get(key, "unset"))
    if was.counts_roster and not now.counts_roster and before.get("per") == after.get("per"):
        yield "stopped judging it node by node"


def _figure_change(key: str, was: Any, now: Any, unit: str = "") -> str:
    values = f"from {value_text(was)}{unit} to {value_text(now)}{unit}"
    if all(type(each) in (int, float) for each in (was, now)):
        return f"{'lowered' if now < was else 'raised'} {_NUMBER_NAMES.get(key, key)} {values}"
    return f"changed {key} {values}"
