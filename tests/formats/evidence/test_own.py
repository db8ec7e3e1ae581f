import io
import json
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from openpyxl import Workbook

from npi.formats.evidence.json_text import MAX_DOCUMENT_VALUES
from npi.model.diagnostics import InputError
from tests.formats.evidence.reading import read
from tests.formats.evidence.samples import MONDAY_TEN, OWN_ROWS, OWN_TABLE, lines

TEN = datetime(2027, 3, 8, 10, tzinfo=UTC)
CLEAN = read(lines(*OWN_ROWS)).content
CHECK, MEASUREMENT = OWN_ROWS


def test_a_row_gives_its_fields():
    assert [(each.time, each.status, each.value, each.gpus, each.build) for each in CLEAN] == [
        (TEN, "pass", None, None, None),
        (TEN.replace(hour=11), None, 391.5, 8, "firmware=1.10"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(OWN_ROWS),
        OWN_TABLE,
        OWN_TABLE.replace(",", "\t"),
        "Lab results\n\n" + OWN_TABLE + ",,,,,,,\n" + OWN_TABLE.partition("\n")[0],
        """
        Date;Time;Test;Result;Metric;Value;Host;GPUs;Build
        8.3.2027;10:00;boot; PASSED ;;;n01;;
        8.3.2027;11:00;;;speed;391,5;;8,0;firmware: 1.10
        """,
    ],
)
def test_a_file_as_people_type_it_gives_the_clean_files_results(text):
    got = read(text)
    assert (got.content, got.diagnostics) == (CLEAN, [])


def test_a_workbook_gives_the_same_results_and_names_the_sheets_not_read():
    book, saved = Workbook(), io.BytesIO()
    book.active.append(["Notes"])
    sheet = book.create_sheet("Results")
    sheet.append(["Time", "Check", "Status", "Metric", "Value", "Node", "GPUs", "Build"])
    sheet.append([datetime(2027, 3, 8, 10), "boot", "OK", None, None, "n01"])
    sheet.append([datetime(2027, 3, 8, 11), None, None, "speed", 391.5, None, 8, "firmware=1.10"])
    book.save(saved)
    got = read(saved.getvalue())
    assert (got.content, 'Only the sheet "Results"' in got.said) == (CLEAN, True)


@pytest.mark.parametrize(
    "time", ["2027-03-08 19:00", "8 Mar 2027 7:00 PM", "8 Mar 2027 10:00 UTC", MONDAY_TEN, MONDAY_TEN * 1000]
)
def test_a_time_with_no_zone_is_in_the_programs(time):
    assert read(lines(CHECK | {"time": time}), ZoneInfo("Asia/Tokyo")).results[0].time == TEN


@pytest.mark.parametrize(
    "build", [{"hardware": "DVT1", "firmware": "1.10"}, "hardware = DVT1; firmware=1.10"]
)
def test_a_build_is_text_or_a_mapping(build):
    assert read(lines(CHECK | {"build": build})).results[0].build == "firmware=1.10,hardware=DVT1"


def test_a_version_written_as_a_json_number_keeps_its_zeros():
    row = lines(CHECK).replace("}", ', "build": {"firmware": 1.10}}')
    assert read(row).results[0].build == "firmware=1.10"


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"value": "1,200"}, "could be 1200 or 1.2"),
        ({"value": "3k"}, "multiplier"),
        ({"status": "pased"}, 'Did you mean "pass"'),
        ({"time": "03/04/2027 10:00"}, "could be 4 Mar 2027 or 3 Apr 2027"),
        ({"time": "8 Mar 2027 10:00 PST"}, "not a time"),
        ({"time": None}, "has no time"),
        ({"gpus": 1.5}, "not a number of GPUs"),
        ({"node": "n[01-"}, "not a host list"),
        ({"metric": None}, "names nothing"),
    ],
)
def test_a_bad_row_is_reported_by_number_and_the_good_ones_are_kept(changes, cause):
    got = read(lines(CHECK, MEASUREMENT | changes, MEASUREMENT))
    assert (got.content, got.bad_lines) == (CLEAN, [2])
    assert cause in got.said


@pytest.mark.parametrize(
    "written", [float("nan"), float("-inf"), "NaN", "inf", "n/a", "#DIV/0!", "fast", True, None, ""]
)
def test_a_run_that_measured_no_number_is_an_error_and_is_told_by_line(written):
    got = read(lines(MEASUREMENT, MEASUREMENT | {"value": written}))
    assert [(each.value, each.status) for each in got.results] == [(391.5, None), (None, "error")]
    assert got.said.startswith("sample:2: warning")


