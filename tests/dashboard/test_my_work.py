"""My work, from a bug's arrival to the weekly mail."""

import re
from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect

from npi.formats.input_file import InputFile
from npi.model.formatting import format_date
from npi.services.bugs.imports import import_bugs
from npi.services.decisions.waivers import request_waiver
from tests.dashboard.driving import Person
from tests.dashboard.reading import plain, press, text_of
from tests.services.notifications.conftest import mailbox, set_up, start_mail_server
from tests.support.browser import WAIT_MS, sign_in
from tests.support.people import load_program, person

__all__ = ["mailbox", "set_up", "start_mail_server"]

TODAY = datetime.now(UTC).date()
FIX_BY = TODAY + timedelta(days=28 - TODAY.weekday())
PROGRAM = f"""
id: atlas
name: Atlas
start: {TODAY}
phases: [dvt]
axes: [{{id: hardware, owners: [hardware-owner]}}]
tpms: [tpm]
viewers: [viewer]
criteria: [dvt-bugs-closed]
tasks: [{{id: rack, name: Rack, axis: hardware, phase: dvt, estimate: 5d, owner: board-lead}}]
"""
SENTENCE = "The retimer needs a new board"


def take_bugs(store, *rows):
    text = "\n".join(["id,title,severity,status,owner,fix_by", *rows])
    import_bugs(person(store, "tpm"), "atlas", InputFile.of_bytes("bugs.csv", text.encode()))


def test_a_bugs_new_date_takes_three_taps_and_its_sentence_reaches_the_mail(
    store, start_server, browser, page, mailbox, set_up
):
    smtp = {"host": "127.0.0.1", "port": mailbox.port, "security": "none", "from": "npi@example.com"}
    set_up({"mail": smtp | {"addresses": {"viewer": "viewer@example.com"}}})
    load_program(store, PROGRAM)
    take_bugs(store, "HW-0,Rattles,P1,Closed,,")
    server = start_server("serve")
    sign_in(page, server, store, "tpm")
    tpm = Person(page, server.url)
    tpm.open("overview")
    tpm.sees("DVT is ready to exit")
    take_bugs(store, "HW-0,Rattles,P1,Closed,,", f"HW-1,Link drops,P1,Open,board-lead,{FIX_BY}")
    tpm.sees(f"DVT is not ready: 1 blocker. Forecast: {format_date(FIX_BY)}")

    later = FIX_BY + timedelta(days=7)
    with browser.new_context(viewport={"width": 390, "height": 664}, is_mobile=True, has_touch=True) as touch:
        touch.set_default_timeout(WAIT_MS)
        sign_in(phone := touch.new_page(), server, store, "board-lead")
        owner = Person(phone, server.url)
        owner.open("my-work")
        phone.evaluate("window.taps = 0; addEventListener('touchend', () => taps++, true)")

        def tap(control):
            expect(control.first).to_be_in_viewport(ratio=0.95)
            control.first.tap()

        tap(phone.get_by_placeholder("Why, in a sentence"))
        phone.keyboard.type(SENTENCE)
        tap(phone.get_by_role("button", name="Will finish on"))
        tap(phone.get_by_role("button", name=f"Mon {later.day} {later:%b}"))
        owner.sees(f"HW-1 Link drops: will finish on {format_date(later)}.")
        assert phone.evaluate("[taps, document.documentElement.scrollWidth]") == [3, 390]
        owner.settle()

    tpm.open("review?view=compare")
    expect(tpm.main.get_by_role("row").filter(has_text="HW-1 Link drops").first).to_contain_text(SENTENCE)
    tpm.open("update?view=not-updated")
    expect(tpm.main.get_by_role("button", name="Ask for updates")).to_be_visible()
    tpm.view("Weekly mail")
    text = tpm.main.get_by_role("textbox", name="Mail", exact=True)
    expect(text).to_have_value(re.compile(SENTENCE))
    tpm.type("Mail", f"A hard week.\n{text.input_value()}")
    tpm.view("Mine")
    tpm.view("Weekly mail")
    tpm.press("Send it")
    tpm.sees("Mail is on its way to viewer.")
    for _ in range(WAIT_MS // 100):
        if mailbox.mails:
            break
        page.wait_for_timeout(100)
    ((addresses, mail),) = mailbox.mails
    assert (addresses, mail.get_content()[:12]) == (["viewer@example.com"], "A hard week.")
    assert f"(board-lead: {SENTENCE})" in mail.get_content()


def test_a_colour_and_a_request_are_answered_in_place(open_page, demo):
    load_program(demo.store, PROGRAM.replace("hardware-owner", "atlas-owner"))
    take_bugs(demo.store, "HW-1,<b>Hangs</b>,P1,Open,atlas-owner,")
    request_waiver(person(demo.store, "tpm"), "atlas", "dvt-bugs-closed", "Rare", FIX_BY)
    app = open_page("my-work", **{"as": "atlas-owner"})
    assert "HW-1 <b>Hangs</b>" in text_of(app)
    app.radio[0].set_value("green")
    app.text_area[0].set_value("All is well.")
    assert "Green, says atlas-owner" in text_of(press(app, "Save the colour"))
    assert "Computed:" in text_of(app)
    assert "confirmed a waiver of" in plain(press(app, "Confirm").success[0])
