from datetime import date

import pytest

from npi.services.imports.file_schedules import schedule_file
from npi.services.imports.report import import_report
from tests.formats.plans.reading import errors, links, places, read

RACK = """<?xml version="1.0" encoding="UTF-8"?>
<project name="Rack" version="3.3">
<calendars><day-types>
  <default-week sun="1" mon="0" tue="0" wed="0" thu="0" fri="0" sat="1"/><only-show-weekends value="false"/>
</day-types>
  <date year="" month="3" date="3" type="HOLIDAY"/><date year="2027" month="3" date="4" type="NEUTRAL"/>
  <date year="2027" month="3" date="13" type="WORKING_DAY"/><date year="" month="2" date="29"/>
</calendars>
<tasks empty-milestones="true">
<task id="0" name="Build" meeting="false" start="2027-03-01" duration="9" complete="20">
  <task id="1" name="Câble &amp; power" start="2027-03-01" duration="3" complete="50">
    <notes><![CDATA[Ask <first>]]></notes>
    <depend id="2" type="2" difference="1" hardness="Strong"/><depend id="3" type="1" difference="2"/>
    <depend id="4" type="2" difference="0" hardness="Rubber"/>
  </task>
  <task id="2" name="Soak" start="2027-03-08" duration="6"><depend id="5" type="3" difference="-1"/></task>
</task>
<task id="3" name="Label" start="2027-03-09" duration="1" thirdDate="2027-03-09" thirdDate-constraint="1"/>
<task id="4" name="Audit" start="2027-03-16" duration="1"><depend id="6" type="2"/></task>
<task id="5" name="Report" start="2027-03-11" duration="2" thirdDate="2027-04-01" thirdDate-constraint="0"/>
<task id="6" name="Done" meeting="true" start="2027-03-17" duration="0"/>
</tasks>
<resources><resource id="0" name="lab"/><resource id="1" name="hw-lead"/></resources>
<allocations>
  <allocation task-id="1" resource-id="0" responsible="false"/>
  <allocation task-id="1" resource-id="1" responsible="true"/>
</allocations>
</project>
"""


def test_its_dates_follow_from_links_constraints_and_its_calendar():
    reading = read(RACK, "rack.txt")
    agreement = import_report(reading).agreement
    assert (reading.format, agreement.agreeing, agreement.compared) == ("GanttProject", 7, 7)
    assert links(reading) == {"2": ["1 FS+1d"], "3": ["1 SS+2d"], "4": ["1"], "5": ["2 FF-1d"], "6": ["4"]}
    assert schedule_file(reading).finish_of("2").date() == date(2027, 3, 13)
    cable, done = reading.program.tasks[1], reading.program.tasks[-1]
    assert (cable.name, cable.parent, cable.owner) == ("Câble & power", "0", "hw-lead")
    assert (cable.percent_complete, cable.notes, done.kind) == (50, "Ask <first>", "milestone")


@pytest.mark.parametrize(("days", "soak", "audit"), [(1, 4, 16), (12, 18, 17)])
def test_a_strong_link_pulls_and_pushes_and_a_rubber_one_only_pushes(days, soak, audit):
    schedule = schedule_file(read(RACK.replace('duration="3"', f'duration="{days}"')))
    assert [schedule.timing(name).early_start.day for name in "24"] == [soak, audit]


def test_weekends_that_are_only_shown_are_worked():
    assert len(read(RACK.replace('value="false"', 'value="true"')).program.calendar.week) == 7


@pytest.mark.parametrize(
    ("old", "new", "place"),
    [
        ('duration="6"', 'duration="six"', (16, "bad-value")),
        ('type="3"', 'type="9"', (16, "bad-value")),
        ('month="3" date="13"', 'month="2" date="30"', (7, "bad-value")),
        ('id="3" name', 'id="4" name', (19, "duplicate-id")),
        ("</project>", "", (29, "bad-xml")),
        ("<project ", '<!DOCTYPE project [<!ENTITY a "b">]><project ', (2, "xml-doctype")),
    ],
)
def test_a_fault_names_its_line(old, new, place):
    assert place in places(errors(RACK.replace(old, new)))


def test_a_link_to_no_task_is_reported():
    assert places(read(RACK.replace('depend id="6"', 'depend id="9"')).diagnostics) == [(19, "unknown-link")]
