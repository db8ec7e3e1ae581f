"""What a page gets from the worker, and when it does the work itself."""

from contextlib import closing
from dataclasses import replace
from datetime import timedelta

import pytest
from sqlalchemy import text

from npi.model.diagnostics import Refused
from npi.model.evidence.results import Result
from npi.model.plan.duration import Duration
from npi.services.admin.backup import back_up, restore
from npi.services.decisions import approvals, vetoes
from npi.services.evidence.ingest import ingest
from npi.services.figures.catalog import OTHER_FIGURES, OVERVIEW_FIGURES, RISK, TREND
from npi.services.figures.stored import MAX_WAIT, Reading, read_figure, refresh_figure
from npi.services.figures.verdicts import page_snapshot, refresh_verdicts
from npi.services.plans.baselines import set_baseline
from npi.services.state.cache import clear_cache
from npi.services.state.context import Caller, Context
from npi.services.state.snapshots import current_snapshot, load_snapshot
from npi.store.database import Store
from tests.faults.contents import contents
from tests.services.decisions.atlas import DAY, NODES, XID, Atlas

SECOND = timedelta(seconds=1)


def tasks(days):
    return [{"id": name, "phase": "pvt", "estimate": f"{days}d", "servers": 2} for name in ("burnin", "soak")]


@pytest.fixture
def atlas(any_store):
    servers = [{"from": "2027-03-01", "count": 2}]
    return Atlas(any_store, tasks=tasks(10), servers=servers, criteria=[XID | {"rework": "30d"}])


def worker(atlas):
    return Context(atlas.store, Caller("api", operator=True), lambda: atlas.now)


def read(atlas, figure=RISK, worker_runs=True):
    context = atlas.context("viewer")
    return read_figure(context, current_snapshot(context, "atlas"), figure, worker_runs)


def execute(store, statement):
    with store.writing() as session:
        session.execute(text(statement))


def test_each_stored_figure_equals_the_one_computed_in_place(atlas):
    atlas.do("tpm", set_baseline, Duration(10))
    atlas.now += 9 * DAY
    atlas.revise(tasks=tasks(15))
    for figure in (*OVERVIEW_FIGURES, *OTHER_FIGURES):
        in_place = read(atlas, figure)
        refresh_figure(worker(atlas), "atlas", figure)
        clear_cache()
        assert in_place.current
        assert read(atlas, replace(figure, compute=None)) == in_place, figure.name


def test_a_large_program_waits_for_the_worker_and_keeps_its_last_figure(atlas, all_are_large):
    assert read(atlas) == Reading(None)
    refresh_figure(worker(atlas), "atlas", RISK)
    first, then = read(atlas), atlas.now
    atlas.revise(tasks=tasks(40))
    assert read(atlas) == Reading(first.value, outdated_since=then)
    refresh_figure(worker(atlas), "atlas", RISK)
    assert read(atlas).current
    assert read(atlas).value.odds.p80 > first.value.odds.p80


def test_a_small_program_keeps_only_its_last_trend_until_the_worker_has_the_next(atlas):
    assert read(atlas, TREND).current
    for figure in (RISK, TREND):
        refresh_figure(worker(atlas), "atlas", figure)
    then = atlas.now
    atlas.revise(tasks=tasks(40))
    assert (read(atlas, RISK).current, read(atlas, TREND).outdated_since) == (True, then)
    assert read(atlas, TREND, worker_runs=False).current


def test_with_a_dead_or_hung_worker_a_page_computes_it(atlas, all_are_large):
    assert read(atlas, worker_runs=False).current
    assert not read(atlas).current
    atlas.now += MAX_WAIT
    assert read(atlas).current


@pytest.mark.parametrize(
    "damage",
    [
        "DELETE FROM figure",
        "UPDATE figure SET document = '{'",
        "UPDATE figure SET document = replace(document, '2027', '2026')",
        "UPDATE figure SET moment = 'noon'",
    ],
)
def test_a_damaged_figure_costs_only_time(atlas, damage):
    refresh_figure(worker(atlas), "atlas", RISK)
    right = read(atlas)
    execute(atlas.store, damage)
    clear_cache()
    assert read(atlas) == right


