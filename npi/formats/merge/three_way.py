"""The merge itself. A side wins where only it has changed; where both have, the user chooses."""

from collections.abc import Iterable
from typing import Any, Literal

from npi.formats.merge.outcome import ALL, Change, Choices, Conflict, MissingTask, Outcome
from npi.formats.merge.trees import SECTIONS, KeyPath, Tree, is_branch, summary_ids
from npi.model.diagnostics import Diagnostic, raise_errors, suggest

_ABSENT: Any = object()


def merge(
    base: Tree, tool: Tree, file: Tree, choices: Choices, questions: Iterable[Conflict] = ()
) -> tuple[Tree, Outcome]:
    """An unsettled conflict keeps the tool's value for now. `questions` arose as the rows were matched."""
    merger = _Merger(choices)
    merger.outcome.conflicts += questions
    merged = merger.branch((), base, tool, file)
    _check_choices(choices, merger.outcome)
    _drop_references(merged, {task.id for task in merger.outcome.missing if task.state == "retired"}, tool)
    return merged, merger.outcome


def next_base(base: Tree, file: Tree, outcome: Outcome) -> Tree:
    """The file, and the missing tasks that are still to be decided."""
    undecided = {task.id: base["tasks"][task.id] for task in outcome.missing if task.state == "proposed"}
    return file | {"tasks": file["tasks"] | undecided}


def undone(base: Tree, old: Tree, new: Tree) -> Tree:
    """The base's tasks, changed as an undo changed the program's from `old` to `new`."""
    tasks = _changed_alike(("tasks",), base, old, new)
    if [key for key in old if key in new] == [key for key in new if key in old]:
        return tasks
    return {key: tasks[key] for key in (*new, *tasks) if key in tasks}


def _changed_alike(path: KeyPath, base: Tree, old: Tree, new: Tree) -> Tree:
    changed = dict(base)
    for key in (key for key in old | new if old.get(key) != new.get(key)):
        is_task = len(path) == 1
        if is_branch((*path, key)) and (not is_task or (key in old and key in new)):
            if key in base or not is_task:
                changed[key] = _changed_alike((*path, key), *(side.get(key, {}) for side in (base, old, new)))
        elif key in new:
            changed[key] = new[key]
        else:
            changed.pop(key, None)
    return {key: value for key, value in changed.items() if value != {} or len(path) == 1}


class _Merger:
    def __init__(self, choices: Choices) -> None:
        self.choices, self.outcome = choices, Outcome()

    def branch(self, path: KeyPath, base: Tree, tool: Tree, file: Tree) -> Tree:
        order, reordered = _order(base, tool, file)
        if reordered and len(path) == 1 and path[0] in SECTIONS:
            self.outcome.changes.append(Change(path, "reorder"))
        merged = {}
        for key in order:
            sides = base.get(key, _ABSENT), tool.get(key, _ABSENT), file.get(key, _ABSENT)
            if (value := self.value((*path, key), *sides)) is not _ABSENT:
                merged[key] = value
        return merged

    def value(self, path: KeyPath, base: Any, tool: Any, file: Any) -> Any:
        if len(path) > 1 and tool == file:
            return tool
        is_item = len(path) == 2 and path[0] in SECTIONS
        # An item that one side lacks comes or goes whole.
        if is_branch(path) and not (is_item and (tool is _ABSENT or file is _ABSENT)):
            sides: list[Tree] = [{} if side is _ABSENT else side for side in (base, tool, file)]
            merged = self.branch(path, *sides)
            return merged if merged or is_item else _ABSENT
        if file == tool:
            return tool
        if file == base:
            if base is not _ABSENT:
                self.outcome.kept_edits += 1
            return tool
        if is_item and path[0] == "tasks" and file is _ABSENT:
            return self._missing(path[1], base, tool)
        if tool != base and self._conflict(path, base, tool, file) != "file":
            return tool
        self.outcome.changes.append(Change(path, _action(tool, file), _shown(tool), _shown(file)))
        return file

    def _conflict(self, path: KeyPath, base: Any, tool: Any, file: Any) -> str | None:
        winner = self.choices.winner(".".join(path))
        self.outcome.conflicts.append(Conflict(path, _shown(base), _shown(tool), _shown(file), winner))
        return winner

    def _missing(self, task_id: str, base: Tree, tool: Tree) -> Any:
        retire, keep = self.choices.retire, self.choices.keep
        state: Literal["proposed", "retired", "kept"] = "proposed"
        for key in (ALL, task_id):
            if key in retire or key in keep:
                state = "retired" if key in retire else "kept"
        self.outcome.missing.append(MissingTask(task_id, tool.get("name", ""), tool != base, state))
        return _ABSENT if state == "retired" else tool


def _action(before: Any, after: Any) -> Literal["add", "change", "remove"]:
    if before is _ABSENT:
        return "add"
    return "remove" if after is _ABSENT else "change"


def _shown(value: Any) -> Any:
    return None if value is _ABSENT else value


def _order(base: Tree, tool: Tree, file: Tree) -> tuple[list[str], bool]:
    """The tool's order, unless the file's has changed; and whether it has."""
    shared = [key for key in file if key in base and key in tool]
    members = set(shared)
    reordered = all(shared != [key for key in side if key in members] for side in (base, tool))
    moved = iter(shared)
    order = [next(moved) if reordered and key in members else key for key in tool]
    return _with_new_keys(order, tool, file), reordered


def _with_new_keys(order: list[str], tool: Tree, file: Tree) -> list[str]:
    """Each follows what it follows in the file. Those at its top go before the first key that it shares."""
    leading: list[str] = []
    following: dict[str, list[str]] = {}
    run = leading
    for key in file:
        if key in tool:
            run = following[key] = []
        else:
            run.append(key)
    merged: list[str] = []
    for key in order:
        if key in following:
            merged += (*leading, key, *following[key])
            leading = []
        else:
            merged.append(key)
    return merged + leading


def _check_choices(choices: Choices, outcome: Outcome) -> None:
    conflicts, missing = [each.key for each in outcome.conflicts], [task.id for task in outcome.missing]
    offered = (
        (choices.take, conflicts, "conflict"),
        (choices.keep, conflicts + missing, "conflict or missing task"),
        (choices.retire, missing, "missing task"),
    )
    faults = [
        Diagnostic("unknown-choice", f'This import has no {what} "{key}"', suggest(key, known))
        for chosen, known, what in offered
        for key in sorted(chosen - {ALL, *known})
    ]
    both_ways = choices.take & choices.keep | (choices.retire & choices.keep - {ALL})
    faults += [
        Diagnostic("two-choices", f'"{key}" is chosen both ways', "Choose one.") for key in sorted(both_ways)
    ]
    raise_errors(faults)


def _drop_references(merged: Tree, retired: set[str], tool: Tree) -> None:
    """Links to a retired task go with it, and its children move up. A summary left empty takes no time."""
    tasks = merged.get("tasks", {})
    if retired:
        for items in (tasks, merged.get("criteria", {})):
            items.update({key: _without(item, retired, tool["tasks"]) for key, item in items.items()})
    emptied = summary_ids(tool["tasks"]) - summary_ids(tasks)
    for key in emptied & tasks.keys():
        tasks[key] = {"estimate": "0d"} | tasks[key]


def _without(item: Tree, retired: set[str], tasks: Tree) -> Tree:
    kept: Tree = item | {
        "after": {name: links for name, links in item.get("after", {}).items() if name not in retired}
    }
    while kept.get("parent") in retired:
        kept["parent"] = tasks[kept["parent"]].get("parent")
    return kept
