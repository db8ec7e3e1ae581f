import json

import pytest
import yaml

from npi.formats.input_file import InputFile
from npi.model.diagnostics import InputError
from npi.services.imports.files import options_for, read_file

HEAD = "id: atlas\nstart: 2027-03-01\n"


def read(text):
    data = text if isinstance(text, bytes) else text.encode()
    return read_file(InputFile.of_bytes("p.yaml", data), options_for(None)).program


def faults(text):
    with pytest.raises(InputError) as raised:
        read(text)
    return raised.value.diagnostics


def test_all_errors_come_at_once_each_with_its_line_and_remedy():
    found = faults(
        HEAD
        + """nodez: "n[01-04]"
axes: [hardware]
tasks:
  - {id: bringup, estimate: five days}
  - {id: burnin, estimate: 3d, after: [bringupp], axis: hardwar}
  - {id: a, estimate: 1d, after: b}
  - {id: b, estimate: 1d, after: a}
  - id: lazy
criteria:
  - id: xid
    phase: dvt
    rule: {kind: all_pass, check: xid errors, max_aeg: 7d}
"""
    )
    assert {(each.line, each.code) for each in found} == {
        (3, "unknown-key"),
        (6, "bad-value"),
        (7, "unknown-link"),
        (7, "unknown-axis"),
        (8, "cycle"),
        (10, "missing-key"),
        (14, "unknown-key"),
    }
    assert all(each.file == "p.yaml" and each.remedy for each in found)
    for suggestion in ("nodes", "bringup", "hardware", "max_age"):
        assert f'Did you mean "{suggestion}"?' in [each.remedy for each in found]


@pytest.mark.parametrize(
    ("written", "remedy"),
    [
        ("duration: 2d", 'Did you mean "estimate"?'),
        ("depends_on: a", 'Did you mean "after"?'),
        ("after: a, c", "List several links as [a, b]."),
    ],
)
def test_another_tools_spelling_gets_this_ones_as_its_remedy(written, remedy):
    [found] = faults(f"{HEAD}tasks:\n  - id: b\n    kind: milestone\n    {written}\n")
    assert found.remedy == remedy


def test_a_wrong_task_does_not_shift_the_lines_of_later_errors():
    found = faults(HEAD + "tasks:\n  - {estimate: 1d}\n  - {id: b, estimate: 1d, after: c}\n")
    assert [(each.line, each.code) for each in found] == [(4, "missing-key"), (5, "unknown-link")]


def test_a_repeated_id_names_both_lines():
    (found,) = faults(HEAD + "tasks:\n  - {id: a, estimate: 1d}\n  - {id: a, estimate: 2d}\n")
    assert found.line == 5
    assert "p.yaml:4" in found.message


def test_a_repeated_key_is_an_error_rather_than_a_silent_winner():
    (found,) = faults(HEAD + "tasks:\n  - id: a\n    estimate: 1d\n    estimate: 2d\n")
    assert (found.code, found.line) == ("duplicate-key", 6)


def test_text_that_looks_like_a_number_stays_as_typed():
    program = read(HEAD + "build: {firmware: 1.10, part: 0402, site: NO}\ntasks: [{id: 1.10, estimate: 2}]")
    assert program.build == {"firmware": "1.10", "part": "0402", "site": "NO"}
    assert (program.tasks[0].id, str(program.tasks[0].estimate)) == ("1.10", "2d")


TREE = {"id": "atlas", "name": "Größe 🚀", "start": "2027-03-01", "tasks": [{"id": "a", "estimate": 5}]}
CLEAN = yaml.safe_dump(TREE, allow_unicode=True)


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n").encode(),
        f"# A comment\n---\n{CLEAN}...\n".encode(),
        f"```yaml\n{CLEAN}```\n".replace(": ", ":\xa0").encode(),
        json.dumps(TREE).encode(),
        json.dumps(TREE, indent="\t").encode(),
    ],
)
def test_a_file_as_editors_save_it_gives_the_clean_result(saved):
    assert read(saved) == read(CLEAN)


