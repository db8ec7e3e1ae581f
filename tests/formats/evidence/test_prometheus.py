import json

import pytest

from npi.formats.evidence import Supplied, read_prometheus
from npi.model.diagnostics import InputError
from tests.formats.evidence.reading import read
from tests.formats.evidence.samples import EXPORTER, MONDAY_TEN, PROMETHEUS


def vector(value="1", **labels):
    result = [{"metric": labels, "value": [MONDAY_TEN, value]}]
    return {"status": "success", "data": {"resultType": "vector", "result": result}}


def test_a_series_gives_node_device_unit_and_its_other_labels():
    last = read(json.dumps(PROMETHEUS)).named("DCGM_FI_DEV_GPU_TEMP")[-1]
    assert (last.node, last.device, last.value, last.unit, last.time.timestamp()) == (
        "n01",
        "2",
        66,
        "C",
        MONDAY_TEN,
    )
    assert last.labels == {"modelName": "Example"}


@pytest.mark.parametrize("value", ["NaN", "+Inf", "-Inf", "9223372036854775794", "2147483634"])
def test_a_point_that_is_no_reading_is_an_error(value):
    (point,) = read_prometheus(vector(value), Supplied(metric="DCGM_FI_DEV_GPU_TEMP"))
    assert (point.status, point.value) == ("error", None)


@pytest.mark.parametrize(
    ("value", "labels", "query", "status"),
    [
        (2**63 - 14, {}, "", "error"),
        (2**47 + 2, {"__name__": "DCGM_FI_DEV_POWER_USAGE"}, "", "error"),
        (2**47 + 2, {"gpu": "3"}, "gpu:power:max", "error"),
        (2**31 - 14, {}, "max(DCGM_FI_DEV_PCIE_REPLAY_COUNTER)", "error"),
        (2**64, {}, "sum(DCGM_FI_DEV_PCIE_REPLAY_COUNTER)", "error"),
        (2**47 / 20, {}, "avg_over_time(DCGM_FI_DEV_POWER_USAGE[5m])", "error"),
        (2**47 / 20, {}, "sum(DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION)", None),
        (2**47, {"device": "md0"}, "node_filesystem_size_bytes", None),
    ],
)
def test_dcgms_blank_is_an_error_under_any_name(value, labels, query, status):
    (point,) = read_prometheus(vector(str(value), **labels), Supplied(metric="renamed"), query=query)
    assert point.status == status


def test_a_series_with_no_name_takes_the_supplied_one_or_says_so():
    (point,) = read_prometheus(vector(instance="n05:9400"), Supplied(metric="heat"), unit="C")
    assert (point.metric, point.unit, point.node) == ("heat", "C", "n05")
    assert "--metric" in read(json.dumps(vector())).said


def test_warnings_and_an_empty_answer_are_told():
    got = read(
        json.dumps(
            {"status": "success", "warnings": ["partial"], "data": {"resultType": "matrix", "result": []}}
        )
    )
    assert "warns: partial" in got.said and "no results" in got.said


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ({"status": "error", "errorType": "timeout", "error": "slow"}, "timeout: slow"),
        (["a"], "not the reply"),
    ],
)
def test_an_error_reply_is_refused(reply, cause):
    with pytest.raises(InputError, match=cause):
        list(read_prometheus(reply))


def test_exporter_text_keeps_its_good_lines_and_a_container_id_gives_way_to_the_node():
    got = read(EXPORTER + 'DCGM_FI_DEV_GPU_TEMP{gpu="2",Host\n', node="n09")
    assert [(each.node, each.value, each.time and each.time.timestamp()) for each in got.results] == [
        ("n09", 61, None),
        ("n01", 62, MONDAY_TEN),
    ]
    assert (got.results[0].labels, got.bad_lines) == ({"modelName": 'A "big", new} GPU'}, [4])


@pytest.mark.parametrize(
    ("labels", "node"),
    [
        ({"Hostname": "nvidia-dcgm-exporter-x7k2p", "kubernetes_node": "n03"}, "n03"),
        ({"node": "1", "instance": "n03:9100"}, "n03"),
        ({"Hostname": "0123456789ab"}, "0123456789ab"),
    ],
)
def test_the_node_is_not_the_exporters_pod_or_a_numa_node(labels, node):
    (point,) = read_prometheus(vector(**labels), Supplied(metric="heat"))
    assert point.node == node


def test_openmetrics_times_are_in_seconds():
    assert read(f'heat{{gpu="0"}} 61 {MONDAY_TEN}\n# EOF\n').one("heat").time.timestamp() == MONDAY_TEN


def test_a_partial_reply_is_told():
    assert "partial" in read(json.dumps(vector(__name__="heat") | {"isPartial": True})).said
