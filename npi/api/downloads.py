"""Records which session each download belongs to. Streamlit alone would serve it to anyone with the URL."""

import threading
from collections.abc import Callable
from typing import Any

import streamlit as st
from cachetools import LRUCache

from npi.services.state.site import SESSION_COOKIE

DOWNLOADS = "/media/"
MAX_REMEMBERED = 100_000

_offered: LRUCache[tuple[str, str | None], bool] = LRUCache(MAX_REMEMBERED)
_owner_of_deferred: LRUCache[str, str | None] = LRUCache(MAX_REMEMBERED)
_lock = threading.Lock()


def was_offered(path: str, cookie: str | None) -> bool:
    with _lock:
        return (path, cookie) in _offered


def watch_downloads(files: Any) -> None:
    """Wraps Streamlit's internal media file manager, since no public hook gives a download's URL.

    If a later Streamlit bypasses these wrappers, downloads are refused, not exposed.
    """
    add, add_deferred, execute_deferred = files.add, files.add_deferred, files.execute_deferred

    def run_deferred(file_id: str) -> str:
        with _lock:
            cookie = _owner_of_deferred.get(file_id)
        return _offer(execute_deferred(file_id), cookie)

    files.add = _recording(add, _offer)
    files.add_deferred = _recording(add_deferred, _defer)
    files.execute_deferred = run_deferred


def _recording(method: Callable[..., str], record: Callable[[str, str | None], str]) -> Callable[..., str]:
    return lambda *given, **named: record(method(*given, **named), st.context.cookies.get(SESSION_COOKIE))


def _offer(path: str, cookie: str | None) -> str:
    with _lock:
        _offered[path, cookie] = True
    return path


def _defer(file_id: str, cookie: str | None) -> str:
    with _lock:
        _owner_of_deferred[file_id] = cookie
    return file_id
