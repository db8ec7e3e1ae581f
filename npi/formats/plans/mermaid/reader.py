"""Reads a chart as a plan with the same dates: sections are summaries, and `after` is a link."""

import re
from dataclasses import replace
from datetime import date, datetime, timedelta
from graphlib import CycleError, TopologicalSorter
from itertools import count

from npi.formats.input_file import InputFile
from npi.formats.merge.identity import is_numbered
from npi.formats.parsed_plan import ParsedPlan, PlanOptions
from npi.formats.plans.builder import PlanBuilder, Row
from npi.formats.plans.mermaid.syntax import OPENING, Bar, Chart, read_chart
from npi.formats.plans.mermaid.timing import Timing
from npi.formats.plans.names import label
from npi.model.dates import YEARS
from npi.model.diagnostics import raise_errors, suggest
from npi.model.formatting import truncated_list
from npi.model.plan.duration import MAX_YEARS, Duration
from npi.model.plan.links import Link

_OF_A_CHART = re.compile(r"(?m)^[ \t]*dateFormat\s|:[^:\n]{0,200}(\d[dwhmMy]|\d-\d\d)[ \t]*$")
_OF_ANOTHER_FILE = re.compile(r"\s*(<\?xml|<project|(?![#%<`])([^,;\t\n]*[,;\t]){2})", re.IGNORECASE)
_CARRIED = ("name", "parent", "kind", "estimate", "after", "constraint", "manual", "percent_complete")
_NOTES = {
    "every-day": ("It excludes no days, so weekends are worked", "If they are not, add: excludes weekends"),
    "end-dates": (
        "As in Mermaid, a task stops before its end date",
        "To work that day too, add: inclusiveEndDates",
    ),
    "until": ("A task that runs until another keeps the length that it has now", ""),
    "day-off": (
        "As in Mermaid, an excluded day on which a task starts counts towards its length",
        "Start it on a working day.",
    ),
}


def recognises(source: InputFile) -> bool:
    """A table's cell or a task's notes may hold a chart too."""
    head = source.head
    return bool(OPENING.search(head) and _OF_A_CHART.search(head) and not _OF_ANOTHER_FILE.match(head))


def read(source: InputFile, options: PlanOptions) -> ParsedPlan:
    builder = PlanBuilder(source, options, "Mermaid", exported=False)
    chart = read_chart(builder)
    if chart.date_format in ("X", "x"):
        message = f"Its dateFormat is {chart.date_format}, so its bars are numbers and not dates"
        raise builder.refusal("bad-value", message, "Use dateFormat YYYY-MM-DD.")
    _Reader(builder, chart).read()
    parsed = builder.build()
    numbered = tuple(task.id for task in parsed.program.tasks if is_numbered(task.id))
    return replace(parsed, carried=frozenset(_CARRIED), row_numbers={"": numbered} if numbered else {})


