"""Other tools' files, scheduled through the command line and compared with those tools' own results."""

import json
from datetime import datetime
from xml.etree import ElementTree

import pytest

from npi.formats.input_file import InputFile
from npi.model.plan.worktime import WorkTime, wall_minutes
from npi.services.imports.files import options_for, read_file

SPACE = "{http://schemas.microsoft.com/project}"
DATES = {
    "early_start": "EarlyStart",
    "early_finish": "EarlyFinish",
    "late_start": "LateStart",
    "late_finish": "LateFinish",
}
RESULTS = {*DATES.values(), "TotalSlack", "FreeSlack", "StartSlack", "FinishSlack", "Critical"}


def stripped(path, folder):
    """A copy without MS Project's results, and the results of its summaries."""
    tree, summaries = ElementTree.parse(path), {}
    for row in tree.getroot().iterfind(f"{SPACE}Tasks/{SPACE}Task"):
        cells = {cell.tag.removeprefix(SPACE): cell for cell in row}
        text = {name: cell.text for name, cell in cells.items()}
        if text.get("Summary") == "1" and text["UID"] != "0":
            summaries[text["UID"]] = {key: text[name] for key, name in DATES.items()} | {
                "total_slack_days": int(text.get("TotalSlack", 0)) / 4800,
                "critical": text.get("Critical") == "1",
            }
        for name in cells.keys() & (RESULTS if text.get("Manual") == "1" else RESULTS | {"Start", "Finish"}):
            row.remove(cells[name])
    for finish in tree.getroot().findall(f"{SPACE}FinishDate"):
        tree.getroot().remove(finish)
    tree.write(folder / path.name, encoding="utf-8")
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


def test_psplib_files_give_their_mpm_time(shared_data, npi):
    folder = shared_data / "plans" / "psplib"
    expected = {
        name: each["mpm_time"] for name, each in json.loads((folder / "expected.json").read_text()).items()
    }
    assert len(expected) >= 60
    assert {
        name: npi("schedule", next(folder.rglob(name)), "--json").json["duration_days"] for name in expected
    } == expected
