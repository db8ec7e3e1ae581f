"""A gate's outlook, what is overdue, and restating it."""

from datetime import date

import pytest

from npi.model.diagnostics import NpiError
from npi.model.plan.duration import Duration
from npi.model.plan.scenarios import Scenario
from npi.readiness.outlook import outlook
from npi.readiness.what_if.apply import apply_scenario
from npi.reports.text.status import headline, progress_words
from npi.services.decisions import vetoes
from npi.services.decisions.inbox import waiting_for
from npi.services.decisions.restating import restate
from npi.services.plans.baselines import set_baseline
from npi.services.reviews.packs import draft_pack, freeze_review, frozen_pack
from npi.services.week.mail import draft_mail
from tests.readiness.test_countdown import ALL_PASS, BURN_IN, HEAD, Story, march
from tests.reports.reviewed import table_of
from tests.support.people import person

PLAN = """
tasks:
  - {id: rack, name: Racking, axis: hardware, phase: dvt, owner: lab-owner, estimate: 10d, servers: 8,
     actual_start: 2027-03-01}
  - {id: soak, phase: pvt, estimate: 10d, after: ["gate:dvt"]}
  - {id: aside, estimate: 1d, actual_start: 2027-03-01}
criteria:
  - {id: burn-in, axis: hardware, phase: dvt, after: [rack], rule: {kind: all_pass, check: burn, max_age: 3d}}
  - {id: bandwidth, phase: pvt, rule: {kind: threshold, metric: other, at_least: 1}}
"""


def outlooks(story, day):
    found = story.seen(day)
    return [outlook(found, phase).state for phase in ("dvt", "pvt")]


def test_a_program_on_plan_is_on_track_and_has_no_blockers_for_people(npi, write, clock):
    npi("load", write("p.yaml", HEAD % "" + PLAN))
    dvt, pvt = npi("status", "p", "--json").json["gates"]
    assert (dvt["state"], dvt["outlook"], pvt["outlook"], len(dvt["blockers"])) == (
        "blocked",
        *["on_track"] * 2,
        1,
    )
    shown = npi("status", "p").out
    assert shown.splitlines()[1].startswith("On track. DVT is not ready yet")
    assert "1 criterion is not due yet" in shown and "Not due" in shown
    assert "blocker" not in shown and "✔" not in shown
    assert "Blocked" not in shown
    assert npi("gate", "p", "dvt").out.startswith("On track.")


def test_an_empty_program_is_not_said_to_be_on_track(npi, write, store):
    npi("load", write("p.yaml", "{id: p, start: 2027-03-01, tpms: tpm}"))
    shown, tpm = npi("status", "p").out, person(store, "tpm")
    assert shown.splitlines()[1].startswith("No plan.") and "On track" not in shown
    assert {gate["outlook"] for gate in npi("status", "p", "--json").json["gates"]} == {"at_risk"}
    pack = draft_pack(tpm, "p", "concept")
    assert pack.summary.verdict.startswith("No plan.") and pack.summary.figures[0].value == "none"
    assert pack.summary.statements[0].text.startswith("Agree a plan")
    assert [slide.finding for slide in pack.slides] == ["1 decision is needed"]
    assert dict(table_of(pack, "Assumptions").rows)["Playbook"].startswith("7 could not be checked.")
    assert draft_mail(tpm, "p").subject.endswith("Concept has no plan")
    assert npi("waiting", "p", "--as", "tpm", "--json").json == []


def test_what_is_overdue_failed_stale_or_vetoed_puts_the_gates_after_it_at_risk(store):
    story = Story(store, PLAN)
    assert outlooks(story, 12) == ["on_track"] * 2  # what is overdue leads to no gate
    assert outlook(story.seen(15), "pvt").reasons == ("Racking is overdue",)
    assert [todo.node for todo in waiting_for(story.by("lab-owner", 15), "p")] == ["rack"]
    assert [todo.node for todo in waiting_for(story.by("tpm", 15), "p")] == ["aside"]
    story.edit(15, "rack", remaining="15d")
    story.report((march(16), "pf"), (march(17), "pp"))
    assert [outlooks(story, day)[1] for day in (16, 18, 22)] == ["at_risk", "on_track", "at_risk"]
    story.report((march(23), "pp"))
    vetoes.veto(story.by("ads-lead", 23), "p", "pvt", "ads", "Slow", Duration(2))
    assert outlooks(story, 23) == ["on_track", "at_risk"]


