"""The store's promises, on SQLite and on PostgreSQL."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from npi.model.diagnostics import InputError
from npi.services.decisions.confirmations import confirm
from npi.services.decisions.evidence import request_withdrawal
from npi.services.evidence.ingest import CHUNK
from npi.services.evidence.overview import batches, names
from npi.services.evidence.raw import criterion_records
from npi.services.evidence.validation import MAX_DIAGNOSTICS, MAX_MESSAGE_LENGTH
from npi.services.state.context import Caller
from npi.services.state.snapshots import load_snapshot
from tests.gating.lab import NOW, Lab, ago, check, passes, value

RULE = {"kind": "all_pass", "check": "diag", "max_age": "1d"}

DIES_MIDWAY = """
import os, signal, sys
from npi.cli.main import main
from npi.store.results.writer import BatchWriter

write = BatchWriter.write
BatchWriter.write = lambda *arguments: (write(*arguments), os.kill(os.getpid(), signal.SIGKILL))
main(sys.argv[1:])
"""


@pytest.fixture
def node(any_store):
    return Lab(any_store, RULE, "n1", {"build": {"firmware": "1.2"}})


def counts(lab):
    return lab.ingested.added, lab.ingested.duplicates, lab.ingested.rejected


def undated(status="pass", node="n1", **more):
    return check(status, node, job="run-1", **more)._replace(time=None)


def withdraw(lab, batch):
    first, second = (replace(lab.context, caller=Caller("cli", name)) for name in ("tpm", "ads-lead"))
    confirm(second, lab.id, request_withdrawal(first, lab.id, batch, "Wrong rack").number)


def test_the_same_result_delivered_twice_counts_once_and_a_retry_makes_no_batch(node):
    result = check("pass", value=1, labels={"a": "1", "b": "2"}, origin="first:1")
    respelt = result._replace(check="DIAG", value=1.0, labels={"b": "2", "a": "1"}, origin="second:9")
    assert counts(node.add(result, result, result._replace(message="other"))) == (2, 1, 0)
    assert counts(node.add(result, result, result._replace(message="other"))) == (0, 3, 0)
    ((batch, withdrawn),) = (vars(each).values() for each in batches(node.context, node.id))
    assert (batch.number, batch.by, batch.time, batch.newest, withdrawn) == (
        1,
        "operator",
        NOW,
        ago(1),
        False,
    )
    assert (counts(node.add(respelt)), node.ingested.batch) == ((0, 1, 0), None)


def test_a_result_comes_back_as_it_went_in(node):
    text = {"device": "0", "job": "7'; --", "workload": "推荐", "group": "ads", "run_by": "%_", "stack": "\\"}
    result = check("fail", message="a\0b\n\t", value=-0.1, unit="µs", gpus=8, origin="f:1", **text)
    result = result._replace(time=ago(1).replace(microsecond=999_999), labels={"since": ":x", "k": "v"})
    assert [each.result for each in criterion_records(node.add(result).context, node.id, "c")] == [result]


def test_a_run_with_no_time_is_never_made_fresh_by_coming_again(node):
    node.add(undated(), time=ago(30))
    assert counts(node.add(undated(build="firmware=1.2"), time=ago(1))) == (0, 1, 0)
    assert "keeps the time given then, 2027-03-07T06:00:00" in str(node.ingested.diagnostics[0])
    assert counts(node.add(undated(group="ads"), time=ago(1))) == (1, 0, 0)
    assert node.verdict().state == "stale"
    assert node.add(undated()._replace(job="run-2"), time=ago(1)).verdict().state == "met"


def test_the_same_output_of_another_node_is_another_run(node):
    assert node.add(undated(node="n2"), time=ago(30)).add(undated(), time=ago(1)).verdict().state == "met"


def test_no_time_at_all_is_bad_input_and_nothing_is_kept(node):
    with pytest.raises(InputError, match="--time"):
        node.add(*(check("pass", message=str(n)) for n in range(CHUNK + 1)), undated())
    assert (batches(node.context, node.id), names(node.context, node.id)) == ([], [])


def test_what_a_withdrawn_batch_held_no_longer_counts_and_may_come_again(node):
    node.add(check("fail", hours=0.5), check("pass", hours=2), undated(), time=ago(40))
    withdraw(node, 1)
    assert (node.verdict().state, names(node.context, node.id)) == ("missing", [])
    assert counts(node.add(check("pass", hours=2), undated(), time=ago(1))) == (2, 0, 0)
    assert node.verdict().newest == ago(1)
    assert [each.withdrawn for each in batches(node.context, node.id)] == [False, True]


def test_a_late_upload_cannot_rewrite_a_frozen_review(node):
    marks = load_snapshot(node.add(check("pass", hours=2)).context, node.id).watermark
    node.add(check("fail"))
    states = [
        load_snapshot(node.context, node.id, at).assessment.evaluation.verdicts["c"].state
        for at in (marks, None)
    ]
    assert states == ["met", "failed"]


def test_writers_at_once_get_batch_numbers_in_order_and_store_a_shared_result_once(node):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda number: node.add(check("pass"), check("pass", hours=2 + number)), range(8)))
    found = [each.batch for each in batches(node.context, node.id)]
    assert [(batch.number, batch.added) for batch in found] == [*((n, 1) for n in range(8, 1, -1)), (1, 2)]


def test_programs_do_not_share_results(node, any_store):
    node.add(check("pass"))
    other = Lab(any_store, RULE, "n1")
    assert other.verdict().state == "missing"
    assert counts(other.add(check("pass"))) == (1, 0, 0)


def test_a_killed_ingest_leaves_nothing_and_a_retry_duplicates_nothing(node, npi, write):
    rows = ({"time": 1_700_000_000 + n, "check": "diag", "status": "pass"} for n in range(CHUNK + 5))
    arguments = ["evidence", "add", node.id, write("many.jsonl", "\n".join(map(json.dumps, rows)))]
    assert subprocess.run([sys.executable, "-c", DIES_MIDWAY, *arguments]).returncode == -9
    assert batches(node.context, node.id) == []
    assert f"{CHUNK + 5:,} added as batch 1, 0 already known" in npi(*arguments).out


@pytest.mark.parametrize(
    ("result", "fault"),
    [
        (check("pass", hours=-25), "is in the future"),
        (check("pass", hours=24 * 365 * 60), "a clock that was never set"),
        (check("pass", "n[1-"), "is not a host list"),
        (check("pass", "n[1-999999999]"), "over 200,000 nodes"),
        (check("pass", "n\0"), "not text"),
        (check("pass", name="x" * 501), "over 500 characters"),
        (check("pass", gpus=2**70), "not a number of GPUs"),
        (check("pass", name=None), "neither a check nor a metric"),
    ],
)
def test_a_result_that_cannot_be_right_is_refused_by_its_place_and_the_rest_kept(store, result, fault):
    node = Lab(store, RULE, "n1").add(result._replace(origin="r.jsonl:4"), *passes("n1"))
    assert counts(node) == (1, 0, 1)
    assert str(node.ingested.diagnostics[0]).startswith("r.jsonl:4: ")
    assert fault in str(node.ingested.diagnostics[0])


def test_messages_and_diagnostics_are_bounded_and_say_so(store):
    node = Lab(store, RULE, "n1").add(check("fail", message="x" * 10**6), *[check("pass", hours=-99)] * 150)
    assert (counts(node), len(node.ingested.diagnostics)) == ((1, 0, 150), MAX_DIAGNOSTICS + 1)
    assert "50 more" in str(node.ingested.diagnostics[-1])
    assert (
        criterion_records(node.context, node.id, "c")[0].result.message[MAX_MESSAGE_LENGTH:] == " [cut short]"
    )


def test_a_batch_that_no_criterion_reads_says_so(store):
    assert [each.code for each in Lab(store, RULE).add(value(1)).ingested.diagnostics] == ["unread"]
