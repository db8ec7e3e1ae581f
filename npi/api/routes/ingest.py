"""Receiving evidence: OTLP/HTTP, and files. Each route answers only after its commit."""

import logging
from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Query, Request, Response
from pydantic import ConfigDict, Field, field_validator

from npi.api import otlp
from npi.api.bodies import FILE_BODY, JsonBody, content_encoding, json_response, media_type
from npi.api.dependencies import Reporter
from npi.api.limits import allow_upload, ingest_slot
from npi.api.parameters import When
from npi.formats.evidence import Supplied
from npi.formats.evidence.otlp import Signal
from npi.formats.input_file import InputFile
from npi.model.dates import datetime_of
from npi.model.evidence.hostlist import expand_hosts
from npi.reports.schemas.evidence import IngestedJson
from npi.services.evidence.ingest import add_evidence, add_otlp
from npi.services.evidence.validation import MAX_GPUS, MAX_NAME_LENGTH
from npi.services.state.context import Context

_MAX_REMARKS = 10
_log = logging.getLogger(__name__)

router = APIRouter(tags=["Evidence"])


class Uploading(JsonBody):
    model_config = ConfigDict(str_strip_whitespace=True)

    filename: str = Field(
        "upload",
        min_length=1,
        max_length=MAX_NAME_LENGTH,
        description="Names the batch and its results' origin.",
    )
    strict: bool = Field(False, description="Refuse a file that has a bad record.")
    encoding: str | None = Field(
        None, description="The file's text encoding, such as cp1252, if it is misread."
    )
    time: When | None = Field(None, description="When it ran. With no zone, the program's.")
    node: str | None = Field(None, description="Where it ran: a host, or a host list.")
    build: str | None = Field(None, description="On which build, as in firmware=1.2,hardware=DVT1.")
    workload: str | None = Field(None, description="The workload's name.")
    group: str | None = Field(None, description="The product group whose run it is.")
    run_by: str | None = Field(None, description="Who ran it.")
    stack: str | None = Field(None, description="The software stack that it ran on.")
    gpus: int | None = Field(None, ge=1, le=MAX_GPUS, description="On how many GPUs.")
    metric: str | None = Field(None, description="A name for the series of a Prometheus reply.")

    @field_validator("node")
    @classmethod
    def _is_host_list(cls, node: str | None) -> str | None:
        expand_hosts(node or "")
        return node

    @property
    def supplied(self) -> Supplied:
        given = {
            name: value for name, value in self if value and name not in ("filename", "strict", "encoding")
        }
        if self.time:
            given["time"] = datetime_of(self.time)
        return Supplied(**given)


async def _otlp_body(request: Request, context: Reporter) -> AsyncIterator[bytes]:
    allow_upload(request, otlp.MAX_REQUEST_BYTES)
    body = await request.body()
    async with ingest_slot(_program_of(context)):
        yield body


async def _file(request: Request, context: Reporter) -> AsyncIterator[bytes]:
    if media_type(request).startswith("multipart/"):
        raise HTTPException(415, "Send the file as the whole body, as with curl --data-binary @FILE.")
    content_encoding(request)  # refuses other packings; the readers unpack gzip as they go
    body = await request.body()
    async with ingest_slot(_program_of(context)):
        yield body


_OtlpBody = Annotated[bytes, Depends(_otlp_body, scope="function")]
_File = Annotated[bytes, Depends(_file, scope="function")]


@router.post(f"{otlp.PREFIX}/v1/logs", **otlp.ROUTE_OPTIONS)
def receive_logs(request: Request, context: Reporter, body: _OtlpBody) -> Response:
    """OTLP/HTTP logs, for the token's program."""
    return _received(request, context, body, "logs")


@router.post(f"{otlp.PREFIX}/v1/metrics", **otlp.ROUTE_OPTIONS)
def receive_metrics(request: Request, context: Reporter, body: _OtlpBody) -> Response:
    """OTLP/HTTP gauges and sums, for the token's program."""
    return _received(request, context, body, "metrics")


@router.post(
    "/programs/{program_id}/evidence",
    status_code=201,
    openapi_extra=FILE_BODY,
    response_model=IngestedJson,
    responses={200: {"model": IngestedJson, "description": "Nothing in it was new."}},
)
def upload_evidence(
    context: Reporter, program_id: str, body: _File, given: Annotated[Uploading, Query()]
) -> Response:
    """Add a file in any evidence format, as `npi evidence add` does."""
    source = InputFile.of_bytes(given.filename, body, given.encoding)
    outcome = add_evidence(context, program_id, source, given.supplied, strict=given.strict)
    return json_response(IngestedJson.of(outcome), 201 if outcome.added else 200)


def _received(request: Request, context: Context, body: bytes, signal: Signal) -> Response:
    program_id, as_json = _program_of(context), otlp.is_json(request)
    outcome = add_otlp(context, program_id, otlp.unpacked(request, body), signal, as_json)
    remarks = list(dict.fromkeys(str(each) for each in outcome.diagnostics if each.severity != "note"))
    text = "\n".join(remarks[:_MAX_REMARKS])
    if outcome.rejected:  # GCM's client never reads the answer
        _log.warning("%s: %s: %r", program_id, outcome, text)
    return otlp.accepted(request, signal, outcome.rejected, text)


def _program_of(context: Context) -> str:
    assert context.caller.program, "an evidence token is always for one program"
    return context.caller.program
