"""Tables typed by hand."""

from datetime import date

import pytest

from npi.model.program.program import Program
from npi.model.program.references import reference_faults
from tests.formats.plans.reading import MONDAY, errors, links, places, read, tasks, workbook

CLEAN = 'id,name,duration,predecessors\n0402,Größe,2.5,\n1.10,Soak,3,0402\n1.1,Ship,1,"0402,1.10 SS+0.5d"\n'
SEMICOLONS = (
    "id;name;duration;predecessors\n0402;Größe;2,5;\n1.10;Soak;3;0402\n1.1;Ship;1;0402,1.10 SS+0,5d\n"
)
SAVED = {
    "semicolons and decimal commas": SEMICOLONS.encode(),
    "tabs in UTF-16": SEMICOLONS.replace(";", "\t").encode("utf-16"),
    "a sep line": f"sep=;\n{SEMICOLONS}".encode(),
    "a byte-order mark": CLEAN.encode("utf-8-sig"),
    "a code page and CRLF": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "other headers": CLEAN.replace(
        "id,name,duration,predecessors", "ID , Task Name,Duration (days),DEPENDS ON"
    ).encode(),
    "title rows": f"Atlas plan,,\nstart: soon\n\n{CLEAN}".encode(),
    "empty rows": CLEAN.replace("\n1.10", "\n\n,,,\n  \n1.10").encode(),
    "a total": f"{CLEAN}Total,,6.5,\n".encode(),
    "a repeated header": CLEAN.replace("\n1.10", "\nid,name,duration,predecessors\n1.10").encode(),
    "units": CLEAN.replace("2.5", "2.5 Days").replace(",3,", ",3d,").encode(),
    "padded cells": CLEAN.replace(",Soak,", ",   Soak,").replace(',"0402', ',  "0402').encode(),
    "a Markdown rule": CLEAN.replace("\n0402", "\n---,:---,---,---\n0402").encode(),
    "a code fence": f"```csv\n{CLEAN}```\n".encode(),
}


@pytest.mark.parametrize("data", SAVED.values(), ids=SAVED)
def test_a_file_as_people_save_it_gives_the_clean_files_plan(data):
    clean = read(CLEAN)
    assert links(clean) == {"1.10": ["0402"], "1.1": ["0402", "1.10 SS+0.5d"]}
    assert read(data).program.model_dump() == clean.program.model_dump()


def test_a_repeated_id_names_both_rows_and_nothing_is_stored(npi, write):
    run = npi("load", write("plan.csv", "id,duration\nburnin,7\nburnin,12\n"))
    assert run.code == 2
    assert "plan.csv:3" in run.err
    assert "plan.csv:2" in run.err
    assert npi("status", "plan").code == 2


def test_all_errors_come_at_once_each_with_its_line():
    found = errors("""
        id,duration,predecessors
        rack-power,1,
        burn-in,soon,rack-pwr
        soak,,
        x,1,y
        y,1,x
        z,1,x,y
    """)
    expected = [
        (3, "bad-estimate"),
        (3, "unknown-link"),
        (4, "missing-estimate"),
        (7, "extra-cells"),
        (5, "cycle"),
    ]
    assert places(found) == expected
    assert found[1].remedy == 'Did you mean "rack-power"?'


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("3;4", ["3", "4"]),
        ("3 4", ["3", "4"]),
        ("3 and 4", ["3", "4"]),
        ("3(SS+1)", ["3 SS+1d"]),
        ("3 & 4", ["3", "4"]),
        ("['3', '4']", ["3", "4"]),
        ("[]", None),
        ("3FS-1w 2d", ["3 FS-7d"]),
        ("3ss+2 days,4FF-1w", ["3 SS+2d", "4 FF-1w"]),
        ("3FS-2,5d,4", ["3 FS-2.5d", "4"]),
        ("3FS+2,4SS", ["3 FS+2d", "4 SS"]),
        ("3FS+50%", ["3 FS+50%"]),
        ("3 +2edays", ["3 FS+2ed"]),
        ("3AA+2 Tage", ["3 SS+2d"]),
        ("03, 4.0", ["3", "4"]),
        ("TASK-2", ["task-2"]),
        ("task-2d", ["task FS-2d"]),
        ("Rack, power, 3", ["task", "3"]),
        ("-", None),
    ],
)
def test_links_are_read_as_people_write_them(cell, expected):
    table = f'id,name,duration,predecessors\n3,,1,\n4,,1,\ntask,"Rack, power",1,\ntask-2,,1,\nz,,1,"{cell}"'
    assert links(read(table)).get("z") == expected


