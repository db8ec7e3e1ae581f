import csv
import io
from datetime import UTC, date, datetime

import openpyxl
import pytest

from npi.formats.input_file import InputFile
from npi.formats.registers.risks import risk_rows
from npi.model.diagnostics import InputError, Refused
from npi.model.plan.edits import TaskEdit
from npi.services.figures.catalog import risk_figure
from npi.services.imports.exports import export_program
from npi.services.imports.loading import load
from npi.services.plans.program_edits import edit_program
from npi.services.plans.task_edits import edit_tasks
from npi.services.registers.actions import raise_action
from npi.services.registers.risks import RiskEdit, edit_risks, list_risks
from npi.services.registers.sheets import import_risks
from npi.services.reviews.diffs import compare
from npi.services.reviews.ledger import ledger
from npi.services.reviews.pack_formats import FORMATS
from npi.services.reviews.packs import draft_pack, freeze_review
from npi.services.state.context import Caller, Context
from npi.services.state.snapshots import load_snapshot
from tests.reports.reading_back import text_of
from tests.support.people import reading_of

PROGRAM = """
id: p
start: 2027-03-01
phases: [evt]
tpms: [tpm]
servers: [{from: 2027-03-01, count: 4}]
tasks:
  - {id: layout, name: Board layout, phase: evt, estimate: 20d, range: [20d, 20d], servers: 4}
  - {id: docs, phase: evt, estimate: 2d, range: [2d, 2d], servers: 4}
risks:
  - {id: respin, name: Board respin, probability: 40%, impact: 15d, task: layout, owner: board-lead,
     retire_by: 2027-03-03}
"""


@pytest.fixture
def person(store):
    def person(name="tpm", day=1):
        return Context(store, Caller("dashboard", name), lambda: datetime(2027, 3, day, 7, tzinfo=UTC))

    load(person(), reading_of(PROGRAM))
    return person


def risks_of(context):
    return {each.id: each for each in load_snapshot(context, "p").assessment.program.risks}


def edit(context, base=None, action="update", name="respin", **fields):
    base = base or load_snapshot(context, "p").revision
    return edit_risks(context, "p", base, [RiskEdit(id=name, action=action, fields=fields)])


def imported(context, text):
    return import_risks(context, "p", InputFile.of_bytes("risks.csv", text.encode()))


def test_the_command_draws_and_ranks_a_file_with_and_without_servers(npi, write):
    file = write("p.yaml", PROGRAM)
    found = npi("risk", file, "--json").json
    assert (found["p50_days"], found["p80_days"], found["risks"][0]["p80_gain_days"]) == (20, 35, 15)
    assert npi("risk", file, "--json", "--levelled").json["p80_days"] == 37
    assert npi("schedule", file, "--json").json["duration_days"] == 20


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("40%", "40", "could be a percentage or a score"),
        ("40%", "140%", "is not a probability"),
        ("40%", "nan", "is not a probability"),
        ("task: layout", "task: layuot", 'Did you mean "layout"'),
        ("probability", "likelihood", 'Did you mean "probability"'),
        ("15d", "-1d", "not a length"),
        ("risks:", "risks:\n  - {id: respin, probability: 0.1, impact: 1d, task: docs}", "used twice"),
    ],
)
def test_a_faulty_risk_in_a_file_is_named_with_its_line(right, wrong, message):
    with pytest.raises(InputError, match=rf"atlas.yaml:1\d: .*{message}"):
        reading_of(PROGRAM.replace(right, wrong))


def test_an_owners_edit_moves_p80_and_recomputes_no_schedule(person):
    before = load_snapshot(person(), "p")
    assert risk_figure(before, "evt").odds.p80.date() == date(2027, 4, 20)
    edit(person("board-lead"), state="retired")
    after = load_snapshot(person(), "p")
    assert risk_figure(after, "evt").odds.p80.date() == date(2027, 3, 30)
    assert after.version_of(("schedule", "decisions")) == before.version_of(("schedule", "decisions"))
    assert after.assessment.schedule.early is before.assessment.schedule.early
    assert ledger(person(), "p")[-1].text.endswith('the risk "Board respin": state from open to retired.')
    with pytest.raises(Refused, match="Only a TPM of p may give a risk another owner"):
        edit(person("board-lead"), owner="outsider")


