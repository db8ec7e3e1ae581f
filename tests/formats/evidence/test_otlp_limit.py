import pytest
from google.protobuf.json_format import MessageToJson
from opentelemetry.proto.logs.v1.logs_pb2 import LogsData
from opentelemetry.proto.metrics.v1.metrics_pb2 import MetricsData

from npi.formats.evidence import otlp, read_otlp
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
