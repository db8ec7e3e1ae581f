"""Which bugs a criterion counts, and which it waits for."""

from collections.abc import Collection, Iterable
from datetime import date, datetime

from npi.model.bugs.bug import MAX_DAYS_TO_FIX, BlockingBug, Bug
from npi.model.bugs.history import BugHistory
from npi.model.bugs.words import word_key
from npi.model.program.criteria import Criterion
from npi.model.program.program import Axis, Phase, ProductGroup, Program


def ids_by_spelling(items: Iterable[Phase | Axis | ProductGroup | Criterion]) -> dict[str, str]:
    """A bug may give the id or the name, in any case."""
    listed = list(items)
    names = {word_key(each.name): each.id for each in listed if each.name}
    return names | {word_key(each.id): each.id for each in listed}


def next_phase(program: Program, bugs: BugHistory, moment: datetime) -> str:
    """The first that had not exited, or else the last."""
    exited = dict.fromkeys(program.exited, True) | {
        each.phase: each.exited for each in bugs.gate_changes(moment)
    }
    return next((each for each in program.phases if not exited.get(each.id)), program.phases[-1]).id


class BugScope:
    """The bugs that must be closed for one criterion. What cannot be placed counts against it."""

    def __init__(
        self, program: Program, criterion: Criterion, severities: Collection[str], next_id: str
    ) -> None:
        order = [phase.id for phase in program.phases]
        due = set(order[: order.index(criterion.phase) + 1])
        groups = ids_by_spelling(program.product_groups) if criterion.group else {}
        self.placing, self._severities, self._by_default = program.bugs.placing, severities, next_id in due
        self._due = {word: name in due for word, name in ids_by_spelling(program.phases).items()}
        self._others = {word for word, name in groups.items() if name != criterion.group}
        self._known: dict[tuple[str, str, str], bool] = {}
        self.key = (self.placing, *severities, self._by_default, *self._due.items(), *sorted(self._others))

    def holds(self, bug: Bug) -> bool:
        """Whether it counts, if it is open."""
        if (found := self._known.get(terms := (bug.severity, bug.phase, bug.group))) is None:
            severity = self.placing.severity(bug.severity)
            found = self._known[terms] = (
                (severity is None or severity in self._severities)
                and self._due.get(word_key(bug.phase), self._by_default)
                and word_key(bug.group) not in self._others
            )
        return found

    def counts(self, bug: Bug) -> bool:
        return bug.is_open(self.placing) and self.holds(bug)


def as_blocking(program: Program, bugs: Iterable[Bug], today: date) -> tuple[BlockingBug, ...]:
    placing, axes, found = program.bugs.placing, ids_by_spelling(program.axes), []
    for bug in bugs:
        severity, dated = placing.severity(bug.severity), bug.dated or today
        fix_by = bug.fix_by if bug.fix_by and (bug.fix_by - dated).days <= MAX_DAYS_TO_FIX else None
        found.append(
            BlockingBug(
                bug.id,
                bug.title,
                severity or "",
                unplaced_text(program, bug),
                bug.owner,
                axes.get(word_key(bug.axis), "") if bug.axis else "",
                fix_by,
                fix_by is not None and fix_by < today,
                dated,
                bug.key,
                bug.opened,
            )
        )
    return tuple(found)


def unplaced_text(program: Program, bug: Bug) -> str:
    placing = program.bugs.placing
    fields = (
        ("severity", bug.severity, placing.severity(bug.severity)),
        ("status", bug.status, placing.is_open(bug.status, bug.done)),
    )
    return " and ".join(
        f'{name} "{text}"' if text else f"no {name}" for name, text, placed in fields if placed is None
    )