def test_the_buffer_and_then_the_commitment_decide(store):
    story = Story(store, PLAN)
    set_baseline(story.by("tpm", 1), "p", date(2027, 4, 2), phase_id="pvt")
    assert outlooks(story, 2) == ["on_track"] * 2
    story.edit(2, "soak", estimate="15d")
    assert outlooks(story, 2) == ["at_risk"] * 2
    story.edit(3, "soak", estimate="16d")
    assert outlooks(story, 3) == ["at_risk", "off_track"]
    assert headline(story.seen(3), "pvt").startswith("Off track. PVT")


@pytest.mark.parametrize(("servers", "state"), [(16, "on_track"), (8, "off_track"), (7, "off_track")])
def test_a_deadline_is_judged_by_the_date_with_servers(store, servers, state):
    story = Story(store, PLAN.replace("{id: aside, estimate: 1d, actual_start: 2027-03-01}",
                                      "{id: hpl, phase: dvt, estimate: 5d, servers: 8}"))  # fmt: skip
    text = story.text.replace("[dvt,", "[{id: dvt, deadline: 2027-03-12},")
    story.load(1, text + f"servers: [{{from: 2027-03-01, count: {servers}}}]")
    assert outlooks(story, 1)[0] == state


def test_a_restated_rework_runs_from_that_day_until_the_criterion_is_met(store):
    story = Story(store, BURN_IN % ALL_PASS)
    story.report((march(3), "pf"))
    (todo,) = (each for each in waiting_for(story.by("lab-owner", 25), "p"))
    assert todo.text.startswith("The rework of “Burn-in” is overdue: restate")
    entry = restate(story.by("lab-owner", 25), "p", "burn-in", Duration(4))
    assert restate(story.by("lab-owner", 25), "p", "burn-in", Duration(4)) == entry
    story.report((march(26), "pf"))
    assert story.ends("gate:dvt", 26, 30) == [30, 30]
    assert not story.seen(30).forecast("dvt").unestimated_reasons
    story.report((march(30, 13), "pp"), (march(31), "pf"))
    assert story.ends("gate:dvt", 31) == [51]


def test_fix_tasks_replace_the_rework_and_the_rerun_follows_them(npi, store, clock):
    story = Story(store, BURN_IN % ALL_PASS)
    story.report((march(8, 9), "pf"))
    done = npi("restate", "p", "burn-in", "--task", "respin", "--as", "lab-owner")
    assert 'said that the rework of "burn-in" is done by respin' in done.out
    assert story.ends("gate:dvt", 9) == [23]
    story.edit(18, "respin", actual_start="2027-03-15", actual_finish="2027-03-18")
    assert story.ends("gate:dvt", 19, 23, 24) == [23, 23, 24]
    with pytest.raises(NpiError, match="burn-in"):
        story.edit(24, "respin", after=["criterion:burn-in"])


def test_a_restated_veto_replaces_its_estimate(store):
    story = Story(store, BURN_IN % ALL_PASS)
    vetoes.veto(story.by("ads-lead", 3), "p", "dvt", "ads", "Slow", Duration(30))
    restate(story.by("ads-lead", 8), "p", "veto:ads:dvt", Duration(5))
    assert story.ends("veto:ads:dvt", 8, 12) == [12, 12]
    vetoes.lift(story.by("ads-lead", 15), "p", "dvt", "ads", "Mended")
    vetoes.veto(story.by("ads-lead", 16), "p", "dvt", "ads", "Hot", Duration(1))
    assert story.ends("veto:ads:dvt", 16) == [16]


@pytest.mark.parametrize(
    ("who", "node", "terms", "message"),
    [
        ("lab-owner", "burn-in", {}, "either a time left"),
        ("lab-owner", "burn-in", {"left": Duration(0)}, "above zero"),
        ("lab-owner", "burn-in", {"left": Duration(1), "tasks": ["respin"]}, "never added"),
        ("lab-owner", "burn-in", {"tasks": ["respn"]}, "respin"),
        ("lab-owner", "burn-in", {"tasks": ["respin", "ship"]}, '"ship" waits for this'),
        ("ads-lead", "veto:ads:dvt", {"left": Duration(1)}, "no open veto"),
        ("ads-lead", "veto:ads", {"left": Duration(1)}, "veto:GROUP:PHASE"),
        ("lab-owner", "veto:ads:dvt", {"left": Duration(1)}, "signer"),
    ],
)
def test_a_restatement_is_refused_with_its_reason(store, who, node, terms, message):
    story = Story(store, BURN_IN % ALL_PASS)
    story.report((march(3), "pf"))
    with pytest.raises(NpiError, match=message):
        restate(story.by(who, 4), "p", node, **terms)


