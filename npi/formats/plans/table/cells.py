"""What a cell's text means. Each function raises ValueError, with the cause and the remedy."""

import re
import unicodedata
from typing import get_args

from npi.formats.plans.names import folded, label
from npi.formats.plans.table import translations
from npi.formats.plans.table.fields import header_words
from npi.formats.tabular.numbers import Numbers
from npi.model.diagnostics import suggest
from npi.model.plan.duration import Duration, as_length, parse_duration
from npi.model.plan.tasks import ConstraintType

PLACEHOLDERS = frozenset(("-", "--", "---", "//", "\u2013", "\u2014", "na", "n/a", "none", "null"))
"""What people and tools write for "nothing"."""
SHEET_ERROR = re.compile(r"#(?:[A-Z/0 ]+[!?]|N/A|NOT CALCULATED|#+)")

_LENGTH = re.compile(r"([+-]?)\s*(e?)\s*([\d.,][\d.,' ]*(?:e[+-]?\d+)?)\s*([^\d?]*?)\s*\??")
_UNITS = {word: unit for unit, words in translations.UNITS.items() for word in words.split()}
_UNITS |= {f"{kind}day{s}": "d" for kind in ("work", "working", "business") for s in ("", "s")}
_UNITS |= {"wd": "d", "calendarday": "ed", "calendardays": "ed"}
_HEADER_UNITS = _UNITS | {
    word: unit
    for unit, words in {
        "s": "s sec secs second seconds",
        "m": "min mins minute minutes",
        "h": "h hr hrs hour hours",
        "d": "d day days",
        "w": "w wk wks week weeks",
        "mo": "mo mos mth mths month months",
    }.items()
    for word in words.split()
}
NO_FIXED_LENGTH = ("years", "yrs", "quarters", "sprints", "points", "pts")
_HEADER_UNITS |= {word: word for word in NO_FIXED_LENGTH}
_PART = r"\d+(?:\.\d+)?\s*[wdhm][a-z]*"
_SEVERAL_PARTS = re.compile(rf"([+-]?)\s*{_PART}(?:(?:[\s,&+]|and)*{_PART}){{1,3}}")
_RANGE = re.compile(r"(?i)~?(\d[\d.,]*) ?([^\W\d]*) ?(?:[-\u2013~]| to ) ?(\d[\d.,]*) ?([^\W\d][^\d]*)?")
_CLOCK = re.compile(r"(\d+):([0-5]\d)(?::00)?")
_YES = frozenset(("yes", "y", "true", "1", "1.0", "x", "✓", *translations.YES.split()))
_NO = frozenset(("no", "n", "false", "0", "0.0", *translations.NO.split()))
_DONE = frozenset(("done", "complete", "completed", "closed", "resolved", "finished"))
_CANCELLED = frozenset(("cancelled", "canceled", "wontdo", "wontfix", "duplicate", "removed", "dropped"))
_CONSTRAINTS: dict[str, ConstraintType | None] = {"assoonaspossible": None, "asap": None} | {
    spelling: kind
    for kind in get_args(ConstraintType)
    for spelling in (folded(kind), "".join(word[0] for word in kind.split("_")))
}


_RISKY = re.compile(r"'*[=+\-@\t\r]")


def span(text: str, numbers: Numbers, bare_unit: str, minutes_per_day: int) -> Duration:
    """A duration or a lag: `15,5 days?`, `e3d`, `1w 2d`, `-50%`, `8:30`, or a bare number."""
    plain = unicodedata.normalize("NFKC", text[:80]).lower().replace("\u2212", "-").removeprefix("~")
    if clock := _CLOCK.fullmatch(plain):
        plain = f"{clock[1]}h {clock[2]}m"
    if several := _SEVERAL_PARTS.fullmatch(plain):
        minutes = sum(parse_duration(part).minutes(minutes_per_day) for part in re.findall(_PART, plain))
        return parse_duration(f"{several[1]}{Duration.of_minutes(minutes, minutes_per_day)}")
    if match := _LENGTH.fullmatch(plain):
        sign, elapsed, digits, word = match.groups()
        amount, unit = numbers.parse(digits), word.replace(" ", "").rstrip(".") or bare_unit
        if (unit, bare_unit) == ("m", "mo"):
            unit = "mo"
        if not word and unit in NO_FIXED_LENGTH:
            raise ValueError(f'"{text}" is in {unit}, by its header. Write it like 5d, 4h or 2w.')
        if unit == "s":
            if 0 < amount < 60:  # no estimate is so short: "s" is weeks in some languages
                raise ValueError(f'"{text}" counts as seconds here. Write it like 5d, 4h or 2w.')
            return parse_duration(f"{sign}{Duration.of_minutes(round(amount / 60), minutes_per_day)}")
        try:
            return parse_duration(f"{sign}{amount:f}{elapsed}{_UNITS.get(unit, unit)}")
        except ValueError:
            pass  # the message should quote the cell
    return parse_duration(text[:80])


