"""GCM (GPU Cluster Monitoring) records, which give the same results whichever sink they came through."""

import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from npi.formats.evidence.feed import MALFORMED, Feed, Format, Items, NotCounted
from npi.formats.evidence.json_text import as_object, parse_json, read_documents
from npi.formats.evidence.slurm.jobs import job_of_columns, job_result
from npi.formats.evidence.slurm.nodes import node_state
from npi.formats.evidence.values import finite, gpu_count, iso_time, run_id, unix_time, unreadable
from npi.model.evidence.hostlist import fold_hosts
from npi.model.evidence.results import Result, Status
from npi.model.evidence.vocabulary import INCONCLUSIVE

Record = Mapping[str, Any]

_STATUS: dict[int, Status] = {0: "pass", 1: "warn", 2: "fail"}
_TRUTH = {"True": True, "False": False}
_DID_NOT_RUN = re.compile(
    r"failed to (?:execute|run)|command failed|pynvml error|exception|unable to open|timed out"
    r"|invalid [\w ]{0,30}output|expected format|error_code|undefined state|\A\s*\Z",
    re.IGNORECASE,
)
GPU_METRICS = {  # field: (metric, unit, what the field is divided by)
    "temperature": ("gpu_temperature", "C", 1),
    "power_draw": ("gpu_power", "W", 1000),
    "power_used_percent": ("gpu_power_used", "%", 1),
    "gpu_util": ("gpu_utilization", "%", 1),
    "mem_util": ("gpu_memory_utilization", "%", 1),
    "mem_used_percent": ("gpu_memory_used", "%", 1),
    "retired_pages_count_single_bit": ("gpu_retired_pages_single_bit", None, 1),
    "retired_pages_count_double_bit": ("gpu_retired_pages_double_bit", None, 1),
}
_CLUSTER_TOTALS = ("nodes_", "total_")

_TYPED_KEY = r'"(?:int|double|normal|tags)":\s?\{'
_TYPED_LINE = re.compile(rf"^\{{ ?{_TYPED_KEY}", re.MULTILINE)
_SIGNATURE_KEY = r'"(?:health_check|derived_cluster|gpu_util|NODE_NAME|sacct)"\s?:'
_FLAT_LINE = re.compile(
    rf'^(?:[^\n{{]{{0,80}}\[)?\{{(?!.*"(?:check|metric)"\s?:).*?{_SIGNATURE_KEY}', re.MULTILINE
)
_PRETTY = re.compile(rf"\s*(?:\[\s*)?\{{[ \t]*\n(?:[^{{}}]*{_SIGNATURE_KEY}|\s*{_TYPED_KEY})")
_RECORDS = re.compile(r'\[?\{\s?"')


def results_of(feed: Feed, record: Record, origin: str, sent: datetime | None = None) -> Iterator[Result]:
    """`sent` is the time for collectors whose records hold no time."""
    if "health_check" in record or "_msg" in record:
        yield health_check(record, origin)
    elif "gpu_id" in record:
        yield from _gpu_metrics(record, _stamped(record, origin, sent))
    elif "NODE_NAME" in record:
        yield _node(record, origin)
    elif "JOBID" in record and "STATE" in record:
        yield _queued_job(feed, record, origin)
    elif condition := _nested(record, "node_condition"):
        yield _node_condition(record, condition, origin)
    elif columns := _sacct_columns(record):
        yield job_result(feed, job_of_columns(columns, feed.zone), origin)
    elif "nodes_total" in record:
        yield from _cluster_totals(record, _stamped(record, origin, sent))
    elif "gpu_index" in record or "max_gpu_util" in record:
        raise NotCounted("GPU figures that name no host")
    else:
        raise NotCounted("records of other kinds")


def health_check(record: Record, origin: str) -> Result:
    check, node, code = record["health_check"], record["node"], record["result"]
    message, job = record.get("_msg") or "", record.get("job_id")
    if not (type(check) is type(node) is type(message) is str and check and type(code) is int):
        raise ValueError(
            "A health check needs text in node, health_check and _msg, and a whole number in result"
        )
    status = _STATUS.get(code, "error")
    if status == "pass" and "disabled by killswitch" in message:
        status = "skipped"
    inconclusive = status == "warn" and _DID_NOT_RUN.search(message) is not None
    time = unix_time(record.get("end_time") or record["start_time"])
    labels = _labels(record.get("type"), record.get("cluster"), inconclusive)
    # There are millions, and naming the fields would take three times as long.
    return tuple.__new__(Result, (
        time, check, status, None, None, None, node or None, None, str(job) if job else None,
        None, None, None, None, None, None, message.strip() or None, labels, origin, None,
    ))  # fmt: skip


@lru_cache(maxsize=1024)
def _labels(kind: object, cluster: object, inconclusive: bool) -> Mapping[str, str]:
    labels = {"type": kind, "cluster": cluster, INCONCLUSIVE: inconclusive and "true"}
    return {name: str(value) for name, value in labels.items() if value}


def _stamped(record: Record, origin: str, sent: datetime | None) -> Result:
    if sent:
        return Result(sent, origin=origin)
    if "timestamp" in record:  # the telemetry sink adds it, in UTC
        return Result(iso_time(str(record["timestamp"]), UTC), origin=origin)
    return Result(None, job=run_id(f"{key}={record[key]}" for key in sorted(record)), origin=origin)


