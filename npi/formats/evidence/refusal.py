"""Says what a file in no known format looks like, and what would make it readable."""

import json
import re
from contextlib import suppress

from npi.formats.evidence.printed import Signature
from npi.formats.evidence.values import plain_text
from npi.formats.input_file import ELF_SIGNATURE, OLE_SIGNATURE, ZIP_SIGNATURE, InputFile
from npi.model.diagnostics import Diagnostic
from npi.model.formatting import truncated_list

_READER = "To read it as it is, write a reader file: see docs/readers.md."
_OWN_COLUMNS = "check and status, or metric and value"
_UNPACK = "Unpack it, and give the files inside. Only gzip is unpacked for you."
_ORIGINAL = "Give the text that the tool itself wrote."
_BINARY = (
    (ELF_SIGNATURE, "a program", "Give what it printed."),
    (b"%PDF", "a PDF", _ORIGINAL),
    (b"\x89PNG", "a picture", _ORIGINAL),
    (b"\xff\xd8\xff", "a picture", _ORIGINAL),
    (b"{\\rtf", "rich text", "Save it as plain text."),
    (OLE_SIGNATURE, "an old Office file", "Save a table as .xlsx or CSV."),
    (b"BZh", "a bzip2 file", _UNPACK),
    (b"\xfd7zXZ", "an xz file", _UNPACK),
    (b"\x28\xb5\x2f\xfd", "a zstd file", _UNPACK),
    (b"7z\xbc\xaf", "a 7z archive", _UNPACK),
    (b"PAR1", "a Parquet file", f"Save it as CSV, with the columns {_OWN_COLUMNS}."),
    (b"SQLite format", "an SQLite database", f"Export it as CSV, with the columns {_OWN_COLUMNS}."),
    (b"LPKSHHRH", "a binary journal", "Print it with `journalctl -k -o short-iso-precise --file`."),
)
_NVIDIA_SMI = "Collect `nvidia-smi -q`, `-q -x` or `--query-gpu=... --format=csv` with its header."
_NEAR_MISSES = (
    (r"\| NVIDIA-SMI \d", "the summary table of nvidia-smi, which leaves out most faults", _NVIDIA_SMI),
    (r"^# *gpu +(pwr|pid|sm) ", "nvidia-smi dmon or pmon", _NVIDIA_SMI),
    (r"^GPU \d+: .*\(UUID: GPU-", "nvidia-smi's list of GPUs or NVLinks", _NVIDIA_SMI),
    (r"^\s*GPU0\s+(GPU1|NIC0|mlx5_0|CPU Affinity)", "nvidia-smi topo", _NVIDIA_SMI),
    (
        r"^[^,\n]*,? *(NVIDIA|Tesla) [^,\n]+,|\d MiB, ",
        "nvidia-smi's CSV with no header",
        "Leave out noheader.",
    ),
    (r"ROCm System Management Interface|\"card\d+\":", "rocm-smi", "Collect `amd-smi metric`."),
    (
        r"AMD-SMI \d|^GPU +(XCP +)?POWER |^GPU: \d+$|^gpu,|\{\s*\"gpu\": \d+,\s*\"(bdf|process_|link_|fw_)",
        "other output of amd-smi",
        "Collect `amd-smi metric`, as text or JSON.",
    ),
    (r"^#? ?Entity +[A-Z]{4}", "dcgmi dmon", "Give dcgm-exporter's /metrics, or `dcgmi diag`."),
    (r"Overall Health +\|", "dcgmi health", "Collect `dcgmi diag -r 1`, or a higher level."),
    (r"^\d;fio-\d", "fio's terse output", "Run fio with --output-format=json, or with no format."),
    (r"\bBW_average\"?:", "perftest's JSON", "Give what it printed."),
    (r"^ *JOBID +PARTITION", "squeue", "Collect sacct, which also has the jobs that have ended."),
    (r"(?i)^ *JobID(Raw)?[ |]", "sacct with no State column", "Add State, Start and End to --format."),
    (r"^\d+(_\d+)?\|.*\|(COMPLETED|FAILED|RUNNING)", "sacct with no header", "Leave out --noheader."),
    (r"^JobId=\d+ JobName=", "scontrol show job", "Collect sacct."),
    (r"^ *[0-9a-f]+ \| \d\d/\d\d/\d+ ", "ipmitool sel", "Collect the same log through Redfish, as JSON."),
    (r"Physical BER +: ", "a part of mlxlink's output", "Give all of it, with the port's state."),
    (r"^CA '\w+'", "ibstat", "Collect `mlxlink -d DEVICE -c`, or run GCM's check of ibstat."),
    (r"^=+ test session starts", "pytest's console output", "Run it with --junitxml, and give that file."),
    (r"^\[=+\] Running \d+ test", "GoogleTest's console output", "Run it with --gtest_output=xml."),
    (r"\"@odata\.(id|type)\"", "a Redfish resource that is not a log", "Collect a log service's Entries."),
    (r"^version https://git-lfs", "a Git LFS pointer", "Run `git lfs pull` to get the file itself."),
    (r"(?i)\A\s*<(!doctype html|html)", "a web page, such as a sign-in page", "Download the raw file."),
    (r"\A#!", "a script", "Give what it printed."),
    (r"command not found|No such file or directory\s*\z", "a shell's error", "Check that the tool ran."),
)


