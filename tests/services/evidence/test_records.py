"""A record counts once and from its arrival, for as long as any batch holds it."""

import json
from dataclasses import replace
from datetime import timedelta
from functools import partial

import pytest

from npi.formats.evidence import Supplied
from npi.formats.input_file import InputFile
from npi.services.decisions.evidence import request_withdrawal
from npi.services.evidence.ingest import add_evidence
from npi.services.evidence.overview import batches
from npi.services.evidence.raw import criterion_records
from npi.services.state.context import Caller
from npi.services.state.snapshots import load_snapshot
from npi.store.results.repeats import MAX_HOLDERS
from tests.gating.lab import NOW, Lab, ago, check, value
from tests.services.evidence.test_ingest import withdraw

LATEST = {"kind": "all_pass", "check": "diag"}
RATE = {"kind": "pass_rate", "check": "diag", "at_least": "90%"}
BUILDS = {"build": {"firmware": "1.2"}, "builds": [{"from": "2027-03-08", "components": {"firmware": "1.3"}}]}


def row(status, hours=None, **more):
    return {"check": "diag", "status": status, **more} | ({"time": ago(hours).isoformat()} if hours else {})


def send(lab, rows, name="results.jsonl", **options):
    source = InputFile.of_bytes(name, "\n".join(map(json.dumps, rows)).encode())
    context = replace(lab.context, caller=Caller("cli", "tpm"))
    return add_evidence(context, lab.id, source, Supplied(**options))


def wait(lab, hours):
    moment = lab.context.clock() + timedelta(hours=hours)
    lab.context = replace(lab.context, clock=lambda: moment)
    return lab


def stored(lab, as_of=None):
    return [(each.result, each.batch) for each in criterion_records(lab.context, lab.id, "c", as_of=as_of)]


def state(lab, as_of=None):
    return load_snapshot(lab.context, lab.id, as_of).assessment.evaluation.verdicts["c"].state


def test_a_failure_that_is_stamped_ahead_fails_now(any_store):
    lab = Lab(any_store, LATEST, "n1").add(check("pass")).add(check("fail", hours=-8))
    assert (state(lab), [each.code for each in lab.ingested.diagnostics]) == ("failed", ["ahead"])
    assert state(wait(lab, 1).add(check("pass", hours=-1))) == "met"
    assert state(wait(lab, 9)) == "met"


@pytest.mark.parametrize("ahead", [8, 0.01])
def test_a_pass_that_is_stamped_ahead_never_outranks_a_later_failure(any_store, ahead):
    lab = Lab(any_store, LATEST, "n1").add(check("pass", hours=-ahead))
    wait(lab, 0.005).add(check("fail", hours=-0.005))
    for hours in (0.001, 9):
        assert wait(lab, hours).add(check("pass", hours=-ahead)).ingested.added == 0
        assert state(lab) == "failed"


def test_results_that_are_ahead_stay_apart_and_in_order(any_store):
    lab = Lab(any_store, LATEST, "n1")
    lab.add(check("pass", hours=-3), check("fail", hours=0), check("pass", hours=-1), check("fail", hours=-2))
    assert [each.status for each, _ in stored(lab)] == ["pass", "fail", "pass", "fail"]
    assert (state(lab), batches(lab.context, lab.id)[0].batch.newest) == ("met", NOW)


@pytest.mark.parametrize(
    "option",
    [
        {"group": "ads"},
        {"run_by": "ads-eng"},
        {"build": "firmware=1.2"},
        {"node": "n1"},
        {"workload": "ranking", "stack": "prod", "gpus": 8},
    ],
)
@pytest.mark.parametrize("option_first", [False, True])
def test_twelve_of_fourteen_stay_twelve_of_fourteen(any_store, option, option_first):
    lab, passed = Lab(any_store, RATE, "n1"), [row("pass", hours) for hours in range(1, 13)]
    send(lab, [row("fail", 20), row("fail", 21)], "failed.jsonl")
    send(lab, passed, **(option if option_first else {}))
    again = send(lab, passed, **({} if option_first else option))
    assert (again.added, again.duplicates, len(stored(lab))) == (0, 12, 14)
    assert [each.code for each in again.diagnostics] == ([] if option_first else ["other-options"])


def test_who_forgot_the_group_is_told_the_remedy_and_it_works(store):
    lab, rows = Lab(store, LATEST, "n1", group="ads"), [row("pass", 1, node="n1")]
    send(lab, rows)
    [told] = send(lab, rows, group="ads").diagnostics
    assert "the group given now will not apply" in told.message and "withdraw batch 1" in told.remedy
    withdraw(lab, 1)
    send(lab, rows, group="ads")
    assert [(each.group, batch) for each, batch in stored(lab)] == [("ads", 2)]


def test_what_the_file_itself_says_tells_records_apart(store):
    lab = Lab(store, RATE, "n1")
    assert [send(lab, [row("pass", 1, run_by=name)]).added for name in ("a", "b", "a")] == [1, 1, 0]


