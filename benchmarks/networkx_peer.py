"""The critical path as one would write it by hand: networkx and a Python loop, in day numbers.

As a script, it reads a CSV of `id,name,duration,predecessors` and prints each task's days.
"""

from __future__ import annotations

import csv
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import networkx as nx


class DayNumbers(NamedTuple):
    early_finish: dict[str, float]
    late_start: dict[str, float]
    total_float: dict[str, float]
    finish: float


class Peer:
    """The order is found once, as it is for a loaded plan."""

    def __init__(self, durations: Mapping[str, float], links: list[tuple[str, str]]) -> None:
        self.durations = durations
        self.graph: nx.DiGraph[str] = nx.DiGraph()
        self.graph.add_nodes_from(durations)
        self.graph.add_edges_from(links)
        self.order = list(nx.topological_sort(self.graph))

    def forward(self, durations: Mapping[str, float]) -> dict[str, float]:
        """Early finishes."""
        finishes: dict[str, float] = {}
        for task in self.order:
            start = max((finishes[before] for before in self.graph.predecessors(task)), default=0)
            finishes[task] = start + durations[task]
        return finishes

    def both_passes(self, durations: Mapping[str, float]) -> DayNumbers:
        early_finish = self.forward(durations)
        finish = max(early_finish.values())
        late_start: dict[str, float] = {}
        total_float: dict[str, float] = {}
        for task in reversed(self.order):
            late_finish = min((late_start[after] for after in self.graph.successors(task)), default=finish)
            late_start[task] = late_finish - durations[task]
            total_float[task] = late_finish - early_finish[task]
        return DayNumbers(early_finish, late_start, total_float, finish)


def main(path: Path) -> None:
    durations, links = {}, []
    with path.open(newline="") as file:
        for row in csv.DictReader(file):
            durations[row["id"]] = int(row["duration"])
            links += [(before, row["id"]) for before in row["predecessors"].split(",") if before]
    days = Peer(durations, links).both_passes(durations)
    for task, length in durations.items():
        finish, late_start = days.early_finish[task], days.late_start[task]
        print(task, finish - length, finish, late_start, late_start + length, days.total_float[task])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
