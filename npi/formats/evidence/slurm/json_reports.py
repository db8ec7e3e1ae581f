"""What sacct, sinfo and scontrol print with --json. Its types change between Slurm's versions."""

import re
from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import AliasChoices, AliasPath, BeforeValidator, Field

from npi.formats.evidence.feed import Feed, Format, Items
from npi.formats.evidence.json_text import ToolRecord, as_object, read_documents
from npi.formats.evidence.slurm.jobs import Exit, Job, Step, host_list, job_result
from npi.formats.evidence.slurm.nodes import gres_gpus, node_state, on_hosts, snapshot
from npi.formats.evidence.values import gpu_count, unix_time
from npi.formats.input_file import InputFile
from npi.model.evidence.results import Result

_LIST = re.compile(r'"(?:jobs|nodes|sinfo)"\s*:\s*\[')
_SIGNATURE_KEY = re.compile(r'"(?:[Ss]lurm|job_id|derived_exit_code|slurmd_start_time|gres)"\s*:')


def _unwrapped(value: Any) -> Any:
    return (value.get("number") if value.get("set") else None) if isinstance(value, dict) else value


_Number = Annotated[int | None, BeforeValidator(_unwrapped)]
_Words = Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]


class _Times(ToolRecord):
    start: _Number = None
    end: _Number = None
    elapsed: _Number = None


class _Resource(ToolRecord):
    type: str
    name: str | None = None
    count: _Number = None


class _Exit(ToolRecord):
    status: _Words = Field(default=[])
    return_code: _Number = None
    signal: _Number = Field(
        default=None,
        validation_alias=AliasChoices(AliasPath("signal", "signal_id"), AliasPath("signal", "id")),
    )

    @property
    def code(self) -> Exit | None:
        code = Exit(self.return_code or 0, self.signal or 0)
        if any(code) or self.status == ["SUCCESS"]:
            return code
        return Exit(1) if {"ERROR", "SIGNALED", "CORE_DUMPED"} & set(self.status) else None


class _Step(ToolRecord):
    id: int | str = Field(
        default="", validation_alias=AliasChoices(AliasPath("step", "id", "step_id"), AliasPath("step", "id"))
    )
    state: _Words = Field(default=[])
    exit_code: _Exit = _Exit()


class _Job(ToolRecord):
    job_id: int
    state: _Words = Field(validation_alias=AliasPath("state", "current"), min_length=1)
    time: _Times
    nodes: str | None = None
    name: str | None = None
    user: str | None = None
    partition: str | None = None
    account: str | None = None
    allocated: list[_Resource] = Field(default=[], validation_alias=AliasPath("tres", "allocated"))
    derived_exit_code: _Exit = _Exit()
    steps: list[_Step] | None = None


class _Node(ToolRecord):
    name: str
    state: _Words
    state_flags: list[str] = Field(default=[])
    reason: str | None = None
    gres: str | None = None


class _NodeGroup(ToolRecord):
    names: list[str] = Field(validation_alias=AliasPath("nodes", "nodes"))
    state: _Words = Field(validation_alias=AliasPath("node", "state"))
    reason: str | None = Field(default=None, validation_alias=AliasPath("reason", "description"))
    gres: str | None = Field(default=None, validation_alias=AliasPath("gres", "total"))


def _job_of(written: Any) -> Job:
    job = _Job.model_validate(written)
    gres = {found.name or "": found.count or 0 for found in job.allocated if found.type == "gres"}
    return Job(
        id=str(job.job_id),
        state="REQUEUED" if "REQUEUED" in job.state else job.state[0],
        start=unix_time(job.time.start) if job.time.start else None,
        end=unix_time(job.time.end) if job.time.end else None,
        elapsed=None if job.time.elapsed is None else float(job.time.elapsed),
        nodes=host_list(job.nodes or ""),
        gpus=gpu_count(gres.get("gpu") or sum(gres[name] for name in gres if name.startswith("gpu:"))),
        name=job.name or "",
        user=job.user or "",
        partition=job.partition or "",
        account=job.account or "",
        derived_exit=job.derived_exit_code.code,
        steps=[
            Step(str(step.id).rpartition(".")[2], "+".join(step.state), step.exit_code.code)
            for step in job.steps or ()
        ],
    )


def _job(feed: Feed, written: Any, origin: str, requeued: set[str]) -> Iterator[Result]:
    yield job_result(feed, _job_of(written), origin, requeued)


def _node(written: Any, origin: str) -> Iterator[Result]:
    node = _Node.model_validate(written)
    state = node_state("+".join([*node.state, *node.state_flags]), node.reason, gres_gpus(node.gres or ""))
    return on_hosts(state, node.name, origin)


def _node_group(written: Any, origin: str) -> Iterator[Result]:
    group = _NodeGroup.model_validate(written)
    state = node_state("+".join(group.state), group.reason, gres_gpus(group.gres or ""))
    return (result for name in group.names for result in on_hosts(state, name, origin))


def _report(feed: Feed, document: Any, line: int) -> Items:
    report, origin = as_object(document), feed.origin(line)
    for error in report.get("errors") or ():
        yield feed.rejected(line, ValueError(f"Slurm reported an error: {error}. Run the command again."))
    requeued: set[str] = set()
    for job in report.get("jobs") or ():
        yield from feed.attempt(line, _job, feed, job, origin, requeued)
    convert, rows = (_node, report["nodes"]) if report.get("nodes") else (_node_group, report.get("sinfo"))
    if rows:
        yield from snapshot(feed, (item for row in rows for item in feed.attempt(line, convert, row, origin)))


def _recognises(source: InputFile) -> bool:
    head = source.head
    return head.lstrip().startswith(("{", "sacct:")) and bool(
        _LIST.search(head) and _SIGNATURE_KEY.search(head)
    )


FORMAT = Format("Slurm JSON", _recognises, lambda feed: read_documents(feed, _report))
