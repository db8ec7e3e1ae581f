import gzip
import json
from datetime import timedelta

import pytest

from npi.connectors.files import reading
from npi.formats.evidence import Supplied
from npi.formats.input_file import InputFile
from npi.services.evidence.ingest import parse_evidence
from tests.connectors.pulling import NOW, put, touch
from tests.formats.evidence.samples import (
    JUNIT,
    MONDAY_TEN,
    SAMPLES,
    dcgm_report,
    health_check,
    lines,
    nccl_log,
    typed,
)

pytestmark = pytest.mark.usefixtures("clock")
HOUR = timedelta(hours=1)
PASSED, FAILED = (json.dumps(dcgm_report(memory=[status])) for status in ("Pass", "Fail"))


def checks(*seconds):
    return lines(*(typed(health_check(end_time=MONDAY_TEN + 0.5 + second)) for second in seconds))


@pytest.fixture
def log(atlas, folder):
    atlas.connect({"kind": "files", "path": f"{folder}/log", "node": "n01"})
    return folder / "log"


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize("age", [timedelta(0), HOUR], ids=["just written", "quiet"])
def test_a_pulled_file_gives_what_adding_it_gives(atlas, log, name, age):
    put(log, SAMPLES[name], NOW - age)
    parsed = parse_evidence(InputFile.of_path(log), Supplied(time=NOW, node="n01"))
    assert sum(atlas.counts()) == parsed.total
    assert atlas.counts() == (0, 0, 0)


def test_only_appended_lines_are_read_and_they_keep_their_numbers(atlas, log, monkeypatch):
    monkeypatch.setattr(reading, "PIECE_BYTES", 100)
    put(log, checks(1, 2))
    assert atlas.counts() == (2, 0, 0)
    put(log, checks(3), mode="a")
    assert atlas.counts() == (1, 0, 0)
    assert [each.origin for each in atlas.stored("xid errors")] == [f"{log}:{line}" for line in (1, 2, 3)]


@pytest.mark.parametrize(("age", "rejected"), [(timedelta(0), 0), (HOUR, 1)])
def test_half_a_line_is_read_once_whole_and_reported_only_if_it_lingers(atlas, log, age, rejected):
    put(log, checks(1) + checks(2)[:50], NOW - age)
    assert atlas.counts() == (1, 0, rejected)
    put(log, checks(2)[50:], mode="a")
    assert atlas.counts() == (1, 0, 0)


def test_a_whole_last_line_needs_no_line_end(atlas, log):
    put(log, checks(1, 2).strip())
    assert atlas.counts() == (2, 0, 0)


def test_half_a_number_at_the_end_of_a_table_is_not_stored(atlas, log):
    put(log, "time,metric,value\n2027-03-08T10:00Z,heat,70\n2027-03-08T11:00Z,heat,9")
    atlas.counts()
    put(log, "5\n", mode="a")
    atlas.counts()
    assert [each.value for each in atlas.stored("heat", "metric")] == [70, 95]


@pytest.mark.parametrize("suffix", [".1", ".2.gz", "-20270308"])
def test_lines_written_just_before_a_rotation_are_not_lost_or_read_twice(atlas, log, suffix):
    put(log, checks(1, 2))
    atlas.counts()
    rotated = checks(1, 2, 3).encode()
    put(log.with_name(f"log{suffix}"), gzip.compress(rotated) if suffix.endswith("gz") else rotated)
    put(log, checks(4, 5, 6))
    assert atlas.counts() == (4, 0, 0)


@pytest.mark.parametrize("after", [(7,), (7, 8), (7, 8, 9)], ids=["shorter", "as long", "longer"])
def test_a_truncated_file_is_read_from_its_start(atlas, log, after):
    put(log, checks(1, 2), NOW - HOUR)
    atlas.counts()
    put(log, checks(*after), NOW - HOUR / 2)
    assert atlas.counts() == (len(after), 0, 0)


def test_a_file_that_was_just_emptied_is_no_failure(atlas, log):
    put(log, "", NOW - HOUR)
    assert atlas.counts() == (0, 0, 0)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_windows_is_followed_too(atlas, log, encoding):
    for seconds in ((1,), (1, 2)):
        put(log, checks(*seconds).replace("\n", "\r\n").encode(encoding))
        added, _, rejected = atlas.counts()
        assert (added, rejected) == (1, 0)


def test_a_bad_line_is_remembered_as_the_last_error_and_the_rest_kept(atlas, log):
    put(log, checks(1) + "{oops\n" + checks(2))
    assert atlas.counts() == (2, 0, 1)
    assert atlas.counts() == (0, 0, 0)
    assert atlas.health.state == "ok"
    assert atlas.health.last_error.startswith(f"{log}:2: ")


def test_a_timeless_file_keeps_its_first_modification_time_when_touched_or_copied(atlas, folder):
    atlas.connect({"kind": "files", "path": f"{folder}/*.json", "node": "n01"})
    report = put(folder / "diag.json", PASSED, NOW - 48 * HOUR)
    atlas.counts()
    touch(report, NOW - HOUR)
    put(folder / "copy.json", PASSED)
    assert atlas.counts()[0] == 0
    assert [each.time for each in atlas.stored("dcgm diag")] == [NOW - 48 * HOUR]


