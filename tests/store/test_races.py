"""Separate processes on one store, on SQLite and on PostgreSQL."""

import random
import time
from collections import Counter
from contextlib import closing

from npi.model.diagnostics import Refused
from npi.model.plan.edits import TaskEdit
from npi.services.admin.audit import audit
from npi.services.decisions.approvals import approve
from npi.services.decisions.exits import exit_gate
from npi.services.decisions.vetoes import veto
from npi.services.plans.revisions import create_program
from npi.services.plans.task_edits import edit_tasks
from npi.services.state.transaction import read_program
from npi.store.database import Store
from tests.store.processes import WAIT_SECONDS, at_once, forking
from tests.support.people import ATLAS, add_result, load_program, person, reading_of

RACES = 200
ONE_GATE = """
id: race
start: 2027-03-01
phases: [dvt]
axes: [hardware]
tpms: [tpm]
nodes: n01
product_groups: [{id: ads, signers: [ads-lead]}]
criteria: [{id: xid-clean, axis: hardware, phase: dvt, rule: {kind: all_pass, check: xid errors}}]
"""


def succeeds(event, *arguments):
    try:
        event(*arguments)
    except Refused:
        return False
    return True


def race(url, line, name, event, *arguments):
    """The winner starts later next time, so the two stay close however long each takes to reach the lock."""
    jitter, handicap, outcomes = random.Random(name), 0.0, []
    with closing(Store(url)) as store:
        for number in range(RACES):
            line.wait(WAIT_SECONDS)
            time.sleep(handicap + jitter.uniform(0, 0.002))
            outcomes.append(succeeds(event, person(store, name), f"p{number}", *arguments))
            handicap = handicap + 0.002 if outcomes[-1] else max(0, handicap - 0.002)
    return outcomes


def test_in_200_races_of_a_veto_against_an_exit_no_gate_exits_after_its_veto(any_url):
    program = reading_of(ONE_GATE).program
    with closing(Store(any_url)) as store:
        for number in range(RACES):
            create_program(person(store, "tpm"), program.model_copy(update={"id": f"p{number}"}))
            add_result(store, program=f"p{number}")
            approve(person(store, "ads-lead"), f"p{number}", "dvt", "ads")
    line = forking.Barrier(2)
    vetoed, exited = at_once(
        [
            (race, any_url, line, "ads-lead", veto, "dvt", "ads", "Loss diverges"),
            (race, any_url, line, "tpm", exit_gate, "dvt"),
        ]
    )
    outcomes = Counter()
    with closing(Store(any_url)) as store:
        for number in range(RACES):
            with read_program(person(store, "tpm"), f"p{number}") as tx:
                acts = tuple(entry.event.kind for entry in tx.entries[2:])
                outcomes[vetoed[number], exited[number], acts, tx.evaluation().gate("dvt").state] += 1
    assert set(outcomes) == {(True, False, ("vetoed",), "blocked"), (False, True, ("exited",), "exited")}


def current(store):
    with read_program(person(store, "tpm"), "atlas") as tx:
        return tx.revised.revision, {task.id: task for task in tx.program.tasks}


def add_tasks(url, prefix):
    with closing(Store(url)) as store:
        for number in range(8):
            edit = TaskEdit(id=f"{prefix}{number}", action="add", fields={"estimate": "1d"})
            edit_tasks(person(store, "tpm"), "atlas", 1, [edit])


def sign_notes(url, letter):
    """Read, change and write the one field, trying again after each clash."""
    signed = 0
    with closing(Store(url)) as store:
        while signed < 8:
            revision, tasks = current(store)
            edit = TaskEdit(id="burnin", fields={"notes": (tasks["burnin"].notes or "") + letter})
            signed += succeeds(edit_tasks, person(store, "tpm"), "atlas", revision, [edit])


def test_concurrent_edits_lose_no_update(any_url):
    with closing(Store(any_url)) as store:
        load_program(store)
    at_once([(work, any_url, letter) for work in (add_tasks, sign_notes) for letter in "ab"])
    with closing(Store(any_url)) as store:
        revision, tasks = current(store)
        assert audit(person(store, "tpm"), "atlas").intact
    assert (revision, len(tasks)) == (1 + 32, 2 + 16)
    assert Counter(tasks["burnin"].notes) == {"a": 8, "b": 8}


def create(url, name):
    with closing(Store(url)) as store:
        program = reading_of(ATLAS.replace("[tpm]", f"[{name}]")).program
        return succeeds(create_program, person(store, name), program)


def test_of_several_who_create_one_program_at_once_one_does_and_the_rest_are_told(any_url):
    assert sorted(at_once([(create, any_url, f"tpm{n}") for n in range(4)])) == [False, False, False, True]
