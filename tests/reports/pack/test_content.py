from datetime import date

import pytest

from npi.reports.pack.document import Gantt
from npi.services.decisions.approvals import NewCondition, approve
from npi.services.decisions.confirmations import confirm
from npi.services.decisions.exits import exit_gate
from npi.services.decisions.vetoes import veto
from npi.services.decisions.waivers import request_waiver
from npi.services.plans.baselines import set_baseline
from npi.services.reviews import packs
from npi.services.reviews.pack_formats import pack_format
from npi.services.reviews.packs import draft_pack, freeze_review
from tests.reports.reading_back import ENDINGS, sheets, text_of
from tests.reports.reviewed import PROGRAM, Atlas, blocks_of, listed, slide_of, table_of
from tests.support.people import load_program


@pytest.fixture
def atlas(store, clock):
    return Atlas(store)


def figures(pack):
    return {figure.label: figure.value for figure in pack.summary.figures}


def decisions(pack):
    return table_of(pack, "Decisions needed").rows


def test_a_blocker_has_its_owner_and_the_day_that_it_clears(atlas):
    atlas.results(n01="pass", n02="fail")
    pack = draft_pack(*atlas.here, "dvt")
    ((text, owner, clears),) = pack.summary.blockers.rows
    assert (text.startswith("“No Xid errors” has failed"), owner, clears) == (True, "hw-lead", "26 Mar 2027")
    assert decisions(pack) == (("Rework or waive “No Xid errors”.", "hw-lead"),)
    assert table_of(pack, "Axes by gate").rows[0][1].text == "✖ Failed"


def test_advice_shows_no_backticks(atlas):
    pack = draft_pack(*atlas.here, "dvt")
    findings = " ".join(row[-1] for title in ("Playbook", "Plan checks") for row in listed(pack, title))
    assert "“enablement”" in findings
    assert "`" not in findings


def test_an_open_ended_veto_never_reads_as_a_firm_date(atlas):
    veto(*atlas.acting("ads-lead"), "dvt", "ads", "Loss diverges", lifts_when="It converges")
    pack = draft_pack(*atlas.here, "dvt")
    assert figures(pack)["DVT forecast"] == "no earlier than 23 Mar 2027"
    assert figures(pack)["DVT P80"].startswith("no earlier than")
    assert figures(pack)["Time to production"].startswith("at least")
    assert pack.summary.blockers.rows[0][2] == "no estimate"
    assert listed(pack, "Open vetoes")[0][2:] == ("Loss diverges", "It converges", "no estimate")


def test_a_ready_gate_still_shows_its_forecast_and_asks_for_its_exit(atlas):
    atlas.results(n01="pass", n02="pass")
    assert decisions(draft_pack(*atlas.here, "dvt")) == (("Approve or veto DVT for Ads.", "ads-lead"),)
    approve(*atlas.acting("ads-lead"), "dvt", "ads")
    pack = draft_pack(*atlas.here, "dvt")
    assert (pack.summary.verdict, figures(pack)["DVT forecast"]) == (
        "On track. DVT is ready to exit. 1 task is still open. Forecast: 19 Mar 2027.",
        "19 Mar 2027",
    )
    assert decisions(pack) == (("Record the DVT exit.", "tpm"),)


def test_a_criterion_has_its_coverage_build_and_age(atlas):
    atlas.results("2027-03-05T12:00:00Z", n01="pass")
    ((_, state, _, coverage, build, age),) = table_of(
        draft_pack(*atlas.here, "dvt"), "Criteria of this gate"
    ).rows
    assert (state.text, build, age) == ("· Not due", "firmware=1.2", "3 days")
    assert coverage.startswith("1 of 2 nodes current")


def test_a_low_first_pass_yield_is_printed_once(atlas):
    atlas.results("2027-03-05T12:00:00Z", n01="fail")
    atlas.results(n01="pass", n02="pass")
    ((_, _, evidence, coverage, *_),) = listed(draft_pack(*atlas.here, "dvt"), "Criteria of this gate")
    assert (evidence, "first-pass yield 1 of 2" in coverage) == (
        "2 of 2 nodes pass, after 1 failed attempt",
        True,
    )


