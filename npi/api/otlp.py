"""The OTLP/HTTP protocol: content types, compression and responses."""

import gzip
import io
import zlib
from collections.abc import Mapping
from typing import Any

from fastapi import HTTPException, Request, Response
from google.protobuf.json_format import MessageToJson
from google.protobuf.message import Message
from google.rpc import code_pb2, status_pb2  # type: ignore[import-untyped]
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceResponse
from opentelemetry.proto.collector.metrics.v1.metrics_service_pb2 import ExportMetricsServiceResponse

from npi.api.bodies import BINARY, content_encoding, media_type, too_large
from npi.formats.evidence.otlp import Signal
from npi.services.evidence.validation import printable

PREFIX = "/otlp"
PROTOBUF, JSON = "application/x-protobuf", "application/json"
MAX_REQUEST_BYTES = 32 * 2**20
"""Both before and after decompression. A request is decoded whole; one from GCM is about 1 KiB."""

_CODES = {
    401: code_pb2.UNAUTHENTICATED,
    403: code_pb2.PERMISSION_DENIED,
    404: code_pb2.NOT_FOUND,
    405: code_pb2.UNIMPLEMENTED,
    409: code_pb2.FAILED_PRECONDITION,
    413: code_pb2.RESOURCE_EXHAUSTED,
    500: code_pb2.INTERNAL,
    503: code_pb2.UNAVAILABLE,
}


def _content(**properties: object) -> dict[str, Any]:
    """The OpenAPI description of a protobuf message in both encodings."""
    return {"content": {PROTOBUF: BINARY, JSON: {"schema": {"type": "object", "properties": properties}}}}


_TEXT = {"type": "string"}  # protobuf's JSON writes 64-bit counts as text too
_PARTIAL = dict.fromkeys(("rejectedLogRecords", "rejectedDataPoints", "errorMessage"), _TEXT)
_STATUS = _content(code={"type": "integer"}, message=_TEXT)
ROUTE_OPTIONS: dict[str, Any] = {
    "response_class": Response,
    "openapi_extra": {"requestBody": _content()},
    "responses": {
        200: {
            "description": "Stored, except for what `partial_success` counts.",
            **_content(partialSuccess={"type": "object", "properties": _PARTIAL}),
        },
        "4XX": {"description": "A google.rpc.Status. Nothing was stored.", **_STATUS},
        500: {"description": "A google.rpc.Status. The server's log says why.", **_STATUS},
        503: {"description": "A google.rpc.Status. Retry after `Retry-After`.", **_STATUS},
    },
}


def is_otlp(request: Request) -> bool:
    return str(request.scope["path"]).startswith(f"{request.scope.get('root_path', '')}{PREFIX}/")


def is_json(request: Request) -> bool:
    if media_type(request) not in (PROTOBUF, JSON):
        raise HTTPException(415, f"Send Content-Type: {PROTOBUF} or {JSON}.")
    return media_type(request) == JSON


def unpacked(request: Request, body: bytes) -> bytes:
    if content_encoding(request) == "identity":
        return body
    try:
        with gzip.open(io.BytesIO(body)) as stream:
            content = stream.read(MAX_REQUEST_BYTES + 1)
    except (OSError, EOFError, zlib.error):
        raise HTTPException(400, "The body is marked as gzip, but is not, or is cut off.") from None
    if len(content) > MAX_REQUEST_BYTES:
        raise too_large(MAX_REQUEST_BYTES)
    return content


def accepted(request: Request, signal: Signal, rejected: int, remarks: str) -> Response:
    """`partial_success` stays unset unless there is something to say."""
    answer = ExportLogsServiceResponse() if signal == "logs" else ExportMetricsServiceResponse()
    if remarks:
        counter = "rejected_log_records" if signal == "logs" else "rejected_data_points"
        setattr(answer.partial_success, counter, rejected)
        answer.partial_success.error_message = printable(remarks)
    return _response(request, answer, 200, None)


def refused(request: Request, status: int, text: str, headers: Mapping[str, str] | None) -> Response:
    code = _CODES.get(status, code_pb2.INVALID_ARGUMENT)
    return _response(request, status_pb2.Status(code=code, message=printable(text)), status, headers)


def _response(request: Request, message: Message, status: int, headers: Mapping[str, str] | None) -> Response:
    if media_type(request) == PROTOBUF:
        return Response(message.SerializeToString(), status, headers, PROTOBUF)
    return Response(MessageToJson(message, indent=None), status, headers, JSON)
