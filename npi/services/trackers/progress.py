"""Merging Jira's progress into tasks, as an import is merged. It adds and retires no task.

The base of the merge is what Jira last gave each task, which is stored in the source's cursors.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Literal

from propcache.api import cached_property

from npi.connectors.pull import failure
from npi.connectors.trackers.jira_progress import Progress
from npi.formats.merge.outcome import Choices, Conflict
from npi.formats.merge.three_way import merge
from npi.formats.merge.trees import Tree
from npi.formats.validation import validated
from npi.model.diagnostics import Diagnostic, InputError
from npi.model.formatting import pluralize, truncated_list
from npi.model.plan.edits import written
from npi.model.plan.tasks import Task
from npi.model.program.sources import JiraSource, Synced
from npi.services.imports.bases import Bases
from npi.services.plans.revisions import revise
from npi.services.state.transaction import ProgramTransaction
from npi.store.sources import put_cursors

_FIELDS = ("actual_start", "actual_finish", "remaining")
_TASK = "task "
"""Begins a cursor's key, before the task's id."""


def merge_progress(
    tx: ProgramTransaction, source: JiraSource, issues: Sequence[Progress], cursors: Mapping[str, str]
) -> Synced:
    """Inside `write_program`. A conflict keeps the task's value, and is reported until the two agree."""
    merger = _Merger(tx, source, cursors)
    matched = merger.matched(issues)
    changed = {task.id: new for task, issue in matched if (new := merger.merged(task, issue)) != task}
    if changed:
        tasks = tuple(changed.get(task.id, task) for task in tx.program.tasks)
        reason = f"Progress from the source {source.id}: {truncated_list(list(changed))}"
        revise(tx, tx.program.model_copy(update={"tasks": tasks}), reason)
    put_cursors(tx.session, tx.program_id, source, merger.moved)
    rejected = len(merger.rejected - changed.keys())
    unchanged = len(matched) - len(changed) - rejected
    return Synced(source.id, len(changed), unchanged, len(merger.rejected), (), tuple(merger.diagnostics))


class _Merger:
    def __init__(self, tx: ProgramTransaction, source: JiraSource, cursors: Mapping[str, str]) -> None:
        self._tx, self._source = tx, source
        stored = ((key.removeprefix(_TASK), text) for key, text in cursors.items() if key.startswith(_TASK))
        self._last: Tree = {task_id: json.loads(text) for task_id, text in stored}
        self.moved: dict[str, str] = {}
        self.rejected: set[str] = set()
        self.diagnostics: list[Diagnostic] = []

    @cached_property
    def _imported(self) -> Tree:
        return Bases(self._tx).imported_tasks()

    def matched(self, issues: Sequence[Progress]) -> list[tuple[Task, Progress]]:
        tasks, by_key = self._tx.program.tasks, {each.key: each for each in issues}
        by_ref, summaries = {self._ref(each): each for each in issues}, {task.parent for task in tasks}
        pairs, vanished, ambiguous = [], [], []
        for task in (each for each in tasks if each.id not in summaries):
            names, last = (task.id.removeprefix(self._source.prefix), *task.tags), self._last.get(task.id)
            found = {name: by_key[name] for name in names if name in by_key}
            if last and last["name"] in names and last["name"] not in found:
                # It may have moved, and have a new key.
                if last["ref"] in by_ref:
                    found[last["name"]] = by_ref[last["ref"]]
                else:
                    vanished.append(task.id)
            if len(set(found.values())) > 1:
                ambiguous.append(task.id)
            elif found:
                name, issue = next(iter(found.items()))
                pairs.append((task, replace(issue, key=name)))
        if not pairs:
            remedy = "Give each task its issue's key as its id or as a tag, and check the source's jql."
            raise failure("no-tasks", f"No task matches any of {pluralize(len(issues), 'issue')}", remedy)
        used = {issue.id for _, issue in pairs}
        self._remark("No longer in the query, so left as they are", vanished)
        self._remark("Tasks that name several issues, and so follow none", ambiguous)
        self._remark(
            "Issues that no task follows", [each.key for each in issues if each.id not in used], "note"
        )
        return pairs

    def merged(self, task: Task, issue: Progress) -> Task:
        tool = {key: value for key, value in written(task).items() if key in _FIELDS}
        base, jira = self._sides(task, issue)
        jira |= {
            key: tool[key] for key in jira if tool.get(key, "").startswith(f"{jira[key]}T")
        }  # the same day
        sides = [{"tasks": {task.id: side}} for side in (base, tool, jira)]
        tree, outcome = merge(sides[0], sides[1], sides[2], Choices())
        # The time left on a finished task no longer matters.
        conflicts = [each for each in outcome.conflicts if not (issue.done and each.path[-1] == "remaining")]
        self._reject(task, (_conflict(task, issue, each) for each in conflicts))
        merged = task
        if (fields := tree["tasks"][task.id]) != tool:
            others = {"id": task.id} | written(task) | dict.fromkeys(_FIELDS)
            try:
                merged = validated(Task, others | fields, within=("tasks", 0))
            except InputError as error:
                self._reject(task, error.diagnostics)
                return task
        if merged.finished and not issue.done:
            self._remark(f"Finished in npi, though {issue.key} is not done", [task.id])
        unsettled = {each.path[-1]: each.base for each in conflicts}
        fields = {key: value for key, value in (jira | unsettled).items() if value is not None}
        if (last := {"ref": self._ref(issue), "name": issue.key, "fields": fields}) != self._last.get(
            task.id
        ):
            self.moved[_TASK + task.id] = json.dumps(last)
        return merged

    def _sides(self, task: Task, issue: Progress) -> tuple[Tree, Tree]:
        """What Jira gave last time, and what it gives now."""
        values = zip(_FIELDS, (issue.start, issue.finish, issue.remaining), strict=True)
        jira = {key: str(value) for key, value in values if value}
        if last := self._last.get(task.id):
            base = last["fields"]
        else:  # as for a new file: it may update what an import gave, and clears nothing
            base = {key: value for key, value in self._imported.get(task.id, {}).items() if key in jira}
        if not issue.whole_history and "actual_start" in base:
            jira["actual_start"] = base["actual_start"]
        return base, jira

    def _ref(self, issue: Progress) -> str:
        return f"{self._source.url} {issue.id}"

    def _reject(self, task: Task, faults: Iterable[Diagnostic]) -> None:
        for fault in faults:
            self.rejected.add(task.id)
            self.diagnostics.append(fault)

    def _remark(self, what: str, names: Sequence[str], level: Literal["warning", "note"] = "warning") -> None:
        if names:
            self.diagnostics.append(
                Diagnostic("not-followed", f"{what}: {truncated_list(names)}", severity=level)
            )


def _conflict(task: Task, issue: Progress, conflict: Conflict) -> Diagnostic:
    ours, theirs = conflict.tool or "empty", conflict.file or "none"
    message = f'The {conflict.path[-1]} of "{task.id}" was edited to {ours}, and {issue.key} gives {theirs}'
    return Diagnostic("conflict", message, "The edit stays. Make the two agree, in npi or in Jira.")
