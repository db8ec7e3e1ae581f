"""A program file that takes its tasks from other files."""

import pytest

from npi.formats.input_file import InputFile
from npi.model.diagnostics import InputError
from npi.services.imports.file_schedules import schedule_file
from npi.services.imports.files import options_for, read_file
from tests.formats.plans.reading import links, project, xml, xml_link, xml_task


@pytest.fixture
def program(write):
    def program(plans, **files):
        for name, content in files.items():
            write(name.replace("_", "."), content)
        path = write(
            "atlas.yaml", f"id: atlas\nstart: 2027-03-01\naxes: [hardware, workloads]\nplans: {plans}"
        )
        return read_file(InputFile.of_path(path), options_for(path))

    return program


def test_links_reach_other_files_and_gates(program):
    reading = program(
        "[hw.csv, {file: sw.csv, after: {Ship: [hw/2 SS]}}]",
        hw_csv="id,duration,after\n1,1,\n2,1,sw/1\nfw,1,",
        sw_csv='id,name,duration,after\n1,Boot,1,"hw/1 SS+1d,fw"\n2,Ship,1,"1,gate:dvt"',
    )
    assert links(reading) == {
        "hw/2": ["sw/1"],
        "sw/1": ["hw/1 SS+1d", "hw/fw"],
        "sw/2": ["sw/1", "hw/2 SS", "gate:dvt"],
    }


def test_a_bare_number_never_means_another_files_row(program):
    with pytest.raises(InputError, match=r'sw\.csv:2: Task "1" depends on "2"'):
        program("[hw.csv, sw.csv]", hw_csv="id,duration\n2,1", sw_csv="id,duration,after\n1,1,2")


def test_an_exports_link_that_no_file_has_stays_a_warning(program):
    header = "Issue key,Original estimate,Inward issue link (Blocks),Inward issue link (Blocks)\n"
    reading = program("[a.csv, b.csv]", a_csv=header + "A-1,3600,B-1,C-1", b_csv=header + "B-1,3600,,")
    assert links(reading) == {"a/A-1": ["b/B-1"]}
    assert ['"C-1"' in each.message for each in reading.diagnostics if each.severity == "warning"] == [True]


def test_axis_and_phase_come_from_a_column_a_summary_or_the_file(program):
    reading = program(
        "[{file: p.csv, axis: hardware, phase: evt, summaries: {Test: {phase: pvt}}, columns: {axis: Team}}]",
        p_csv="id,name,days,parent,Team,phase\na,,1,,Workloads,DVT\ns,Test,,,,\nb,,1,s,,\nc,,1,,,",
    )
    placed = {task.id: (task.axis, task.phase) for task in reading.program.tasks}
    assert [placed[name] for name in "abc"] == [
        ("workloads", "dvt"),
        ("hardware", "pvt"),
        ("hardware", "evt"),
    ]


def test_an_unknown_axis_is_reported_at_its_row_in_the_plan(program):
    with pytest.raises(InputError, match=r'p\.csv:3: .*"hardwre".*Did you mean "hardware"'):
        program("[p.csv]", p_csv="id,duration,axis\na,1,\nb,1,Hardwre")


def test_a_plan_keeps_its_own_start_calendar_and_length_of_day(program):
    shift = xml("WorkingTimes", xml("WorkingTime", FromTime="07:00:00", ToTime="17:00:00"))
    week = xml("WeekDays", *(xml("WeekDay", shift, DayType=n, DayWorking=1) for n in range(2, 8)))
    plan = project(
        xml_task(1, hours=50),
        xml_task(2, xml_link(1, LinkLag=6000), hours=10),
        parts=[xml("Calendars", xml("Calendar", week, UID=1))],
        StartDate="2027-04-05T07:00:00",
        MinutesPerDay=600,
    )
    timing = schedule_file(program("[odm.xml]", odm_xml=plan)).timing("2")
    # Five days, then a day's lag on the Saturday.
    assert (str(timing.early_start), str(timing.early_finish)) == (
        "2027-04-12 07:00:00",
        "2027-04-12 17:00:00",
    )


def test_the_errors_of_every_file_come_together(program):
    with pytest.raises(InputError) as raised:
        program("[a.csv, b.csv, c.csv]", a_csv="id,duration\n1,x", b_csv="id,duration,start\n1,1,03/04/2027")
    assert [each.code for each in raised.value.diagnostics] == [
        "bad-estimate",
        "ambiguous-date",
        "unreadable",
    ]
