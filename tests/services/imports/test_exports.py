import csv
import io
import json

import openpyxl
import pytest

from npi.formats.input_file import InputFile
from npi.services.imports.exports import export_file, export_program
from npi.services.imports.file_schedules import schedule_file
from npi.services.imports.merging import apply_import
from npi.services.imports.report import import_report
from npi.services.imports.uploads import Upload
from npi.services.plans.revision_history import stored_revision
from tests.formats.plans.reading import read
from tests.readiness.test_countdown import ALL_PASS, BURN_IN, Story, march

SUFFIXES = [".xml", ".xlsx", ".csv", ".yaml", ".json"]
EVERYTHING = """
    id: atlas
    start: 2027-03-01
    minutes_per_day: 450
    calendar: {country: TW, holidays: [2027-03-03], exceptions: [{from: 2027-03-06, hours: 09:00-13:00}]}
    calendars: {line: {week: {mon: 00:00-24:00, sat: 07:00-15:00}}}
    servers: [{from: 2027-03-01, count: 8}]
    tasks:
      - {id: "0402", name: "=1+1", estimate: 1w, axis: hardware, phase: dvt, owner: "@lab", tags: [a, b]}
      - {id: late, parent: rack, estimate: 1d, constraint: {type: finish_no_earlier_than, date: 2027-03-19}}
      - {id: rack, name: "Rack, 主板", after: ["0402 SS+50%"], deadline: 2027-03-12}
      - {id: "1.10", parent: rack, estimate: 72eh, range: [2d, 9d], servers: 4, notes: "one\\ntwo"}
      - {id: "a, b SS", name: "-x", estimate: 90m, calendar: line, after: ["1.10 FF-1d"], servers: {h: 2}}
      - {id: Total, kind: tapeout, after: [{task: "a, b SS", lag: 2ed}], priority: 7}
      - {id: done, estimate: 2d, actual_start: 2027-03-02, actual_finish: 2027-03-05T10:00}
      - {id: going, name: +y, estimate: 9d, actual_start: 2027-03-04, remaining: 2d, percent_complete: 40}
      - {id: typed, estimate: 2d, manual: {start: 2027-03-02}, after: [rack], baseline_finish: 2027-03-09}
      - {id: night, estimate: 1h, calendar: line, constraint: {type: must_finish_on, date: 2027-03-09T00:00}}
      - {id: "off", estimate: 50d, active: false, after: [done]}
"""
STAFFED = """
    id: atlas
    start: 2027-03-01
    calendars: {fab: {week: {mon: 06:00-18:00, tue: 06:00-18:00, sat: 06:00-12:00}}}
    resource_calendars: {lab: {week: {wed: []}}, line: {base: fab, exceptions: [{from: 2027-03-15}]}}
    days_off: [{who: ops, from: 2027-03-02, to: 2027-03-04, name: Audit}, {who: fab, from: 2027-03-08}]
    tasks:
      - {id: a, estimate: 3d, owner: ops}
      - {id: b, estimate: 4d, owner: lab, after: [a], levelling_delay: 2ed}
      - {id: c, estimate: 5d, owner: lab, assignments: [lab, {who: ops, until: 2d}]}
      - {id: d, estimate: 4d, owner: line, after: [c], splits: [{after: 1d, pause: 2d}]}
      - {id: e, estimate: 6d, owner: ops, calendar: fab}
      - {id: f, estimate: 4d, owner: lab, assignments: []}
      - {id: g, estimate: 4d, actual_start: 2027-03-01, remaining: 2d, resume: 2027-03-11}
"""
GATED = """
    id: atlas
    start: 2027-03-01
    phases: [dvt, pvt]
    tpms: [tpm]
    product_groups: [{id: ads, signers: [ads-lead], review: 5d}]
    tasks:
      - {id: burnin, axis: hardware, phase: dvt, estimate: 10d}
      - {id: ramp, axis: hardware, phase: pvt, estimate: 3d, after: ["gate:dvt"]}
    criteria:
      - {id: xid, axis: hardware, phase: dvt, after: [burnin], rule: {kind: all_pass, check: xid errors}}
"""


def timings(reading, ids):
    schedule = schedule_file(reading)
    return schedule.finish, {name: schedule.timing(name)[1:] for name in ids}


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("program", [EVERYTHING, STAFFED, GATED], ids=["everything", "staffed", "gated"])
def test_an_export_imports_back_to_the_same_schedule(program, suffix):
    original = read(program)
    again = read(export_file(original, suffix), strict=True)
    ids = [task.id for task in original.program.tasks if task.active]
    assert timings(again, ids) == timings(original, ids)
    assert not import_report(again).agreement.differences


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_an_export_keeps_what_does_not_bear_on_dates_too(suffix):
    def described(program):
        keys = {
            "name",
            "kind",
            "axis",
            "phase",
            "owner",
            "tags",
            "notes",
            "servers",
            "range",
            "priority",
            "active",
        }
        return program.servers, {task.id: task.model_dump(include=keys) for task in program.tasks}

    original = read(EVERYTHING)
    assert described(read(export_file(original, suffix)).program) == described(original.program)


@pytest.mark.parametrize("suffix", [".yaml", ".json"])
def test_a_program_file_is_the_whole_program(suffix):
    original = read(GATED)
    assert read(export_file(original, suffix)).program.model_dump() == original.program.model_dump()


