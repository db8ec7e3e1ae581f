"""Reads plans from other tools. The format is recognised by content."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from types import ModuleType

from npi.formats.input_file import InputFile
from npi.formats.parsed_plan import ParsedPlan, PlanOptions

# Modules of this package, each with `recognises(source)` and `read(source, options)`. They are imported and
# asked in this order. A file that none of them recognises is read as a table.
_READERS = ("mpxj_reader", "gantt_project", "mermaid.reader", "mspdi.reader", "psplib")


def read_plan(source: InputFile, options: PlanOptions) -> ParsedPlan:
    reader = _reader_of(source) or import_module(f"{__name__}.table.reader")
    with _collection_paused():
        parsed: ParsedPlan = reader.read(source, options)
    return replace(parsed, diagnostics=(*parsed.diagnostics, *source.encoding_notes()))


def is_table(source: InputFile) -> bool:
    return _reader_of(source) is None


def _reader_of(source: InputFile) -> ModuleType | None:
    readers = (import_module(f"{__name__}.{name}") for name in _READERS)
    return next((reader for reader in readers if reader.recognises(source)), None)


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