@pytest.mark.parametrize("cell", ["task-3", "taskff", "1.1"])
def test_a_missing_id_is_not_bent_into_one_that_exists(cell):
    [error] = errors(f"id,duration,predecessors\ntask,1,\n1.10,1,\nz,1,{cell}")
    assert f'depends on "{cell}"' in error.message


def test_a_name_that_two_rows_share_cannot_be_linked_to():
    assert places(errors("id,name,duration,after\na,Test,1,\nb,Test,1,\nc,Ship,1,Test")) == [
        (4, "ambiguous-name")
    ]


def test_without_an_id_column_rows_go_by_number():
    assert links(read("task,days,after\nA,1,\n,,\nB,2,1\nC,3,3")) == {"3": ["1"], "4": ["3"]}


@pytest.mark.parametrize(
    "header",
    [
        "Task #,Task,Predecessor(s),Est. Duration",
        "Code,Activity,Immediate Predecessors,Duration",
        "taskID,task,predecessorTaskIDs,expectedDays",
        "Step,Name,Dependent on,Effort (days)",
    ],
)
def test_unusual_headers_do_not_cost_the_links(header):
    reading = read(f"{header}\nA,First,-,2\nB,Second,A,3")
    assert (links(reading), str(reading.program.tasks[1].estimate)) == ({"B": ["A"]}, "3d")


def test_a_column_is_not_guessed_if_it_names_no_row_or_is_turned_off():
    table = "id,duration,External dependencies\na,1,Supplier\nb,1,{}"
    assert read(table.format("Customs")).unused_columns == ("External dependencies",)
    assert links(read(table.format("a"), columns={"after": ""})) == {}


def test_a_lag_in_a_column_of_its_own_is_a_warning():
    assert places(read("id,duration,after,Lag\na,1,,\nb,1,a,2").diagnostics) == [(1, "split-column")]


def test_links_without_quotes_do_not_spill_into_the_next_column():
    assert places(errors("id,duration,after,owner\na,1,,\nb,1,,\nc,1,a,b,")) == [(4, "extra-cells")]


def test_a_milestone_column_that_holds_names_is_left_unread():
    assert read("id,duration,Milestone\na,1,Alpha").unused_columns == ("Milestone",)


@pytest.mark.parametrize(("text", "length"), [("1 week, 2 days", "7d"), ("1.5d 4h", "2d"), ("1:30", "1.5h")])
def test_a_length_may_come_in_parts(text, length):
    assert str(tasks(f'id,duration\na,"{text}"')["a"].estimate) == length


@pytest.mark.parametrize("table", ["id,name,duration\n1,Top,\n2,  A,1", "id,duration\n1,\n1.1,1"])
def test_a_row_with_no_estimate_heads_the_rows_that_are_indented_or_numbered_below_it(table):
    assert read(table).program.tasks[1].parent == "1"


def test_a_stray_space_or_dot_makes_no_summary():
    assert read("id,name,duration\n1,Top,3\n1.1,   A,1").program.tasks[1].parent is None


def test_a_length_from_dates_allows_for_the_programs_holidays():
    calendar = {"country": "US", "exceptions": [{"from": "2027-12-27", "to": "2027-12-29"}]}
    program = Program(id="atlas", start=MONDAY, calendar=calendar)
    # Three weeks, less Christmas and New Year (both kept on a Friday) and the shutdown.
    assert str(tasks("id,start,end\na,2027-12-20,2028-01-07", joins=program)["a"].estimate) == "10d"


@pytest.mark.parametrize(
    ("header", "length"),
    [
        ("Duration (hours)", "12h"),
        ("Duration (hrs.)", "12h"),
        ("Estimate (man-hours)", "12h"),
        ("Duration (week(s))", "12w"),
        ("Dauer (Wochen)", "12w"),
        ("Duration (mo)", "12mo"),
        ("Duration (calendar days)", "12ed"),
        ("Duration (planned)", "12d"),
    ],
)
def test_a_header_gives_bare_numbers_their_unit(header, length):
    assert str(tasks(f"id,{header}\na,12")["a"].estimate) == length


