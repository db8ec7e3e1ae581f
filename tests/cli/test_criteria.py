from textwrap import dedent


def test_criteria_are_listed_by_phase_and_can_be_narrowed(npi):
    phases = [each["phase"] for each in npi("criteria", "--json").json]
    assert list(dict.fromkeys(phases)) == ["por", "evt", "dvt", "pvt", "mp-pilot"]
    listed = npi("criteria", "--axis", "fleet", "--phase", "evt").out
    assert "nodes-in-service" in listed and "provisioning" not in listed


def test_an_explanation_ends_with_lines_that_a_program_file_takes(npi, write):
    explained = npi("criteria", "speed-up").out
    assert "Why: " in explained and "Source: Example" in explained
    lines = dedent(explained.partition("with its defaults:\n")[2])
    assert npi("load", write("a.yaml", f"id: a\nstart: 2027-03-01\n{lines}")).code == 0


def test_an_unknown_axis_is_a_usage_error(npi):
    run = npi("criteria", "--axis", "hardwre")
    assert (run.code, '"hardware"' in run.err) == (2, True)


def test_a_teams_wrong_criterion_or_missing_folder_is_named(npi, write, tmp_path, monkeypatch):
    write("criteria/ours.yaml", "{id: flow, phase: dvt, rule: {kind: threshold, metric: flow}}")
    for folder, said in ((tmp_path, '"flow"'), (tmp_path / "gone", "no such library folder")):
        monkeypatch.setenv("NPI_LIBRARY", str(folder))
        run = npi("criteria")
        assert (run.code, said in run.err) == (2, True)