def length(text: str, numbers: Numbers, bare_unit: str, minutes_per_day: int) -> Duration:
    return as_length(span(text, numbers, bare_unit, minutes_per_day))


def ends_of_range(text: str) -> tuple[str, str] | None:
    """`2-3 days` is from `2 days` to `3 days`."""
    if not (found := _RANGE.fullmatch(text[:80])):
        return None
    low, low_unit, high, unit = found.groups("")
    return f"{low} {low_unit or unit}".strip(), f"{high} {unit}".strip()


def states_its_unit(text: str) -> bool:
    """`3 days` or `2 Wochen`. One letter could be a size or a price, as in `2m`."""
    found = _LENGTH.fullmatch((ends_of_range(text) or (text,))[-1][:80].lower())
    return bool(
        found
        and len(found[4]) > 1
        and found[4].replace(" ", "") in _HEADER_UNITS.keys() - {*NO_FIXED_LENGTH, "ms"}
    )


def unit_in(header: str) -> str | None:
    """As in "Duration (hours)". It may be one that no length has, such as "points"."""
    words = header_words(header.replace("(s)", "s")).split()
    unit = next(filter(None, map(_HEADER_UNITS.get, words)), None)
    return "ed" if unit == "d" and not {"calendar", "elapsed"}.isdisjoint(words) else unit


def whole_number(text: str, numbers: Numbers) -> int:
    number = numbers.parse(text)
    if number % 1 or not 0 <= number < 2**31:
        raise ValueError(f'"{text}" is not a whole number of zero or more. Write it like 8.')
    return int(number)


def percent(text: str, numbers: Numbers, scale: int) -> float:
    """`scale` is 100 in a column of fractions."""
    number = numbers.parse(text.removesuffix("%") or text) * (1 if text.endswith("%") else scale)
    if not 0 <= number <= 100:
        raise ValueError(f'"{text}" is not from 0 to 100%. Correct it.')
    return round(number, 6)


def is_yes_or_no(text: str) -> bool:
    return text.casefold() in _YES | _NO


def yes_or_no(text: str) -> bool:
    if not is_yes_or_no(text):
        raise ValueError(f'"{text[:80]}" is neither yes nor no. Write one of them.')
    return text.casefold() in _YES


def is_done(status: str) -> bool:
    return status.casefold() in _DONE


def is_cancelled(status: str) -> bool:
    return folded(status) in _CANCELLED


def is_manual(mode: str) -> bool:
    return bool(re.search(translations.MANUAL, mode, re.IGNORECASE))


def kind(text: str) -> str:
    kinds = ("task", "milestone", "tapeout", "delivery")
    if folded(text) not in kinds:
        raise ValueError(f'"{text[:80]}" is not a kind of task. {suggest(text, kinds)}')
    return folded(text)


def constraint_type(text: str) -> ConstraintType | None:
    if folded(text) not in _CONSTRAINTS:
        raise ValueError(f'"{text[:80]}" is not a constraint. {suggest(text, get_args(ConstraintType))}')
    return _CONSTRAINTS[folded(text)]


def tags(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(label, re.split(r"[,;\n]", text))))


def first_resource(text: str) -> str:
    """Of MS Project's `Lab[50%],Rack crew`."""
    return label(re.split(r"[,;\[]", text)[0])


def servers(text: str, numbers: Numbers) -> int | dict[str, int]:
    """`8`, or by pool: `h100: 8, mi300: 4`."""
    if ":" not in text:
        return whole_number(text, numbers)
    pairs = (part.rpartition(":") for part in re.split(r"(?<=\d)\s*[,;]", text))
    return {label(pool): whole_number(count, numbers) for pool, _, count in pairs}


def guarded(text: str) -> str:
    """Keeps text that looks like a formula from running when a spreadsheet opens a CSV file."""
    return f"'{text}" if _RISKY.match(text) else text


def unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and _RISKY.match(text) else text
