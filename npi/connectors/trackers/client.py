"""GET requests to one tracker, with retries and limits. Each failure is an InputError."""

import time
from base64 import b64encode
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from functools import cache
from time import sleep
from typing import Any, TypeVar

import httpx2
from pydantic import TypeAdapter, ValidationError

from npi.config import ServerKind
from npi.connectors.allowlist import allowed_server
from npi.connectors.http import ReplyTooLarge, connect, read_json
from npi.connectors.pull import failure
from npi.model.diagnostics import InputError

TIMEOUT_SECONDS = 60.0
RETRY_PAUSES = (1.0, 3.0)
MAX_WAIT_SECONDS = 60
"""For one rate limit. A longer one fails the sync."""
MAX_REPLY_BYTES = 16 * 2**20
MAX_REQUESTS = 2_000
MAX_SYNC_SECONDS = 600.0
MAX_REDIRECTS = 3
UNCHANGED = "Nothing was changed, and the next sync tries again."
_OUTAGES = (500, 502, 503, 504)
_MAX_CAUSE_CHARACTERS = 300

_Shape = TypeVar("_Shape")
Query = Mapping[str, str | int | list[str]]


@dataclass(frozen=True)
class Reply:
    response: httpx2.Response
    body: Any

    @property
    def is_gone(self) -> bool:
        return self.response.status_code in (404, 410)


class TrackerClient:
    def __init__(self, http: httpx2.Client, kind: ServerKind, secrets: tuple[str, ...]) -> None:
        self._http, self._kind, self._secrets = http, kind, secrets
        self._requests, self._deadline = 0, time.monotonic() + MAX_SYNC_SECONDS

    @property
    def has_token(self) -> bool:
        return bool(self._secrets)

    def get(self, path: str, query: Query | None = None) -> Reply:
        """Follows redirects within the allowed address. The reply may still be a refusal."""
        reply = self._with_retries(path, query)
        for _ in range(MAX_REDIRECTS):
            if not reply.response.has_redirect_location:
                break
            reply = self._with_retries(self.linked(reply, reply.response.headers["Location"]), None)
        return reply

    def read(self, shape: type[_Shape], reply: Reply) -> _Shape:
        if reply.response.status_code != 200:
            raise self._refusal(reply)
        try:
            parsed: _Shape = _adapter(shape).validate_python(reply.body)  # type: ignore[arg-type]
        except ValidationError as error:
            place = ".".join(map(str, error.errors()[0]["loc"]))
            what = f"has no valid {place}" if place else "is not the JSON that was expected"
            message = f"The reply to {reply.response.url.path} {what}"
            raise self.failure("bad-reply", message, "Check the source's kind and url.") from None
        return parsed

    def linked(self, reply: Reply, address: str) -> str:
        """An address that a reply names. It is refused outside the allowed one, so the token stays there."""
        base = self._http.base_url
        with suppress(httpx2.InvalidURL, ValueError):
            url = reply.response.url.join(address)
            same_server = (url.scheme, url.netloc, url.userinfo) == (base.scheme, base.netloc, b"")
            if same_server and url.path.startswith(base.path) and ".." not in url.path.split("/"):
                return str(url)
        message = "The tracker leads to an address outside the allowed one, which npi does not follow"
        raise failure("not-allowed", message, "Check the token, and give the API's final address as url.")

    def failure(self, code: str, message: str, remedy: str) -> InputError:
        """For a message that quotes the server, which may quote the request."""
        for secret in self._secrets:
            message = message.replace(secret, "[token]")
        return failure(code, message[:_MAX_CAUSE_CHARACTERS], remedy)

    def _with_retries(self, path: str, query: Query | None) -> Reply:
        for pause in RETRY_PAUSES:
            try:
                reply = self._send(path, query)
            except _Unreachable:
                sleep(pause)
                continue
            if (wait := _seconds_to_wait(reply, pause)) is None or wait > MAX_WAIT_SECONDS:
                return reply
            sleep(wait)
        return self._send(path, query)

    def _send(self, path: str, query: Query | None) -> Reply:
        self._requests += 1
        if self._requests > MAX_REQUESTS or time.monotonic() > self._deadline:
            limit = f"{MAX_REQUESTS:,} requests or {MAX_SYNC_SECONDS / 60:g} minutes"
            raise failure("too-large", f"The sync takes over {limit}", "Narrow the source.")
        try:
            with self._http.stream("GET", path, params=query) as response:
                return Reply(response, read_json(response, MAX_REPLY_BYTES, TIMEOUT_SECONDS))
        except ReplyTooLarge as error:
            raise failure("too-large", str(error), UNCHANGED) from None
        except httpx2.HTTPError as error:
            late = isinstance(error, httpx2.TimeoutException)
            cause = "did not answer in time" if late else f"cannot be reached: {error}"
            found = self.failure("unreachable", f"The tracker {cause}", UNCHANGED)
            raise _Unreachable(*found.diagnostics) from None

    def _refusal(self, reply: Reply) -> InputError:
        status = reply.response.status_code
        message = f"The tracker answered {status}: {_cause(reply.body) or reply.response.reason_phrase}"
        if _is_rate_limited(reply):
            wait = _seconds_to_wait(reply, 0)
            remedy = f"It asks for a wait of {wait:,.0f} s. Sync less often, or narrow the source."
            return self.failure("rate-limited", message, remedy)
        if status in (401, 403):
            remedy = f"The operator gives a server its token in NPI_{self._kind.upper()}_URLS."
        elif status >= 500:
            remedy = UNCHANGED
        else:
            remedy = "Check the source's keys, and that its token may see the issues."
        return self.failure("tracker-error", message, remedy)


