"""What app.py hands to Streamlit: its options, the routes beside the dashboard, and the start-up work."""

import ctypes
import gc
import platform
import threading
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, closing, suppress

from starlette.routing import Mount
from streamlit import config, net_util, runtime

from npi.api.application import account_application, api_application
from npi.api.downloads import watch_downloads
from npi.config import MAX_UPLOAD_BYTES, Settings
from npi.model.diagnostics import NpiError
from npi.services.figures.verdicts import page_snapshot
from npi.services.state.site import Site, current_site
from npi.services.state.transaction import visible_programs
from npi.worker.child import child_worker

# Set in code, as a config.toml is found only from the right folder.
_OPTIONS = {
    "browser.gatherUsageStats": False,
    "client.allowedOrigins": [],
    "client.showErrorDetails": "none",
    "client.showErrorLinks": False,
    "client.toolbarMode": "minimal",
    "runner.magicEnabled": False,
    "runner.postScriptGC": False,  # a full collection after every click is slow with a large plan in memory
    "server.baseUrlPath": "",
    "server.enableAgentApi": False,
    "server.fileWatcherType": "none",
    "server.headless": True,
    "server.maxUploadSize": MAX_UPLOAD_BYTES // 2**20,
}
_WARMING_STOP_SECONDS = 5
_OBJECTS_BETWEEN_COLLECTIONS = 50_000
"""A large plan is millions of objects with no cycles. Python's default of 700 rescans them too often."""
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8


def configure_streamlit(theme: Mapping[str, object]) -> None:
    proxied = {"server.corsAllowedOrigins": [url] if (url := Settings().public_url) else []}
    for key, value in {**_OPTIONS, **proxied, **theme}.items():
        config.set_option(key, value)
    # Streamlit asks an outside service for this host's address, and has no option to turn that off.
    net_util.get_external_ip = net_util.get_internal_ip = lambda: None  # type: ignore[assignment]


def mounts() -> list[Mount]:
    return [Mount("/api", api_application()), Mount("/account", account_application())]


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    _tune_glibc()
    watch_downloads(runtime.get_instance().media_file_mgr)
    site = current_site()
    with closing(site.store), child_worker(site):
        stopping = threading.Event()
        warming = threading.Thread(target=_warm_cache, args=(site, stopping), daemon=True)
        warming.start()
        yield
        # A thread that is in native code when Python exits can abort the process.
        stopping.set()
        warming.join(_WARMING_STOP_SECONDS)


def _warm_cache(site: Site, stopping: threading.Event) -> None:
    """Reads and schedules each program before the first visitor asks. That visitor is shown any error."""
    context = site.operator_context()
    with suppress(NpiError):
        for program in visible_programs(context):
            if stopping.is_set():
                return
            with suppress(NpiError):
                page_snapshot(context, program.id, site.worker_runs.is_set())


def _tune_glibc() -> None:
    """Keeps the server's memory from growing.

    Streamlit runs each click in a new thread. By default glibc spreads threads over many heaps, and each
    heap stays at its peak size. MALLOC_ARENA_MAX does the same, but only if set before Python starts.
    """
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_ARENA_MAX, 1)
        # A simulation's arrays go back to the system. A large plan's do not, since each edit needs as many.
        libc.mallopt(_M_MMAP_THRESHOLD, 4 * 2**20)
        libc.mallopt(_M_TRIM_THRESHOLD, 128 * 2**20)
