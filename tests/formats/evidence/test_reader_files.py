"""A team's own readers. The two in docs/readers.md are the examples."""

import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from npi.model.diagnostics import InputError
from tests.connectors.pulling import NOW, Atlas, put
from tests.formats.evidence.reading import read
from tests.formats.evidence.tool_samples import NHC, STREAM

MANUAL = (Path(__file__).parents[3] / "docs" / "readers.md").read_text()
FLOW, FLOW_READER, FANS, FAN_READER = re.findall(r"```\w+\n(.*?)```", MANUAL, re.DOTALL)


@pytest.fixture
def readers(tmp_path, monkeypatch):
    folder = tmp_path / "library" / "readers"
    folder.mkdir(parents=True)
    (folder / "flowtest.yaml").write_text(FLOW_READER)
    (folder / "fantest.yaml").write_text(FAN_READER)
    monkeypatch.setenv("NPI_LIBRARY", str(folder.parent))
    return folder


def said(got):
    return [
        (each.check or each.metric, each.node, each.device, each.status, each.value) for each in got.results
    ]


def test_the_manuals_readers_give_their_results(readers):
    got = read(FLOW)
    assert said(got) == [
        ("flowtest", "n01", None, "pass", None),
        ("coolant_flow", "n01", "0", None, 2.61),
        ("coolant_flow", "n01", "1", None, 2.58),
    ]
    assert {each.time for each in got.results} == {datetime(2027, 3, 8, 10, tzinfo=UTC)}
    assert said(read(FANS)) == [
        ("fantest", "n01", None, "pass", None),
        ("fan_speed", "n01", "fan0", None, 9100),
        ("fan", "n01", "fan0", "pass", None),
    ]
    assert read(FANS.replace("spinning", "stopped")).statuses("fantest") == ["fail"]
    assert read(FLOW.replace("loop 1", "LEAK DETECTED\nloop 1")).statuses("coolant_flow") == ["fail"] * 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (FLOW[: FLOW.index("finished")], "does not reach its last line"),
        (FLOW.replace("2.58 l/min, OK", "sensor lost"), 'only the start of "loop 1: sensor lost"'),
        (FLOW.replace("2.58", "nan"), '"nan", not a number'),
        (FLOW.replace("min, OK", "min, OX"), '"ox" is not a status'),
        (FLOW.replace("2027-03-08T10:00:00Z", "noon"), '"noon" is not a time'),
        (re.sub("loop.*\n", "", FLOW), "Nothing matches entry 2"),
        (FANS.replace('"rpm"', '"speed"'), "finds nothing at fans.fan0.rpm"),
        (FANS.replace("}}}", '}, "fan1": {"rpm": 9000}}, "state": "spinning"}'), 'it has no "state"'),
        (FANS.replace("9100", "null"), "not a number"),
        ('{"tool": "fantest", "host": "n01", "fans": {}}', "finds nothing at fans.<device>"),
    ],
)
def test_output_that_matches_only_in_part_is_an_error(readers, text, cause):
    got = read(text)
    assert {each.status for each in got.results} == {"error"}
    assert cause in got.results[0].message and cause in got.said


def test_a_reader_may_be_pasted_from_a_page_and_named_in_capitals(readers):
    (readers / "flowtest.yaml").unlink()
    (readers / "FLOW.YML").write_text(FLOW_READER.replace("finished at", "finished\u00a0at"))
    assert read(FLOW).statuses("flowtest") == ["pass"]


def test_a_cut_run_spoils_neither_the_one_before_it_nor_the_one_after(readers):
    assert read(FLOW + FLOW[:30] + "\n" + FLOW).statuses("flowtest") == ["pass", "error", "pass"]


def test_a_value_at_the_very_end_of_a_file_may_be_cut_short(readers):
    entry = "{match: '^score (?P<value>\\d+)', metric: score}"
    (readers / "a.yaml").write_text(f"{{id: a, recognise: '^score ', end: '^score ', results: [{entry}]}}")
    assert read("score 41\nscore 4").statuses("score") == [None, "error"]


