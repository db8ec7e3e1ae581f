from datetime import timedelta

import pytest

from npi.model.diagnostics import NotFound
from npi.services.evidence import overview, raw
from npi.services.state.context import Caller, Context
from npi.services.state.snapshots import load_snapshot
from npi.services.state.transaction import read_program
from tests.gating.lab import NOW, Lab, ago, check, passes, value

RULE = {"kind": "all_pass", "check": "diag", "max_age": "1d"}
BAR = {"kind": "threshold", "metric": "bw", "at_least": 360, "unit": "GB/s"}


@pytest.fixture
def fleet(any_store):
    return Lab(any_store, RULE, "n[1-5]", {"build": {"firmware": "2"}}).add(
        *passes("n1"),
        check("fail", "N2.lab", 2, message="Xid 79"),
        check("error", "n3", 3),
        check("pass", "x9", 4),
        check("pass", "n1", 5, build="firmware=1"),
        check("pass", "n4", 3000),
        value(400, "n[1-2]", 6),
        value(400, "n10", 6),
    )


def test_each_node_has_a_state_for_the_heat_map(fleet):
    states = overview.criterion_nodes(fleet.context, fleet.id, "c")
    assert [each[:3] for each in states] == [
        ("n1", "pass", ""),
        ("n2", "fail", "Xid 79"),
        ("n3", "unusable", "error"),
        ("n4", "stale", ""),
        ("n5", "silent", ""),
        ("x9", "off_roster", ""),
    ]


def test_a_criterions_records_come_newest_first_and_say_why_they_do_not_count(fleet):
    found = raw.criterion_records(fleet.context, fleet.id, "c")
    assert [each.left_out for each in found] == [
        "",
        "",
        "",
        "off the roster",
        "from another build",
        "too old",
    ]
    assert [each.result.node for each in raw.criterion_records(fleet.context, fleet.id, "c", limit=2)] == [
        "n1",
        "N2.lab",
    ]


def test_a_nodes_records_include_the_runs_that_it_shared(fleet):
    assert [each.result.node for each in raw.node_records(fleet.context, fleet.id, "n2")] == [
        "N2.lab",
        "n[1-2]",
    ]
    assert [each.result.time for each in raw.node_records(fleet.context, fleet.id, "n1", as_of=ago(2))] == [
        ago(5),
        ago(6),
    ]


def test_names_tell_which_criteria_read_them(fleet):
    found = [(*each.subject, each.criteria) for each in overview.names(fleet.context, fleet.id)]
    assert found == [("check", "diag", ("c",)), ("metric", "bw", ())]


def test_someone_with_no_role_sees_no_evidence(store):
    program = Lab(store, RULE).add(*passes("n1"))
    with pytest.raises(NotFound):
        raw.node_records(Context(store, Caller("api", "stranger")), program.id, "n1")


def test_a_thinned_trend_keeps_its_dips_and_its_bar(any_store):
    results = [value(100 if n == 333 else 400, hours=1 + n / 10) for n in range(1000)]
    runs = Lab(any_store, BAR).add(
        *results, value(0.5, hours=50, unit="TB/s"), value(1, hours=9, status="error")
    )
    trend = overview.criterion_trend(runs.context, runs.id, "c", max_points=20)
    assert (trend.name, trend.unit, trend.at_least) == ("bw", "GB/s", 360)
    assert 15 <= len(trend.points) <= 20
    assert (min(p.lowest for p in trend.points), max(p.highest for p in trend.points)) == (100, 500)
    assert sum(sum(point.statuses.values()) for point in trend.points) == 1002


def test_the_trend_of_a_check_counts_its_statuses(store):
    program = Lab(store, RULE).add(*passes("n1", "n2", hours=40), check("fail", "n3", 40), *passes("n3"))
    points = overview.criterion_trend(program.context, program.id, "c").points
    assert [(point.time, point.statuses) for point in points] == [
        (ago(40), {"pass": 2, "fail": 1}),
        (ago(1), {"pass": 1}),
    ]


def test_a_met_criterion_says_when_it_lapses(store):
    node = Lab(store, RULE, "n1")
    before = load_snapshot(node.context, node.id).assessment.evaluation.verdicts["c"]
    after = load_snapshot(node.add(*passes("n1")).context, node.id).assessment.evaluation.verdicts["c"]
    assert (before.lapses, after.lapses) == (None, NOW + timedelta(hours=23))


def test_the_first_workload_result_is_neither_a_health_check_nor_a_crash_nor_any_slurm_job(store):
    program = Lab(store, RULE).add(
        value(1, hours=9, workload="ranker"),
        check("pass", hours=7),
        check("pass", hours=6, name="slurm job", workload="hostname"),
        value(None, hours=5, workload="ranker", status="fail"),
        value(2, hours=4, workload="ranker"),
        value(3, hours=3, group="ads"),
    )
    with read_program(program.context, program.id) as records:
        assert overview.first_workload_result(records, ago(8)).value == 2
        assert overview.first_workload_result(records, ago(1)) is None
