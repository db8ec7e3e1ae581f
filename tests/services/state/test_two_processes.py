"""Two processes share a store. Whatever either does, each one's cached answers equal fresh ones."""

import json
import random
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from functools import cache

from npi.formats.evidence import Supplied
from npi.formats.input_file import InputFile
from npi.formats.units import UnitEdit
from npi.model.bugs.bug import Bug
from npi.model.diagnostics import NpiError
from npi.model.plan.duration import Duration
from npi.model.plan.edits import TaskEdit
from npi.readiness.buffer.fever import current_baseline
from npi.readiness.poles import long_poles
from npi.reports.schemas.base import to_json
from npi.reports.schemas.schedule import schedule_json
from npi.reports.schemas.status import status_json
from npi.services.bugs.edits import BugEdit, edit_bug
from npi.services.bugs.lists import take_bugs
from npi.services.decisions import approvals, confirmations, vetoes, waivers
from npi.services.decisions.restating import restate
from npi.services.deliveries.updates import promise, receive
from npi.services.evidence.ingest import add_evidence
from npi.services.evidence.overview import criterion_nodes
from npi.services.figures.catalog import ranking_figure
from npi.services.imports.loading import load
from npi.services.plans.baselines import set_baseline
from npi.services.plans.program_edits import edit_program, settings_of
from npi.services.plans.revision_history import stored_revision
from npi.services.plans.task_edits import edit_tasks
from npi.services.registers.risks import RiskEdit, edit_risks
from npi.services.state.context import Caller, Context
from npi.services.state.snapshots import current_snapshot, load_snapshot
from npi.services.state.transaction import write_program
from npi.services.units.changes import edit_units
from npi.store.database import Store
from tests.services.state.afresh import snapshot_afresh
from tests.store.processes import forking
from tests.support.people import reading_of

START = datetime(2027, 3, 1, 9, tzinfo=UTC)
PROGRAM = """
id: p
start: 2027-03-01
phases: [dvt, pvt]
axes: [hardware]
tpms: [tpm]
nodes: n[1-2]
calendars: {lab: {week: {sat: ["08:00-16:00"], sun: ["08:00-16:00"]}}}
servers: [{from: 2027-03-01, count: 4}]
product_groups: [{id: ads, signers: ads-lead, review: 2d}]
criteria:
  - {id: latest, axis: hardware, phase: dvt, rework: 9d, rerun: 1d, after: [t1],
     rule: {kind: all_pass, check: burn-in, max_age: 6d}}
  - {id: rate, phase: dvt, rework: 3d, rule: {kind: pass_rate, check: burn-in, at_least: 60%, window: 5d}}
  - {id: bugs, phase: pvt, rule: {kind: open_bugs, max_age: 1d}}
tasks:
  - {id: lab, axis: hardware, phase: dvt}
  - {id: t0, parent: lab, estimate: 5d, servers: 3}
  - {id: t1, parent: lab, estimate: 4d, after: ["t0 SS+50%"], servers: 3}
  - {id: t2, phase: dvt, estimate: 2d, calendar: lab}
  - {id: t3, phase: dvt, estimate: 20d, after: [lab, trays]}
  - {id: trays, kind: delivery, quantity: 8, promised: 2027-03-10}
  - {id: t4, phase: pvt, estimate: 9d, after: ["gate:dvt", t2]}
risks: [{id: r, probability: 30%, impact: 5d, task: t3}]
"""

open_store = cache(Store)


def as_person(url, now, name):
    return Context(open_store(url), Caller("api", name), lambda: now)


