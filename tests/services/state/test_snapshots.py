"""What viewers share is never other than what judging afresh would give."""

import gc
import random
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime, timedelta
from functools import partial
from typing import get_args

import pytest

from npi.dashboard.context import PageContext
from npi.gating.rules import base
from npi.model.diagnostics import NotFound
from npi.model.evidence.results import Result
from npi.model.plan.edits import TaskEdit
from npi.services.decisions.delegations import delegate
from npi.services.decisions.evidence import attest
from npi.services.evidence.ingest import ingest
from npi.services.figures.verdicts import page_snapshot
from npi.services.plans.program_edits import edit_program
from npi.services.plans.task_edits import edit_tasks
from npi.services.reviews.trends import trend
from npi.services.state.context import Caller, Context
from npi.services.state.snapshots import Dependency, current_snapshot, load_snapshot
from npi.services.state.transaction import visible_programs
from npi.store.heads import ledger_heads
from tests.services.state.afresh import snapshot_afresh

PROGRAM = """
id: p
start: 2027-03-08
phases: [dvt]
tpms: [tpm]
nodes: n1
build: {firmware: "1"}
builds: [{from: 2027-03-20, components: {firmware: "2"}}]
product_groups: [{id: ads, signers: ads-lead}]
criteria:
  - {id: ageless, phase: dvt, rework: 9d, rule: {kind: all_pass, check: burn-in}}
  - {id: ageing, phase: dvt, rule: {kind: all_pass, check: links, max_age: 1d}}
  - {id: twice, phase: dvt, rule: {kind: all_pass, check: links, max_age: 1d, in_a_row: 2}}
  - {id: run, phase: dvt, rule: {kind: all_pass, check: links, max_age: 1d, per: run}}
  - {id: rate, phase: dvt, rule: {kind: pass_rate, check: burn-in, at_least: 50%, window: 1d}}
  - {id: report, phase: dvt, rule: {kind: attested}}
tasks:
  - {id: a, phase: dvt, estimate: 5d, owner: tester}
"""


@pytest.fixture
def acting(npi, write, store, clock):
    assert npi("load", write("p.yaml", PROGRAM)).code == 0
    return lambda name="tpm": Context(store, Caller("dashboard", name))


@pytest.fixture
def report(acting):
    def report(check, outcome, **from_now):
        ran = datetime.now(UTC) + timedelta(**from_now)
        assert ingest(acting(), "p", "test", [Result(ran, check, outcome, node="n1")], None).added

    return report


@pytest.fixture
def shown(acting):
    def shown(criterion):
        evaluation = current_snapshot(acting(), "p").assessment.evaluation
        assert evaluation == snapshot_afresh(acting(), "p").assessment.evaluation
        return evaluation.verdicts[criterion].state

    return shown


@pytest.fixture
def judged(monkeypatch):
    names, real = [], base.current_coverage
    monkeypatch.setattr(base, "current_coverage", lambda *given: names.append(given[1].id) or real(*given))
    return names


def edit(acting, **fields):
    edit_tasks(acting(), "p", load_snapshot(acting(), "p").revision, [TaskEdit(id="a", fields=fields)])


def test_a_new_result_shows_at_once(report, shown):
    report("burn-in", "pass", hours=-2)
    assert shown("ageless") == "met"
    report("burn-in", "fail", hours=-1)
    assert shown("ageless") == "failed"


def test_a_pass_lapses_on_the_second_and_not_on_the_minute(report, shown, clock):
    report("links", "pass", days=-1, seconds=10)
    assert shown("ageing") == "met"
    clock.shift(11)
    assert shown("ageing") == "stale"


def test_a_result_from_a_clock_that_is_ahead_counts_at_once(report, shown, clock):
    report("burn-in", "pass")
    report("burn-in", "fail", minutes=3)
    assert shown("ageless") == "failed"
    clock.shift(180)
    assert shown("ageless") == "failed"


def test_a_dated_build_outdates_a_verdict_that_has_no_age(report, shown, clock):
    report("burn-in", "pass")
    assert shown("ageless") == "met"
    clock.shift(timedelta(days=13))
    assert shown("ageless") == "stale"


def test_a_changed_rule_is_judged_again(report, shown, npi, write):
    report("burn-in", "pass")
    assert shown("ageless") == "met"
    stricter = PROGRAM.replace("check: burn-in}", "check: burn-in, in_a_row: 2}")
    assert npi("load", write("p.yaml", stricter), "--as", "tpm").code == 0
    assert shown("ageless") != "met"


@pytest.mark.parametrize("seed", range(3))
def test_random_results_and_waits_never_part_it_from_a_fresh_judgement(report, shown, clock, seed):
    chance, states = random.Random(seed), set()
    for step in range(60):
        if chance.random() < 0.5:
            check, outcome = (
                chance.choice(["links", "burn-in"]),
                chance.choice(["pass", "pass", "fail", "error"]),
            )
            report(check, outcome, hours=-chance.choice([0, 0, 5, 23, 30, -1]), seconds=-step)
        clock.shift(timedelta(hours=chance.choice([0, 1, 7, 20])))
        states.add(shown("ageing"))
    assert states >= {"met", "failed", "stale"}


