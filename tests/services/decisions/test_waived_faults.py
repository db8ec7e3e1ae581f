"""A waiver covers the fault that was seen, and no worse."""

import pytest

from npi.model.diagnostics import InputError
from npi.model.evidence.results import Result
from npi.model.ledger.events import WaiverRequested
from npi.services.decisions.evidence import attest
from npi.services.state.transaction import write_program
from tests.services.decisions.atlas import DAY, HOUR, MINUTE, NODES, XID

BANDWIDTH = {"kind": "threshold", "metric": "bw", "unit": "GB/s", "at_least": 360}


@pytest.fixture
def under(start):
    return lambda rule, **more: start(criteria=[XID | {"rule": rule} | more])


def report(atlas, nodes=("n2",), **fields):
    atlas.now += MINUTE
    atlas.add(*(Result(atlas.now, node=node, **fields) for node in nodes))
    return atlas.state()


def test_another_check_of_the_waived_node_blocks_and_makes_approvals_stale(under):
    atlas = under({"kind": "all_pass", "check": ["fan", "ecc"]})
    for name in ("fan", "ecc"):
        report(atlas, NODES, check=name, status="pass")
    report(atlas, check="fan", status="fail")
    atlas.waive()
    atlas.approve("ads")
    assert (report(atlas, check="fan", status="fail"), atlas.groups()["ads"]) == ("waived", "approved")
    assert report(atlas, check="ecc", status="fail") == "failed"
    assert "(n2, ecc: failed)" in atlas.evaluation().verdicts["xid"].summary
    assert (report(atlas, check="ecc", status="pass"), atlas.groups()["ads"]) == ("waived", "stale")


@pytest.mark.parametrize("per", ["node", "run"])
@pytest.mark.parametrize(
    ("limit", "then", "state"),
    [
        (None, {"value": 355}, "waived"),
        (None, {"value": 358}, "waived"),
        (None, {"value": 354.9}, "failed"),
        (None, {"value": 12}, "failed"),
        (None, {"value": 400, "status": "fail"}, "failed"),
        (None, {"value": 358, "labels": {"port": "2"}}, "failed"),
        (340, {"value": 351}, "waived"),
        ("0.34 TB/s", {"value": 340}, "waived"),
        ("340", {"value": 339}, "failed"),
        (340, {"value": 400, "status": "fail"}, "failed"),
    ],
)
def test_a_waived_value_may_get_no_worse_than_its_limit(under, per, limit, then, state):
    atlas = under(BANDWIDTH | {"per": per})
    report(atlas, NODES, metric="bw", value=400)
    report(atlas, metric="bw", value=355)
    atlas.waive(limit=limit)
    assert report(atlas, metric="bw", **then) == state


@pytest.mark.parametrize("limit", [358, "", "fast", "340 ms", "1,200", "nan", "1e999"])
def test_a_limit_that_cannot_be_meant_is_bad_input(under, limit):
    atlas = under(BANDWIDTH)
    report(atlas, metric="bw", value=355)
    with pytest.raises(InputError, match="limit"):
        atlas.ask_waiver(limit=limit)


def test_a_fault_with_no_value_takes_no_limit(atlas):
    atlas.green().check(n4="fail")
    with pytest.raises(InputError, match="nothing to limit"):
        atlas.ask_waiver(limit=3)


def test_the_second_person_sees_what_it_covers(under):
    atlas = under(BANDWIDTH)
    report(atlas, metric="bw", value=355, device="3")
    atlas.ask_waiver(limit=340)
    assert "(it covers n2, GPU 3: at 355 GB/s, and down to 340 GB/s)" in atlas.lines()[-1].text


@pytest.mark.parametrize("per", ["node", "run"])
def test_waiving_late_results_does_not_waive_their_failure_however_old_it_grows(under, per):
    atlas = under({"kind": "all_pass", "check": "xid", "max_age": "1d", "per": per})
    atlas.waive()
    assert atlas.state() == "waived"
    assert report(atlas, check="xid", status="fail") == "failed"
    atlas.now += 2 * DAY
    assert atlas.state() in ("stale", "missing")


