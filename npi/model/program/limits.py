"""How many of each thing a program may hold."""

from collections.abc import Iterator, Mapping, Sized

from npi.model.diagnostics import Diagnostic
from npi.model.plan.tasks import MAX_TASKS, Task
from npi.model.registers.risks import MAX_RISKS

MAX_SERVERS = 10_000_000
"""The most that one task may need. A pool with more is counted as having this many."""
MAX_ITEMS = {
    "tasks": MAX_TASKS,
    "criteria": 10_000,
    "phases": 100,
    "axes": 500,
    "product_groups": 500,
    "plans": 500,
    "sources": 200,
    "risks": MAX_RISKS,
    "suppliers": 500,
    "resource_calendars": 5_000,
    "days_off": 5_000,
}


def too_many_servers(task: Task) -> Diagnostic | None:
    needs = task.servers.values() if isinstance(task.servers, dict) else (task.servers,)
    if max(needs, default=0) <= MAX_SERVERS:
        return None
    message = f'"{task.id}" needs more than {MAX_SERVERS:,} servers'
    return Diagnostic("too-many-servers", message, "Check its `servers`.")


def overlong_lists(lists: Mapping[str, object]) -> Iterator[tuple[str, Diagnostic]]:
    """Of a program's fields, or of the top level of its file."""
    for key, most in MAX_ITEMS.items():
        if isinstance(items := lists.get(key), Sized) and not isinstance(items, str) and len(items) > most:
            message = f"The program has {len(items):,} {key.replace('_', ' ')}, and the limit is {most:,}"
            yield key, Diagnostic("too-large", message, "Split it into several programs.")
