"""The server's own worker. It is a child process, so that its work never takes the GIL from a page."""

import gc
import logging
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from npi.model.diagnostics import NpiError
from npi.services.state.site import Site, open_site

RESTART_SECONDS = 2
_PROVEN_SECONDS = 10
"""After a worker has died, pages rely on the next one only once it has lived this long."""
_NICENESS = 3
"""Only a little: a starved worker would be slow to judge, and slow to release SQLite's write lock."""
_OBJECTS_BETWEEN_COLLECTIONS = 50_000

_log = logging.getLogger(__name__)


@contextmanager
def child_worker(site: Site) -> Iterator[None]:
    """Keeps one running while the block lasts."""
    stopping = threading.Event()
    supervisor = threading.Thread(target=_supervise, args=(site, stopping), daemon=True)
    site.worker_runs.set()
    supervisor.start()
    try:
        yield
    finally:
        stopping.set()
        supervisor.join()


def _supervise(site: Site, stopping: threading.Event) -> None:
    while not stopping.is_set():
        try:
            with _start(site) as child:
                seconds = 0.0
                while child.poll() is None and not stopping.wait(0.25):
                    if (seconds := seconds + 0.25) >= _PROVEN_SECONDS:
                        site.worker_runs.set()
                child.kill()
            fault = f"ended with status {child.returncode}"
        except OSError as error:
            fault = f"could not be started: {error}"
        site.worker_runs.clear()
        if not stopping.is_set():
            _log.warning("The worker %s. Starting it again.", fault)
            stopping.wait(RESTART_SECONDS)


def _start(site: Site) -> "subprocess.Popen[bytes]":
    environment = os.environ | {
        "NPI_DATABASE_URL": site.store.engine.url.render_as_string(hide_password=False),
        "PYTHONPATH": os.pathsep.join(sys.path),
    }
    command = [sys.executable, "-P", "-m", __name__, *(["--demo"] if site.demo else [])]
    return subprocess.Popen(command, env=environment, stdin=subprocess.PIPE)


def _exit_with_server() -> None:
    """Only the server holds the pipe's other end, so it closes even if the server is killed."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


def _main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the server too, which ends this process
    if hasattr(os, "nice"):
        with suppress(OSError):
            os.nice(_NICENESS)  # before any thread starts, since on Linux each has its own
    threading.Thread(target=_exit_with_server, daemon=True).start()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    from npi.worker.runner import run_worker

    try:
        site = open_site(os.environ["NPI_DATABASE_URL"], demo="--demo" in sys.argv)
        run_worker(site.operator_context(), site.demo)
    except NpiError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    _main()
