"""Asking one Prometheus server, with time-outs and retries."""

import ssl
import time
from typing import Any

import httpx2
import orjson

from npi.connectors.allowlist import Server
from npi.connectors.pull import failure
from npi.model.diagnostics import Diagnostic, InputError

TIMEOUT_SECONDS = 60.0
CONNECT_SECONDS = 10.0
RETRY_PAUSES = (1.0, 3.0)
MAX_REPLY_BYTES = 16 * 2**20
_WORTH_A_RETRY = (429, 500, 502, 503, 504)
_MAX_CAUSE_CHARACTERS = 300
_LATER = "Nothing is lost: the next sync goes on from here."


class RangeTooLarge(InputError):
    """A shorter range may succeed."""


class _Unavailable(InputError):
    """The same request may succeed."""


def connect(server: Server) -> httpx2.Client:
    return httpx2.Client(
        base_url=server.url,
        headers={"Authorization": f"Bearer {server.token}"} if server.token else {},
        timeout=httpx2.Timeout(TIMEOUT_SECONDS, connect=CONNECT_SECONDS),
        verify=ssl.create_default_context(),
        follow_redirects=False,
        trust_env=False,
    )


def query_range(client: httpx2.Client, query: str, times: range) -> Any:
    """The decoded reply, for those Unix times."""
    parameters = {"query": query, "start": str(times[0]), "end": str(times[-1]), "step": str(times.step)}
    parameters["partial_response"] = "false"  # Thanos would otherwise leave out a store that is down
    for pause in RETRY_PAUSES:
        try:
            return _ask(client, parameters)
        except _Unavailable:
            time.sleep(pause)
    return _ask(client, parameters)


def _ask(client: httpx2.Client, parameters: dict[str, str]) -> Any:
    try:
        with client.stream("GET", "api/v1/query_range", params=parameters) as response:
            reply = _decoded(_body(response))
    except httpx2.TimeoutException:
        raise _Unavailable(Diagnostic("unreachable", "The server did not answer in time", _LATER)) from None
    except httpx2.HTTPError as error:
        message = f"The server cannot be reached: {error}"
        raise _Unavailable(Diagnostic("unreachable", message, _LATER)) from None
    if not response.is_success:
        raise _refusal(response, reply)
    return reply


def _body(response: httpx2.Response) -> bytearray:
    body, deadline = bytearray(), time.monotonic() + TIMEOUT_SECONDS
    for piece in response.iter_bytes():
        body += piece
        if time.monotonic() > deadline:
            raise httpx2.ReadTimeout("The reply trickles")
        if len(body) > MAX_REPLY_BYTES:
            message = f"The reply is over {MAX_REPLY_BYTES >> 20} MB"
            raise RangeTooLarge(
                Diagnostic("too-large", message, "Narrow the query, or aggregate its series.")
            )
    return body


def _decoded(body: bytearray) -> Any:
    """A proxy in front of the server need not answer in JSON."""
    try:
        return orjson.loads(body)
    except orjson.JSONDecodeError:
        return None


def _refusal(response: httpx2.Response, reply: Any) -> InputError:
    status, code = response.status_code, "prometheus-error"
    cause = str(reply.get("error", "")) if isinstance(reply, dict) else ""
    message = f"The server answered {status}: {cause[:_MAX_CAUSE_CHARACTERS] or response.reason_phrase}"
    if "too many samples" in cause or "query timed out" in cause:
        return RangeTooLarge(Diagnostic(code, message, "Narrow the query."))
    if status in _WORTH_A_RETRY:
        return _Unavailable(Diagnostic(code, message, _LATER))
    if status in (401, 403):
        return failure(code, message, "The operator gives a server its token in NPI_PROMETHEUS_URLS.")
    if status < 400:
        return failure(code, message, "Redirects are not followed. Give the final address.")
    return failure(code, message, "Mend the query." if cause else "Check the address.")
