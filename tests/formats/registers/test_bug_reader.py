import csv
import io
import json
from datetime import date

import pytest

from npi.formats.input_file import InputFile
from npi.formats.registers.bugs import bug_rows, header_score, read_bug_file
from npi.model.bugs.bug import Bug
from npi.model.bugs.words import BugWords, usual_severity, usually_open
from npi.model.diagnostics import InputError

PLACING, DUE = BugWords().placing, date(2027, 4, 5)

JIRA = """\
Summary,Issue key,Issue id,Issue Type,Status,Priority,Resolution,Assignee,Fix Version/s,\
Fix Version/s,Due date,Labels,Labels,Description,Custom field (Severity),\
Custom field (Serials),Custom field (Serials),Status Category
Tray hangs,HW-7,10007,Bug,Waiting on ODM,Highest,,hw-lead,1.2,1.3,05/Apr/27 12:00 AM,lab,rack,"Two
lines",,SN-1,SN-2,In Progress
Total,HW-8,10008,Bug,Ausgeliefert,Low,Done,,,,,,,,Sev 2,,,Done
"""
AZURE = """\
ID,Work Item Type,Title,Assigned To,State,Priority,Severity,Target Date
"7","Bug","Tray hangs","Lab <lab@example.com>","Active","2","1 - Critical","2027-04-05 5:00:00 PM"
"8","Bug","Fan noise",,"Removed","1",,
"""
BUGZILLA = """\
"Bug ID","Product","Assignee","Status","Resolution","Summary","Severity","Priority","Deadline"
7,"Tray","lab","NEW"," ---","Tray hangs","S1","--",2027-04-05
8,"Tray","lab","VERIFIED","FIXED","Fan noise","--","P1",
"""
LINEAR = """\
ID,Team,Title,Description,Status,Estimate,Priority,Assignee,Labels,Completed,Canceled,Due Date,UUID
HW-7,Hardware,Tray hangs,,Todo,,Urgent,,Bug,,,Mon Apr 05 2027 00:00:00 GMT+0000 (GMT),a1
HW-8,Hardware,Fan noise,,Shipped to lab,,High,,Bug,2027-03-01T10:00:00.000Z,,,a2
"""
GH = [
    {
        "number": 7,
        "id": "I_kw7",
        "title": "Tray hangs",
        "state": "OPEN",
        "labels": [{"name": "bug"}, {"name": "P2"}, {"name": "priority: P0"}],
        "assignees": [{"login": "lab", "name": "The lab"}],
        "milestone": {"title": "DVT", "dueOn": "2027-04-05T00:00:00Z"},
        "url": "https://github.example/acme/tray/issues/7",
    },
    {"number": 8, "title": "Fan noise", "state": "CLOSED", "labels": [{"name": "P1"}], "milestone": None},
    {"number": 9, "title": "A fix", "state": "open", "pull_request": {}},
]


def jira_issue(key, priority, category, due):
    status = {"name": "Ours", "statusCategory": {"key": category}}
    fields = {"summary": "Hangs", "priority": {"name": priority}, "status": status, "duedate": due}
    return {"id": key[3:], "key": key, "fields": fields}


JIRA_REST = [jira_issue("HW-7", "Blocker", "new", "2027-04-05"), jira_issue("HW-8", "Critical", "done", None)]


def read(text):
    bugs, notes = read_bug_file(InputFile.of_bytes("bugs", text.encode()), PLACING)
    return bugs, "\n".join(map(str, notes))


@pytest.mark.parametrize(
    "text", [JIRA, AZURE, BUGZILLA, LINEAR, json.dumps(GH), json.dumps({"total": 2, "issues": JIRA_REST})]
)
def test_each_trackers_export_gives_the_same_bugs(text):
    found = [(b.id[-1], PLACING.severity(b.severity), b.is_open(PLACING), b.fix_by) for b in read(text)[0]]
    assert found == [("7", "P0", True, DUE), ("8", "P1", False, None)]


def test_the_other_fields_are_read_from_repeated_columns_and_nested_values():
    jira, github = read(JIRA)[0][0], read(json.dumps(GH))[0][0]
    assert (jira.tracker_id, jira.serials, jira.fixed_in) == ("10007", ("SN-1", "SN-2"), "1.2, 1.3")
    assert (github.tracker_id, github.owner, github.fixed_in) == ("acme/tray#7", "lab", "DVT")
    assert read(AZURE)[0][0].owner == "lab@example.com"


def test_what_is_written_reads_back():
    bug = Bug("A-1", "Hangs", "Hot", "Ours", "lab", "dvt", "hardware", "ads", DUE, "xid", ("S1", "S2"), "1.2")
    bugs, text = [bug._replace(url="https://example.com/1", tracker_id="9", done=False)], io.StringIO()
    csv.writer(text).writerows(bug_rows(bugs))
    assert read(text.getvalue())[0] == bugs


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("id,title\n1,Hangs", "bugs:1: It has no column for the severity or the status"),
        ("id,severity,status\n1,P0,Open\n01,P0,Done", "bugs:3: 01 is also in row 2"),
        ("id,severity,status\n,P0,Open", "bugs:2: The bug has no id"),
        ("id,severity,status,status\n1,P0,Open,Done", 'Two columns are "status"'),
        ("id,severity,status,eta\n1,P0,Open,soon", 'bugs:2: In "eta": "soon" is not a date'),
        ("id,severity,status,eta\n1,P0,Open,03/04/2027", "could be 4 Mar 2027 or 3 Apr 2027"),
        ('{"total": 80, "issues": []}', "only one page"),
        ('[{"number": 1', "cut off"),
        ("", "It is empty"),
    ],
)
def test_bad_input_gets_its_row_and_cause(text, said):
    with pytest.raises(InputError, match=said):
        read(text)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("id,severity,priority,status\n1,Minor,P0,Open", "not the higher priority, of 1"),
        ("id,issue type,priority,status\n1,Story,P0,Open", "also those of type Story"),
        ("id,priority,status\n1,P0,Open\n```", "bugs:3: warning: This row is left out"),
        ("id,priority,status\n1,Major,Open", "P2 for Major"),
        ("id,priority,status\n" + "".join(f"{n},P3,Open\n" for n in range(30)), "stops an export"),
    ],
)
def test_what_may_surprise_is_said(text, said):
    assert said in read(text)[1]


def test_a_header_looks_like_bugs_only_with_an_id_a_severity_and_a_status():
    assert header_score(["Key", "Priority", "Status"])
    assert not header_score(["id", "name", "status"])
    assert not header_score(["id", "severity", "status", "likelihood"])


def test_usual_spellings():
    severities = {"Highest": "P0", "SEV-1": "P0", "P1 - High": "P1", "3 - Medium": "P2", "prio/low": "P3"}
    assert {text: usual_severity(text) for text in severities} == severities
    assert not any(map(usual_severity, ("", "P10", "PO", "No priority", "not blocking", "2")))
    assert not any(usually_open(each) is not False for each in ("WONTFIX", "Won\u2019t do", "RESOLVED FIXED"))
    assert all(usually_open(each) is None for each in ("", "Not fixed", "Resolved, pending", "Not done"))
