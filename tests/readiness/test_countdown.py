"""Stated time counts down. Every case starts on Monday 1 March 2027."""

import json
from datetime import UTC, date, datetime, timedelta

import pytest

from npi.formats.evidence import Supplied
from npi.formats.input_file import InputFile
from npi.gating.verdicts import evaluator
from npi.model.diagnostics import InputError
from npi.model.plan.duration import Duration
from npi.model.plan.edits import TaskEdit
from npi.model.plan.scenarios import Scenario
from npi.readiness.what_if.apply import apply_scenario
from npi.services.decisions import approvals, vetoes
from npi.services.evidence.ingest import add_evidence
from npi.services.imports.loading import load
from npi.services.plans import revisions
from npi.services.plans.revision_history import stored_revision
from npi.services.plans.task_edits import edit_tasks, undo_task_edits
from npi.services.state.context import Caller, Context
from npi.services.state.snapshots import load_snapshot
from tests.services.state.afresh import snapshot_afresh
from tests.support.drafts import unsaved_moves
from tests.support.people import reading_of

HEAD = """
id: p
start: 2027-03-01
phases: [dvt, pvt]
axes: [hardware]
tpms: [tpm]
nodes: n[1-2]
product_groups: [{id: ads, name: Ads, signers: ads-lead%s}]
"""
PORT = "tasks: [{id: port, phase: dvt, owner: driver-owner, estimate: 8d, actual_start: 2027-03-01%s}]\n"
BURN_IN = """
tasks:
  - {id: rack, axis: hardware, phase: dvt, estimate: 2d, actual_start: 2027-03-01, actual_finish: 2027-03-02}
  - {id: respin, estimate: 4d, constraint: {type: start_no_earlier_than, date: 2027-03-15}}
  - {id: ship, estimate: 1d, after: ["gate:dvt"]}
criteria:
  - {id: burn-in, name: Burn-in, axis: hardware, phase: dvt, owner: lab-owner, after: [rack], rework: 15d,
     rerun: 3d, rule: %s}
"""
ALL_PASS = "{kind: all_pass, check: burn}"


def march(day, hour=12, minute=0):
    return datetime(2027, 3, 1, hour, minute, tzinfo=UTC) + timedelta(days=day - 1)


class Story:
    def __init__(self, store, body, review="", day=1):
        self.store, self.text = store, HEAD % (review and f", review: {review}") + body
        self.load(day)

    def by(self, name, when):
        moment = march(when) if isinstance(when, int) else when
        return Context(self.store, Caller("cli", name), lambda: moment)

    def load(self, day, text=None):
        return load(self.by("tpm", day), reading_of(text or self.text))

    def edit(self, when, task, action="update", **fields):
        tpm = self.by("tpm", when)
        return edit_tasks(
            tpm, "p", stored_revision(tpm, "p")[0], [TaskEdit(id=task, action=action, fields=fields)]
        )

    def report(self, *runs, arrives=None):
        """Each run is its time and a letter for each node: p passes, f fails."""
        rows = [
            {"time": time.isoformat(), "node": f"n{n}", **fields}
            for time, letters in runs
            for n, letter in enumerate(letters, start=1)
            for fields in (
                {"check": "burn", "status": {"p": "pass", "f": "fail"}[letter]},
                {"metric": "bw", "value": {"p": 400, "f": 100}[letter]},
            )
        ]
        source = InputFile.of_bytes("r", "\n".join(map(json.dumps, rows)).encode())
        add_evidence(self.by("tpm", arrives or max(runs)[0]), "p", source, Supplied())

    def now(self, when):
        return load_snapshot(self.by("tpm", when), "p").assessment

    def seen(self, when):
        """The same from the cache, with none, and looking back from a later day."""
        context = self.by("tpm", when)
        found = load_snapshot(context, "p").assessment
        later = load_snapshot(self.by("tpm", 200), "p", context.clock()).assessment
        for other in (snapshot_afresh(context, "p").assessment, later):
            assert other.schedule.early_dates.finish.tolist() == found.schedule.early_dates.finish.tolist()
        return found

    def ends(self, node, *days):
        """The day of March on which it ends, as seen on each of those days."""
        finishes = (self.seen(day).schedule.finish_of(node).date() for day in days)
        return [(finish - date(2027, 2, 28)).days for finish in finishes]


