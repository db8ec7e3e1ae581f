"""Deliveries of evidence take turns, so that a fleet reporting at once cannot hold every worker thread."""

from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import anyio
from fastapi import HTTPException

from npi.api.errors import RETRY_AFTER

AT_ONCE = 2
"""For one program. One of them writes while the other waits for the store."""
WAIT_SECONDS = 5

_turns: defaultdict[str, anyio.Semaphore] = defaultdict(lambda: anyio.Semaphore(AT_ONCE))


@asynccontextmanager
async def turn_of(program_id: str) -> AsyncIterator[None]:
    turns = _turns[program_id]
    try:
        with anyio.fail_after(WAIT_SECONDS):
            await turns.acquire()
    except TimeoutError:
        text = "Other deliveries are ahead of this one. Nothing was changed. Try again shortly."
        raise HTTPException(503, text, RETRY_AFTER) from None
    try:
        yield
    finally:
        turns.release()
