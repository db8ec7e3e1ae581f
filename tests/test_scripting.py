import warnings
from datetime import date

import pytest

import npi as api

PROGRAM = """
id: atlas
start: 2027-03-01
phases: [dvt]
tasks:
  - {id: a, phase: dvt, estimate: 3d}
  - {id: b, phase: dvt, estimate: 2d, after: a}
criteria:
  - {id: boots, phase: dvt, rule: {kind: all_pass, check: boot}}
"""
RESULT = '{"time": "2027-03-08T10:00:00Z", "check": "boot", "status": "pass", "node": "n01"}\n'


def test_a_schedule_is_what_the_command_prints(npi, write):
    plan = write("plan.csv", "id,name,duration,predecessors\na,A,3,\nb,B,2,a\n")
    with pytest.warns(api.InputWarning, match="overdue"):
        found = api.schedule_file(str(plan), start="2027-03-01", as_of=date(2027, 3, 8), drag=True)
    assert found["finish"] == "2027-03-12T17:00:00"
    assert found == npi("schedule", plan, "--json", "--drag", "--start=2027-03-01", "--as-of=2027-03-08").json


def test_results_are_what_the_command_prints(npi, write):
    file = write("results.jsonl", RESULT)
    assert api.parse_evidence(file) == npi("evidence", "parse", file, "--json").json != []


def test_a_status_is_what_the_command_prints(npi, write, clock, database_url, monkeypatch, tmp_path):
    npi("load", write("atlas.yaml", PROGRAM))
    npi("evidence", "add", "atlas", write("results.jsonl", RESULT))
    printed = npi("status", "atlas", "--json").json
    assert api.program_status("atlas") == printed
    assert api.program_status("atlas", as_of="2027-03-07")["criteria"][0]["state"] == "missing"
    monkeypatch.setenv("NPI_DATABASE_URL", f"sqlite:///{tmp_path / 'another.db'}")
    assert api.program_status("atlas", database_url=database_url) == printed


def test_a_record_that_is_left_out_is_a_warning_at_the_callers_line_unless_strict(write):
    file = write("results.jsonl", RESULT + RESULT.replace("pass", "fine-ish"))
    with pytest.warns(api.InputWarning, match="results.jsonl:2") as caught:
        assert len(api.parse_evidence(file)) == 1
    assert (caught[0].filename, caught[0].message.diagnostic.line) == (__file__, 2)
    with pytest.raises(api.InputError):
        api.parse_evidence(file, strict=True)


def test_bad_input_raises_its_diagnostics_and_prints_nothing(write, capsys):
    with pytest.raises(api.InputError) as raised:
        api.schedule_file(write("atlas.yaml", PROGRAM.replace("after: a", "after: z")))
    assert [each.line for each in raised.value.diagnostics] == [6]
    assert tuple(capsys.readouterr()) == ("", "")


@pytest.mark.parametrize("as_of", ["soon", date(1, 1, 1)])
def test_a_bad_date_is_bad_input(write, as_of):
    with pytest.raises(api.InputError):
        api.schedule_file(write("atlas.yaml", PROGRAM), as_of=as_of)


def test_a_clean_file_gives_no_warning(write):
    with warnings.catch_warnings(action="error", category=api.InputWarning):
        assert api.schedule_file(write("atlas.yaml", PROGRAM))["critical_path"] == ["a", "b"]


def test_only_the_listed_names_are_offered():
    assert all(callable(getattr(api, name)) for name in dir(api))
    assert not hasattr(api, "status_json")


@pytest.mark.parametrize(("day", "late"), [("2027-03-08", []), ("2027-03-09", ["a"])])
def test_with_weekly_updates_a_task_that_is_due_to_start_today_is_not_late(write, recwarn, day, late):
    tasks = "[{id: a, estimate: 5d}, {id: b, estimate: 3d, after: a}]"
    api.schedule_file(
        write("p.yaml", f"{{id: p, start: 2027-03-01, updates: weekly, tasks: {tasks}}}"), as_of=day
    )
    said = (each.message.diagnostic for each in recwarn if each.category is api.InputWarning)
    assert [each.message.rpartition(" ")[2] for each in said if each.code == "late-start"] == late
