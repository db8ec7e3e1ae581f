"""Ingesting GCM health checks against a bare script, and `npi status` over them and over Slurm jobs."""

import argparse
import json
import os
import random
import sys
import tempfile
import time
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.timing import Usage, against, machine, print_markdown, process_usage

NPI = (sys.executable, "-m", "npi")
CHECKS = [f"health check {number}" for number in range(20)]
HISTORY_SECONDS = 28 * 86400

BARE = """
import json, sqlite3, sys
def rows():
    for line in open(sys.argv[1]):
        record = json.loads(line)
        numbers, text = record["int"], record["normal"]
        yield (record["double"]["end_time"], text["node"], text["health_check"], numbers["result"],
               numbers["job_id"], text["cluster"], text["type"], text["_msg"])
store = sqlite3.connect(sys.argv[2])
store.execute("CREATE TABLE result (time, node, name, result, job, cluster, type, message)")
store.executemany("INSERT INTO result VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows())
store.commit()
"""

JOB_RULES: list[dict[str, Any]] = [
    {"kind": "job_success", "at_least": "90%"},
    {"kind": "failure_rate", "at_most": 50},
    {"kind": "effective_training_time", "at_least": "80%"},
    {"kind": "soak", "hours": 72},
]
BARE_READ = """
import sqlite3, sys
sqlite3.connect(sys.argv[1]).execute("SELECT * FROM result JOIN series ON id = series").fetchall()
"""


def gcm_lines(records: int, nodes: int) -> Iterator[str]:
    """Four weeks of the file sink: every check on every node in turn, and one in 500 fails."""
    chance, began = random.Random(1), time.time() - HISTORY_SECONDS
    for number in range(records):
        turn, check = divmod(number, len(CHECKS))
        end, failed = began + HISTORY_SECONDS * number / records, chance.random() < 0.002
        text = {"node": f"n{turn % nodes:04}", "cluster": "lab", "derived_cluster": "lab", "type": "epilog"}
        text |= {"health_check": CHECKS[check], "_msg": "It failed.\n" if failed else "All checks passed.\n"}
        numbers = {"result": 2 * failed, "job_id": 1000 + turn}
        times = {"start_time": end - 0.5, "end_time": end}
        yield json.dumps({"int": numbers, "double": times, "normal": text, "tags": {}}) + "\n"


def program(nodes: int) -> dict[str, object]:
    """Forty criteria. Four count a week's results and four count them all, so those grow with the store."""
    rules: list[dict[str, Any]] = [{"kind": "all_pass", "max_age": "7d"}] * 20
    rules += [{"kind": "all_pass"}] * 8 + [{"kind": "all_pass", "in_a_row": 2}] * 4
    rules += [{"kind": "pass_rate", "at_least": "99%"}] * 4
    rules += [{"kind": "event_rate", "at_most": 2, "window": "7d"}] * 4
    criteria = [
        {"id": f"c{number}", "phase": "dvt", "rule": rule | {"check": CHECKS[number % len(CHECKS)]}}
        for number, rule in enumerate(rules)
    ]
    return {"id": "fleet", "start": "2026-01-05", "nodes": f"n[0000-{nodes - 1:04}]", "criteria": criteria}


def ingest_and_status(folder: Path, file: Path) -> tuple[Usage, Usage]:
    os.environ["NPI_DATABASE_URL"] = f"sqlite:///{file.with_suffix('.db')}"
    process_usage([*NPI, "load", folder / "fleet.json"], repeats=1)
    ingest = process_usage([*NPI, "evidence", "add", "fleet", file], repeats=1)
    return ingest, process_usage([*NPI, "status", "fleet", "--json"], repeats=2)


def measure(records: int, nodes: int) -> list[object]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        every, newest = folder / "all.jsonl", folder / "newest.jsonl"
        (folder / "fleet.json").write_text(json.dumps(program(nodes)))
        with every.open("w") as file:
            file.writelines(gcm_lines(records, nodes))
        with every.open() as file:
            newest.write_text("".join(deque(file, records // 10)))
        bare = process_usage([sys.executable, "-c", BARE, every, folder / "bare.db"], repeats=1)
        ingest, status = ingest_and_status(folder, every)
        _, smaller = ingest_and_status(folder, newest)
    return [
        f"{nodes:,}",
        f"{bare.seconds:.1f} s",
        f"{ingest.seconds:.1f} s",
        against(ingest.seconds / bare.seconds, at_most=3),
        f"{ingest.megabytes:.0f} MB",
        f"{smaller.seconds:.2f} s",
        f"{status.seconds:.2f} s",
        against(status.seconds / smaller.seconds, at_most=2),
    ]


def job_hosts(chance: random.Random, nodes: int) -> str:
    """Two to four ranges, of 16 nodes in all on average. Hardly any two jobs get the same."""
    firsts = sorted(chance.sample(range(0, nodes - 10, 10), chance.randint(2, 4)))
    return f"n[{','.join(f'{first:04}-{first + chance.randint(1, 8):04}' for first in firsts)}]"


def sacct_lines(jobs: int, nodes: int) -> Iterator[str]:
    chance, began = random.Random(1), time.time() - HISTORY_SECONDS
    yield "JobID|JobName|User|State|End|ElapsedRaw|NodeList\n"
    for number in range(jobs):
        end = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(began + HISTORY_SECONDS * number / jobs))
        state = chance.choices(["COMPLETED", "CANCELLED", "NODE_FAIL"], [970, 28, 2])[0]
        seconds = chance.randrange(600, 20000)
        yield f"{number}|train|ads-eng|{state}|{end}|{seconds}|{job_hosts(chance, nodes)}\n"


def measure_jobs(jobs: int, nodes: int = 2000) -> list[object]:
    with tempfile.TemporaryDirectory() as name:
        folder, file = Path(name), Path(name) / "sacct.txt"
        criteria = [
            {"id": rule["kind"], "phase": "dvt", "rule": rule | {"window": "30d"}} for rule in JOB_RULES
        ]
        (folder / "fleet.json").write_text(json.dumps(program(nodes) | {"criteria": criteria}))
        file.write_text("".join(sacct_lines(jobs, nodes)))
        _, status = ingest_and_status(folder, file)
        bare = process_usage([sys.executable, "-c", BARE_READ, file.with_suffix(".db")])
    ratio = against(status.seconds / bare.seconds)
    return [f"{bare.seconds:.2f} s", f"{status.seconds:.2f} s", ratio, f"{status.megabytes:.0f} MB"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=1_000_000)
    parser.add_argument("--nodes", type=int, nargs="+", default=[64, 2000])
    parser.add_argument("--jobs", type=int, default=100_000)
    given = parser.parse_args()
    headers = ["Nodes", "Bare script", "Ingest", "Ratio", "Memory", "Status, newest tenth", "Status", "Ratio"]
    rows = (measure(given.records, nodes) for nodes in given.nodes)
    print_markdown(f"{given.records:,} GCM records, 40 criteria ({machine()})", headers, rows)
    title = f"{given.jobs:,} Slurm jobs on 2,000 nodes, under the four job rules ({machine()})"
    print_markdown(title, ["Reading every row", "Status", "Ratio", "Memory"], [measure_jobs(given.jobs)])


if __name__ == "__main__":
    main()
