"""Evidence follows the serial."""

from dataclasses import replace

import pytest

from npi.model.evidence.vocabulary import KERNEL_LOG_SPAN
from npi.services.auth.permissions import Forbidden
from npi.services.decisions.confirmations import confirm, reject
from npi.services.decisions.evidence import carry_forward
from npi.services.decisions.waivers import request_waiver
from npi.services.evidence.raw import criterion_records
from tests.gating.lab import ago, check, passes, value

DIAG = {"kind": "all_pass", "check": "diag"}
SOAK = {"kind": "soak", "check": "diag", "hours": 72}
THREE = [("A", "n1", 500), ("B", "n2", 500), ("C", "n3", 500)]
VERSIONS = "serial,node,from,bmc"
STATES = "serial,node,from,state"
BOTH_ROSTERS = pytest.mark.parametrize("roster", ["n[1-3]", None])


def of(serial, status="pass", node=None, hours=1, **more):
    return check(status, node, hours, labels={"serial": serial}, **more)


def run(node, hours, length, status="pass"):
    return check(status, node, hours, value=length, unit="h", job=f"{node} {hours}")


def seen(verdict):
    return verdict.state, verdict.failing, verdict.silent


@BOTH_ROSTERS
@pytest.mark.parametrize(
    ("rule", "result"),
    [
        (DIAG, lambda node, hours: check("pass", node, hours)),
        (SOAK, lambda node, hours: run(node, hours, 80)),
        ({"kind": "pass_rate", "check": "diag", "at_least": "90%"}, lambda n, h: check("pass", n, h)),
        ({"kind": "event_rate", "check": "diag"}, lambda node, hours: check("pass", node, hours)),
        ({"kind": "availability", "check": "diag", "at_least": "9%"}, lambda n, h: check("pass", n, h)),
        ({"kind": "threshold", "metric": "bw", "at_least": 1, "per": "node"}, lambda n, h: value(2, n, h)),
        (
            {"kind": "threshold", "metric": "bw", "at_least": 1, "per": "node", "statistic": "p50"},
            lambda node, hours: value(2, node, hours),
        ),
        ({"kind": "link_flaps"}, lambda n, h: value(60, n, h, name=KERNEL_LOG_SPAN, unit="s")),
    ],
)
def test_a_new_tray_has_none_of_the_old_ones_results(lab, roster, rule, result):
    it = lab(rule, roster).units(*THREE).add(*(result(node, 200) for node in ("n1", "n2", "n3")))
    assert it.verdict().state == "met"
    assert seen(it.units(("D", "n2", 100)).verdict()) == ("missing", (), ("n2",))
    assert it.imported.request is None
    assert it.verdict(moment=ago(150)).state == "met"
    assert it.after(result("n1", 1), result("n2", 1), result("n3", 1)).state == "met"


def test_one_pass_for_many_nodes_is_marked_as_hiding_a_failure_across_a_swap(lab):
    it = lab(DIAG).units(*THREE, ("D", "n2", 100))
    verdict = it.after(check("pass", "n[1-3]", 200), check("fail", "n1", 50), check("pass", "n[1-3]", 1))
    assert (verdict.state, verdict.typed_in.nodes) == ("met", "n[1-3]")


def test_a_swapped_out_unit_is_no_peer_for_outliers(lab):
    it = lab({"kind": "outliers", "metric": "bw"}).units(*THREE, ("D", "n2", 100))
    it.add(value(100, "n1"), value(100, "n3"), value(10, "n2", 200))
    assert seen(it.verdict()) == ("missing", (), ("n2",))
    assert it.after(value(100, "n2")).state == "met"


def test_soak_hours_start_again_even_within_a_run_on_several_nodes(lab):
    it = lab(SOAK).units(*THREE).add(run("n[1-3]", 110, 80)).units(("D", "n2", 100))
    verdict = it.after(run("n[1-3]", 40, 80))
    assert seen(verdict) == ("missing", (), ("n2",))
    assert "only 60 h of 72 h" in verdict.summary
    assert it.after(run("n[1-3]", 20, 12)).state == "met"


