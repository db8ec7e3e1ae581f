"""A real `npi serve` on a copy of a kept store, and people who look at it in Chromium."""

import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import httpx2
from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.dashboard_stores import NODES, TPM, Size, kept_store
from benchmarks.evidence import CHECKS
from npi.dashboard.main import PAGES
from npi.model.plan.edits import TaskEdit
from npi.services.auth.account_store import write_accounts
from npi.services.auth.accounts import operator_context
from npi.services.auth.sessions import open_session
from npi.services.auth.tokens import create_token
from npi.services.figures.catalog import OTHER_FIGURES, OVERVIEW_FIGURES
from npi.services.figures.stored import program_changes
from npi.services.plans.task_edits import edit_tasks
from npi.services.state.site import SESSION_COOKIE
from npi.services.state.transaction import read_program
from npi.store.database import Store
from npi.store.identity import find_account

TEAM = (TPM, "ads-lead", "feed-lead", "genai-lead", "video-lead", "speech-lead", "tooling-lead", "fleet-lead")
TEAM_OF_TEN = (*TEAM, TPM, TPM)
"""They have a role in the sample and in the large programs."""
_PATIENCE_SECONDS = 300
CHROMIUM_FLAGS = ("--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")

# Timed inside the page, from the click to the frame after the last chart and table is drawn.
_TIMER = """
const all = (selector) => [...document.querySelectorAll(selector)];
const shown = (selector) => all(selector).filter((element) => element.checkVisibility());
const says = (element, title) => element.innerText.replaceAll("\\u2060", "").includes(title);
const frame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
window.painted = (title) =>
    all("h1").some((heading) => says(heading, title)) &&
    all("[data-test-script-state=notRunning]").length > 0 &&
    shown("[data-stale=true], [data-testid=stSkeleton]").length == 0 &&
    (title != "Plan" || shown(".npi-plan[aria-busy=false] .line").length > 0) &&
    shown("[data-testid=stPlotlyChart]").every((chart) => chart.querySelector(".main-svg")) &&
    shown("[data-testid=stDataFrame]").every((table) => table.querySelector("canvas"));
window.visit = async (title, patience) => {
    const began = performance.now(), seconds = () => (performance.now() - began) / 1000;
    all("[data-testid=stSidebarNavLink]").find((link) => says(link, title)).click();
    while (!painted(title)) {
        if (seconds() > patience) throw Error(`${title} was not painted`);
        await new Promise((done) => setTimeout(done, 15));
    }
    await frame();
    const [fault] = all("[data-testid=stAlertContentError], [data-testid=stException]");
    if (fault) throw Error(`${title}: ${fault.innerText}`);
    return seconds();
};
"""


