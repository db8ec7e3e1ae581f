import pytest

from tests.gating.lab import check, passes

RULE = {"kind": "all_pass", "check": "diag"}


@pytest.mark.parametrize(
    ("statuses", "state"),
    [
        ("pass", "met"),
        ("warn", "failed"),
        ("fail", "failed"),
        ("error", "missing"),
        ("skipped", "missing"),
        ("fail pass", "met"),
        ("pass fail", "failed"),
        ("fail skipped", "failed"),
        ("fail error error", "failed"),
        ("warn error", "failed"),
        ("pass error", "missing"),
        ("pass skipped", "missing"),
        ("fail pass error", "missing"),
    ],
)
def test_the_latest_result_decides_and_only_a_pass_clears_a_failure(lab, statuses, state):
    results = [check(status, hours=9 - place) for place, status in enumerate(statuses.split())]
    assert lab(RULE, "n1").after(*results).state == state


@pytest.mark.parametrize(("other", "state"), [("fail", "failed"), ("error", "missing")])
def test_in_a_tie_the_worst_wins(lab, other, state):
    assert lab(RULE, "n1").after(check(other), check("pass")).state == state


def test_a_rule_may_accept_a_warning_but_never_one_that_may_hide_a_failure(lab):
    verdict = lab(RULE | {"accept_warn": True}, "n[1-2]").after(
        check("warn", "n1"), check("warn", "n2", labels={"inconclusive": "true"})
    )
    assert (verdict.state, verdict.failing) == ("failed", ("n2",))


def test_check_names_match_whatever_their_letter_case(lab):
    assert lab(RULE, "n1").after(check("pass", hours=2), check("fail", name="DIAG")).state == "failed"


def test_one_gpus_pass_does_not_clear_anothers_failure(lab):
    node = lab(RULE, "n1")
    verdict = node.after(check("fail", hours=3, device="0"), check("pass", hours=2, device="1"))
    assert verdict.summary == "1 of 1 node failing diag (n1, GPU 0, failed)"
    assert node.after(check("pass", hours=1, device="0")).state == "met"


@pytest.mark.parametrize(
    ("history", "state"),
    [
        ("fail:0 pass:", "met"),
        ("fail: pass:0", "failed"),
        ("fail: pass:0 pass:1", "met"),
        ("pass:2 fail: pass:0 pass:1", "failed"),
        ("error: pass:0", "met"),
        ("pass:1 error: pass:0", "missing"),
        ("pass: fail:0", "failed"),
    ],
)
def test_what_went_wrong_on_a_whole_node_is_cleared_only_by_all_its_devices(lab, history, state):
    assert lab(RULE, "n1").after(*on_devices(history)).state == state


@pytest.mark.parametrize("history", ["pass:0 pass:1 fail: pass:0 pass:1", "pass: fail:0 pass:"])
def test_a_failure_that_was_cleared_still_breaks_a_run_of_passes(lab, history):
    assert "only 1 of 2" in lab(RULE | {"in_a_row": 2}, "n1").after(*on_devices(history)).summary


def on_devices(history):
    """Each step is a status and its device, oldest first."""
    steps = (step.split(":") for step in history.split())
    return [check(status, hours=9 - n, device=device or None) for n, (status, device) in enumerate(steps)]


def test_passes_in_a_row_start_again_after_a_failure(lab):
    node = lab(RULE | {"in_a_row": 3}, "n1")
    verdict = node.after(
        *passes("n1", hours=9), check("fail", hours=8), *passes("n1", hours=7), *passes("n1", hours=6)
    )
    assert (verdict.state, verdict.silent) == ("missing", ("n1",))
    assert "only 2 of 3 passes in a row" in verdict.summary
    assert node.after(*passes("n1", hours=5)).state == "met"


def test_results_of_one_moment_are_one_pass_in_a_row(lab):
    results = [check("pass", message=text) for text in "abc"]
    assert lab(RULE | {"in_a_row": 2}, "n1").after(*results).state == "missing"


def test_each_listed_check_must_pass_on_each_node(lab):
    verdict = lab(RULE | {"check": ["diag", "ecc"]}).after(
        *passes("n1", "n2", "n3"), *passes("n1", name="ecc"), check("fail", "n2", name="ecc")
    )
    assert (verdict.failing, verdict.silent) == (("n2",), ("n3",))
    assert "n3, no ecc" in verdict.summary


def test_a_suite_with_no_nodes_is_judged_per_run(lab):
    suite = lab(RULE | {"per": "run"})
    assert suite.after(check("pass", None, 2)).state == "met"
    verdict = suite.after(check("fail", None, message="3 tests failed"))
    assert (verdict.state, verdict.unexplained) == ("failed", True)
    assert "3 tests failed" in verdict.summary
