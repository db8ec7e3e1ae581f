import pytest

from npi.gating.gates.evaluation import without_evidence
from npi.model.plan.tasks import with_inherited_placement
from npi.model.program.program import Program
from npi.readiness.assessment import assess
from npi.readiness.playbook.audits import audit_playbook
from tests.schedule.levelling.plans import START, delivery, march, task

BRINGUP = task("bringup", "10d", phase="dvt", axis="hardware")
TAPEOUT = task("tapeout", "0d", 0, "bringup", kind="tapeout", phase="dvt")


def audits(*tasks, **more):
    axes = [{"id": name} for name in ("hardware", "tooling", "workloads")]
    fields = {"id": "atlas", "start": START, "phases": ["por", "dvt", "pvt"], "axes": axes, "tasks": tasks}
    program = Program.model_validate(fields | more)
    program = program.model_copy(update={"tasks": with_inherited_placement(program.tasks)})
    return {audit.id: audit for audit in audit_playbook(assess(program, without_evidence(program), None))}


def stakes(audit):
    return {finding.subject: finding.days for finding in audit.findings}


def test_with_nothing_to_look_at_no_audit_is_clear():
    assert {audit.state for audit in audits(task("A", "1d")).values()} == {"not_checked"}


@pytest.mark.parametrize(
    ("marks", "flagged"),
    [
        ({"phase": "pvt", "tags": ["Enablement"]}, True),
        ({"phase": "pvt", "axis": "tooling"}, True),
        ({"phase": "pvt", "axis": "tooling", "tags": ["validation"]}, False),
        ({"phase": "pvt", "axis": "hardware"}, False),
        ({"parent": "pvt-tools"}, True),
        ({"tags": ["tooling"], "after": ["bringup"], "estimate": "20d"}, True),
        ({"tags": ["tooling"]}, False),
    ],
)
def test_enablement_work_in_pvt_is_flagged(marks, flagged):
    summary = {"id": "pvt-tools", "phase": "pvt", "tags": ["tooling"], "active": "parent" in marks}
    others = (
        BRINGUP,
        task("drivers", "1d", phase="dvt", axis="tooling"),
        task("run", "5d", 0, "gate:dvt", phase="pvt"),
    )
    audit = audits(*others, summary, task("X", "2d") | marks)["clean-pvt"]
    assert (audit.state, list(stakes(audit))) == (("flagged", ["X"]) if flagged else ("clear", []))


def test_unfinished_enablement_work_of_a_closed_dvt_is_carried_into_pvt():
    audit = audits(task("drivers", "1d", phase="dvt", axis="tooling"), exited=["por", "dvt"])["clean-pvt"]
    assert [finding.text for finding in audit.findings] == ["drivers was carried into PVT"]


def test_pvt_work_that_only_a_gate_holds_can_shift_left():
    held = (
        task("tuning", "8d", 0, "gate:dvt", phase="pvt"),
        task("docs", "3d", 0, "axis:hardware:dvt", phase="pvt"),
    )
    audit = audits(BRINGUP, *held)["left-shift"]
    assert stakes(audit) == {"tuning": 5, "docs": 0}
    assert audit.summary.endswith("Together they bring the PVT gate in by 8 working days.")
    assert (
        audit.findings[0].text
        == 'tuning could start on 1 Mar 2027, not 15 Mar 2027, but waits for "DVT gate"'
    )


@pytest.mark.parametrize(
    "held",
    [{"after": ["gate:dvt", "bringup"]}, {"servers": 48}, {"group": "ads"}],
    ids=["logic", "servers", "own run"],
)
def test_pvt_work_that_something_else_holds_cannot_shift_left(held):
    tasks = (
        BRINGUP | {"servers": 48, "priority": 900},
        task("tuning", "8d", 0, "gate:dvt", phase="pvt") | held,
    )
    assert audits(*tasks, servers=[delivery(1, 64)])["left-shift"].state == "clear"


def test_shifting_one_task_of_a_summary_leaves_the_others_waiting():
    summary = {"id": "S", "phase": "pvt", "after": ["gate:dvt"]}
    inside = task("tuning", "8d", parent="S"), task("own-run", "6d", parent="S", group="ads")
    assert stakes(audits(BRINGUP, summary, *inside)["left-shift"]) == {"tuning": 2}


@pytest.mark.parametrize(
    ("after", "expected"),
    [("gate:dvt", {"T": 10}), ("layout", {"T": 10}), ("design", {}), ("axis:hardware:dvt", {})],
)
def test_a_tapeout_that_waits_on_a_gate_is_flagged_with_its_cost(after, expected):
    before = task("layout", "2d", 0, "gate:dvt"), task("design", "2d", 0, "gate:por")
    audit = audits(BRINGUP, *before, task("T", "0d", 0, after, kind="tapeout"))["decoupled-tapeouts"]
    assert (audit.state, stakes(audit)) == ("flagged" if expected else "clear", expected)


def test_a_past_tapeout_that_waited_on_a_gate_is_still_named():
    done = task("T", "0d", 0, "gate:por", kind="tapeout", actual_finish=march(2))
    audit = audits(done, exited=["por"])["decoupled-tapeouts"]
    assert [finding.text for finding in audit.findings] == ["T waited for the PoR/Design gate"]


@pytest.mark.parametrize("marks", [{"tags": ["performance"]}, {"phase": "dvt", "axis": "workloads"}])
@pytest.mark.parametrize(("days", "expected"), [(10, {}), (13, {"perf": 3})])
def test_performance_validation_after_the_pvt_tapeout_is_flagged(marks, days, expected):
    audit = audits(BRINGUP, TAPEOUT, task("perf", days, **marks))["performance-before-tapeout"]
    assert (audit.state, stakes(audit)) == ("flagged" if expected else "clear", expected)


def test_a_tapeout_named_pvt_outranks_the_last_of_dvt():
    named = task("pvt_boards", "0d", kind="tapeout", constraint={"type": "must_start_on", "date": march(3)})
    audit = audits(BRINGUP, TAPEOUT, named, task("perf", "5d", tags=["performance"]))[
        "performance-before-tapeout"
    ]
    assert stakes(audit) == {"perf": 3}


def test_a_workload_criterion_that_is_due_with_no_estimate_may_land_late():
    rule = {"kind": "threshold", "metric": "tokens", "at_least": 1}
    criteria = [{"id": "speed", "phase": "dvt", "axis": "workloads", "rule": rule}]
    audit = audits(BRINGUP, TAPEOUT, criteria=criteria, exited=["por"])["performance-before-tapeout"]
    assert stakes(audit) == {"criterion:speed": None}


def test_a_group_with_no_dvt_workload_or_no_review_time_is_flagged():
    groups = [{"id": "ads"}, {"id": "feed", "review": "5d"}]
    runs = task("A", "1d", phase="dvt", group="ads"), task("B", "1d", phase="pvt", group="feed")
    found = audits(*runs, product_groups=groups)
    assert (list(stakes(found["dvt-workloads"])), list(stakes(found["review-time"]))) == (["feed"], ["ads"])
