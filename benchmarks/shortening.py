"""Risk runs and drag on 50,000 tasks, beside networkx with a Python loop; and what servers add."""

import random
import sys
import tempfile
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from benchmarks.networkx_peer import Peer
from benchmarks.plans import Row, as_peer, as_plan, deep, wide, write_csv
from benchmarks.timing import against, cpu_seconds, machine, milliseconds, print_markdown, process_usage
from npi.model.dates import date_of
from npi.model.plan.tasks import DEFAULT_POOL, Plan
from npi.model.program.buffer import RiskSettings
from npi.schedule.cpm.schedule import schedule_plan
from npi.schedule.drag import drag_days
from npi.schedule.levelling.handovers import within_supply
from npi.schedule.levelling.usage import uses_ahead, with_total
from npi.schedule.risk.simulation import simulate

TASKS, RUNS, PEER_RUNS = 50_000, 1000, 10
RISK_TARGET, DRAG_TARGET, MAX_MEGABYTES = 60, 3, 1000
SERVER_TASKS, SERVERS_TARGET = 10_000, 2
DEFAULT = RiskSettings()
PERT = RiskSettings(distribution="pert", correlation=0.5)


def peer_runs(peer: Peer) -> None:
    """As ours, each run draws every duration and finds which tasks are critical."""
    chance, best, worst = random.Random(0), DEFAULT.best_percent / 100, DEFAULT.worst_percent / 100
    for _ in range(PEER_RUNS):
        peer.both_passes({t: chance.triangular(d * best, d * worst, d) for t, d in peer.durations.items()})


def our_runs(plan: Plan, settings: RiskSettings) -> None:
    simulate(schedule_plan(plan), settings, runs=RUNS)


def our_drag(plan: Plan) -> None:
    drag_days(schedule_plan(plan))


def check_drag(rows: Sequence[Row], peer: Peer) -> None:
    """A fast wrong answer is worth nothing: the peer recomputes the longest pole."""
    drag = drag_days(schedule_plan(as_plan(rows)))
    finish, emptied = (
        max(peer.forward({**peer.durations, **change}).values())
        for change in ({}, {rows[int(drag.argmax())].id: 0})
    )
    if finish - emptied != drag.max():
        raise SystemExit(f"Drag is {drag.max()}, but networkx recomputes {finish - emptied}")


def measured(shape: str, rows: Sequence[Row], with_variants: bool) -> Iterator[tuple[str, ...]]:
    """Our times include compiling the plan. The peer's risk time is scaled up from a few runs."""
    peer, plan = as_peer(rows), as_plan(rows)
    check_drag(rows, peer)
    one_pass = cpu_seconds(lambda: as_peer(rows).both_passes(peer.durations))
    all_runs = cpu_seconds(lambda: peer_runs(peer), repeats=2) * RUNS / PEER_RUNS
    plans = {shape: plan} | ({f"{shape}, 3 calendars": as_plan(rows, True)} if with_variants else {})
    for name, each in plans.items():
        ours = cpu_seconds(partial(our_drag, each))
        ratio = against(ours / one_pass, at_most=DRAG_TARGET)
        yield "drag of every task", name, milliseconds(ours), milliseconds(one_pass), ratio
    risks = [(name, each, DEFAULT) for name, each in plans.items()]
    for name, each, settings in risks + [(f"{shape}, correlated PERT", plan, PERT)] * with_variants:
        ours = cpu_seconds(partial(our_runs, each, settings), repeats=2)
        ratio = against(all_runs / ours, at_least=RISK_TARGET)
        yield f"{RUNS:,} risk runs", name, milliseconds(ours), milliseconds(all_runs), ratio


def short_of_servers(rows: Sequence[Row], share: float) -> Plan:
    """One task in five needs servers, and the pool has that share of the most that they want at once."""
    chance, plan = random.Random(1), as_plan(rows)
    needs = (chance.choice((1, 2, 8)) if chance.random() < 0.2 else 0 for _ in plan.tasks)
    tasks = tuple(task.model_copy(update={"servers": n}) for task, n in zip(plan.tasks, needs, strict=True))
    plan = plan.model_copy(update={"tasks": tasks})
    count = max(8, round(share * uses_ahead(schedule_plan(plan))[DEFAULT_POOL].peak_ahead))
    return plan.model_copy(update={"servers": with_total((), DEFAULT_POOL, count, date_of(plan.start))})


def p80_with_servers(shape: str, share: float) -> tuple[str, ...]:
    """Both times include compiling the plan, and ours with servers also levelling it."""
    plan = short_of_servers({"wide": wide, "deep": deep}[shape](SERVER_TASKS), share)

    def levelled() -> None:
        simulate(within_supply(schedule_plan(plan, pins_hold=False), []).schedule, DEFAULT, runs=RUNS)

    # In turns, so that a busy spell on the machine slows both.
    sides = partial(our_runs, plan, DEFAULT), levelled
    rounds = [[cpu_seconds(side, repeats=1) for side in sides] for _ in range(5)]
    without, within = map(min, zip(*rounds, strict=True))
    ratio = against(within / without, at_most=SERVERS_TARGET)
    return f"{shape}, {share:.0%} of peak need", milliseconds(within), milliseconds(without), ratio


def print_p80_with_servers() -> None:
    rows = (p80_with_servers(*case) for case in (("wide", 0.5), ("wide", 0.15), ("deep", 0.5)))
    print_markdown(f"P80 of {SERVER_TASKS:,} tasks", ("Plan", "With servers", "Without", "Ratio"), rows)


def main() -> None:
    print(machine())
    print_p80_with_servers()
    shapes = (("wide", wide(TASKS), True), ("deep", deep(TASKS), False))
    rows = (row for shape in shapes for row in measured(*shape))
    print_markdown(f"{TASKS:,} tasks", ("Work", "Plan", "npi", "networkx", "Ratio"), rows)
    with tempfile.TemporaryDirectory() as folder:
        path = write_csv(wide(TASKS), Path(folder, "plan.csv"))
        usage = process_usage(
            [sys.executable, "-m", "npi", "risk", path, "--json", "--runs", RUNS], repeats=1
        )
    verdict = "met" if usage.megabytes < MAX_MEGABYTES else "MISSED"
    print(f"\n`npi risk` in all: {usage.seconds:.1f} s, {usage.megabytes:,.0f} MB (under 1 GB: {verdict})")


if __name__ == "__main__":
    main()