def test_a_modification_time_in_the_future_counts_as_now(atlas, log):
    put(log, PASSED, NOW + 900 * HOUR)
    atlas.counts()
    assert [each.time for each in atlas.stored("dcgm diag")] == [NOW]


def test_a_timeless_failure_that_comes_back_is_not_hidden_by_the_pass_between(atlas, log):
    for hours, report in ((4, FAILED), (3, PASSED), (2, FAILED), (1, FAILED)):
        put(log, report, NOW - hours * HOUR)
        atlas.counts()
    stored = [((NOW - each.time) / HOUR, each.status) for each in atlas.stored("dcgm diag")]
    assert stored == [(4, "fail"), (3, "pass"), (2, "fail")]


def test_a_run_that_is_still_going_is_not_stored_as_cut_off(atlas, log):
    finished, rest = nccl_log(busbw=(1, 2)), nccl_log()
    cut = rest.index("# Out of")
    put(log, finished + rest[:cut])
    assert "may still be being written" in str(atlas.sync().diagnostics)
    assert [each.status for each in atlas.stored("nccl run")] == ["pass"]
    put(log, rest[cut:], mode="a")
    atlas.counts()
    assert [each.status for each in atlas.stored("nccl run")] == ["pass", "pass"]


def test_a_run_that_stays_cut_off_becomes_an_error(atlas, log, clock):
    put(log, nccl_log().partition("# Out of")[0])
    assert atlas.counts() == (0, 0, 0)
    clock.shift(HOUR)
    atlas.counts()
    assert [each.status for each in atlas.stored("nccl run")] == ["error"]


def test_runs_that_keep_being_cut_off_are_not_all_held_back(atlas, log):
    put(log, "".join(nccl_log(busbw=(speed,)).partition("# Out of")[0] for speed in (1, 2, 3)))
    atlas.counts()
    assert [each.status for each in atlas.stored("nccl run")] == ["error", "error"]


@pytest.mark.parametrize("stamp", ["[  {}00.000000]", "Mar  8 10:0{}:00 n01 kernel:"])
def test_a_growing_kernel_log_counts_each_event_once(atlas, log, clock, stamp):
    for number in (1, 3, 5):
        line = f"{stamp.format(number)} NVRM: Xid (PCI:0000:{number}b:00): 79, GPU has fallen off the bus.\n"
        put(log, line, mode="a")
        atlas.counts()
        clock.shift(HOUR)
    assert len(atlas.stored("xid", "metric")) == 3


def test_a_file_that_is_too_large_fails_though_it_is_still_growing(atlas, log, monkeypatch):
    monkeypatch.setattr("npi.connectors.pull.MAX_ITEMS", 2)
    put(log, nccl_log())
    assert atlas.failure().startswith(f"{log}: It gives over 2 records")


@pytest.mark.parametrize(
    ("report", "results"),
    [(PASSED, 2), (json.dumps(json.loads(PASSED), indent=1), 2), (JUNIT.replace("><", ">\n<"), 3)],
    ids=["one line", "indented", "XML"],
)
def test_a_report_that_is_half_written_waits(atlas, log, report, results):
    put(log, report[:-30])
    assert atlas.counts() == (0, 0, 0)
    put(log, report)
    assert atlas.counts()[0] == results


def test_runs_that_are_going_side_by_side_all_wait(atlas, log):
    begun = {host: nccl_log(hosts=[host] * 2).partition("# Out of")[0] for host in ("n01", "n02")}
    put(log, "".join(f"{host}: {line}\n" for host, text in begun.items() for line in text.splitlines()))
    assert atlas.counts() == (0, 0, 0)


def test_an_unknown_file_fails_every_sync_and_stops_no_other(atlas, folder):
    atlas.connect({"kind": "files", "path": f"{folder}/*"})
    put(folder / "notes", "Remember the milk.\n", NOW - HOUR)
    put(folder / "log", checks(1))
    for _ in range(2):
        assert atlas.failure().startswith(f"{folder}/notes: It is not in a known evidence format")
    assert len(atlas.stored("xid errors")) == 1


def test_the_path_and_the_source_supply_what_a_file_lacks(atlas, folder):
    atlas.connect({"kind": "files", "path": f"{folder}/{{group}}/**/diag-{{node}}.json", "stack": "prod"})
    put(folder / "ADS/diag-gpu-01.json", PASSED)
    put(folder / "ads/rack/2/diag-gpu-02.json", PASSED)
    atlas.counts()
    stored = [(each.node, each.group, each.stack) for each in atlas.stored("dcgm diag")]
    assert stored == [("gpu-01", "ads", "prod"), ("gpu-02", "ads", "prod")]


def test_a_new_build_on_the_source_does_not_claim_old_lines(atlas, folder):
    put(folder / "log", checks(1))
    for build in ("firmware=1", "firmware=2"):
        atlas.connect({"kind": "files", "path": f"{folder}/log", "build": build})
        atlas.counts()
    assert [each.build for each in atlas.stored("xid errors")] == ["firmware=1"]


def test_lines_that_end_in_a_bare_carriage_return_are_whole(atlas, log):
    put(log, "time,metric,value\r2027-03-08T10:00Z,heat,70\r")
    assert atlas.counts() == (1, 0, 0)
