"""Nodes posting results to real servers: under an approval, all at once, and steadily."""

import argparse
import asyncio
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import median
from typing import Any
from uuid import uuid4

from playwright.async_api import async_playwright

from benchmarks.dashboard_site import CHROMIUM_FLAGS, session_cookie
from benchmarks.timing import against, milliseconds, print_markdown
from npi.model.evidence.results import Result
from npi.model.program.program import Program
from npi.services.auth.tokens import create_token
from npi.services.decisions.approvals import approve
from npi.services.evidence.ingest import ingest
from npi.services.plans.revisions import create_program
from npi.services.state.context import Caller, Context
from npi.services.state.site import SESSION_COOKIE
from npi.store.database import Store

TIMEOUT_SECONDS = 180
REPEATS = 31
POLL_SECONDS = 0.25
FAILURE_EVERY_SECONDS = 20
CRITERIA = {
    "healthy": {"kind": "all_pass", "check": "health", "max_age": "7d"},
    "reliable": {"kind": "pass_rate", "check": "burn-in", "at_least": "99%", "window": "7d"},
}


@dataclass
class Fleet:
    """A new program whose criteria are met, and the servers that receive its results."""

    store: Store
    ports: Sequence[int]
    nodes: int
    in_window: int

    def __post_init__(self) -> None:
        self.id = f"fleet-{uuid4().hex[:8]}"
        settings = {
            "id": self.id,
            "start": "2026-01-05",
            "phases": ["dvt"],
            "tpms": ["tpm"],
            "nodes": f"n[0-{self.nodes - 1}]",
            "product_groups": [{"id": group, "signers": [f"{group}-lead"]} for group in ("ads", "feed")],
            "criteria": [{"id": name, "phase": "dvt", "rule": rule} for name, rule in CRITERIA.items()],
        }
        create_program(self._acting("tpm"), Program.model_validate(settings))
        ingest(self._acting("tpm"), self.id, "history", self._history(), None)
        self._reporter = create_token(self._acting("tpm"), ["evidence"], self.id).secret
        self._signer = create_token(self._acting("feed-lead"), ["read", "decide"], self.id).secret

    def approve(self) -> None:
        approve(self._acting("ads-lead"), self.id, "dvt", "ads")

    async def post(self, node: int, status: str = "pass") -> bool:
        """Whether it was stored. Nothing is sent twice."""
        result = {
            "time": datetime.now(UTC).isoformat(),
            "check": "health",
            "status": status,
            "node": f"n{node}",
        }
        port = self.ports[node % len(self.ports)]
        try:
            return (await self._request(port, "POST", "evidence", self._reporter, result))[0] == 201
        except (OSError, TimeoutError):
            return False

    async def timed_post(self, node: int) -> float:
        began = time.perf_counter()
        if not await self.post(node):
            raise SystemExit("An idle server did not store a result.")
        return time.perf_counter() - began

    async def timed_veto(self) -> float:
        began, terms = time.perf_counter(), {"group": "feed", "reason": f"Loss diverges in run {uuid4()}"}
        code, answer = await self._request(self.ports[0], "POST", "gates/dvt/veto", self._signer, terms)
        if code != 201:
            raise SystemExit(f"A veto got {code}: {answer!r}")
        return time.perf_counter() - began

    async def wait_until(self, state: str) -> None:
        async with asyncio.timeout(TIMEOUT_SECONDS):
            while True:
                _, answer = await self._request(self.ports[0], "GET", "status", self._signer)
                if any((c["id"], c["state"]) == ("healthy", state) for c in json.loads(answer)["criteria"]):
                    return
                await asyncio.sleep(POLL_SECONDS)

    def _acting(self, name: str) -> Context:
        return Context(self.store, Caller("cli", name, operator=True))

    def _history(self) -> Iterator[Result]:
        now, count = datetime.now(UTC), max(self.in_window, self.nodes)
        for node in range(self.nodes):
            yield Result(now, "health", "pass", node=f"n{node}")
        for number in range(count):
            ran = now - timedelta(days=6) * (1 - number / count)
            yield Result(ran, "burn-in", "pass", node=f"n{number % self.nodes}")

    async def _request(
        self, port: int, method: str, path: str, token: str, value: Any = None
    ) -> tuple[int, bytes]:
        """On a new connection, like curl. An HTTP library would take more CPU than the server does."""
        body = f"{json.dumps(value)}\n" if value else ""
        head = (
            f"{method} /api/programs/{self.id}/{path} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n"
            f"Authorization: Bearer {token}\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
        )
        async with asyncio.timeout(TIMEOUT_SECONDS):
            reader, writer = await asyncio.open_connection("127.0.0.1", port)
            with closing(writer):
                writer.write(f"{head}\r\n\r\n{body}".encode())
                answer = await reader.read()
        if not answer:
            raise ConnectionResetError
        return int(answer[9:12]), answer.partition(b"\r\n\r\n")[2]


