"""Every format says what `npi status` says, and keeps users' text as text."""

import io
import re
from datetime import UTC, date, datetime
from shutil import copy

import pytest
from openpyxl import load_workbook
from pptx import Presentation

from npi.services.admin.demo.replay import SAMPLES
from npi.services.reviews.pack_formats import pack_format
from npi.services.reviews.packs import draft_pack
from tests.reports.reading_back import ENDINGS, parsed_html, shape_texts, sheets, text_of
from tests.reports.reviewed import PROGRAM, Atlas
from tests.support.people import person

NOW = datetime(2027, 3, 10, 12, tzinfo=UTC)
AWKWARD = ("<script>alert(1)</script>", "=1+1", '#read("x")', "#N/A", "{{ 7 * 7 }} &amp; $x$ *y*")


def written(iso):
    when = date.fromisoformat(iso[:10])
    return f"{when.day} {when:%b %Y}"


def forecast_of(gate):
    return "no earlier than " * gate["no_earlier_than"] + written(gate["with_servers"])


@pytest.mark.parametrize("sample", sorted(path.parent.name for path in SAMPLES.glob("*/story.yaml")))
def test_all_four_formats_agree_with_status(npi, clock, samples_on, tmp_path, request, sample):
    copy(samples_on(date(2027, 3, 8)), tmp_path / "npi.db")
    clock.move_to(NOW)
    store = request.getfixturevalue("store")
    status = npi("status", sample, "--json").json
    ahead = [gate for gate in status["gates"] if gate["state"] != "exited"]
    gate, name = ahead[0], ahead[0]["phase"].upper()
    states = [each["state"] for each in status["criteria"] if each["phase"] == gate["phase"]]
    approved = sum(group["state"] == "approved" for group in gate["groups"])
    production = next(each for each in status["gates"] if each["phase"] == "pvt")
    levelled, unlimited = (date.fromisoformat(production[key][:10]) for key in ("with_servers", "forecast"))
    verdict = re.search(rf"{name} (is|awaits) .*", npi("status", sample).out)[0].strip()
    expected = [
        verdict,
        f"{name} forecast {forecast_of(gate)}",
        *(written(each["with_servers"]) for each in ahead),
        f"{status['ttp_days'] + (levelled - unlimited).days} calendar days",
        f"{states.count('met')} of {len(states)} met",
        f"{approved} of {len(gate['groups'])} groups approved",
        *([written(status["baseline"]["commitment"])] if status["baseline"] else []),
        "DRAFT",
        "SAMPLE DATA",
    ]
    newest_hash = npi("audit", sample, "--json").json["newest_hash"]
    assert npi("report", sample, gate["phase"], "-o", tmp_path / "pack.xlsx").code == 0
    pack = draft_pack(person(store, "tpm"), sample, gate["phase"])
    expected += [" ".join(slide.finding.split()) for slide in pack.slides]
    for ending in ENDINGS:
        if not (path := tmp_path / f"pack{ending}").exists():
            path.write_bytes(pack_format(ending).render(pack))
        text = text_of(ending, path.read_bytes()).casefold()
        assert [words for words in expected if words.casefold() not in text] == [], ending
        assert text.count(newest_hash) == 1, ending
    slides = Presentation(tmp_path / "pack.pptx").slides
    assert 6 < sum("Appendix" not in shape_texts(each.shapes) for each in slides) <= 12
    book = sheets((tmp_path / "pack.xlsx").read_bytes())
    not_due = tuple(f"[criterion:{row[0]}]" for row in book["All criteria"][1:] if "Not due" in row[5])
    due = [each.rpartition(" [")[0] for each in gate["blockers"] if not each.endswith(not_due)]
    assert [row[0] for row in book["Blockers"][1:]] == due
    assert f" {len(due)} " in verdict
    assert [
        (row[0], row[5][2:].lower().replace("not due", "missing"), row[6]) for row in book["All criteria"][1:]
    ] == [(each["id"], each["state"], each["summary"]) for each in status["criteria"]]
    p80 = next(row[1] for row in book["Summary"] if row[0] == f"{name} P80")
    assert p80 in " ".join(npi("risk", sample, "--to", gate["phase"], "--levelled").out.split())


@pytest.fixture
def awkward(store, clock):
    tasks = [
        {
            "id": f"t{n}",
            "name": name,
            "phase": "dvt",
            "axis": "hardware",
            "estimate": "3d",
            "after": [f"t{n - 1}"][:n],
        }
        for n, name in enumerate(AWKWARD)
    ]
    criteria = [PROGRAM["criteria"][0] | {"after": []}]
    return draft_pack(
        *Atlas(store, name="</title></style><script>", tasks=tasks, criteria=criteria).here, "dvt"
    )


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_task_name_is_that_text_in_every_format(awkward, ending):
    text = text_of(ending, pack_format(ending).render(awkward))
    assert [name for name in AWKWARD if name not in text] == []


def test_the_html_holds_no_script_and_refers_to_nothing_outside_itself(awkward):
    page = parsed_html(pack_format(".html").render(awkward))
    assert page.tags.isdisjoint({"script", "link", "img", "iframe"})
    assert {value[0] for name, value in page.attributes if name in ("href", "src")} == {"#"}


def test_no_cell_of_the_workbook_is_a_formula_or_an_error(awkward):
    book = load_workbook(io.BytesIO(pack_format(".xlsx").render(awkward)))
    assert {cell.data_type for sheet in book for row in sheet.iter_rows() for cell in row} == {"s", "n", "d"}


@pytest.mark.parametrize("ending", ENDINGS)
def test_control_characters_break_no_format(store, clock, ending):
    tasks = [PROGRAM["tasks"][0] | {"name": "Burn\x07in\x0bnow"}]
    pack = draft_pack(*Atlas(store, tasks=tasks).here, "dvt")
    assert "Burn in now" in text_of(ending, pack_format(ending).render(pack))


def test_the_html_fits_a_phone_and_prints_with_its_marks(awkward, page, tmp_path):
    page.set_viewport_size({"width": 400, "height": 800})
    page.set_content(pack_format(".html").render(awkward).decode())
    assert page.evaluate("document.documentElement.scrollWidth") == 400
    assert page.title() == awkward.title
    printed = text_of(".pdf", page.pdf(prefer_css_page_size=True))
    assert printed.index("The ask") < printed.index("with no commitment yet")
    assert printed.count("DRAFT") > 2
