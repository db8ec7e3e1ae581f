import pytest

from npi.gating.selection.roster import Roster
from tests.gating.lab import check, passes

RULE = {"kind": "all_pass", "check": "diag"}


def test_60_passes_on_a_64_node_roster_is_60_of_64_with_4_silent_nodes_named(lab):
    verdict = lab(RULE, "n[01-64]").after(*passes(*(f"n{number:02}" for number in range(1, 61))))
    assert (verdict.state, verdict.unexplained) == ("missing", False)
    assert verdict.silent == ("n61", "n62", "n63", "n64")
    assert verdict.summary == "60 of 64 nodes pass; 4 nodes have no result (n61, n62, n63, n64)"


def test_no_evidence_is_missing_with_or_without_a_roster(lab):
    assert lab(RULE).verdict().state == "missing"
    verdict = lab(RULE, None).verdict()
    assert (verdict.state, verdict.summary, verdict.unexplained) == ("missing", "No result for diag", True)


def test_a_failure_fails_even_if_coverage_is_short(lab):
    verdict = lab(RULE).after(check("fail", "n2", message="Xid 79.\n"))
    assert (verdict.state, verdict.failing, verdict.silent) == ("failed", ("n2",), ("n1", "n3"))
    assert verdict.summary == "1 of 3 nodes failing diag (n2, Xid 79); 2 nodes have no result (n1, n3)"


def test_results_off_the_roster_are_reported_and_do_not_count(lab):
    verdict = lab(RULE, "n1").after(*passes("n1", "x1"), check("fail", "x2"))
    assert (verdict.state, verdict.off_roster) == ("met", ("x1", "x2"))
    assert verdict.summary.endswith("2 nodes off the roster also reported (x2, x1; 1 failing)")


def test_a_criterions_own_nodes_replace_the_programs(lab):
    assert lab(RULE, nodes="n2").after(*passes("n2")).state == "met"


def test_a_pass_with_no_node_does_not_cover_the_roster(lab):
    verdict = lab(RULE).after(check("pass", None))
    assert (verdict.state, len(verdict.silent)) == ("missing", 3)
    assert lab(RULE, None).after(check("pass", None)).state == "met"


def test_a_failure_with_no_node_counts_until_every_node_has_passed_since(lab):
    fleet = lab(RULE)
    verdict = fleet.after(*passes("n1", "n2", "n3", hours=3), check("fail", None, 2), *passes("n1", "n2"))
    assert (verdict.state, verdict.failing, verdict.unexplained) == ("failed", (), True)
    assert fleet.after(*passes("n3")).state == "met"


def test_a_result_of_several_nodes_counts_for_each(lab):
    assert lab(RULE).after(check("pass", "n[1-3]", 2), check("fail", "n[3-4]")).failing == ("n3",)


def test_without_a_roster_a_node_that_stops_reporting_is_missed(lab):
    verdict = lab(RULE | {"max_age": "1d"}, None).after(*passes("n1"), *passes("n2", hours=30))
    assert (verdict.state, verdict.silent) == ("stale", ("n2",))


def test_a_rule_may_ask_for_a_least_number_of_nodes(lab):
    verdict = lab(RULE | {"min_nodes": 3}, None).after(*passes("n1", "n2"))
    assert (verdict.state, verdict.unexplained) == ("missing", True)
    assert "only 2 of the 3 nodes needed" in verdict.summary


@pytest.mark.parametrize(
    ("failing", "silent", "state"), [(2, 0, "met"), (1, 1, "met"), (2, 1, "missing"), (3, 0, "failed")]
)
def test_a_tolerance_is_a_share_of_the_roster_for_failing_and_silent_nodes_together(
    lab, failing, silent, state
):
    results = [check("fail" if n <= failing else "pass", f"n{n}") for n in range(1, 51 - silent)]
    verdict = lab(RULE, "n[1-50]", tolerance="5%").after(*results)  # 2.5 nodes, rounded down
    assert (verdict.state, verdict.tolerated, len(verdict.failing)) == (state, 2, failing)
    assert ("within the tolerance of 2 nodes" in verdict.summary) == (state == "met")


def test_a_tolerance_is_not_lost_to_rounding(lab):
    assert lab(RULE, "n[1-100]", tolerance="29%").verdict().tolerated == 29


@pytest.mark.parametrize(
    ("names", "host", "spelt"),
    [
        (["n1"], "N1", "n1"),
        (["n1"], "n1.lab.example", "n1"),
        (["n1.lab.example"], "n1", "n1.lab.example"),
        (["n1.east"], "n1.west", "n1.west"),
        (["n1.east", "n1.west"], "n1", "n1"),
        (["n01"], "n1", "n1"),
    ],
)
def test_a_host_matches_in_any_case_and_with_or_without_its_domain_but_never_by_guess(names, host, spelt):
    assert Roster(names).hosts(host) == (spelt,)
