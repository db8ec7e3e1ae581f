"""The numbers, times and statuses that tools print."""

import math
import re
from collections.abc import Iterable
from datetime import UTC, datetime, tzinfo
from decimal import Decimal
from hashlib import blake2b

from npi.model.evidence.results import Result, Status
from npi.model.evidence.vocabulary import RUN_DIGEST

_WORST_FIRST: tuple[Status, ...] = ("fail", "error", "warn", "pass")
_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_NO_NUMBER = re.compile(
    r"\[?(?:n/?a|[+-]?nan|[+-]?inf(?:inity)?|null|err(?:or)?!?|unknown error|#[a-z/0]+[!?]?)\]?",
    re.IGNORECASE,
)
_MAX_QUOTED = 40
_MAX_GPUS = 10_000_000


def overall(statuses: Iterable[Status | None]) -> Status:
    """The status of a whole, from its parts. One in which nothing ran is skipped."""
    present = set(statuses)
    return next((status for status in _WORST_FIRST if status in present), "skipped")


def finite(value: object) -> float | None:
    """None for anything but a finite number, or the text of one."""
    if isinstance(value, bool) or not isinstance(value, str | int | float | Decimal):
        return None
    try:
        number = float(value)
    except (ValueError, OverflowError):
        return None
    return number if math.isfinite(number) else None


def stands_for_no_number(written: object) -> bool:
    """Such as `N/A` or `#DIV/0!`, for a tool whose other values may be text."""
    return isinstance(written, str) and bool(_NO_NUMBER.fullmatch(written.strip()))


def unreadable(result: Result, written: object) -> Result:
    """The run really gave this value. If it were left out, an older figure would stand in for it."""
    return result._replace(status="error", value=None, message=f"The value is {str(written)[:_MAX_QUOTED]}")


def gpu_count(value: object) -> int | None:
    number = finite(value)
    return int(number) if number and number.is_integer() and 0 < number <= _MAX_GPUS else None


def unix_time(seconds: float) -> datetime:
    try:
        return datetime.fromtimestamp(seconds, UTC)
    except (ValueError, OverflowError, OSError, TypeError):
        raise ValueError(f"{seconds!r} is not a time in Unix seconds") from None


def iso_time(text: str, zone: tzinfo) -> datetime:
    """In UTC. `zone` is for a time that names none."""
    try:
        moment = datetime.fromisoformat(text.strip().upper())
        return (moment if moment.tzinfo else moment.replace(tzinfo=zone)).astimezone(UTC)
    except (ValueError, OverflowError):
        raise ValueError(f'"{text}" is not a time. Write it like 2027-03-08T10:00:00Z.') from None


def run_id(content: Iterable[str]) -> str:
    """Tells apart two runs that hold no time and ended alike. Spacing and line ends do not matter."""
    digest = blake2b(digest_size=6)
    for part in content:
        digest.update("".join(part.split()).encode(errors="replace"))
    return RUN_DIGEST + digest.hexdigest()


def plain_text(text: str) -> str:
    """Without the colours of a terminal, the no-break spaces of a pasted page, or the NULs of a crash."""
    uncoloured = _COLOUR.sub("", text) if "\x1b" in text else text
    return uncoloured.replace("\u00a0", " ").replace("\x00", "")
