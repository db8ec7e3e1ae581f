"""PSPLIB's single-mode problems (.sm). Each renewable resource becomes a pool of servers."""

import re

from npi.formats.input_file import InputFile
from npi.formats.parsed_plan import ParsedPlan, PlanOptions
from npi.formats.plans.builder import PlanBuilder, Row
from npi.model.dates import date_of
from npi.model.plan.duration import parse_duration
from npi.model.plan.links import Link
from npi.model.plan.tasks import ServerSupply

_Section = list[tuple[int, list[int]]]
"""Each line of numbers, with its line number."""

_TITLES = ("PRECEDENCE RELATIONS", "REQUESTS/DURATIONS", "RESOURCEAVAILABILITIES")
_REMEDY = "Check the file against its source."


def recognises(source: InputFile) -> bool:
    return bool(re.search(r"(?im)^[ \t]*PRECEDENCE RELATIONS:?\s{1,200}jobnr", source.head))


def read(source: InputFile, options: PlanOptions) -> ParsedPlan:
    builder = PlanBuilder(source, options, "PSPLIB", exported=False)
    text = source.text()
    precedence, requests, availability = (_section(source, text, title) for title in _TITLES)
    capacities = availability[0][1]
    stated = re.search(r"(?i)-\s*renewable\s*:\s*(\d{1,6})", text)
    pools = [f"R{n + 1}" for n in range(min(len(capacities), int(stated[1]) if stated else len(capacities)))]
    if len(pools) < len(capacities):
        builder.warn(availability[0][0], "unused-resource", "Resources that are not renewable are left out")
    jobs = _jobs(builder, precedence)
    for line, numbers in requests:
        _request(builder, jobs, line, numbers, pools, len(capacities))
    since = date_of(options.start or options.today)
    builder.settings["servers"] = tuple(
        ServerSupply(since=since, count=count, pool=pool)
        for pool, count in zip(pools, capacities, strict=False)
    )
    return builder.build()


def _section(source: InputFile, text: str, title: str) -> _Section:
    rows: _Section = []
    inside = False
    for line, content in enumerate(text.split("\n"), start=1):
        words = content.split()
        if not inside:
            inside = "".join(words).upper().startswith(title.replace(" ", ""))
        elif words and words[0].startswith("*"):
            break
        elif words and words[0][0].isdigit():
            if not all(re.fullmatch(r"[0-9]{1,9}", word) for word in words):
                raise source.error("bad-value", f"{title} holds more than whole numbers here", _REMEDY, line)
            rows.append((line, [int(word) for word in words]))
    if not rows:
        raise source.error("missing-section", f"The section {title} is missing or empty", _REMEDY)
    return rows


def _jobs(builder: PlanBuilder, precedence: _Section) -> dict[int, Row]:
    jobs: dict[int, Row] = {}
    for line, (job, *_) in precedence:
        jobs[job] = {"id": str(job), "name": f"Job {job}", "after": []}
        builder.add(jobs[job], line)
    for line, numbers in precedence:
        if len(numbers) < 3 or numbers[2] != len(numbers) - 3:
            builder.error(line, "bad-value", f"Job {numbers[0]} miscounts its successors", _REMEDY)
        elif numbers[1] != 1:
            message = f"Job {numbers[0]} has {numbers[1]} modes"
            raise builder.source.error("multi-mode", message, "Use a single-mode (.sm) problem.", line)
        for successor in numbers[3:]:
            if successor in jobs:
                jobs[successor]["after"].append(Link(str(numbers[0])))
            else:
                message = f"Job {numbers[0]} precedes job {successor}, which is not in the file"
                builder.error(line, "unknown-link", message, _REMEDY)
    for row in builder.rows:
        row["after"] = tuple(row["after"])
    return jobs


def _request(
    builder: PlanBuilder,
    jobs: dict[int, Row],
    line: int,
    numbers: list[int],
    pools: list[str],
    resources: int,
) -> None:
    if len(numbers) != 3 + resources or numbers[0] not in jobs:
        message = f"This is not a known job, its mode, its duration and {resources} demands"
        builder.error(line, "bad-value", message, _REMEDY)
        return
    job = jobs[numbers[0]]
    job["servers"] = {pool: count for pool, count in zip(pools, numbers[3:], strict=False) if count} or 0
    try:
        job["estimate"] = parse_duration(str(numbers[2]))
    except ValueError as error:
        builder.error(line, "bad-estimate", str(error))
