"""Plans from other tools, recognised by content."""

import gc
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from npi.formats.evidence_as_plan import refuse_evidence
from npi.formats.input_file import InputFile
from npi.formats.parsed_plan import ParsedPlan, PlanOptions
from npi.formats.plans import psplib

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_ANOTHER_FORMAT = "Use a program file, MS Project XML, CSV, Excel (.xlsx) or PSPLIB."


def read_plan(source: InputFile, options: PlanOptions) -> ParsedPlan:
    with _collection_paused():
        return _reader(source)(source, options)


def is_table(source: InputFile) -> bool:
    from npi.formats.plans.table import reader

    return _reader(source) is reader.read


def _reader(source: InputFile) -> Callable[[InputFile, PlanOptions], ParsedPlan]:
    """Each reader is imported only when it is needed."""
    head = source.head.lstrip()
    if source.head_bytes.startswith(_COMPOUND_FILE) or head.startswith("ERMHDR"):
        from npi.formats.plans import mpxj_reader

        return mpxj_reader.read
    if re.match(r"<[?!\w]", head):
        if not re.search(r"<(\w+:)?Project[\s>/]", head) or "<APIBusinessObjects" in head:
            refuse_evidence(source)
            raise source.error("unknown-format", "It is XML or HTML, but not MS Project XML", _ANOTHER_FORMAT)
        from npi.formats.plans.mspdi import reader as mspdi

        return mspdi.read
    if psplib.recognises(source):
        return psplib.read
    from npi.formats.plans.table import reader as table

    return table.read


@contextmanager
def _collection_paused() -> Iterator[None]:
    """A large plan is many small objects and no cycles; searching them takes a third of the time."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            # Together these move every object to the oldest generation, which is seldom searched.
            gc.freeze()
            gc.unfreeze()
            gc.enable()
