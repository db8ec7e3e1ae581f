"""A whole program, from one workbook to MP. Each Friday, every way of asking gives the expected answer."""

import html
import json
import re
import subprocess
import sys
from collections import Counter
from datetime import UTC, datetime

import pytest
from streamlit.testing.v1 import AppTest

from npi.model.formatting import format_date
from npi.services.notifications.channels import read_channels
from npi.services.notifications.sending import send_due
from npi.services.state import site as site_module
from npi.services.state.cache import clear_cache
from npi.services.week.work import work_in
from npi.worker.jobs import JOBS
from tests.dashboard.conftest import components_scanned_once, no_collection_after_each_run, page_script
from tests.rehearsal.rack import PEOPLE, Team, day
from tests.rehearsal.weeks import EXIT_DAYS, PLANNED_DAY, WEEKS, a_group_vetoes_and_the_server_restarts
from tests.services.notifications.conftest import mailbox, set_up, start_mail_server
from tests.support.people import person

__all__ = [
    "components_scanned_once",
    "mailbox",
    "no_collection_after_each_run",
    "set_up",
    "start_mail_server",
]


class Server(Team):
    """The team, with the site that serves it. A restart leaves nothing but the database."""

    def restart(self):
        self.store.close()
        clear_cache()
        url = self.store.engine.url.render_as_string(hide_password=False)
        self.store = site_module.open_site(url, demo=True).store

    def do_background_work(self):
        context = site_module.current_site().operator_context()
        for job in (each for each in JOBS if each.name != "other figures"):
            for work in job.work(context):
                work.run()

    def page(self, path, **address):
        app = AppTest.from_function(page_script, args=(path,), default_timeout=120)
        app.query_params.update(address | {"program": "rack", "as": "tpm"})
        app.run()
        assert not (app.exception or app.error)
        bodies = [each.proto.body for each in app.get("html")]
        return words(" ".join([*bodies, *(each.value.replace("\\", "") for each in app.markdown)]))


@pytest.fixture
def team(npi, api, store, clock, write, mailbox, set_up):
    mail = {"host": "127.0.0.1", "port": mailbox.port, "security": "none", "from": "npi@example.com"}
    set_up({"mail": mail | {"addresses": {name: f"{name}@example.com" for name in PEOPLE}}})
    team = Server(npi, api, store, clock, write)
    team.restart()
    yield team
    team.store.close()


def words(markup):
    text = re.sub(r"<style.*?</style>|<[^>]+>", " ", markup, flags=re.DOTALL)
    return " ".join(html.unescape(text).replace("\u2060", "").split())


def date_text(number):
    return format_date(day(number))


def outlook_text(outlook):
    return outlook.replace("_", " ")


def check_status(team, friday):
    status = team.npi("status", "rack", "--json").json
    assert team.ask("tpm", "GET", "/status").json() == status
    exited = {phase: (number, None) for phase, number in EXIT_DAYS.items() if phase not in friday.gates}
    assert {gate["phase"]: (gate["with_servers"], gate["outlook"]) for gate in status["gates"]} == {
        phase: (f"{day(number)}T17:00:00", outlook)
        for phase, (number, outlook) in (exited | friday.gates).items()
    }
    criteria = {each["id"]: each for each in status["criteria"]}
    assert {name: criteria[name]["state"] for name in friday.criteria} == friday.criteria
    assert {name: criteria[name]["silent_nodes"] for name in friday.silent} == friday.silent
    printed = words(team.npi("status", "rack").out).lower()
    for phase, (number, outlook) in friday.gates.items():
        assert re.search(rf"{phase} {outlook_text(outlook)} \D+ {date_text(number).lower()}", printed)


def check_new_process(team):
    """One that has never had anything in memory gives the same status."""
    script = (
        "import sys, time_machine; from npi.cli.main import main;"
        "time_machine.travel(float(sys.argv[1]), tick=False).start(); main(['status', 'rack', '--json'])"
    )
    printed = subprocess.check_output([sys.executable, "-c", script, str(datetime.now(UTC).timestamp())])
    assert json.loads(printed) == team.ask("tpm", "GET", "/status").json()


def causes_since(team, phase, since):
    options = {"since": str(since)} if since else {}
    diff = team.npi("diff", "rack", phase, "--json", *(["--since", since] if since else [])).json
    assert team.ask("tpm", "GET", "/diff", params=options | {"phase": phase}).json() == diff
    assert diff["slip_days"] == sum(each["days"] for each in diff["causes"])
    return diff["causes"]


