"""On a phone's screen, in real Chromium."""

from playwright.sync_api import expect

from npi.services.auth.accounts import operator_context, set_disabled
from npi.services.decisions.vetoes import veto
from tests.dashboard.driving import Person
from tests.support.browser import sign_in
from tests.support.people import add_result, load_program, person


def test_the_answer_to_each_click_is_in_view(store, start_server, page):
    load_program(store)
    add_result(store)
    server = start_server("serve")
    sign_in(page, server, store, "ads-lead")
    page.set_viewport_size({"width": 390, "height": 664})
    signer = Person(page, server.url)

    def answers(words):
        expect(page.get_by_test_id("stAlert").filter(has_text=words)).to_be_in_viewport(ratio=0.95)

    signer.open("sign-off?program=atlas")
    arrow, title = page.get_by_test_id("stExpandSidebarButton"), signer.main.get_by_role("heading", level=1)
    assert arrow.bounding_box()["y"] + arrow.bounding_box()["height"] <= title.bounding_box()["y"]

    veto(person(store, "ads-lead"), "atlas", "dvt", "ads", "Loss diverges")
    signer.press("Approve DVT for Ads")
    answers("was refused")
    signer.press("Lift our veto")
    answers("reason")
    signer.type("Why it no longer stands", "Mended")
    signer.press("Lift our veto")
    answers("lifted")

    signer.open("review?program=atlas")
    set_disabled(operator_context(store, None), "ads-lead", True)
    signer.sees("You are signed out")
