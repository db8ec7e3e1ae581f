import pytest

from tests.reports.reading_back import text_of
from tests.reports.reviewed import Atlas


@pytest.fixture
def atlas(store, clock, npi):
    """Reviewed, then three days longer, then reviewed again a week later."""
    atlas = Atlas(store)
    atlas.edit("burnin", actual_start="2027-03-08")
    assert npi("review", "freeze", "atlas", "dvt", "--as", "tpm").out.startswith("Review 1 is frozen.")
    clock.shift(7 * 86400)
    atlas.edit("burnin", estimate="13d")
    assert npi("review", "freeze", "atlas", "dvt", "--as", "tpm", "--json").json["number"] == 2
    return atlas


def test_reviews_are_listed_with_their_verdicts(npi, atlas):
    first, _ = npi("review", "list", "atlas", "--json").json
    assert (first["number"], first["phase"], first["by"]) == (1, "dvt", "tpm")
    assert first["verdict"] in npi("review", "list", "atlas").out


@pytest.mark.parametrize("since", ["1", "review 1", "2027-03-08", "8 Mar 2027"])
def test_a_diff_starts_from_a_review_or_a_date(npi, atlas, since):
    found = npi("diff", "atlas", "--since", since, "--until", "2", "--json").json
    assert found["slip_days"] == 3
    burnin = {"id": "burnin", "name": "Burn-in", "owner": "hw-lead", "reason": ""}
    assert found["causes"] == [burnin | {"cause": "estimate_changed", "days": 3}]


def test_a_diff_reads_as_text_and_as_markdown(npi, atlas):
    assert "has not moved" in npi("diff", "atlas").out
    assert "estimate raised" in npi("diff", "atlas", "pvt", "--since", "1").out
    assert "- Burn-in, estimate raised: +3" in npi("diff", "atlas", "--markdown").out


def test_a_review_keeps_the_tpms_words_and_sections(npi, atlas, tmp_path):
    words = ("--ask", "Hold DVT", "--recommendation", "Add a shift", "--summary", "Three days lost")
    assert (
        npi("review", "freeze", "atlas", "dvt", "--as", "tpm", *words, "--leave-out", "Path, options").code
        == 0
    )
    npi("report", "atlas", "dvt", "--review", 3, "-o", path := tmp_path / "three.html")
    text = text_of(".html", path.read_bytes())
    assert "The ask Hold DVT The TPM's recommendation Add a shift The TPM's summary Three days lost" in text
    assert ("workbook: Critical path, Options." in text, "The longest pole" in text) == (True, False)


def test_a_draft_of_a_past_day_knows_nothing_later(npi, atlas, tmp_path):
    path = tmp_path / "past.HTML"
    assert npi("report", "atlas", "dvt", "--as-of", "2027-03-09", "-o", path).code == 0
    text = text_of(".html", path.read_bytes())
    assert ("Forecast: 23 Mar 2027." in text, "DRAFT" in text, "review 2" in text) == (True, True, False)


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        ("report atlas dvt -o pack.docx", ".pdf, .pptx, .xlsx, .html"),
        ("report atlas dtv -o pack.html", 'no phase "dtv"'),
        ("report atlas dvt -o pack.html --review 0", 'no review "0"'),
        ("report atlas pvt -o pack.html --review 1", 'Review 1 is of "dvt"'),
        ("report atlas dvt -o pack.html --review 1 --since 1", "never changes"),
        ("report atlas dvt -o pack.html --review 1 --ask Exit", "never changes"),
        ("report atlas dvt -o pack.html --leave-out decisions", "Choose from: timeline, moved"),
        ("report atlas dvt -o nowhere/pack.html", "cannot be written"),
        ("diff atlas --since lately", "is not a date"),
        ("diff atlas --since 2 --until 1", "is after the end"),
        ("diff atlas --json --markdown", "not both"),
    ],
)
def test_a_wrong_request_says_why_and_writes_nothing(npi, atlas, tmp_path, monkeypatch, arguments, says):
    monkeypatch.chdir(tmp_path)
    run = npi(*arguments.split())
    assert (run.code, says in run.err, list(tmp_path.glob("*pack*"))) == (2, True, [])
