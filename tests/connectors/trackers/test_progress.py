"""Jira keeps tasks' progress current."""

import json
from datetime import date

import pytest

from npi.model.plan.edits import TaskEdit
from npi.services.plans.task_edits import edit_tasks
from npi.services.state.snapshots import load_snapshot
from npi.services.state.transaction import read_program
from tests.connectors.trackers.stand_ins import Issue
from tests.support.people import load_program, person

HOUR = 3600
STARTED = (("2027-02-25T10:00", "Selected"), ("2027-03-03T02:00", "In Progress"))
FINISHED = (*STARTED, ("2027-03-05T20:00", "Shipped"))
PROGRAM = """
id: atlas
start: 2027-03-01
timezone: America/Los_Angeles
phases: [dvt]
tpms: [tpm]
tasks:
  - {id: PLAT-1, phase: dvt, estimate: 5d}
  - {id: soak, phase: dvt, estimate: 5d, tags: [PLAT-2]}
  - {id: own, phase: dvt, estimate: 1d}
"""


def working(number, hours, moves=STARTED):
    more = {"timeoriginalestimate": 40 * HOUR, "timeestimate": hours * HOUR}
    return Issue(number, status="In Progress", moves=moves, more=more)


def connect(atlas, jira, program=PROGRAM, **keys):
    source = jira.source | {"id": "plan", "reads": "progress"} | keys
    load_program(atlas.context.store, f"{program}sources: {json.dumps([source])}\n")


def state(atlas):
    with read_program(atlas.context, "atlas") as tx:
        fields = ("actual_start", "actual_finish", "remaining")
        return {t.id: tuple(getattr(t, f) and str(getattr(t, f)) for f in fields) for t in tx.program.tasks}


def revision(atlas):
    return load_snapshot(atlas.context, "atlas").revision


def edit(atlas, task, **fields):
    edit_tasks(
        person(atlas.context.store, "tpm"), "atlas", revision(atlas), [TaskEdit(id=task, fields=fields)]
    )


@pytest.fixture
def cloud(atlas, start_tracker):
    jira = start_tracker("jira_cloud")
    jira.add(working(1, 16), Issue(2))
    connect(atlas, jira)
    assert atlas.counts() == (1, 1, 0)
    return jira


def test_status_time_left_and_dates_reach_the_tasks_and_the_gate(atlas, jira):
    jira.add(working(1, 160), Issue(2, status="Shipped", moves=FINISHED), Issue(3))
    connect(atlas, jira)
    synced = atlas.sync()
    assert state(atlas) == {  # the days are the program's, eight hours behind
        "PLAT-1": ("2027-03-02", None, "20d"),
        "soak": ("2027-03-02", "2027-03-05", None),
        "own": (None, None, None),
    }
    assert [str(each) for each in synced.diagnostics] == ["note: Issues that no task follows: PLAT-3."]
    assert load_snapshot(atlas.context, "atlas").assessment.forecast("dvt").date.date() == date(2027, 4, 2)
    assert (atlas.counts(), revision(atlas)) == ((0, 2, 0), 2)


def test_finishing_and_reopening_are_followed(atlas, cloud):
    cloud.add(Issue(1, status="Shipped", moves=FINISHED))
    atlas.counts()
    assert state(atlas)["PLAT-1"] == ("2027-03-02", "2027-03-05", None)
    cloud.add(working(1, 40, (*FINISHED, ("2027-03-08T09:00", "In Progress"))))
    atlas.counts()
    assert state(atlas)["PLAT-1"] == ("2027-03-02", None, None)  # 40 h only repeats the estimate


def test_an_edit_stays_and_a_clash_is_reported_until_the_two_agree(atlas, cloud):
    edit(atlas, "PLAT-1", remaining="9d")
    assert atlas.counts() == (0, 2, 0)
    cloud.add(working(1, 8), working(2, 24))
    assert atlas.counts() == (1, 0, 1)
    assert atlas.counts() == (0, 1, 1)
    assert 'The remaining of "PLAT-1" was edited to 9d, and PLAT-1 gives 1d' in atlas.health.last_error
    assert [each[2] for each in state(atlas).values()] == ["9d", "3d", None]
    edit(atlas, "PLAT-1", remaining="1d")
    assert atlas.counts() == (0, 2, 0)
    cloud.add(working(1, 4))
    assert atlas.counts() == (1, 1, 0)
    assert state(atlas)["PLAT-1"][2] == "0.5d"


