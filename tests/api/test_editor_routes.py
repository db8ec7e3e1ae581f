"""What the plan editor's routes answer, and to whom."""

import zlib
from base64 import b64decode
from datetime import date

import numpy as np
import pytest

from npi.api.editor.application import MAX_REQUEST_BYTES
from npi.api.editor.sheets import NO_FLOAT, Flag
from npi.model.plan.duration import Duration
from npi.model.plan.worktime import wall_time
from npi.services.plans.baselines import set_baseline
from npi.services.state.site import SESSION_COOKIE, open_site
from npi.services.week.answers import Answer, answer_work
from tests.api.web import visitor
from tests.support.api import session_for
from tests.support.people import load_program, person

PROGRAM = """
id: atlas
start: 2027-03-08
phases: [dvt, pvt]
tpms: [tpm]
suppliers: [vendor]
tasks:
  - {id: burnin, name: Burn-in, phase: dvt, estimate: 5d}
  - {id: docs, name: Docs, phase: dvt, estimate: 2d}
  - {id: dropped, estimate: 2d, active: false}
  - {id: ramp, name: Ramp, phase: pvt, estimate: 20d}
"""


@pytest.fixture
def ask(store, database_url, clock):
    load_program(store, PROGRAM)
    site, client = open_site(database_url), visitor()

    def ask(route="edit", name="tpm", headers=None, **body):
        client.cookies = {SESSION_COOKIE: session_for(store, name)} if name else {}
        return client.post(f"/plan-editor/{route}", json={"program": "atlas"} | body, headers=headers)

    yield ask
    site.store.close()


def applied(rows, update):
    """As the browser does it. Each row is its cells, with its numbers under `times`."""
    if update["runs"] is not None:
        rows = [
            rows[first + n] if first >= 0 else {} for first, count in update["runs"] for n in range(count)
        ]
    differences = np.frombuffer(zlib.decompress(b64decode(update["times"])), "<i4").reshape(-1, len(rows)).T
    rows = [
        row | {"times": (more + np.array(row.get("times", 0), np.int32)).tolist()}
        for row, more in zip(rows, differences, strict=True)
    ]
    for n, row in enumerate(update["changed"]):
        rows[row] |= {key: values[n] for key, values in update["columns"].items()}
    return rows


def test_the_differences_add_up_to_the_whole_sheet(ask):
    answer = ask().json()
    rows, sent = applied([], answer["sheet"]), []
    for command in (
        {"do": "set", "ids": ["docs"], "cells": {"estimate": "9d"}},
        {"do": "insert", "beside": "docs", "cells": {"name": "Fit"}},
        {"do": "move", "ids": ["ramp"], "beside": "burnin"},
        {"do": "set", "ids": ["dropped"], "cells": {"active": "yes"}},
        {"do": "remove", "ids": ["burnin"]},
    ):
        answer = ask(draft=answer["draft"], command=command, shown=answer["sheet"]["token"]).json()
        rows = applied(rows, answer["sheet"])
        assert rows == applied([], ask(draft=answer["draft"], shown="forgotten").json()["sheet"])
        sent.append([name for name in answer["sheet"]["columns"]["id"] if ":" not in name])
    assert sent == [["docs"], ["fit"], [], ["dropped"], []]


@pytest.mark.parametrize(
    ("gate", "floats"),
    [(None, [0, 3, None]), ("pvt", [15, 18, 0]), ("", [15, 18, 0])],
)
def test_float_and_red_bars_refer_to_the_chosen_gate(ask, gate, floats):
    rows = {row["id"]: row["times"] for row in applied([], ask(gate=gate).json()["sheet"])}
    numbers = [rows[name] for name in ("burnin", "docs", "ramp")]
    assert [None if each[3] == NO_FLOAT else each[3] / 100 for each in numbers] == floats
    assert [bool(each[5] & Flag.CRITICAL) for each in numbers] == [each == 0 for each in floats]


def test_a_bar_keeps_its_baseline_and_says_when_it_is_overdue(ask, store, clock):
    set_baseline(person(store, "tpm"), "atlas", Duration(5))
    clock.shift(7 * 86400)
    docs = applied([], ask().json()["sheet"])[1]
    assert wall_time(docs["baseline"]).date() == date(2027, 3, 9)
    assert (wall_time(docs["times"][1]).date(), bool(docs["times"][5] & Flag.OVERDUE)) == (
        date(2027, 3, 16),
        True,
    )


@pytest.mark.parametrize(("days", "flag"), [(1, 0), (3, Flag.TAKEN_AS_DONE), (10, Flag.OVERDUE)])
def test_work_that_is_only_taken_as_done_is_not_shown_as_done(ask, store, clock, days, flag):
    load_program(store, PROGRAM + "updates: weekly", "tpm")
    clock.shift(days * 86400)
    docs = applied([], ask().json()["sheet"])[1]
    assert docs["times"][5] & (Flag.DONE | Flag.TAKEN_AS_DONE | Flag.OVERDUE) == flag


def test_the_effect_and_the_reasons_are_those_of_the_unsaved_plan(ask):
    answer = ask(command={"do": "link", "ids": ["burnin", "docs"]}).json()
    assert [(each["title"], each["words"]) for each in answer["moves"]][:2] == [
        ("DVT gate", "2 working days later"),
        ("PVT gate", "no change"),
    ]
    detail = ask("detail", draft=answer["draft"], task="docs").json()
    assert detail["before"]["listed"] == [["burnin", "Burn-in", True, False]]
    assert "after “Burn-in” finishes" in detail["causes"][0][0]
    assert ask("paths", gate="dvt").json() == [{"float": "3 days", "task": "docs", "titles": "Docs"}]


def test_a_tasks_details_hold_what_its_owner_said(ask, store):
    for day, sentence in ((11, "No figures yet"), (12, "Nor today")):
        answer_work(
            person(store, "tpm"), "atlas", Answer("task", "docs", "finish_on", date(2027, 3, day), sentence)
        )
    draft = ask().json()["draft"]
    said = {task: ask("detail", draft=draft, task=task).json()["updates"] for task in ("docs", "ramp")}
    assert said == {
        "docs": [
            "tpm, 8 Mar 2027: will finish on 12 Mar 2027. “Nor today”",
            "tpm, 8 Mar 2027: will finish on 11 Mar 2027. “No figures yet”",
        ],
        "ramp": [],
    }


@pytest.mark.parametrize("route", ["edit", "detail", "paths", "graph", "save"])
def test_a_route_needs_a_session_a_role_and_its_own_origin(ask, route):
    refused = (
        ask(route, name=None, draft={"revision": 1}),
        ask(route, headers={"Origin": "http://127.0.0.1:9"}, draft={"revision": 1}),
        *(ask(route, name=name, draft={"revision": 1}) for name in ("stranger", "vendor")),
    )
    assert [each.status_code for each in refused] == [403, 403, 404, 404]


def test_a_request_that_is_malformed_or_too_large_is_refused(ask):
    assert "command.do" in ask(command={"do": "sort"}).json()["error"]
    assert ask(draft={"revision": 9, "edits": [{"id": "docs"}]}).status_code == 404
    assert ask(task="x" * MAX_REQUEST_BYTES).status_code == 413
