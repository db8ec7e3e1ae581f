"""Which row of a file is which task of an earlier import, where ids may have been renumbered."""

import re
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from itertools import count

from npi.formats.merge.trees import Tree, section_of
from npi.model.plan.tasks import Task

_NUMBERED = re.compile(r"([^\W\d]{0,8}[-_.# ]?)\d+([.,-]\d+)*\.?[a-z]?|[A-Z]{1,2}")
_DETAILS = ("estimate", "owner", "notes", "constraint", "manual", "deadline", "actual_start")
"""What tells two rows of one name apart."""

_Keys = Mapping[str, Hashable]


def shares_most_tasks(tasks: Sequence[Task], earlier: Tree) -> bool:
    """By their names, since two unrelated plans both number their rows from 1."""
    new = {task.title for task in tasks}
    old = {fields.get("name", task_id) for task_id, fields in earlier.items()}
    return 2 * len(new & old) > min(len(new), len(old))


def ids_mean_other_tasks(tasks: Sequence[Task], held: Tree) -> bool:
    """Most ids that both have go with another name. A few may be renamed tasks, unless they are numbers."""
    shared = [task for task in tasks if task.name and held.get(task.id, {}).get("name")]
    renamed = [task for task in shared if task.name != held[task.id]["name"]]
    only_numbers = len(tasks) > 1 and all(task.id.isdigit() for task in renamed)
    return 2 * len(renamed) > len(shared) and (len(shared) > 2 or only_numbers)


def is_numbered(task_id: str) -> bool:
    """Such as 7, 2.3, T-07 or C: an id that someone may renumber."""
    return bool(_NUMBERED.fullmatch(task_id.rpartition("/")[2]))


def numbered_rows(tasks: Tree, prefix: str) -> Tree:
    """The tasks whose id is that prefix and a number."""
    return {
        task_id: fields
        for task_id, fields in tasks.items()
        if task_id.startswith(prefix) and _NUMBERED.fullmatch(task_id.removeprefix(prefix))
    }


def names_changed_ids(tasks: Sequence[Task], earlier: Tree) -> bool:
    """Whether a name has moved to an id that was another's, as when a converter numbers its output afresh."""
    moved = [task for task in tasks if task.name != earlier.get(task.id, {}).get("name", task.name)]
    lost = {earlier[task.id]["name"] for task in moved}
    gone = {earlier[task_id].get("name") for task_id in earlier.keys() - {task.id for task in tasks}}
    new = {task.name for task in tasks if task.id not in earlier}
    return not ((lost | gone).isdisjoint(task.name for task in moved) and lost.isdisjoint(new))