def test_two_edits_clash_only_on_the_same_field(person):
    edit(person(), impact="9d")
    edit(person(), base=1, mitigation="Simulate")
    with pytest.raises(Refused, match="someone changed impact"):
        edit(person(), base=1, impact="3d")
    assert (str(risks_of(person())["respin"].impact), risks_of(person())["respin"].mitigation) == (
        "9d",
        "Simulate",
    )


def test_a_file_is_merged_by_id_and_other_changes_keep_the_risks(person):
    edit(person(), mitigation="Simulate")
    edit(person(), action="add", name="late", probability=0.1, impact="2d", task="docs")
    edit_program(person(), "p", 3, {"name": "Renamed"})
    load(person(), reading_of(PROGRAM.replace("40%", "55%")))
    found = risks_of(person())
    assert (list(found), found["respin"].probability, found["respin"].mitigation) == (
        ["respin", "late"],
        0.55,
        "Simulate",
    )
    assert reading_of(export_program(person(), "p", ".yaml").decode()).program.risks == tuple(found.values())


def test_the_task_of_an_open_risk_cannot_be_removed(person):
    removal = [TaskEdit(id="layout", action="remove")]
    with pytest.raises(InputError, match=r'open risk "respin" names the task "layout".*retire it'):
        edit_tasks(person(), "p", 1, removal)
    edit(person(), state="retired")
    edit_tasks(person(), "p", 2, removal)
    with pytest.raises(InputError, match="not in the plan"):
        edit(person(), state="open")


def test_the_list_and_the_pack_show_overdue_and_occurred_risks_and_the_past(person):
    freeze_review(person(), "p", "evt")
    edit(
        person(day=2), action="add", name="late", probability=0.1, impact="2d", task="docs", state="occurred"
    )
    now, then = (list_risks(person(day=8), "p", day, rank=True).risks for day in (None, date(2027, 3, 1)))
    assert [(each.status, each.overdue, each.p80_gain_days) for each in now + then] == [
        ("drawn", True, 15),
        ("occurred", False, None),
        ("drawn", False, 15),
    ]
    assert compare(person(day=8), "p").risk_changes == ['added the risk "late" (10% of 2d on "docs")']
    rows = {each.title: each.rows for each in draft_pack(person(day=8), "p", "evt").listings}["Risks"]
    assert (*rows[0][:3], rows[0][6]) == ("Board respin", "Board layout", "40% of 15d", 15)
    assert (rows[0][4], rows[1][4][:8]) == ("Open: was to be retired by 3 Mar 2027", "Occurred")


def test_probabilities_and_impacts_get_their_value_or_a_message(person):
    read = {
        "probability,impact\n40%,15d": (0.4, "15d"),
        "probability,impact\n0.4,12": (0.4, "12d"),
        "probability,impact\n40,3 weeks": (0.4, "3w"),
        "Probability (%),Schedule impact (weeks)\n5,2": (0.05, "2w"),
        "Likelihood,Impact,Impact (days)\n12.5 %,High,3": (0.125, "3d"),
    }
    refused = {
        "probability,impact\n3,5d": "could be 3%, or a rating",
        "probability,impact\n1,5d": "could be 1% or 100%",
        "Probability %,impact\n0.4,5d": "could be 0.4% or 40%",
        "probability,impact\nHigh,5d": '"High" is a rating',
        "probability,impact\n20-30%,5d": "not one probability",
        "probability,impact\n40%,Medium": "a rating, not a length",
        "probability,impact\n40%,3": "could be days, or a rating",
        "probability,impact\n40%,2m": "could be months, minutes or money",
        "probability,impact\n40%,#REF!": "spreadsheet's error",
        "probability,impact\n,5d": '"probability" is missing',
    }

    def sheet(text, name):
        return "id,task," + text.replace("\n", f"\n{name},board layout,")

    for number, (text, expected) in enumerate(read.items()):
        imported(person(), sheet(text, number))
        risk = risks_of(person())[str(number)]
        assert (risk.probability, str(risk.impact), risk.task) == (*expected, "layout")
    for text, message in refused.items():
        with pytest.raises(InputError, match=f"risks.csv:2: .*{message}"):
            imported(person(), sheet(text, "new"))


