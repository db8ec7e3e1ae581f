"""The exports of Linear, Azure DevOps, ClickUp, Notion and TeamGantt."""

from datetime import date

import pytest

from npi.model.plan.duration import Duration
from npi.services.imports.file_schedules import schedule_file
from tests.formats.plans.reading import errors, links, places, read, tasks

LINEAR = """\
ID,Team,Title,Status,Estimate,Cycle Name,Started,Completed,Canceled,Due Date,Parent issue,Blocked by
HW-1,HW,Lot,Todo,,,,,,,,
HW-2,HW,Rack,Shipped,2,Cycle 1,Mon Mar 01 2027 09:12:00 GMT+0100 (CET),2027-03-02T16:06:19.000Z,,,HW-1,
HW-3,HW,Soak,Todo,6,Cycle 1,,,,2027-03-19,HW-1,HW-2
HW-4,HW,Gold plating,Shelved,13,,,,2027-03-01T08:00:00Z,,,
"""
AZURE = """\
ID,Work Item Type,Title 1,Title 2,Assigned To,State,Original Estimate,Remaining Work,Start Date,Target Date
40,Feature,Lot,,,Active,,,,
41,Task,,Rack,hw-lead <hw@example.com>,Active,24,4,,
42,Task,,Soak,,New,,12,,
43,Task,,Paint,,Removed,80,80,,
44,Feature,Ramp,,,New,8,8,3/15/2027 8:00:00 AM,3/19/2027 8:00:00 AM
"""
CLICKUP = """\
Task ID, Task Name,Status,Due Date,Due Date Text,Start Date,Start Date Text,Parent ID,Assignees,Tags,\
Time Estimated
k1,Lot,to do,1804199400000,"3/5/2027, 4:00:00 AM GMT+5:30",1804026600000,"3/3/2027, 4:00:00 AM GMT+5:30",\
null,[],[],
k2,Rack,to do,1804199400000,"3/5/2027, 4:00:00 AM GMT+5:30",1803853800000,"3/1/2027, 4:00:00 AM GMT+5:30",\
k1,"[hw-lead,lab]","[dvt,power]",3600000
k3,Soak,complete,,,,,null,[],[],57600000
"""
NOTION = """Job,When,Status,Blocked by,Parent item
Lot,,Not started,,
"Rack, power (A)","March 1, 2027 → March 3, 2027",Done,,Lot (https://www.notion.so/Lot-1a?pvs=21)
Cable,"March 2, 2027 9:00 AM (GMT+1) → 11:00 AM",Not started,,Lot (Jobs%201b/Lot%201a.md)
Soak,"March 3, 2027",Not started,"Rack, power (A) (https://www.notion.so/Rack-2b), Cable (https://www.notion.so/Cable-3c)",
"""
TEAMGANTT = """WBS #,Name / Title,Type,Start Date,End Date,Percent Complete,Predecessors
1,Lot,project,2027-03-01,2027-03-12,,
1.1,Build,group,2027-03-01,2027-03-12,,
1.1.1,Rack,task,2027-03-01,2027-03-03,50,
1.1.2,Soak,task,2027-03-08,2027-03-12,0,1.1.1
1.1.3,Ready,milestone,2027-03-12,2027-03-12,0,
"""


def days(reading):
    schedule = schedule_file(reading)
    timings = (schedule.timing(task.id) for task in reading.program.tasks if task.active)
    return {each.task.name: (each.early_start.day, each.early_finish.day) for each in timings}


def test_linears_points_are_asked_about_and_its_cancelled_work_takes_no_part():
    assert places(errors(LINEAR))[0] == (3, "bad-estimate")
    reading = read(LINEAR, unit=Duration(4, "h"))
    assert (reading.format, links(reading)) == ("Linear table", {"HW-3": ["HW-2"]})
    assert days(reading) == {"Lot": (1, 5), "Rack": (1, 2), "Soak": (3, 5)}
    assert str(tasks(LINEAR.replace(",6,", ",6.0E+00,"), unit=Duration(4, "h"))["HW-3"].estimate) == "24h"
    assert reading.program.tasks[2].deadline == date(2027, 3, 19)


def test_azure_devops_has_hours_and_a_column_for_each_level():
    found = tasks(AZURE)
    assert [(each.name, each.parent, str(each.estimate), each.active) for each in found.values()] == [
        ("Lot", None, "None", True),
        ("Rack", "40", "24h", True),
        ("Soak", "40", "12h", True),
        ("Paint", "40", "80h", False),
        ("Ramp", None, "5d", True),
    ]
    assert (found["41"].owner, str(found["41"].remaining), found["44"].remaining) == ("hw-lead", "4h", None)


@pytest.mark.parametrize("header", ["Story Points", "Effort", "Size"])
def test_azure_devops_points_are_asked_about(header):
    (question,) = errors(f"ID,Work Item Type,Title,{header}\n7,User Story,Rack,5")
    assert "--unit" in question.remedy


def test_clickup_has_milliseconds_and_the_exporters_own_days():
    reading = read(CLICKUP)
    assert days(reading) == {"Lot": (1, 5), "Rack": (1, 5), "Soak": (1, 2)}
    _, rack, soak = reading.program.tasks
    assert (rack.owner, rack.tags, soak.finished) == ("hw-lead", ("dvt", "power"), True)
    assert tasks(CLICKUP.replace("57600000", "5.76E+07").replace("99400000", "99400000.0")) == tasks(CLICKUP)
    assert str(tasks(CLICKUP, columns={"duration": "Time Estimated"})["k2"].estimate) == "1h"


def test_notion_has_ranges_and_relations():
    reading = read(NOTION)
    assert (reading.format, links(reading)) == ("Notion table", {"4": ["2", "3"]})
    assert days(reading) == {"Lot": (1, 3), "Rack, power (A)": (1, 3), "Cable": (2, 2), "Soak": (4, 4)}
    assert [task.parent for task in reading.program.tasks] == [None, "1", "1", None]


def test_teamgantt_has_an_outline_and_milestones():
    reading = read(TEAMGANTT)
    assert (links(reading), days(reading)["Soak"]) == ({"1.1.2": ["1.1.1"]}, (8, 12))
    assert [(task.parent, task.kind) for task in reading.program.tasks[3:]] == [
        ("1.1", "task"),
        ("1.1", "milestone"),
    ]
    assert "1.1.2" in reading.row_numbers[""]