class RowMatch:
    """Pairs the rows whose ids may shift with earlier tasks. Any other row is the task of its id."""

    def __init__(self, tasks: Sequence[Task], shifting: Collection[str], earlier: Tree) -> None:
        self.rows, self._earlier, self._shifting = {task.id: task for task in tasks}, earlier, shifting
        self.found = {row: row for row in self.rows if row not in shifting and row in earlier}
        """Each row's earlier id."""
        self._new_names = {task.id: _plain(task.name) for task in tasks}
        self._old_names = {task_id: _plain(fields.get("name", "")) for task_id, fields in earlier.items()}
        self._pair_by_name()
        sure = set(self.found)
        self._pair_twins(earlier)
        self.guessed = (self.found.keys() - sure) | self._pair_renamed()
        """The rows that could as well be another task, or a new one."""

    def reject(self, rows: Iterable[str], others: Collection[str]) -> None:
        """Those rows are not the tasks that they were guessed to be. They may be one of the `others`."""
        for row in rows:
            del self.found[row]
        self._pair_twins(others)

    def ids(self, held: Tree, reserved: Collection[str], prefix: str) -> dict[str, str]:
        """For each row: its earlier id, or else one that is not in use."""
        ids, used = dict(self.found), {*held, *reserved, *self._earlier}
        numbers = count(len(self._earlier) + 1)
        for row in self._unpaired()[0]:
            is_held = row not in self._earlier and held.get(row, {}).get("name") == self.rows[row].name
            if row in used and not is_held:
                stem = (own := _NUMBERED.fullmatch(row.removeprefix(prefix))) and own[1]
                fresh = (f"{prefix}{stem or ''}{number}" for number in numbers)
                ids[row] = next(each for each in fresh if each not in used and each not in self.rows)
        return {row: task_id for row, task_id in ids.items() if row != task_id}

    def _unpaired(self) -> tuple[list[str], list[str]]:
        paired = set(self.found.values())
        rows = [row for row in self.rows if row in self._shifting and row not in self.found]
        return rows, [task_id for task_id in self._earlier if task_id not in paired]

    def _pair_by_name(self) -> None:
        """Then rows that share a name: by their summary, and by the rows between which they stand."""
        new, old = self._new_names, self._old_names
        rows, old_ids = self._unpaired()
        groups = _groups({row: new[row] for row in rows}, {each: old[each] for each in old_ids})
        self.found.update((ours[0], theirs[0]) for ours, theirs in groups if len(ours) == len(theirs) == 1)
        rows, old_ids = self._unpaired()
        new_keys = {row: (new[row], new.get(self.rows[row].parent or "")) for row in rows}
        old_keys = {each: (old[each], old.get(self._earlier[each].get("parent"))) for each in old_ids}
        groups = _groups(new_keys, old_keys)
        pairs = {ours[0]: theirs[0] for ours, theirs in groups if len(ours) == len(theirs) == 1}
        new_gaps, old_gaps = self._gaps(self.found | pairs)
        for ours, theirs in _groups(
            {row: (key, new_gaps[row]) for row, key in new_keys.items() if row not in pairs},
            {each: (key, old_gaps[each]) for each, key in old_keys.items() if each in old_gaps},
        ):
            if len(ours) == len(theirs):
                pairs.update(zip(ours, theirs, strict=True))
        self.found |= self._without_swaps(pairs, rows, old_ids)

    def _without_swaps(self, pairs: dict[str, str], rows: list[str], old_ids: list[str]) -> dict[str, str]:
        """A row that now has the details of another of its name may have changed places with that one."""
        new, old = self._details(rows, old_ids)
        same = {row: task_id for row, task_id in pairs.items() if new[row] == old[task_id]}
        new_rest = {new[row] for row in new.keys() - same.keys()}
        old_rest = {old[task_id] for task_id in old.keys() - set(same.values())}
        return {
            row: task_id
            for row, task_id in pairs.items()
            if row in same or (new[row] not in old_rest and old[task_id] not in new_rest)
        }

    def _details(self, rows: list[str], old_ids: list[str]) -> tuple[_Keys, _Keys]:
        """With the name."""
        written = section_of(self.rows[row] for row in rows)
        return (
            {row: (self._new_names[row], _details(written[row])) for row in rows},
            {each: (self._old_names[each], _details(self._earlier[each])) for each in old_ids},
        )

    def _pair_twins(self, among: Collection[str]) -> None:
        """What is left of one name pairs off by its details, and then in order."""
        for keys in (self._details, lambda *_: (self._new_names, self._old_names)):
            rows, old_ids = self._unpaired()
            new, old = keys(rows, old_ids)
            held = self._ids_have_held()
            waiting = {each: old[each] for each in old_ids if each in among}
            for ours, theirs in _groups({row: new[row] for row in rows}, waiting):
                same_id = set(ours).intersection(theirs if held else ())
                self.found.update((row, row) for row in same_id)
                rest = ([each for each in side if each not in same_id] for side in (ours, theirs))
                self.found.update(zip(*rest, strict=False))

    def _pair_renamed(self) -> set[str]:
        """By id, or else as many rows as before between the same neighbours. Returns the guesses."""
        rows, old_ids = self._unpaired()
        pairs = {row: row for row in set(rows).intersection(old_ids)} if self._ids_have_held() else {}
        sure = set() if _is_ascending(self._shifting, self.rows) else set(pairs)
        new_gaps, old_gaps = self._gaps(self.found | pairs)
        new_keys = {row: new_gaps[row] for row in rows if row not in pairs}
        old_keys = {each: gap for each, gap in old_gaps.items() if is_numbered(each)}
        for ours, theirs in _groups(new_keys, old_keys):
            if len(ours) == len(theirs):
                pairs.update(zip(ours, theirs, strict=True))
        self.found |= pairs
        return {row for row, task_id in pairs.items() if row not in sure and not self._reworded(row, task_id)}

    def _ids_have_held(self) -> bool:
        return all(row == task_id for row, task_id in self.found.items())

    def _reworded(self, row: str, task_id: str) -> bool:
        """It has only gained or lost words, and takes as long."""
        new, old = set(self._new_names[row].split()), set(self._old_names[task_id].split())
        as_long = str(self.rows[row].estimate) == str(self._earlier[task_id].get("estimate"))
        return not old or ((new < old or old < new) and as_long)

    def _gaps(self, paired: Mapping[str, str]) -> tuple[_Keys, _Keys]:
        old_ids = {task_id: task_id for task_id in paired.values()}
        return _neighbours(self.rows, paired), _neighbours(self._earlier, old_ids)


def _plain(name: str) -> str:
    return " ".join(name.casefold().split())


def _details(fields: Tree) -> str:
    return repr([fields.get(key) for key in _DETAILS])


def _is_ascending(shifting: Collection[str], rows: Iterable[str]) -> bool:
    """Ids that are out of order have moved with their rows."""
    numbers = [[(len(n), n) for n in re.findall(r"\d+", row)] for row in rows if row in shifting]
    return numbers == sorted(numbers)


def _groups(new: _Keys, old: _Keys) -> list[tuple[list[str], list[str]]]:
    """The rows and the earlier tasks of each key that both have, in their order."""
    groups: dict[Hashable, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for side, keys in enumerate((new, old)):
        for name, key in keys.items():
            groups[key][side].append(name)
    return [group for group in groups.values() if all(group)]


def _neighbours(rows: Iterable[str], paired: Mapping[str, str]) -> dict[str, tuple[str, str]]:
    """For each unpaired row, the earlier ids of the paired rows above and below it. An end is ""."""
    found: dict[str, tuple[str, str]] = {}
    above = ""
    run: list[str] = []
    for row in rows:
        if row in paired:
            found |= dict.fromkeys(run, (above, paired[row]))
            above, run = paired[row], []
        else:
            run.append(row)
    return found | dict.fromkeys(run, (above, ""))
