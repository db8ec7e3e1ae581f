"""Finds a Gantt chart in a file or in Markdown, and splits it into settings and bars."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import takewhile

from npi.formats.plans.builder import PlanBuilder

MAX_BARS = 20_000
MAX_LINE_LENGTH = 10_000

OPENING = re.compile(r"(?m)^[ \t]*gantt[ \t]*(?:%%.*)?$")
_CLOSING = re.compile(r"```|~~~|:::|</")
_IGNORED = re.compile(
    r"%|#[^:]*$|accTitle\s*:|accDescr\s*[:{]|topAxis$|displayMode\s+\w+$|weekday\s+\w+day$"
    r"|(axisFormat|tickInterval|todayMarker|accDescription)\s|click\s+\S+\s+(href|call)\s",
    re.IGNORECASE,
)
_SETTING = re.compile(r"(?i)(title|section|dateFormat|excludes|includes|weekend(?=\s+\w+$))\s+(.*)")
_DESCRIPTION = re.compile(r"(?m)^[ \t]*accDescr\s*\{[^{}]*\}|%%\{(?:(?!%%).|\n)*\}%%")
_TAGS = ("active", "done", "crit", "milestone", "vert")


@dataclass(eq=False)
class Bar:
    line: int
    name: str
    section: str
    tags: list[str]
    id: str
    start: str
    """Empty if it follows the bar above."""
    end: str


@dataclass
class Chart:
    title: str = ""
    date_format: str = "YYYY-MM-DD"
    inclusive_ends: bool = False
    weekend: str = "saturday"
    excludes: list[tuple[int, str]] = field(default_factory=list)
    includes: list[tuple[int, str]] = field(default_factory=list)
    """Each word, after its line."""
    bars: list[Bar] = field(default_factory=list)


def read_chart(builder: PlanBuilder) -> Chart:
    chart, section = Chart(), ""
    for line, text in _statements(builder):
        if text.lower() == "inclusiveenddates":
            chart.inclusive_ends = True
        elif setting := _SETTING.fullmatch(text):
            key, value = setting[1].lower(), setting[2]
            if key == "section":
                section = _plain(value)
            else:
                _set(chart, line, key, value)
        elif bar := _bar(builder, line, text, section):
            chart.bars.append(bar)
        if len(chart.bars) > MAX_BARS:
            raise builder.refusal("too-large", f"It holds over {MAX_BARS:,} tasks", "Split it.", line)
    return chart


def _statements(builder: PlanBuilder) -> Iterator[tuple[int, str]]:
    whole = builder.source.text()
    first, *others = (found.start() for found in OPENING.finditer(whole))
    if others:
        line = whole.count("\n", 0, others[0]) + 1
        builder.warn(line, "second-chart", "Only the first chart is read", "Save this one in its own file.")
    body = _DESCRIPTION.sub(
        lambda found: "\n" * found[0].count("\n"), whole[first : min(others, default=None)]
    )
    lines = takewhile(lambda text: not _CLOSING.match(text), map(str.strip, body.split("\n")[1:]))
    for line, text in enumerate(lines, whole.count("\n", 0, first) + 2):
        if len(text) > MAX_LINE_LENGTH:
            message = f"This line is over {MAX_LINE_LENGTH:,} characters long"
            raise builder.refusal("too-large", message, "Shorten it.", line)
        if text and not _IGNORED.match(text):
            yield line, text.partition("%%")[0].strip()


def _set(chart: Chart, line: int, key: str, value: str) -> None:
    bare = re.split("[#;]", value)[0].strip()
    if key == "title":
        chart.title = _plain(value)
    elif key == "dateformat":
        chart.date_format = bare
    elif key == "weekend":
        chart.weekend = bare.lower()
    else:
        getattr(chart, key).extend((line, word) for word in re.findall(r"[^\s,]+", bare))


def _bar(builder: PlanBuilder, line: int, text: str, section: str) -> Bar | None:
    name, _, data = text.partition(":")
    items = [item.strip() for item in re.split("[#;]", data)[0].split(",")]
    tags = list(takewhile(_TAGS.__contains__, items))
    rest = items[len(tags) :]
    if not 0 < len(rest) < 4 or not rest[-1]:
        remedy = "Write it like Burn-in :burn, after rack, 5d. A name cannot hold a colon."
        builder.error(line, "bad-value", f'"{text[:80]}" is neither a task nor a setting', remedy)
        return None
    return Bar(line, _plain(name), section, tags, *["", "", *rest][-3:])


def _plain(text: str) -> str:
    return " ".join(re.sub(r"<br\s*/?>", " ", text).split())