class _Unreachable(InputError):
    """The same request may succeed."""


@contextmanager
def open_tracker(kind: ServerKind, url: str, headers: Mapping[str, str]) -> Iterator[TrackerClient]:
    """A token of the form `account:secret` is sent by basic authentication, and any other as a bearer."""
    token, secrets = allowed_server(kind, url).token, list[str]()
    if token:
        scheme, sent = ("Basic", b64encode(token.encode()).decode()) if ":" in token else ("Bearer", token)
        headers = {**headers, "Authorization": f"{scheme} {sent}"}
        secrets = [sent, token.partition(":")[2] or token]
    with connect(url, headers, TIMEOUT_SECONDS) as http:
        yield TrackerClient(http, kind, tuple(secrets))


_adapter = cache(TypeAdapter)


def _is_rate_limited(reply: Reply) -> bool:
    """GitHub also says so with a 403."""
    status, headers = reply.response.status_code, reply.response.headers
    spent = "Retry-After" in headers or headers.get("X-RateLimit-Remaining") == "0"
    return status == 429 or (status == 403 and (spent or "rate limit" in _cause(reply.body)))


def _seconds_to_wait(reply: Reply, pause: float) -> float | None:
    """None if asking again would not help."""
    headers, limited = reply.response.headers, _is_rate_limited(reply)
    if not (limited or reply.response.status_code in _OUTAGES):
        return None
    with suppress(ValueError, OverflowError):
        if after := headers.get("Retry-After"):
            until = None if after.isdigit() else parsedate_to_datetime(after).timestamp()
            return float(after) if until is None else max(0, until - time.time())
        if headers.get("X-RateLimit-Remaining") == "0":
            return max(0, int(headers.get("X-RateLimit-Reset", "")) - time.time())
    return MAX_WAIT_SECONDS if limited else pause


def _cause(body: Any) -> str:
    """Jira gives `errorMessages`, and GitHub a `message`."""
    said = (body.get("errorMessages") or body.get("message") or "") if isinstance(body, dict) else ""
    return " ".join(map(str, said)) if isinstance(said, list) else str(said)
