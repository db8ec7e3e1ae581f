"""Single values, as people type them."""

import re
from datetime import UTC, datetime, tzinfo
from unicodedata import normalize

from npi.formats.evidence.values import (
    finite,
    gpu_count,
    iso_time,
    plain_text,
    stands_for_no_number,
    unix_time,
)
from npi.formats.tabular.numbers import AmbiguousNumberError, Numbers
from npi.model.dates import AmbiguousDateError, Dates, datetime_of
from npi.model.diagnostics import suggest
from npi.model.evidence.hostlist import expand_hosts
from npi.model.evidence.results import Status
from npi.model.program.builds import build_text

_STATUS_WORDS: dict[Status, tuple[str, ...]] = {
    "pass": ("pass", "passed", "ok", "success", "true", "yes", "\u2713", "\u2714", "\u2705"),
    "warn": ("warn", "warning"),
    "fail": ("fail", "failed", "failure", "critical", "false", "no", "\u2717", "\u2718", "\u274c"),
    "error": ("error", "errored", "unknown", "aborted", "timeout"),
    "skipped": ("skipped", "skip", "not run", "n/a"),
}
_STATUS = {word: status for status, words in _STATUS_WORDS.items() for word in words}
_PLACEHOLDERS = ("n/a", "na", "none", "-", "\u2013", "\u2014")
_UNIX_TIME = re.compile(r"\d{9,10}(?:\.\d+)?|(?P<milliseconds>\d{13})")
_ZONE_AFTER_CLOCK = re.compile(
    r"(.*:\d\d(?:[.,]\d+)?(?: ?[AaPp][Mm])?) ?(Z|UTC|GMT|[A-Z]{2,4}T|(?:UTC|GMT)?[+-][\d:]+)"
)
_BETWEEN_HOSTS = re.compile(r"[,;]|(?<=[\d\]])\s+(?=[A-Za-z][\w.-]{0,254}[\d\[])")
_WITH_UNIT = re.compile(r"(.*\d) ?([^\W\d_eE][^\s\d]*|%|\u00b0C)")


def text_of(written: object, name: str) -> str:
    if isinstance(written, dict | list):
        raise ValueError(f"{name} holds several values. Give one.")
    return plain_text(str(written)).strip()


def status_of(written: object) -> Status:
    word = " ".join(normalize("NFKC", text_of(written, "status")).casefold().rstrip(".!\ufe0f").split())
    if word not in _STATUS:
        if stands_for_no_number(word):
            return "error"
        raise ValueError(f'"{word}" is not a status. {suggest(word, _STATUS_WORDS)}')
    return _STATUS[word]


def time_of(written: object, dates: Dates, zone: tzinfo) -> datetime:
    text = text_of(written, "time")
    if unix := _UNIX_TIME.fullmatch(text):
        return unix_time(float(text) / (1000 if unix["milliseconds"] else 1))
    try:
        return iso_time(text, zone)
    except ValueError:
        if zoned := _ZONE_AFTER_CLOCK.fullmatch(text):
            if zoned[2] not in ("Z", "UTC", "GMT"):
                raise
            text, zone = zoned[1], UTC
    try:
        moment = dates.parse(text)
    except AmbiguousDateError as error:
        raise ValueError(f"{error} Write it like 2027-03-08 10:00.") from None
    local = datetime_of(moment)
    return local.replace(tzinfo=local.tzinfo or zone).astimezone(UTC)


def without_zone(text: str) -> str:
    return zoned[1] if (zoned := _ZONE_AFTER_CLOCK.fullmatch(text)) else text


def value_of(written: object, unit: str | None, numbers: Numbers) -> tuple[float | None, str | None]:
    """With its unit, which may follow the number. None if it is no number; one with two readings raises."""
    if not isinstance(written, str):
        return finite(written), unit
    if united := _WITH_UNIT.fullmatch(written.strip()):
        if united[2] in ("k", "K", "M") or unit not in (None, united[2]):
            raise ValueError(f'"{written}" has a multiplier or a second unit. Give the plain number.')
        written, unit = united[1], united[2]
    try:
        return numbers.parse(written), unit
    except AmbiguousNumberError:
        raise
    except ValueError:
        return None, unit


def is_placeholder(written: object) -> bool:
    """What people type in the value column of a check that measures nothing."""
    return isinstance(written, str) and written.strip().casefold() in _PLACEHOLDERS


def gpus_of(written: object) -> int:
    text = re.sub(r"(?<=\d)[ ,.'\u00a0\u202f](?=\d{3}$)", "", text_of(written, "gpus"))
    if (gpus := gpu_count(text.replace(",", "."))) is None:
        raise ValueError(f'"{written}" is not a number of GPUs. Give a whole number above 0.')
    return gpus


def nodes_of(written: object) -> str:
    hosts = ",".join(map(str, written)) if isinstance(written, list) else text_of(written, "node")
    hosts = ",".join(name.strip() for name in _BETWEEN_HOSTS.split(hosts))
    expand_hosts(hosts)
    return hosts


def build_of(written: object) -> str:
    if isinstance(written, dict):
        return build_text({name: text_of(version, "build") for name, version in written.items()})
    text = text_of(written, "build")
    pairs = [re.split(r"=|: ", part, maxsplit=1) for part in re.split(r"[,;]", text.strip("{}"))]
    if any(len(pair) != 2 for pair in pairs):
        return text
    return build_text({name.strip(" \"'"): version.strip(" \"'") for name, version in pairs})
