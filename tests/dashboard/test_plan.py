"""The Plan page. What its commands do is tested in tests/services/plans/test_editor.py."""

import re
from datetime import date, timedelta
from urllib.parse import parse_qsl

import pytest
from playwright.sync_api import expect

from npi.dashboard.old_addresses import new_address
from npi.model.plan.edits import TaskEdit
from npi.services.plans.task_edits import edit_tasks
from npi.services.state.snapshots import load_snapshot
from tests.dashboard.driving import Person, PlanEditor
from tests.support.browser import sign_in
from tests.support.people import load_program, person

MARKUP = "<img src=//example.invalid/y onerror=alert(1)> <b>b</b> **c** &amp;"
START = date.today() + timedelta(days=14 - date.today().weekday())
PROGRAM = f"""
id: atlas
start: {START}
phases: [dvt]
tpms: [tpm, second-tpm]
tasks:
  - {{id: rack, name: Rack, phase: dvt, estimate: 5d}}
  - {{id: lab, name: Lab, phase: dvt, estimate: 1d}}
"""


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("schedule?program=p&gate=", "show=critical&program=p&gate="),
        ("schedule?task=a&as=tpm", "task=a&as=tpm"),
        ("schedule?view=by-axis-and-phase&phase=&open=dvt:fleet", "order=phase&show=open"),
        ("schedule?view=by-axis-and-phase&phase=*&axis=fleet", "order=phase&show=all&axis=fleet"),
        ("schedule?view=search&search=rack&page=2", "order=start&show=all&search=rack"),
        ("update?show=mine", "columns=progress&show=mine"),
        ("update?view=add-or-edit-a-task&task=a", "task=a"),
        ("update?view=not-updated", "view=not-updated"),
        ("update?view=undo", "view=history"),
    ],
)
def test_an_old_address_opens_the_same_view(old, new):
    path, query = old.split("?")
    assert new_address(path, dict(parse_qsl(query, True))) == ("plan", dict(parse_qsl(new, True)))


def test_a_plan_is_pasted_shaped_and_saved_while_someone_else_edits(store, start_server, page):
    load_program(store, PROGRAM)
    server = start_server("serve")
    sign_in(page, server, store, "tpm")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    tpm, plan = Person(page, server.url), PlanEditor(page)
    tpm.open("schedule?program=atlas&view=by-axis-and-phase")
    expect(plan.rows.first).to_contain_text("DVT · No axis (2)")
    plan.root.get_by_label("Order").select_option("Outline")

    # From the keyboard: 30 rows of a day each, under Lab and in a chain, end 25 days after Rack.
    plan.cell("Rack", "name").click()
    plan.press("ArrowDown", "ArrowDown")
    plan.paste("".join(f"{MARKUP if n == 1 else f'Step {n}'}\t1 day\r\n" for n in range(1, 31)))
    plan.press("Alt+Shift+ArrowRight", "Control+k")
    plan.says("25 working days later")
    expect(plan.cell("Step 2", "after")).to_have_text("3")
    expect(plan.cell(MARKUP, "name")).to_have_text(MARKUP)
    expect(plan.bar(MARKUP).locator("title")).to_contain_text(MARKUP)

    # By mouse: a week longer, and after Rack. Each is undone, and the first is done again.
    width = plan.bar("Rack").locator(".bar").bounding_box()["width"]
    plan.drag(plan.bar("Step 2").locator(".end"), right=width * 7 / 5)
    expect(plan.cell("Step 2", "estimate")).to_have_text("6d")
    plan.says("30 working days later")
    plan.drag(plan.bar("Rack").locator("[data-grip=FS]"), down=2 * plan.LINE)
    plan.says("35 working days later")
    plan.press("Control+z")
    plan.button("Undo").click()
    plan.says("25 working days later")
    plan.press("Control+y")
    plan.says("30 working days later")

    for _ in range(2):  # a detail that was closed opens again
        plan.bar(MARKUP).locator(".bar").click()
        expect(plan.root.get_by_role("heading", level=3)).to_have_text(MARKUP)
        plan.says("Why it has these dates")
        expect(plan.root.locator("img, b:text-is('b')")).to_have_count(0)
        plan.button("Close the details").click()

    plan.cell("Lab", "name").click()
    plan.button("Remove").click()
    plan.says("What becomes of the 30 tasks under “Lab”?")
    plan.button("Cancel").click()

    plan.type("Rack", "estimate", "4")
    theirs = [TaskEdit(id="rack", fields={"estimate": "8d", "owner": "lab-tech"})]
    edit_tasks(person(store, "second-tpm"), "atlas", 1, theirs)
    plan.says("1 conflict")
    tpm.go("Overview")
    tpm.open("plan?program=atlas")
    plan.says("27 working days later")
    plan.press("Control+s")
    plan.says('Estimate of "Rack" is now 8d (it was 5d; yours is 4d)')
    plan.button("Keep theirs").click()
    expect(plan.root.get_by_role("button", name="Save", exact=True)).to_be_enabled()
    plan.root.get_by_label("Note for the ledger").press("Enter")
    plan.says("Saved.")

    rack, _, *steps = load_snapshot(person(store, "tpm"), "atlas").assessment.program.tasks
    assert (str(rack.estimate), rack.owner) == ("8d", "lab-tech")
    assert [step.name for step in steps] == [MARKUP, *(f"Step {n}" for n in range(2, 31))]
    assert [str(step.estimate) for step in steps] == ["1d", "6d", *["1d"] * 28]
    assert [link.predecessor for step in steps for link in step.after] == [step.id for step in steps[:-1]]
    assert {step.parent for step in steps} == {"lab"}
    tpm.view("History")
    tpm.sees(re.compile("Edited 30 tasks: <img"))
    assert "Traceback" not in server.output


