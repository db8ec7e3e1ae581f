"""Every view of every page, on each sample and on a program with nothing in it."""

import html
import re
import sqlite3
from contextlib import closing
from datetime import date, timedelta
from urllib.parse import parse_qsl

import pytest

from npi.dashboard.main import PAGES
from npi.model.formatting import format_date
from npi.model.plan.duration import Duration
from npi.model.plan.edits import TaskEdit
from npi.model.plan.scenarios import Scenario
from npi.reports.text.status import move_words
from npi.services.auth.accounts import operator_context
from npi.services.decisions.approvals import approve
from npi.services.decisions.evidence import attest
from npi.services.decisions.vetoes import veto
from npi.services.imports.loading import load
from npi.services.plans.baselines import set_baseline
from npi.services.plans.program_edits import edit_program, start_program
from npi.services.plans.scenarios import save_scenario
from npi.services.plans.task_edits import edit_tasks
from npi.services.reviews.diffs import past_week
from npi.services.state.snapshots import load_snapshot
from tests.dashboard.reading import field, html_of, plain, press, text_of
from tests.support.people import reading_of


def views_of(app):
    buttons = [each for each in app.get("button_group") if each.key == "address-view"]
    return [option.lower().replace(" ", "-").replace("\\", "") for each in buttons for option in each.options]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.path)
@pytest.mark.parametrize("program", ["kestrel", "osprey", "heron", "empty"])
def test_every_view_opens_without_an_error(open_page, demo, page, program):
    start_program(demo.persona_context("tpm"), {"id": "empty", "start": "2027-03-01", "tpms": ["tpm"]})
    first = open_page(page.path, program=program)
    others = [open_page(page.path, program=program, view=view) for view in views_of(first)[1:]]
    for app in (first, *others):
        assert [each.value for each in (*app.error, *app.toast)] == []
        assert len(app.main.children) > 2


def test_every_criterion_opens_with_its_verdict(open_page, demo):
    verdicts = load_snapshot(demo.persona_context("tpm"), "kestrel").assessment.evaluation.verdicts
    for name, verdict in verdicts.items():
        shown = text_of(open_page("criteria", program="kestrel", criterion=name))
        # The page says "the result" in place of a metric's key.
        summary = re.sub(r"^\w+_\w+ is ", "The result is ", verdict.summary)
        summary = re.sub(r"^No result for \w+_\w+", "No result", summary)
        assert [part for part in re.split("; f(?=irst-pass)", summary) if part not in shown] == [], name


def test_command_line_dashboard_and_report_say_the_same(open_page, demo, npi, tmp_path):
    def all_say(state, sentence):
        gate = next(g for g in npi("status", "osprey", "--json").json["gates"] if g["phase"] == "pvt")
        assert npi("report", "osprey", "pvt", "-o", tmp_path / "pack.html").code == 0
        forecast = format_date(
            load_snapshot(demo.persona_context("tpm"), "osprey").assessment.forecast("pvt").date
        )
        assert gate["state"] == state
        shown = text_of(open_page("overview", program="osprey"))
        for text in (npi("status", "osprey").out, shown, (tmp_path / "pack.html").read_text()):
            assert sentence in text
            assert forecast in text

    approve(demo.persona_context("ads-lead"), "osprey", "pvt", "ads")
    all_say("ready", "PVT is ready to exit.")
    veto(demo.persona_context("feed-lead"), "osprey", "pvt", "feed", "Tail latency doubles")
    all_say("blocked", "PVT is not ready: 1 blocker.")


def test_an_approval_is_refused_if_the_page_showed_something_else(open_page, demo):
    app = open_page("sign-off", program="osprey", **{"as": "ads-lead"})
    attest(
        demo.persona_context("silicon-lead"),
        "osprey",
        "b0-fixes",
        "https://reports.example/again",
        "It came back",
        holds=False,
    )
    assert "changed" in press(app, "Approve PVT for Ads").error[0].value


def test_only_a_signer_is_offered_the_decision(open_page):
    assert not open_page("sign-off", program="osprey", group="ads", **{"as": "feed-lead"}).button


def test_a_what_if_is_all_in_the_address(open_page):
    app = open_page("options", program="kestrel", view="what-if", task="pvt-racked", by="4d")
    assert "4 working days later" in app.subheader[0].value


def test_an_unknown_name_in_the_address_is_said_not_swallowed(open_page):
    assert "nowhere" in open_page("overview", program="kestrel", gate="nowhere").toast[0].value


