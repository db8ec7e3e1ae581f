"""Work that the server repeats while it runs."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from npi.model.diagnostics import NpiError
from npi.services.notifications.job import EVERY_SECONDS, notify_if_set_up
from npi.services.state.context import Context
from npi.services.state.site import current_site

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Job:
    """Every app process runs it, so it must claim its work in the store."""

    run: Callable[[Context], object]
    every_seconds: float


JOBS: tuple[Job, ...] = (Job(notify_if_set_up, EVERY_SECONDS),)


@contextmanager
def background_work() -> Iterator[None]:
    site, stopping = current_site(), threading.Event()
    for job in () if site.demo else JOBS:
        threading.Thread(target=_repeat, args=(job, site.operator_context(), stopping), daemon=True).start()
    try:
        yield
    finally:
        stopping.set()


def _repeat(job: Job, context: Context, stopping: threading.Event) -> None:
    while not stopping.is_set():
        try:
            job.run(context)
        except NpiError as error:
            _log.warning("%s: %s", job.run.__name__, error)
        except Exception:
            _log.exception("%s failed", job.run.__name__)
        stopping.wait(job.every_seconds)