def test_story_points_are_not_taken_for_days():
    assert places(errors("id,Estimate (story points)\na,8\nb,3d")) == [(2, "bad-estimate")]


def test_a_phase_that_is_merged_down_several_rows_is_the_phase_of_each():
    rows = [["Phase", "ID", "Duration"], ["DVT", "a", 1], [], [None, "b", 1], [None, "c", 1]]
    assert [task.phase for task in tasks(workbook(rows, merged=["A2:A4"])).values()] == ["dvt", "dvt", None]


def test_a_quote_left_open_does_not_swallow_the_rows_below():
    assert places(errors('id,name,duration\na,"Rack,1\nb,Soak,2\nc,"Ship",3')) == [(2, "bad-quote")]


def test_a_flood_of_blank_lines_does_not_hang():
    blank = "\n" * 200_000
    assert links(read(f'id,duration,after\na,1,\nb,1,"a;{blank};a"{blank}')) == {"b": ["a"]}


def test_a_cell_on_several_lines_does_not_shift_later_line_numbers():
    assert places(errors('id,notes,duration\na,"one\ntwo",1\nb,,x')) == [(4, "bad-estimate")]


@pytest.mark.parametrize(
    "content", ["", "id,name,duration,predecessors\n", "Dear team\nsee you", "<html></html>"]
)
def test_a_file_with_no_plan_in_it_is_an_error(content):
    assert errors(content)[0].code in ("empty-file", "no-tasks", "unknown-format")


def test_an_ambiguous_date_names_the_option_that_settles_it(npi, write):
    path = write("plan.csv", "id,duration,start\na,1,03/05/2027\nb,1,04/05/2027")
    refused = npi("schedule", path)
    assert (refused.code, refused.err.count("--date-order")) == (2, 1)
    assert npi("schedule", path, "--json", "--date-order", "dmy").json["start"] == "2027-05-03T08:00:00"


def test_an_unknown_header_is_reported_and_can_be_mapped(npi, write):
    path = write("plan.csv", "Ref,Length,Needs\na,2,\nb,3,a")
    assert '--column "duration=HEADER"' in npi("schedule", path).err
    mapped = ("--column", "id=Ref", "--column", "estimate=length")
    assert "not read: Needs" in npi("schedule", path, *mapped).err
    assert (
        npi("schedule", path, "--json", *mapped, "--column", "predecessors=Needs").json["duration_days"] == 5
    )
    assert 'Did you mean "Needs"' in npi("schedule", path, *mapped, "--column", "after=Neds").err


def test_a_table_with_no_dates_starts_today_or_when_it_is_told_to():
    assert read(CLEAN).program.start == MONDAY
    assert read(CLEAN, start=date(2028, 1, 3)).program.start == date(2028, 1, 3)


def test_typed_dates_give_a_length_and_hold_a_task_back():
    plan = tasks(
        "id,start,end,after\na,2027-03-01,2027-03-09,\nb,2027-03-15,2027-03-15,a\nc,2027-03-06,2027-03-07,"
    )
    assert [str(task.estimate) for task in plan.values()] == ["7d", "1d", "33eh"]
    assert plan["b"].constraint.model_dump() == {"type": "start_no_earlier_than", "date": "2027-03-15"}


def test_a_due_date_beside_an_estimate_is_a_deadline():
    task = tasks("id,duration,due date\na,7,2027-03-05")["a"]
    assert (task.deadline, task.constraint) == (date(2027, 3, 5), None)


@pytest.mark.parametrize(
    ("cells", "percents"), [(("0.5", "1"), [50, 100]), (("50", "1"), [50, 1]), (("5%", ""), [5, None])]
)
def test_progress_is_a_fraction_only_if_the_whole_column_is(cells, percents):
    plan = tasks("id,duration,% complete\na,1,{}\nb,1,{}".format(*cells))
    assert [task.percent_complete for task in plan.values()] == percents