def test_a_pattern_that_would_hang_a_backtracking_engine_ends(readers):
    entry = "{match: '^(a+)+$', status: fail}"
    (readers / "a.yaml").write_text(f"{{id: a, recognise: '^(a|aa)+b', end: '^(a*)*b', results: [{entry}]}}")
    assert read("a" * 5000 + "!\naab\n").statuses("a") == ["error"]


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("'^finished at'", "'^(?=finished)'", 5, "no lookaround"),
        ("'^finished at'", "'.*'", 5, "matches every line"),
        ("'^finished at'", "'x.{999}'", 5, "over 2,000 steps"),
        ("end: '^finished at'\n", "", 2, "cut off would pass"),
        ("recognise:", "recognize:", 3, 'Did you mean "recognise"'),
        ("?P<value>", "", 8, "has no value"),
        ("coolant_flow", "'${devise}'", 2, 'Did you mean "device"'),
        ("status: fail", "status: bad-ish", 11, "is not a status"),
        ("unit: l/min", f"unit: l/min # {'x' * 2**16}", None, "over 64 KB"),
    ],
)
def test_a_wrong_reader_is_named_with_its_line_and_stops_no_other(readers, old, new, line, cause):
    assert read(FLOW).results
    (readers / "flowtest.yaml").write_text(FLOW_READER.replace(old, new))
    with pytest.raises(InputError) as refused:
        read(FLOW)
    faults = [(Path(each.file).name, each.line) for each in refused.value.diagnostics if cause in str(each)]
    assert faults == [("flowtest.yaml", line)]
    other = read(FANS)
    assert other.green == other.results and cause in other.said and not other.errors


def test_a_teams_reader_replaces_the_shipped_one_with_its_id(readers):
    entry = "{match: '^Triad: +(?P<value>\\S+)', metric: triad}"
    (readers / "a.yaml").write_text(
        f"{{id: STREAM, recognise: '^Triad:', end: Validates, results: [{entry}]}}"
    )
    assert [each.check or each.metric for each in read(STREAM).results] == ["STREAM", "triad"]
    assert read(NHC).statuses("nhc") == ["pass"]


def test_parse_shows_what_the_reader_matched(readers, npi, write, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    out = npi("evidence", "parse", write("flow.log", FLOW.replace("2.58 l/min, OK", "lost"))).out
    assert "flowtest.yaml" in out and "Read as: flowtest" in out
    assert re.search(r"2 +entry 2 +loop 0: 2.61 l/min, OK +metric=coolant_flow, value=2.61, .*device=0", out)
    assert re.search(r"3 +entry 2, in part +loop 1: lost", out)


def test_a_new_reader_serves_sources_the_api_and_the_command_line(
    readers, clock, store, api, bearer, npi, tmp_path, monkeypatch
):
    monkeypatch.setenv("NPI_SOURCE_FOLDERS", str(tmp_path))
    atlas, log = Atlas(store), tmp_path / "flow.log"
    atlas.connect({"kind": "files", "path": str(log)})
    (readers / "flowtest.yaml").unlink()
    put(log, FLOW, NOW - timedelta(hours=1))
    assert 'text that begins "flowtest 1.2 on n01"' in atlas.failure()
    (readers / "flowtest.yaml").write_text(FLOW_READER)
    assert atlas.counts() == (3, 0, 0)

    put(log, FLOW[: FLOW.index("finished")], mode="a")  # a second run, which is still going
    assert atlas.counts() == (0, 3, 0)
    put(log, "finished at 2027-03-08T11:00:00Z\n", mode="a")
    assert atlas.counts() == (3, 3, 0)

    token = bearer(None, "evidence", program="atlas")
    sent = api.post("/programs/atlas/evidence", content=FLOW.replace("T10", "T09"), headers=token)
    assert sent.status_code == 201
    assert npi("evidence", "add", "atlas", put(tmp_path / "b", FLOW.replace("T10", "T08"))).code == 0
    assert [(each.time.hour, each.status) for each in atlas.stored("flowtest")] == [
        (hour, "pass") for hour in (8, 9, 10, 11)
    ]