def refusal(source: InputFile) -> Diagnostic:
    look, remedy = _binary(source) or _near_miss(source) or _shape(plain_text(source.head).strip())
    message = f"It is not in a known evidence format. It looks like {look}"
    return Diagnostic("unknown-format", message, remedy, source.name)


def _binary(source: InputFile) -> tuple[str, str] | None:
    data = source.head_bytes
    if data.startswith(ZIP_SIGNATURE):
        if b"xl/" in data:
            return "a workbook with no sheet of results", f"A sheet needs the columns {_OWN_COLUMNS}."
        return ("an Office document", _ORIGINAL) if b"[Content_Types]" in data else ("a zip archive", _UNPACK)
    if data[257:262] == b"ustar":
        return "a tar archive", _UNPACK
    if known := next(((look, remedy) for start, look, remedy in _BINARY if data.startswith(start)), None):
        return known
    sample = source.head[:2000]
    unprintable = sum(each == "\ufffd" or not (each.isprintable() or each.isspace()) for each in sample)
    return ("binary data", _ORIGINAL) if 10 * unprintable > len(sample) else None


def _near_miss(source: InputFile) -> tuple[str, str] | None:
    return next(
        ((look, remedy) for pattern, look, remedy in _NEAR_MISSES if Signature(pattern)(source)), None
    )


def _shape(text: str) -> tuple[str, str]:
    first, *others = [line for line in text.splitlines()[:20] if line.strip()] or [""]
    if re.match(r'\{\s*"|\[\s*[{"\[\d]', text) and (keys := _keys(text)) is not None:
        look = f"JSON with the keys {_listed(keys)}" if keys else "JSON with no keys"
        return look, f"A row of npi's own format needs the keys {_OWN_COLUMNS}. {_READER}"
    if re.match(r'(\[\s*)?\{\s*"', text):
        keys = list(dict.fromkeys(re.findall(r'"([^"\n]{1,60})"\s*:', text[:2000])))
        return f"long or damaged JSON with the keys {_listed(keys)}", f"Check that it is whole. {_READER}"
    if root := re.match(r"(?:<[?!][^>]{0,300}>\s*){0,5}<([A-Za-z][\w:.-]{0,60})", text):
        return f"XML whose root is <{root[1]}>", f"Have the tool write JUnit XML. {_READER}"
    for separator in ",;\t|":
        if separator in first and others and others[0].count(separator) == first.count(separator):
            look = f"a table with the columns {_listed(first.split(separator))}"
            return look, f"Give it one result a row, under the columns {_OWN_COLUMNS}. {_READER}"
    begins = "".join(filter(str.isprintable, " ".join(first.split())))[:80]
    return f'text that begins "{begins}"', f"docs/evidence.md lists the tools that npi knows. {_READER}"


def _keys(text: str) -> list[str] | None:
    with suppress(ValueError, RecursionError):
        value = json.JSONDecoder().raw_decode(text)[0]
        record = value[0] if isinstance(value, list) else value
        return list(record) if isinstance(record, dict) else []
    return None


def _listed(names: list[str]) -> str:
    return truncated_list(["".join(filter(str.isprintable, name.strip(' "')))[:40] for name in names], 8)
