import re
import shutil
import subprocess
from itertools import combinations
from pathlib import Path
from xml.etree import ElementTree

import pytest
import typst

from npi.model.diagnostics import InputError
from npi.reports.pack import pdf
from npi.reports.pack.pdf.fonts import STANDARD, missing_glyph_errors
from tests.reports.pack.printed import LONG_NAME, LOOKS_LIKE_CODE, VERDICT, pack_of

pytestmark = pytest.mark.skipif(not shutil.which("pdftotext"), reason="poppler-utils is not installed")

CHINESE = "液冷机柜热测试"


@pytest.fixture(scope="module")
def chinese_font():
    paths = [font.path for font in typst.Fonts().fonts() if font.family == "Noto Sans CJK SC"]
    return Path(paths[0]) if paths else pytest.skip("Noto Sans CJK is not installed")


@pytest.fixture
def remove_fonts(write, tmp_path, monkeypatch):
    """Makes this a host with no fonts."""
    config = write("fonts.conf", f"<fontconfig><dir>{tmp_path / 'none'}</dir></fontconfig>")
    return lambda: monkeypatch.setenv("FONTCONFIG_FILE", str(config))


def extracted(document, option):
    command = ["pdftotext", option, "-", "-"]
    return subprocess.run(command, input=document, capture_output=True, check=True).stdout.decode()


def pages(document):
    return extracted(document, "-raw").split("\f")[:-1]


def collide(a, b):
    """A word's box is taller than its line, so boxes collide when their middles are within half of one."""
    across = min(a[2], b[2]) - max(a[0], b[0])
    return across > 1 and abs(a[1] + a[3] - b[1] - b[3]) < min(a[3] - a[1], b[3] - b[1])


def test_page_one_holds_the_whole_summary():
    first, second, *_ = pages(pdf.render(pack_of(["Burn-in", "Fabric"])))
    for words in (VERDICT, "6 Jun 2027", "Blockers", "Keep DVT open.", "the one worry", "1 open veto."):
        assert words in first
    assert "Blockers" not in second


def test_every_page_has_the_marks_and_its_number():
    printed = pages(pdf.render(pack_of(["Burn-in"] * 30)))
    assert len(printed) > 3
    for number, page in enumerate(printed, 1):
        for words in ("DRAFT", "SAMPLE DATA", f"Page {number} of {len(printed)}"):
            assert words in page


def test_a_long_list_runs_on_with_every_row():
    names = [f"Blocker-{number:02}" for number in range(60)]
    printed = "".join(pages(pdf.render(pack_of(names).model_copy(update={"slides": (), "sections": ()}))))
    assert re.findall(r"Blocker-\d+", printed) == names


def test_words_stay_within_the_margins_and_clear_of_each_other(chinese_font):
    pack = pack_of([LONG_NAME, "W" * 300, CHINESE * 20, "unremarkable " * 500], title="X" * 200)
    pack = pack.model_copy(update={"summary": pack_of([LONG_NAME, "W" * 300]).summary})
    for page in ElementTree.fromstring(extracted(pdf.render(pack), "-bbox")).findall(".//{*}page"):
        boxes = [[float(word.get(edge)) for edge in ("xMin", "yMin", "xMax", "yMax")] for word in page]
        assert all(left >= 39 and right <= 557 and bottom <= 825 for left, _, right, bottom in boxes)
        assert not [pair for pair in combinations(boxes, 2) if collide(*pair)]


@pytest.mark.parametrize("name", LOOKS_LIKE_CODE)
def test_text_that_looks_like_code_is_printed_as_it_is(name):
    text = "".join(pages(pdf.render(pack_of([name], title=name))))
    assert text.count(name) == 7 + text.count("Page ")  # a paragraph, 3 tables, 3 charts, and atop each page


def test_a_latin_pack_is_the_same_bytes_on_a_host_with_no_fonts(remove_fonts, clock):
    pack = pack_of(["Vérification à Łódź → Đà Nẵng ≥ 5 µs", "Проверка"])
    first = pdf.render(pack)
    remove_fonts()
    clock.shift(86_400)
    assert pdf.render(pack) == first
    assert "Vérification à Łódź" in pages(first)[0]


def test_a_letter_with_no_font_is_refused_with_what_to_install(remove_fonts):
    remove_fonts()
    with pytest.raises(InputError, match=r'"冷" \(U\+51B7\).*fonts-noto-cjk.*NPI_FONTS'):
        pdf.render(pack_of([CHINESE]))


def test_the_message_names_the_script_that_needs_a_font(remove_fonts):
    remove_fonts()
    with pytest.raises(InputError, match="Install a font for Thai"):
        pdf.render(pack_of(["ทดสอบ"]))


def test_a_box_that_only_typesetting_finds_is_a_message_too():
    with pytest.raises(InputError, match='no installed font has "液"'), missing_glyph_errors():
        typst.compile("液".encode(), ignore_system_fonts=True, timestamp=0, pdf_standards=STANDARD)


def test_a_font_folder_supplies_other_scripts(chinese_font, remove_fonts):
    remove_fonts()
    assert CHINESE in pages(pdf.render(pack_of([CHINESE]), [chinese_font.parent]))[0]


def test_a_font_folder_that_is_not_there_is_named(tmp_path):
    with pytest.raises(InputError, match=r"nowhere.*NPI_FONTS"):
        pdf.render(pack_of([]), [tmp_path / "nowhere"])


def test_an_emoji_with_no_font_is_named_and_the_pack_says_what_to_install(remove_fonts):
    remove_fonts()
    printed = pages(pdf.render(pack_of(["Launch 🚀", "1️⃣ ✔️ 👩‍💻 \x07\x9b\ufdd0\u202e"])))
    assert "Launch [rocket]" in printed[0]
    assert "Noto Color Emoji" in re.sub(r"\s+", " ", printed[-1])


def test_an_empty_table_is_its_title_and_note():
    assert "Blockers\nFrom the plan." in pages(pdf.render(pack_of([])))[0]
