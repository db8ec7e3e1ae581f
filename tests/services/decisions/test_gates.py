from datetime import date

import pytest

from npi.model.diagnostics import Refused
from npi.readiness.assessment import gate_flags
from npi.services.auth.permissions import Forbidden
from npi.services.decisions.approvals import NewCondition
from npi.services.decisions.exits import reopen
from npi.services.state.snapshots import load_snapshot
from tests.services.decisions.atlas import DAY, NEXT_WEEK, NODES, XID

TASKS = [
    {"id": "docs", "phase": "dvt", "axis": "hardware", "estimate": "2d"},
    {"id": "probe", "name": "Debug probe", "phase": "dvt", "axis": "tooling", "estimate": "3d"},
    {"id": "retest", "phase": "dvt", "axis": "tooling", "estimate": "1d", "tags": ["validation"]},
    {"id": "done", "phase": "dvt", "axis": "tooling", "estimate": "1d", "percent_complete": 100},
]


def finish_pvt(atlas):
    atlas.check("soak", **dict.fromkeys(NODES, "pass"))
    for group in ("ads", "feed"):
        atlas.approve(group, "pvt")


def test_a_gate_goes_from_blocked_to_exited_and_any_past_moment_can_be_shown(atlas):
    moments = [atlas.now, atlas.green().now, atlas.ready().now, atlas.exit().time]
    atlas.now += DAY
    states = [atlas.gate(as_of=moment).state for moment in moments]
    assert states == ["blocked", "awaiting_signoff", "ready", "exited"]
    assert [atlas.gate(as_of=date(2027, 3, day)).state for day in (1, 8)] == ["blocked", "exited"]


def test_the_past_is_judged_by_the_criteria_of_its_day(atlas):
    before = atlas.ready().now
    atlas.revise(criteria=[XID, XID | {"id": "ecc", "rule": {"kind": "all_pass", "check": "ecc"}}])
    assert (atlas.gate(as_of=before).state, atlas.gate().state) == ("ready", "blocked")


def test_a_gate_is_blocked_until_the_one_before_has_exited(atlas):
    finish_pvt(atlas.ready())
    with pytest.raises(Refused, match="DVT has not exited"):
        atlas.exit("pvt")
    atlas.exit()
    assert atlas.gate("pvt").state == "ready"


def test_a_signoff_gate_with_no_criteria_is_blocked(start):
    atlas = start(criteria=[]).ready()
    assert [blocker.text for blocker in atlas.gate().blockers] == [
        "DVT asks for sign-off but has no criteria"
    ]


def test_a_finished_test_task_is_not_a_met_criterion(start):
    atlas = start(tasks=TASKS[-1:], criteria=[XID | {"after": ["done"]}])
    assert (atlas.state(), atlas.gate().state) == ("missing", "blocked")


@pytest.mark.parametrize("person", ["ads-lead", "hw-owner", "admin"])
def test_only_a_tpm_records_an_exit(atlas, person):
    with pytest.raises(Forbidden):
        atlas.ready().exit(by=person)


def test_a_stale_approval_keeps_the_gate_from_exiting(atlas):
    atlas.ready().measure(1)
    atlas.measure(400)
    with pytest.raises(Refused, match="Ads must approve again"):
        atlas.exit()


def test_every_blocker_names_a_node_of_the_graph(atlas):
    atlas.green().approve("ads", conditions=[NewCondition("Runbook", "tpm", NEXT_WEEK)])
    atlas.veto("feed", "pvt")
    assessment = load_snapshot(atlas.context("tpm"), "atlas").assessment
    nodes = [blocker.node for gate in assessment.evaluation.gates for blocker in gate.blockers]
    assert len(nodes) == 5
    assert set(nodes) <= {task.id for task in assessment.graph.plan.tasks}


def test_unfinished_tasks_are_carried_over_by_name_and_enablement_into_pvt_is_flagged(start):
    atlas = start(tasks=TASKS).ready()
    atlas.exit()
    assert atlas.gate().carried_over == ("docs", "probe", "retest")
    (flag,) = gate_flags(load_snapshot(atlas.context("tpm"), "atlas").assessment, "pvt")
    assert flag.text == "Enablement or tooling work was carried into PVT: Debug probe"


def test_an_exit_is_history_and_a_regression_flags_the_next_gate(atlas):
    atlas.ready().exit()
    atlas.check(n3="fail")
    assert (atlas.gate().state, atlas.groups()["ads"]) == ("exited", "approved")
    (flag,) = atlas.gate("pvt").flags
    assert (flag.kind, flag.node) == ("regression", "criterion:xid")
    with pytest.raises(Refused, match="already exited"):
        atlas.veto("ads")


def test_a_regression_after_the_last_exit_is_flagged_on_the_last_gate(atlas):
    finish_pvt(atlas.ready())
    atlas.exit(), atlas.exit("pvt"), atlas.check(n3="fail")
    assert [flag.kind for flag in atlas.gate("pvt").flags] == ["regression"]


def test_reopening_is_a_recorded_act_that_asks_for_every_sign_off_again(atlas):
    atlas.ready().exit()
    with pytest.raises(Forbidden):
        atlas.do("ads-lead", reopen, "dvt", "Boards crack")
    atlas.do("tpm", reopen, "dvt", "Boards crack")
    assert atlas.kinds()[-3:] == ["reopened", "went_stale", "went_stale"]
    assert (atlas.gate().state, atlas.why("ads")) == ("awaiting_signoff", "the gate was reopened")
    atlas.ready().exit()


def test_gates_reopen_in_reverse_order(atlas):
    finish_pvt(atlas.ready())
    atlas.exit(), atlas.exit("pvt")
    with pytest.raises(Refused, match="reopen PVT first"):
        atlas.do("tpm", reopen, "dvt", "Boards crack")


def test_phases_declared_at_the_first_load_are_not_judged_until_reopened(start):
    atlas = start(exited=["dvt"])
    atlas.check(n1="fail")
    assert (atlas.gate().declared, atlas.gate("pvt").flags) == (True, ())
    atlas.do("tpm", reopen, "dvt", "It never closed")
    atlas.revise(name="Atlas")
    assert atlas.gate().state == "blocked"