def test_a_unit_that_moves_takes_its_passes_and_failures_along(lab):
    it = lab(DIAG, None).units(*THREE).add(*passes("n1", "n3", hours=9), check("fail", "n2", 9))
    it.units(("A", "n7", 5), ("B", "n1", 5))
    assert it.imported.request is None
    assert seen(it.verdict()) == ("failed", ("n1",), ())
    assert it.after(check("pass", "n2")).state == "failed"
    assert it.after(check("pass", "N1.lab.example")).state == "met"
    records = criterion_records(it.context, it.id, "c", "n7")
    assert [each.result.node for each in records] == ["n1"]


def test_soak_hours_add_up_across_a_move(lab):
    it = lab(SOAK, None).units(("A", "n1", 500), ("A", "n9", 50))
    assert it.after(run("n1", 60, 40), run("n9", 1, 40)).state == "met"


@BOTH_ROSTERS
def test_results_that_name_only_a_serial_count_even_from_before_it_arrived(lab, roster):
    it = lab(DIAG, roster).units(("0017", "n1", 9), ("b", "n2", 9), ("C", "n3", 9))
    assert seen(it.after(of("17", hours=99), of("B", hours=99), of("C", "fail", hours=99))) == (
        "failed",
        ("n3",),
        (),
    )
    assert it.after(check("pass", "n3")).state == "met"


def test_a_serial_outweighs_the_node_beside_it(lab):
    it = lab(DIAG).units(*THREE)
    assert seen(it.after(of("A", node="bench"), of("B", node="n3"))) == ("missing", (), ("n3",))


def test_a_serial_that_the_table_lacks_keeps_its_node_from_passing(lab):
    it = lab(DIAG).units(*THREE).add(*passes("n1", "n2", "n3", hours=9))
    verdict = it.after(of("X", node="n2"))
    assert seen(verdict) == ("missing", (), ("n2",))
    assert "n2 reports the serial X, which is not in the units table" in verdict.summary
    assert it.units(("X", "n2", 2)).verdict().state == "met"


def test_with_no_table_each_serial_is_a_unit_of_its_own(lab):
    assert seen(lab(DIAG, None).after(of("A", "fail", hours=2), of("B"))) == ("failed", ("A",), ())


def test_a_first_table_with_no_dates_keeps_the_results_so_far(lab):
    it = lab(DIAG).add(*passes("n1", "n2", "n3"))
    assert it.units(*(row[:2] for row in THREE), header="serial,node").verdict().state == "met"


def test_results_from_before_a_dated_first_row_are_another_units(lab):
    it = lab(DIAG).add(*passes("n1", "n2", "n3", hours=9))
    assert seen(it.units(*THREE[:2], ("C", "n3", 5)).verdict()) == ("missing", (), ("n3",))


def test_a_change_of_version_outdates_only_those_units(lab):
    it = lab(DIAG, None, {"build": {"bmc": "0.9"}})
    it.units(*((f"S{n}", f"t{n:02}", 99, "") for n in range(72)), header=VERSIONS)
    it.add(check("pass", "t[00-71]", 9)).units(
        *((f"S{n}", f"t{n:02}", 5, "1.0") for n in range(18)), header=VERSIONS
    )
    verdict = it.verdict()
    assert (verdict.state, len(verdict.silent)) == ("stale", 18)
    assert verdict.summary.startswith("54 of 72 nodes pass")
    assert it.after(check("pass", "t[00-17]", build="BMC=1.0")).state == "met"


def test_a_criterion_ignores_the_components_that_it_does_not_depend_on(lab):
    it = lab(SOAK, program={"build": {"bmc": "0.9", "board": "C"}}, depends_on=["board"])
    assert (
        it.units(("A", "n1", 500, ""), ("A", "n1", 40, "1.0"), header=VERSIONS)
        .after(run("n[1-3]", 1, 80))
        .state
        == "met"
    )


def test_a_run_as_a_whole_is_outdated_by_a_change_to_any_of_its_units(lab):
    it = lab({"kind": "threshold", "metric": "bw", "at_least": 1}).units(*THREE).add(value(2, "n[1-3]", 9))
    assert it.verdict().state == "met"
    assert it.units(("A", "n1", 5, "1.0"), header=VERSIONS).verdict().state == "stale"


