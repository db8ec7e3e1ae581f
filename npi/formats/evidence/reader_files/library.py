"""Finds and loads reader files. A team's are loaded again when they change, so a server needs no restart."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import NamedTuple

import re2
from pydantic import ValidationError

from npi.formats.evidence.feed import Feed, Format, Items
from npi.formats.evidence.printed import searchable
from npi.formats.evidence.reader_files import documents
from npi.formats.evidence.reader_files.schema import Reader
from npi.formats.evidence.reader_files.text import Patterns, PatternSet
from npi.formats.input_file import InputFile
from npi.formats.validation import validation_faults, without_blanks
from npi.formats.yaml_tree import read_document
from npi.model.diagnostics import Diagnostic, InputError, raise_errors

MAX_READERS = 200
MAX_FILE_BYTES = 64 * 2**10
SHIPPED = Path(__file__).resolve().parents[3] / "readers"


class Loaded(NamedTuple):
    formats: tuple[Format, ...]
    faults: tuple[Diagnostic, ...]
    """Of the files that are left out. One bad file must not stop other evidence."""


def load_readers(folders: Sequence[Path]) -> Loaded:
    """A reader in a later folder replaces one with its id."""
    stamps = []
    for folder in folders:
        for path in sorted(folder.rglob("*.[yY]*[mM][lL]")):
            with suppress(FileNotFoundError):  # an editor is replacing it
                stat = path.stat()
                stamps.append((folder, path, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns))
    return _load(tuple(each for each in stamps if not each[1].name.startswith(".")))


@lru_cache(maxsize=4)
def _load(stamps: tuple[tuple[Path, Path, int, int, int], ...]) -> Loaded:
    found: dict[str, tuple[Reader, Path, Path]] = {}
    faults: list[Diagnostic] = []
    for folder, path, size, *_ in stamps:
        source = InputFile.of_path(path)
        try:
            if size > MAX_FILE_BYTES:
                raise source.error("too-large", f"It is over {MAX_FILE_BYTES >> 10} KB", "Split it.")
            for reader in list(_readers_in(source)):
                if reader.id in found and found[reader.id][1] == folder:
                    raise source.error(
                        "bad-entry", f'This folder has two readers "{reader.id}"', "Rename one."
                    )
                if reader.id not in found and len(found) == MAX_READERS:
                    raise source.error("too-large", f"There are over {MAX_READERS} readers", "Remove some.")
                found[reader.id] = reader, folder, path
        except InputError as error:
            faults += error.diagnostics
    readers = [(reader, path) for reader, _, path in found.values()]
    signatures = PatternSet([f"(?m){reader.recognise}" for reader, _ in readers])
    # One pass over a file's head serves every reader.
    matching = lru_cache(maxsize=2)(lambda head: signatures.matching(searchable(head)))
    formats = (
        _format(reader, path, lambda source, at=at: at in matching(source.head))  # type: ignore[misc]
        for at, (reader, path) in enumerate(readers)
    )
    return Loaded(tuple(formats), tuple(faults))


def _readers_in(source: InputFile) -> Iterator[Reader]:
    document = read_document(source)
    raise_errors(document.diagnostics)
    tree = without_blanks(document.tree)
    for index, written in enumerate(tree if isinstance(tree, list) else [tree] if tree else []):
        try:
            yield Reader.model_validate(written)
        except ValidationError as error:
            outer = [index] if isinstance(tree, list) else []
            faults = validation_faults(Reader, written, error)
            raise InputError(
                *(each.diagnostic.at(source.name, document.line([*outer, *each.path])) for each in faults)
            ) from None


def _format(reader: Reader, path: Path, recognises: Callable[[InputFile], bool]) -> Format:
    patterns = cache(lambda: Patterns(reader))

    def read_text(feed: Feed) -> Items:
        try:
            return patterns().read(feed)
        except re2.error:
            raise InputFile.of_path(path).error(
                "too-large", "Its patterns are too large together", "Split the reader."
            ) from None

    return Format(
        reader.id,
        recognises,
        partial(documents.read, reader) if reader.is_json else read_text,
        buried=not reader.is_json,
        of_runs=not reader.is_json,
        of_reports=reader.is_json,
        printed=reader.check or reader.id,
        file=path,
    )