class _Reader:
    def __init__(self, builder: PlanBuilder, chart: Chart) -> None:
        self.builder, self.chart, self.timing = builder, chart, Timing(builder, chart)
        self.by_id = {bar.id: bar for bar in chart.bars if bar.id}
        """As in Mermaid, the last bar of an id has it."""
        self.unused_ids = (str(number) for number in count(1) if str(number) not in self.by_id)
        self.after = {
            bar: self._named(bar, "after", bar.start) if bar.start else chart.bars[max(0, n - 1) : n]
            for n, bar in enumerate(chart.bars)
        }
        self.until = {bar: self._named(bar, "until", bar.end) for bar in chart.bars}
        self.starts: dict[Bar, datetime] = {}
        self.ends: dict[Bar, datetime] = {}
        self.notes: dict[str, int | None] = {} if chart.excludes else {"every-day": None}

    def read(self) -> None:
        builder, timing = self.builder, self.timing
        self._find_dates()
        raise_errors(builder.diagnostics)
        builder.settings |= {
            "calendar": timing.calendar(),
            "minutes_per_day": 1440 if timing.has_times else 480,
        }
        if any(bar.start and not self.after[bar] for bar in self.starts):
            builder.settings["start"] = self._moment(min(self.starts.values()))
        if self.chart.title:
            builder.settings["name"] = label(self.chart.title)
        rows = self._rows()
        for bar, row in rows.items():
            row["after"] = tuple(Link(rows[each]["id"]) for each in self.after[bar])
            self._place(bar, row)
        for code, line in self.notes.items():
            builder.note(line, code, *_NOTES[code])

    def _named(self, bar: Bar, word: str, text: str) -> list[Bar]:
        first, *names = text.split() or [""]
        if first != word:
            return []
        found = [self.by_id[name] for name in dict.fromkeys(names) if name in self.by_id]
        for name in (name for name in names if name not in self.by_id):
            message = f'"{bar.name[:60]}" runs {word} "{name[:80]}", which is not the id of a task'
            if found:
                self.builder.warn(bar.line, "unknown-link", message, "It is left out, as in Mermaid.")
            else:
                few = len(self.builder.diagnostics) < 20
                self.builder.error(
                    bar.line, "unknown-link", message, suggest(name, self.by_id if few else ())
                )
        return found

    def _find_dates(self) -> None:
        waits: dict[tuple[Bar, bool], list[tuple[Bar, bool]]] = {}
        for bar in self.chart.bars:
            waits[bar, False] = [(each, True) for each in self.after[bar]]
            waits[bar, True] = [(each, False) for each in (bar, *self.until[bar])]
        try:
            for bar, is_end in TopologicalSorter(waits).static_order():
                if is_end:
                    self.ends[bar] = self._end(bar)
                else:
                    self.starts[bar] = self._start(bar)
        except CycleError as error:
            ring = list(dict.fromkeys(bar for bar, _ in error.args[1]))
            message = f"These tasks wait for one another: {truncated_list([bar.name for bar in ring], 10)}"
            self.builder.error(ring[0].line, "cycle", message, "Remove one of the links.")

    def _start(self, bar: Bar) -> datetime:
        if self.after[bar]:
            return max(self.ends[each] for each in self.after[bar])
        typed = self.timing.moment(bar.start)
        if bar.start and not typed and not re.match(r"after\s", bar.start):
            message = f'"{bar.name[:60]}" starts on "{bar.start[:80]}", which is not a date'
            remedy = f"Write it like {self.chart.date_format}, or as after ID. An id needs a start after it."
            self.builder.error(bar.line, "bad-value", message, remedy)
        return typed or self.timing.origin

    def _end(self, bar: Bar) -> datetime:
        start, timing = self.starts[bar], self.timing
        try:
            if re.match(r"until\s", bar.end):
                self.notes.setdefault("until", bar.line)
                end = min((self.starts[each] for each in self.until[bar]), default=start)
            else:
                end = timing.end(start, bar.end)
            timing.count(start, max(start, end))
            if end < start:
                raise ValueError(f"is before its start, {self._moment(start)}")
            if end.year not in YEARS or end.year - start.year >= MAX_YEARS:
                raise ValueError("is too far ahead")
        except ValueError as error:
            message = f'"{bar.name[:60]}" ends with "{bar.end[:80]}", which {error}'
            self.builder.error(bar.line, "bad-estimate", message, "Correct it.")
            return start
        if timing.moment(bar.end):
            if not (self.chart.inclusive_ends or timing.has_times):
                self.notes.setdefault("end-dates", bar.line)
        elif end > start and not timing.is_worked(start):
            self.notes.setdefault("day-off", bar.line)
        return end

    def _rows(self) -> dict[Bar, Row]:
        """Each after its section's."""
        rows: dict[Bar, Row] = {}
        sections: dict[str, str] = {}
        for bar in self.chart.bars:
            if bar.section and bar.section not in sections:
                sections[bar.section] = next(self.unused_ids)
                self.builder.add({"id": sections[bar.section], "name": bar.section}, bar.line)
            owner = self.by_id.get(bar.id)
            if owner and owner is not bar:
                message = f'The id "{bar.id[:80]}" is used again at line {owner.line}, and links go there'
                self.builder.warn(bar.line, "duplicate-id", message, "Give each task its own id.")
            rows[bar] = {"id": bar.id if owner is bar else next(self.unused_ids), "name": bar.name}
            rows[bar] |= {"parent": sections[bar.section]} if bar.section else {}
            self.builder.add(rows[bar], bar.line)
        return rows

    def _place(self, bar: Bar, row: Row) -> None:
        start, end, per_day = self.starts[bar], self.ends[bar], self.builder.minutes_per_day
        days = self.timing.working_days(start, end)
        row["estimate"] = Duration.of_minutes(round(days * per_day), per_day)
        if "milestone" in bar.tags or "vert" in bar.tags:
            row["kind"] = "milestone"
        if "done" in bar.tags:
            row["percent_complete"] = 100
        if self.after[bar] or not bar.start:
            return
        if not days and not self.timing.is_worked(start):  # all of it lies on excluded days
            last = max(start, end - timedelta(minutes=not self.timing.has_times))
            row["manual"] = {"start": self._moment(start), "finish": self._moment(last)}
        elif self._moment(start) != self.builder.settings["start"]:
            row["constraint"] = {"type": "start_no_earlier_than", "date": self._moment(start)}

    def _moment(self, moment: datetime) -> date:
        return moment if self.timing.has_times else moment.date()
