from contextlib import closing
from datetime import date, timedelta

import pytest
from sqlalchemy import text

from npi.services.journal import steps as storing
from npi.services.journal.replay import Replay
from npi.services.journal.steps import extend_journal, journal_steps
from npi.services.journal.timeline import BATCHES_JUDGED_SINGLY
from npi.store.database import Store
from npi.store.journal import read_progress
from tests.services.journal.programs import TWO_PATHS, Stored, at
from tests.support.people import person

SLIPS = {("bringup", "estimate_changed"): 3, ("criterion:xid", "criterion_failed"): 5}


@pytest.fixture
def atlas(any_url, clock):
    """On 5 March, after an edit and a failure."""
    clock.move_to(at(1))
    with closing(Store(any_url)) as store:
        atlas = Stored(store, **TWO_PATHS)
        atlas.save(bringup={"estimate": "11d", "actual_start": "2027-03-01"})
        clock.move_to(at(2))
        atlas.results(n01="fail")
        clock.move_to(at(5))
        yield atlas


@pytest.fixture
def visited(monkeypatch):
    points, step_to = [], Replay.step_to

    def noting(replay, tx, point, *rest):
        points.append(point)
        return step_to(replay, tx, point, *rest)

    monkeypatch.setattr(Replay, "step_to", noting)
    return points


def stored(atlas):
    with atlas.store.reading() as session:
        return read_progress(session, "atlas")


def run(atlas, statement):
    with atlas.store.engine.begin() as connection:
        connection.execute(text(statement))


def test_changes_do_no_journal_work_and_reads_do_none_after_the_worker(atlas, visited):
    assert stored(atlas) is None
    extend_journal(*atlas.here)
    assert stored(atlas).reached.moment == at(5, 0)
    visited.clear()
    assert (atlas.causes(), visited) == (SLIPS, [])


@pytest.mark.parametrize("older", ["[", "[1,"], ids=["no version", "another version"])
def test_steps_that_other_rules_made_are_made_again(atlas, older):
    extend_journal(*atlas.here)
    run(atlas, "UPDATE journal_step SET document = replace(document, 'bringup', 'other')")
    assert atlas.causes() != SLIPS
    run(atlas, f"UPDATE journal_step SET document = '{older}' || substr(document, 4)")
    assert atlas.causes() == SLIPS


def test_the_future_is_charged_but_not_stored(atlas):
    assert atlas.causes(until=date(2027, 3, 18))["bringup", "not_updated"] == 3
    assert stored(atlas).reached.moment == at(5, 0)


def test_a_catch_up_that_is_stopped_goes_on_from_what_it_saved(atlas, monkeypatch, visited):
    def stop(*_):
        if len(visited) == 4:
            raise KeyboardInterrupt

    monkeypatch.setattr(storing, "SAVE_SECONDS", -1)
    with pytest.raises(KeyboardInterrupt):
        journal_steps(*atlas.here, progress=stop)
    assert stored(atlas).reached == visited[2]
    assert (atlas.causes(), visited[4]) == (SLIPS, visited[3])


def test_two_processes_store_each_step_once_and_block_no_change(atlas, any_url, monkeypatch):
    monkeypatch.setattr(storing, "SAVE_SECONDS", -1)
    with closing(Store(any_url)) as other:
        once = [
            lambda: extend_journal(person(other, "tpm"), "atlas"),
            lambda: atlas.save(driver={"notes": "x"}),
        ]
        found = journal_steps(*atlas.here, progress=lambda *_: once and once.pop()())
    assert journal_steps(*atlas.here) == found
    assert (stored(atlas).steps, atlas.causes()) == (len(found), SLIPS)


@pytest.mark.parametrize(
    "damage",
    [
        "DELETE FROM journal_step WHERE number = 2",
        "UPDATE journal_step SET document = '[1]' WHERE number = 3",
        "DELETE FROM journal_step",
        "UPDATE batch SET entries = NULL",
    ],
)
def test_a_damaged_journal_is_rebuilt(atlas, damage):
    found = journal_steps(*atlas.here)
    run(atlas, damage)
    assert journal_steps(*atlas.here) == found
    run(atlas, "DELETE FROM journal_progress")
    assert journal_steps(*atlas.here) == found


def test_a_record_that_is_dated_before_a_stored_midnight_takes_its_place(atlas, clock):
    extend_journal(*atlas.here)
    clock.move_to(at(4, 23))
    atlas.save(burnin={"estimate": "22d"})
    clock.move_to(at(5))
    assert atlas.causes(until=date(2027, 3, 4))["burnin", "estimate_changed"] == 2
    found = journal_steps(*atlas.here)
    run(atlas, "DELETE FROM journal_progress")
    assert journal_steps(*atlas.here) == found


def test_a_dense_feed_is_judged_by_the_hour_and_before_each_entry(store, clock, visited):
    clock.move_to(at(1, 9))
    atlas = Stored(store, **TWO_PATHS)
    for number in range(70):
        clock.shift(timedelta(minutes=1))
        atlas.results(n01="fail" if number > 64 else "pass", n02="pass")
    assert atlas.causes() == {("criterion:xid", "criterion_failed"): 5}
    atlas.save(driver={"estimate": "22d"})
    assert atlas.causes() == {("criterion:xid", "criterion_failed"): 5, ("driver", "estimate_changed"): 1}
    assert [point.evidence for point in visited] == [*range(1, BATCHES_JUDGED_SINGLY + 1), 59, 70, 70]
