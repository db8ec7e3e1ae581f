"""Which results may be stored, and what to say about the others."""

import math
import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta

from npi.model.diagnostics import Diagnostic, InputError
from npi.model.evidence.hostlist import expand_hosts
from npi.model.evidence.results import Result, field_slice
from npi.model.formatting import pluralize

CLOCK_SKEW = timedelta(days=1)
"""A time with no zone, read in the wrong one, is out by less than this."""
EARLIEST_RUN = datetime(1970, 1, 2, tzinfo=UTC)
MAX_NAME_LENGTH = 500
MAX_MESSAGE_LENGTH = 20_000
MAX_GPUS = 1_000_000_000
MAX_DIAGNOSTICS = 100
_HARMLESS_SKEW = timedelta(minutes=1)
_MAX_REMEMBERED = 200_000
_WORKLOAD_TO_BUILD = field_slice("workload", "build")


class IngestReport:
    """Lets results through, and keeps the first diagnostics that come among them."""

    def __init__(self, origin: str) -> None:
        self._origin = origin
        self._kept: list[Diagnostic] = []
        self._unshown = self.passed = self.rejected = 0

    def results(self, items: Iterable[Result | Diagnostic]) -> Iterator[Result]:
        for item in items:
            if isinstance(item, Result):
                self.passed += 1
                yield item
                continue
            self.rejected += item.severity == "error"
            if len(self._kept) < MAX_DIAGNOSTICS:
                self._kept.append(item)
            else:
                self._unshown += 1

    @property
    def diagnostics(self) -> tuple[Diagnostic, ...]:
        rest = Diagnostic(
            "more", f"And {pluralize(self._unshown, 'more message')}", "", self._origin, None, "note"
        )
        return (*self._kept, rest) if self._unshown else tuple(self._kept)


class ResultValidator:
    """What the store asks of a result, whichever reader it came from."""

    def __init__(self, origin: str, now: datetime, time: datetime | None) -> None:
        self._origin, self._now, self._time = origin, now, time
        self._soon = now + _HARMLESS_SKEW
        self._sound_names: set[tuple[object, ...]] = set()
        self._sound_nodes: set[str | None] = set()
        """Those that have been checked. Most results repeat an earlier one's."""
        self.ahead = 0
        """How many results were let through although their time has not come."""

    def checked(self, result: Result | Diagnostic) -> Result | Diagnostic:
        if isinstance(result, Diagnostic):
            return result
        # This runs millions of times, and unpacking is quicker than naming each field.
        time, check, _, metric, value, unit, node, device, _, _, _, _, _, _, _, message, _, origin, _ = result
        ran = time or self._time
        if ran is None:
            remedy = "Say when it ran with --time, as in --time 2027-03-08T10:00."
            raise InputError(Diagnostic("no-time", "It does not hold the time it ran", remedy, self._origin))
        if not EARLIEST_RUN <= ran <= self._soon:
            if not EARLIEST_RUN <= ran <= self._now + CLOCK_SKEW:
                fault = "in the future" if ran > self._now else "from a clock that was never set"
                return self._refusal(result, "bad-time", f"{ran.isoformat()} is {fault}", "Check the clock.")
            self.ahead += 1
        names = (check, metric, unit, device, result[_WORKLOAD_TO_BUILD])
        if names not in self._sound_names or node not in self._sound_nodes:
            if fault := _fault(result):
                return self._refusal(result, "bad-result", fault, "")
            if len(self._sound_names) + len(self._sound_nodes) < _MAX_REMEMBERED:
                self._sound_names.add(names)
                self._sound_nodes.add(node)
        # A measurement with no finite value is stored as an error, so that it takes no part in a mean.
        if (not check and result.status in (None, "pass")) if value is None else not math.isfinite(value):
            result = result._replace(value=None, status="fail" if result.status == "fail" else "error")
        if message and len(message) > MAX_MESSAGE_LENGTH:
            result = result._replace(message=message[:MAX_MESSAGE_LENGTH] + " [cut short]")
        if origin and not origin.isprintable():
            result = result._replace(origin=printable(origin))
        return result

    def _refusal(self, result: Result, code: str, message: str, remedy: str) -> Diagnostic:
        return Diagnostic(code, message, remedy, result.origin or self._origin)


def printable(name: str) -> str:
    """A file's name may hold bytes that no database takes."""
    return re.sub("[\0\ud800-\udfff]", "\ufffd", name)


def _fault(result: Result) -> str:
    of_run = (result.workload, result.group, result.run_by, result.stack, result.build)
    names = (result.check, result.metric, result.unit, result.device, *of_run)
    if not (result.check or result.metric):
        return "It names neither a check nor a metric"
    if any(name and len(name) > MAX_NAME_LENGTH for name in names):
        return f"One of its names is over {MAX_NAME_LENGTH} characters long"
    if any(name and name != printable(name) for name in (*names, result.node)):
        return "One of its names holds bytes that are not text"
    if not 0 <= (result.gpus or 0) <= MAX_GPUS:
        return f"{result.gpus} is not a number of GPUs"
    try:
        expand_hosts(result.node or "")
    except ValueError as error:
        return str(error)
    return ""