async def under_approval(fleet: Fleet, unapproved: Fleet) -> list[object]:
    """The two take turns, so that other load slows both alike."""
    fleet.approve()
    pairs = [(await fleet.timed_post(0), await unapproved.timed_post(0)) for _ in range(REPEATS)]
    approved, without = map(median, zip(*pairs, strict=True))
    return [
        f"one result under an approval, {fleet.in_window:,} in the window",
        f"{milliseconds(approved)}; {milliseconds(without)} with no approval",
        against(approved / without, at_most=1.5),
    ]


async def burst(fleet: Fleet) -> list[object]:
    """Vetoes follow one another for as long as the burst lasts. The first is sent right behind it."""
    fleet.approve()
    for node in range(len(fleet.ports)):
        await fleet.timed_post(node)
    idle = median([await fleet.timed_veto() for _ in range(REPEATS)])
    began, posts = time.perf_counter(), asyncio.gather(*map(fleet.post, range(fleet.nodes)))
    vetoes: list[float] = []
    while not (vetoes and posts.done()):
        await asyncio.sleep(POLL_SECONDS if vetoes else 0)
        vetoes.append(await fleet.timed_veto())
    stored = sum(await posts)
    return [
        f"{fleet.nodes:,} nodes at once",
        f"{stored:,} stored in {time.perf_counter() - began:.1f} s; a veto {milliseconds(idle)} when idle, "
        f"{milliseconds(median(vetoes))} (median of {len(vetoes)}), {milliseconds(max(vetoes))} (slowest)",
        f"all stored: {_met(stored == fleet.nodes)}; slowest veto {against(max(vetoes) / idle, at_most=10)}",
    ]


async def steady_on_a_page(fleet: Fleet, seconds: int) -> list[object]:
    """The Criteria page stays open in Chromium, and nobody clicks."""
    url = f"http://127.0.0.1:{fleet.ports[0]}"
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=CHROMIUM_FLAGS
        )
        page = await browser.new_page()
        cookie = session_cookie(fleet.store, "tpm")
        await page.context.add_cookies([{"name": SESSION_COOKIE, "value": cookie, "url": url}])
        await page.goto(f"{url}/criteria?program={fleet.id}")

        async def shows(state: str) -> None:
            chip = page.locator("tr", has_text="healthy").locator(".npi-chip", has_text=state)
            await chip.wait_for(timeout=TIMEOUT_SECONDS * 1000)

        return await steady(fleet, seconds, shows, "on an open page")