def test_a_form_left_open_does_not_overwrite_what_someone_else_saved(open_page, demo):
    tpm = demo.persona_context("tpm")
    app = open_page("set-up", program="heron")
    edit_program(tpm, "heron", load_snapshot(tpm, "heron").revision, {"name": "Renamed"})
    field(app.run(), "Viewers").set_value("finance")
    assert not press(app, "Save").error
    program = load_snapshot(tpm, "heron").assessment.program
    assert (program.name, program.viewers) == ("Renamed", ("finance",))


def test_a_criterion_from_the_library_is_added_with_its_parameters(open_page, demo):
    app = open_page("set-up", program="heron", view="criteria", use="pair-bandwidth")
    assert not press(app, "Add the criterion").error
    assert (
        load_snapshot(demo.persona_context("tpm"), "heron")
        .assessment.program.criterion("pair-bandwidth")
        .source
    )


def test_scenarios_are_kept_compared_and_leave_the_plan_alone(open_page, demo):
    tpm = demo.persona_context("tpm")
    revision = load_snapshot(tpm, "kestrel").revision
    for name, days in (("Small slip", "2d"), ("Large slip", "9d")):
        save_scenario(tpm, "kestrel", name, Scenario(late={"pvt-racked": days}))
    shown = text_of(open_page("options", program="kestrel", view="scenarios"))
    assert "2 working days later" in shown
    assert "9 working days later" in shown
    assert load_snapshot(tpm, "kestrel").revision == revision


def test_a_gate_with_nothing_behind_it_is_not_green(open_page, demo):
    start_program(demo.persona_context("tpm"), {"id": "empty", "start": "2027-03-01", "tpms": ["tpm"]})
    shown = text_of(open_page("overview", program="empty"))
    assert "no criterion judges it" in shown
    assert "✔" not in shown and "On track" not in shown
    assert "✔" not in text_of(open_page("review", program="empty"))


def test_the_overview_and_the_weekly_status_tell_of_the_same_week(open_page, demo):
    week = past_week(demo.persona_context("tpm"), "kestrel")
    app = open_page("overview", program="kestrel")
    assert app.subheader[-1].value == f"What changed since {format_date(week.before.moment)}"
    assert move_words(week.account.days) in app.markdown[-1].value


def test_the_overview_tells_of_any_period_by_name_and_without_bookkeeping(open_page):
    week, whole = (open_page("overview", program="kestrel", since=since) for since in ("week", "start"))
    attested = 'attested that "Shock and vibration report accepted"'
    assert (attested in text_of(week), "started early" in text_of(whole)) == (False, True)
    assert "stored revision" not in text_of(week) + text_of(whole)
    signing = text_of(open_page("sign-off", program="kestrel"))
    assert attested in signing and '"slow-gpus"' not in signing


def test_the_overview_says_when_it_cuts_a_list(open_page, demo):
    tpm = demo.persona_context("tpm")
    criteria = [{"id": "seen", "phase": "dvt", "rule": {"kind": "attested"}}]
    start_program(tpm, {"id": "busy", "start": "2027-03-01", "tpms": ["tpm"], "criteria": criteria})
    for number in range(13):
        attest(tpm, "busy", "seen", f"https://reports.example/{number}", "")
    assert "This shows 12 of 13" in open_page("overview", program="busy").caption[-1].value


def test_a_buffer_behind_an_open_ended_forecast_is_not_called_unused(open_page, demo):
    tpm = demo.persona_context("tpm")
    settings = {"id": "ahead", "start": "2030-03-04", "phases": ["dvt"], "tpms": ["tpm"]}
    groups, task = [{"id": "ads", "signers": ["tpm"]}], {"id": "soak", "estimate": "20d", "phase": "dvt"}
    start_program(tpm, settings | {"product_groups": groups, "tasks": [task]})
    set_baseline(tpm, "ahead")
    edit_tasks(tpm, "ahead", 1, [TaskEdit(id="soak", fields={"estimate": "10d"})])
    assert "Buffer used: Not known" not in text_of(open_page("portfolio"))
    veto(tpm, "ahead", "dvt", "ads", "Too slow, and nobody knows why")
    assert "Buffer used: Not known" in text_of(open_page("portfolio"))


def test_a_commitment_to_the_finish_stands_beside_the_forecast_of_the_finish(open_page, demo):
    tpm = demo.persona_context("tpm")
    tasks = [{"id": "loose", "estimate": "5d"}]
    start_program(tpm, {"id": "plain", "start": "2027-03-01", "tpms": ["tpm"], "tasks": tasks})
    set_baseline(tpm, "plain")
    edit_tasks(tpm, "plain", 1, [TaskEdit(id="new", action="add", fields={"estimate": "1d", "phase": "dvt"})])
    shown = text_of(open_page("overview", program="plain"))
    assert "Finish commitment" in shown
    assert "Finish forecast" in shown


