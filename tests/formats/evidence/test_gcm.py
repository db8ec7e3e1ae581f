import json
import re
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from opentelemetry.proto.metrics.v1.metrics_pb2 import MetricsData

from npi.formats.evidence import read_otlp
from npi.model.diagnostics import InputError
from tests.formats.evidence.reading import read
from tests.formats.evidence.samples import (
    GCM_CSV,
    GPU_READING,
    MONDAY_TEN,
    attributes,
    health_check,
    lines,
    nccl_log,
    otlp_logs,
    protobuf,
    typed,
)

NINE = "2027-03-08T09:00:00+00:00"
SACCT_RECORD = {"JobID": "9", "State": "FAILED", "End": "2027-03-08T11:00:00+01:00", "ElapsedRaw": "60"}


def checked(*arguments):
    return read(lines(typed(health_check(*arguments)))).one("xid errors")


@pytest.mark.parametrize(
    ("code", "status"), [(0, "pass"), (1, "warn"), (2, "fail"), (3, "error"), (9, "error")]
)
def test_a_result_code_gives_its_status(code, status):
    assert checked(code).status == status


@pytest.mark.parametrize(
    "message", ["xid errors is disabled by killswitch.\nSLURM_JOB_ID is not set", "disabled by killswitch"]
)
def test_a_check_switched_off_by_its_killswitch_is_skipped(message):
    assert checked(0, message).status == "skipped"


@pytest.mark.parametrize(
    ("message", "inconclusive"),
    [
        ("dcgmi diag command FAILED to execute. error_code: 226", True),
        ("pynvml error: Driver Not Loaded.", True),
        ("", True),
        ("Disk usage, 81%, is above warning threshold of 80%.", False),
    ],
)
def test_a_warning_that_means_it_did_not_run_is_inconclusive(message, inconclusive):
    result = checked(1, message)
    assert (result.status, "inconclusive" in result.labels) == ("warn", inconclusive)


def test_a_record_is_the_same_result_through_every_sink():
    record = health_check(2, "Bad.\n")
    request = otlp_logs(record | {"time": MONDAY_TEN})
    files = (
        lines(typed(record)),
        lines([record]),
        json.dumps([record]),
        json.dumps(typed(record), indent=2),
        json.dumps([typed(record)], indent=2),
        json.dumps(request),
        protobuf(request),
    )
    (expected,) = read(files[0]).content
    assert expected.time == datetime(2027, 3, 8, 10, 0, 0, 500_000, UTC)
    assert [read(file).content for file in files] == [[expected]] * len(files)
    assert list(read_otlp(protobuf(request), "logs", False)) == [expected._replace(origin="otlp")]


def test_a_job_is_the_same_result_nested_or_flattened():
    flat = {f"sacct.{name}": value for name, value in SACCT_RECORD.items()}
    (job,) = read(lines([{"sacct": SACCT_RECORD}])).content
    assert (job.status, job.value, job.time) == ("fail", 60, datetime(2027, 3, 8, 10, tzinfo=UTC))
    assert read(lines(typed(flat))).content == read(protobuf(otlp_logs(flat))).content == [job]


@pytest.mark.parametrize(
    ("record", "name"),
    [
        ({"JobID": "9", "State": "RUNNING", "Start": NINE, "End": "Unknown", "ElapsedRaw": 3600}, "NodeList"),
        ({"JOBID": "9", "STATE": "RUNNING", "START_TIME": NINE, "TIME_USED": "1:00:00"}, "NODELIST"),
    ],
)
def test_a_running_job_keeps_its_nodes_through_every_sink(record, name):
    listed = lines([record | {"derived_cluster": "lab", name: ["n01", "n02"]}])
    flattened = protobuf(otlp_logs(record | {f"{name}.0": "n01", f"{name}.1": "n02"}))
    (job,) = read(listed).content
    assert (job.metric, job.node, job.value) == ("slurm_job_running", "n[01-02]", 3600)
    assert read(flattened).content == [job]


def test_a_bad_line_is_reported_by_number_and_the_good_ones_are_kept():
    good, nameless = typed(health_check()), typed(health_check(node=None))
    got = read(lines(good) + "\n" + lines(good)[:50] + "\n" + lines(nameless, good) + "noise\n")
    assert (len(got.results), got.bad_lines) == (2, [3, 4, 6])
    assert 'lacks "node"' in got.said


def test_a_bad_record_does_not_cost_the_others_on_its_line():
    got = read(nccl_log() + lines([health_check("OK"), health_check(2)]))
    assert (got.statuses("xid errors"), len(got.errors)) == (["fail"], 1)


def test_gpu_power_is_in_watts_and_a_reading_takes_its_time_from_the_sink():
    filed, sent = (
        read(file).one("gpu_power") for file in (lines(typed(GPU_READING)), protobuf(otlp_logs(GPU_READING)))
    )
    assert (filed.value, filed.unit, filed.node, filed.device, filed.time) == (512.5, "W", "n01", "3", None)
    stamped = read(lines(GPU_READING | {"timestamp": "2027-03-08T10:00:03"}), ZoneInfo("Asia/Tokyo"))
    assert sent.time == stamped.one("gpu_power").time == datetime(2027, 3, 8, 10, 0, 3, tzinfo=UTC)


def test_otlp_counts_bad_records_as_rejected_but_not_foreign_ones():
    own = {"check": "boot", "status": "pass", "node": "n02"}
    request = otlp_logs(health_check(), health_check("bad"), {"logger": "gcm"}, own)
    gcm, bad, boot, foreign = read_otlp(json.dumps(request | {"later": 1}).encode(), "logs", True)
    assert (gcm.check, bad.severity, boot.check, foreign.severity) == ("xid errors", "error", "boot", "note")
    assert boot.labels == {}


