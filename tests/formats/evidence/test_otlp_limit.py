from types import SimpleNamespace

import pytest
from google.protobuf.json_format import MessageToJson
from opentelemetry.proto.logs.v1.logs_pb2 import LogsData
from opentelemetry.proto.metrics.v1.metrics_pb2 import MetricsData

from npi.formats.evidence import Supplied, otlp, read_otlp, read_results
from npi.formats.evidence.protobuf_wire import message_fields
from npi.formats.input_file import InputFile
from npi.model.diagnostics import InputError

RECORD = {"time_unix_nano": 7, "attributes": [{"key": "k" * 200}] * 3}
METRICS = [{"name": "a", "gauge": {"data_points": [RECORD] * 2}}, {"sum": {"data_points": [RECORD] * 3}}]


@pytest.mark.parametrize(
    ("signal", "five"),
    [
        ("logs", LogsData(resource_logs=[{"scope_logs": [{"log_records": [RECORD] * n}]} for n in (2, 3)])),
        ("logs", LogsData(resource_logs=[{}] * 5)),
        ("metrics", MetricsData(resource_metrics=[{"scope_metrics": [{"metrics": METRICS}]}])),
    ],
)
def test_records_and_empty_groups_count_towards_the_limit(signal, five, monkeypatch):
    in_json = [
        (MessageToJson(five, preserving_proto_field_name=snake).encode(), True) for snake in (True, False)
    ]
    for body, as_json in ((five.SerializeToString(), False), *in_json):
        monkeypatch.setattr(otlp, "MAX_REQUEST_RECORDS", 5)
        read_otlp(body, signal, as_json)
        monkeypatch.setattr(otlp, "MAX_REQUEST_RECORDS", 4)
        with pytest.raises(InputError, match="holds over 4 records"):
            read_otlp(body, signal, as_json)


def _logs(*records):
    return LogsData(resource_logs=[{"scope_logs": [{"log_records": records}]}]).SerializeToString()


def _saved(body):
    return list(read_results(InputFile.of_bytes("saved.pb", body), Supplied()))


@pytest.mark.parametrize(
    ("body", "as_json", "limit", "what"),
    [
        (_logs(*[{}] * 51), False, "MAX_REQUEST_RECORDS", "records"),
        (_logs({"attributes": [{}] * 51}), False, "MAX_REQUEST_PARTS", "records, attributes"),
        (
            _logs({"body": {"array_value": {"values": [{}] * 51}}}),
            False,
            "MAX_REQUEST_PARTS",
            "records, attr",
        ),
        (b'{"resourceLogs": [' + b"{}," * 51 + b"{}]}", True, "MAX_REQUEST_RECORDS", "records"),
        (b'{"other": [' + b"[]," * 51 + b"[]]}", True, "MAX_JSON_OBJECTS", "objects"),
    ],
)
def test_too_many_empty_parts_are_refused_before_they_are_decoded(body, as_json, limit, what, monkeypatch):
    for name in ("MAX_REQUEST_RECORDS", limit):
        monkeypatch.setattr(otlp, name, 50)
    monkeypatch.setattr(otlp, "_empty_request", lambda _: SimpleNamespace(DESCRIPTOR=LogsData.DESCRIPTOR))
    with pytest.raises(InputError, match=f"holds over 50 {what}"):
        read_otlp(body, "logs", as_json)


def test_a_request_that_is_cut_off_anywhere_is_found_damaged_while_it_is_counted():
    body = _logs({"time_unix_nano": 1, "flags": 1, "severity_number": 9, "body": {"string_value": "x" * 200}})
    assert list(message_fields(body, LogsData.DESCRIPTOR)) == [
        "resource_logs",
        "scope_logs",
        "log_records",
        "body",
    ]
    for end in range(1, len(body)):
        with pytest.raises(ValueError, match="cut off or damaged"):
            list(message_fields(body[:end], LogsData.DESCRIPTOR))


def test_a_saved_file_has_the_limit_for_each_resource_and_not_in_all(monkeypatch):
    fields = {"check": "burn-in", "status": "pass"}
    attributes = [{"key": key, "value": {"string_value": text}} for key, text in fields.items()]
    record = {"time_unix_nano": 1_780_000_000 * 10**9, "attributes": attributes}
    monkeypatch.setattr(otlp, "MAX_REQUEST_RECORDS", 2)
    monkeypatch.setattr(otlp, "_PIECE_BYTES", 1)
    assert [each.status for each in _saved(_logs(record, record) * 3)] == ["pass"] * 6
    with pytest.raises(InputError, match="holds over 2 records"):
        _saved(_logs(record, record, record))