def test_a_signer_is_told_beforehand_what_an_approval_waits_for(open_page):
    app = open_page("sign-off", program="kestrel", **{"as": "ads-lead"})
    assert "An approval must wait for: No Xid errors after burn-in, Fabric links" in text_of(app)
    assert [each.label for each in app.button if each.disabled] == ["Approve DVT for Ads"]


def test_production_before_the_suppliers_ga_is_not_a_negative_number(open_page, demo):
    settings = {"id": "early", "start": "2030-03-04", "supplier_ga": "2030-03-18", "tpms": ["tpm"]}
    tasks = [{"id": "ramp", "phase": "pvt", "estimate": "5d"}]  # ends on Friday 8 March
    start_program(demo.persona_context("tpm"), settings | {"tasks": tasks})
    assert "10 days early" in text_of(open_page("overview", program="early"))


def test_a_damaged_program_hides_no_other_from_the_portfolio(open_page, demo, tmp_path):
    with closing(sqlite3.connect(tmp_path / "npi.db")) as database, database:
        database.execute("UPDATE ledger_entry SET actor = 'x' WHERE program_id = 'heron' AND number = 2")
    app = open_page("portfolio")
    assert "heron" in app.error[0].value
    assert "Kestrel" in text_of(app)


def test_the_overview_says_what_a_pending_group_has_yet_to_do(open_page):
    assert "Ads has not signed off" in text_of(open_page("overview", program="osprey"))


def test_a_step_of_the_cutting_plan_says_what_to_cut_to_and_opens_as_a_what_if(open_page):
    app = open_page("options", program="kestrel", view="long-poles")
    assert "cut to " in text_of(app)
    assert not re.search(r"\d\.(?!5\D)\d", text_of(app)), "lengths are whole or half days"
    address = re.search(r'href="./options\?([^"]*steps=2[^"]*)"', html_of(app))[1]
    tried = open_page("options", **dict(parse_qsl(html.unescape(address))))
    assert text_of(tried).count(" left") >= 2
    assert "earlier" in plain(tried.subheader[0])


@pytest.mark.parametrize(
    "address",
    [
        {"suppose": "waive", "criterion": "xid-clean"},
        {"suppose": "rework", "criterion": "xid-clean", "left": "1d"},
        {"suppose": "lift", "veto": "genai:dvt"},
    ],
    ids=lambda address: address["suppose"],
)
def test_a_failure_or_a_veto_can_be_supposed_away(open_page, address):
    app = open_page("options", program="kestrel", view="what-if", **address)
    assert "PVT gate" in plain(app.subheader[0])
    assert any("If <a " in each.proto.body for each in app.get("html"))


def test_supposed_servers_keep_the_later_deliveries(open_page):
    app = open_page("options", program="kestrel", view="what-if", suppose="servers", count="128")
    assert "320 servers from" in text_of(app)
    assert "later" not in plain(app.subheader[0])


def test_playbook_findings_link_to_what_they_name(open_page):
    app = open_page("options", program="heron", view="plan-health")
    assert any('href="./plan?program=heron&amp;task=' in each.proto.body for each in app.get("html"))


def test_pages_lead_with_the_date_that_the_servers_allow(open_page, demo):
    tpm = operator_context(demo.store, "tpm")
    start = date.today() + timedelta(weeks=4)

    def supplied(count):
        servers = f"[{{from: {start}, count: {count}}}]" if count else "[]"
        tasks = ", ".join(
            f"{{id: {name}, phase: pvt, estimate: 20d, servers: 16}}" for name in ("soak", "heat")
        )
        text = f"id: lab\nstart: {start}\nphases: [pvt]\ntpms: [tpm]\nservers: {servers}\ntasks: [{tasks}]"
        load(tpm, reading_of(text))

    supplied(0)
    set_baseline(tpm, "lab", Duration(15))
    assert "State it." in text_of(open_page("forecast", program="lab", view="servers"))
    supplied(16)
    shown = text_of(open_page("overview", program="lab"))
    assert ("Chance of meeting it: 0%" in shown, "Off track" in shown) == (True, True)
    assert re.search(r"lab\W+Off track\s+Next: PVT", text_of(open_page("portfolio")))
    assert "Waiting for servers costs the PVT gate 20 working days. With 32 servers from" in shown
    supplied(12)
    shown = text_of(open_page("overview", program="lab"))
    assert '"soak" needs 16 servers, but there are never more than 12' in shown
    assert ("No date" in shown, "Green" in shown) == (True, False)
    for view in ("servers", "p80", "baseline"):
        assert "no date" in text_of(open_page("forecast", program="lab", view=view))
