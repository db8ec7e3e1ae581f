"""A pack as one HTML file that needs no network and runs no script.

Charts are SVG with no ids, styles or outside references, so that any number can share a page.
"""

from collections.abc import Iterable
from html import escape

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from npi.reports.pack.charts import drawings
from npi.reports.pack.charts.shapes import Area, Box, Canvas, Drawing, Label, Line, Point, Shape
from npi.reports.pack.document import Chart, Pack, Trend
from npi.reports.pack.palette import TONES
from npi.reports.pack.text_metrics import one_line

_TEMPLATES = Environment(
    loader=PackageLoader("npi.reports.pack"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)

_WIDTH, _FONT_SIZE = 900, 11
_TREND_HEIGHT, _ROWS_HEIGHT = 200, 1_000_000  # a web page has no page breaks
_FAMILIES = ("Roboto", "Arial", "Helvetica")
_DASHES = {"solid": "none", "dashed": "4 2.5", "dotted": "1 2"}
_MIDDLE_TO_BASELINE = 0.35  # in ems


def render(pack: Pack) -> bytes:
    running = " · ".join((*pack.marks, pack.footer))
    page = _TEMPLATES.get_template("pack.html")
    return page.render(pack=pack, tones=TONES, drawn=_drawn, running_footer=_css_string(running)).encode()


def _drawn(chart: Chart, share: float) -> Markup:
    return Markup(chart_svg(chart, share))


def _css_string(text: str) -> Markup:
    """Escaping for HTML does nothing inside a style sheet."""
    return Markup('"' + "".join(each if each.isalnum() else f"\\{ord(each):06x}" for each in text) + '"')


def chart_svg(chart: Chart, share: float = 1) -> str:
    """Without the chart's title and note. It is drawn for that share of the page's width."""
    height = _TREND_HEIGHT if isinstance(chart, Trend) else _ROWS_HEIGHT
    [drawing] = drawings(chart, Canvas(_WIDTH * share, height, _FONT_SIZE))
    return drawing_svg(drawing, chart.title)


def drawing_svg(drawing: Drawing, title: str, families: Iterable[str] = _FAMILIES) -> str:
    width, height, size = drawing.canvas
    body = "".join(_element(shape, size) for shape in drawing.shapes)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width:.1f} {height:.1f}" role="img" '
        f'aria-label="{escape(one_line(title))}" font-size="{size:g}" '
        f'font-family="{", ".join(families)}, sans-serif">{body}</svg>'
    )


def _element(shape: Shape, size: float) -> str:
    match shape:
        case Label():
            return (
                f'<text x="{shape.x:.1f}" y="{shape.y + _MIDDLE_TO_BASELINE * size:.1f}" '
                f'text-anchor="{shape.anchor}" font-weight="{700 if shape.bold else 400}" '
                f'fill="{shape.colour}">{escape(shape.text)}</text>'
            )
        case Line():
            return (
                f'<polyline points="{_listed(shape.points)}" fill="none" stroke="{shape.colour}" '
                f'stroke-width="{shape.weight:g}" stroke-dasharray="{_DASHES[shape.stroke]}" '
                'stroke-linejoin="round"/>'
            )
        case Area():
            return f'<polygon points="{_listed(shape.points)}" fill="{shape.fill}"/>'
        case Box():
            paint = f'fill="{shape.fill}" stroke="{shape.outline or "none"}" stroke-width="0.75"'
            return f"<{_outline(shape)} {paint}/>"


def _outline(box: Box) -> str:
    across, down = box.width / 2, box.height / 2
    x, y = box.left + across, box.top + down
    if box.form == "oval":
        return f'ellipse cx="{x:.1f}" cy="{y:.1f}" rx="{across:.1f}" ry="{down:.1f}"'
    if box.form == "diamond":
        corners = ((x - across, y), (x, y - down), (x + across, y), (x, y + down))
        return f'polygon points="{_listed(corners)}"'
    return f'rect x="{box.left:.1f}" y="{box.top:.1f}" width="{box.width:.1f}" height="{box.height:.1f}"'


def _listed(points: Iterable[Point]) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