def test_a_workbooks_percent_cells_are_read_and_its_errors_name_the_sheet(person):
    def workbook(task):
        book, data = openpyxl.Workbook(), io.BytesIO()
        book.active.title = "Register"
        book.active.append(["Risks, week 9"])
        book.active.append(["Risk", "Probability %", "Impact", "Affected task", "Status", "Due"])
        book.active.append(["Fan noise", 0.25, "4d", task, "Monitoring", datetime(2027, 4, 3)])
        book.active["B3"].number_format = "0%"
        book.save(data)
        return InputFile.of_bytes("r.xlsx", data.getvalue())

    with pytest.raises(InputError, match=r'r.xlsx, sheet "Register":3: .*Did you mean "docs"'):
        import_risks(person(), "p", workbook("dosc"))
    outcome = import_risks(person(), "p", workbook("docs"))
    risk = risks_of(person())["fan-noise"]
    assert (risk.probability, risk.retire_by, risk.state) == (0.25, date(2027, 4, 3), "open")
    assert 'stay open: "respin"' in str(outcome.diagnostics[-1])


def test_a_sheet_imported_again_keeps_edits_and_npis_own_rows_change_nothing(person):
    text = "id,probability,impact,task,status\nrespin,40%,15d,layout,open\nfan,10%,2d,docs,open\n"
    assert imported(person(), text).added == 1
    edit(person(), name="fan", state="retired", impact="3d")
    assert imported(person(), text).unchanged == 2
    outcome = imported(person(), text.replace("2d", "6d"))
    assert (risks_of(person())["fan"].state, str(risks_of(person())["fan"].impact)) == ("retired", "6d")
    assert 'the sheet\'s "6d" replaces "3d"' in str(outcome.diagnostics[0])
    csv.writer(written := io.StringIO()).writerows(risk_rows(risks_of(person()).values()))
    assert imported(person(), written.getvalue()).unchanged == 2


def test_every_format_of_the_pack_holds_the_risks_and_the_overdue_actions(person):
    raise_action(person(), "p", "Call the fab", "board-lead", date(2027, 3, 5))
    pack = draft_pack(person(day=8), "p", "evt")
    for suffix, written_as in FORMATS.items():
        text = " ".join(text_of(suffix, written_as.render(pack)).split())
        assert all(each in text for each in ("Board respin", "40% of 15d", "Call the fab", "Overdue by 3")), (
            suffix
        )


def test_the_api_edits_imports_and_ranks(person, api, bearer, clock):
    tpm = bearer("tpm", "read", "plan")
    edits = {"base_revision": 1, "edits": [{"id": "respin", "fields": {"impact": "2w"}}]}
    assert api.patch("/programs/p/risks", json=edits, headers=tpm).status_code == 201
    sheet = b"id,probability,impact,task\nfan,1%,1d,docs"
    posted = [api.post("/programs/p/risks/import", content=sheet, headers=tpm) for _ in range(2)]
    assert [each.status_code for each in posted] == [201, 200]
    ranked = api.get("/programs/p/risks?rank=true", headers=tpm).json()["risks"]
    assert [(each["id"], each["p80_gain_days"]) for each in ranked] == [("respin", 10), ("fan", 0)]
    action = {"text": "Call the fab", "owner": "board-lead", "due": "2027-06-01", "review": "EVT sync"}
    assert action.items() <= api.post("/programs/p/actions", json=action, headers=tpm).json().items()
    api.patch("/programs/p/actions/1", json={"due": "2027-06-08", "reason": "Holiday"}, headers=tpm)
    (listed,) = api.get("/programs/p/actions", headers=tpm).json()
    assert (listed["due"], listed["note"], listed["open"]) == ("2027-06-08", "Holiday", True)