@pytest.mark.parametrize(
    ("estimate", "move"), [("6d", "at most 4 working days earlier"), ("12d", "at least 2 working days later")]
)
def test_a_move_to_an_open_ended_forecast_is_only_a_bound(atlas, estimate, move):
    freeze_review(*atlas.here, "dvt")
    atlas.edit("burnin", estimate=estimate)
    veto(*atlas.acting("ads-lead"), "dvt", "ads", "Loss diverges")
    pack = draft_pack(*atlas.here, "dvt")
    assert move in pack.summary.figures[0].note
    assert move in slide_of(pack, "What moved").finding
    assert "lower bound" in table_of(pack, "Axes by gate").note


def test_evidence_that_lapses_before_the_gate_is_listed(atlas):
    atlas.results(n01="pass", n02="pass")
    assert listed(draft_pack(*atlas.here, "dvt"), "Evidence that lapses") == (
        ("No Xid errors", "2027-03-15"),
    )
    atlas.edit("burnin", estimate="1d")
    assert listed(draft_pack(*atlas.here, "dvt"), "Evidence that lapses") == ()


def test_a_waiver_that_ends_before_the_gate_needs_a_decision_and_stays_listed(atlas):
    atlas.results(n01="pass", n02="fail")
    asked = request_waiver(*atlas.acting("hw-lead"), "xid", "Tray swap", date(2027, 3, 12))
    assert "Confirm or reject entry" in decisions(draft_pack(*atlas.here, "dvt"))[-1][0]
    confirm(*atlas.here, asked.number)
    pack = draft_pack(*atlas.here, "dvt")
    assert listed(pack, "Waivers in force")[0][-1] == "▲ 12 Mar 2027: before its gate"
    assert "renew the waiver" in decisions(pack)[-1][0]
    assert listed(pack, "Changes in this period")[0][-1] == "▲ Loosens"
    freeze_review(*atlas.here, "dvt")
    later = draft_pack(*atlas.here, "dvt")
    assert listed(later, "Changes in this period") == ()
    assert "Tray swap" in listed(later, "Earlier loosening")[0][2]


def test_what_an_exit_carries_over_and_its_conditions_reach_the_next_pack(atlas):
    atlas.results(n01="pass", n02="pass")
    condition = NewCondition("Fix the fans", "hw-lead", date(2027, 3, 20))
    approve(*atlas.acting("ads-lead"), "dvt", "ads", conditions=[condition])
    exit_gate(*atlas.here, "dvt")
    pack = draft_pack(*atlas.here, "pvt")
    assert listed(pack, "Carry-over") == (("DVT", "Open", "Burn-in", None, "2027-03-19"),)
    assert listed(pack, "Conditions") == (("Ads", "DVT", "Fix the fans", "hw-lead", "2027-03-20", "○ Open"),)
    assert figures(draft_pack(*atlas.here, "dvt"))["DVT exit"] == "8 Mar 2027"


def test_a_commitment_brings_the_buffer_and_its_trend(atlas, clock):
    set_baseline(*atlas.here, date(2027, 4, 15))
    clock.shift(3 * 86400)
    pack = draft_pack(*atlas.here, "dvt")
    assert figures(pack)["Commitment: PVT gate"] == "15 Apr 2027"
    [trend] = slide_of(pack, "Timeline").right
    assert [trend.points[n].used_percent for n in (0, -1)] == [0, 30]


def test_a_lead_on_the_baseline_is_only_a_best_case_while_a_veto_has_no_estimate(atlas):
    set_baseline(*atlas.here, date(2027, 4, 15))
    atlas.edit("burnin", estimate="6d")
    veto(*atlas.acting("ads-lead"), "dvt", "ads", "Loss diverges")
    pack = draft_pack(*atlas.here, "dvt")
    buffer = next(figure for figure in pack.summary.figures if figure.label == "Buffer")
    assert (buffer.value, buffer.note) == ("○ Unknown", "4 days ahead of the baseline, at best")
    assert "lower bound" in slide_of(pack, "Timeline").right[0].note


