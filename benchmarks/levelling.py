"""Levelling: PSPLIB against best known makespans and plain CP-SAT, and a large plan against networkx.

python -m benchmarks.levelling                    everything, in about five minutes
python -m benchmarks.levelling --sets j120 --every 5
python -m benchmarks.levelling --sets             only the large plan
"""

import argparse
import json
import random
import time
from collections.abc import Iterator
from datetime import date
from functools import partial
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from ortools.sat.python import cp_model

from benchmarks.plans import START, Row, as_peer, as_plan, deep, layered, wide
from benchmarks.timing import against, cpu_seconds, machine, milliseconds, print_markdown
from npi.formats.input_file import InputFile
from npi.model.plan.tasks import Plan, ServerSupply
from npi.schedule.cpm.schedule import schedule_plan
from npi.schedule.levelling.demand import check_supply
from npi.schedule.levelling.level import Levelled, level
from npi.schedule.network.network import needs_of
from npi.services.imports.files import options_for, read_file

PSPLIB = Path(__file__).resolve().parents[2] / "shared" / "data" / "plans" / "psplib"
LARGE = 10_000


class Instance(NamedTuple):
    best_known: int
    heuristic: float
    searched: float
    proven: bool
    seconds: float
    plain: float | None


def plain_cpsat(plan: Plan, seconds: float) -> float:
    """The textbook model, with the solver's own defaults and two workers."""
    days = {task.id: task.estimate.minutes() // 480 if task.estimate else 0 for task in plan.tasks}
    model, horizon = cp_model.CpModel(), sum(days.values())
    start = {name: model.new_int_var(0, horizon, name) for name in days}
    span = {name: model.new_fixed_size_interval_var(start[name], days[name], name) for name in days}
    for task in plan.tasks:
        for link in task.after:
            model.add(start[task.id] >= start[link.predecessor] + days[link.predecessor])
    for pool in plan.servers:
        model.add_cumulative(
            span.values(), [needs_of(task).get(pool.pool, 0) for task in plan.tasks], pool.count
        )
    model.minimize(start[plan.tasks[-1].id])
    solver = cp_model.CpSolver()
    solver.parameters.num_workers, solver.parameters.max_time_in_seconds = 2, seconds
    return solver.objective_value if solver.solve(model) in (cp_model.OPTIMAL, cp_model.FEASIBLE) else horizon


def measure(path: Path, known: dict[str, int], seconds: float, with_peer: bool) -> Instance:
    plan = read_file(InputFile.of_path(path), options_for(path, START)).program
    schedule, began = schedule_plan(plan), time.monotonic()
    found = level(schedule, time_limit=seconds)
    spent = time.monotonic() - began
    assert check_supply(found.schedule).state == "respected", path
    assert found.duration_days >= known["lower_bound"] and found.lower_bound_days <= known["best_known"], path
    plain = plain_cpsat(plan, seconds) if with_peer else None
    quick = level(schedule).duration_days
    return Instance(known["best_known"], quick, found.duration_days, found.optimal, spent, plain)


def psplib_row(folder: Path, name: str, every: int, seconds: float) -> tuple[str, ...]:
    expected = json.loads((folder / "expected.json").read_text())
    files = [file for file, known in expected.items() if known["set"] == name][::every]
    runs = [measure(folder / file, expected[file], seconds, with_peer=name == "j120") for file in files]
    heuristic = mean(run.heuristic / run.best_known - 1 for run in runs)
    searched = mean(run.searched / run.best_known - 1 for run in runs)
    plain = [run.plain / run.best_known - 1 for run in runs if run.plain]
    at_best = sum(run.searched <= run.best_known for run in runs)
    target = ""
    if name == "j30":
        target = f"all optimal: {_verdict(at_best == len(runs))}"
    elif plain:
        target = (
            f"within 3%: {_verdict(searched <= 0.03)}; ahead of CP-SAT: {_verdict(searched < mean(plain))}"
        )
    return (
        name,
        f"{heuristic:.2%}",
        f"{searched:.2%}",
        f"{mean(plain):.2%}" if plain else "",
        f"{at_best} of {len(runs)}",
        str(sum(run.proven for run in runs)),
        f"{max(run.seconds for run in runs):.2f} s",
        target,
    )


def with_servers(plan: Plan) -> Plan:
    """Every task needs up to 16 servers of one of two pools, and the second delivery doubles each pool."""
    chance, pools = random.Random(1), ("dvt", "pvt")
    tasks = tuple(
        task.model_copy(update={"servers": {chance.choice(pools): chance.randint(1, 16)}})
        for task in plan.tasks
    )
    deliveries = ((START, 16), (date(2027, 9, 1), 32))
    servers = tuple(
        ServerSupply.model_validate({"from": since, "count": count, "pool": pool})
        for pool in pools
        for since, count in deliveries
    )
    return plan.model_copy(update={"tasks": tasks, "servers": servers})


def _networkx_passes(rows: list[Row]) -> None:
    peer = as_peer(rows)
    peer.both_passes(peer.durations)


def _levelled(plan: Plan) -> Levelled:
    return level(schedule_plan(plan))


def large_rows() -> Iterator[tuple[str, ...]]:
    shapes = (
        ("100 levels", wide(LARGE), False),
        ("100 levels, three calendars", wide(LARGE), True),
        ("5,000 levels", deep(LARGE), False),
        ("two levels", layered(LARGE, 2), False),
    )
    for name, rows, three_calendars in shapes:
        plan = with_servers(as_plan(rows, three_calendars))
        peer = cpu_seconds(partial(_networkx_passes, rows))
        ours = cpu_seconds(partial(_levelled, plan), repeats=2)
        found = _levelled(plan)
        assert check_supply(found.schedule).state == "respected", name
        over = f"{found.duration_days / found.lower_bound_days - 1:.1%}"
        yield name, milliseconds(ours), milliseconds(peer), against(ours / peer, at_most=30), over


def _verdict(met: bool) -> str:
    return "met" if met else "MISSED"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--sets", nargs="*", default=["j30", "j120"], choices=["j30", "j60", "j120"])
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth instance")
    parser.add_argument("--seconds", type=float, default=5, help="for each instance")
    parser.add_argument("--psplib", type=Path, default=PSPLIB, help="the folder with expected.json")
    options = parser.parse_args()
    print(machine())
    print_markdown(
        f"Levelling {LARGE:,} tasks: compiling, scheduling and the heuristic",
        ("Plan", "npi", "networkx build and pass", "Ratio", "Over its lower bound"),
        large_rows(),
    )
    print_markdown(
        f"PSPLIB: mean excess over the best known makespan, {options.seconds:g} s of wall time each",
        ("Set", "Heuristic", "npi", "Plain CP-SAT", "At best known", "Proven", "Longest run", "Target"),
        (psplib_row(options.psplib, name, options.every, options.seconds) for name in options.sets),
    )


if __name__ == "__main__":
    main()
