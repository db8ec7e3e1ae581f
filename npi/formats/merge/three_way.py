"""The merge itself. A side wins where only it has changed; where both have, the user chooses."""

from typing import Any, Literal

from npi.formats.merge.outcome import ALL, Change, Choices, Conflict, MissingTask, Outcome
from npi.formats.merge.trees import SECTIONS, KeyPath, Tree, is_branch
from npi.model.diagnostics import Diagnostic, raise_errors, suggest

_ABSENT: Any = object()


def merge(base: Tree, tool: Tree, file: Tree, choices: Choices) -> tuple[Tree, Outcome]:
    """An unsettled conflict keeps the tool's value for now."""
    merger = _Merger(choices)
    merged = merger.branch((), base, tool, file)
    _check_choices(choices, merger.outcome)
    _drop_references(merged, {task.id for task in merger.outcome.missing if task.state == "retired"}, tool)
    return merged, merger.outcome


def next_base(base: Tree, file: Tree, outcome: Outcome) -> Tree:
    """The file, and the missing tasks that are still to be decided."""
    undecided = {task.id: base["tasks"][task.id] for task in outcome.missing if task.state == "proposed"}
    return file | {"tasks": file["tasks"] | undecided}


class _Merger:
    def __init__(self, choices: Choices) -> None:
        self.choices, self.outcome = choices, Outcome()

    def branch(self, path: KeyPath, base: Tree, tool: Tree, file: Tree) -> Tree:
        order, reordered = _order(base, tool, file)
        if reordered and len(path) == 1 and path[0] in SECTIONS:
            self.outcome.changes.append(Change(path, "reorder"))
        values = (
            (key, self.value((*path, key), *(side.get(key, _ABSENT) for side in (base, tool, file))))
            for key in order
        )
        return {key: value for key, value in values if value is not _ABSENT}

    def value(self, path: KeyPath, base: Any, tool: Any, file: Any) -> Any:
        is_item = len(path) == 2 and path[0] in SECTIONS
        if len(path) > 1 and tool == file:
            return tool
        if is_branch(path) and not (is_item and (tool is _ABSENT or file is _ABSENT)):
            sides: list[Tree] = [{} if side is _ABSENT else side for side in (base, tool, file)]
            merged = self.branch(path, *sides)
            return merged if merged or is_item else _ABSENT
        if file in (base, tool):
            self.outcome.kept_edits += base is not _ABSENT and tool != file
            return tool
        if is_item and path[0] == "tasks" and file is _ABSENT:
            return self._missing(path[1], base, tool)
        if tool != base and self._conflict(path, base, tool, file) != "file":
            return tool
        action: Literal["add", "change", "remove"] = (
            "add" if tool is _ABSENT else "remove" if file is _ABSENT else "change"
        )
        self.outcome.changes.append(Change(path, action, _shown(tool), _shown(file)))
        return file

    def _conflict(self, path: KeyPath, base: Any, tool: Any, file: Any) -> str | None:
        take, keep = self.choices.take, self.choices.keep
        winner: Literal["tool", "file"] | None = None
        for key in (ALL, ".".join(path)):
            winner = "file" if key in take else "tool" if key in keep else winner
        self.outcome.conflicts.append(Conflict(path, _shown(base), _shown(tool), _shown(file), winner))
        return winner

    def _missing(self, task_id: str, base: Tree, tool: Tree) -> Any:
        retire, keep = self.choices.retire, self.choices.keep
        state: Literal["proposed", "retired", "kept"] = "proposed"
        for key in (ALL, task_id):
            state = "retired" if key in retire else "kept" if key in keep else state
        self.outcome.missing.append(MissingTask(task_id, tool.get("name", ""), tool != base, state))
        return _ABSENT if state == "retired" else tool


def _shown(value: Any) -> Any:
    return None if value is _ABSENT else value


def _order(base: Tree, tool: Tree, file: Tree) -> tuple[list[str], bool]:
    """The tool's order, unless the file's has changed. What is new follows what it follows in the file."""
    shared = [key for key in file if key in base and key in tool]
    members = set(shared)
    reordered = all(shared != [key for key in side if key in members] for side in (base, tool))
    moved = iter(shared)
    order = [next(moved) if reordered and key in members else key for key in tool]
    following: dict[str | None, list[str]] = {}
    previous = None
    for key in file:
        if key in tool:
            previous = key
        else:
            following.setdefault(previous, []).append(key)
    first = next((key for key in order if key in file), None)
    leading = following.pop(None, [])
    merged = [
        each for key in order for each in (*(leading if key == first else ()), key, *following.get(key, ()))
    ]
    return (merged if first is not None else merged + leading), reordered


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
    for section in ("tasks", "criteria") if retired else ():
        for key, item in merged.get(section, {}).items():
            kept = item | {
                "after": {n: links for n, links in item.get("after", {}).items() if n not in retired}
            }
            while kept.get("parent") in retired:
                kept["parent"] = tool["tasks"][kept["parent"]].get("parent")
            merged[section][key] = kept
    tasks = merged.get("tasks", {})
    emptied = {task.get("parent") for task in tool["tasks"].values()} - {
        task.get("parent") for task in tasks.values()
    }
    for key in emptied & tasks.keys():
        tasks[key] = {"estimate": "0d"} | tasks[key]