def test_time_task_edits_and_other_checks_cause_no_judging_of_a_verdict_that_lasts(
    acting, report, clock, judged
):
    report("burn-in", "pass", hours=-1)
    report("links", "pass", hours=-1)
    current_snapshot(acting(), "p")
    edit_tasks(acting(), "p", 1, [TaskEdit(id="a", fields={"estimate": "6d"})])
    current_snapshot(acting(), "p")
    clock.shift(3600)
    current_snapshot(acting(), "p")
    assert (judged.count("ageless"), judged.count("ageing")) == (1, 1)
    report("links", "pass")
    current_snapshot(acting(), "p")
    assert (judged.count("ageless"), judged.count("ageing")) == (1, 2)


def test_a_viewer_who_asked_before_an_edit_shares_the_status_that_was_made_after_it(acting, monkeypatch):
    with acting().store.reading() as session:
        heads = ledger_heads(session)
    edit(acting, estimate="6d")
    newest = current_snapshot(acting(), "p")
    monkeypatch.setattr("npi.services.state.snapshots.ledger_heads", lambda _: heads)
    assert current_snapshot(acting(), "p") is newest


def test_one_viewers_wait_for_a_status_does_not_hold_up_anothers(acting, monkeypatch):
    both_inside = threading.Barrier(2, timeout=30)
    loaded = page_snapshot(acting(), "p", worker_runs=False)

    def load(*_):
        both_inside.wait()
        return loaded

    monkeypatch.setattr("npi.dashboard.context.page_snapshot", load)
    with ThreadPoolExecutor() as pool:
        shown = pool.map(lambda program: PageContext(acting(), [], program).snapshot, "pq")
        assert [each is loaded.snapshot for each in shown] == [True, True]


def test_each_change_moves_only_the_versions_that_it_bears_on(acting, report, clock):
    def moved_by(change):
        before = current_snapshot(acting(), "p").versions
        change()
        return {name for name, now in current_snapshot(acting(), "p").versions.items() if now != before[name]}

    def set_up(**changes):
        edit_program(acting(), "p", load_snapshot(acting(), "p").revision, changes)

    report("links", "pass", hours=-1)
    attest(acting(), "p", "report", "https://reports.example/1")
    assert moved_by(lambda: clock.shift(60)) == set()
    assert moved_by(lambda: edit(acting, notes="Parts are on the dock")) == {"ledger"}
    assert moved_by(lambda: set_up(viewers=["auditor"])) == {"ledger"}
    assert moved_by(lambda: edit(acting, estimate="6d")) == {"ledger", "schedule"}
    assert moved_by(lambda: report("other", "pass")) == {"evidence"}
    assert moved_by(lambda: report("links", "fail")) == {"evidence", "schedule"}
    again = partial(attest, acting(), "p", "report", "https://reports.example/2")
    assert moved_by(again) == {"ledger", "decisions", "evidence"}
    risk = {"id": "respin", "probability": "40%", "impact": "5d", "task": "a"}
    assert moved_by(lambda: set_up(risks=[risk])) == {"ledger", "risks"}
    assert moved_by(lambda: set_up(nodes="n[1-2]")) == set(get_args(Dependency)) - {"risks"}


def test_work_derived_from_an_old_plan_is_freed(acting):
    old = weakref.ref(current_snapshot(acting(), "p").cached("work", set, depends_on="schedule"))
    assert old() is not None
    edit(acting, estimate="6d")
    current_snapshot(acting(), "p")
    gc.collect()
    assert old() is None


def sees(context):
    if not visible_programs(context):
        with pytest.raises(NotFound):
            current_snapshot(context, "p")
        return False
    return current_snapshot(context, "p").assessment.program.id == "p"


def test_someone_who_loses_their_role_sees_nothing_at_once(acting):
    assert sees(acting("tester"))
    edit(acting, owner="successor")
    assert (sees(acting("successor")), sees(acting("tester"))) == (True, False)


def test_a_delegate_sees_nothing_from_the_midnight_on_which_it_ends(acting, clock):
    delegate(acting("ads-lead"), "p", "ads", "deputy", ["dvt"], date(2027, 3, 8))
    clock.move_to(datetime(2027, 3, 8, 23, 59, 59, tzinfo=UTC))
    assert sees(acting("deputy"))
    clock.shift(1)
    assert not sees(acting("deputy"))


def test_the_past_is_judged_again_for_a_late_upload_but_not_for_a_new_result(acting, report, clock, judged):
    def first_day():
        then = load_snapshot(acting(), "p", date(2027, 3, 8)).assessment
        assert trend(acting(), now, 3)[0].forecasts["dvt"].date == then.forecast("dvt").date
        return then.evaluation.verdicts["ageless"].state

    clock.shift(timedelta(days=2))
    now = load_snapshot(acting(), "p")
    assert first_day() == "missing"
    report("burn-in", "pass")
    judged.clear()
    assert (first_day(), judged) == ("missing", [])
    report("burn-in", "fail", days=-2)
    assert first_day() == "failed"
