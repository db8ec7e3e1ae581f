"""Every format of evidence, and which one a file is in."""

from collections.abc import Iterator

from npi.formats.evidence import dcgm, junit, mlperf, nvbandwidth, otlp, superbench
from npi.formats.evidence.feed import Format
from npi.formats.evidence.gcm import sinks
from npi.formats.evidence.kernel import log as kernel_log
from npi.formats.evidence.nccl import json_report as nccl_json
from npi.formats.evidence.nccl import log as nccl_log
from npi.formats.evidence.ocp import log as ocp_log
from npi.formats.evidence.own import json_lines, table
from npi.formats.evidence.prometheus import exposition, replies
from npi.formats.evidence.slurm import json_reports as slurm_json
from npi.formats.evidence.slurm import sacct, scontrol, sinfo
from npi.formats.evidence.training import log as training_log
from npi.formats.input_file import InputFile

_PIECE_CHARACTERS = 128 * 2**10

# A format that can quote another comes before it: GCM's messages hold whole DCGM reports and NCCL logs.
FORMATS: tuple[Format, ...] = (
    otlp.PROTOBUF,
    otlp.JSON,
    junit.FORMAT,
    sinks.FILE,
    sinks.PRETTY,
    sinks.STDOUT,
    json_lines.LINES,
    json_lines.DOCUMENT,
    ocp_log.FORMAT,
    replies.FORMAT,
    dcgm.FORMAT,
    nvbandwidth.FORMAT,
    nccl_json.FORMAT,
    slurm_json.FORMAT,
    superbench.FORMAT,
    sacct.FORMAT,
    scontrol.FORMAT,
    sinfo.FORMAT,
    exposition.FORMAT,
    table.FORMAT,
    mlperf.FORMAT,
    training_log.FORMAT,
    nccl_log.FORMAT,
    kernel_log.FORMAT,
)

# What a job script may print into one file. The other formats hold such output only as a quotation.
_TESTS = (dcgm.FORMAT, nvbandwidth.FORMAT, mlperf.FORMAT, training_log.FORMAT, nccl_log.FORMAT)
_PRINTED = (*_TESTS, sacct.FORMAT, scontrol.FORMAT, sinfo.FORMAT, exposition.FORMAT)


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
    if read not in _PRINTED:
        return []
    same_run = (read, training_log.FORMAT) if read is mlperf.FORMAT else (read,)
    return [form for form in _TESTS if form not in same_run and form.recognises(source)]


def _pieces(source: InputFile) -> Iterator[InputFile]:
    held: list[str] = []
    size = 0
    for _, line in source.lines():
        held.append(line)
        if (size := size + len(line)) > _PIECE_CHARACTERS:
            yield InputFile.of_bytes(source.name, "".join(held).encode())
            held, size = [], 0
    yield InputFile.of_bytes(source.name, "".join(held).encode())
