"""The presentation: its theme, and what every slide carries."""

from copy import deepcopy
from datetime import UTC
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from pptx import Presentation
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.shapes.shapetree import SlideShapes
from pptx.slide import Slide
from pptx.util import Pt

from npi.reports.pack.charts.shapes import Box
from npi.reports.pack.document import Pack
from npi.reports.pack.palette import ACCENT, INK, MUTED, PAPER
from npi.reports.pack.slides.shapes import Frame, Words, add_box, add_text, fill_text
from npi.reports.pack.text_metrics import one_line, text_width

BODY = Frame(36, 94, 888, 414)

_SLIDE_WIDTH, _SLIDE_HEIGHT = 960, 540  # 16:9
_TITLE_ONLY = 5  # among the layouts of python-pptx's template
_EYEBROW, _EYEBROW_SIZE = Frame(BODY.left, 15, 720, 16), 12
_TITLE = Frame(BODY.left, 34, BODY.width, 50)
_PLACES = {
    PP_PLACEHOLDER.TITLE: _TITLE,
    PP_PLACEHOLDER.BODY: BODY,
    PP_PLACEHOLDER.FOOTER: Frame(BODY.left, 516, BODY.width - 60, 14),
    PP_PLACEHOLDER.SLIDE_NUMBER: Frame(BODY.left + BODY.width - 50, 513, 50, 18),
}
_TITLE_SIZES, _TITLE_LINES = (20, 17), 2
_MAX_PROPERTY_LENGTH = 255


class Deck:
    def __init__(self, pack: Pack) -> None:
        self._pack = pack
        self._file = Presentation()
        self._file.slide_width, self._file.slide_height = Pt(_SLIDE_WIDTH), Pt(_SLIDE_HEIGHT)
        self._layout = self._file.slide_layouts[_TITLE_ONLY]
        self._restyle()
        self._describe()

    def add_slide(self, topic: str, title: str, colour: str = INK) -> SlideShapes:
        slide: Slide = self._file.slides.add_slide(self._layout)
        fill_text(slide.placeholders[0], [_fitted(title, colour)], anchor=MSO_ANCHOR.MIDDLE)
        if topic:
            words = Words(one_line(topic), _EYEBROW_SIZE, ACCENT, True)
            add_text(slide.shapes, _EYEBROW, [words.clipped(_EYEBROW.width, 1)])
        self._add_marks(slide.shapes)
        self._add_footer(slide)
        return slide.shapes

    def saved(self) -> bytes:
        """Without the time of saving, so that the same pack gives the same bytes."""
        stamped, plain = BytesIO(), BytesIO()
        self._file.save(stamped)
        with ZipFile(stamped) as source, ZipFile(plain, "w") as target:
            for name in source.namelist():
                target.writestr(ZipInfo(name), source.read(name), ZIP_DEFLATED)
        return plain.getvalue()

    def _add_marks(self, shapes: SlideShapes) -> None:
        right = BODY.left + BODY.width
        for mark in reversed(self._pack.marks):
            width = text_width(mark, 10, True) + 12
            box = add_box(shapes, Box(right - width, _EYEBROW.top - 2, width, 18, PAPER, INK))
            fill_text(box, [Words(mark, 10, bold=True)], PP_ALIGN.CENTER, MSO_ANCHOR.MIDDLE)
            right -= width + 6

    def _add_footer(self, slide: Slide) -> None:
        """python-pptx leaves out a layout's footer and slide number, so they are copied."""
        for model in list(self._layout.placeholders)[1:]:
            copy = deepcopy(model.element)
            copy.xpath(".//p:cNvPr")[0].set("id", str(max(shape.shape_id for shape in slide.shapes) + 1))
            slide.shapes.element.append(copy)
        _, footer, number = slide.placeholders
        text = self._pack.subtitle if len(self._file.slides) == 1 else self._pack.footer
        fill_text(footer, [Words(one_line(text), 9, MUTED).clipped(footer.width.pt, 1)])
        number.element.xpath(".//a:fld/a:t")[0].text = str(len(self._file.slides))

    def _restyle(self) -> None:
        """The template is 4:3. Slides that the user adds should match ours."""
        self._file.element.sldSz.attrib.pop("type", None)
        master = self._file.slide_master
        for layout in list(master.slide_layouts):
            if layout != self._layout:
                master.slide_layouts.remove(layout)
        for placeholder in [*master.placeholders, *self._layout.placeholders]:
            if place := _PLACES.get(placeholder.placeholder_format.type):
                placeholder.left, placeholder.top, placeholder.width, placeholder.height = place.lengths
            else:
                placeholder.element.getparent().remove(placeholder.element)
        [title] = master.element.xpath("p:txStyles/p:titleStyle/a:lvl1pPr")
        title.set("algn", "l")
        title.find("{*}defRPr").attrib.update({"sz": "2000", "b": "1"})
        theme = master.part.part_related_by(RELATIONSHIP_TYPE.THEME)
        theme.blob = theme.blob.replace(b'<a:latin typeface="Calibri"', b'<a:latin typeface="Arial"')

    def _describe(self) -> None:
        about = self._file.core_properties
        about.title = one_line(self._pack.title)[:_MAX_PROPERTY_LENGTH]
        about.author = about.last_modified_by = "npi"
        about.comments = ""
        about.created = about.modified = self._pack.moment.astimezone(UTC)
        package = self._file.part.package
        package.drop_rel(
            next(key for key, rel in package._rels.items() if rel.reltype == RELATIONSHIP_TYPE.THUMBNAIL)
        )


def _fitted(title: str, colour: str) -> Words:
    sized = [Words(one_line(title), size, colour, True) for size in _TITLE_SIZES]
    words = next((each for each in sized if len(each.lines(_TITLE.width)) <= _TITLE_LINES), sized[-1])
    return words.clipped(_TITLE.width, _TITLE_LINES)
