"""A progress bar for long work."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

import streamlit as st

from npi.schedule.progress import Progress

_SECONDS_BETWEEN_PAINTS = 0.4


@contextmanager
def progress_bar(doing: str) -> Iterator[Progress]:
    """Quick work shows none."""
    slot, painted = st.empty(), monotonic()

    def report(done: int, total: int) -> None:
        nonlocal painted
        if monotonic() - painted > _SECONDS_BETWEEN_PAINTS:
            painted = monotonic()
            slot.progress(min(1.0, done / max(total, 1)), doing)

    try:
        yield report
    finally:
        slot.empty()
