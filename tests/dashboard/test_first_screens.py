"""What Portfolio, Overview, Options and Criteria open with, on a program whose answers are known."""

import html
import re
from datetime import date
from urllib.parse import parse_qsl

import pytest

from npi.model.plan.duration import Duration
from npi.model.plan.edits import TaskEdit
from npi.services.decisions.vetoes import veto
from npi.services.imports.loading import load
from npi.services.plans.baselines import set_baseline
from npi.services.plans.task_edits import edit_tasks
from tests.dashboard.reading import html_of, plain, text_of
from tests.support.people import reading_of

# From Monday 4 March 2030: 2d, 20d and 8d in a row end on Friday 12 April. Manuals end 5 days before Soak.
LAB = """
id: lab
name: <b>Lab</b>
start: 2030-03-04
phases: [dvt, pvt]
tpms: [tpm]
viewers: [director]
product_groups: [{id: ads, name: Ads, signers: ads-lead}]
tasks:
  - {id: rack, name: Racking, phase: dvt, estimate: 2d, owner: racks}
  - {id: soak, name: <i>Soak</i>, phase: dvt, estimate: 20d, after: rack}
  - {id: manuals, name: Manuals, phase: dvt, estimate: 17d}
  - {id: ramp, name: Ramp, phase: pvt, estimate: 8d, after: "gate:dvt"}
"""


@pytest.fixture
def tpm(demo):
    load(context := demo.persona_context("tpm"), reading_of(LAB))
    set_baseline(context, "lab", date(2030, 4, 19))
    return context


def words(app):
    return " ".join(text_of(app).split())


def test_the_overview_says_the_outlook_the_date_and_what_drives_it(open_page, tpm):
    app = open_page("overview", program="lab")
    sentence = "Production (the PVT exit) is forecast for {} 2030, {} the commitment of 19 Apr 2030."
    assert "On track " + sentence.format("12 Apr", "5 working days before") in words(app)
    drivers = re.search(
        r"Racking racks .*up to 2 working days to gain Ramp .*up to 8 .*<i>Soak</i> .*up to 5 ", words(app)
    )
    assert drivers and "<i>Soak" not in html_of(app)
    assert "The chance of meeting that" not in words(app)

    edit_tasks(tpm, "lab", 1, [TaskEdit(id="soak", fields={"estimate": "24d"})])
    odds = re.search(
        r"19 Apr 2030. The chance of meeting that is ([\d.]+)%", words(open_page("overview", program="lab"))
    )
    assert float(odds[1]) < 50

    edit_tasks(tpm, "lab", 2, [TaskEdit(id="soak", fields={"estimate": "27d"})])
    app = open_page("overview", program="lab")
    assert "Off track " + sentence.format("23 Apr", "2 working days after") in words(app)
    assert "baseline is “<i>Soak</i>”: 7 working days (estimate raised)." in words(app)
    assert "PVT 23 Apr 2030 7 working days later" in words(app)
    assert "+7 <i>Soak</i> estimate raised No owner" in words(open_page("forecast", program="lab"))

    row = re.search(r"&lt;b&gt;Lab.*?Commitment: [^<]*<", html_of(open_page("portfolio")), re.S)[0]
    place = {title: float(left) for left, title in re.findall(r'left:([\d.]+)%[^>]*title="(\w+):', row)}
    assert place["DVT"] < place["PVT"] < place["Commitment"] < place["Production"] <= 100


def test_each_ranked_option_gains_what_trying_it_does(open_page, demo, tpm):
    def ranked():
        page = html.unescape(html_of(open_page("options", program="lab")))
        found = re.findall(
            r'([\d.,]+) days?</span></td><td><a[^>]*>(.*?)</a>.*?href="./options\?([^"]*)"', page
        )
        for days, _, address in found:
            assert f"({days} working day" in plain(
                open_page("options", **dict(parse_qsl(address))).subheader[0]
            )
        return [(title, days) for days, title, _ in found]

    assert ranked()[:4] == [
        ("Do “Ramp” without waiting for “DVT gate”", "8"),
        ("Cut “<i>Soak</i>” from 20d to 15d", "5"),
        ("Cut “Ramp” from 8d to 6d", "2"),
        ("Do “<i>Soak</i>” without waiting for “Racking”", "2"),
    ]
    veto(demo.persona_context("ads-lead"), "lab", "pvt", "ads", "Slow", Duration(2000))
    assert ranked()[0][0] == "Have Ads lift its veto of PVT"


def test_no_option_removes_a_link_that_says_why_and_rework_is_called_rework(open_page):
    options = words(open_page("options", program="kestrel"))
    assert "without waiting for “Reliability demonstration run”" in options
    assert "without waiting for “Rack and cable" not in options
    assert "Rework: No Xid errors after burn-in" in words(open_page("overview", program="kestrel"))


def test_criteria_show_a_figure_against_its_bar_and_keep_the_sentence_behind_it(open_page):
    page = html_of(open_page("criteria", program="kestrel"))
    shown = " ".join(
        re.sub(r"<[^>]+>", " ", re.sub(r"</summary>.*?</details>", "", page, flags=re.S)).split()
    )
    assert "61 of 64 nodes pass Bar: every node" in shown
    assert "371.8 GB/s Bar: at least 360 GB/s" in shown
    assert "97.8% Bar: at least 95%" in shown
    assert "confidence)" in page and "confidence)" not in shown and "_per_" not in shown
    assert page.count("npi-spark") > 5


@pytest.mark.parametrize(
    ("path", "forms"),
    [
        ("set-up", {"Program", "Axes", "Import"}),
        ("criteria", {"Upload results"}),
        ("bugs-and-risks", {"Import bugs"}),
    ],
)
def test_a_viewer_is_shown_no_way_to_a_tpms_forms(open_page, tpm, path, forms):
    def offered(name):
        return forms & set(open_page(path, program="lab", **{"as": name}).get("button_group")[0].options)

    assert (offered("tpm"), offered("director")) == (forms, set())
