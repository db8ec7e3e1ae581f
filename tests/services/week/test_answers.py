from dataclasses import replace
from datetime import date

import pytest

from npi.model.diagnostics import InputError, NotFound, Refused
from npi.model.plan.calendar import OFFICE_HOURS, WEEKDAYS
from npi.model.plan.duration import Duration
from npi.reports.pack.html import render
from npi.services.auth.permissions import Forbidden
from npi.services.decisions.approvals import NewCondition
from npi.services.decisions.restating import restate
from npi.services.registers.actions import list_actions, raise_action
from npi.services.reviews.diffs import past_week
from npi.services.reviews.packs import draft_pack
from npi.services.state.snapshots import load_snapshot
from npi.services.week.work import my_work
from tests.services.bugs.tracked import IN_20_DAYS, Tracked, bug
from tests.services.decisions.atlas import DAY, XID
from tests.services.week.busy import HIDDEN, Busy, march

BEFORE = {"id": "before", "estimate": "7d", "actual_start": "2027-03-01"}
SHAPES = {
    "started": {"estimate": "10d", "actual_start": "2027-03-01"},
    "overrun": {"estimate": "2d", "actual_start": "2027-03-01"},
    "no start recorded": {"estimate": "10d"},
    "should have ended": {"estimate": "3d"},
    "half done": {"estimate": "10d", "percent_complete": 50},
    "time left": {"estimate": "10d", "actual_start": "2027-03-02", "remaining": "4d"},
    "starts later": {"estimate": "2d", "after": ["before"]},
    "starts at noon": {"estimate": "2d", "after": ["before+4h"]},
    "elapsed": {"estimate": "12ed", "actual_start": "2027-03-01"},
    "elapsed, later": {"estimate": "2ed", "after": ["before"]},
    "own calendar": {"estimate": "12d", "actual_start": "2027-03-01", "calendar": "every-day"},
    "ends with another": {"estimate": "1d", "after": ["before FF+3d"]},
    "typed dates": {"estimate": "2d", "manual": {"start": "2027-03-10", "finish": "2027-03-11"}},
    "milestone": {"kind": "milestone", "after": ["before"]},
    "missed milestone": {
        "kind": "milestone",
        "constraint": {"type": "start_no_earlier_than", "date": "2027-03-03"},
    },
    "pinned milestone": {"kind": "milestone", "constraint": {"type": "must_finish_on", "date": "2027-03-10"}},
}
EVERY_DAY = {"every-day": {"week": dict.fromkeys(WEEKDAYS, OFFICE_HOURS)}}


@pytest.mark.parametrize("updates", [None, "weekly"])
def test_a_task_of_any_shape_ends_on_the_day_that_its_owner_gives(store, updates):
    tasks = [BEFORE, *({"id": name} | shape for name, shape in SHAPES.items())]
    busy = Busy(store, tasks, updates=updates, calendars=EVERY_DAY)
    assert {name for name, *_ in busy.items("lab-lead")} == {"before", *SHAPES}
    for name in SHAPES:
        said = busy.answer("lab-lead", "task", name, "finish_on", march(24), "The lab is shut")
        assert said == f"{name}: will finish on 24 Mar 2027."
    busy.now += DAY
    assert {name: busy.finish(name) for name in SHAPES} == dict.fromkeys(SHAPES, march(24))
    busy.answer("lab-lead", "task", "before", "done")
    busy.now += 7 * DAY
    later = SHAPES.keys() - {"starts later", "starts at noon", "elapsed, later"}  # they have not started
    assert {name: busy.finish(name) for name in later} == dict.fromkeys(later, march(24))


def test_on_plan_keeps_a_task_that_had_no_start_from_slipping(store):
    busy = Busy(store, [{"id": name, "estimate": "10d"} for name in ("told", "silent")])
    with pytest.raises(Refused, match="is now due on 19 Mar"):
        busy.answer("lab-lead", "task", "told", "on_plan", march(12))
    for _ in range(2):
        busy.answer("lab-lead", "task", "told", "on_plan", march(19))
    assert busy.kinds().count("work_answered") == 1
    busy.now += 2 * DAY
    assert (busy.finish("told"), busy.finish("silent")) == (march(19), march(23))