@pytest.mark.parametrize("stated", [{"remaining": "10d"}, {"percent_complete": 50, "estimate": "20d"}])
def test_time_left_runs_from_the_day_that_it_was_stated(store, stated):
    story = Story(store, PORT % "")
    story.edit(8, "port", **stated)
    assert story.ends("port", 8, 11, 18, 19) == [19] * 4
    assert not story.seen(19).schedule.is_overdue("port")
    assert story.ends("port", 22, 24) == [22, 24]
    late = story.seen(22).schedule
    assert late.is_overdue("port") and "past its time left" in late.warnings[0].message


def test_a_load_states_time_left_and_loading_it_again_changes_nothing(store):
    story = Story(store, PORT % ", remaining: 10d", day=8)
    assert not story.load(11).changed
    story.load(12, story.text.replace("driver-owner", "another-owner"))
    assert story.ends("port", 12) == [19]
    story.load(15, story.text.replace("10d", "6d"))
    assert story.ends("port", 15, 18) == [22, 22]


def test_the_same_figure_can_be_stated_again_and_that_can_be_undone(store):
    story = Story(store, PORT % ", remaining: 10d", day=8)
    assert unsaved_moves(story.by("tpm", 15), "p", "port", remaining="10d")[0].days == 5
    assert story.edit(15, "port", remaining="10d").changed
    assert not story.edit(15, "port", remaining="10d").changed
    assert story.ends("port", 16) == [26]
    slip = story.edit(17, "port", remaining="20d")
    undo_task_edits(story.by("tpm", 18), "p", slip.number)
    assert story.ends("port", 18) == [26]


def test_a_store_from_before_the_days_were_kept_finds_them_in_its_revisions(store, monkeypatch):
    with monkeypatch.context() as patch:
        event = revisions.Revised
        patch.setattr(revisions, "Revised", lambda stated, progress, **fields: event(**fields))
        story = Story(store, PORT % "")
        story.edit(8, "port", remaining="10d")
        story.edit(10, "port", notes="Going well")
    assert story.ends("port", 11) == [19]
    story.edit(12, "port", notes="Still going well")
    assert story.ends("port", 15) == [19]


def test_time_left_waits_for_the_work_that_it_follows(store):
    tasks = "tasks: [{id: a, estimate: 8d, actual_start: 2027-03-01}, {id: b, estimate: 9d, after: [a]}]"
    story = Story(store, tasks)
    story.edit(3, "b", actual_start="2027-03-03", remaining="4d")
    assert story.ends("b", 3, 9) == [16, 16]
    story.edit(10, "a", actual_finish="2027-03-10")
    assert story.ends("b", 11, 16) == [16, 16]


def test_a_file_counts_from_its_status_date(npi, write):
    plan = write("p.yaml", HEAD % "" + PORT % ", remaining: 10d")
    port = npi("schedule", plan, "--json", "--as-of", "2027-03-15").json["tasks"][0]
    assert port["early_finish"].startswith("2027-03-26")


@pytest.mark.parametrize(("day", "ends"), [(11, 24), (24, 29)])
def test_a_supposed_delay_is_added_to_what_is_left(store, day, ends):
    story = Story(store, PORT % ", remaining: 10d", day=8)
    supposed = apply_scenario(story.seen(day), Scenario(late={"port": "3d"}))
    assert supposed.schedule.finish_of("port").day == ends


RULES = [
    ALL_PASS,
    "{kind: threshold, metric: bw, at_least: 300, per: node}",
    "{kind: threshold, metric: bw, at_least: 300}",
    "{kind: all_pass, check: burn, max_age: 2d}",
]


