"""Bodies of requests and responses."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

import orjson
from fastapi import Depends, HTTPException, Request, Response
from pydantic import BaseModel, ConfigDict, Field, model_validator

from npi.formats.input_file import InputFile
from npi.model.dates import DateOrder
from npi.reports.schemas.base import to_json

BINARY = {"schema": {"type": "string", "format": "binary"}}
FILE_BODY: dict[str, Any] = {
    "requestBody": {"required": True, "content": {"application/octet-stream": BINARY}}
}
"""The OpenAPI description of a request body that is a file."""


class JsonBody(BaseModel):
    """The base class of request bodies. An unknown key is an error."""

    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _storable(cls, value: object) -> object:
        """Refuses values that Python's JSON reader accepts but that cannot be stored or printed."""
        try:
            orjson.dumps(value)
        except orjson.JSONEncodeError:
            raise ValueError(
                "It holds a broken \\u escape, a number over 64 bits or endless nesting."
            ) from None
        return value


class SheetQuery(JsonBody):
    """The query of a route whose body is a sheet."""

    filename: str = Field("upload", min_length=1, description="Names the file in messages.")
    reason: str = ""
    encoding: str | None = Field(
        None, description="The file's text encoding, such as cp1252, if it is misread."
    )
    date_order: DateOrder | None = Field(None, description="For a sheet whose dates are ambiguous.")

    def file(self, body: bytes) -> InputFile:
        return InputFile.of_bytes(self.filename, body, self.encoding)


async def _raw_body(request: Request) -> bytes:
    return await request.body()


RawBody = Annotated[bytes, Depends(_raw_body)]
"""Declare it after the caller: a body may be large only once its token is accepted."""


def media_type(request: Request) -> str:
    return request.headers.get("content-type", "").partition(";")[0].strip().lower()


def content_encoding(request: Request) -> Literal["identity", "gzip"]:
    match request.headers.get("content-encoding", "").strip().lower():
        case "" | "identity":
            return "identity"
        case "gzip" | "x-gzip":
            return "gzip"
    raise HTTPException(415, "Send the body as it is, or packed with gzip.", {"Accept-Encoding": "gzip"})


def too_large(limit: int) -> HTTPException:
    return HTTPException(413, f"The request is larger than {limit // 2**20} MiB. Send it in parts.")


def json_response(
    value: object, status_code: int = 200, headers: Mapping[str, str] | None = None
) -> Response:
    return Response(to_json(value), status_code, headers, "application/json")