def test_confirming_work_that_was_taken_as_finished_moves_nothing(store):
    tasks = [{"id": "a", "estimate": "3d"}, {"id": "b", "estimate": "9d", "after": ["a SS+1d", "a FF"]}]
    busy = Busy(store, tasks, updates="weekly")
    assert busy.work("lab-lead").items[0].answers == ("done", "finish_on")
    assert busy.answer("lab-lead", "task", "a", "done") == "a: done on 3 Mar 2027."
    assert busy.items("lab-lead") == [("b", march(12), False)]


def test_each_person_has_their_own_work_the_overdue_first(busy):
    busy.take(
        bug("HW-1", owner="LAB-Lead", fix_by=IN_20_DAYS), bug("HW-2", owner="assignee"), bug("HW-3", "P3")
    )
    busy.do("tpm", raise_action, "Book the lab", "fitter", march(9))
    assert busy.items("lab-lead") == [
        ("HW-1", IN_20_DAYS, False),
        ("trays", march(10), False),
        ("rack", march(12), False),
        ("cable", march(17), False),
    ]
    assert busy.items("hw-owner") == [("fans", march(5), True)]
    assert busy.items("tpm") == [("HW-2", None, False)]
    assert (busy.items("viewer"), busy.work("stranger")) == ([], None)
    busy.now += 7 * DAY
    assert busy.items("fitter") == [("1", march(9), True)]
    assert busy.items("lab-lead")[:2] == [("trays", march(10), True), ("rack", None, True)]
    assert [busy.work(name).todos for name in ("lab-lead", "hw-owner")] == [[], []]


def test_the_sentence_is_on_the_item_in_the_journal_and_in_the_pack(busy):
    busy.take()
    busy.answer("lab-lead", "task", "rack", "finish_on", march(19), "The floor needs <b>steel</b>")
    rack = next(item for item in busy.work("lab-lead").items if item.id == "rack")
    assert (rack.due, rack.update.by, rack.update.sentence) == (
        march(19),
        "lab-lead",
        "The floor needs <b>steel</b>",
    )
    (share,) = past_week(busy.context("viewer"), busy.id).account.shares
    assert (share.subject.id, share.days, share.reasons) == ("rack", 5, ("The floor needs <b>steel</b>",))
    assert b"The floor needs &lt;b&gt;steel" in render(draft_pack(busy.context("viewer"), busy.id, "dvt"))


def test_each_kind_of_work_takes_its_answers(busy):
    busy.take()
    condition = busy.approve("ads", conditions=[NewCondition("Runbook", "lab-lead", march(15))]).number + 1
    assert [todo.kind for todo in busy.work("ads-lead").todos] == ["condition"]
    assert "until Ads closes it" in busy.answer("lab-lead", "condition", str(condition), "done")
    assert not busy.evaluation().conditions[0].closed
    assert busy.work("lab-lead").todos == []

    busy.take(bug(owner="lab-lead", fix_by=IN_20_DAYS))
    assert "until its tracker closes it" in busy.answer("lab-lead", "bug", "HW-1", "done")
    assert (busy.states(), busy.register().open[0].bug.fix_by) == ({"HW-1": "blocking"}, march(8))

    busy.do("tpm", raise_action, "Book the lab", "Lab-Lead", march(9))
    busy.answer("lab-lead", "action", "1", "finish_on", march(11), "They are shut")
    busy.answer("lab-lead", "action", "1", "done")
    ((action,), _) = busy.do("viewer", list_actions)
    assert (action.terms.due, action.terms.open) == (march(11), False)

    busy.answer("hw-owner", "delivery", "fans", "finish_on", march(12), "Customs")
    busy.answer("lab-lead", "delivery", "trays", "done")
    assert (busy.finish("fans"), busy.assessment().schedule.task("trays").finished) == (march(12), True)


def test_a_day_off_is_answered_with_the_day_on_which_it_ends(busy):
    said = busy.answer("lab-lead", "task", "rack", "finish_on", march(21), "Late")
    assert "It is forecast to end on 19 Mar 2027" in said