def test_a_waived_failure_stays_waived_as_it_ages_and_a_warning_does_not_cover_one(under):
    atlas = under({"kind": "all_pass", "check": "xid", "max_age": "1d"}, nodes="n2")
    report(atlas, check="xid", status="warn")
    atlas.waive()
    assert report(atlas, check="xid", status="fail") == "failed"
    atlas.waive()
    atlas.now += 2 * DAY
    assert atlas.state() == "waived"


def test_naming_a_sound_node_lets_it_go_silent_but_not_fail(atlas):
    atlas.green().waive(nodes="n2")
    assert [report(atlas, check="xid", status=each) for each in ("error", "fail")] == ["waived", "failed"]


def test_a_hot_gpu_does_not_cover_a_cooler_one_beside_it(under):
    atlas = under({"kind": "threshold", "metric": "heat", "statistic": "max", "at_most": 85}, nodes="n2")
    report(atlas, metric="heat", value=95, device="0")
    atlas.waive()
    assert report(atlas, metric="heat", value=90, device="1") == "failed"


@pytest.mark.parametrize(("code", "hours"), [("63", 1), ("79", 30)])
def test_a_waived_event_covers_neither_a_second_nor_another_kind(under, code, hours):
    atlas = under({"kind": "event_rate", "metric": "xid", "window": "1d"}, nodes="n2")
    report(atlas, metric="xid", value=63, labels={"code": "63"})
    atlas.waive()
    atlas.now += hours * HOUR
    assert report(atlas, metric="xid", value=int(code), labels={"code": code}) == "failed"


@pytest.mark.parametrize(("limit", "state"), [(None, "failed"), ("60%", "waived"), (0.7, "failed")])
def test_a_waived_rate_may_not_fall(under, limit, state):
    atlas = under({"kind": "pass_rate", "check": "xid", "at_least": "90%"})
    atlas.check(n1="pass", n2="pass", n3="pass", n4="fail")
    atlas.waive(limit=limit)
    assert report(atlas, check="xid", status="pass") == "waived"
    assert report(atlas, check="xid", status="fail") == state  # 4 of 6


def test_a_new_failing_node_blocks_a_waived_rate_even_as_the_rate_improves(under):
    atlas = under({"kind": "pass_rate", "check": "xid", "at_least": "90%"})
    atlas.check(n1="pass", n2="pass", n3="fail", n4="fail")
    atlas.waive()
    atlas.check(n1="pass", n2="pass", n3="pass", n4="fail")
    assert atlas.state() == "waived"
    assert report(atlas, check="xid", status="fail") == "failed"  # 5 of 9


def test_waiving_a_late_attestation_does_not_waive_a_denial(under):
    atlas = under({"kind": "attested"})
    atlas.waive()
    assert atlas.state() == "waived"
    atlas.do("tpm", attest, "xid", "https://wiki.example/report", "It leaks", holds=False)
    assert atlas.state() == "failed"


@pytest.mark.parametrize(
    ("hours", "number", "state"), [(0, 356, "waived"), (0, 12, "failed"), (1, 12, "failed")]
)
def test_a_waiver_of_an_older_npi_covers_what_was_wrong_when_it_was_asked_for(under, hours, number, state):
    atlas = under(BANDWIDTH | {"statistic": "min"}, nodes="n2")
    report(atlas, metric="bw", value=355)
    with write_program(atlas.context("hw-owner"), atlas.id) as tx:
        evaluator = tx.evaluator()
        terms = {"definition": evaluator.definitions["xid"], "build": evaluator.builds.at(atlas.now)}
        asked = tx.record(WaiverRequested(criterion="xid", nodes="n2", expires=atlas.now + DAY, **terms))
    atlas.confirm(asked.number, "tpm")
    atlas.add(Result(atlas.now - hours * HOUR, metric="bw", value=number, node="n2"))
    assert atlas.state() == state
