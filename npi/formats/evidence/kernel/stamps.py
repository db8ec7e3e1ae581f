"""When and on which host a line of dmesg, syslog or the journal was written."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo

from npi.formats.evidence.values import iso_time, unix_time

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_DATE = rf"(?P<month>{'|'.join(_MONTHS)}) +(?P<day>\d\d?) (?P<clock>\d\d:\d\d:\d\d(?:\.\d+)?)"
_UPTIME = r"\[ *(?P<{}>\d{{1,10}}\.\d+)\](?:\[ *[TC]\d+\])?"
_LINE = re.compile(
    r"(?:(?P<shell_host>(?!NVRM)[A-Za-z][\w.-]*|\d+(?:\.\d+){3}): (?=[\[/]|\w{3} +\d|\d{4}-))?"  # pdsh, clush
    r"(?:[\w./-]{0,200}(?:log|messages|dmesg)[\w./-]{0,200}:(?=\S))?"  # grep on several files
    r"(?:<\d+>(?:1 )?|\w+ *:\w+ *: )?"  # the facility and level
    r"(?:"
    rf"(?P<bracket>\[)?(?:\w{{3}} )?{_DATE}(?: (?:[AP]M )?(?:[A-Z]{{3,4}} )?(?P<year>\d{{4}}))?(?(bracket)\])"
    r"|\[?(?:\w{3} )?(?P<iso>\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?)\]?"
    r"(?: (?P<zone>UTC|[A-Z]{2,4}T)(?= \S+ kernel:))?"
    rf"|{_UPTIME.format('uptime')}"
    r"|\d+,\d+,(?P<microseconds>\d{1,18}),[^;]*;"  # /dev/kmsg
    r"|(?P<unix>\d{10}\.\d+)"
    r")?"
    r"(?: (?P<host>[\w.-]+) (?:kern\.\w+ )?(?P<program>kernel|[\w./-]+\[\d+\])(?::| - - -))?"
    rf"(?: {_UPTIME.format('inner_uptime')})?"
)
_CLOCK_SKEW = timedelta(days=1)
_YEARS_BETWEEN_LEAP_DAYS = 8


@dataclass(frozen=True, slots=True)
class Stamp:
    line: int
    host: str | None
    time: datetime | None
    uptime: float | None
    from_kernel: bool
    year_assumed: bool = False

    @property
    def known(self) -> bool:
        return self.time is not None or self.uptime is not None

    def seconds_after(self, earlier: "Stamp") -> float | None:
        """None if the lines cannot be compared, as across a reboot with no dates."""
        by_date = (self.time - earlier.time).total_seconds() if self.time and earlier.time else None
        if self.uptime is None or earlier.uptime is None or self.uptime < earlier.uptime:
            return by_date
        # Dates in syslog are whole seconds, so uptime is better unless a reboot lies between.
        by_uptime = round(self.uptime - earlier.uptime, 6)
        return by_uptime if by_date is None or abs(by_date - by_uptime) < 2 else by_date

    def is_within(self, seconds: int, earlier: "Stamp | None") -> bool:
        if earlier is None:
            return False
        if not (self.known or earlier.known):  # in a log with no stamps, each fault counts once
            return True
        gap = self.seconds_after(earlier)
        return gap is not None and 0 <= gap <= seconds

    def __str__(self) -> str:
        if self.uptime is not None and self.time is None:
            return f"{self.uptime} s after boot"
        return self.time.isoformat() if self.time else f"line {self.line}"


def split_line(number: int, line: str, zone: tzinfo, latest: datetime) -> tuple[Stamp, str]:
    """A date with no year is taken as the last such date up to `latest`."""
    parts = _LINE.match(line)
    assert parts is not None  # every part is optional
    stamp = Stamp(
        number,
        parts["host"] or parts["shell_host"],
        _time(parts, zone, latest),
        _uptime(parts),
        from_kernel=parts["program"] == "kernel" or not (parts["program"] or _is_syslog(parts)),
        year_assumed=bool(parts["month"] and not parts["year"]),
    )
    return stamp, line[parts.end() :].strip()


def _uptime(parts: re.Match[str]) -> float | None:
    if seconds := parts["uptime"] or parts["inner_uptime"]:
        return float(seconds)
    return int(parts["microseconds"]) / 1e6 if parts["microseconds"] else None


def _is_syslog(parts: re.Match[str]) -> bool:
    """dmesg brackets its dates, or puts a comma before their fraction."""
    return bool((parts["month"] and not parts["bracket"]) or (parts["iso"] and "," not in parts["iso"]))


def _time(parts: re.Match[str], zone: tzinfo, latest: datetime) -> datetime | None:
    if parts["iso"]:
        return iso_time(parts["iso"], UTC if parts["zone"] in ("UTC", "GMT") else zone)
    if not parts["month"]:
        return unix_time(float(parts["unix"])) if parts["unix"] else None
    rest = f"{_MONTHS.index(parts['month']) + 1:02}-{int(parts['day']):02}T{parts['clock']}"
    if parts["year"]:
        return iso_time(f"{parts['year']}-{rest}", zone)
    limit = latest.astimezone(UTC) + _CLOCK_SKEW
    for year in range(limit.year, limit.year - _YEARS_BETWEEN_LEAP_DAYS - 1, -1):
        try:
            if (time := iso_time(f"{year}-{rest}", zone)) <= limit:
                return time
        except ValueError:
            continue
    raise ValueError(f'"{parts["month"]} {parts["day"]} {parts["clock"]}" is not a time')
