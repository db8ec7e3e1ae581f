import asyncio
import gzip
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import httpx2
import pytest
from google.protobuf.json_format import Parse
from google.rpc import code_pb2
from google.rpc.status_pb2 import Status
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceResponse
from opentelemetry.proto.collector.metrics.v1.metrics_service_pb2 import ExportMetricsServiceResponse
from opentelemetry.proto.metrics.v1.metrics_pb2 import MetricsData
from starlette.responses import PlainTextResponse
from starlette.testclient import TestClient

from npi.api import limits, otlp
from npi.api.application import api_application
from npi.api.middleware import SessionMiddleware
from npi.api.routes import ingest
from npi.services.evidence import overview, raw
from npi.store import database, engines
from npi.store.programs import lock_program
from tests.formats.evidence.samples import (
    MONDAY_TEN,
    SAMPLES,
    health_check,
    lines,
    nccl_log,
    otlp_logs,
    protobuf,
)
from tests.support.people import ATLAS, load_program, person, result_line

LOGS, METRICS, UPLOAD = "/otlp/v1/logs", "/otlp/v1/metrics", "/programs/atlas/evidence"


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(engines, "LOCK_WAIT_SECONDS", 0.05)


@pytest.fixture
def token(clock, store, bearer):
    load_program(store, ATLAS + "timezone: Asia/Taipei\n")
    return bearer(None, "evidence", program="atlas")


@pytest.fixture
def stored(store):
    return lambda: [each.result for each in raw.node_records(person(store, "tpm"), "atlas", "n01")]


@pytest.fixture(params=[otlp.PROTOBUF, otlp.JSON])
def media(request):
    return request.param


@pytest.fixture
def encode(media):
    return lambda tree, *kind: protobuf(tree, *kind) if media == otlp.PROTOBUF else json.dumps(tree).encode()


@pytest.fixture
def export(api, token, media):
    """Gives the status and the decoded answer, which must be of the request's type."""

    def export(body, path=LOGS, client=api, **headers):
        given = token | {"Content-Type": media} | {k.replace("_", "-"): v for k, v in headers.items()}
        response = client.post(path, content=body, headers=given)
        assert response.headers["Content-Type"] == media
        assert ("Retry-After" in response.headers) == (response.status_code == 503)
        success = ExportLogsServiceResponse if path == LOGS else ExportMetricsServiceResponse
        kind = success if response.status_code == 200 else Status
        answer = Parse(response.text, kind()) if media == otlp.JSON else kind.FromString(response.content)
        return response.status_code, answer

    return export


@pytest.fixture
def one_check(encode):
    return encode(otlp_logs(health_check()))


def test_a_request_counts_once_whether_packed_or_not(export, one_check, stored):
    assert export(gzip.compress(one_check), Content_Encoding="gzip") == (200, ExportLogsServiceResponse())
    assert export(one_check) == (200, ExportLogsServiceResponse())
    assert [(each.check, each.status) for each in stored()] == [("xid errors", "pass")]


def test_an_empty_request_succeeds_and_leaves_no_batch(export, encode, store):
    assert export(encode({})) == (200, ExportLogsServiceResponse())
    assert overview.batches(person(store, "tpm"), "atlas") == []


def test_bad_records_are_counted_and_logged_and_the_good_one_is_kept(export, encode, stored, caplog):
    tree = otlp_logs(health_check(), health_check("bad"), health_check(end_time=MONDAY_TEN + 10**7))
    timeless = otlp_logs({"check": "boot", "status": "pass"})["resourceLogs"]
    del timeless[0]["scopeLogs"][0]["logRecords"][0]["timeUnixNano"]
    status, answer = export(encode({"resourceLogs": tree["resourceLogs"] + timeless}))
    assert (status, answer.partial_success.rejected_log_records, len(stored())) == (200, 3, 1)
    assert "in the future" in answer.partial_success.error_message
    assert "3 rejected" in caplog.text


def test_a_gauge_is_kept_and_a_histogram_is_counted_as_rejected(export, encode, stored):
    point = {"timeUnixNano": f"{MONDAY_TEN}000000000"}
    metrics = [
        {"name": "heat", "gauge": {"dataPoints": [point | {"asDouble": 61.5}]}},
        {"name": "latency", "histogram": {"dataPoints": [point, point]}},
    ]
    host = {"attributes": [{"key": "host.name", "value": {"stringValue": "n01"}}]}
    tree = {"resourceMetrics": [{"resource": host, "scopeMetrics": [{"metrics": metrics}]}]}
    status, answer = export(encode(tree, MetricsData), METRICS)
    assert (status, answer.partial_success.rejected_data_points) == (200, 2)
    assert [(each.metric, each.value) for each in stored()] == [("heat", 61.5)]


