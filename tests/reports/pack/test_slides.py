from io import BytesIO
from itertools import combinations

import pytest
from pptx import Presentation
from pptx.enum.shapes import MSO_SHAPE_TYPE

from npi.reports.pack import slides
from npi.reports.pack.document import Section, Slide
from tests.reports.pack.printed import LONG_NAME, LOOKS_LIKE_CODE, VERDICT, grid, pack_of, task_table

MANY = [f"Task {number}" for number in range(30)]
LONG = [LONG_NAME, "W" * 300, "液冷机柜热测试" * 20, "word " * 400]


def opened(pack):
    return Presentation(BytesIO(slides.render(pack)))


def with_sections(*sections):
    return pack_of([]).model_copy(update={"slides": (), "sections": sections})


def texts(shapes):
    for shape in shapes:
        if shape.shape_type == MSO_SHAPE_TYPE.GROUP:
            yield from texts(shape.shapes)
        elif shape.shape_type == MSO_SHAPE_TYPE.TABLE:
            yield from (cell.text for cell in shape.table.iter_cells())
        elif shape.has_text_frame:
            yield shape.text_frame.text


def tables(deck, title):
    chosen = [slide for slide in deck.slides if slide.shapes.title.text.startswith(title)]
    found = [shape.table for slide in chosen for shape in slide.shapes if getattr(shape, "has_table", False)]
    return [[[cell.text for cell in row.cells] for row in table.rows] for table in found]


@pytest.fixture(scope="module")
def crowded():
    return opened(pack_of(MANY))


def test_slides_are_wide_and_the_first_is_titled_with_the_verdict(crowded):
    assert crowded.slide_width * 9 == crowded.slide_height * 16
    assert crowded.slides[0].shapes.title.text == VERDICT


def test_every_slide_has_a_title_the_marks_and_its_number(crowded):
    for number, slide in enumerate(crowded.slides, 1):
        shown = list(texts(slide.shapes))
        assert slide.shapes.title.text
        assert {
            "DRAFT",
            "SAMPLE DATA",
            str(number),
            "Made by npi" if number > 1 else "Draft of 8 Mar 2027",
        } <= set(shown)


def test_charts_are_flat_native_shapes_with_ids_of_their_own(crowded):
    assert any(slide.element.xpath(".//p:grpSp//p:cxnSp") for slide in crowded.slides)
    for slide in crowded.slides:
        ids = slide.element.xpath(".//p:cNvPr/@id")
        assert len(ids) == len(set(ids))
        assert not slide.element.xpath(".//p:pic | .//p:style | .//a:gradFill")


def test_a_charts_labels_never_wrap(crowded):
    wraps = {wrap for slide in crowded.slides for wrap in slide.element.xpath(".//p:grpSp//a:bodyPr/@wrap")}
    assert wraps == {"none"}


def test_a_long_table_goes_on_under_its_heading_with_every_row_once(crowded):
    parts = tables(crowded, "Critical path")
    assert len(parts) > 1
    assert all(part[0] == ["Task", "Owner", "Date"] for part in parts)
    assert [row[0] for part in parts for row in part[1:]] == MANY


def test_a_topic_takes_one_slide_and_the_appendix_repeats_whole_what_it_cut(crowded):
    titles = [slide.shapes.title.text for slide in crowded.slides]
    assert titles[:4] == [VERDICT, "DVT is late", "One axis fails", "The rest of what the slides shortened"]
    for number in (0, 2):
        assert "The list goes on in the appendix." in texts(crowded.slides[number].shapes)
    assert [row[0] for part in tables(crowded, "The rest") for row in part[1:]] == MANY + MANY


def test_a_summary_of_too_many_lines_goes_to_the_appendix_whole_and_the_ask_stays():
    lines = "\n".join(map(str, range(100)))
    first, *rest = (
        " ".join(texts(each.shapes)).split() for each in opened(pack_of([], summary=lines)).slides
    )
    assert "Keep DVT open. The TPM's summary See the appendix." in " ".join(first)
    assert {word for words in rest for word in words} >= set(lines.split())


def test_type_gets_smaller_before_a_word_is_split():
    def size_with(name):
        slide = Slide(topic="", finding="", left=[grid("", [name])], right=[grid("", [])], left_share=0.4)
        deck = opened(pack_of([]).model_copy(update={"slides": (slide,)}))
        return int(deck.slides[1].element.xpath(".//a:tc//a:rPr/@sz")[1])

    assert size_with("Infrastructure") < size_with("Fleet") == 1300


def test_a_cell_taller_than_a_slide_is_carried_over_whole():
    words = " ".join(map(str, range(2000)))
    parts = tables(opened(with_sections(Section(title="Tall", blocks=[task_table("", [words])]))), "Tall")
    assert len(parts) > 1
    assert "".join(row[0] for part in parts for row in part[1:]) == words


@pytest.mark.parametrize("names", [[], MANY, LONG], ids=["empty", "many", "long"])
def test_shapes_stay_on_the_slide_and_clear_of_each_other(names):
    deck, slack = opened(pack_of(names, title=LONG_NAME)), 100  # under a hundredth of a point
    for slide in deck.slides:
        boxes = [
            (each.left, each.top, each.left + each.width, each.top + each.height) for each in slide.shapes
        ]
        for left, top, right, bottom in boxes:
            assert 0 <= left <= right <= deck.slide_width and 0 <= top <= bottom <= deck.slide_height
        for a, b in combinations(boxes, 2):
            assert min(a[2], b[2]) - max(a[0], b[0]) < slack or min(a[3], b[3]) - max(a[1], b[1]) < slack


def test_an_empty_cell_has_a_text_size_so_its_row_does_not_grow():
    slide = opened(with_sections(Section(title="Gaps", blocks=[task_table("", [""])]))).slides[1]
    assert slide.element.xpath(".//a:tc//a:p[not(a:r)]/a:endParaRPr/@sz") == ["1000"]


def test_text_that_looks_like_code_is_shown_as_it_is():
    names = [*LOOKS_LIKE_CODE, "_x0041_ é 液冷 🚀"]
    deck = opened(pack_of(names))
    shown = [text for slide in deck.slides for text in texts(slide.shapes)]
    assert [shown.count(name) for name in names] == [6] * 5  # 3 tables and 3 charts
    assert not any("_x0041_" in run for slide in deck.slides for run in slide.element.xpath(".//a:t/text()"))


def test_a_title_that_repeats_its_section_is_shown_once():
    deck = opened(with_sections(Section(title="Gates", blocks=[task_table("Gates", ["DVT"])])))
    assert list(texts(deck.slides[1].shapes)).count("Gates") == 1


def test_short_sections_share_a_slide_and_a_long_one_has_its_own():
    rows = {"Waivers": [], "Servers": ["Pool"], "Checks": MANY[:17], "Ledger": []}
    deck = opened(with_sections(*(Section(title=key, blocks=[task_table("", rows[key])]) for key in rows)))
    assert [slide.shapes.title.text for slide in deck.slides][1:] == ["Waivers · Servers", "Checks", "Ledger"]
    assert {"Waivers", "Servers", "Pool"} <= set(texts(deck.slides[1].shapes))


def test_the_same_pack_gives_the_same_bytes(clock):
    first = slides.render(pack_of(["Burn-in"]))
    clock.shift(86_400)
    assert slides.render(pack_of(["Burn-in"])) == first
