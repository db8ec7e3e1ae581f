"""Taking tasks out of a plan while the work around them keeps its order."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import TypeVar, cast

from npi.model.criteria import Criterion
from npi.model.links import Link, LinkType
from npi.model.plan import Task
from npi.model.program import Program

_Waiting = TypeVar("_Waiting", Task, Criterion)


def without_tasks(program: Program, names: Collection[str]) -> Program:
    """They stay in the plan as inactive. A summary takes its unfinished tasks with it."""
    tasks = {task.id: task for task in program.tasks}
    children = defaultdict(list)
    for task in program.tasks:
        if task.active and task.parent:
            children[task.parent].append(task.id)
    inside = list(names)
    for name in inside:
        inside += children.get(name, ())
    dropped = {name for name in inside if name not in children and not tasks[name].finished}
    emptied = list(dropped)
    for name in emptied:
        if (parent := tasks[name].parent) and parent not in dropped and dropped.issuperset(children[parent]):
            dropped.add(parent)
            emptied.append(parent)
    waits = {name: [*_own_and_inherited(tasks, name), *map(Link, children.get(name, ()))] for name in dropped}
    kept = tuple(
        task.model_copy(update={"active": False}) if task.id in dropped else _bridged(task, waits)
        for task in program.tasks
    )
    criteria = tuple(_bridged(criterion, waits) for criterion in program.criteria)
    return program.model_copy(update={"tasks": kept, "criteria": criteria})


def _own_and_inherited(tasks: Mapping[str, Task], name: str | None) -> Iterator[Link]:
    while name:
        yield from tasks[name].after
        name = tasks[name].parent


def _bridged(item: _Waiting, waits: Mapping[str, Sequence[Link]]) -> _Waiting:
    """A link from a dropped task gives way to that task's own links, with their lags."""
    if not any(link.predecessor in waits for link in item.after):
        return item
    links = list(dict.fromkeys(item.after))
    seen = set(links)
    for link in links:
        for earlier in waits.get(link.predecessor, ()):
            joined = earlier._replace(type=cast(LinkType, earlier.type[0] + link.type[1]))
            if joined not in seen:
                seen.add(joined)
                links.append(joined)
    return item.model_copy(update={"after": tuple(link for link in links if link.predecessor not in waits)})
