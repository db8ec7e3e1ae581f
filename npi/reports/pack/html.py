"""A pack as one HTML file that needs no network and runs no script."""

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from npi.reports.pack.document import Chart, Pack
from npi.reports.pack.palette import TONES
from npi.reports.pack.svg import chart_svg

_TEMPLATES = Environment(
    loader=PackageLoader("npi.reports.pack"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render(pack: Pack) -> bytes:
    running = " · ".join((*pack.marks, pack.footer, f"ledger {pack.ledger_hash}"))
    page = _TEMPLATES.get_template("pack.html")
    return page.render(pack=pack, tones=TONES, drawn=_drawn, running_footer=_css_string(running)).encode()


def _drawn(chart: Chart, small: bool) -> Markup:
    return Markup(chart_svg(chart, small))


def _css_string(text: str) -> Markup:
    """Escaping for HTML does nothing inside a style sheet."""
    return Markup('"' + "".join(each if each.isalnum() else f"\\{ord(each):06x}" for each in text) + '"')
