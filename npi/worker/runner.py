"""Runs the jobs. Work is claimed with a lock that ends with its process, so there is no queue to lose."""

import logging
import sys
import threading
import time
from collections.abc import Hashable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NoReturn

from npi.model.diagnostics import NpiError
from npi.services.state.context import Context
from npi.worker.jobs import JOBS, Job, Work

RETRY_SECONDS = 10
_SWITCH_SECONDS = 0.0005
"""A query gives up the GIL at each row. At Python's 5 ms, a busy thread would slow it a hundredfold."""

_log = logging.getLogger(__name__)


def run_worker(context: Context, demo: bool = False) -> NoReturn:
    """Until the process ends. It needs no orderly stop, since each job's writes are transactions."""
    sys.setswitchinterval(_SWITCH_SECONDS)
    while True:
        with context.store.worker_turn() as ours:
            if ours:
                for job in (job for job in JOBS if job.in_demo or not demo):
                    threading.Thread(target=JobRunner(context, job).repeat, daemon=True).start()
                threading.Event().wait()
        time.sleep(1)


@dataclass
class _Progress:
    running: bool = False
    done_version: Hashable = None
    not_before: float = 0


class JobRunner:
    def __init__(self, context: Context, job: Job) -> None:
        self._context, self._job = context, job
        self._pool = ThreadPoolExecutor(job.threads, job.name)
        self._progress: dict[str, _Progress] = {}
        self._errors: dict[str, str] = {}

    def repeat(self) -> NoReturn:
        while True:
            self.start_due_work()
            time.sleep(self._job.every_seconds)

    def start_due_work(self) -> None:
        with self._logging_errors(self._job.name):
            for work in self._job.work(self._context):
                progress = self._progress.setdefault(work.name, _Progress())
                done = work.version is not None and work.version == progress.done_version
                if not (progress.running or done) and time.monotonic() >= progress.not_before:
                    progress.running = True
                    self._pool.submit(self._run, work, progress)

    def _run(self, work: Work, progress: _Progress) -> None:
        began, pause = time.thread_time(), float(RETRY_SECONDS)
        with self._logging_errors(work.name), self._context.store.claiming(work.name) as ours:
            if ours:
                work.run()
                progress.done_version = work.version
            pause = self._job.rest * (time.thread_time() - began)
        progress.not_before, progress.running = time.monotonic() + pause, False

    @contextmanager
    def _logging_errors(self, name: str) -> Iterator[None]:
        """An error that repeats is logged once."""
        try:
            yield
        except Exception as error:
            if self._errors.get(name) != str(error):
                _log.warning("%s failed: %s", name, error, exc_info=not isinstance(error, NpiError))
            self._errors[name] = str(error)
        else:
            self._errors.pop(name, None)
