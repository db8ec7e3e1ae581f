"""A row that a file moves under another summary takes that summary's axis, phase and group."""

from collections import defaultdict

from npi.formats.merge.outcome import Change, Outcome
from npi.formats.merge.trees import Tree
from npi.model.plan.tasks import INHERITED


def follow_summaries(merged: Tree, tool: Tree, stated: Tree, outcome: Outcome) -> None:
    """All are tasks by id. It changes only what a task shared with its old summary, and the same below it.

    A value stays if the file gives it to the row, in `stated`, and not to the new summary.
    """
    moved = {each.path[1] for each in outcome.changes if each.path[::2] == ("tasks", "parent")}
    if not moved:
        return
    children: dict[str | None, list[str]] = defaultdict(list)
    for name, fields in merged.items():
        children[fields.get("parent")].append(name)
    settled = {each.path for each in outcome.changes} | {each.path for each in outcome.conflicts}
    for key in INHERITED:
        below: list[tuple[str, str | None, bool]] = [(name, None, False) for name in children[None]]
        for name, inherited, under_moved in below:
            path, fields = ("tasks", name, key), merged[name]
            own, given = fields.get(key), stated.get(name, {}).get(key)
            shared = own == tool.get(tool.get(name, {}).get("parent"), {}).get(key)
            is_given = given and given != stated.get(fields.get("parent"), {}).get(key)
            follows = name in tool and (under_moved or name in moved)
            if follows and shared and inherited not in (None, own) and not is_given and path not in settled:
                merged[name] = fields | {key: inherited}
                outcome.changes.append(Change(path, "change" if own else "add", own, inherited))
            below += ((child, merged[name].get(key, inherited), follows) for child in children[name])
