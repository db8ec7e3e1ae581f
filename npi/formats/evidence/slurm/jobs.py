"""A job as Slurm accounts for it, and the results that it gives."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo
from typing import NamedTuple

from npi.formats.evidence.feed import Feed, NotCounted
from npi.formats.evidence.values import gpu_count, iso_time, unix_time
from npi.model.evidence.results import Result, Status
from npi.model.evidence.vocabulary import SLURM_JOB, SLURM_JOB_RUNNING, STEP_FAILED

_STATUS: dict[str, Status] = {
    "COMPLETED": "pass",
    "FAILED": "fail",
    "NODE_FAIL": "fail",
    "BOOT_FAIL": "fail",
    "LAUNCH_FAILED": "fail",
    "OUT_OF_MEMORY": "fail",
    "TIMEOUT": "fail",
    "DEADLINE": "fail",
    "REQUEUED": "error",
    "SPECIAL_EXIT": "error",
    "CANCELLED": "skipped",
    "PREEMPTED": "skipped",
}
_NO_ATTEMPT = {"RESIZING": "records of a job's earlier size", "REVOKED": "jobs that another cluster ran"}
_UNFINISHED = ("RUNNING", "SUSPENDED", "COMPLETING", "CONFIGURING", "STOPPED", "STAGE_OUT", "SIGNALING")
_MAY_RUN_AGAIN = ("REQUEUED", "NODE_FAIL", "BOOT_FAIL", "PREEMPTED", "SPECIAL_EXIT")
_NO_TIME = ("", "Unknown", "None", "N/A", "0")
_DURATION = re.compile(r"(?:(\d+)-)?(?:(\d+):)?(\d+):(\d+(?:\.\d+)?)")
_HOST_LIST = re.compile(r"[\w.,\[\]-]+")


class Exit(NamedTuple):
    status: int = 0
    signal: int = 0

    def __str__(self) -> str:
        return f"{self.status}:{self.signal}"


_CLEAN = Exit()
_TERMINATED = Exit(signal=15)
"""How Slurm ends the steps that still run when their job ends or is requeued."""


class Step(NamedTuple):
    name: str
    """The part of its id after the dot: `batch`, `extern`, or a number for each `srun`."""
    state: str
    exit: Exit | None


@dataclass(frozen=True)
class Job:
    id: str
    state: str
    start: datetime | None
    end: datetime | None
    elapsed: float | None
    nodes: str | None
    gpus: int | None
    name: str
    user: str
    partition: str
    account: str
    exit: Exit | None = None
    derived_exit: Exit | None = None
    """The highest of any `srun`, in this attempt or an earlier one."""
    steps: Sequence[Step] = ()

    @property
    def is_step(self) -> bool:
        return "." in self.id


def job_of_columns(cells: Mapping[str, str], zone: tzinfo) -> Job:
    """From sacct's columns, by their names in lower case."""
    job_id = cells.get("jobidraw") or cells.get("jobid") or ""  # the raw id is the one that GCM and JSON give
    if not job_id[:1].isdigit():
        raise ValueError(f'"{job_id}" is not a job id')
    if job_id.endswith("+") and "." not in job_id:
        raise ValueError(f'"{job_id}" is cut short, and may be a step. Run sacct with --parsable2.')
    return Job(
        id=job_id,
        state=_state(cells["state"]),
        start=_time(cells.get("start", ""), zone),
        end=_time(cells.get("end", ""), zone),
        elapsed=_seconds(cells.get("elapsedraw") or cells.get("elapsed", "")),
        nodes=host_list(cells.get("nodelist", "")),
        gpus=_gpus(cells.get("alloctres") or cells.get("reqtres") or cells.get("allocgres", "")),
        name=cells.get("jobname", ""),
        user=cells.get("user", ""),
        partition=cells.get("partition", ""),
        account=cells.get("account", ""),
        exit=_exit(cells.get("exitcode", "")),
        derived_exit=_exit(cells.get("derivedexitcode", "")),
    )


def job_result(feed: Feed, job: Job, origin: str, requeued: set[str] | None = None) -> Result:
    """`requeued` collects, over one file, the ids of jobs that may have a later attempt."""
    if job.is_step:
        raise NotCounted("job steps")
    if requeued is not None and job.state in _MAY_RUN_AGAIN:
        requeued.add(job.id)
    if job.state in _NO_ATTEMPT:
        raise NotCounted(_NO_ATTEMPT[job.state])
    seconds = _ran_for(job)
    if job.state == "PENDING" or (job.state == "DEADLINE" and not (job.nodes or seconds)):
        raise NotCounted("jobs that have not started")
    labels = {"state": job.state, "partition": job.partition, "account": job.account}
    result = Result(
        job.end or (job.start and job.start + timedelta(seconds=seconds or 0)),
        value=seconds,
        unit=None if seconds is None else "s",
        node=job.nodes,
        job=job.id,
        workload=feed.supplied.workload or job.name or None,
        run_by=job.user or None,
        gpus=job.gpus,
        labels={name: value for name, value in labels.items() if value},
        origin=origin,
    )
    if job.state == "COMPLETED" and (fault := _step_fault(job, job.id in (requeued or ()))):
        status, message = fault
        labels = {**result.labels, "state": STEP_FAILED}
        return result._replace(check=SLURM_JOB, status=status, message=message, labels=labels)
    if job.state not in _UNFINISHED:
        return result._replace(check=SLURM_JOB, status=_STATUS.get(job.state, "error"))
    if seconds is None:
        raise NotCounted("running jobs with no elapsed time")
    return result._replace(metric=SLURM_JOB_RUNNING)


