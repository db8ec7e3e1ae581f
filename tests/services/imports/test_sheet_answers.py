"""What a TPM has said about a sheet holds for its next version."""

import pytest

ATLAS = "id: atlas\nstart: 2027-03-01\ntpms: [tpm]\n"
SHEET = "Lab work,\nWhat,Size\nCable,4\nAsk the lab,later\nSoak,6\n"
ANSWERS = ("--header-row", "2", "--column", "name=What", "--column", "duration=Size", "--unit", "4h")


@pytest.fixture
def bring(npi, write):
    assert npi("load", write("atlas.yaml", ATLAS), "--as", "tpm").code == 0
    return lambda table, *options, name="lab.csv": npi(
        "import", "atlas", write(name, table), "--as", "tpm", *options
    )


@pytest.mark.parametrize("name", ["lab.csv", "lab v2.csv"])
def test_answers_are_remembered_though_the_rows_move(bring, name):
    assert bring(SHEET).code == 2
    assert bring(SHEET, *ANSWERS, "--skip-rows", "4").code == 0
    moved = "Draft,\n" + SHEET.replace("Cable,4", "Cable,4\nPower,2").replace("later", "never")
    again = bring(moved, name=name)
    added = [line for line in again.out.splitlines() if line.startswith(("+", "?"))]
    assert (again.code, len(added)) == (0, 1)
    assert "Power" in added[0]
    assert "estimate 8h" in added[0]
    assert bring(moved, "--skip-rows", "none", name=name).code == 2


def test_answers_about_one_sheet_are_not_applied_to_another(bring):
    bring("id,Days\ncable,4", "--unit", "1h")
    assert "estimate 3d" in bring("id,Duration\nboot,3", name="firmware.csv").out


def test_a_program_with_no_groups_gets_those_of_its_plan(bring):
    table = "id,days,Product group\n" + "".join(f"t{n},1,{'Ads' if n % 2 else 'Search'}\n" for n in range(10))
    assert "product_groups" not in bring(table, "--column", "group=", "--preview").out
    first = bring(table)
    assert (first.code, "product groups Search, Ads" in first.err) == (0, True)
    later = bring(table + "t10,1,Video\n")
    assert (later.code, later.out.count("product_groups")) == (0, 1)


def test_groups_that_a_program_lacks_are_one_question(npi, write):
    npi("load", write("atlas.yaml", f"{ATLAS}product_groups: [{{id: ads}}]"), "--as", "tpm")
    table = write("lab.csv", "id,days,Product group\n" + "".join(f"t{n},1,Adds\n" for n in range(10)))
    asked = npi("import", "atlas", table, "--as", "tpm")
    assert (asked.code, asked.err.count("lab.csv"), "10 rows" in asked.err) == (2, 1, True)