def test_a_time_with_no_zone_is_the_programs_by_either_route(export, encode, api, token, stored):
    record = {"time": "2027-03-08T10:00", "check": "boot", "status": "pass", "node": "n01"}
    export(encode(otlp_logs(record)))
    assert api.post(UPLOAD, content=lines(record), headers=token).json()["duplicates"] == 1
    assert [each.time for each in stored()] == [datetime(2027, 3, 8, 2, tzinfo=UTC)]


@pytest.mark.parametrize(
    ("body", "more", "status", "code"),
    [
        (b"\n\xff", {}, 400, code_pb2.INVALID_ARGUMENT),
        (b"[" * 100_000, {}, 400, code_pb2.INVALID_ARGUMENT),
        (b"plain", {"Content_Encoding": "gzip"}, 400, code_pb2.INVALID_ARGUMENT),
        (gzip.compress(b"{}")[:-4], {"Content_Encoding": "gzip"}, 400, code_pb2.INVALID_ARGUMENT),
        (b"", {"Content_Encoding": "zstd"}, 415, code_pb2.INVALID_ARGUMENT),
        (b"", {"Authorization": ""}, 401, code_pb2.UNAUTHENTICATED),
        (b"", {"Authorization": "Bearer npi_guess"}, 401, code_pb2.UNAUTHENTICATED),
        (b"", {"path": "/otlp/v1/traces"}, 404, code_pb2.NOT_FOUND),
    ],
    ids=["damaged", "nested", "not gzip", "cut off", "zstd", "no token", "wrong token", "traces"],
)
def test_a_failure_is_a_status_in_the_requests_type(export, body, more, status, code):
    answered, answer = export(body, **more)
    assert (answered, answer.code, bool(answer.message)) == (status, code, True)


def test_a_token_of_another_scope_is_denied(export, one_check, bearer):
    status, answer = export(one_check, **bearer("tpm", "read"))
    assert (status, answer.code) == (403, code_pb2.PERMISSION_DENIED)


def test_another_content_type_is_refused(api, token):
    response = api.post(LOGS, content=b"{}", headers=token | {"Content-Type": "text/plain"})
    assert (response.status_code, otlp.PROTOBUF in response.json()["message"]) == (415, True)


def test_the_size_limit_holds_as_sent_and_after_unpacking(export):
    large = b" " * (otlp.MAX_REQUEST_BYTES + 1)
    for status, answer in (export(large), export(gzip.compress(large, 1), Content_Encoding="gzip")):
        assert (status, answer.code) == (413, code_pb2.RESOURCE_EXHAUSTED)


def test_a_request_of_too_many_records_is_refused_whole(export, encode, stored, monkeypatch):
    monkeypatch.setattr("npi.formats.evidence.otlp.MAX_REQUEST_RECORDS", 2)
    status, answer = export(encode(otlp_logs(*[health_check()] * 3)))
    assert (status, "smaller batches" in answer.message, stored()) == (400, True, [])
    assert export(encode(otlp_logs(*[health_check()] * 2)))[0] == 200


def test_a_delivery_to_the_wrong_path_is_never_answered_200(site, token):
    client = TestClient(SessionMiddleware(PlainTextResponse("The sign-in page")))
    response = client.post("/v1/logs", content=b"", headers=token)
    assert (response.status_code, "/api/otlp" in response.text) == (403, True)


def test_a_busy_store_answers_503_and_the_retry_is_kept(export, one_check, store, stored):
    with store.writing() as session:
        lock_program(session, "atlas")
        status, answer = export(one_check)
    assert (status, answer.code, stored()) == (503, code_pb2.UNAVAILABLE, [])
    assert (export(one_check)[0], len(stored())) == (200, 1)


def test_a_commit_that_fails_is_not_acknowledged(export, one_check, stored, monkeypatch):
    def full(_):
        raise database.StoreUnavailable("the disk is full")

    monkeypatch.setattr(database, "_commit", full)
    assert (export(one_check)[0], stored()) == (503, [])


def test_an_address_over_its_rate_gets_503_and_never_429(export, one_check, token, monkeypatch):
    monkeypatch.setenv("NPI_REQUESTS_PER_MINUTE", "1")
    client = TestClient(api_application())
    assert [export(one_check, client=client)[0] for _ in range(2)] == [200, 503]
    assert client.post(UPLOAD, content=result_line(), headers=token).status_code == 503


def test_a_delivery_that_gets_no_turn_answers_503_and_other_routes_go_on(api, token, monkeypatch):
    begun, release, add = threading.Semaphore(0), threading.Event(), ingest.add_evidence

    def slow(*arguments, **options):
        begun.release()
        release.wait(60)
        return add(*arguments, **options)

    def upload():
        return api.post(UPLOAD, content=result_line(), headers=token).status_code

    monkeypatch.setattr(ingest, "add_evidence", slow)
    monkeypatch.setattr(limits, "INGEST_WAIT_SECONDS", 0.5)
    with ThreadPoolExecutor() as pool:
        for _ in range(limits.MAX_CONCURRENT_INGESTS):
            pool.submit(upload)
            assert begun.acquire(timeout=60)
        answers = upload(), api.get("/health").status_code
        release.set()
    assert (*answers, upload()) == (503, 200, 200)


