"""Other tools' exports."""

import json
from datetime import date, datetime

import pytest

from tests.formats.plans.reading import errors, links, places, read, tasks, workbook

JIRA = """
    Summary,Issue key,Issue id,Parent,Original estimate,Status Category,Resolved,Inward issue link (Blocks),Inward issue link (Blocks),Outward issue link (Blocks),Outward issue link (Relates)
    Epic,HW-1,100,,,To Do,,,,,
    Rack,HW-2,101,100,144000,Done,05/Mar/27 5:00 PM,,,HW-3,HW-4
    Soak,HW-3,102,100,28800,To Do,,HW-2,SW-9,,
    Ship,HW-4,103,,,To Do,,HW-2,HW-3,,
"""  # noqa: E501


def parents(reading):
    return {task.id: task.parent for task in reading.program.tasks if task.parent}


def test_every_sample_export_gives_its_expected_tasks_and_links(shared_data, npi):
    folder = shared_data / "plans" / "exports"
    for name, expected in json.loads((folder / "expected.json").read_text()).items():
        run = npi("schedule", folder / name, "--json")
        found = [[link["from"], link["to"], link["type"], link["lag_days"]] for link in run.json["links"]]
        assert len(run.json["tasks"]) == expected["task_count"], name
        assert sorted(found) == sorted(expected["links"]), name
        assert run.err.count("The link is left out") == expected["unresolved_refs"], name
        if "summary_count" in expected:
            assert sum(task["summary"] for task in run.json["tasks"]) == expected["summary_count"], name
        plan = tasks((folder / name).read_bytes())
        for key, seconds in expected.get("original_estimate_seconds", {}).items():
            assert plan[key].estimate.minutes() * 60 == seconds


def test_jira_links_come_from_repeated_columns_and_both_ends_count_once():
    reading = read(JIRA)
    assert links(reading) == {"HW-3": ["HW-2"], "HW-4": ["HW-2", "HW-3"]}
    assert parents(reading) == {"HW-2": "HW-1", "HW-3": "HW-1"}
    rack = reading.program.tasks[1]
    assert (str(rack.estimate), rack.actual_finish) == ("5d", datetime(2027, 3, 5, 17))


def test_in_an_export_a_lost_link_or_estimate_is_a_warning_that_strict_refuses():
    expected = [(4, "unknown-link"), (5, "missing-estimate")]
    assert places(read(JIRA).diagnostics) == places(errors(JIRA, strict=True)) == expected


def test_a_story_that_blocks_its_own_epic_keeps_the_link_and_makes_no_cycle(npi, write):
    table = "Issue key,Parent,Original estimate,Blocked by\nE-1,,,S-1\nS-1,E-1,28800,\nS-2,E-1,28800,"
    run = npi("schedule", write("jira.csv", table), "--json")
    assert (run.json["duration_days"], len(run.json["links"])) == (2, 1)
    assert 'jira.csv:3: warning: Task "S-1" is both part of "E-1"' in run.err


def test_an_estimate_that_subtasks_displace_is_not_dropped_silently():
    reading = read("Issue key,Parent,Original estimate\nS-1,,28800\nS-2,S-1,")
    assert (2, "summary-estimate") in places(reading.diagnostics)


def test_asana_names_may_hold_commas_or_repeat():
    reading = read("""
        Task ID,Name,Section/Column,Start Date,Due Date,Parent task,Blocked By (Dependencies),Blocking (Dependencies)
        11,"Rack, power",,2027-03-01,2027-03-05,,,
        12,Test,,2027-03-01,2027-03-02,,,Ship
        13,Test,,2027-03-01,2027-03-02,,,
        14,Ship,,,,,"Rack, power, Test",
        15,Pack,,,2027-03-19,Ship,,
    """)  # noqa: E501
    assert (links(reading), parents(reading)) == ({"14": ["11", "12"]}, {"15": "14"})
    assert reading.program.tasks[4].constraint.date == date(2027, 3, 19)


def test_ids_that_a_spreadsheet_has_rounded_are_refused():
    table = "Task ID,Name,Section/Column\n1.21143E+15,A,\n1.21143E+15,B,"
    assert places(errors(table)) == [(2, "rounded-ids")]
    assert list(tasks(table, columns={"id": ""})) == ["1", "2"]


def test_smartsheet_links_count_blank_rows_and_its_indents_nest():
    rows = [["Task Name", "Duration", "Predecessors", "Assigned To"], ["Top", "9d"], ["A", "e3d"], []]
    rows += [["B", "4h", "2FS -1d"], ["C", 0, "4FF, #REF"]]
    reading = read(workbook(rows, indents={"A3": 1, "A5": 1}))
    assert (links(reading), parents(reading)) == ({"4": ["2 FS-1d"], "5": ["4 FF"]}, {"2": "1", "4": "1"})
    assert [str(task.estimate) for task in reading.program.tasks] == ["None", "3ed", "4h", "0d"]
    assert places(reading.diagnostics) == [(6, "unknown-link")]


@pytest.mark.parametrize(
    "header",
    [
        "ID,Name,Begin date,End date,Duration,Completion,Cost,Coordinator,Predecessors,Outline number",
        "ID,Nimi,Alku,Loppu,Kesto,Valmis,Kulu,Vetäjä,Edeltäjät,Numero",
    ],
)
def test_ganttproject_is_read_in_any_language_and_stops_at_its_resources(header):
    reading = read(f"""
        {header}
        0,Top,2027-03-01,2027-03-05,5,0,0,,,1
        5,"  A",2027-03-01,2027-03-02,2,1,0,,,1.1
        6,"  B",2027-03-03,2027-03-05,3,0,0,,5-SS=P2D,1.2
        7,C,2027-03-05,2027-03-05,1,0,0,,5;6-FS>P-1D,2


        ID,Name,e-mail,Phone
        0,hw-lead,,
    """)
    assert links(reading) == {"6": ["5 SS+2d"], "7": ["5", "6 FS-1d"]}
    assert parents(reading) == {"5": "0", "6": "0"}
    assert (reading.program.tasks[1].percent_complete, places(reading.diagnostics)) == (1, [])


def test_in_ms_projects_table_only_manual_and_unlinked_rows_keep_their_dates():
    plan = tasks("""
        ID;Active;Task Mode;Name;Duration;Start;Finish;Predecessors;Outline Level;Resource Names
        0;Yes;Auto Scheduled;All;9 days;Mon 01.03.27;Thu 11.03.27;;0;
        1;Yes;Auto Scheduled;A;1,5 days?;Mon 01.03.27;Tue 02.03.27;;1;Lab[50%],Crew
        2;;;;;;;;;
        3;No;Auto Scheduled;B;1 wk;Thu 04.03.27;Wed 10.03.27;1;1;
        4;Yes;Manually Scheduled;C;2 days;Mon 01.03.27;Tue 02.03.27;1;1;
        5;Yes;Auto Scheduled;D;1 day;Thu 11.03.27;Thu 11.03.27;;1;
    """)
    assert list(plan) == ["1", "3", "4", "5"]
    assert (str(plan["1"].estimate), plan["1"].owner, plan["1"].constraint) == ("1.5d", "Lab", None)
    assert (plan["3"].active, plan["3"].constraint, plan["3"].manual) == (False, None, None)
    assert (plan["4"].manual.start, plan["5"].constraint.date) == (date(2027, 3, 1), date(2027, 3, 11))