def _gpu_metrics(record: Record, stamped: Result) -> Iterator[Result]:
    gpu = stamped._replace(node=_text(record, "hostname"), device=str(record["gpu_id"]))
    if (finite(record.get("job_id")) or 0) > 0 and gpu.job is None:
        gpu = gpu._replace(job=str(record["job_id"]))
    for name, (metric, unit, divisor) in GPU_METRICS.items():
        if (value := finite(record.get(name))) is not None:
            yield gpu._replace(metric=metric, value=value / divisor, unit=unit)
        elif record.get(name) is not None:
            yield unreadable(gpu._replace(metric=metric, unit=unit), record[name])


def _cluster_totals(record: Record, stamped: Result) -> Iterator[Result]:
    labels = _labels(None, record.get("cluster"), False)
    for name, written in record.items():
        if name.startswith(_CLUSTER_TOTALS) and written is not None:
            total = stamped._replace(metric=name, value=finite(written), labels=labels)
            yield unreadable(total, written) if total.value is None else total


def _node(record: Record, origin: str) -> Result:
    state = node_state(str(record["STATE"]), _text(record, "REASON"), gpu_count(record.get("NUM_GPUS")))
    collected = unix_time(record["collection_unixtime"])
    return state._replace(time=collected, node=str(record["NODE_NAME"]), origin=origin)


def _node_condition(record: Record, condition: Record, origin: str) -> Result:
    """A condition names a good state, such as `Ready`, or a bad one, such as `DiskPressure`."""
    name, holds = str(condition["condition_type"]), _TRUTH.get(str(condition.get("status")))
    is_good = name.endswith(("Ready", "Healthy")) and "Not" not in name
    return Result(
        unix_time(record["collection_unixtime"]),
        f"kubernetes {name}",
        "error" if holds is None else "pass" if holds == is_good else "fail",
        node=str(condition["name"]),
        message=_text(condition, "message") or _text(condition, "reason"),
        labels=_labels(None, record.get("cluster"), False),
        origin=origin,
    )


def _queued_job(feed: Feed, record: Record, origin: str) -> Result:
    if record["STATE"] != "RUNNING":
        raise NotCounted("queued jobs that are not running")
    columns = {
        "jobid": str(record.get("JOBID_RAW") or record["JOBID"]),
        "state": "RUNNING",
        "start": str(record["START_TIME"]),
        "elapsed": str(record["TIME_USED"]),
        "nodelist": _hosts(record, "NODELIST"),
        "alloctres": f"gres/gpu={record.get('TRES_GPUS_ALLOCATED')}",
        "jobname": _text(record, "NAME") or "",
    } | {name.lower(): _text(record, name) or "" for name in ("USER", "PARTITION", "ACCOUNT")}
    return job_result(feed, job_of_columns(columns, feed.zone), origin)


def _sacct_columns(record: Record) -> dict[str, str]:
    """`sacct_publish` nests them. `sacct_running` does not."""
    is_flat = "JobID" in record and "State" in record
    columns = {**record, "NodeList": _hosts(record, "NodeList")} if is_flat else _nested(record, "sacct")
    return {name.lower(): str(value) for name, value in columns.items() if value is not None}


def _nested(record: Record, name: str) -> Record:
    """Some sinks flatten it, and join the keys with a dot."""
    if isinstance(nested := record.get(name), dict):
        return nested
    return {key.removeprefix(f"{name}."): record[key] for key in record if key.startswith(f"{name}.")}


def _hosts(record: Record, name: str) -> str:
    """The otel sink flattens a list to `NODELIST.0`, `NODELIST.1` and so on."""
    hosts = record.get(name) or [host for key, host in record.items() if key.startswith(f"{name}.")]
    return hosts if isinstance(hosts, str) else fold_hosts(map(str, hosts))


def _text(record: Record, name: str) -> str | None:
    return None if record.get(name) in (None, "") else str(record[name])


def _read_file(feed: Feed) -> Items:
    name = feed.source.name
    for number, line in feed.lines():
        try:
            typed = parse_json(line)
            # Nearly every record is a valid health check, and there are millions.
            yield health_check(typed["normal"] | typed["int"] | typed["double"], f"{name}:{number}")
        except MALFORMED:
            if line.strip():
                yield from feed.attempt(number, _read_line, feed, line, number)


def _read_stdout(feed: Feed) -> Items:
    for number, line in feed.lines():
        if start := _RECORDS.search(line, 0, 100):
            yield from feed.attempt(number, _read_line, feed, line[start.start() :], number)
        elif '"health_check"' in line or '_time":' in line or line.startswith("[{"):
            yield feed.rejected(number, ValueError("This is not a whole GCM record"))
        elif line.strip():
            feed.not_counted["lines of plain text"] += 1


def _read_line(feed: Feed, line: str, number: int) -> Items:
    return _read_records(feed, parse_json(line), number)


def _read_records(feed: Feed, parsed: Any, number: int) -> Items:
    records: Iterable[Any] = parsed if isinstance(parsed, list) else [parsed]
    for record in records:
        yield from feed.attempt(number, _read_record, feed, record, number)


def _read_record(feed: Feed, record: Any, number: int) -> Items:
    flat = as_object(record)
    if "normal" in flat or "int" in flat:
        flat = {key: value for part in flat.values() for key, value in as_object(part).items()}
    yield from results_of(feed, flat, feed.origin(number))


FILE = Format("GCM file sink", lambda source: bool(_TYPED_LINE.search(source.head)), _read_file, by_line=True)
STDOUT = Format(
    "GCM stdout or webhook sink",
    lambda source: bool(_FLAT_LINE.search(source.head)),
    _read_stdout,
    by_line=True,
    buried=True,
)
PRETTY = Format(
    "GCM indented JSON",
    lambda source: bool(_PRETTY.match(source.head)),
    lambda feed: read_documents(feed, _read_record, by_item=True),
)
