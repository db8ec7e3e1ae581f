"""What pages say of work that is not due, of old progress, of scenarios and of short servers."""

import re
from datetime import date

import pytest

from npi.dashboard.charts.servers import demand_chart
from npi.dashboard.components.layout import chip
from npi.dashboard.theme import MUTED
from npi.model.plan.duration import Duration
from npi.model.plan.edits import TaskEdit
from npi.model.plan.scenarios import Scenario
from npi.schedule.levelling.demand import server_demand
from npi.services.decisions.vetoes import veto
from npi.services.imports.loading import load
from npi.services.plans.scenarios import save_scenario
from npi.services.plans.task_edits import edit_tasks
from tests.dashboard.reading import html_of, plain, text_of
from tests.schedule.levelling.plans import delivery, scheduled, task
from tests.support.people import reading_of

LAB = """
id: lab
start: %s
updates: weekly
phases: [dvt]
axes: [hardware]
tpms: [tpm]
product_groups: [{id: ads, name: Ads, signers: ads-lead}]
tasks: [{id: rack, name: Racking, axis: hardware, phase: dvt, estimate: 10d}]
criteria: [{id: burn-in, axis: hardware, phase: dvt, after: rack, rule: {kind: all_pass, check: burn}}]
"""


@pytest.fixture
def tpm(demo):
    load(context := demo.persona_context("tpm"), reading_of(LAB % date.today()))
    return context


def test_a_program_on_plan_shows_grey_and_the_age_of_its_progress(open_page, tpm):
    app = open_page("overview", program="lab")
    assert html_of(app).count(chip("not_due")) == 2 and MUTED in chip("not_due")
    assert "On track" in text_of(app) and "Progress was last recorded today" in text_of(app)
    assert "✖" not in text_of(app) and "✔" not in text_of(app)


def test_a_what_if_says_what_then_sets_the_date_and_its_faults_link_to_their_place(open_page, demo, tpm):
    veto(demo.persona_context("ads-lead"), "lab", "dvt", "ads", "Slow", Duration(40))
    app = open_page("options", program="lab", view="what-if", suppose="waive", criterion="burn-in")
    assert plain(app.subheader[0]).startswith("No date moves.")
    assert app.text[0].value == "The critical path is then: Ads lifts its veto."

    save_scenario(tpm, "lab", "Late", Scenario(late={"rack": "3d"}))
    save_scenario(tpm, "lab", "Lifted", Scenario(lift=["ads"]))
    edit_tasks(tpm, "lab", 1, [TaskEdit(id="rack", fields={"estimate": "13d"})])
    app = open_page("options", program="lab", view="scenarios")
    assert "has changed since this was saved" in plain(app.warning[0])
    assert re.search(r"task=rack[^>]*>Open Racking</a>", html_of(app))
    assert ">Ads lifts its veto</a>" in html_of(app)


def test_the_demand_chart_draws_the_supply_when_it_is_short():
    weeks = server_demand(scheduled(task("A", "5d", 16), servers=[delivery(1, 8), delivery(4, 32)])).weeks
    drawn = {trace.name: list(trace.y) for trace in demand_chart(weeks, supply_stated=True).data}
    assert drawn == {"Demand over supply": [16], "Supply": [8]}
    assert [trace.name for trace in demand_chart(weeks, supply_stated=False).data] == ["Demand"]
