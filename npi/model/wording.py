"""Phrases that every front end should spell the same way."""

from collections.abc import Sequence
from datetime import date, timedelta


def count(number: float, noun: str, plural: str = "") -> str:
    return f"{figure(number)} {noun if number == 1 else plural or noun + 's'}"


def with_article(name: str) -> str:
    """Capitals are read letter by letter: `an MP`, but `a DVT`."""
    vowel_sounds = "AEFHILMNORSX" if name[:2].isupper() else "AEIOU"
    return f"{'an' if name[:1].upper() in vowel_sounds else 'a'} {name}"


def day_count(days: float, kind: str = "") -> str:
    """To two places: `1 day`, or `2.25 working days` with that kind."""
    return count(round(days, 2), f"{kind} day".lstrip())


def figure(value: float) -> str:
    """A number with enough digits to tell it from a nearby bar, and no trailing zeros."""
    return f"{value:,.0f}" if abs(value) >= 1e6 else f"{value + 0.0:,.6g}"


def some(names: Sequence[str], most: int = 5) -> str:
    rest = len(names) - most
    return ", ".join(names[:most]) + (f" and {rest:,} more" if rest > 0 else "")


def day(value: date) -> str:
    return f"{value.day} {value:%b %Y}"


def age(span: timedelta) -> str:
    minutes = max(0, int(span.total_seconds() // 60))
    if minutes < 120:
        return count(minutes, "minute")
    return count(minutes // 60, "hour") if minutes < 48 * 60 else count(minutes // (24 * 60), "day")
