"""Who is shown which pages, and where the addresses of former pages lead."""

from datetime import date, timedelta
from urllib.parse import parse_qsl

import pytest
from streamlit.testing.v1 import AppTest

from npi.dashboard.main import PAGES, menu_of
from npi.dashboard.old_addresses import new_address
from npi.services.decisions.delegations import delegate
from npi.services.imports.loading import load
from tests.support.people import reading_of

LAB = """
id: lab
start: 2027-03-01
phases: [dvt]
axes: [{id: hardware, owners: [racks]}]
tpms: [planner]
viewers: [director]
suppliers: [vendor]
product_groups: [{id: ads, signers: [ads-signer]}]
tasks: [{id: a, phase: dvt, estimate: 1d, owner: builder}, {id: b, estimate: 1d, owner: ads-signer}]
"""


def test_the_menu_holds_the_pages_of_a_persons_role(demo):
    def menu(name):
        return {spec.path for spec in menu_of(demo.persona_context(name))} - {"my-work"}

    load(demo.persona_context("planner"), reading_of(LAB))
    delegate(demo.persona_context("ads-signer"), "lab", "ads", "deputy", ["dvt"], date.today() + timedelta(9))
    assert menu_of(demo.persona_context("planner")) == list(PAGES)
    assert menu("ads-signer") == menu("deputy") == {"overview", "criteria", "sign-off"}
    assert menu("builder") == {"overview", "plan", "bugs-and-risks"}
    assert menu("director") == {"portfolio", "overview", "forecast", "review"}
    assert {"plan", "criteria", "fleet"} < menu("racks") and "set-up" not in menu("racks")
    assert menu("stranger") == {"portfolio", "set-up"}
    assert menu("vendor") == set()


@pytest.mark.parametrize(
    ("old", "shows"),
    [
        ("long-poles?", "By owner and axis"),
        ("long-poles?view=cutting-plan&cut=50", "Cutting plan"),
        ("long-poles?view=what-if&task=pvt-racked&by=4d", "4 working days later"),
        ("long-poles?view=plan-checks", "They are advice"),
        ("buffer?", "Since the baseline of"),
        ("buffer?view=risk&gate=dvt", "What drives the spread"),
        ("buffer?view=padding", "outside the shared buffer"),
        ("servers?view=levelled-dates", "waits longest for servers"),
        ("servers?view=how-many", "levels the plan many times"),
    ],
)
def test_an_address_of_a_former_page_opens_its_view(open_page, old, shows):
    old_path, _, query = old.partition("?")
    path, address = new_address(old_path, dict(parse_qsl(query), program="kestrel"))
    app = open_page(path, **address)
    assert not app.toast
    assert shows in " ".join(each.value for each in (*app.subheader, *app.caption))


def test_the_browsers_back_undoes_a_click_at_once(open_page):
    app = open_page("fleet", program="kestrel")
    old, first = dict(app.query_params), app.get("button_group")[0].value
    app.get("button_group")[0].set_value("build-matrix").run()
    app.query_params = old
    assert app.run().get("button_group")[0].value == first != "build-matrix"


def test_a_poll_that_still_has_the_old_address_does_not_redraw_the_page(demo):
    def polls():
        from unittest.mock import Mock, patch

        import streamlit as st

        from npi.dashboard import updates

        fragments = []
        with (
            patch.object(st, "fragment", lambda **_: lambda poll: fragments.append(poll) or poll),
            patch.object(st, "rerun", lambda: st.text(st.query_params["view"])),
            patch.multiple(updates, has_changed=lambda *_: True, has_inputs=bool),
        ):
            st.query_params["view"] = "new"
            updates.keep_up_to_date(Mock(shown={"atlas": None}), may_rerun=True)
            for view in ("old", "new", "new"):
                st.query_params["view"] = view
                fragments[0]()

    assert [each.value for each in AppTest.from_function(polls, default_timeout=120).run().text] == ["new"]


def test_a_poll_with_a_controls_former_value_leaves_the_address_alone():
    def late_poll():
        from unittest.mock import patch

        import streamlit as st
        from streamlit.runtime.scriptrunner import get_script_run_ctx

        from npi.dashboard.query_params import _bound

        key, changed = _bound("gate", "pvt")
        st.session_state[key] = "dvt"
        with patch.object(get_script_run_ctx(), "fragment_ids_this_run", ["poll"]):
            changed()

    app = AppTest.from_function(late_poll, default_timeout=120).run()
    assert (list(app.exception), dict(app.query_params), app.session_state["address-gate"]) == ([], {}, "pvt")


def test_a_control_that_nobody_changed_leaves_the_address_alone():
    def late_poll():
        from npi.dashboard.query_params import _bound

        _, changed = _bound("use", "burn-in")
        changed()

    app = AppTest.from_function(late_poll, default_timeout=120).run()
    assert (list(app.exception), dict(app.query_params)) == ([], {})