@pytest.mark.parametrize(
    ("status", "value", "stored"),
    [("fail", "#REF!", "fail"), ("pass", "#REF!", "error"), ("pass", "n/a", "pass"), ("#N/A", "", "error")],
)
def test_a_check_with_an_unreadable_cell_is_kept(status, value, stored):
    got = read(f"time,check,status,value\n2027-03-08,leak,{status},{value}\n")
    assert ([each.status for each in got.results], got.bad_lines) == ([stored], [])


@pytest.mark.parametrize(
    "text",
    [
        '# TYPE temp gauge\ntemp{gpu="0"} N/A 1804500000000\n',
        '{"status": "success", "data": {"resultType": "vector", "result": '
        '[{"metric": {"__name__": "temp"}, "value": [1804500000, null]}]}}',
        '{"node": "n1", "gemm/return_code": 0, "gemm/flops": "N/A"}',
        ':::MLLOG {"time_ms": 1804500000000, "key": "run_start", "value": null}\n'
        ':::MLLOG {"time_ms": 1804500001000, "key": "throughput", "value": "n/a"}\n'
        ':::MLLOG {"time_ms": 1804500002000, "key": "run_stop", "metadata": {"status": "success"}}\n',
    ],
)
def test_a_tool_that_prints_no_number_gives_an_error_too(text):
    got = read(text)
    assert ([each.status for each in got.results if each.metric and each.value is None], got.bad_lines) == (
        ["error"],
        [],
    )


def test_other_names_of_columns_keep_nodes_and_gpus_apart():
    (row,) = read("Date,Test name,Outcome,Server,GPU\n2027-03-08,boot,Fail,n01 n02,3\n").results
    assert (row.check, row.status, row.node, row.device) == ("boot", "fail", "n01,n02", "3")


def test_an_unknown_column_is_kept_as_a_label_and_told():
    got = read("time,check,status,nod,Rack\n2027-03-08,boot,pass,n01,r7\n")
    assert got.results[0].labels == {"nod": "n01", "Rack": "r7"}
    assert 'Did you mean "node"' in got.said and '"Rack" is kept' in got.said


def test_a_cell_beyond_the_header_is_not_dropped():
    assert read("time,metric,value\n2027-03-08,speed,391,5\n").bad_lines == [2]


def test_two_columns_for_one_field_are_refused():
    with pytest.raises(InputError, match='Two columns are "status"'):
        read("time,check,status,Status\n2027-03-08,boot,pass,fail\n")


def test_a_row_with_a_check_and_a_metric_gives_both_and_a_failure_marks_the_figure():
    got = read(lines(CHECK | {"status": "fail", "metric": "share", "value": "12.5 %"}))
    assert [(each.check or each.metric, each.status, each.value, each.unit) for each in got.results] == [
        ("boot", "fail", None, None),
        ("share", "fail", 12.5, "%"),
    ]


def test_a_row_that_quotes_another_tool_is_still_a_row():
    assert read(lines(CHECK | {"message": ':::MLLOG NVRM: Xid {"health_check": 1}'})).statuses("boot") == [
        "pass"
    ]


def test_pasted_text_gives_the_plain_names_and_keeps_its_emoji():
    pasted = {
        "check": "cold\u00a0boot\x00",
        "status": "\x1b[32m\uff30ass.\x1b[0m",
        "message": "\U0001f680 \\ud800",
    }
    result = read(lines(CHECK | pasted)).results[0]
    assert (result.check, result.status, result.message) == ("cold boot", "pass", pasted["message"])


def test_a_column_named_origin_is_not_left_out_in_silence():
    got = read("time,check,status,Origin\n2027-03-08,boot,pass,vendor\n")
    assert (got.one("boot").origin, got.one("boot").labels) == ("sample:2", {})
    assert 'warning: "origin" is left out' in got.said


def test_an_array_is_read_a_row_at_a_time_and_its_cut_is_an_error():
    text = json.dumps(OWN_ROWS, indent=2)
    assert [each.origin for each in read(text).results] == ["sample:2", "sample:8"]
    for cut in (text[:-1], text[:-20], text[: text.index("},") + 2]):
        assert read(cut).errors and read(cut).content[0] == CLEAN[0]


def test_a_json_document_of_too_many_values_is_refused_before_it_is_decoded():
    reply = '{"status":"success","data":{"resultType":"vector","result":[' + "0," * MAX_DOCUMENT_VALUES
    with pytest.raises(InputError, match="over 10,000,000 values"):
        read(reply.encode())
