"""The usual spellings of severity and status, and a program's own."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Annotated, Literal, get_args

from pydantic import BeforeValidator, Field

from npi.model.base import Frozen, Id
from npi.model.formatting import plain_words

Severity = Literal["P0", "P1", "P2", "P3", "P4"]
SEVERITIES: tuple[Severity, ...] = get_args(Severity)
MAX_WORDS = 500

_SEVERITY_WORDS: dict[Severity, str] = {
    "P0": "blocker, blocking, highest, urgent, immediate, showstopper, stop ship, s0, s1, 1 critical",
    "P1": "critical, high, s2",
    "P2": "major, medium, normal, moderate, s3",
    "P3": "minor, low, s4",
    "P4": "trivial, lowest, cosmetic, enhancement, p5, s5",
}
_CLOSED = (
    "closed, done, resolved, fixed, verified, complete, completed, released, settled, won't fix, "
    "will not fix, won't do, not planned, duplicate, dup, invalid, rejected, declined, cancelled, canceled, "
    "removed, obsolete, not a bug, not a problem, works for me, works as intended, as designed, by design, "
    "cannot reproduce, can't reproduce, not reproducible"
)
_OPEN = (
    "open, opened, new, to do, backlog, reopened, active, assigned, accepted, approved, committed, "
    "confirmed, unconfirmed, triage, triaged, untriaged, needs triage, in triage, in progress, doing, "
    "started, unstarted, selected for development, in development, investigating, under investigation, "
    "in analysis, debugging, root caused, in review, code review, review, patch available, in test, testing, "
    "in qa, ready for qa, ready for test, in verification, blocked, on hold, pending, waiting, need info, "
    "needs info, feedback, deferred, postponed, proposed"
)
_NUMBERED = re.compile(r"(?:(p|pri|prio|priority)|s|sev|severity) ?p?s?([0-5])(?: .*)?")
_SEVERAL = re.compile(r"\b(p|s|sev) ?([0-5])\b.*\b\1 ?(?!\2)[0-5]\b|\b(?:or|and) (?:above|higher|worse|up)\b")
_BETWEEN = re.compile(r"\s*(?:[,;/+&]|\b(?:or|and)\b)\s*", re.IGNORECASE)
_LABEL = re.compile(r"^(?:priority|prio|severity|sev|[0-5]) ")


def word_key(text: str) -> str:
    """Equal whatever the case, spaces and punctuation."""
    return plain_words(text).replace(" ", "") or text.strip()


_SEVERITY_OF = {
    word_key(word): name for name, words in _SEVERITY_WORDS.items() for word in (name, *words.split(","))
}
_IS_OPEN = {word_key(word): words is _OPEN for words in (_OPEN, _CLOSED) for word in words.split(",")}


@lru_cache(maxsize=4096)
def usual_severity(text: str) -> Severity | None:
    """Also of `Sev 1`, `P1 - High`, `2 - High` and `priority: high`."""
    words = plain_words(text)
    if numbered := _NUMBERED.fullmatch(words):
        return _SEVERITY_OF.get(("p" if numbered[1] else "s") + numbered[2])
    bare = _LABEL.sub("", words).removesuffix(" priority")
    return _SEVERITY_OF.get(word_key(words)) or _SEVERITY_OF.get(word_key(bare))


@lru_cache(maxsize=4096)
def usually_open(status: str) -> bool | None:
    """`Closed - Duplicate` is closed, but `Resolved, pending` cannot be placed."""
    if (whole := _IS_OPEN.get(word_key(status))) is not None:
        return whole
    parts = {_IS_OPEN.get(word_key(part)) for part in re.split(r"[-:,/()]", status) if part.strip()}
    if len(parts) > 1 or None in parts:
        parts = {_IS_OPEN.get(word) for word in plain_words(status).split()}
    return parts.pop() if len(parts) == 1 else None


def _placed(value: object) -> object:
    if isinstance(value, str) and _SEVERAL.search(plain_words(value)):
        raise ValueError(f'"{value}" names more than one severity. List each, as in P0, P1, P2.')
    if isinstance(value, str) and (severity := usual_severity(value)):
        return severity
    raise ValueError(f'"{value}" is not a severity that npi knows. Use one of {", ".join(SEVERITIES)}.')


def _apart(value: object) -> object:
    """`P0, P1` is two severities, also as one piece of text."""
    written = [value] if isinstance(value, str) else value
    if not (isinstance(written, list | tuple) and all(isinstance(each, str) for each in written)):
        return written
    parts = ((each, _BETWEEN.split(each.strip())) for each in written)
    return [part for whole, own in parts for part in (own if all(map(usual_severity, own)) else [whole])]


WrittenSeverity = Annotated[Severity, BeforeValidator(_placed)]
WrittenSeverities = Annotated[tuple[WrittenSeverity, ...], BeforeValidator(_apart)]


class BugWords(Frozen):
    """A program's own spellings. They come before the usual ones, and `none` stands for an empty cell."""

    severity: dict[Id, WrittenSeverity] = Field(default_factory=dict, max_length=MAX_WORDS)
    status: dict[Id, Literal["open", "closed"]] = Field(default_factory=dict, max_length=MAX_WORDS)

    @property
    def placing(self) -> "Placing":
        return _placing(tuple(self.severity.items()), tuple(self.status.items()))


class Placing:
    """Places severities and statuses. None means that it cannot. Equal words share one instance."""

    def __init__(self, severities: Mapping[str, Severity], statuses: Mapping[str, str]) -> None:
        self._severities = {word_key(word): value for word, value in severities.items()}
        self._statuses = {word_key(word): value == "open" for word, value in statuses.items()}
        self.severity = lru_cache(maxsize=4096)(self._severity)
        self.is_open = lru_cache(maxsize=4096)(self._is_open)

    def worst(self, labels: Iterable[str]) -> str:
        """The label that names the highest severity, or the empty text."""
        placed = [(rank, each) for each in labels if each and (rank := self.severity(each))]
        return min(placed)[1] if placed else ""

    def _severity(self, text: str) -> Severity | None:
        return self._severities.get(word_key(text) or "none") or usual_severity(text)

    def _is_open(self, status: str, done: bool | None) -> bool | None:
        if (own := self._statuses.get(word_key(status) or "none")) is not None:
            return own
        return usually_open(status) if done is None else not done


@lru_cache(maxsize=256)
def _placing(severities: tuple[tuple[str, Severity], ...], statuses: tuple[tuple[str, str], ...]) -> Placing:
    return Placing(dict(severities), dict(statuses))
