"""The keys of a reader file. They are public: see docs/readers.md."""

import re
from typing import Annotated, Self

import re2
from pydantic import AfterValidator, Field, StringConstraints, model_validator

from npi.formats.evidence.own.cells import status_of
from npi.formats.evidence.printed import linear_pattern
from npi.formats.evidence.values import plain_text
from npi.model.base import Frozen, OneOrMany, Slug
from npi.model.diagnostics import suggest

MAX_ENTRIES = 100
MAX_PATTERN_CHARACTERS = 1_000
MAX_PATTERN_STEPS = 2_000
"""The size of a compiled pattern, which bounds the work for each character of text."""
MAX_MARKS = 10
MAX_LABELS = 10

FIELDS = ("check", "metric", "value", "unit", "status", "device", "node", "serial", "time", "message")
PLACEHOLDER = re.compile(r"\$\{([^{}]+)\}")


def _pattern(written: str) -> str:
    text = plain_text(written)  # as the lines are, or a pasted no-break space could never match
    try:
        compiled = linear_pattern(text)
    except re2.error as error:
        cause = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else error
        remedy = "Patterns are RE2, which has no lookaround and no backreferences."
        raise ValueError(f"the pattern is not valid ({cause}). {remedy}") from None
    if compiled.programsize > MAX_PATTERN_STEPS:
        raise ValueError(f"the pattern has over {MAX_PATTERN_STEPS:,} steps. Use + or * in place of a count.")
    if compiled.search("") and compiled.search("x"):
        raise ValueError("the pattern matches every line. Add some of the tool's own words.")
    return text


Text = Annotated[str, StringConstraints(min_length=1, max_length=MAX_PATTERN_CHARACTERS)]
Pattern = Annotated[Text, AfterValidator(_pattern)]
Patterns = Annotated[tuple[Pattern, ...], Field(max_length=MAX_MARKS), OneOrMany]


class Entry(Frozen):
    """What to take from each line that `match` finds, or each JSON value at `path`."""

    match: Pattern | None = None
    path: Text | None = None
    check: Text | None = None
    metric: Text | None = None
    value: Text | None = None
    unit: Text | None = None
    status: Text | None = None
    passing: Annotated[tuple[Text, ...], Field(max_length=MAX_ENTRIES), OneOrMany] = Field((), alias="pass")
    device: Text | None = None
    node: Text | None = None
    serial: Text | None = None
    time: Text | None = None
    message: Text | None = None
    labels: Annotated[dict[Slug, Text], Field(max_length=MAX_LABELS)] = Field(default_factory=dict)
    optional: bool = False

    @property
    def groups(self) -> list[str]:
        return list(linear_pattern(self.match).groupindex) if self.match else []

    @property
    def templates(self) -> list[str]:
        return [*filter(None, (getattr(self, name) for name in FIELDS)), *self.labels.values()]

    @property
    def fixed_status(self) -> str | None:
        fixed = self.status and not self.passing and not PLACEHOLDER.search(self.status)
        return status_of(self.status) if self.status and fixed else None

    @property
    def is_required(self) -> bool:
        """The line that reports a fault is absent from a good run."""
        return not self.optional and self.fixed_status in (None, "pass")

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if bool(self.match) == bool(self.path):
            raise ValueError("it needs either match or path. Use match for text, and path for JSON.")
        given = {*self.groups, *(name for name in FIELDS if getattr(self, name))}
        if {"check", "metric"} <= given:
            raise ValueError("it has both a check and a metric. Write an entry for each.")
        for name, needed in (("metric", "value"), ("check", "status")):
            if self.match and name in given and needed not in given:
                raise ValueError(f"the {name} has no {needed}. Add a group (?P<{needed}>...), or that key.")
        if "value" in given and not given & {"check", "metric"}:
            raise ValueError("it has a value, but no metric. Name one.")
        if self.match and self.passing and "status" not in given:
            raise ValueError("it has pass, but no status to compare. Add a group (?P<status>...).")
        _ = self.fixed_status  # raises for a word that is no status
        return self


class Reader(Frozen):
    id: Slug
    check: Slug | None = None
    """The name of the whole run's check, if that is not the id."""
    recognise: Pattern
    start: Patterns = ()
    end: Patterns = ()
    results: Annotated[tuple[Entry, ...], Field(min_length=1, max_length=MAX_ENTRIES)]

    @property
    def is_json(self) -> bool:
        return bool(self.results[0].path)

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if any(bool(entry.path) != self.is_json for entry in self.results):
            raise ValueError("its results mix match and path. Write one reader for text and one for JSON.")
        if self.is_json and (self.start or self.end):
            raise ValueError("each JSON document is one run. Remove start and end.")
        if not self.is_json and not self.end:
            raise ValueError(
                "it has no end, so a run that was cut off would pass. Match the run's last line."
            )
        groups = {name for entry in self.results for name in entry.groups}
        used = (
            name for each in self.results for text in each.templates for name in PLACEHOLDER.findall(text)
        )
        if not self.is_json and (unknown := next((name for name in used if name not in groups), None)):
            remedy = suggest(unknown, groups, f"Add (?P<{unknown}>...) to a pattern.")
            raise ValueError(f'no pattern has a group "{unknown}". {remedy}')
        return self