@dataclass
class Server:
    size: Size
    store: Store
    url: str
    pid: int
    chance: random.Random = field(default_factory=lambda: random.Random(1))

    def __post_init__(self) -> None:
        self._token = create_token(operator_context(self.store, None), ["evidence"], self.size.program).secret

    def megabytes(self) -> float:
        """Resident memory, of the server and its worker."""
        listed = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid=,rss="]).splitlines()
        processes = (tuple(map(int, line.split())) for line in listed)
        return sum(size for pid, parent, size in processes if self.pid in (pid, parent)) / 1024

    def wait_for_figures(self) -> None:
        """Until the worker has stored them all, as it has on a site that has run before."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        names = {figure.name for figure in (*OVERVIEW_FIGURES, *OTHER_FIGURES)}
        context = operator_context(self.store, None)
        while not all(names <= stored for _, stored in program_changes(context).values()):
            if time.monotonic() > deadline:
                raise SystemExit("The worker stored no figures.")
            time.sleep(0.5)

    def send_results(self, nodes: int) -> int:
        """Every check on that many nodes, over HTTP. One in 500 fails. Returns how many were added."""
        rows = (
            {"time": time.time(), "node": f"n{node:04}", "check": check, "status": self._outcome()}
            for node in self.chance.sample(range(NODES), nodes)
            for check in CHECKS
        )
        answer = httpx2.post(
            f"{self.url}/api/programs/{self.size.program}/evidence?filename=feed.jsonl&strict=true",
            content="\n".join(map(json.dumps, rows)),
            headers={"Authorization": f"Bearer {self._token}"},
            timeout=_PATIENCE_SECONDS,
            trust_env=False,
        )
        return int(answer.raise_for_status().json()["added"])

    def _outcome(self) -> str:
        return "fail" if self.chance.random() < 0.002 else "pass"

    def edit_a_task(self) -> None:
        """From this process, as the command line would."""
        context = operator_context(self.store, TPM)
        with read_program(context, self.size.program) as records:
            revision, tasks = records.revised.revision, records.program.tasks
        task = self.chance.choice([task for task in tasks if task.estimate and not task.actual_start])
        edit = TaskEdit(id=task.id, fields={"estimate": f"{task.estimate.amount + 1:g}d"})  # type: ignore[union-attr]
        edit_tasks(context, self.size.program, revision, [edit])


def session_cookie(store: Store, name: str) -> str:
    with write_accounts(operator_context(store, None)) as book:
        return open_session(book, find_account(book.session, name) or book.add(name))


class Viewer:
    def __init__(self, browser: Browser, server: Server, name: str) -> None:
        secret = session_cookie(server.store, name)
        context = browser.new_context(viewport={"width": 1440, "height": 900})
        context.set_default_timeout(_PATIENCE_SECONDS * 1000)
        context.add_cookies([{"name": SESSION_COOKIE, "value": secret, "url": server.url}])
        context.add_init_script(_TIMER)
        self._page: Page = context.new_page()
        self._home = f"{server.url}/set-up?program={server.size.program}"
        self.come_back()
        menu = self._page.get_by_test_id("stSidebarNavLink").all_text_contents()
        self.titles = [page.title for page in PAGES if any(page.title in link for link in menu)]
        """The pages that its role's menu has."""

    def come_back(self) -> None:
        """As a new session, on the menu's last page."""
        self._page.goto(self._home)
        self._page.wait_for_function("painted('Set-up')")

    def click(self, title: str) -> None:
        """On another page in the menu. It returns at once."""
        self._page.evaluate("given => { window.timed = visit(...given) }", [title, _PATIENCE_SECONDS])

    def seconds(self) -> float:
        """From the last click until its page is painted."""
        return float(self._page.evaluate("window.timed"))

    def visit(self, title: str) -> float:
        self.click(title)
        return self.seconds()

    def leave(self) -> None:
        self._page.context.close()


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        found = shutil.which("chromium")  # or else Playwright's own
        with closing(playwright.chromium.launch(executable_path=found, args=CHROMIUM_FLAGS)) as browser:
            yield browser


@contextmanager
def serving(stores: Path, size: Size) -> Iterator[Server]:
    """Just restarted: an earlier server on the same store was killed once its worker had caught up."""
    with tempfile.TemporaryDirectory(prefix="npi-benchmark-") as folder:
        url = f"sqlite:///{shutil.copy(kept_store(stores, size), folder)}"
        with _started(url, size) as earlier:
            earlier.wait_for_figures()
        with _started(url, size) as server:
            yield server


@contextmanager
def _started(url: str, size: Size) -> Iterator[Server]:
    command = [sys.executable, "-m", "npi", "serve", "--port", "0"]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("NPI_")}
    environment["NPI_DATABASE_URL"] = url
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            address = _address(process)
            with closing(Store(url)) as store:
                yield Server(size, store, address, process.pid)
        finally:
            process.kill()


def _address(process: "subprocess.Popen[str]") -> str:
    for line in process.stdout or ():
        if found := re.match(r"npi is at (\S+)", line):
            return found[1]
    raise SystemExit("The server did not start.")