async def steady(
    fleet: Fleet, seconds: int, shows: Callable[[str], Awaitable[None]], where: str
) -> list[object]:
    """Node 0 fails and recovers now and then. Every other node passes once a minute."""
    fleet.approve()
    await shows("met")
    began, posts = time.perf_counter(), []

    async def delay(node: int, due: float) -> float | None:
        return time.perf_counter() - due if await fleet.post(node) else None

    async def failure_delays() -> list[float]:
        delays = []
        for _ in range(max(1, seconds // FAILURE_EVERY_SECONDS - 1)):
            await asyncio.sleep(min(FAILURE_EVERY_SECONDS, seconds / 2))
            failed = time.perf_counter()
            await fleet.post(0, "fail")
            await shows("failed")
            delays.append(time.perf_counter() - failed)
            await fleet.post(0)
            await shows("met")
            await asyncio.to_thread(fleet.approve)
            if time.perf_counter() - began > seconds - FAILURE_EVERY_SECONDS:
                break
        return delays

    failures = asyncio.create_task(failure_delays())
    for number in range(fleet.nodes * seconds // 60):
        due = began + number * 60 / fleet.nodes
        await asyncio.sleep(due - time.perf_counter())
        posts.append(asyncio.create_task(delay(1 + number % (fleet.nodes - 1), due)))
    waits = [each for each in await asyncio.gather(*posts) if each is not None]
    shown, at_end = await failures, median(waits[-max(1, len(waits) // 20) :])
    return [
        f"{fleet.nodes:,} nodes, each once a minute, for {seconds} s, {fleet.in_window:,} in the window",
        f"{len(waits):,} of {len(posts):,} stored; answered in {milliseconds(median(waits))} (median), "
        f"{milliseconds(max(waits))} (slowest), {milliseconds(at_end)} (last twentieth); "
        f"a failure shows {where} in {max(shown):.1f} s (slowest of {len(shown)})",
        f"no backlog: {_met(len(waits) == len(posts) and at_end < 1)}; within 5 s: {_met(max(shown) <= 5)}",
    ]


def _met(target: bool) -> str:
    return "met" if target else "MISSED"


@contextmanager
def server(url: str) -> Iterator[int]:
    """Its port, on loopback."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("NPI_")}
    environment["NPI_DATABASE_URL"] = url
    command = [sys.executable, "-u", "-m", "npi", "serve", "--port", "0"]
    with tempfile.TemporaryDirectory() as folder, (log := Path(folder, "log")).open("w") as output:
        process = subprocess.Popen(command, env=environment, stdout=output, stderr=output)
        try:
            yield _port(process, log)
        finally:
            process.kill()
            process.wait()


def _port(process: "subprocess.Popen[bytes]", log: Path) -> int:
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        if found := re.search(r"npi is at http://\S+:(\d+)", log.read_text()):
            return int(found[1])
        time.sleep(POLL_SECONDS)
    raise SystemExit(f"The server did not start:\n{log.read_text()}")


def measure(url: str, processes: int, given: argparse.Namespace) -> Iterator[list[object]]:
    with closing(Store(url)) as store, ExitStack() as servers:
        ports = [servers.enter_context(server(url)) for _ in range(processes)]
        yield asyncio.run(burst(Fleet(store, ports, given.burst, 0)))
        yield asyncio.run(under_approval(*(Fleet(store, ports, given.nodes, given.window) for _ in range(2))))
        if given.seconds:
            fleet, watched = (Fleet(store, ports, given.nodes, given.steady_window) for _ in range(2))
            yield asyncio.run(steady(fleet, given.seconds, fleet.wait_until, "through the API"))
            yield asyncio.run(steady_on_a_page(watched, given.seconds))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--window", type=int, default=1_000_000, help="results in the approved window")
    parser.add_argument("--burst", type=int, default=200, help="nodes that post at once")
    parser.add_argument("--nodes", type=int, default=2000, help="nodes that post steadily")
    parser.add_argument(
        "--seconds",
        type=int,
        default=600,
        help="how long they do, for the API and again for a page; 0 skips it",
    )
    parser.add_argument("--steady-window", type=int, default=100_000, help="results in the window meanwhile")
    parser.add_argument("--postgresql", metavar="URL", help="a database to fill and use, instead of SQLite")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        url, processes = (given.postgresql, 2) if given.postgresql else (f"sqlite:///{folder}/npi.db", 1)
        where = "PostgreSQL, two server processes" if given.postgresql else "SQLite, one server process"
        title = f"Receiving results: {where} ({os.cpu_count()} cores; elapsed time)"
        print_markdown(title, ["Work", "Measured", "Target"], measure(url, processes, given))


if __name__ == "__main__":
    main()
