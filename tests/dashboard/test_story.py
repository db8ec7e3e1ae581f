"""A whole program, from an empty store to the DVT exit, in real Chromium and with no shell."""

import re
from datetime import UTC, date, datetime, timedelta

import numpy as np
from openpyxl import Workbook
from playwright.sync_api import expect

from tests.dashboard.driving import Person, PlanEditor

HOSTILE = "![x](http://example.invalid/x.png) <img src=//example.invalid/y> **b** :red[c] :smile: $a$"
HOSTILE += " a -> b -- c www.x.org a@x.org"


def excel_plan(path):
    book = Workbook()
    for row in (
        ("Atlas DVT plan",),
        (),
        ("ID", "Task Name", "Duration", "Predecessors", "Axis", "Phase"),
        (1, "Bring-up", "5 days", None, "Hardware", "DVT"),
        (2, "Burn-in", "10 days", "1", "Hardware", "DVT"),
        (3, HOSTILE, "3 days", "1", "Hardware", "DVT"),
    ):
        book.active.append(row)
    book.save(path)
    return path


def test_the_whole_story(start_server, new_page, npi, write, tmp_path):
    server = start_server("serve")
    tpm, ads, feed = (Person(new_page(), server.url) for _ in range(3))
    tpm.join(re.search(r"http\S+/invitation/\S+", server.output)[0], name="tpm")

    def gate():
        return next(each for each in npi("status", "atlas", "--json").json["gates"] if each["phase"] == "dvt")

    def upload_results(status, minutes_ago):
        ran = (datetime.now(UTC) - timedelta(minutes=minutes_ago)).isoformat()
        rows = f"time,check,status,node\n{ran},xid errors,pass,n01\n{ran},xid errors,{status},n02\n"
        tpm.go("Criteria", "Upload results")
        tpm.upload(write(f"{status}.csv", rows))
        tpm.press("Add the results")
        tpm.sees(re.compile(r"2 (results )?added|[Aa]dded 2"))

    tpm.open("set-up")
    tpm.type("Name", "Atlas")
    tpm.choose("It is now in", "DVT")
    tpm.press("Create the program")
    tpm.sees("Created")

    tpm.upload(excel_plan(tmp_path / "plan.xlsx"))
    tpm.sees("Read 3 tasks")
    tpm.press("Import it")
    tpm.sees("Saved as revision 2")

    tpm.view("Groups")
    for number, group in enumerate(("ads", "feed"), start=3):
        tpm.type("Id", group)
        tpm.type("Name", group.title())
        tpm.type("Signers", f"{group}-lead")
        tpm.press("Add the group")
        tpm.sees(f"Saved as revision {number}")

    tpm.view("People")
    for signer, name in ((ads, "ads-lead"), (feed, "feed-lead")):
        tpm.choose("Person", name)
        tpm.press("Make a one-time link")
        tpm.sees(re.compile(f"Send this to {name}".replace("-", ".?-.?")))
        signer.join(tpm.main.locator("code").inner_text())

    tpm.view("Criteria")
    tpm.choose("Criterion", "Add my own")
    for label, text in {
        "Check (required)": "xid errors",
        "Id": "xid",
        "Name": "Xid clean",
        "Rework": "5d",
    }.items():
        tpm.type(label, text)
    tpm.choose("Follows these tasks", "Burn-in")
    tpm.press("Save the criterion")
    tpm.sees("Saved as revision 5")

    before = gate()["forecast"]
    upload_results("fail", minutes_ago=60)
    after = gate()["forecast"]
    assert np.busday_count(before[:10], after[:10]) == 5
    tpm.go("Overview")
    tpm.sees("DVT is not ready")
    tpm.sees("n02")
    tpm.sees(f"{date.fromisoformat(after[:10]):%-d %b %Y}")

    tpm.open("long-poles?program=atlas&view=what-if&task=3&by=20d")
    tpm.sees(re.compile("\u2060?".join(map(re.escape, HOSTILE))))
    expect(tpm.main.locator("img, a[href*='x.org'], a[href*=invalid]")).to_have_count(0)

    tpm.go("Plan")
    plan = PlanEditor(tpm.page)
    expect(plan.cell(HOSTILE, "name")).to_have_text(HOSTILE)
    plan.type("Burn-in", "estimate", "12d")
    plan.says("2 working days later")
    plan.button("Save 1 change…").click()
    plan.button("Save").click()
    plan.says("Saved.")
    assert np.busday_count(after[:10], gate()["forecast"][:10]) == 2

    upload_results("pass", minutes_ago=30)
    ads.open("sign-off")
    ads.main.get_by_role("tab", name="Veto").click()
    ads.type("Why you veto", "Loss diverges")
    ads.press("Veto DVT for Ads")
    ads.sees("Ads has vetoed DVT")
    assert gate()["state"] == "blocked"
    ads.open("sign-off")
    ads.type("Why it no longer stands", "Fixed in the driver")
    ads.press("Lift our veto")
    ads.sees("Ads has not decided")
    for signer, group in ((ads, "Ads"), (feed, "Feed")):
        signer.open("sign-off")
        signer.press(f"Approve DVT for {group}")
        signer.sees(f"{group} has approved DVT")

    tpm.go("Review")
    tpm.main.get_by_role("button", name="Freeze").dblclick(delay=40)
    tpm.sees("Review 1:")
    tpm.settle()
    expect(tpm.main).not_to_contain_text("Review 2")
    with tpm.page.expect_download() as download:
        tpm.press("PDF")
    assert download.value.path().read_bytes().startswith(b"%PDF")

    tpm.view("Exit")
    tpm.sees("DVT is ready to exit")
    tpm.press("Record the DVT exit")
    tpm.sees("tpm recorded the DVT exit, carrying over 3 unfinished tasks")
    assert gate()["state"] == "exited"
    assert "Traceback" not in server.output


def test_the_demo_takes_a_click_on_a_bar_an_entry_in_the_table_and_a_decision(start_server, page):
    server = start_server("demo")
    person = Person(page, server.url)
    plan = PlanEditor(page)
    person.open("update?program=kestrel&show=open&search=reliability")
    person.sees("Sample: invented data")
    plan.bar("Reliability demonstration run").locator(".bar").click()
    plan.says("Why it has these dates")
    expect(page).to_have_url(re.compile("task=reliability"))
    plan.root.get_by_role("textbox", name="Time left").fill("22")
    plan.press("Enter")
    plan.says("4 working days later")
    plan.root.get_by_label("Search").fill("no such task")  # the entry outlasts another choice of rows
    plan.press("Control+s")
    plan.button("Save").click()
    plan.says("Saved.")

    person.open("sign-off?program=osprey&as=ads-lead")
    person.press("Approve PVT for Ads")
    person.go("Overview")
    person.sees("PVT is ready to exit")

    person.open("portfolio")
    expect(page.get_by_text("Page not found")).to_have_count(0)