def test_a_run_on_mixed_versions_is_one_attempt(lab):
    it = lab({"kind": "job_success", "check": "diag", "at_least": "50%"}).add(run("n[1-3]", 9, 1))
    rows = ("A", "n1", 99, "1"), ("B", "n2", 99, "2"), ("C", "n3", 99, "2"), ("C", "n3", 5, "3")
    assert it.units(*rows, header=VERSIONS).verdict().sample.size == 1


def test_a_units_version_outlasts_a_change_of_the_programs_and_can_be_carried_with_it(lab):
    builds = [{"from": "2027-03-08T06:00", "components": {"firmware": "2"}}]
    it = lab(DIAG, program={"build": {"firmware": "1"}, "builds": builds})
    it.units(("A", "n1", 99, "1", ""), ("B", "n2", 99, "", "0.9"), header="serial,node,from,firmware,bmc")
    assert seen(it.after(*passes("n1", "n2", "n3", hours=9))) == ("stale", (), ("n2", "n3"))
    carry_forward(it.person("tpm"), it.id, "c", "Only the fan curve changed")
    assert it.verdict().state == "met"


@pytest.mark.parametrize("status", ["fail", "pass"])
def test_nodes_whose_newest_result_names_another_build_do_not_pass(lab, status):
    it = lab(DIAG, "n[1-4]", {"build": {"firmware": "1.2"}}).add(check("pass", "n[1-4]", 9, build="1.2"))
    verdict = it.after(*(check(status, f"n{n}", 5, build="firmware=1.1") for n in (2, 3, 4)))
    assert not verdict.satisfied
    assert verdict.off_build == verdict.silent == ("n2", "n3", "n4")
    assert "3 nodes are off-build (n2 reports firmware=1.1; also n3, n4)" in verdict.summary
    assert it.after(check("pass", "n[2-4]", build="1.2")).state == "met"


def test_off_build_is_judged_by_each_units_own_versions(lab):
    it = lab(DIAG, program={"build": {"bmc": "0.9"}}).units(("A", "n1", 99, "1.0"), header=VERSIONS)
    assert it.after(check("pass", "n[1-3]", 9), check("pass", "n[1-3]", build="bmc=0.9")).off_build == ("n1",)


def test_with_no_nodes_the_roster_is_the_units_in_service(lab):
    rows = ("A", "n1", 99, "in service"), ("B", "", 99, "in service"), ("C", "n3", 99, "spare")
    it = lab(DIAG, None).units(*rows, header=STATES)
    verdict = it.after(*passes("n1", "n3", "n8"))
    assert (seen(verdict), verdict.off_roster) == (("missing", (), ("B",)), ("n8",))


def test_no_unit_in_service_is_never_met(lab):
    it = lab(DIAG, None).units(("A", "n1", 99, "retired"), header=STATES)
    assert it.after(*passes("n1", "n2")).state == "missing"


def test_a_listed_node_whose_unit_is_out_of_service_is_silent(lab):
    it = lab(DIAG).units(*THREE).add(*passes("n1", "n2", "n3", hours=9))
    assert seen(it.units(("B", "n2", 5, "RMA"), header=STATES).verdict()) == ("missing", (), ("n2",))


@pytest.mark.parametrize("results", [[check("fail", "n2", 9)], []])
def test_taking_a_failing_or_silent_unit_out_of_service_needs_a_second_person(lab, results):
    it = lab(DIAG, None, {"phases": ["dvt"]}).units(*THREE).add(*passes("n1", "n3", hours=9), *results)
    before = seen(it.verdict())
    asked = it.units(("B", "n2", 5, "out of service"), header=STATES).imported.request
    assert seen(it.verdict()) == before
    with pytest.raises(Forbidden, match="second person"):
        confirm(it.person("tpm"), it.id, asked)
    reject(it.person("ads-lead"), it.id, asked, "Find the cause first")
    assert seen(it.verdict()) == before
    confirm(
        it.person("ads-lead"),
        it.id,
        it.units(("B", "n2", 5, "out of service"), header=STATES).imported.request,
    )
    verdict = it.verdict()
    assert (verdict.state, verdict.first_pass.passed, verdict.first_pass.tried) == (
        "met",
        2,
        2 + len(results),
    )


