"""The later gates: conditions, requests and exits."""

from datetime import date, timedelta

import pytest

from npi.api.editor.sheets import Flag, sheet_update
from npi.model.plan.edits import TaskEdit
from npi.services.decisions.approvals import NewCondition, approve
from npi.services.decisions.evidence import attest
from npi.services.decisions.exits import exit_gate
from npi.services.plans.baselines import set_baseline
from npi.services.plans.editor.session import edit_draft
from npi.services.plans.program_edits import edit_program, start_program
from npi.services.plans.task_edits import edit_tasks
from npi.services.state.snapshots import load_snapshot
from tests.api.test_editor_routes import applied
from tests.dashboard.reading import field, plain, press, text_of

ATLAS = {
    "id": "atlas",
    "start": "2027-03-01",
    "tpms": ["tpm"],
    "phases": ["dvt", "pvt", "mp"],
    "product_groups": [{"id": name, "signers": [f"{name}-lead"]} for name in ("ads", "feed")],
    "criteria": [{"id": name, "phase": name, "rule": {"kind": "attested"}} for name in ("dvt", "pvt")],
    "tasks": [{"id": name, "phase": name, "estimate": "2d", "servers": 1} for name in ("dvt", "pvt", "mp")],
}


@pytest.fixture
def tpm(demo):
    start_program(demo.persona_context("tpm"), ATLAS)
    return demo.persona_context("tpm")


@pytest.fixture
def leave(demo, tpm):
    """Takes the program through a gate. The conditions are the second group's."""

    def leave(phase, *conditions):
        attest(tpm, "atlas", phase, "https://reports.example")
        approve(demo.persona_context("ads-lead"), "atlas", phase, "ads")
        approve(demo.persona_context("feed-lead"), "atlas", phase, "feed", conditions=conditions)
        exit_gate(tpm, "atlas", phase)

    return leave


def captions(app):
    return " ".join(map(plain, app.caption))


def test_an_exit_counts_the_tasks_that_were_carried_into_its_phase(open_page, leave):
    leave("dvt")
    assert "2 unfinished tasks over to" in captions(open_page("review", program="atlas", view="exit"))
    leave("pvt")
    app = open_page("review", program="atlas", view="exit")
    assert "3 unfinished tasks" in captions(app)
    assert "next gate" not in captions(app)
    assert "3 unfinished tasks" in plain(press(app, "Record the MP exit").success[0])


def test_the_plan_shows_the_work_that_was_carried_over_as_unfinished(tpm, leave):
    leave("dvt")
    editing = edit_draft(tpm, "atlas")
    carried = applied([], sheet_update(editing, "pvt", None, None))[0]
    assert (carried["id"], carried["times"][5] & (Flag.DONE | Flag.CRITICAL)) == ("dvt", Flag.CRITICAL)


def test_a_commitment_to_an_exited_gate_is_neither_forecast_nor_asked_of_the_finish(open_page, tpm, leave):
    set_baseline(tpm, "atlas", date.today() + timedelta(days=400), phase_id="pvt")
    leave("dvt")
    leave("pvt")
    assert "PVT gate exited" in text_of(open_page("forecast", program="atlas", view="buffer"))
    by = open_page("forecast", program="atlas", view="servers-needed").date_input[0]
    assert (by.label, by.value) == (
        "Finish by",
        load_snapshot(tpm, "atlas").assessment.schedule.finish.date(),
    )


def test_a_date_in_the_address_that_no_plan_can_hold_gives_way_to_the_default(open_page, tpm):
    app = open_page("forecast", program="atlas", view="servers-needed", by="9999-12-31", run="1")
    assert app.date_input[0].value.year < 3000


def test_a_condition_that_blocks_a_gate_links_to_its_group(open_page, leave):
    leave("dvt", NewCondition("Fix the alerts", "on-call", date.today() + timedelta(days=9)))
    tables = [each.proto.body for each in open_page("review", program="atlas", view="exit").get("html")]
    assert any("sign-off?program=atlas&amp;group=feed&amp;gate=dvt" in each for each in tables)


@pytest.mark.parametrize(("gate", "offered"), [("dvt", True), ("pvt", False)])
def test_the_last_sign_off_gate_offers_no_conditions(open_page, tpm, gate, offered):
    app = open_page("sign-off", program="atlas", gate=gate, **{"as": "ads-lead"})
    assert any("conditions" in each.label for each in app.expander) == offered


def test_a_request_that_needs_two_people_does_not_say_that_one_will_do(open_page, tpm):
    groups = [{"id": name, "signers": [f"{name}-deputy"]} for name in ("ads", "feed")]
    edit_program(tpm, "atlas", 1, {"product_groups": groups})
    shown = captions(open_page("review", program="atlas", view="requests"))
    assert "Waits for ads-lead or an administrator" in shown
    assert "and for feed-lead or an administrator" in shown


def test_a_finished_program_has_no_forecast_and_no_p80(open_page, tpm, leave):
    edits = [TaskEdit(id=each["id"], fields={"percent_complete": 100}) for each in ATLAS["tasks"]]
    edit_tasks(tpm, "atlas", 1, edits)
    leave("dvt")
    leave("pvt")
    assert "P80" in text_of(open_page("overview", program="atlas"))
    exit_gate(tpm, "atlas", "mp")
    shown = text_of(open_page("overview", program="atlas"))
    assert ("All work is done" in shown, "P80" in shown) == (True, False)
    baseline = open_page("forecast", program="atlas", view="baseline")
    assert ("nothing left to commit to" in baseline.text[-1].value, len(baseline.date_input)) == (True, 0)


def test_revoking_the_last_attestation_leaves_the_one_before_it_in_force(open_page, tpm):
    attest(tpm, "atlas", "dvt", "https://reports.example/1", "It cracked", holds=False)
    attest(tpm, "atlas", "dvt", "https://reports.example/2")
    for state in ("failed", "missing"):
        app = open_page("criteria", program="atlas", criterion="dvt")
        field(app, "Why").set_value("The wrong unit was tested")
        next(each for each in app.button if "Revoke the attestation" in each.label).click().run()
        assert load_snapshot(tpm, "atlas").assessment.evaluation.verdicts["dvt"].state == state


@pytest.mark.parametrize("page", ["my-work", "sign-off"])
def test_a_page_asks_for_no_second_status(open_page, tpm, monkeypatch, page):
    monkeypatch.delattr("npi.services.decisions.inbox.current_snapshot")
    assert not open_page(page, program="atlas").error
