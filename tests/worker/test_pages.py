"""An open page, in real Chromium, while a real worker falls behind and catches up."""

import os
import signal
import subprocess
from contextlib import contextmanager
from datetime import UTC, date, datetime, timedelta

from playwright.sync_api import expect

from npi.model.evidence.results import Result
from npi.model.plan.edits import TaskEdit
from npi.model.program.program import Program
from npi.services.auth.accounts import operator_context
from npi.services.evidence.ingest import ingest
from npi.services.figures.stored import MANY_RESULTS
from npi.services.plans.revisions import create_program
from npi.services.plans.task_edits import edit_tasks
from tests.dashboard.driving import Person
from tests.faults.contents import contents
from tests.services.decisions.atlas import NODES, SETTINGS, XID
from tests.support.browser import sign_in
from tests.worker.conftest import FIGURES, eventually


@contextmanager
def worker_paused(server):
    worker = int(subprocess.check_output(["pgrep", "-P", str(server.process.pid)]))
    os.kill(worker, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(worker, signal.SIGCONT)


def report(tpm, status, count):
    now = datetime.now(UTC)
    times = (now - timedelta(seconds=n) for n in range(count // len(NODES)))
    results = [Result(check="xid", node=node, status=status, time=time) for time in times for node in NODES]
    ingest(tpm, "atlas", "test", results, None)


def test_a_page_says_what_is_outdated_and_updates_itself_but_never_under_a_form(
    store, start_server, new_page
):
    tpm, tasks = operator_context(store, "tpm"), [{"id": "burnin", "phase": "pvt", "estimate": "5d"}]
    settings = SETTINGS | {"start": date.today(), "criteria": [XID | {"rework": "1d"}], "tasks": tasks}
    create_program(tpm, Program.model_validate(settings))
    report(tpm, "pass", MANY_RESULTS)
    server = start_server("serve")
    viewer, signer = (Person(new_page(), server.url) for _ in range(2))
    for person, name, address in ((viewer, "viewer", "overview"), (signer, "ads-lead", "sign-off")):
        sign_in(person.page, server, store, name)
        person.open(f"{address}?program=atlas")
    eventually(lambda: len(contents(store)["figure"]) == FIGURES + 1)
    p80 = viewer.main.locator(".npi-figures > div", has_text="P80")
    expect(p80).to_contain_text("Met in 80% of simulated runs")
    first = p80.locator("b").inner_text()
    typed = signer.main.get_by_role("textbox").locator("visible=true").first
    typed.press_sequentially("Half a senten")

    with worker_paused(server):
        report(tpm, "fail", len(NODES))
        edit_tasks(tpm, "atlas", 1, [TaskEdit(id="burnin", fields={"estimate": "50d"})])
        expect(p80).to_contain_text("s ago; updating")
        expect(p80).to_contain_text(first)
        expect(viewer.main).to_contain_text("Newer results are not judged yet")

    expect(viewer.main).to_contain_text("has failed")
    expect(viewer.main).not_to_contain_text("updating")
    expect(p80).not_to_contain_text(first)
    refresh = signer.page.get_by_role("button", name="Refresh")
    expect(refresh).to_be_visible()
    expect(typed).to_be_focused()
    expect(typed).to_have_value("Half a senten")
    expect(signer.main).not_to_contain_text("Failed")
    refresh.click()
    expect(signer.main).to_contain_text("Failed")
