"""Every format of evidence, and which one a file is in."""

from collections.abc import Iterator
from pkgutil import resolve_name

from npi.formats.evidence.feed import Format
from npi.formats.input_file import InputFile

_PIECE_CHARACTERS = 128 * 2**10

# Each is a `Format` in a module of this package, and the first that recognises a file reads it.
# A format that can quote another comes before it: GCM's messages hold whole DCGM reports and NCCL logs.
_READERS = (
    "otlp:PROTOBUF",
    "otlp:JSON",
    "junit:FORMAT",
    "gcm:FILE",
    "gcm:PRETTY",
    "gcm:STDOUT",
    "own.json_lines:LINES",
    "own.json_lines:DOCUMENT",
    "ocp.log:FORMAT",
    "prometheus:REPLY",
    "dcgm:FORMAT",
    "nvbandwidth:FORMAT",
    "nccl.json_report:FORMAT",
    "slurm.json_reports:FORMAT",
    "superbench:FORMAT",
    "slurm.sacct:FORMAT",
    "slurm.nodes:SCONTROL",
    "slurm.nodes:SINFO",
    "prometheus:EXPOSITION",
    "own.table:FORMAT",
    "mlperf:FORMAT",
    "training:FORMAT",
    "nccl.log:FORMAT",
    "kernel.log:FORMAT",
)
FORMATS: tuple[Format, ...] = tuple(resolve_name(f"{__package__}.{name}") for name in _READERS)


def format_of(source: InputFile) -> Format:
    if form := next((form for form in FORMATS if form.recognises(source)), None):
        return form
    if not source.head.strip():
        raise source.error("unknown-format", "It is empty", "Check that the tool wrote its output there.")
    for piece in _pieces(source):
        if form := next((form for form in FORMATS if form.buried and form.recognises(piece)), None):
            return form
    remedy = (
        "docs/evidence.md lists the formats. A table needs the columns check and status, or metric and value;"
        " dcgmi and nvbandwidth need -j; sacct and sinfo need their header and a state column."
    )
    raise source.error("unknown-format", "It is not in a known evidence format", remedy)


def unread_formats(source: InputFile, read: Format) -> list[Format]:
    """The other tests whose output the file holds."""
    if not read.printed:
        return []
    tests = (form for form in FORMATS if form.printed not in (None, "report", read.printed))
    return [form for form in tests if form.recognises(source)]


def _pieces(source: InputFile) -> Iterator[InputFile]:
    held: list[str] = []
    size = 0
    for _, line in source.lines():
        held.append(line)
        if (size := size + len(line)) > _PIECE_CHARACTERS:
            yield InputFile.of_bytes(source.name, "".join(held).encode())
            held, size = [], 0
    yield InputFile.of_bytes(source.name, "".join(held).encode())
