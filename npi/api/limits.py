"""Limits on the size and rate of requests, and on concurrent ingests."""

import math
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager

import anyio
from fastapi import HTTPException, Request
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from throttled import MemoryStore, Throttled, per_min

from npi.api.bodies import too_large
from npi.api.errors import RETRY_AFTER, failure
from npi.api.otlp import is_otlp
from npi.config import MAX_UPLOAD_BYTES
from npi.store.locks import DELIVERY_WAIT_SECONDS

MAX_FORM_BYTES = 2**20
MAX_TRACKED_ADDRESSES = 100_000

_BODY_LIMIT = "npi.body_limit"
_NO_TURN = "Other deliveries are ahead of this one. Nothing was changed. Try again shortly."

MAX_CONCURRENT_INGESTS = 2
"""For one program. One of them writes while the other is parsed. The rest wait in order, with no thread."""
INGEST_WAIT_SECONDS = DELIVERY_WAIT_SECONDS

MAX_PAUSE_SECONDS = 0.25
"""The longest that evidence waits for one change, or at one step, so that many changes cannot starve it."""
_POLL_SECONDS = 0.005

_changes: dict[object, float] = {}
"""The other requests that change something and are being served, each with the end of its pause."""
_slots: defaultdict[str, anyio.Semaphore] = defaultdict(lambda: anyio.Semaphore(MAX_CONCURRENT_INGESTS))


def allow_upload(request: Request, max_bytes: int | None = None) -> None:
    request.scope[_BODY_LIMIT].bytes = max_bytes or MAX_UPLOAD_BYTES


def address_of(scope: Scope) -> str:
    return str(scope["client"][0]) if scope.get("client") else ""


def _delivers_evidence(request: Request) -> bool:
    return is_otlp(request) or (request.method == "POST" and request.scope["path"].endswith("/evidence"))


class BodyLimit:
    """Limits a body to MAX_FORM_BYTES until `allow_upload`, since FastAPI reads it before authenticating."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            receive = scope[_BODY_LIMIT] = _LimitedBody(receive, Headers(scope=scope))
        await self.app(scope, receive, send)


class _LimitedBody:
    def __init__(self, receive: Receive, headers: Headers) -> None:
        self.bytes = MAX_FORM_BYTES
        self._receive = receive
        self._declared = int(headers.get("content-length", 0))
        self._received = 0

    async def __call__(self) -> Message:
        if self._declared > self.bytes:
            raise too_large(self.bytes)
        message = await self._receive()
        self._received += len(message.get("body", b""))
        if self._received > self.bytes:
            raise too_large(self.bytes)
        return message


class RateLimit:
    """Each address has an allowance of one minute's requests, which refills steadily."""

    def __init__(self, app: ASGIApp, per_minute: int) -> None:
        self.app, self.per_minute = app, per_minute
        store = MemoryStore(options={"MAX_SIZE": MAX_TRACKED_ADDRESSES})
        self._limiter = Throttled(using="gcra", quota=per_min(per_minute), store=store)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        result = self._limiter.limit(address_of(scope) or "unknown")
        if result.limited:
            wait = max(1, math.ceil(result.state.retry_after))
            text = f"This address has sent over {self.per_minute} requests a minute. Retry in {wait} s."
            request = Request(scope)
            status = 503 if _delivers_evidence(request) else 429  # GCM's client drops its data on 429
            await failure(request, status, text, headers={"Retry-After": str(wait)})(scope, receive, send)
        else:
            await self.app(scope, receive, send)


class DeliveryQueue:
    """Routes and authenticates one delivery at a time, so that other requests do not wait behind a burst.

    A delivery leaves the queue when it begins to read its body, so a slow sender holds up nobody.
    Deliveries also pause while another change is served, since all threads share one interpreter.
    """

    def __init__(self, app: ASGIApp) -> None:
        self.app = app
        self._turn = anyio.Semaphore(1)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["method"] in ("GET", "HEAD"):
            await self.app(scope, receive, send)
        elif not _delivers_evidence(Request(scope)):
            await self._serve_first(scope, receive, send)
        elif await _acquired(self._turn):
            await self._serve(scope, receive, send)
        else:
            await failure(Request(scope), 503, _NO_TURN, headers=RETRY_AFTER)(scope, receive, send)

    async def _serve_first(self, scope: Scope, receive: Receive, send: Send) -> None:
        """The pause lasts from the end of its body to the start of its answer: a slow client adds none."""
        change = object()

        async def receive_and_pause() -> Message:
            message = await receive()
            if message["type"] == "http.request" and not message.get("more_body"):
                _changes.setdefault(change, anyio.current_time() + MAX_PAUSE_SECONDS)
            return message

        async def resume_and_send(message: Message) -> None:
            _changes.pop(change, None)
            await send(message)

        try:
            await self.app(scope, receive_and_pause, resume_and_send)
        finally:
            _changes.pop(change, None)

    async def _serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        with ExitStack() as turn:
            turn.callback(self._turn.release)

            async def receive_after_turn() -> Message:
                turn.close()
                return await receive()

            async def send_after_turn(message: Message) -> None:
                turn.close()
                await send(message)

            await _let_changes_pass()
            await self.app(scope, receive_after_turn, send_after_turn)


@asynccontextmanager
async def ingest_slot(program_id: str) -> AsyncIterator[None]:
    turns = _slots[program_id]
    if not await _acquired(turns):
        raise HTTPException(503, _NO_TURN, RETRY_AFTER)
    try:
        await _let_changes_pass()
        yield
    finally:
        turns.release()


async def _let_changes_pass() -> None:
    with anyio.move_on_after(MAX_PAUSE_SECONDS):
        while max(_changes.values(), default=0) > anyio.current_time():
            await anyio.sleep(_POLL_SECONDS)


async def _acquired(turns: anyio.Semaphore) -> bool:
    with anyio.move_on_after(INGEST_WAIT_SECONDS):
        await turns.acquire()
        return True
    return False
