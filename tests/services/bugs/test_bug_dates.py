"""What bugs do to dates. Today is Monday 8 March 2027."""

from datetime import date

import pytest

from npi.model.plan.scenarios import Scenario
from npi.readiness.outlook import outlook, overdue_todos
from npi.readiness.risk import assess_risk
from npi.readiness.what_if.apply import apply_scenario
from npi.services.journal.steps import journal_steps
from tests.services.bugs.tracked import BUGS, IN_20_DAYS, bug, with_rule
from tests.services.decisions.atlas import DAY, NODES, XID

MARCH_12, MARCH_19 = date(2027, 3, 12), date(2027, 3, 19)


def test_a_p1_fails_the_criterion_and_holds_the_gate_until_its_fix_date(atlas):
    atlas.take(bug(fix_by=IN_20_DAYS))
    assert atlas.state("bugs") == "failed"
    assert atlas.assessment().path_to("dvt")[:2] == ["bug:HW-1", "criterion:bugs"]
    for day in (None, date(2027, 3, 13), date(2027, 3, 24), IN_20_DAYS):
        assert atlas.forecast(day) == (IN_20_DAYS, ())
    assert outlook(atlas.assessment(), "dvt").state == "at_risk"


def test_a_fix_date_that_has_passed_is_overdue_and_its_owner_is_asked(atlas):
    atlas.take(bug(fix_by=MARCH_12, owner="viewer"))
    atlas.now += 9 * DAY
    assert atlas.forecast() == (date(2027, 3, 17), ("The bug HW-1 was due on 12 Mar 2027",))
    assert outlook(atlas.assessment(), "dvt").reasons == ("The bug HW-1 was due on 12 Mar 2027",)
    for person in ("viewer", "tpm"):
        assert [each.node for each in overdue_todos(atlas.assessment(), person)] == ["bug:HW-1"]


@pytest.mark.parametrize(
    ("fix_by", "reason"),
    [
        (None, "The bugs A, B have no fix date"),
        (date(2999, 1, 1), "The bugs A, B have no fix date"),
        (date(2020, 1, 1), "The bugs A, B are past their fix dates"),
    ],
)
def test_without_a_usable_date_the_forecast_is_no_earlier_than(atlas, fix_by, reason):
    atlas.take(bug("A", fix_by=fix_by), bug("B", fix_by=fix_by))
    assert atlas.forecast() == (date(2027, 3, 8), (reason,))


def test_a_fix_that_is_due_on_a_sunday_does_not_let_the_gate_close_on_friday(atlas):
    atlas.take(bug(fix_by=date(2027, 3, 14)))
    assert atlas.forecast() == (date(2027, 3, 15), ())


def test_the_gate_waits_for_neither_a_waived_bug_nor_those_that_may_stay_open(start):
    atlas = start(criteria=with_rule(at_most=1))
    atlas.take(bug("A", fix_by=MARCH_12), bug("B", fix_by=MARCH_19), bug("C"))
    assert atlas.forecast() == (MARCH_19, ())
    atlas.waive_bugs("B")
    assert atlas.forecast() == (MARCH_12, ())


def test_a_bug_that_names_a_failure_replaces_its_rework_and_the_rerun_follows(start):
    atlas = start(criteria=[XID | {"rework": "15d", "rerun": "2d"}])
    atlas.check(**dict.fromkeys(NODES, "fail"))
    atlas.take(bug(severity="P3", criterion="xid"))
    assert atlas.forecast() == (date(2027, 3, 26), ())
    atlas.edit(fix_by=MARCH_12)
    assert atlas.forecast() == (date(2027, 3, 16), ())
    atlas.now += 2 * DAY
    atlas.take(bug(severity="P3", criterion="xid", status="Done"))
    assert atlas.forecast() == (date(2027, 3, 11), ())
    atlas.check(**dict.fromkeys(NODES, "pass"))
    atlas.now += DAY
    atlas.check(n1="fail")
    assert atlas.forecast() == (date(2027, 3, 31), ())  # a new failure has no fix: 15 days from the 11th


def test_a_task_may_have_the_id_of_a_bugs_node(start):
    atlas = start(criteria=[BUGS], tasks=[{"id": "bug:HW-1", "estimate": "2d", "phase": "dvt"}])
    atlas.take(bug(fix_by=MARCH_19))
    assert atlas.assessment().path_to("dvt")[0] == "bug:HW-1 (bug)"
    late = apply_scenario(atlas.assessment(), Scenario(late={"bug:HW-1": "18d"}))
    assert (late.path_to("dvt")[0], late.forecast("dvt").date.date()) == ("bug:HW-1", date(2027, 4, 2))


def test_what_if_makes_a_bug_late(atlas):
    atlas.take(bug(fix_by=MARCH_12))
    atlas.now += 2 * DAY
    late = apply_scenario(atlas.assessment(), Scenario(late={"bug:HW-1": "5d"}))
    assert late.forecast("dvt").date.date() == MARCH_19


def test_the_journal_charges_the_bug_with_its_owner_and_their_sentence(atlas):
    atlas.take(bug(fix_by=MARCH_12, owner="viewer"))
    atlas.now += DAY
    atlas.edit(by="viewer", fix_by=MARCH_19)
    atlas.now += 13 * DAY
    charges = [each for step in journal_steps(atlas.context("viewer"), "atlas") for each in step.charges]
    assert [
        (*each.subject[::2], each.subject.cause, each.reason, each.minutes["dvt"] / 480) for each in charges
    ] == [
        ("bug:HW-1", "viewer", "bug", "", 5),
        ("bug:HW-1", "viewer", "bug", "Waiting for a part", 5),
        ("bug:HW-1", "viewer", "not_updated", "", 1),
    ]


def test_p80_follows_the_last_bug_and_an_early_one_is_never_critical(atlas):
    atlas.take(bug("A", fix_by=MARCH_12), bug("B", fix_by=IN_20_DAYS))
    analysis = assess_risk(atlas.assessment(), "dvt")
    assert [(each.task.id, each.criticality) for each in analysis.drivers(5)] == [("bug:B", 1)]
    # It has 21 days left, so its range is 18.9 to 31.5 days, of which P80 is 26.4.
    assert analysis.odds.spread.date(80).date() == date(2027, 4, 13)
