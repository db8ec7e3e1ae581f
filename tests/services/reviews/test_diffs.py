from datetime import UTC, date, datetime, timedelta

import pytest

from npi.model.plan.duration import Duration
from npi.reports.text.diffs import move_sentence
from npi.reports.text.weekly import weekly_status
from npi.services.decisions.vetoes import veto
from npi.services.reviews.diffs import compare, past_week, week_before
from npi.services.reviews.packs import freeze_review
from tests.reports.reviewed import PROGRAM, Atlas


@pytest.fixture
def atlas(store, clock):
    return Atlas(store)


def causes(diff):
    return {(share.subject.id, share.subject.cause): share.days for share in diff.account.shares}


def test_a_slip_is_split_among_an_estimate_a_new_task_and_a_failure(atlas):
    freeze_review(*atlas.here, "dvt")
    atlas.edit("rack", "add", estimate="2d", phase="dvt")
    atlas.edit("burnin", estimate="13d", after=["rack"])
    atlas.results(n01="fail")
    diff = compare(*atlas.here)
    assert sorted(causes(diff).values()) == [2, 3, 5]
    assert causes(diff)["criterion:xid", "criterion_failed"] == 5
    assert move_sentence(diff) == (
        "Since review 1 (8 Mar 2027), the DVT gate has moved 10 working days later: "
        "it was 23 Mar 2027, and is 6 Apr 2027."
    )
    assert [(each.id, each.before, each.after) for each in diff.criteria] == [("xid", "missing", "failed")]
    assert [task.id for task in diff.added] == ["rack"]


def test_a_veto_is_charged_beyond_its_float_and_no_more_while_it_counts_down(atlas, clock):
    veto(*atlas.acting("ads-lead"), "dvt", "ads", "Too slow", Duration(14))
    assert causes(compare(*atlas.here)) == {("veto:ads:dvt", "veto"): 4}
    atlas.edit("burnin", actual_start="2027-03-08")
    clock.shift(timedelta(days=2))
    assert causes(compare(*atlas.here)) == {("veto:ads:dvt", "veto"): 4}


def test_by_default_a_gate_is_compared_with_its_own_last_review(atlas):
    assert compare(*atlas.here).before.review is None
    freeze_review(*atlas.here, "dvt")
    assert compare(*atlas.here, "pvt").before.review is None
    freeze_review(*atlas.here, "pvt")
    assert [compare(*atlas.here, phase).before.review for phase in ("dvt", "pvt")] == [1, 2]


def test_today_as_a_start_means_this_morning(atlas, clock):
    clock.shift(timedelta(days=1))
    atlas.edit("burnin", estimate="11d")
    assert causes(compare(*atlas.here, since=date(2027, 3, 9))) == {("burnin", "estimate_changed"): 1}


def test_a_gate_that_is_new_has_no_slip(atlas):
    atlas.revise(phases=["dvt", "pvt", "mp"])
    diff = compare(*atlas.here, "mp")
    assert (diff.account, [(each.id, each.before) for each in diff.gates]) == (None, [("mp", None)])
    assert "no earlier forecast" in weekly_status(diff)


def test_the_weekly_status_looks_back_a_week_but_not_past_the_first_load(atlas, clock):
    assert past_week(*atlas.here).before.moment.date() == date(2027, 3, 8)
    clock.shift(timedelta(days=10))
    assert past_week(*atlas.here).before.moment.date() == date(2027, 3, 11)


def test_the_weekly_status_keeps_names_as_text(store, clock):
    name = "[x](http://x) <b>*y*</b>\n# tokens_per_s"
    atlas = Atlas(store, tasks=[PROGRAM["tasks"][0] | {"name": name}])
    atlas.edit("burnin", estimate="12d")
    line = r"- \[x\](http://x) \<b\>\*y\*\</b\> # tokens_per_s, estimate raised: +2 (hw-lead)"
    assert line in weekly_status(past_week(*atlas.here)).splitlines()


def test_the_past_week_keeps_its_start_for_an_hour():
    moments = (datetime(2027, 3, 8, 12, minute, tzinfo=UTC) for minute in (0, 59))
    assert set(map(week_before, moments)) == {datetime(2027, 3, 1, 12, tzinfo=UTC)}