def test_a_burst_is_stored_at_the_first_try_although_one_sender_is_slow(site, token, stored, monkeypatch):
    monkeypatch.setattr(engines, "LOCK_WAIT_SECONDS", 30)

    async def post_all():
        begun, rest_done = asyncio.Event(), asyncio.Event()

        async def slowly():
            begun.set()
            await rest_done.wait()
            yield result_line()

        transport = httpx2.ASGITransport(api_application())
        async with httpx2.AsyncClient(transport=transport, base_url="http://npi", headers=token) as client:
            slow = asyncio.create_task(client.post(UPLOAD, content=slowly()))
            await begun.wait()
            bodies = (result_line(time=f"2027-03-08T10:{minute:02}:00Z") for minute in range(20))
            rest = await asyncio.gather(*(client.post(UPLOAD, content=body) for body in bodies))
            rest_done.set()
            return [each.status_code for each in (*rest, await slow)]

    assert (asyncio.run(asyncio.wait_for(post_all(), 120)), len(stored())) == ([201] * 21, 21)


@pytest.mark.parametrize("name", SAMPLES)
def test_a_file_of_any_format_is_added_once(api, token, name):
    query = {"time": "2027-03-08T10:00Z", "node": "n01"}
    first = api.post(UPLOAD, content=SAMPLES[name], params=query, headers=token)
    packed = token | {"Content-Encoding": "gzip"}
    again = api.post(UPLOAD, content=gzip.compress(SAMPLES[name]), params=query, headers=packed)
    assert (first.status_code, first.json()["batch"], first.json()["rejected"]) == (201, 1, 0)
    assert (again.status_code, again.json()["added"], again.json()["batch"]) == (200, 0, None)


def test_the_query_supplies_what_a_file_lacks(api, token, stored):
    said = {
        "build": "firmware=1.2",
        "workload": "ranking",
        "group": "ads",
        "run_by": "ads-lead",
        "stack": "v2",
    }
    query = said | {"time": "2027-03-08", "filename": "pair.log", "node": "", "gpus": 64}
    assert api.post(UPLOAD, content=nccl_log(), params=query, headers=token).status_code == 201
    result = stored()[0]
    assert {name: getattr(result, name) for name in said} == said
    assert (result.time, result.gpus) == (datetime(2027, 3, 7, 16, tzinfo=UTC), 2)
    assert result.origin.startswith("pair.log")


def test_a_bad_line_is_named_and_the_rest_kept_unless_strict(api, token, stored):
    body = result_line() + b"{broken\n"
    assert (api.post(f"{UPLOAD}?strict=true", content=body, headers=token).status_code, stored()) == (400, [])
    answer = api.post(UPLOAD, content=body, headers=token).json()
    assert (answer["added"], answer["rejected"], answer["diagnostics"][0]["line"]) == (1, 1, 2)


@pytest.mark.parametrize(
    ("query", "body", "status", "words"),
    [
        ("", b"", 400, "empty"),
        ("", b"Dear all,\n", 400, "not in a known evidence format"),
        ("", nccl_log(), 400, "does not hold the time"),
        ("time=soon", nccl_log(), 400, "not a date"),
        ("time=2027-03-08T10:00:00+02:00", nccl_log(), 400, "not a date"),
        ("nodes=n01", result_line(), 400, "nodes"),
        ("node=n[1-", result_line(), 400, "node"),
        ("encoding=klingon", result_line(), 400, "not a text encoding"),
        ("encoding=utf-16", result_line(), 400, "not in utf-16"),
        ("gpus=0", result_line(), 400, "gpus"),
        ("group=adz", result_line(), 404, 'Did you mean "ads"'),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_a_bad_upload_says_why_and_adds_nothing(api, token, stored, query, body, status, words):
    response = api.post(f"{UPLOAD}?{query}", content=body, headers=token)
    assert (response.status_code, words in response.json()["error"], stored()) == (status, True, [])


def test_a_form_is_refused_with_the_way_to_send_a_file(api, token):
    response = api.post(UPLOAD, files={"file": result_line()}, headers=token)
    assert (response.status_code, "--data-binary" in response.json()["error"]) == (415, True)


def test_an_upload_is_read_in_the_encoding_that_it_names(api, token, stored):
    body = "check,status,time,node\nskříně,pass,2027-03-01,n01\n".encode("cp1250")
    assert api.post(f"{UPLOAD}?encoding=cp1250", content=body, headers=token).status_code == 201
    assert stored()[0].check == "skříně"
