"""From an edit to the new date: a PATCH of one task and the next status, through a real server's API."""

import argparse
import random
import time
from collections.abc import Callable
from contextlib import ExitStack
from datetime import date
from statistics import median

import httpx2
from sqlalchemy import text

from benchmarks.dashboard_site import Server, serving
from benchmarks.dashboard_stores import HUGE, SAMPLE, TPM, add_stores_option
from benchmarks.timing import against, milliseconds, print_markdown
from npi.model.plan.tasks import Task
from npi.services.auth.accounts import operator_context
from npi.services.auth.tokens import create_token
from npi.services.plans.program_edits import edit_program
from npi.services.plans.revision_history import stored_revision

MAX_RATIO, QUICK_ENOUGH_SECONDS, MAX_KILOBYTES = 5, 0.25, 20
_TODAY = str(date.today())
EDITS: dict[str, Callable[[Task], dict[str, object]]] = {
    "an estimate": lambda task: _update(task, estimate="13d"),
    "a start and its time left": lambda task: _update(task, actual_start=_TODAY, remaining="7d"),
    "a finish": lambda task: _update(task, actual_start=_TODAY, actual_finish=_TODAY),
    "a note": lambda task: _update(task, notes="The parts have shipped"),
    "a link removed": lambda task: _update(task, after=[link.predecessor for link in task.after[1:]]),
    "a task moved to another axis": lambda task: _update(
        task, parent=None, axis="tooling" if task.axis == "fleet" else "fleet"
    ),
    "a task added": lambda task: {
        "id": f"{task.id}-again",
        "action": "add",
        "fields": {"estimate": "3d", "after": task.id, "parent": task.parent},
    },
    "a task removed": lambda task: {"id": task.id, "action": "remove"},
}


def _update(task: Task, **fields: object) -> dict[str, object]:
    return {"id": task.id, "fields": fields}


class Editor:
    def __init__(self, server: Server, servers: int | None = None) -> None:
        context, self._store = operator_context(server.store, TPM), server.store
        self._revision, program = stored_revision(context, server.size.program)
        if servers:
            supply = {"servers": [{"from": program.start, "count": servers}]}
            self._revision = edit_program(context, program.id, self._revision, supply).number
        self._tasks = [
            task for task in program.tasks if task.estimate and task.after and not task.actual_start
        ]
        random.Random(1).shuffle(self._tasks)
        self._added: list[Task] = []
        self._client = httpx2.Client(
            base_url=f"{server.url}/api/programs/{program.id}",
            headers={"Authorization": f"Bearer {create_token(context, ['read', 'plan'], None).secret}"},
            timeout=300,
            trust_env=False,
        )
        self._client.get("/status").raise_for_status()

    def seconds(self, name: str) -> float:
        """The tasks that it removes are those that it added."""
        task = self._added.pop() if name == "a task removed" else self._tasks.pop()
        edit, began = EDITS[name](task), time.perf_counter()
        if edit.get("action") == "add":
            self._added.append(task.model_copy(update={"id": edit["id"]}))
        body = {"base_revision": self._revision, "edits": [edit]}
        self._revision = self._client.patch("/tasks", json=body).raise_for_status().json()["revision"]
        self._client.get("/status").raise_for_status()
        return time.perf_counter() - began

    def stored_bytes(self) -> int:
        sizes = "(SELECT sum(length(document)) FROM revision) + (SELECT sum(length(act)) FROM ledger_entry)"
        with self._store.engine.connect() as connection:
            return int(connection.scalar(text(f"SELECT {sizes}")))


def row(name: str, editors: list[Editor], rounds: int) -> list[str]:
    """The two programs take turns, so that other load on the machine slows them alike."""
    before = editors[1].stored_bytes()
    times = [[editor.seconds(name) for editor in editors] for _ in range(rounds)]
    small, large = map(median, zip(*times, strict=True))
    ratio = against(large / small, at_most=max(MAX_RATIO, QUICK_ENOUGH_SECONDS / small))
    kilobytes = (editors[1].stored_bytes() - before) / rounds / 1000
    stored = f"{kilobytes:.1f} KB ({'met' if kilobytes <= MAX_KILOBYTES else 'MISSED'})"
    return [name, milliseconds(small), milliseconds(large), ratio, stored]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_stores_option(parser)
    parser.add_argument("--rounds", type=int, default=7, help="how often each edit is timed")
    parser.add_argument("--servers", type=int, help="how many the large program has; 500 are enough")
    given = parser.parse_args()
    with ExitStack() as stack:
        sample, huge = (stack.enter_context(serving(given.stores, size)) for size in (SAMPLE, HUGE))
        editors = [Editor(sample), Editor(huge, given.servers)]
        headers = ("Edit", SAMPLE.title, HUGE.title, "Ratio", "Stored")
        title = f"An edit and the next status: the median of {given.rounds} (elapsed time)"
        print_markdown(title, headers, (row(name, editors, given.rounds) for name in EDITS))


if __name__ == "__main__":
    main()