def test_a_first_sync_updates_what_a_file_gave_but_not_what_a_person_typed(atlas, start_tracker):
    jira = start_tracker("jira_dc")
    jira.add(working(1, 16), working(2, 16))
    connect(atlas, jira, PROGRAM.replace("5d}", "5d, remaining: 4d, actual_start: 2027-03-02T14:00}"))
    edit(atlas, "soak", actual_start="2027-03-01")
    assert atlas.sync().rejected == 1
    assert state(atlas)["PLAT-1"] == ("2027-03-02 14:00:00", None, "2d")
    assert state(atlas)["soak"] == ("2027-03-01", None, "2d")


def test_dates_that_would_not_hold_together_leave_that_task_alone(atlas, cloud):
    edit(atlas, "PLAT-1", actual_start="2027-03-08")
    cloud.add(Issue(1, status="Shipped", moves=FINISHED), working(2, 8))
    assert atlas.counts() == (1, 0, 1)
    assert '"PLAT-1": It finishes on 2027-03-05, before it starts' in atlas.health.last_error
    assert state(atlas)["PLAT-1"] == ("2027-03-08", None, "2d")


def test_a_moved_issue_is_followed_and_a_vanished_one_changes_nothing(atlas, cloud):
    cloud.add(working(1, 8))
    cloud.issues[1].moved = True
    assert atlas.counts() == (1, 1, 0)
    before = state(atlas)
    assert before["PLAT-1"][2] == "1d"
    del cloud.issues[1]
    assert "No longer in the query, so left as they are: PLAT-1" in str(atlas.sync().diagnostics[0])
    assert state(atlas) == before


def test_no_fault_changes_a_task(atlas, cloud):
    before = state(atlas)
    cloud.add(Issue(1, status="Shipped", moves=FINISHED), Issue(3))
    cloud.trouble = lambda path, query: cloud.is_later_page(query) and (503, {}, b"")
    assert "503" in atlas.failure()
    cloud.trouble, cloud.alive = lambda *_: None, False
    assert "401" in atlas.failure()
    assert state(atlas) == before


def test_prefixed_ids_match_and_summaries_and_tasks_of_two_issues_follow_nothing(atlas, start_tracker):
    jira = start_tracker("jira_cloud")
    jira.add(*(working(number, 8) for number in (1, 2, 3)))
    program = PROGRAM.replace("id: PLAT-1,", "id: fw/PLAT-1, parent: epic,").replace(
        "[PLAT-2]", "[PLAT-1, PLAT-2]"
    )
    connect(atlas, jira, program + "  - {id: epic, tags: [PLAT-3]}\n", prefix="fw/")
    assert "several issues, and so follow none: soak" in str(atlas.sync().diagnostics[0])
    assert [name for name, progress in state(atlas).items() if any(progress)] == ["fw/PLAT-1"]


def test_a_source_that_matches_no_task_fails(atlas, start_tracker):
    jira = start_tracker("jira_cloud")
    jira.add(Issue(8))
    connect(atlas, jira)
    assert atlas.failure().startswith("No task matches any of 1 issue.")


def test_a_history_that_is_cut_short_does_not_move_the_start(atlas, cloud):
    def cut_short(body):
        body["issues"][0]["changelog"]["total"] = 150
        return body

    cloud.add(working(1, 16, [("2027-03-07T20:00", "In Progress")]))
    cloud.alter = cut_short
    assert (atlas.counts(), state(atlas)["PLAT-1"][0]) == ((0, 2, 0), "2027-03-02")


def test_a_task_that_was_finished_by_hand_stays_so_with_a_warning(atlas, cloud):
    edit(atlas, "PLAT-1", actual_finish="2027-03-05")
    assert "Finished in npi, though PLAT-1 is not done" in atlas.sync().diagnostics[0].message
    assert state(atlas)["PLAT-1"][1] == "2027-03-05"
