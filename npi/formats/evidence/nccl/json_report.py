"""The report that nccl-tests writes with -J."""

from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import AliasChoices, AliasPath, Field, FiniteFloat

from npi.formats.evidence.feed import Feed, Format, Items
from npi.formats.evidence.json_text import ToolRecord, read_documents
from npi.formats.evidence.nccl.runs import Row, Run, results_of
from npi.formats.evidence.values import finite, iso_time, run_id
from npi.formats.input_file import InputFile
from npi.model.evidence.results import Result

_MAX_RANKS = 1_000_000
_PerProcess = Annotated[int, Field(ge=1, le=128)]


class _Timing(ToolRecord):
    alg_bw: FiniteFloat
    bus_bw: FiniteFloat
    nwrong: float | None = None


class _Row(ToolRecord):
    size: int
    out_of_place: _Timing | None = None
    in_place: _Timing


class _Device(ToolRecord):
    rank: int
    hostname: str
    group: int = 0


class _Footer(ToolRecord):
    okay: str | bool = True

    # Early reports misspell it.
    bandwidth: float | None = Field(default=None, validation_alias=AliasChoices("bandwidth", "bandwidith"))


class _Report(ToolRecord):
    args: list[str] = Field(default=[])
    start_time: str | None = None
    end_time: str | None = None
    devices: list[_Device] = Field(default=[], validation_alias=AliasPath("config", "devices"))
    threads: _PerProcess = Field(default=1, validation_alias=AliasPath("config", "nthreads"))
    gpus_per_thread: _PerProcess = Field(default=1, validation_alias=AliasPath("config", "ngpus"))
    results: list[_Row] = Field(default=[])
    out_of_bounds: _Footer = Field(default_factory=_Footer)
    average: _Footer = Field(
        default_factory=_Footer,
        validation_alias=AliasChoices("average_bus_bandwidth", "average_bus_bandwidith"),
    )


def _results(feed: Feed, document: Any, line: int) -> Iterator[Result]:
    report = _Report.model_validate(document)
    footers = {"Out of bounds values": report.out_of_bounds, "Avg bus bandwidth": report.average}
    ended = report.end_time or report.start_time
    # The report lists only the first GPU of each process.
    each = report.threads * report.gpus_per_thread
    if len(report.devices) * each > _MAX_RANKS:
        raise ValueError(f"The report names over {_MAX_RANKS:,} ranks")
    ranks = {device.rank // each * each + nth: device for device in report.devices for nth in range(each)}
    run = Run(
        line,
        program=next(iter(report.args), None),
        hosts={rank: device.hostname for rank, device in ranks.items()},
        groups={rank: device.group for rank, device in ranks.items()},
        rows=[_row(row) for row in report.results],
        average=finite(report.average.bandwidth),
        failures=[f"{name}: FAILED" for name, footer in footers.items() if footer.okay in (False, "false")],
        time=iso_time(ended, feed.zone) if ended else None,
    )
    return results_of(feed, run, run_id([repr(document)]))


def _row(row: _Row) -> Row:
    timing = row.out_of_place or row.in_place
    counts = [each.nwrong for each in (timing, row.in_place) if each.nwrong is not None]
    return Row(row.size, timing.alg_bw, timing.bus_bw, wrong=any(counts), checked=bool(counts))


def _recognises(source: InputFile) -> bool:
    return (
        source.head.lstrip().startswith("{") and '"nccl_version"' in source.head and '"args"' in source.head
    )


def _read(feed: Feed) -> Items:
    cut_off = list(results_of(feed, Run(1), run_id([feed.source.text()])))
    return read_documents(feed, _results, cut_off)


FORMAT = Format("nccl-tests JSON", _recognises, _read, of_reports=True)
