"""The graph on the Plan page. How it is folded is tested in tests/readiness/test_folded_graph.py."""

import json
from datetime import date

from playwright.sync_api import expect

from npi.api.editor.graph import WORDS
from npi.formats.input_file import InputFile
from npi.model.plan.duration import Duration
from npi.services.bugs.imports import import_bugs
from npi.services.decisions.evidence import attest
from npi.services.decisions.vetoes import veto
from tests.dashboard.driving import Person, PlanEditor
from tests.support.browser import sign_in
from tests.support.people import load_program, person

MARKUP = "<img src=//example.invalid/y onerror=alert(1)> <b>b</b>"
TEXT = json.dumps(MARKUP)
PROGRAM = f"""
id: atlas
start: {date.today()}
phases: [evt, dvt, {{id: pvt, name: {TEXT}}}]
exited: [evt]
tpms: [tpm]
axes: [{{id: hardware, name: {TEXT}}}, {{id: fleet, name: Fleet}}]
product_groups: [{{id: ads, name: {TEXT}, signers: [ads-lead], review: 2d}}]
criteria:
  - {{id: report, name: {TEXT}, axis: hardware, phase: dvt, after: [soak], rerun: 1d,
     rule: {{kind: attested}}}}
  - dvt-bugs-closed
tasks:
  - {{id: rack, name: Rack, axis: fleet, phase: dvt, estimate: 5d}}
  - {{id: boot, name: {TEXT}, axis: hardware, phase: dvt, estimate: 5d, after: [rack]}}
  - {{id: soak, name: Soak, axis: hardware, phase: dvt, estimate: 5d, after: [boot]}}
  - {{id: lab, name: Lab, phase: dvt, estimate: 1d}}
  - {{id: ramp, name: Ramp, axis: fleet, phase: pvt, estimate: 5d, after: ["criterion:report"]}}
"""
BUGS = "id,title,severity,status\n" + "".join(f"HW-{n},{MARKUP},P1,Open\n" for n in range(12))

# For each wire of that look, the ids of the boxes that it touches, from its start to its end.
WIRES = """(look) => {
  const boxes = [...document.querySelectorAll(".box")], wire = document.querySelector(`.wire.${look}`);
  return wire.getAttribute("d").split("M").slice(1).map((part) => {
    const path = wire.cloneNode(), met = new Set();
    path.setAttribute("d", `M${part}`);
    for (let n = 0; n <= 200; n++) {
      const point = path.getPointAtLength((path.getTotalLength() * n) / 200);
      const { x, y } = point.matrixTransform(wire.getScreenCTM());
      const near = (box) => x > box.left - 2 && x < box.right + 2 && y > box.top - 2 && y < box.bottom + 2;
      boxes.filter((box) => near(box.getBoundingClientRect())).forEach((box) => met.add(box.dataset.id));
    }
    return [...met];
  });
}"""
SHAPES = """async (looks) => {
  const { shapeOf } = await import("/plan-editor/static/graph/shapes.js");
  return looks.map((look) => shapeOf(look, "", "")).map((shape) => shape.classList + shape.innerHTML);
}"""


def test_the_graph_shows_what_blocks_and_drives_a_gate_and_opens_on_a_click(store, start_server, page):
    load_program(store, PROGRAM)
    import_bugs(person(store, "tpm"), "atlas", InputFile.of_bytes("bugs.csv", BUGS.encode()))
    veto(person(store, "ads-lead"), "atlas", "dvt", "ads", MARKUP, Duration(1))
    server = start_server("serve")
    sign_in(page, server, store, "tpm")
    tpm, plan = Person(page, server.url), PlanEditor(page)
    tpm.open("plan?program=atlas&view=graph")

    def box(name):
        return page.locator(f".box[data-id='{name}']")

    def side(title):
        return page.get_by_role("region", name=title, exact=True).get_by_role("button")

    expect(box("veto:ads:dvt")).to_contain_text(f"Veto by {MARKUP}")
    expect(page.locator(".box[data-look=bug]")).to_contain_text([MARKUP] * 3 + ["9 more blocking bugs"])
    expect(box("gate:dvt")).to_contain_text("no earlier than")
    steps = page.get_by_role("list", name="The driving path").get_by_role("button")
    expect(steps).to_have_text(["1Rack", f"2{MARKUP}", "3Soak", f"4{MARKUP} signs off DVT"])
    route = ["axis:fleet:dvt:tasks", "criterion:report", "axis:hardware:dvt", "signoff:ads:dvt", "gate:dvt"]
    assert page.evaluate(WIRES, "driving") == [route[n : n + 2] for n in range(4)]
    assert {len(touched) for touched in page.evaluate(WIRES, "plain")} == {2}  # none runs through a box
    shapes = dict(zip(WORDS, page.evaluate(SHAPES, list(WORDS)), strict=True))
    of_criteria = ("met", "failed", "stale", "missing", "waived", "not_due", "bug")
    assert len({shapes[look] for look in of_criteria}) == len(of_criteria)

    box("criterion:report").click()
    expect(page.locator(".opened .title")).to_have_text([MARKUP, "Soak"])
    expect(side("Waits for")).to_have_text(["Soak", "Rack"])
    expect(side("What waits for it")).to_have_text([f"{MARKUP} exits DVT", "Ramp"])
    assert page.evaluate(WIRES, "chosen") == [route[:2], route[1:3], [route[1], "axis:fleet:pvt:tasks"]]
    box("boot").press("Enter")
    expect(side("Waits for")).to_have_text(["Rack"])
    page.wait_for_url("**node=boot")
    page.reload()
    expect(box("boot")).to_have_attribute("aria-current", "true")
    box("veto:ads:dvt").click()
    expect(page.locator("aside .said")).to_have_text(MARKUP)
    expect(plan.root.locator("img, b:text-is('b')")).to_have_count(0)

    attest(person(store, "tpm"), "atlas", "report", "https://reports.example/1")
    expect(box("criterion:report")).to_have_attribute("data-look", "met")

    tpm.view("Tasks")
    plan.type("Lab", "estimate", "30d")
    tpm.view("Graph")
    plan.says("With your unsaved changes")
    expect(steps).to_have_text(["1Lab"])  # with no axis, it leads straight to the gate

    page.set_viewport_size({"width": 1024, "height": 420})
    heading = page.locator(".pinned [data-words=DVT]")
    expect(heading).to_be_hidden()
    page.locator(".stage").evaluate("stage => stage.scrollTop = stage.scrollHeight")
    expect(heading).to_be_visible()
    expect(heading).to_be_in_viewport(ratio=0.9)
    tpm.view("Tasks")
    expect(plan.cell("Rack", "finish")).to_be_in_viewport(ratio=0.95)
    assert "Traceback" not in server.output
