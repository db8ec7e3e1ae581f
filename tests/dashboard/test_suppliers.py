"""A supplier's page, and the Deliveries tab."""

from datetime import date, timedelta

import pytest
from playwright.sync_api import expect

from npi.dashboard.main import PAGES
from npi.services.deliveries.views import list_deliveries
from npi.services.state.site import open_site
from tests.access.scene import HIDDEN_FROM_SUPPLIERS, PROGRAM
from tests.dashboard.driving import Person
from tests.dashboard.reading import field, plain, press, text_of
from tests.support.browser import sign_in
from tests.support.people import load_program, person


@pytest.fixture
def demo(store, database_url):
    """In place of the samples."""
    load_program(store, PROGRAM)
    site = open_site(database_url, demo=True)
    yield site
    site.store.close()


def test_every_page_shows_a_supplier_their_rows_and_nothing_else(open_page):
    for page in PAGES:
        app = open_page(
            page.path, program="atlas", view="deliveries", delivery="competitor", **{"as": "supplier"}
        )
        assert (plain(app.title[0]), "trays" in text_of(app)) == ("Your deliveries", True)
        shown = " ".join(str(each.proto) for each in app.main if hasattr(each, "proto"))
        assert not HIDDEN_FROM_SUPPLIERS.search(shown), page.path
        assert not app.get("download_button")


def test_a_tpm_adds_a_delivery_and_records_a_part_of_it(open_page):
    app = open_page("bugs-and-risks", view="deliveries")
    field(app, "Part").set_value("=Fans, 80 mm")
    field(app, "Quantity").set_value(40)
    field(app, "Needed by").set_value("Secret burn-in")
    assert "3 of 3 parts missing" in text_of(press(app, "Add it"))
    app = open_page("bugs-and-risks", view="deliveries", delivery="fans-80-mm")
    field(app, "In hand by now, of 40").set_value(10)
    assert plain(press(app, "Record the arrival").success[0]).startswith("=Fans, 80 mm: 10 of 40 are in hand")


def test_a_supplier_gives_a_new_date_on_a_phone(store, start_server, page):
    soon, later = (date.today() + timedelta(days=days) for days in (5, 12))
    load_program(store, PROGRAM.replace("2027-03-10", str(soon)))
    server = start_server("serve")
    sign_in(page, server, store, "supplier")
    page.set_viewport_size({"width": 390, "height": 664})
    supplier = Person(page, server.url)
    supplier.open("review?program=atlas")
    supplier.main.get_by_test_id("stDateInputField").get_by_role("spinbutton").first.click()
    page.keyboard.type(f"{later:%Y%m%d}")
    page.keyboard.press("Escape")
    supplier.type("Why, in a sentence", "Connector shortage")
    expect(page.get_by_role("button", name="Promise this date")).to_be_in_viewport(ratio=0.95)
    supplier.press("Promise this date")
    supplier.sees("is now promised for")
    assert not HIDDEN_FROM_SUPPLIERS.search(page.locator("body").text_content())
    row = next(
        each for each in list_deliveries(person(store, "tpm"), "atlas").deliveries if each.id == "trays"
    )
    assert (row.promised, row.promises[-1].by, row.sentence) == (later, "supplier", "Connector shortage")
