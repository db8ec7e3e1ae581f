"""Listing evidence."""

from collections.abc import Iterable
from typing import Annotated

from fastapi import APIRouter, Query, Response

from npi.api.bodies import json_response
from npi.api.dependencies import Reader
from npi.api.parameters import AsOf
from npi.reports.schemas.evidence import BatchJson, BugLinkJson, RecordJson
from npi.services.evidence import overview, raw
from npi.services.trackers.filing import bug_links

MAX_LISTED = 10_000

router = APIRouter(prefix="/programs/{program_id}", tags=["Evidence"])

Limit = Annotated[int, Query(ge=1, le=MAX_LISTED, description="How many of the newest to list.")]


@router.get("/batches", response_model=list[BatchJson])
def list_batches(context: Reader, program_id: str, limit: Limit = raw.DEFAULT_RECORDS) -> Response:
    """The deliveries of results, as `npi evidence batches --json`."""
    listed = overview.batches(context, program_id, limit)
    return json_response([BatchJson.of(each.batch, withdrawn=each.withdrawn) for each in listed])


@router.get("/criteria/{criterion_id}/results", response_model=list[RecordJson])
def list_criterion_results(
    context: Reader,
    program_id: str,
    criterion_id: str,
    node: str | None = None,
    limit: Limit = raw.DEFAULT_RECORDS,
    as_of: AsOf = None,
) -> Response:
    """The records behind a criterion, as `npi evidence records --json`."""
    return _records(raw.criterion_records(context, program_id, criterion_id, node, limit, as_of))


@router.get("/criteria/{criterion_id}/bug-links", response_model=list[BugLinkJson])
def list_bug_links(context: Reader, program_id: str, criterion_id: str) -> Response:
    """For a failed criterion: each tracker's form for a new bug, filled in."""
    return json_response([BugLinkJson.of(each) for each in bug_links(context, program_id, criterion_id)])


@router.get("/nodes/{node}/results", response_model=list[RecordJson])
def list_node_results(
    context: Reader, program_id: str, node: str, limit: Limit = raw.DEFAULT_RECORDS, as_of: AsOf = None
) -> Response:
    """The records of every check and metric on one node."""
    return _records(raw.node_records(context, program_id, node, limit, as_of))


def _records(found: Iterable[raw.RawRecord]) -> Response:
    return json_response([RecordJson.of(r.result, batch=r.batch, left_out=r.left_out) for r in found])