def by_id_and_cause(causes):
    return {(each["id"], each["cause"]): each["days"] for each in causes}


def check_overview(team, friday, causes):
    page = team.page("overview")
    for phase, (number, outlook) in friday.gates.items():
        assert f"{outlook_text(outlook).capitalize()} {phase.upper()} {date_text(number)}" in page
    for cause in causes:
        assert f"{cause['days']:+g} {cause['name']}" in page
    assert friday.sentence in page


def check_mail(team, mailbox, friday, causes):
    draft = team.ask("tpm", "GET", "/weekly-mail").json()
    mail = {"subject": draft["subject"], "text": draft["text"], "to": ["ads-lead"]}
    team.ask("tpm", "POST", "/weekly-mail", json=mail)
    send_due(site_module.current_site().operator_context(), read_channels())
    (text,) = (each.get_content() for _, each in mailbox.mails if draft["subject"] in each["Subject"])
    for phase, (number, outlook) in friday.gates.items():
        assert f"- {phase.upper()}: {date_text(number)} ({outlook_text(outlook)}" in text
    assert re.findall(r"^- (.*), .*: ([+-]\d+) \(", text, re.MULTILINE) == [
        (cause["name"], f"{cause['days']:+g}") for cause in causes
    ]
    assert friday.sentence in text


def check_pack(team, phase, since, friday, causes):
    options = {"format": "html"} | ({"since": str(since)} if since else {})
    pack = words(team.ask("tpm", "GET", f"/gates/{phase}/pack", params=options).text)
    for name, (number, outlook) in friday.gates.items():
        assert f"{name.upper()} {outlook_text(outlook).capitalize()}: {date_text(number)}" in pack
    for cause in causes:
        assert re.search(rf"{re.escape(cause['name'])} .{{0,400}} {cause['days']:g}\b", pack)
    assert friday.sentence in pack


def check_shipped(team):
    """The missed commitment stays in view, and nobody is asked for updates."""
    outcome = f"reached on {date_text(59)}, 2 working days after the commitment of {date_text(57)}."
    overview, forecast = team.page("overview"), team.page("forecast")
    assert outcome in overview
    assert all(
        f"Exited {phase.upper()} {date_text(number)}" in overview for phase, number in EXIT_DAYS.items()
    )
    assert outcome in forecast
    assert "Veto by Ads" in forecast
    assert f"{date_text(57)}, missed" in team.page("portfolio")
    assert not work_in(person(team.store, "board-lead"), "rack").axes
    mail = team.ask("tpm", "GET", "/weekly-mail").json()["text"]
    assert not re.search("taken as on plan|No colour", mail)


def test_twelve_weeks_from_a_workbook_to_mp(team, mailbox):
    charged, frozen = Counter(), None
    for number, week in enumerate(WEEKS, 1):
        print(f"Week {number}: {week.__name__}")  # shown if it fails
        friday = week(team)
        team.on(5 * number, 17.5)
        team.report_progress()
        team.on(5 * number, 18)
        team.do_background_work()
        phase, since = next(iter(friday.gates), "mp"), day(5 * number - 5) if number > 1 else None
        check_status(team, friday)
        causes = causes_since(team, phase, since)
        assert by_id_and_cause(causes) == by_id_and_cause(causes_since(team, "mp", since)) == friday.causes
        check_overview(team, friday, causes)
        check_mail(team, mailbox, friday, causes)
        check_pack(team, phase, since, friday, causes)
        charged.update(friday.causes)
        if week is a_group_vetoes_and_the_server_restarts:
            check_new_process(team)
        if number == 11:
            (todo,) = work_in(person(team.store, "tpm"), "rack").todos
            assert todo.text == "MP is ready: record its exit. That would carry over 1 unfinished task."
        if number == 5:
            team.run("tpm", "review", "freeze", "rack", phase)
            frozen = team.ask("tpm", "GET", "/reviews/1/pack", params={"format": "html"}).text

    check_shipped(team)
    # No later week has changed what an earlier one was charged, or what a review said.
    assert sum(charged.values()) == EXIT_DAYS["mp"] - PLANNED_DAY
    assert by_id_and_cause(causes_since(team, "mp", day(1))) == dict(charged)
    assert team.ask("tpm", "GET", "/reviews/1/pack", params={"format": "html"}).text == frozen
    assert team.npi("audit", "rack").code == 0
