import shutil
import subprocess
import sys
from importlib.util import find_spec

import pytest

from npi.formats.plans import mpxj_reader
from npi.services.imports.exports import export_file
from npi.services.imports.file_schedules import schedule_file
from tests.formats.plans.reading import errors, links, read

needs_mpxj = pytest.mark.skipif(not (find_spec("mpxj") and shutil.which("java")), reason="no mpxj or no Java")

COMPOUND_FILE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600)
XER = """\
ERMHDR|19.12|2027-03-01|Project|admin|admin|db|Project Management|USD
%T|PROJECT
%F|proj_id|proj_short_name|plan_start_date|export_flag
%R|1|Atlas|2027-03-01 08:00|Y
%T|PROJWBS
%F|wbs_id|proj_id|proj_node_flag|wbs_short_name|wbs_name|seq_num
%R|5|1|Y|Atlas|Atlas|1
%T|TASK
%F|task_id|proj_id|wbs_id|task_code|task_name|task_type|status_code|target_drtn_hr_cnt|remain_drtn_hr_cnt
%R|10|1|5|A10|Rack|TT_Task|TK_NotStart|24|24
%R|11|1|5|A11|Soak|TT_Task|TK_NotStart|16|16
%T|TASKPRED
%F|task_pred_id|task_id|pred_task_id|proj_id|pred_proj_id|pred_type|lag_hr_cnt
%R|1|11|10|1|1|PR_SS|8
%E
""".replace("|", "\t")
PROGRAM = """
    id: atlas
    start: 2027-03-01
    calendar: {holidays: [2027-03-03]}
    tasks:
      - {id: rack, estimate: 3d, phase: dvt}
      - {id: test}
      - {id: soak, parent: test, estimate: 72eh, after: ["rack SS+50%"]}
      - {id: ship, parent: test, estimate: 4h, after: ["soak FF+1d"], deadline: 2027-03-05}
"""


@needs_mpxj
def test_primavera_comes_through_mpxj():
    reading = read(XER, "plan.xer")
    assert reading.format == "Primavera XER"
    assert [(task.name, str(task.estimate)) for task in reading.program.tasks[1:]] == [
        ("Rack", "3d"),
        ("Soak", "2d"),
    ]
    assert links(reading) == {"11": ["10 SS+1d"]}


@needs_mpxj
def test_mpxj_reads_our_xml_and_gives_the_same_plan_back(write, tmp_path):
    original = read(PROGRAM)
    ours, theirs = write("ours.xml", export_file(original, ".xml")), tmp_path / "theirs.xml"
    subprocess.run([sys.executable, "-m", "npi.formats.plans.mpxj_converter", ours, theirs], check=True)
    again = read(theirs.read_bytes())
    assert links(again) == links(original)
    assert again.program.tasks[0].phase == "dvt"
    for task in original.program.tasks:
        assert schedule_file(again).timing(task.id)[1:] == schedule_file(original).timing(task.id)[1:]


@needs_mpxj
def test_without_java_the_message_says_so(monkeypatch, write):
    monkeypatch.setenv("JAVA_HOME", str(write("jdk/lib/server/libjvm.so", "not a library").parents[2]))
    assert errors(COMPOUND_FILE)[0].code == "needs-java"


def test_without_mpxj_the_message_says_what_to_install(monkeypatch):
    monkeypatch.setattr(mpxj_reader, "find_spec", lambda name: None)
    assert "npi[mpxj]" in errors(COMPOUND_FILE)[0].remedy


def test_an_old_excel_workbook_is_not_taken_for_a_project():
    assert "Save it as .xlsx" in errors(COMPOUND_FILE + "Workbook".encode("utf-16-le"))[0].remedy
