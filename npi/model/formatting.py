"""Phrases that every front end should spell the same way."""

import math
import re
from collections.abc import Sequence
from datetime import date, timedelta
from unicodedata import normalize


def pluralize(number: float, noun: str, plural: str = "") -> str:
    return f"{format_number(number)} {noun if number == 1 else plural or noun + 's'}"


def with_article(name: str) -> str:
    """Capitals are read letter by letter: `an MP`, but `a DVT`."""
    vowel_sounds = "AEFHILMNORSX" if name[:2].isupper() else "AEIOU"
    return f"{'an' if name[:1].upper() in vowel_sounds else 'a'} {name}"


def format_days(days: float, kind: str = "") -> str:
    """To two places: `1 day`, or `2.25 working days` with that kind."""
    return pluralize(round(days, 2), f"{kind} day".lstrip())


def half_days(days: float) -> float:
    """To the nearest half day, which is how people read a move or a buffer."""
    return math.copysign(math.floor(2 * abs(days) + 0.5) / 2, days) + 0.0


def format_number(value: float) -> str:
    """A number with enough digits to tell it from a nearby bar, and no trailing zeros."""
    return f"{value:,.0f}" if abs(value) >= 1e6 else f"{value + 0.0:,.6g}"


def one_line(text: str) -> str:
    return " ".join(text.split())


def plain_words(text: str) -> str:
    """In lower case and without punctuation, to compare spellings."""
    return " ".join(re.findall(r"[^\W_]+", normalize("NFKC", text).casefold()))


def truncated(text: str, most: int) -> str:
    """At most so many characters, counting the ellipsis."""
    return text if len(text) <= most else f"{text[: most - 1]}…"


def truncated_items(items: Sequence[str], most: int) -> list[str]:
    """The first few, and then an item that counts the rest."""
    rest = [f"and {len(items) - most:,} more"] if len(items) > most else []
    return [*items[:most], *rest]


def truncated_list(names: Sequence[str], most: int = 5) -> str:
    rest = len(names) - most
    return ", ".join(names[:most]) + (f" and {rest:,} more" if rest > 0 else "")


def format_date(value: date) -> str:
    return f"{value.day} {value:%b %Y}"


def format_age(span: timedelta) -> str:
    minutes = max(0, int(span.total_seconds() // 60))
    if minutes < 120:
        return pluralize(minutes, "minute")
    return pluralize(minutes // 60, "hour") if minutes < 48 * 60 else pluralize(minutes // (24 * 60), "day")
