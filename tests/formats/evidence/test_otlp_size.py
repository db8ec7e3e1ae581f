import pytest
from google.protobuf.json_format import MessageToDict
from opentelemetry.proto.logs.v1.logs_pb2 import LogsData
from opentelemetry.proto.metrics.v1.metrics_pb2 import MetricsData

from npi.formats.evidence.otlp_size import holds_over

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
def test_records_and_empty_groups_are_counted_without_decoding(signal, five):
    in_json = [MessageToDict(five, preserving_proto_field_name=snake) for snake in (True, False)]
    for request in (memoryview(five.SerializeToString()), *in_json):
        assert (holds_over(4, request, signal), holds_over(5, request, signal)) == (True, False)
