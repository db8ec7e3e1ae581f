"""The HTTP client of every source: no redirect, no proxy, and a bound on each reply."""

import ssl
import time
from collections.abc import Mapping
from typing import Any

import httpx2
import orjson

CONNECT_SECONDS = 10.0


class ReplyTooLarge(Exception):
    pass


def connect(url: str, headers: Mapping[str, str], timeout: float) -> httpx2.Client:
    return httpx2.Client(
        base_url=url,
        headers=dict(headers),
        timeout=httpx2.Timeout(timeout, connect=CONNECT_SECONDS),
        verify=ssl.create_default_context(),
        follow_redirects=False,
        trust_env=False,
    )


def read_json(response: httpx2.Response, max_bytes: int, max_seconds: float) -> Any:
    """None if it is not JSON, as from a proxy in front of the server."""
    body, deadline = bytearray(), time.monotonic() + max_seconds
    for piece in response.iter_bytes():
        body += piece
        if time.monotonic() > deadline:
            raise httpx2.ReadTimeout("The reply trickles")
        if len(body) > max_bytes:
            raise ReplyTooLarge(f"The reply is over {max_bytes >> 20} MB")
    try:
        return orjson.loads(body)
    except orjson.JSONDecodeError:
        return None
