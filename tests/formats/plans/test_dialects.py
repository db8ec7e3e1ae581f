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


def test_a_story_keeps_its_length_while_its_subtasks_have_none(npi, write):
    table = "Issue key,Parent,Original estimate,Blocked by\nS-1,,86400,\nS-2,S-1,,\nS-3,S-1,,S-2\nS-4,S-2,,"
    run = npi("schedule", write("jira.csv", table), "--json")
    assert run.json["duration_days"] == 3
    assert 'Task "S-4" has no estimate. It takes its summary\'s 3d' in run.err


def test_an_asana_task_with_a_checklist_keeps_its_dates():
    plan = tasks("""
        Task ID,Name,Section/Column,Start Date,Due Date,Parent task
        11,Soak,,2027-03-04,2027-03-09,
        12,Read logs,,,,Soak
    """)
    assert str(plan["12"].estimate) == "4d"


def test_an_estimate_that_subtasks_displace_is_not_dropped_silently():
    reading = read(
        "Issue key,Parent,Original estimate,Start date\nS-1,,28800,2027-03-01\nS-2,S-1,,2027-03-15"
    )
    assert (2, "summary-estimate") in places(reading.diagnostics)


def test_a_jira_estimate_of_a_few_seconds_is_not_rounded_to_nothing():
    assert places(read("Issue key,Original estimate\nS-1,5").diagnostics) == [(2, "bad-estimate")]


def test_jira_links_of_another_kind_that_may_order_the_work_are_named():
    reading = read("Vorgangsschlüssel,Outward issue link (Gantt End to Start)\nS-1,S-2\nS-2,")
    assert (reading.format, links(reading)) == ("Jira table", {})
    assert "other-links" in [found.code for found in reading.diagnostics]


def test_in_an_export_a_lag_that_cannot_be_read_costs_no_link():
    reading = read('ID,Task Mode,Duration,Predecessors\n1,,1,\n2,,1,\n3,,1,"1SS+2 sprints,2"')
    assert (links(reading), places(reading.diagnostics)) == ({"3": ["1 SS", "2"]}, [(4, "bad-value")])


@pytest.mark.parametrize(
    ("header", "day", "link", "monday", "wednesday"),
    [
        ("Id;Modo da Tarefa;Nome;Duração;Início;Predecessoras", "2 dias", "1II+2 dias", "Seg", "Qua"),
        (
            "Ид;Режим задачи;Название;Длительность;Начало;Предшественники",
            "2 дня",
            "1\u041d\u041d+2 дня",
            "Пн",
            "",
        ),
        ("N°;Mode Tâche;Nom;Durée;Début;Prédécesseurs", "2 jours", "1DD+2 jours", "Lun", "Mer"),
    ],
)
def test_ms_projects_table_is_read_in_other_languages(header, day, link, monday, wednesday):
    reading = read(f"{header}\n1;;A;{day};{monday} 01/03/27;\n2;;B;{day};{wednesday} 03/03/27;{link}")
    assert (links(reading), reading.program.start) == ({"2": ["1 SS+2d"]}, date(2027, 3, 1))
    assert (reading.format, places(reading.diagnostics)) == ("MS Project table", [])


def test_a_working_day_that_begins_at_nine_does_not_spill_into_the_next(npi, write):
    table = """ID,Task Mode,Duration,Start,Finish,Predecessors
        1,,2 days,2027-03-01 09:00,2027-03-02 19:00,
        2,,1 day,2027-03-03 09:00,2027-03-03 19:00,1"""
    run = npi("schedule", write("plan.csv", table), "--json")
    assert run.json["finish"] == "2027-03-03T17:00:00"
    assert "09:00 to 19:00 is read as 08:00 to 17:00" in run.err
    assert "2 of 2 tasks agree" in run.err


def test_rows_copied_from_ms_project_nest_by_their_spaces():
    rows = [["Task Mode", "Task Name", "Duration", "Predecessors"], ["Auto", "Top", "5 days", ""]]
    rows += [["Auto", "   A", "2 days", ""], ["Auto", "   B", "3 days", "2"], ["Auto", "C", "1 day", "1"]]
    for content in (workbook(rows), "\n".join(map("\t".join, rows)).encode()):
        assert parents(read(content)) == {"2": "1", "3": "1"}


def test_smartsheet_links_count_rows_even_beside_a_column_of_ids():
    reading = read("Task ID,Task Name,Duration,Predecessors,Assigned To\nT-7,A,2d,,\nT-3,B,1d,1SS +1w 1d,")
    assert links(reading) == {"T-3": ["T-7 SS+6d"]}


def test_a_typed_table_with_smartsheets_headers_keeps_its_links_and_its_errors():
    table = "WBS,Task Name,Duration,Predecessors,% Complete\n1,Top,,,\n1.1,A,2,,\n1.2,B,1,1.1,"
    assert links(read(table)) == {"1.2": ["1.1"]}
    assert places(errors(table.replace(",1.1,", ",1.3,"))) == [(4, "unknown-link")]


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


def test_a_gantt_project_row_whose_summary_is_gone_is_reported():
    reading = read(
        "ID,Name,Begin date,Duration,Outline number\n4,Rack,2027-03-01,2,1\n7,Soak,2027-03-01,3,2.1"
    )
    assert [(found.line, found.code) for found in reading.diagnostics] == [(3, "unknown-parent")]
