"""The Review page's packs and comparisons."""

from npi.services.reviews.packs import frozen_pack
from tests.dashboard.driving import Person
from tests.reports.reading_back import text_of
from tests.reports.reviewed import PROGRAM, Atlas
from tests.support.browser import sign_in


def press(app, label):
    return next(button for button in app.button if button.label.startswith(label)).click().run()


def test_a_frozen_review_becomes_the_start_of_the_comparison(open_page):
    packs = press(open_page("review", program="heron", **{"as": "tpm"}), "Freeze")
    assert "is frozen" in packs.success[0].value
    compared = open_page("review", program="heron", view="compare")
    assert any("Since review" in each.value and "has not moved" in each.value for each in compared.markdown)
    assert "DVT is not ready" in compared.code[0].value


def test_only_a_tpm_is_offered_freeze(open_page):
    app = open_page("review", program="kestrel", **{"as": "ads-lead"})
    assert not any(button.label.startswith("Freeze") for button in app.button)


def test_a_comparison_that_runs_backwards_says_so(open_page):
    app = open_page("review", program="kestrel", view="compare", since="date", date="2900-01-01")
    assert "is after the end" in app.error[0].value


def test_a_pack_downloads_and_one_that_cannot_says_why(store, start_server, page):
    undrawable = PROGRAM["tasks"][0] | {"name": "\U00030000"}  # a letter that no common font has
    atlas = Atlas(store, tasks=[undrawable])
    server = start_server("serve")
    sign_in(page, server, store, "tpm")
    tpm = Person(page, server.url)
    tpm.open("review?program=atlas")
    page.get_by_label("Your recommendation").fill("Add a night shift")
    page.get_by_role("button", name="Critical path").click()
    tpm.press("Show the slides' titles")
    tpm.sees("DVT has not moved")
    with page.expect_download() as download:
        tpm.press("Excel")
    for words in ("DVT is not ready", "Add a night shift", "in the workbook: Critical path."):
        assert words in text_of(".xlsx", download.value.path().read_bytes())
    tpm.press("PDF")
    tpm.sees("Failed to generate")
    tpm.press("Show why")
    tpm.sees("no installed font has")
    tpm.view("Compare")
    tpm.sees("Weekly status")
    tpm.view("Packs")
    tpm.press("Freeze")
    tpm.sees("Review 1 is frozen")
    assert frozen_pack(*atlas.here, 1).summary.statements[1].text == "Add a night shift"
