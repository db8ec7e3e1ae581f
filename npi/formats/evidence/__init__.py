"""Results from a cluster's tools, recognised by content."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from datetime import UTC, datetime, tzinfo

from npi.formats.evidence import gcm, own
from npi.formats.source import Source
from npi.model.diagnostics import Diagnostic
from npi.model.evidence import Result


@dataclass(frozen=True)
class Supplied:
    """What a file may lack. A value in the file wins."""

    time: datetime | None = None
    node: str | None = None
    build: str | None = None
    workload: str | None = None
    group: str | None = None
    run_by: str | None = None
    stack: str | None = None
    gpus: int | None = None


def read_results(
    source: Source, supplied: Supplied | None = None, zone: tzinfo = UTC
) -> Iterator[Result | Diagnostic]:
    """Streams the results, and a diagnostic for each line that is wrong.

    `zone` serves times that name none. `supplied.time` only helps a reader to complete partial times: a
    result with no time of its own keeps `time=None`, since the store must know it by its content.
    """
    reader = next((reader for reader in (gcm, own) if reader.recognises(source)), None)
    if reader is None:
        raise source.error("unknown-format", "It is not in a known evidence format", "See docs/evidence.md.")
    given = {
        f.name: value
        for f in fields(Supplied)
        if f.name != "time" and (value := getattr(supplied, f.name, None))
    }
    for item in reader.read(source):
        if given and isinstance(item, Result):
            item = item._replace(**{key: value for key, value in given.items() if getattr(item, key) is None})
        yield item