@BOTH_ROSTERS
@pytest.mark.parametrize(
    "rows",
    [
        [[("D", "n2", 5)]],
        [[("D", "n2", 5)], [("B", "", 4)]],
        [[("D", "n2", 10), ("B", "n2", 8)]],  # gives the failure to a unit that was never there
        [[("B", "", 6)], [("D", "n2", 5)]],
    ],
)
def test_one_person_cannot_swap_a_failure_away(lab, roster, rows):
    it = lab(DIAG, roster).units(*THREE).add(*passes("n1", "n3", hours=9), check("fail", "n2", 9))
    for sheet in rows:
        it.units(*sheet)
    assert it.after(check("pass", "n2")).state == "failed"


def test_a_first_table_cannot_leave_a_failing_node_out(lab):
    it = lab(DIAG, None).add(*passes("n1", "n2"), check("fail", "n3")).units(*THREE[:2])
    assert seen(it.verdict()) == ("failed", ("n3",), ())
    confirm(it.person("ads-lead"), it.id, it.imported.request)
    assert it.verdict().state == "met"


def test_a_first_table_that_names_a_failing_node_needs_nobody(lab):
    it = lab(DIAG).add(*passes("n1"), check("fail", "n3")).units(*THREE)
    assert (it.imported.request, seen(it.verdict())) == (None, ("failed", ("n3",), ("n2",)))


def test_a_removal_that_is_dated_ahead_needs_its_second_person_too(lab):
    it = lab(DIAG, None).units(*THREE).add(*passes("n1", "n3"), check("fail", "n2"))
    assert it.units(("B", "n2", -5, "retired"), header=STATES).verdict(moment=ago(-9)).state == "failed"


@BOTH_ROSTERS
@pytest.mark.parametrize(
    "rule",
    [
        {"kind": "pass_rate", "check": "diag", "at_least": "90%"},
        {"kind": "pass_rate", "check": "diag", "at_least": "90%", "first_attempts": True},
        {"kind": "job_success", "check": "diag", "at_least": "90%"},
        {"kind": "failure_rate", "check": "diag", "at_most": 1},
        {"kind": "event_rate", "check": "diag", "per": "fleet"},
    ],
)
def test_the_failures_of_a_unit_that_has_left_stay_in_rates(lab, roster, rule):
    it = lab(rule, roster).units(*THREE, ("D", "n2", 5))
    verdict = it.after(run("n2", 9, 1, "fail"), *(run(node, 1, 1) for node in ("n1", "n2", "n3")))
    assert (verdict.state, verdict.off_roster) == ("failed", ())


@pytest.mark.parametrize("row", [("D", "n2", 500, ""), ("B", "n2", 500, "1.0")])
def test_a_cell_that_was_typed_over_counts_from_now(lab, row):
    it = lab(DIAG).units(*THREE).add(*passes("n1", "n2", "n3")).units(row, header=VERSIONS)
    assert it.verdict().silent == ("n2",)
    assert "kept their dates, and count from now" in str(it.imported.diagnostics)


def waived(lab, roster):
    it = lab(DIAG, roster).units(*THREE).add(*passes("n1", "n3", hours=9), check("fail", "n2", 9))
    asked = request_waiver(it.person("tpm"), it.id, "c", "Fan on order", ago(-99))
    confirm(it.person("ads-lead"), it.id, asked.number)
    assert it.verdicts()["c"].state == "waived"
    return it


@BOTH_ROSTERS
@pytest.mark.parametrize("since", [5, -1])
def test_a_waiver_does_not_pass_to_the_unit_that_replaces_the_waived_one(lab, roster, since):
    it = waived(lab, roster).units(("D", "n2", since))
    confirm(it.person("ads-lead"), it.id, it.imported.request)
    it.context = replace(it.context, clock=lambda: ago(-3))
    assert it.verdicts()["c"].state == "missing"
    assert it.add(check("fail", "n2", -2)).verdicts()["c"].state == "failed"


def test_a_waiver_moves_with_its_unit_and_ends_with_its_version(lab):
    it = waived(lab, "n[1-3]").units(("A", "n2", 5), ("B", "n1", 5))
    assert (it.verdicts()["c"].state, it.verdict().failing) == ("waived", ("n1",))
    it.units(("B", "n1", -1, "1.0"), header=VERSIONS).context = replace(it.context, clock=lambda: ago(-3))
    assert it.add(check("fail", "n1", -2)).verdicts()["c"].state == "failed"