def test_a_plain_plan_is_a_valid_program_with_the_axes_and_phases_that_it_uses():
    program = read(
        """
        id,duration,axis,phase,parent,after
        a,1,Hardware,PVT,,gate:dvt
        b,,Cooling loop,DVT,,
        c,1,,,b,
        d,1,hardware,PoR/Design,,
        e,1,,EVT 2,,
        """,
        name="dir/Atlas Plan (2).csv",
    ).program
    assert program.id == "atlas-plan-2"
    assert [phase.id for phase in program.phases] == ["por", "evt2", "dvt", "pvt"]
    assert [axis.id for axis in program.axes] == ["hardware", "cooling-loop"]
    assert (program.tasks[2].axis, program.tasks[2].phase) == ("cooling-loop", "dvt")
    assert not reference_faults(Program.model_validate_json(program.model_dump_json(by_alias=True)))


def test_any_text_makes_a_sound_axis_or_phase():
    program = read("id,duration,axis,phase\na,1,m² / 主板,?").program
    assert (program.axes[0].id, program.phases[0].id) == ("m-主板", "unnamed")


def test_a_finish_before_the_start_is_an_error_at_its_row():
    found = errors("id,duration,actual start,actual finish\na,1,2027-03-05,2027-03-01")
    assert places(found) == [(2, "bad-value")]
    assert "before it starts" in found[0].message


def test_a_last_row_called_sum_is_a_task_only_if_it_links_by_name():
    assert list(tasks("id,duration,predecessors\n1,2,\n2,1,1\nSum,3,1")) == ["1", "2"]
    assert list(tasks("id,duration,predecessors\ncount,2,\nsum,1,count")) == ["count", "sum"]


def test_a_phase_in_full_width_letters_is_the_usual_one():
    assert tasks("id,duration,phase\na,1,\uff24\uff36\uff34")["a"].phase == "dvt"


@pytest.mark.parametrize("row", ["B,2m,", "B,1m 2w,", "B,5g,A+1m", 'B,"1,5 M",'])
def test_in_another_language_a_short_m_could_be_minutes_or_months(row):
    (found,) = read(f"Nome,Durata,Predecessori\nA,5g,\n{row}", strict=True).diagnostics
    assert (found.line, found.code) == (3, "ambiguous-unit")


@pytest.mark.parametrize(
    ("header", "cell", "estimate"),
    [
        ("Durata", "2min", "2m"),
        ("Durata", "2 mesi", "2mo"),
        ("Durata", "45m", "45m"),
        ("Durata", "1h 10m", "70m"),
        ("Durata (mesi)", "2m", "2mo"),
        ("Duration (minutes)", "2m", "2m"),
    ],
)
def test_minutes_and_months_that_leave_no_doubt_are_read_without_a_word(header, cell, estimate):
    reading = read(f"id,{header}\na,{cell}")
    assert (str(reading.program.tasks[0].estimate), reading.diagnostics) == (estimate, ())


def test_in_english_a_short_m_is_minutes_with_one_note():
    reading = read("id,duration\na,2m\nb,3m", strict=True)
    assert [str(task.estimate) for task in reading.program.tasks] == ["2m", "3m"]
    assert [(found.line, found.code) for found in reading.diagnostics] == [(2, "ambiguous-unit")]


def test_a_lag_in_days_and_hours_goes_by_the_programs_length_of_day():
    program = Program(id="atlas", start=MONDAY, minutes_per_day=600)
    assert links(read("id,duration,after\na,1,\nb,1,a FS+1d 4h", joins=program)) == {"b": ["a FS+14h"]}


@pytest.mark.parametrize(
    ("successors", "after", "expected"),
    [
        ("b", "a SS", ["a SS"]),
        ("b SS", "a SS", ["a SS"]),
        ("b FF", "a FF-2d", ["a FF-2d"]),
        ("b SS", "a FF", ["a FF", "a SS"]),
        ("b SS;b FF", "", ["a SS", "a FF"]),
    ],
)
def test_a_successor_is_left_out_only_if_it_repeats_a_link(successors, after, expected):
    assert links(read(f"id,duration,after,successors\na,1,,{successors}\nb,1,{after},")) == {"b": expected}


def test_a_range_takes_its_missing_side_from_the_rows_dates():
    task = tasks("id,start,finish,worst\na,2027-03-01,2027-03-05,9d")["a"]
    assert list(map(str, task.range)) == ["5d", "9d"]


def test_a_constraint_date_with_no_type_is_not_dropped_silently():
    reading = read(
        "id,duration,constraint,constraint date\na,1,,2027-04-01\nb,1,ASAP,2027-04-01", strict=True
    )
    assert [(found.line, found.code) for found in reading.diagnostics] == [(2, "untyped-constraint")]
