"""Every format of evidence, and which one a file is in."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pkgutil import resolve_name

from npi.formats.evidence.feed import Format
from npi.formats.input_file import ELF_SIGNATURE, InputFile
from npi.model.diagnostics import Diagnostic, InputError, raise_errors

_PIECE_CHARACTERS = 128 * 2**10

_TEAM, _SHIPPED = "a team's reader files", "the reader files that ship"

# Each is a `Format` in a module of this package, and the first that recognises a file reads it.
# A format that can quote another comes before it: GCM's messages hold whole DCGM reports and NCCL logs.
_READERS = (
    "otlp:PROTOBUF",
    "otlp:JSON",
    "junit:FORMAT",
    "gcm:FILE",
    "gcm:PRETTY",
    "gcm:STDOUT",
    "gcm_csv:FORMAT",
    _TEAM,
    "tools.openhtf:FORMAT",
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
    "training.log:NEMO",
    "training.log:FORMAT",
    "nccl.log:FORMAT",
    "training.huggingface:TEXT",
    "kernel.log:FORMAT",
    "training.huggingface:JSON",
    "tools.fio:JSON",
    "tools.redfish:FORMAT",
    "tools.dcgm_table:FORMAT",
    "tools.nvbandwidth_text:FORMAT",
    "tools.gpu_burn:FORMAT",
    "tools.perftest:FORMAT",
    "tools.fio:TEXT",
    "tools.serving:JSON",
    "tools.serving:TEXT",
    _SHIPPED,
    # Job scripts print these beside their test.
    "smi.nvidia:XML",
    "smi.nvidia:QUERY",
    "smi.nvidia_csv:FORMAT",
    "smi.amd:JSON",
    "smi.amd:TEXT",
    "smi.nvidia:FAILURE",
)


class _Formats:
    """A reader is loaded when its turn first comes, so a file pays nothing for those after its own."""

    def __iter__(self) -> Iterator[Format]:
        replaced: set[str] = set()
        for name in _READERS:
            if name == _TEAM:
                replaced = {form.name for form in _team()[0]}
                yield from _team()[0]
            else:
                yield from (form for form in _loaded(name) if form.name not in replaced)


FORMATS = _Formats()


@cache
def _loaded(name: str) -> tuple[Format, ...]:
    if name != _SHIPPED:
        return (resolve_name(f"{__package__}.{name}"),)
    from npi.formats.evidence.reader_files.library import SHIPPED, load_readers

    formats, faults = load_readers([SHIPPED])
    raise_errors(faults)
    return formats


def _team() -> tuple[tuple[Format, ...], tuple[Diagnostic, ...]]:
    """With the faults of the files that are left out."""
    from npi.config import Settings  # slow to import

    if not (folders := [each / "readers" for each in Settings().library if (each / "readers").is_dir()]):
        return (), ()
    from npi.formats.evidence.reader_files.library import load_readers

    return load_readers(folders)


def faults_of_readers(read: Format) -> list[Diagnostic]:
    """A warning for each fault in a team's reader files, any of which may have been meant for this file."""
    if any(read in _loaded(name) for name in _READERS[: _READERS.index(_TEAM)]):
        return []
    return [
        replace(each, message=f"This reader is not used. {each.message}", severity="warning")
        for each in _team()[1]
    ]


def format_of(source: InputFile) -> Format:
    # A tool's executable holds every line that the tool can print.
    if not source.head_bytes.startswith(ELF_SIGNATURE) and (form := _recognised(source)):
        return form
    from npi.formats.evidence.refusal import refusal

    raise InputError(refusal(source), *_team()[1])


def _recognised(source: InputFile) -> Format | None:
    form = next((form for form in FORMATS if form.recognises(source)), None)
    # A job script often prints the state of its GPUs long before its test begins.
    if form and not (form.buried and form.printed == "report" and _has_more(source)):
        return form
    if not source.head.strip():
        raise source.error("unknown-format", "It is empty", "Check that the tool wrote its output there.")
    logs = [each for each in FORMATS if each.buried and not (form and each.printed in (None, "report"))]
    for piece in _pieces(source):
        if found := next((each for each in logs if each.recognises(piece)), None):
            return found
    return form


def _has_more(source: InputFile) -> bool:
    return len(source.head) > _PIECE_CHARACTERS


def unread_formats(source: InputFile, read: Format) -> list[Format]:
    """The other tests whose output the file holds."""
    if not (read.printed or read.buried):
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