def test_a_shortage_of_servers_gives_the_date_within_the_supply(store, clock):
    racks = [{"id": name, "phase": "dvt", "estimate": "10d", "servers": 8} for name in ("burnin", "soak")]
    pack = draft_pack(*Atlas(store, tasks=racks, servers=[{"from": "2027-03-01", "count": 8}]).here, "dvt")
    said = slide_of(pack, "Options").blocks[-1]
    assert said.text.endswith("8 working days. With 16 servers from 8 Mar 2027 it would be 23 Mar 2027.")


def test_a_long_plan_gives_a_short_pack_that_says_what_it_left_out(store, clock, monkeypatch):
    monkeypatch.setattr(packs, "MAX_TASKS_AUDITED", 100)
    chain = [
        {"id": f"t{n}", "phase": "dvt", "estimate": "1d", "after": [f"t{n - 1}"][:n]} for n in range(300)
    ]
    chain.append({"id": "done", "estimate": "1d", "actual_finish": "2027-03-01"})
    criteria = [PROGRAM["criteria"][0] | {"id": f"c{n}", "after": ["done"]} for n in range(9)]
    pack = draft_pack(*Atlas(store, tasks=chain, criteria=criteria).here, "dvt")
    assert pack.summary.blockers.note == "The first 5 of 9: see the appendix."
    assert len(table_of(pack, "Blockers").rows) == 9
    gantt = next(block for block in blocks_of(pack) if isinstance(block, Gantt))
    assert (len(gantt.spans), gantt.spans[-2].finish) == (16, gantt.spans[-1].finish)
    book = sheets(pack_format(".xlsx").render(pack))
    assert len(book["Critical path"]) == 302
    assert any(row[0] == 'Sheet "Playbook"' and "npi playbook" in row[1] for row in book["Summary"])
    assert {row[0] for row in book["Schedule"]} >= {task["id"] for task in chain}


def test_a_long_name_is_shortened_on_the_page_and_whole_in_the_workbook(store, clock):
    name = "Qualify " * 100 + "it"
    pack = draft_pack(*Atlas(store, tasks=[PROGRAM["tasks"][0] | {"name": name}]).here, "dvt")
    options = table_of(pack, "Options")
    assert (options.rows[0][0][-1], "is shortened" in options.note) == ("…", True)
    assert listed(pack, "Critical path")[0][0] == name


def test_a_gate_that_nothing_judged_is_never_green(store, clock):
    tasks = [{"id": "soak", "phase": "dvt", "estimate": "1d"}]
    bare = Atlas(store, phases=["hack", "evt", "dvt"], exited=["hack"], tasks=tasks, criteria=[])
    declared, unjudged = draft_pack(*bare.here, "hack"), draft_pack(*bare.here, "evt")
    assert (declared.summary.tone, unjudged.summary.tone) == ("neutral", "neutral")
    assert [row[1] for row in listed(unjudged, "Gates")[:2]] == ["□ Declared", "· No criteria"]


def test_a_plan_that_leads_to_no_gate_says_so_and_shows_its_own_path(store, clock):
    house = Atlas(store, tasks=[{"id": "roof", "estimate": "10d"}], criteria=[], product_groups=[])
    pack = draft_pack(*house.here, "dvt")
    assert pack.summary.reason.endswith("the forecast ignores the plan. Its finish: 19 Mar 2027.")
    assert listed(pack, "Critical path") == (("roof", None, "2027-03-08", "2027-03-19", 10),)


def test_tasks_outside_the_gates_are_counted(store, clock):
    pack = draft_pack(*Atlas(store, tasks=[*PROGRAM["tasks"], {"id": "x", "estimate": "1d"}]).here, "dvt")
    assert dict(listed(pack, "Assumptions"))["Outside the gates"].startswith("1 unfinished task leads")
    assert "ignores the plan" not in pack.summary.reason


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize("more", ["", "\nexited: [concept, hack, por, evt, dvt]"])
def test_the_barest_program_has_a_pack(store, clock, npi, tmp_path, ending, more):
    load_program(store, f"id: bare\nstart: 2027-03-01{more}")
    assert npi("report", "bare", "dvt", "-o", tmp_path / f"bare{ending}").code == 0
    verdict = "DVT has exited: declared." if more else "DVT is not ready: 2 blockers."
    text = text_of(ending, (tmp_path / f"bare{ending}").read_bytes())
    assert (verdict in text, "its dates say nothing yet" in text) == (True, not more)