@pytest.mark.parametrize("hours", [1, None])
def test_a_file_with_no_node_is_new_for_each_node(store, hours):
    lab = Lab(store, LATEST)
    added = [send(lab, [row("pass", hours)], node=node, time=ago(1)).added for node in ("n1", "n2", "n1")]
    assert added == [1, 1, 0]


def test_slurm_jobs_count_once_under_another_workload(store):
    lab, text = (
        Lab(store, LATEST),
        b"JobID|JobName|State|End|ElapsedRaw|NodeList\n7|a|COMPLETED|2027-03-08T09:00:00|60|n1\n",
    )
    sent = [Supplied(workload="ranking"), Supplied(), Supplied(workload="other")]
    added = [add_evidence(lab.context, lab.id, InputFile.of_bytes("sacct", text), s).added for s in sent]
    assert added == [1, 0, 0]


def test_a_report_with_no_time_counts_again_only_as_a_stated_run_on_a_new_build(any_store):
    lab, report = Lab(any_store, LATEST, "n1", BUILDS), [row("pass", node="n1")]
    send(lab, report, time=ago(30))
    for build in (None, "firmware=1.2", "1.2", "colour=red"):
        assert send(lab, report, time=ago(1), build=build).added == 0
    assert state(lab) == "stale"
    stated = send(lab, report, time=ago(1), build="1.3")
    assert (stated.added, state(lab)) == (1, "met")
    assert "tpm states a new run on 1.3" in stated.diagnostics[0].message
    assert stored(lab)[0][0].origin == "results.jsonl:1 (a new run, stated by tpm)"
    assert send(lab, report, time=ago(0.5), build="firmware=1.3").added == 0


@pytest.mark.parametrize("also", [[], [row("pass", 5, node="n1")]])
@pytest.mark.parametrize("order", [(1, 2), (2, 1)])
@pytest.mark.parametrize("hours", [1, -8, None])
def test_a_failure_in_two_batches_stands_until_both_are_withdrawn(any_store, also, order, hours):
    lab, failure = Lab(any_store, LATEST, "n1"), row("fail", hours, node="n1")
    send(lab, [failure, row("pass", 9, node="n1")], time=ago(1))
    send(lab, [failure, *also], time=ago(1))
    send(lab, [row("pass", 3, node="n1")])
    assert state(lab) == "failed"
    withdraw(wait(lab, 1), order[0])
    assert state(lab) == "failed"
    withdraw(wait(lab, 1), order[1])
    assert state(lab) == "met"
    for as_of, holder in ((NOW, 1), (ago(-1), order[1])):
        assert [batch for each, batch in stored(lab, as_of) if each.status == "fail"] == [holder]
        assert state(lab, as_of) == "failed"


def test_a_result_counts_once_whichever_of_its_batches_are_withdrawn(store):
    lab = Lab(store, RATE, "n1")
    for number in range(MAX_HOLDERS + 2):
        send(lab, [row("fail", 1)], f"{number}.jsonl")
    assert len(batches(lab.context, lab.id)) == MAX_HOLDERS
    for batch, holders in ((2, [1]), (1, [3]), (4, [3]), (3, [])):
        withdraw(lab, batch)
        assert [number for _, number in stored(lab)] == holders


def test_a_retry_does_not_keep_a_withdrawn_result(store):
    lab = Lab(store, LATEST, "n1")
    for _ in range(2):
        send(lab, [row("pass", 1, node="n1")])
    withdraw(lab, 1)
    assert state(lab) == "missing"


def flags(lab):
    return [each.text for each in load_snapshot(lab.context, lab.id).assessment.evaluation.gate("dvt").flags]


@pytest.mark.parametrize(
    ("rule", "good", "bad"),
    [
        (LATEST, partial(check, "pass"), partial(check, "fail")),
        ({"kind": "threshold", "metric": "bw", "at_least": 100}, partial(value, 120), partial(value, 3)),
    ],
)
def test_a_failure_that_comes_after_a_pass_and_is_dated_before_it_is_flagged(store, rule, good, bad):
    lab = Lab(store, rule, "n1").add(bad("n1", 9)).add(good("n1", 1)).add(bad("n1", 60))
    assert (state(lab), flags(lab)) == ("met", [])
    [flag] = flags(lab.add(bad("n1", 8)))
    assert state(lab) == "met" and "of n1 came in batch 4" in flag and "8 Mar 2027 at 04:00" in flag
    assert flags(lab.add(good("n1", 0.5))) == []


def test_who_confirms_a_withdrawal_is_told_what_will_stay(store):
    lab = Lab(store, LATEST, "n1")
    for name in ("a.jsonl", "b.jsonl"):
        send(lab, [row("pass", 1, node="n1")], name)
    asked = request_withdrawal(replace(lab.context, caller=Caller("cli", "tpm")), lab.id, 1, "Wrong rack")
    assert asked.event.also_in == (2,)