def _step_fault(job: Job, ran_before: bool) -> tuple[Status, str] | None:
    """Slurm takes a job's state from its script's last command, whatever became of the steps before it."""
    derived = job.derived_exit
    for step in job.steps:
        if step.name.isdigit() and _went_wrong(step, derived):
            return "fail", f"Step {step.name} ended as {step.state} {step.exit or ''}".rstrip()
    if derived in (None, _CLEAN):
        return None
    # The code outlasts a requeue. Otherwise it stands, as a step that lost a node may be listed as COMPLETED.
    names = {step.name for step in job.steps}
    listed = "0" in names or (derived == _TERMINATED and "batch" in names)
    if listed and (ran_before or derived == _TERMINATED):
        return None
    if derived == _TERMINATED or ran_before:
        return "error", f"A step ended with {derived}, perhaps before a requeue. Run sacct without -X."
    return "fail", f"A step ended with {derived}"


def _went_wrong(step: Step, derived: Exit | None) -> bool:
    """A step that crashed is CANCELLED, and so is one that still ran in the background at the job's end."""
    if _STATUS.get(step.state) in ("pass", "fail"):
        return step.state != "COMPLETED"
    return step.exit != _TERMINATED if derived is None else derived != _CLEAN


def host_list(written: str) -> str | None:
    if written in ("", "None assigned", "(null)", "None"):
        return None
    if not _HOST_LIST.fullmatch(written) or written.count("[") != written.count("]"):
        raise ValueError(
            f'"{written}" is not a whole host list. Run sacct with --parsable2, which cuts nothing.'
        )
    return written


def _ran_for(job: Job) -> float | None:
    seconds = job.elapsed
    if seconds is None and job.start and job.end:
        seconds = (job.end - job.start).total_seconds()
    if seconds is not None and seconds < 0:
        raise ValueError("The job ends before it starts. Add the ElapsedRaw column, or check the time zone.")
    return seconds


def _state(written: str) -> str:
    """Without `by <uid>`, and whole again if a narrow column cut it to `OUT_OF_ME+`."""
    if not (word := re.fullmatch(r"([A-Z_]+)(?: by \S*| b?y?)?(\+?)", written)):
        raise ValueError(f'"{written}" is not a job state. Check the row against the header.')
    whole = [state for state in (*_STATUS, *_NO_ATTEMPT, *_UNFINISHED) if state.startswith(word[1])]
    return whole[0] if word[2] and len(whole) == 1 else word[1]


def _exit(written: str) -> Exit | None:
    if not written:
        return None
    if not (parts := re.fullmatch(r"(\d+):(\d+)", written)):
        raise ValueError(f'"{written}" is not an exit code such as 0:0. Check the row against the header.')
    return Exit(int(parts[1]), int(parts[2]))


def _time(written: str, zone: tzinfo) -> datetime | None:
    if written in _NO_TIME:
        return None
    if written.isdigit() and len(written) >= 9:
        return unix_time(int(written))
    if len(written) < len("2027-03-08T10:00:00"):
        raise ValueError(f'"{written}" is not a whole date and time. Run sacct without SLURM_TIME_FORMAT.')
    return iso_time(written, zone)


def _seconds(written: str) -> float | None:
    if written in ("", "INVALID"):
        return None
    if written.isdigit():
        return float(int(written))
    if not (parts := _DURATION.fullmatch(written)):
        raise ValueError(f'"{written}" is not a duration such as 1-02:03:04')
    days, hours, minutes, seconds = (float(part or 0) for part in parts.groups())
    return timedelta(days=days, hours=hours, minutes=minutes, seconds=seconds).total_seconds()


def _gpus(tres: str) -> int | None:
    """The count with no model is the total of those with one."""
    if total := re.search(r"(?:^|,)(?:gres/gpu=|gpu:)(\d+)(?:,|$)", tres):
        return gpu_count(total[1])
    return gpu_count(sum(map(int, re.findall(r"(?:^|,)(?:gres/)?gpu:[^=:,]+[=:](\d+)", tres))))
