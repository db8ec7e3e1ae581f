"""Adding evidence."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

from npi.formats.evidence import Supplied, read_results
from npi.formats.source import Source
from npi.model.diagnostics import Diagnostic
from npi.model.evidence import Result
from npi.services.access import require_reporter
from npi.services.context import Context
from npi.services.records import Records, changing
from npi.store.results import add_results

CLOCK_SKEW = timedelta(days=1)


@dataclass(frozen=True)
class Ingested:
    added: int
    duplicates: int
    rejected: int
    diagnostics: tuple[Diagnostic, ...]


def add_evidence(context: Context, program_id: str, source: Source, supplied: Supplied) -> Ingested:
    with changing(context, program_id) as records:
        return ingest(
            records, source.name, read_results(source, supplied, records.program.zone), supplied.time
        )


def ingest(
    records: Records, origin: str, items: Iterable[Result | Diagnostic], time: datetime | None
) -> Ingested:
    """Inside `changing`. Keeps the good results and reports the rest. `time` serves those that hold none."""
    require_reporter(records.context.caller, records.program)
    good, diagnostics = [], []
    for item in items:
        if isinstance(item, Diagnostic):
            diagnostics.append(item)
        elif (ran := item.time or time) is None:
            diagnostics.append(
                Diagnostic("no-time", "It holds no time", "Give one with --time.", item.origin)
            )
        elif ran > records.moment + CLOCK_SKEW:
            diagnostics.append(
                Diagnostic("future", f"{ran} is in the future", "Check the clock.", item.origin)
            )
        else:
            good.append(item)
    added = add_results(records.session, records.program_id, good, time)
    rejected = sum(found.severity == "error" for found in diagnostics)
    return Ingested(added, len(good) - added, rejected, tuple(diagnostics))
