"""A job as Slurm accounts for it, and the results that it gives."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo

from npi.formats.evidence.feed import Feed, NotCounted
from npi.formats.evidence.values import gpu_count, iso_time, unix_time
from npi.model.evidence.results import Result, Status
from npi.model.evidence.vocabulary import SLURM_JOB, SLURM_JOB_RUNNING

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
    "RESIZING": "skipped",
    "REVOKED": "skipped",
}
_UNFINISHED = ("RUNNING", "SUSPENDED", "COMPLETING", "CONFIGURING", "STOPPED", "STAGE_OUT", "SIGNALING")
_NO_TIME = ("", "Unknown", "None", "N/A", "0")
_DURATION = re.compile(r"(?:(\d+)-)?(?:(\d+):)?(\d+):(\d+(?:\.\d+)?)")
_HOST_LIST = re.compile(r"[\w.,\[\]-]+")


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
    )


def job_result(feed: Feed, job: Job, origin: str) -> Result:
    if job.is_step:
        raise NotCounted("job steps")
    if job.state == "PENDING":
        raise NotCounted("jobs that have not started")
    labels = {"state": job.state, "partition": job.partition, "account": job.account}
    seconds = _ran_for(job)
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
    if job.state not in _UNFINISHED:
        return result._replace(check=SLURM_JOB, status=_STATUS.get(job.state, "error"))
    if seconds is None:
        raise NotCounted("running jobs with no elapsed time")
    return result._replace(metric=SLURM_JOB_RUNNING)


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
    whole = [state for state in (*_STATUS, *_UNFINISHED) if state.startswith(word[1])]
    return whole[0] if word[2] and len(whole) == 1 else word[1]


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