def test_a_bad_answer_is_refused_and_records_nothing(busy):
    busy.take(bug(owner="hw-owner"))
    before = busy.kinds()
    for by, given, error, words in (
        ("lab-lead", ("task", "rack", "finish_on", march(19), " "), InputError, "sentence is empty"),
        ("lab-lead", ("task", "rack", "finish_on", None, "Why"), InputError, "day is missing"),
        ("lab-lead", ("task", "rack", "finish_on", march(5), "Why"), InputError, "has passed"),
        ("lab-lead", ("task", "rack", "finish_on", date(2207, 3, 5), "Why"), InputError, "10 years"),
        ("lab-lead", ("task", "rack", "done", march(9)), InputError, "in the future"),
        ("lab-lead", ("task", "rack", "done", date(2027, 2, 1)), InputError, "before it starts"),
        ("lab-lead", ("task", "cable", "finish_on", march(10), "Why"), InputError, "go on from 15 Mar"),
        ("lab-lead", ("task", "gate:dvt", "done"), NotFound, "gate:dvt"),
        ("lab-lead", ("task", "trays", "done"), Refused, "is a delivery"),
        ("hw-owner", ("delivery", "fans", "on_plan"), Refused, "no date that still stands"),
        ("lab-lead", ("bug", "HW-1", "done"), Forbidden, "someone else's bug"),
        ("viewer", ("task", "rack", "on_plan"), Forbidden, "not viewer"),
    ):
        with pytest.raises(error, match=words):
            busy.answer(by, *given)
    assert busy.kinds() == before


def test_a_trackers_assignee_gets_their_bugs_and_no_sight_of_the_program(busy):
    busy.take(
        bug(owner="Assignee", fix_by=IN_20_DAYS), bug("HW-2", title="Secret"), bug("HW-3", owner="vendor")
    )
    busy.edit(reason="Secret remark")
    assert busy.items("assignee") == [("HW-1", IN_20_DAYS, False)]
    said = busy.answer("assignee", "bug", "HW-1", "finish_on", date(2027, 4, 9), "A respin")
    assert busy.register().find("HW-1").bug.fix_by == date(2027, 4, 9)
    assert not HIDDEN.search(said + repr(busy.work("assignee")))
    with pytest.raises(NotFound, match="program"):
        load_snapshot(busy.context("assignee"), busy.id)
    for by, *given in (
        ("assignee", "bug", "HW-2"),
        ("assignee", "task", "rack"),
        ("assignee", "delivery", "trays"),
        ("vendor", "bug", "HW-3"),
        ("vendor", "delivery", "fans"),
    ):
        with pytest.raises(NotFound) as refusal:
            busy.answer(by, *given, "done")
        assert not HIDDEN.search(str(refusal.value))
    context = busy.context("assignee")
    assert my_work(replace(context, caller=replace(context.caller, program="other"))) == []
    busy.take(bug(owner="Assignee", status="Closed"))
    assert busy.work("assignee") is None


def test_a_supplier_gives_dates_and_no_arrival(busy):
    assert [(item.id, item.answers) for item in busy.work("vendor").items] == [
        ("trays", ("on_plan", "finish_on"))
    ]
    busy.answer("vendor", "delivery", "trays", "finish_on", march(12), "No glue")
    busy.answer("lab-lead", "delivery", "trays", "on_plan", sentence="Secret doubt")
    assert busy.work("vendor").items[0].update.sentence == "No glue"
    with pytest.raises(Forbidden, match="Only those who receive"):
        busy.answer("vendor", "delivery", "trays", "done")


def test_a_rework_that_a_dated_bug_replaces_cannot_be_restated(store):
    atlas = Tracked(store, criteria=[XID | {"rework": "5d"}])
    atlas.check(n1="fail")
    atlas.take(bug(criterion="xid"))
    atlas.do("hw-owner", restate, "xid", Duration(3))
    atlas.edit(fix_by=IN_20_DAYS)
    with pytest.raises(Refused, match="The fix date of HW-1 sets when"):
        atlas.do("hw-owner", restate, "xid", Duration(4))