@pytest.mark.parametrize("rule", [*RULES, "{kind: pass_rate, check: burn, at_least: 99%, window: 2d}"])
def test_rework_runs_from_the_first_failure_and_is_then_overdue(store, rule):
    story = Story(store, BURN_IN % rule)
    hourly = [(march(8, 9) + timedelta(hours=n), "pf") for n in range(14 * 24)]
    story.report((march(3), "pp"), *hourly[:3])
    assert story.ends("criterion:burn-in", 8) == [26]
    story.report(*hourly[3:])
    assert story.ends("criterion:burn-in", 22, 26) == [26, 26]
    assert not story.seen(26).forecast("dvt").unestimated_reasons
    late = story.seen(31)
    assert late.forecast("dvt").date.day == 31 and late.schedule.is_overdue("criterion:burn-in")
    assert late.forecast("dvt").unestimated_reasons == ("The rework of “Burn-in” is overdue",)


@pytest.mark.parametrize("rule", RULES)
def test_a_failure_after_ten_minutes_of_being_met_starts_the_rework_again(store, rule):
    story = Story(store, BURN_IN % rule)
    story.report((march(8), "pf"), (march(10, 9), "pf"), (march(10, 10, 20), "fp"), (march(11), "fp"))
    assert story.ends("criterion:burn-in", 11) == [26]
    story.report((march(10, 10, 10), "pp"), arrives=march(12, 9))
    assert story.ends("criterion:burn-in", 12, 22) == [30, 30]


def test_failures_that_move_from_node_to_node_are_one_failure(store):
    story = Story(store, BURN_IN % ALL_PASS)
    story.report(*((march(8, 9) + timedelta(hours=5 * n), ("pf", "fp")[n % 2]) for n in range(40)))
    assert story.ends("criterion:burn-in", 17) == [26]


def test_a_new_build_does_not_start_the_rework_again(store):
    builds = "build: {fw: a}\nbuilds: [{from: 2027-03-04, components: {fw: b}}]"
    story = Story(store, BURN_IN.replace("15d", "3d") % ALL_PASS + builds)
    story.report((march(3), "pf"))
    assert story.ends("criterion:burn-in", 4, 5) == [8, 8]
    story.report((march(16), "pf"))
    assert all(story.seen(day).schedule.is_overdue("criterion:burn-in") for day in (16, 17))


def test_a_raised_bar_is_failed_from_the_day_that_it_was_raised(store):
    story = Story(store, BURN_IN % RULES[2])
    story.report((march(3), "pp"))
    story.load(8, story.text.replace("300", "500"))
    assert story.ends("criterion:burn-in", 8, 22) == [26, 26]


def test_a_rerun_runs_from_the_end_of_its_work_or_from_going_stale(store):
    story = Story(store, BURN_IN % RULES[3])
    assert story.ends("criterion:burn-in", 3, 5, 8) == [5, 5, 8]
    assert story.seen(8).schedule.is_overdue("criterion:burn-in")
    assert not story.seen(8).forecast("dvt").unestimated_reasons
    story.report((march(8, 13), "pp"))
    assert story.ends("criterion:burn-in", 11, 12) == [12, 12]


def test_a_review_runs_from_the_day_that_the_group_could_first_decide(store):
    story = Story(store, BURN_IN % ALL_PASS, review="5d")
    story.report((march(8, 9), "pp"), (march(9), "pp"))
    assert story.ends("gate:dvt", 9, 12, 16) == [12, 12, 16]
    assert story.seen(16).schedule.is_overdue("signoff:ads:dvt")
    approvals.approve(story.by("ads-lead", 16), "p", "dvt", "ads")
    vetoes.veto(story.by("ads-lead", 17), "p", "dvt", "ads", "Slow", Duration(4))
    assert story.ends("gate:dvt", 17, 22) == [29, 29]
    assert story.seen(23).forecast("dvt").unestimated_reasons == (
        "The veto by Ads has outlasted its estimate",
    )
    vetoes.lift(story.by("ads-lead", 24), "p", "dvt", "ads", "Mended")
    assert story.ends("gate:dvt", 24, 29) == [30, 30]


def test_several_vetoes_end_with_the_last(store):
    story = Story(store, BURN_IN % ALL_PASS)
    vetoes.veto(story.by("ads-lead", 1), "p", "dvt", "ads", "Slow", Duration(10))
    vetoes.veto(story.by("ads-lead", 10), "p", "dvt", "ads", "Hot", Duration(5))
    assert story.ends("veto:ads:dvt", 10, 15) == [16, 16]