def test_a_figure_that_fails_in_the_worker_shows_its_error_on_the_page(atlas, all_are_large):
    def refuse(*_):
        raise Refused("No room.")

    failing = replace(RISK, compute=refuse)
    refresh_figure(worker(atlas), "atlas", failing)
    with pytest.raises(Refused, match="No room"):
        read(atlas, failing)


def test_a_backup_leaves_figures_out(atlas, tmp_path):
    refresh_figure(worker(atlas), "atlas", RISK)
    back_up(worker(atlas), tmp_path / "backup.gz")
    with closing(Store(f"sqlite:///{tmp_path / 'restored.db'}")) as restored:
        restore(replace(worker(atlas), store=restored), tmp_path / "backup.gz")
        assert contents(atlas.store)["figure"]
        assert not contents(restored)["figure"]


def report(atlas, status):
    atlas.now += SECOND
    results = [Result(check="xid", node=node, status=status, time=atlas.now) for node in NODES]
    ingest(atlas.context("tpm"), "atlas", "test", results, atlas.now)
    atlas.now += SECOND


def judge_in_another_process(atlas):
    refresh_verdicts(worker(atlas), "atlas")
    clear_cache()


def on_page(atlas, worker_runs=True):
    found = page_snapshot(atlas.context("viewer"), "atlas", worker_runs)
    return found.snapshot.assessment.evaluation.verdicts["xid"].state, found.trails


@pytest.fixture
def passing(atlas, all_are_large):
    report(atlas, "pass")
    judge_in_another_process(atlas)
    return atlas


def test_a_verdict_that_trails_says_so_until_the_worker_catches_up(passing):
    assert on_page(passing) == ("met", False)
    report(passing, "fail")
    assert on_page(passing) == ("met", True)
    judge_in_another_process(passing)
    assert on_page(passing) == ("failed", False)


def test_an_edit_shows_at_once_and_the_watermark_reproduces_the_page(passing):
    report(passing, "fail")
    passing.revise(tasks=tasks(40))
    shown = page_snapshot(passing.context("viewer"), "atlas", True)
    again = load_snapshot(passing.context("viewer"), "atlas", shown.snapshot.watermark)
    assert (shown.unjudged_results, shown.snapshot.revision) == (True, 2)
    assert shown.snapshot.assessment.evaluation == again.assessment.evaluation
    assert shown.snapshot.assessment.forecast("pvt") == again.assessment.forecast("pvt")


def test_verdicts_of_an_earlier_minute_trail_and_are_soon_not_used(passing):
    passing.now += 60 * SECOND
    assert on_page(passing) == ("met", True)
    report(passing, "fail")
    passing.now += MAX_WAIT
    assert on_page(passing) == ("failed", False)


def test_a_decision_or_a_dead_worker_makes_a_page_judge(passing):
    report(passing, "fail")
    assert on_page(passing, worker_runs=False) == ("failed", False)
    assert on_page(passing) == ("failed", False)  # it does not go back to the worker's older verdict
    passing.do("ads-lead", vetoes.veto, "dvt", "ads", "Slow")
    clear_cache()
    assert on_page(passing) == ("failed", False)


def test_status_and_decisions_never_use_stored_verdicts(passing):
    report(passing, "fail")
    seen = page_snapshot(passing.context("viewer"), "atlas", True).snapshot.watermark
    exact = current_snapshot(passing.context("viewer"), "atlas")
    assert exact.assessment.evaluation.verdicts["xid"].state == "failed"
    with pytest.raises(Refused):
        passing.do("ads-lead", approvals.approve, "dvt", "ads", seen=seen.token)


def test_a_page_shows_an_approval_as_stale_after_a_failure_that_has_cleared(passing):
    passing.do("ads-lead", approvals.approve, "dvt", "ads")
    report(passing, "fail")
    report(passing, "pass")
    judge_in_another_process(passing)
    shown = page_snapshot(passing.context("viewer"), "atlas", True).snapshot
    assert shown.assessment.gate("dvt").signoffs[0].state == "stale"