def change(url, now, seed):
    """Returns what it did, or None if a rule refused it."""
    chance, tpm, signer = random.Random(seed), as_person(url, now, "tpm"), as_person(url, now, "ads-lead")
    revision, task, days = stored_revision(tpm, "p")[0], f"t{chance.randrange(5)}", chance.randint(1, 12)

    def edit(**fields):
        edit_tasks(tpm, "p", revision, [TaskEdit(id=task, fields=fields)])

    def report():
        ran = (now - timedelta(hours=chance.choice([0, 0, 1, 100]))).isoformat()
        rows = [
            {"time": ran, "check": "burn-in", "node": node, "status": chance.choice(["pass"] * 4 + ["fail"])}
            for node in ("n1", "n2")
        ]
        add_evidence(tpm, "p", InputFile.of_bytes("r", "\n".join(map(json.dumps, rows)).encode()), Supplied())

    def waive():
        asked = waivers.request_waiver(tpm, "p", "latest", "Known", now + timedelta(days=2))
        confirmations.confirm(signer, "p", asked.number)

    def ease():
        criteria = settings_of(stored_revision(tpm, "p")[1])["criteria"]
        criteria[0]["tolerance"] = chance.choice([0, 0.5])
        criteria[1]["rule"]["at_least"] = chance.choice([0.1, 0.9])
        edit_program(tpm, "p", revision, {"criteria": criteria})

    def sync():
        status, due = chance.choice(["Open", "Open", "Done"]), START.date() + timedelta(days * 3)
        bugs = [Bug("A", "", "P1", status, fix_by=due, criterion="latest"), Bug("B", "", "P0", "Open")]
        with write_program(tpm, "p") as tx:
            take_bugs(tx, "bugs.csv", bugs[: chance.randint(0, 2)])

    since, versions = (now + timedelta(hours=chance.choice([-50, 0, 5]))).isoformat(), {"bmc": str(days % 2)}
    unit = UnitEdit(serial=f"SN-{days % 3}", since=since, node=chance.choice(["n1", "n2"]), versions=versions)
    added = TaskEdit(id="extra", action="add", fields={"estimate": f"{days}d", "after": task, "phase": "dvt"})
    changes = {
        "ease": ease,
        "estimate": lambda: edit(estimate=f"{days}d"),
        "progress": lambda: edit(actual_start=START.date(), remaining=f"{days}d"),
        "finish": lambda: edit(actual_finish=chance.choice([now.date(), None])),
        "promise": lambda: promise(tpm, "p", "trays", now.date() + timedelta(days=days - 1)),
        "arrival": lambda: receive(tpm, "p", "trays", days - 1),
        "link": lambda: edit(after=[f"t{chance.randrange(5)}"]),
        "add": lambda: edit_tasks(tpm, "p", revision, [added]),
        "remove": lambda: edit_tasks(tpm, "p", revision, [TaskEdit(id=added.id, action="remove")]),
        "move": lambda: edit(phase=chance.choice(["dvt", "pvt"])),
        "note": lambda: edit(notes=str(seed)),
        "viewer": lambda: edit_program(tpm, "p", revision, {"viewers": [f"viewer-{seed}"]}),
        "build": lambda: edit_program(tpm, "p", revision, {"build": {"firmware": str(days % 2)}}),
        "risk": lambda: edit_risks(
            tpm, "p", revision, [RiskEdit(id="r", fields={"impact": f"{days}d", "task": task})]
        ),
        "report": report,
        "waive": waive,
        "bugs": sync,
        "fix date": lambda: edit_bug(tpm, "p", "A", BugEdit(fix_by=now.date() + timedelta(days)), "Late"),
        "unit": lambda: edit_units(tpm, "p", [unit]),
        "approve": lambda: approvals.approve(signer, "p", "dvt", "ads"),
        "veto": lambda: vetoes.veto(signer, "p", "dvt", "ads", f"Slow {seed}", Duration(days)),
        "restate": lambda: restate(signer, "p", chance.choice(["latest", "veto:ads:dvt"]), Duration(days)),
        "weekly": lambda: edit_program(tpm, "p", revision, {"updates": "weekly" if days % 3 else None}),
        "lift": lambda: vetoes.lift(signer, "p", "dvt", "ads", "Mended"),
        "baseline": lambda: set_baseline(
            tpm, "p", Duration(days), f"Plan {seed}", phase_id=chance.choice(["dvt", "pvt"])
        ),
        "servers": lambda: edit(servers=days % 6, priority=days),
    }
    name = chance.choice([*changes, *["report"] * 3, *["bugs"] * 3, "approve", "lift", "unit", "risk"])
    try:
        changes[name]()
    except NpiError:
        return None
    return name


def answers(context, snapshot):
    found, cached = snapshot.assessment, snapshot.cached

    def poles():
        return [(pole.task.id, pole.drag_days) for pole in long_poles(found.with_server_links, "pvt").poles]

    return {
        "status": to_json(status_json(found, snapshot.entries)),
        "schedule": to_json(schedule_json(found.schedule)),
        "program": found.program.model_dump_json(),
        "build": cached("build", lambda: found.program.build, depends_on="settings"),
        "poles": cached("poles", poles, depends_on="schedule"),
        "risks": ranking_figure(snapshot, "pvt"),
        "baseline": cached("line", lambda: current_baseline(found, snapshot.entries), depends_on="decisions"),
        "nodes": cached("nodes", lambda: criterion_nodes(context, "p", "latest"), depends_on="evidence"),
    }


def compare(url, now):
    context = as_person(url, now, "tpm")
    afresh = answers(context, snapshot_afresh(context, "p"))
    for read in (current_snapshot, load_snapshot):
        assert answers(context, read(context, "p")) == afresh
    past = max(START, now - timedelta(days=3))
    then, afresh = load_snapshot(context, "p", past), snapshot_afresh(context, "p", past)
    assert answers(context, then) == answers(context, afresh)


def test_cached_and_patched_answers_equal_fresh_ones(any_url):
    store = Store(any_url)
    load(Context(store, Caller("cli", "tpm"), lambda: START), reading_of(PROGRAM))
    store.close()
    chance, now, done = random.Random(any_url[:6]), START, Counter()
    with ExitStack() as stack:
        processes = [stack.enter_context(ProcessPoolExecutor(1, forking)) for _ in range(2)]
        for _ in range(60):
            now += timedelta(hours=chance.choice([0, 0, 0, 1, 9, 30]), seconds=chance.choice([0, 61]))
            done[chance.choice(processes).submit(change, any_url, now, chance.random()).result()] += 1
            # The other one falls behind, and must catch up on several changes at once.
            chance.choice(processes).submit(compare, any_url, now).result()
    assert len(done) >= 11, done