def test_text_that_looks_like_a_formula_stays_text():
    reading = read(EVERYTHING)
    rows = csv.DictReader(io.StringIO(export_file(reading, ".csv").decode("utf-8-sig")))
    assert {"'=1+1", "'-x", "'+y", "'@lab"} <= {cell for row in rows for cell in row.values()}
    sheet = openpyxl.load_workbook(io.BytesIO(export_file(reading, ".xlsx"))).active
    kinds = {cell.value: cell.data_type for row in sheet for cell in row}
    assert [kinds[text] for text in ("=1+1", "-x", "+y", "@lab", "0402", "1.10")] == ["s"] * 6


def test_settings_too_long_for_one_cell_survive_a_sort():
    holidays = [f"{year}-05-{day:02}" for year in range(2030, 2150) for day in range(1, 29)]
    original = read(
        json.dumps(
            {
                "id": "a",
                "start": "2027-03-01",
                "calendar": {"holidays": holidays},
                "tasks": [{"id": "a", "estimate": 1}],
            }
        )
    )
    header, *rows = export_file(original, ".csv").splitlines()
    assert len(rows) == 2
    assert read(b"\n".join([header, *reversed(rows)])).program.calendar == original.program.calendar


def test_sample_plans_come_back_to_the_same_schedule(shared_data):
    for name in ("bid_task_calendars", "link_types_manual", "system_rollout_progress", "negative_slack_mfo"):
        original = read((shared_data / "plans" / "mspdi" / f"{name}.xml").read_bytes())
        ids = [task.id for task in original.program.tasks]
        for suffix in (".xml", ".csv"):
            assert timings(read(export_file(original, suffix)), ids) == timings(original, ids), name


def test_a_stored_program_is_exported_with_todays_forecast(npi, write, tmp_path, clock):
    npi("load", write("atlas.yaml", GATED))
    assert npi("export", "atlas", "-o", tmp_path / "out.csv").code == 0
    rows = {row["ID"]: row for row in csv.DictReader((tmp_path / "out.csv").open(encoding="utf-8-sig"))}
    assert rows["burnin"]["Forecast start"] == "2027-03-08 08:00"
    assert (
        rows["gate:pvt"]["Forecast finish"][:10]
        == npi("status", "atlas", "--json").json["gates"][1]["forecast"][:10]
    )


@pytest.mark.parametrize(
    ("output", "said"), [("a.pdf", ".xml, .xlsx"), ("no/a.csv", "cannot be written"), ("p.csv", "being read")]
)
def test_an_output_that_cannot_serve_is_an_input_error(npi, write, output, said):
    plan = write("p.csv", "id,duration\na,1\n")
    run = npi("export", plan, "-o", plan.parent / output)
    assert (run.code, said in run.err, plan.read_text()) == (2, True, "id,duration\na,1\n")


def test_a_table_keeps_its_settings_when_its_first_task_is_deleted():
    original = read("id: a\nstart: 2027-04-05\ntasks: [{id: a, estimate: 1d}, {id: b, estimate: 1d}]")
    header, _, last = export_file(original, ".csv").splitlines()
    assert read(b"\n".join([header, last])).program.start == original.program.start


def test_a_table_that_has_lost_its_settings_says_so():
    table = export_file(read("id,duration\na,1"), ".csv").replace(b"npi settings", b"other")
    assert "bad-settings" in [found.code for found in read(table).diagnostics]


BEYOND_MS_PROJECT = """
    id: atlas
    start: 2027-03-01
    tasks:
      - {id: a, estimate: 10d, actual_start: 2027-03-01, percent_complete: 33.3}
      - {id: b, estimate: 10d, percent_complete: 0.5}
      - {id: c, estimate: 10d, remaining: 2d, priority: 2000}
"""


def test_xml_keeps_the_fraction_of_a_percent():
    again = read(export_file(read(BEYOND_MS_PROJECT), ".xml")).program.tasks
    assert [(task.percent_complete, task.remaining) for task in again[:2]] == [(33.3, None), (0.5, None)]
    assert (str(again[2].remaining), again[2].priority) == ("2d", 2000)


def test_an_edit_in_ms_project_wins_over_the_detail_that_npi_wrote():
    xml = export_file(read(BEYOND_MS_PROJECT), ".xml")
    xml = xml.replace(b"<PercentComplete>33<", b"<PercentComplete>60<")
    xml = xml.replace(b"<Priority>1000<", b"<ActualStart>2027-03-01T08:00:00</ActualStart><Priority>7<")
    a, _, c = read(xml).program.tasks
    assert (a.percent_complete, c.priority, c.remaining) == (60, 7, None)


@pytest.mark.parametrize("suffix", [".xml", ".csv", ".xlsx"])
@pytest.mark.parametrize(
    ("stated", "day"),
    [({"remaining": "10d"}, 11), ({"remaining": "10d"}, 10), ({"percent_complete": 25}, 11)],
)
def test_stated_time_is_counted_down_and_imports_back_as_no_change(store, suffix, stated, day):
    port = "tasks:\n  - {id: port, estimate: 8d, actual_start: 2027-03-01}\n"
    story = Story(store, BURN_IN.replace("tasks:\n", port) % ALL_PASS)
    story.edit(8, "port", **stated)
    story.report((march(8, 13), "pf"))
    forecast, exported = story.now(day).schedule, export_program(story.by("tpm", day), "p", suffix)
    alone = schedule_file(read(exported, f"p{suffix}"), march(day).date())
    for name in ("port", "ship"):
        assert alone.finish_of(name) == forecast.finish_of(name)
    before = stored_revision(tpm := story.by("tpm", 15), "p")
    apply_import(tpm, "p", Upload(InputFile.of_bytes(f"p{suffix}", exported)))
    assert stored_revision(tpm, "p") == before