def test_otlp_gauges_are_measurements_and_histograms_are_rejected():
    point = {"timeUnixNano": f"{MONDAY_TEN}000000000", "attributes": attributes({"gpu": 1})}
    metrics = [
        {
            "name": "heat",
            "unit": "C",
            "gauge": {"dataPoints": [point | {"asInt": 0}, point | {"asDouble": "NaN"}]},
        },
        {"name": "latency", "histogram": {"dataPoints": [point]}},
    ]
    resource = {
        "resource": {"attributes": attributes({"host.name": "n01"})},
        "scopeMetrics": [{"metrics": metrics}],
    }
    *results, rejected = read_otlp(protobuf({"resourceMetrics": [resource]}, MetricsData), "metrics", False)
    found = [(each.node, each.device, each.value, each.unit, each.status) for each in results]
    assert found == [("n01", "1", 0, "C", None), ("n01", "1", None, "C", "error")]
    assert rejected.severity == "error"


@pytest.mark.parametrize(("temporality", "labels"), [(1, {"delta": "true"}), (2, {})])
def test_an_otlp_sum_says_if_it_holds_only_rises(temporality, labels):
    points = [{"timeUnixNano": f"{MONDAY_TEN}000000000", "asInt": 2}]
    metric = {"name": "errors", "sum": {"aggregationTemporality": temporality, "dataPoints": points}}
    request = {"resourceMetrics": [{"scopeMetrics": [{"metrics": [metric]}]}]}
    assert read(json.dumps(request)).one("errors").labels == labels


@pytest.mark.parametrize("as_json", [True, False])
def test_an_empty_otlp_request_is_accepted(as_json):
    assert list(read_otlp(b"", "logs", as_json)) == []


@pytest.mark.parametrize(
    ("body", "as_json"), [(b"\n\xff", False), (b"\xff", True), (b"[]", True), (b'{"resourceLogs": 3}', True)]
)
def test_an_undecodable_otlp_request_is_refused(body, as_json):
    with pytest.raises(InputError, match="not an OTLP logs request"):
        read_otlp(body, "logs", as_json)


def test_the_telemetry_sinks_csv_gives_what_its_json_gives():
    as_json = lines(health_check(), GPU_READING | {"timestamp": "2027-03-08T10:00:03"})
    assert read(GCM_CSV).content == read(as_json).content


CHECKS_CSV = [line.split(",") for line in GCM_CSV.splitlines()[:2]]
GPUS_CSV = [
    ["timestamp", "gpu_id", "hostname", "mem_used_percent", "power_draw"],
    ["2027-03-18T10:00:03", "3", "n01", "12.5", "512500"],
]


def as_csv(rows, separator=","):
    return "".join(separator.join(row) + "\n" for row in rows)


@pytest.mark.parametrize("rows", [CHECKS_CSV, GPUS_CSV])
def test_the_csv_saved_from_a_spreadsheet_gives_the_same(rows):
    header, row = rows
    clean = read(as_csv(rows))
    assert clean.results and clean.green == clean.results
    for text in (
        as_csv(rows, "\t"),
        as_csv(rows, " , ") + "  \n",
        as_csv([header, [re.sub(r"(?<=\d)\.(?=\d)", ",", cell) for cell in row]], ";"),
        as_csv([[f'"{cell}"' for cell in each[::-1]] for each in rows]),
        as_csv([["Lab report"], [], [name.replace("_", " ").title() for name in header], row]),
    ):
        got = read(text)
        assert (got.content, got.errors) == (clean.content, [])


def test_a_spreadsheets_dates_and_numbers_in_the_csv_give_the_same():
    typed = [GPUS_CSV[0], ["18/03/2027 10:00:03", "3.0", "n01", "12.5", '"512,500"']]
    assert read(as_csv(typed)).content == read(as_csv(GPUS_CSV)).content


def test_a_result_in_the_csv_that_is_no_whole_number_is_no_pass():
    assert read(GCM_CSV.replace(",n01,0,", ",n01,0.5,")).bad_lines == [2]


def test_a_table_of_results_that_has_a_column_of_gcms_is_not_gcms():
    got = read("node,timestamp,check,status,derived_cluster\nn01,2027-03-08T10:00,leak,fail,lab\n")
    assert got.statuses("leak") == ["fail"]


def test_a_cut_row_of_the_csv_is_an_error():
    assert read(GCM_CSV[:-8]).bad_lines == [4]


@pytest.mark.parametrize(
    ("condition", "holds", "status"),
    [
        ("Ready", "True", "pass"),
        ("Ready", "False", "fail"),
        ("Ready", "Unknown", "error"),
        ("DiskPressure", "True", "fail"),
        ("GpuUnhealthy", "False", "pass"),
    ],
)
def test_a_kubernetes_nodes_condition_is_a_check(condition, holds, status):
    stated = {"name": "n04", "condition_type": condition, "status": holds}
    record = {"derived_cluster": "lab", "collection_unixtime": MONDAY_TEN, "node_condition": stated}
    result = read(lines([record])).one(f"kubernetes {condition}")
    assert (result.node, result.status) == ("n04", status)


def test_a_log_record_that_names_no_node_is_of_its_resources_host():
    request = otlp_logs(
        {"check": "boot", "status": "pass"}, {"check": "boot", "status": "pass", "host": "n09"}
    )
    request["resourceLogs"][0]["resource"] = {"attributes": attributes({"host.name": "n02"})}
    assert [each.node for each in read(json.dumps(request)).results] == ["n02", "n09"]