def test_a_key_with_no_value_counts_as_left_out():
    assert (
        read(HEAD + "name:\ntasks:\n  - {id: a, estimate: 1d, owner: }\ncriteria:\n").tasks[0].owner is None
    )


def test_anchors_and_merge_keys_work():
    program = read(HEAD + "tasks:\n  - &a {id: a, estimate: 3d, owner: hw-lead}\n  - {<<: *a, id: b}\n")
    assert [(task.id, task.owner) for task in program.tasks] == [("a", "hw-lead"), ("b", "hw-lead")]


def test_tasks_take_axis_and_phase_from_their_summary():
    program = read(HEAD + "tasks: [{id: s, axis: fleet, phase: dvt}, {id: a, parent: s, estimate: 1d}]")
    assert (program.tasks[1].axis, program.tasks[1].phase) == ("fleet", "dvt")
    assert program.axis("fleet").in_production


BOMB = "".join(f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(12))


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (f"{HEAD}a0: &a0 [x]\n{BOMB}", "too-large"),
        (f"{HEAD}tasks: {'[' * 5000}{']' * 5000}", "too-deep"),
        (f"{HEAD}name: !!python/object/apply:os.getcwd []", "yaml-tag"),
        (f'{HEAD}nodes: "n[1-999999999]"', "bad-value"),
        (f"{HEAD}tasks: [{{id: a, estimate: 999999999d}}]", "bad-value"),
        (f"{HEAD}plans: [/etc/hostname]", "no-file-access"),
        (f"{HEAD}format: 2", "newer-format"),
        (f"{HEAD}name: a: b", "syntax"),
        (f"{HEAD}---\n{HEAD}", "syntax"),
        (f"{HEAD}phases: [dvt, pvt]\nexited: [pvt]", "exit-order"),
    ],
    ids=lambda value: value[-20:],
)
def test_bad_input_is_refused_with_its_place(text, code):
    found = faults(text)
    assert code in [each.code for each in found]
    assert all(each.file == "p.yaml" and each.line for each in found)


def test_a_cycle_through_a_gate_explains_the_implicit_links(npi, write):
    text = HEAD + "tasks:\n  - {id: late, phase: dvt, estimate: 1d, after: 'gate:dvt'}\n"
    run = npi("schedule", write("p.yaml", text))
    assert run.code == 2
    assert "p.yaml:4" in run.err
    assert "a DVT task feeds the DVT gate" in run.err


def test_to_name_something_that_has_an_error_is_not_another_error():
    found = faults(
        HEAD
        + """phases: [alpha, {id: beta, deadline: soon}]
calendars: {fab: {week: {mon: 8-17}}, lab: {}}
build: {firmware: [1, 2], board: A}
axes: [hardwre]
plans: [missing.csv]
tasks:
  - {id: a, estimate: 1d, phase: alpha, axis: hardwre, calendar: lab, after: ["criterion:x", "7"]}
  - {id: b, estimate: 1d, phase: gamma, after: ["gate:alpha", "gate:delta"]}
criteria:
  - {id: x, use: nothing, phase: alpha}
  - {id: y, phase: beta, depends_on: [board], rule: {kind: attested}}
"""
    )
    assert [each.line for each in found] == [3, 4, 5, 6, 7, 10, 10, 12]


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("calendars: {fab: {country: XX}}", 'No public holidays are known for "XX"'),
        ("tasks: [{id: a, manual: {start: 2027-03-09, finish: 2027-03-02}}]", "before it starts"),
        ("tasks: [{id: a, estimate: 1d, constraint: as_late_as_possible}]", "such as {type: ...}"),
    ],
)
def test_a_wrong_country_or_typed_date_is_reported_at_its_line(written, said):
    [found] = faults(HEAD + written)
    assert (found.line, said in str(found)) == (3, True)
