"""Other tools' files, scheduled through the command line and compared with those tools' own results."""

import json
from datetime import datetime
from xml.etree import ElementTree

import pytest

from benchmarks.agreement import SPACE, without_results
from npi.formats.input_file import InputFile
from npi.model.plan.worktime import WorkTime, wall_minutes
from npi.readiness.imported_dates import compare_imported_dates
from npi.services.imports.file_schedules import schedule_file
from npi.services.imports.files import options_for, read_file
from tests.formats.plans.reading import read

DATES = {
    "early_start": "EarlyStart",
    "early_finish": "EarlyFinish",
    "late_start": "LateStart",
    "late_finish": "LateFinish",
}
NOT_IN_THE_FILE = {
    "plan_08.xml": {"9"},  # the timephased use of a material, which outlasts the work
    "plan_09.xml": {"59"},  # the timephased work, which alone holds its split
    "plan_10.xml": {"2", "57"},  # the same
    "plan_11.xml": {"39"},  # the same
    "plan_14.xml": {"39"},  # the same
    "plan_17.xml": {"2"},  # the night shift of a resource, whose calendar states office hours
}
"""The tasks whose dates differ, apart from those that follow them, and what their file lacks."""


def stripped(path, folder):
    """A copy without MS Project's results, and the results of its summaries."""
    tree, summaries = ElementTree.parse(path), {}
    for row in tree.getroot().iterfind(f"{SPACE}Tasks/{SPACE}Task"):
        text = {cell.tag.removeprefix(SPACE): cell.text for cell in row}
        if text.get("Summary") == "1" and text["UID"] != "0":
            summaries[text["UID"]] = {key: text[name] for key, name in DATES.items()} | {
                "total_slack_days": int(text.get("TotalSlack", 0)) / 4800,
                "critical": text.get("Critical") == "1",
            }
    (folder / path.name).write_bytes(without_results(path))
    return folder / path.name, summaries


def differences(path, computed, expected, slack_unknown):
    program = read_file(InputFile.of_path(path), options_for(path)).program
    calendars = {
        name: WorkTime(each, program.start)
        for name, each in {None: program.calendar, **program.calendars}.items()
    }
    calendar_of = {task.id: calendars[task.calendar] for task in program.tasks}
    for uid, theirs in expected.items():
        ours = computed[uid]
        for key in DATES:
            if calendar_of[uid].work_between(
                *(wall_minutes(datetime.fromisoformat(t[key])) for t in (ours, theirs))
            ):
                yield path.name, uid, key, ours[key], theirs[key]
        if uid not in slack_unknown and ours["total_float_days"] != pytest.approx(
            theirs["total_slack_days"], abs=0.001
        ):
            yield path.name, uid, "slack", ours["total_float_days"], theirs["total_slack_days"]
        if ours["critical"] != theirs["critical"]:
            yield path.name, uid, "critical"


def test_tier_1_files_give_ms_projects_dates_slack_and_critical_flags(shared_data, npi, tmp_path):
    folder = shared_data / "plans" / "mspdi"
    files = {
        name: each
        for name, each in json.loads((folder / "expected.json").read_text()).items()
        if each["tier"] == 1
    }
    found = []
    for name, expected in files.items():
        path, summaries = stripped(folder / name, tmp_path)
        computed = {task["id"]: task for task in npi("schedule", path, "--json").json["tasks"]}
        assert computed.keys() == expected["tasks"].keys() | summaries.keys(), name
        found += differences(
            path, computed, expected["tasks"] | summaries, expected["slack_not_derivable_from_dates"]
        )
    assert len(files) >= 17
    assert found == []


@pytest.mark.parametrize("name", [f"plan_{number:02}.xml" for number in range(1, 18)])
def test_plans_with_resources_give_ms_projects_start_and_finish(shared_data, name):
    path = shared_data / "plans" / "mspdi-resources" / name
    stored, stripped = read(path.read_bytes()).stored_dates, read(without_results(path))
    assert all(task.manual for task in stripped.program.tasks if task.id in stripped.stored_dates)
    found = compare_imported_dates(stored, lambda as_of: schedule_file(stripped), None)
    first = {each.task.id for each in found.differences if not each.cause.endswith("differ")}
    assert found.compared >= 8
    assert first == NOT_IN_THE_FILE.get(name, set())


def test_psplib_files_give_their_mpm_time(shared_data, npi):
    folder = shared_data / "plans" / "psplib"
    expected = {
        name: each["mpm_time"] for name, each in json.loads((folder / "expected.json").read_text()).items()
    }
    assert len(expected) >= 60
    assert {
        name: npi("schedule", next(folder.rglob(name)), "--json").json["duration_days"] for name in expected
    } == expected
