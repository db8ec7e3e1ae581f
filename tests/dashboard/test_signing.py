"""Deciding on a page that others' changes have overtaken, and what each role is offered."""

from datetime import UTC, date, datetime, timedelta

import pytest

from npi.model.evidence.results import Result
from npi.services.decisions.approvals import NewCondition, approve
from npi.services.decisions.evidence import attest
from npi.services.decisions.exits import exit_gate
from npi.services.decisions.vetoes import veto
from npi.services.decisions.waivers import request_waiver
from npi.services.evidence.ingest import ingest
from npi.services.plans.program_edits import edit_program, start_program
from npi.services.state.snapshots import load_snapshot
from tests.dashboard.reading import field, plain, press, text_of

SOON = date.today() + timedelta(days=9)
CRITERIA = [
    {"id": "leak", "phase": "dvt", "rule": {"kind": "attested"}},
    *({"id": name, "phase": "pvt", "rule": {"kind": "all_pass", "check": name}} for name in ("fan", "ecc")),
]
ATLAS = {
    "id": "atlas",
    "start": "2027-03-01",
    "tpms": ["tpm"],
    "viewers": ["viewer"],
    "nodes": "n[1-2]",
    "phases": ["dvt", "pvt"],
    "product_groups": [{"id": "ads", "signers": ["ads-lead", "ads-second"]}],
    "criteria": CRITERIA,
    "tasks": [{"id": "soak", "phase": "dvt", "estimate": "2d"}],
}


@pytest.fixture
def do(demo):
    start_program(demo.persona_context("tpm"), ATLAS)
    attest(demo.persona_context("tpm"), "atlas", "leak", "https://reports.example")
    return lambda name, service, *given, **named: service(
        demo.persona_context(name), "atlas", *given, **named
    )


@pytest.fixture
def page_of(open_page, do):
    return lambda name, path, **address: open_page(path, program="atlas", **address, **{"as": name})


def gate(do):
    return do("tpm", load_snapshot).assessment.gate("dvt")


def test_a_lift_is_refused_once_another_veto_has_come_and_each_shows_its_author(do, page_of):
    do("ads-lead", veto, "dvt", "ads", "Loss diverges")
    app = page_of("ads-lead", "sign-off")
    do("ads-second", veto, "dvt", "ads", "Too slow")
    field(app, "Why it no longer stands").set_value("Mended")
    assert "ads-second added a veto (Too slow)" in plain(press(app, "Lift our veto").error[0])
    signoff = gate(do).signoff("ads")
    assert signoff.reason == "Loss diverges (ads-lead); Too slow (ads-second)"
    assert all(f"By {name}" in text_of(app) for name in signoff.by.split(", "))
    assert press(app, "Lift our veto").success


@pytest.mark.parametrize(
    ("name", "path", "address", "label"),
    [
        ("tpm", "review", {"view": "exit"}, "Record the DVT exit"),
        ("ads-lead", "sign-off", {}, "Approve DVT for ads"),
    ],
)
def test_a_click_on_a_page_from_before_a_veto_says_that_it_was_refused(
    do, page_of, name, path, address, label
):
    do("ads-lead", approve, "dvt", "ads")
    app = page_of(name, path, **address)
    do("ads-second", veto, "dvt", "ads", "Too slow")
    assert f"“{label}” was refused" in plain(press(app, label).error[0])
    assert gate(do).state == "blocked"
    assert not app.run().error


@pytest.mark.parametrize(("name", "warned"), [("vewer", True), ("Viewer", False)])
def test_a_delegation_to_a_name_that_nobody_has_warns(page_of, name, warned):
    app = page_of("ads-lead", "sign-off")
    field(app, "Who decides for you").set_value(name)
    assert press(app, "Delegate").success
    assert ['Nobody has the name "vewer"' in plain(each) for each in app.warning] == [True] * warned


def test_the_flag_on_a_dropped_failure_is_on_the_pages_where_people_decide(do, page_of):
    do("tpm", attest, "leak", "https://reports.example", "It drips", holds=False)
    do("tpm", edit_program, 1, {"criteria": CRITERIA[1:]})
    for app in (page_of("ads-lead", "sign-off"), page_of("tpm", "review", view="exit")):
        assert "only since tpm dropped it" in plain(app.warning[0])
    assert "only since tpm dropped it" in text_of(page_of("viewer", "overview"))


def test_a_waiver_takes_a_limit_and_its_confirmer_sees_what_it_covers(do, page_of):
    rule = {"kind": "threshold", "metric": "bw", "unit": "GB/s", "at_least": 360}
    do("tpm", edit_program, 1, {"criteria": [*CRITERIA, {"id": "bw", "phase": "pvt", "rule": rule}]})
    do(
        "tpm",
        ingest,
        "bw",
        [Result(datetime.now(UTC) - timedelta(hours=1), metric="bw", value=355, node="n2")],
        None,
    )
    app = page_of("tpm", "criteria", criterion="bw")
    field(app, "Why it can be waived").set_value("Cable on order")
    field(app, "Limit").set_value("340")
    assert press(app, "Ask").success
    waiting = text_of(page_of("ads-lead", "criteria", criterion="bw"))
    assert "Requested  n2: at 355 GB/s, and down to 340 GB/s" in waiting


def test_another_criterion_clears_the_node_filter(page_of):
    app = page_of("tpm", "criteria", criterion="fan", node="n2", page="2")
    field(app, "Criterion").set_value("ecc").run()
    assert field(app, "Of this node").value == ""
    assert "page" not in app.query_params


@pytest.mark.parametrize(
    ("path", "address"),
    [
        *(("review", {"view": view}) for view in ("packs", "exit", "requests")),
        ("review", {"view": "exit", "gate": "dvt"}),
        ("sign-off", {}),
        ("forecast", {"view": "baseline"}),
        *(("criteria", {"criterion": name}) for name in ("leak", "fan")),
        ("criteria", {"view": "upload-results"}),
        ("plan", {"view": "history"}),
        *(("set-up", {"view": view}) for view in ("program", "export")),
    ],
)
def test_a_viewer_is_offered_no_button_that_would_be_refused(do, page_of, path, address):
    do("ads-lead", approve, "dvt", "ads", conditions=[NewCondition("Fix the alerts", "viewer", SOON)])
    do("tpm", exit_gate, "dvt")
    do("tpm", request_waiver, "fan", "Parts are late", SOON)
    app = page_of("viewer", path, **address)
    assert not app.error
    assert {each.label for each in app.button} <= {"A download failed? Show why", "Show the slides' titles"}