def test_a_milestone_past_its_date_is_overdue(store):
    pinned = "constraint: {type: finish_no_earlier_than, date: 2027-03-05}"
    story = Story(store, f"tasks: [{{id: parts, kind: milestone, phase: dvt, estimate: 0d, {pinned}}}]")
    assert [story.seen(day).schedule.is_overdue("parts") for day in (4, 5, 8)] == [False, False, True]
    assert "past its date" in story.seen(8).schedule.warnings[0].message


WEEKLY = """
updates: weekly
tasks:
  - {id: a, phase: dvt, estimate: 3d}
  - {id: b, phase: dvt, estimate: 20d, after: [a]}
"""


def test_a_start_or_finish_is_taken_as_on_plan_for_a_week(store):
    story = Story(store, WEEKLY)
    assert story.ends("b", 1, 3, 5, 8, 9) == [31, 31, 31, 31, 39]
    assert not story.seen(8).schedule.timing("a").done
    assert story.seen(9).schedule.is_overdue("a") and not story.seen(9).schedule.is_overdue("b")
    story.edit(9, "a", actual_start="2027-03-01")
    assert story.ends("b", 10, 11) == [31, 39]


@pytest.mark.parametrize("updates", ["weekly", "null"])
def test_a_task_is_not_overdue_on_the_day_that_it_is_added(store, updates):
    story = Story(store, WEEKLY.replace("weekly", updates))
    story.edit(15, "new", "add", estimate="2d")
    assert [story.seen(day).schedule.is_overdue("new") for day in (15, 16, 24)] == [False, False, True]


def test_without_the_setting_unrecorded_work_moves_at_once(store):
    assert Story(store, WEEKLY.replace("updates: weekly", "")).ends("b", 1, 2) == [31, 32]


def test_a_weekly_task_does_not_start_before_it_was_added_or_its_criterion_was_met(store):
    story = Story(store, "updates: weekly" + BURN_IN % ALL_PASS)
    story.edit(3, "new", "add", estimate="5d")
    story.edit(3, "next", "add", estimate="5d", after=["criterion:burn-in"])
    story.report((march(5), "pp"))
    assert story.ends("new", 5, 10) == [9, 9]
    assert story.ends("next", 5, 10) == [11, 11]


def test_the_days_before_a_criterions_first_result_are_not_judged(store, monkeypatch):
    story = Story(store, BURN_IN.replace("15d", "60d") % ALL_PASS)
    story.report((march(50), "pf"))
    judge, moments = evaluator.judge_criterion, []

    def judge_and_note(inputs, criterion):
        moments.append(inputs.moment)
        return judge(inputs, criterion)

    monkeypatch.setattr(evaluator, "judge_criterion", judge_and_note)
    verdict = snapshot_afresh(story.by("tpm", 52), "p").assessment.evaluation.verdicts["burn-in"]
    assert verdict.since == march(50).date()
    assert min(moments) >= march(50)


def test_a_met_criterion_and_its_review_follow_a_task_that_finished_today(store):
    criteria = f"criteria: [{{id: c, axis: hardware, phase: dvt, after: port, rule: {ALL_PASS}}}]"
    story = Story(store, PORT % "" + criteria, review="2d")
    story.report((march(2), "pp"))
    assert story.ends("gate:dvt", 9) == [12]
    story.edit(march(10, 11), "port", actual_finish="2027-03-10")
    assert story.ends("gate:dvt", 10, 11, 12) == [12] * 3


def test_work_that_is_only_taken_as_finished_says_so_when_it_is_supposed_late(store):
    story = Story(store, "updates: weekly\n" + PORT % "")
    with pytest.raises(InputError, match="is taken as finished on plan"):
        apply_scenario(story.now(12), Scenario(late={"port": "2d"}))


@pytest.mark.parametrize(("day", "ends"), [(10, 17), (8, 12)])
def test_a_task_that_is_set_to_100_percent_has_ended_by_that_day(store, day, ends):
    tasks = PORT.replace("}]", "}, {id: test, estimate: 5d, after: port}]") % ""
    story = Story(store, "updates: weekly\n" + tasks)
    story.edit(march(day, 11), "port", percent_complete=100)
    assert story.ends("test", day, day + 1, day + 2, day + 4) == [ends] * 4