def test_progress_is_typed_rows_are_moved_and_an_odd_date_is_warned_of(store, start_server, page):
    more = """
  - {id: fit, name: Fit, phase: dvt, estimate: 4d, percent_complete: 100}
  - {id: ship, name: Ship, estimate: 2d, owner: dock, after: [rack, "gate:dvt"]}
"""
    load_program(store, PROGRAM + more)
    server = start_server("serve")
    sign_in(page, server, store, "tpm")
    tpm, plan = Person(page, server.url), PlanEditor(page)
    tpm.open("plan?program=atlas&show=all")
    names = plan.root.locator(".line:not(.node, .blank, .heading) .text")
    expect(plan.cell("Ship", "after")).to_have_text("1, DVT gate")
    expect(plan.cell("Ship", "after")).to_have_attribute("title", "1: Rack\ngate:dvt: DVT gate")

    # A row that is cut and pasted is the same task, so the link to it follows.
    plan.cell("Rack", "name").click()
    plan.press("Shift+Space", "Control+x", "ArrowDown", "ArrowDown", "Control+v")
    expect(names).to_have_text(["Lab", "Rack", "Fit", "Ship"])
    expect(plan.cell("Ship", "after")).to_have_text("2, DVT gate")
    plan.root.get_by_label("Order").select_option("By float")
    expect(names).to_contain_text(["Rack", "Lab"])
    plan.root.get_by_label("Order").select_option("Outline")

    plan.root.get_by_label("Columns").select_option("placement")
    plan.cell("Lab", "phase").dblclick()
    expect(plan.root.get_by_label("Cell")).to_have_value("")  # so that every choice is offered
    plan.press("Enter")
    expect(plan.cell("Lab", "phase")).to_have_text("DVT")

    plan.root.get_by_label("Columns").select_option("progress")
    expect(plan.cell("Fit", "percent_complete")).to_have_text("100%")
    plan.type("Fit", "remaining", "3d")
    expect(plan.row("Fit")).not_to_have_class(re.compile("done"))
    plan.cell("Lab", "name").click(button="right")
    page.get_by_role("menuitem", name="Mark as finished today").click()
    expect(plan.cell("Lab", "percent_complete")).to_have_text("100%")
    plan.press("Control+z")
    plan.cell("Rack", "actual_finish").click()
    page.keyboard.type(str(date.today() + timedelta(days=365)))  # with no Enter
    tpm.view("History")
    tpm.view("Tasks")
    expect(plan.cell("Fit", "remaining")).to_have_text("3d")

    plan.button("Save 4 changes…").click()
    expect(plan.root.get_by_role("dialog")).to_contain_text("which is 365 days from now")
    plan.button("Save anyway").click()
    plan.says("Saved.")
    tasks = load_snapshot(person(store, "tpm"), "atlas").assessment.program.tasks
    assert [task.id for task in tasks if not task.finished] == ["lab", "fit", "ship"]
    assert "Traceback" not in server.output
