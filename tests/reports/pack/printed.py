"""Packs written for the PDF, slide and chart tests."""

import json
import shutil
import subprocess
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from functools import cache
from xml.etree import ElementTree

import pytest
import typst

from npi.reports.pack.charts.shapes import Canvas, Drawing
from npi.reports.pack.document import (
    Bar,
    Bars,
    BugChart,
    BugCount,
    Column,
    FeverChart,
    FeverPoint,
    Figure,
    ForecastChart,
    ForecastPoint,
    Gantt,
    Marker,
    Pack,
    Paragraph,
    Section,
    Slide,
    Span,
    Stage,
    State,
    Statement,
    Summary,
    Table,
    Timeline,
)
from npi.reports.pack.html import drawing_svg
from npi.reports.pack.text_metrics import BUNDLED_FONTS

START = date(2027, 3, 8)
VERDICT = "DVT is not ready: 2 blockers. Forecast: 14 May 2027."
LEDGER_HASH = "0123456789abcdef" * 4
LOOKS_LIKE_CODE = ["<script>alert(1)</script>", "=1+1", '#read("x")', "*a* $b$ @c \\d -- &amp;"]
LONG_NAME = "Qualify the second-source coolant distribution unit at full rack load " * 5


def later(days):
    return START + timedelta(days)


def table(title, rows, headings=("Task", "Owner", "Date"), note=""):
    columns = [Column(title=each, width=1 if index else 3) for index, each in enumerate(headings)]
    return Table(title=title, columns=columns, rows=rows, note=note)


def task_table(title, names):
    return table(title, [(name, "hw-lead", "14 May 2027") for name in names], note="From the plan.")


def grid(title, names):
    states = [
        State(text="✔ Met", tone="good"),
        State(text="✖ Failed", tone="bad", note="1 of 3 met"),
        State(text="◔ Stale", tone="warning"),
        State(text="○ ◆ ■ □ ▲ ●", tone="neutral"),
    ]
    return table(title, [(name, *states) for name in names], ("", "EVT", "DVT", "PVT", "MP"))


def gantt(names):
    styles = ("work", "wait", "milestone")
    spans = [
        Span(label=name, start=later(4 * index), finish=later(4 * index + 3), style=styles[index % 3])
        for index, name in enumerate(names)
    ]
    markers = [Marker(label="Today", day=START), Marker(label="Commitment", day=later(30))]
    return Gantt(title="Path", spans=spans, markers=markers)


def bars(names):
    shown = [Bar(label=name, value=3 - index, text=f"{3 - index:+}") for index, name in enumerate(names)]
    return Bars(title="Causes", bars=shown)


def fever(used=(-10, 20, 135)):
    points = [
        FeverPoint(day=later(index), complete_percent=20 * index, used_percent=each)
        for index, each in enumerate(used)
    ]
    return FeverChart(title="Buffer", points=points, amber=(15, 75), red=(30, 90))


def forecast(days=(60, 60, 67)):
    points = [ForecastPoint(day=later(7 * index), forecast=later(each)) for index, each in enumerate(days)]
    markers = [Marker(label="Commitment", day=later(67)), Marker(label="P80", day=later(68))]
    return ForecastChart(title="Forecast", points=points, markers=markers)


def bug_counts(counts=(4, 8, 7)):
    points = [BugCount(day=later(7 * index), open=each, closed=index) for index, each in enumerate(counts)]
    return BugChart(title="Bugs", points=points)


def timeline(names):
    stages = [
        Stage(
            label=name,
            start=later(30 * index),
            finish=later(30 * index + 30),
            tone="warning",
            text="At risk: ≥ 14 May 2027",
            note="Baseline: 6 May 2027 (+6)",
            baseline=later(30 * index + 22),
            p80=later(30 * index + 40),
        )
        for index, name in enumerate(names)
    ]
    markers = [Marker(label="Today", day=START), Marker(label="Commitment", day=later(30))]
    return Timeline(title="", stages=stages, markers=markers)


def pack_of(names, title="Atlas: DVT review", summary="Burn-in is the one worry."):
    """Each name is in every kind of table and chart."""
    said = {"The ask": "Keep DVT open.", "The TPM's summary": summary}
    first = Summary(
        verdict=VERDICT,
        tone="bad",
        reason="2 criteria have failed.",
        figures=[Figure(label=f"Figure {n}", value=f"{n} Jun 2027", note="unpadded") for n in range(1, 7)],
        blockers=task_table("Blockers", names),
        statements=[Statement(label=label, text=text) for label, text in said.items()],
        caveats=["1 open veto."],
    )
    text = Paragraph(text=" ".join(names))
    return Pack(
        title=title,
        subtitle="Draft of 8 Mar 2027",
        marks=("DRAFT", "SAMPLE DATA"),
        moment=datetime(2027, 3, 8, 12, tzinfo=UTC),
        ledger_hash=LEDGER_HASH,
        footer="Made by npi",
        summary=first,
        slides=[
            Slide(topic="Timeline", finding="DVT is late", top=[timeline(names[:5])], right=[fever()]),
            Slide(topic="Axes", finding="One axis fails", left=[grid("Grid", names)], right=[bug_counts()]),
        ],
        sections=[
            Section(title="Critical path", blocks=[text, gantt(names), task_table("Tasks", names)]),
            Section(title="What moved", blocks=[bars(names), forecast()]),
        ],
    )


@cache
def _fonts():
    return typst.Fonts(font_paths=[BUNDLED_FONTS])


_SPANS = {}  # by label at the origin and font size, as rendering is slow and labels repeat


def printed_spans(labels, size):
    """Each label's left and right edge, as Poppler finds them in a rendered PDF."""
    keys = [(replace(each, x=0, y=0), size) for each in labels]
    if new := list(dict.fromkeys(key for key in keys if key not in _SPANS)):
        _SPANS.update(zip(new, _rendered_spans([label for label, _ in new], size), strict=True))
    return [tuple(label.x + edge for edge in _SPANS[key]) for label, key in zip(labels, keys, strict=True)]


def _rendered_spans(labels, size):
    if not shutil.which("pdftotext"):
        pytest.skip("poppler-utils is not installed")
    canvas, middle = Canvas(3000, 40, size), 1500
    images = [drawing_svg(Drawing(canvas, [replace(each, x=middle, y=20)]), "") for each in labels]
    source = b"""#set page(width: 3000pt, height: 40pt, margin: 0pt)
        #for svg in json(bytes(sys.inputs.images)) { page(image(bytes(svg), width: 100%)) }"""
    document = typst.compile(source, font_paths=_fonts(), sys_inputs={"images": json.dumps(images)})
    found = subprocess.run(["pdftotext", "-bbox", "-", "-"], input=document, capture_output=True, check=True)
    pages = ElementTree.fromstring(found.stdout).findall(".//{*}page")
    edges = [[float(word.get(edge)) - middle for word in page for edge in ("xMin", "xMax")] for page in pages]
    return [(min(each), max(each)) for each in edges]