def test_weekly_work_that_waits_for_servers_is_not_taken_as_begun(store):
    tasks = ", ".join(f"{{id: {name}, phase: dvt, estimate: 5d, servers: 48}}" for name in "abc")
    story = Story(store, f"updates: weekly\nservers: [{{from: 2027-03-01, count: 64}}]\ntasks: [{tasks}]")
    seen = [story.seen(day) for day in (1, 3, 5, 8)]
    first = min("abc", key=seen[0].with_servers.schedule.start_of)
    story.edit(march(8, 13), first, actual_start="2027-03-01", actual_finish="2027-03-05")
    seen += [story.seen(day) for day in (9, 12, 15)]
    assert [each.with_servers.forecast("dvt").date.day for each in seen] == [19] * 7
    assert {outlook(each, "dvt").state for each in seen} == {"on_track"}


def test_weekly_work_with_no_limit_on_servers_starts_from_what_the_real_supply_has_done(store):
    tasks = ", ".join(f"{{id: {name}, phase: dvt, estimate: 5d, servers: 48}}" for name in "abc")
    story = Story(store, f"updates: weekly\nservers: [{{from: 2027-03-01, count: 64}}]\ntasks: [{tasks}]")
    # On Thursday the two that wait have not begun, so more servers would end them in five days.
    found = story.seen(4)
    more = apply_scenario(found, Scenario(servers=[{"from": "2027-03-04", "count": 144}]))
    assert found.forecast("dvt").date == more.with_servers.forecast("dvt").date
    assert found.forecast("dvt").date.day == 10


def test_work_that_waits_for_mondays_delivery_is_not_overdue_at_the_weekend(store):
    task = "{id: a, phase: dvt, estimate: 2d, servers: 8}"
    story = Story(store, f"servers: [{{from: 2027-03-08, count: 8}}]\ntasks: [{task}]")
    states = [outlook(story.seen(day), "dvt").state for day in (5, 6, 7, 8, 10)]
    assert states == [*["on_track"] * 4, "at_risk"]


def test_a_weekly_program_says_how_old_its_progress_is(store):
    story = Story(store, "updates: weekly\n" + PLAN)
    story.edit(3, "rack", remaining="8d")
    assert progress_words(story.now(3)).startswith("Progress was last recorded today.")
    story.edit(5, "rack", notes="No progress in this")
    assert progress_words(story.now(8)).startswith("Progress was last recorded 5 days ago, on 3 Mar 2027.")
    story.load(9, HEAD % "" + PLAN)
    assert not progress_words(story.now(9))


def test_a_pack_leads_with_the_outlook_and_shows_what_is_not_due_in_grey(store):
    story = Story(store, PLAN)
    set_baseline(story.by("tpm", 1), "p", Duration(5))
    packs = [draft_pack(story.by("tpm", 1), "p", "dvt")]
    vetoes.veto(story.by("ads-lead", 2), "p", "dvt", "ads", "Slow", Duration(2))
    packs.append(draft_pack(story.by("tpm", 2), "p", "dvt"))
    story.edit(3, "rack", remaining="40d")
    packs.append(draft_pack(story.by("tpm", 3), "p", "dvt"))
    assert [pack.summary.verdict.partition(".")[0] for pack in packs] == ["On track", "At risk", "Off track"]
    assert not packs[0].summary.blockers.rows
    cell = table_of(packs[0], "Axes by gate").rows[0][1]
    assert (cell.text, cell.tone) == ("· Not due", "neutral")


def test_the_first_review_after_a_template_is_compared_with_the_baseline(store):
    story = Story(store, "")
    story.load(2, HEAD % "" + PLAN)
    story.edit(3, "rack", remaining="20d")
    set_baseline(story.by("tpm", 4), "p", Duration(5))
    story.edit(5, "rack", remaining="20d")
    freeze_review(story.by("tpm", 5), "p", "dvt")
    pack = frozen_pack(story.by("tpm", 5), "p", 1)
    assert "Since 4 Mar 2027, the DVT gate has moved 2 working days later" in repr(pack)
