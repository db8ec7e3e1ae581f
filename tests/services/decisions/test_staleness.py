from importlib import import_module

import pytest
from alembic.migration import MigrationContext
from alembic.operations import Operations

from npi.gating.signoff import staleness
from npi.gating.verdicts import evaluator
from npi.model.diagnostics import Refused
from npi.model.evidence.results import Result
from npi.model.ledger.watermark import INSTANT, Watermark
from npi.services.decisions import confirmations
from npi.services.decisions.evidence import attest, request_withdrawal
from npi.services.state.staleness import record_stale_approvals
from npi.services.state.transaction import write_program
from npi.store.staleness import read_checkpoint
from tests.services.decisions.atlas import DAY, HOUR, MINUTE, NODES, SOAK, SPEED, XID

STALE, APPROVED = {"ads": "stale", "feed": "stale"}, {"ads": "approved", "feed": "approved"}
RATE = {"kind": "pass_rate", "check": "xid", "at_least": "70%", "window": "2h", "per": "run"}
GRACEFUL = [XID | {"grace": "2h"}, SPEED, SOAK]


def xid(time, status, node="n1"):
    return Result(time, "xid", status, node=node)


def test_a_failure_makes_approvals_stale_and_says_why(atlas):
    atlas.ready().check(n2="fail")
    assert atlas.groups() == STALE
    assert atlas.kinds()[-2:] == ["went_stale", "went_stale"]
    assert 'the criterion "xid" failed' in atlas.why("ads")
    assert "n2" in atlas.why("ads")


def test_a_later_pass_does_not_restore_an_approval(atlas):
    atlas.ready().check(n2="fail")
    atlas.check(n2="pass")
    assert (atlas.state(), atlas.groups(), atlas.gate().state) == ("met", STALE, "awaiting_signoff")
    atlas.approve("ads")
    assert atlas.groups()["ads"] == "approved"


def test_a_failure_in_the_same_batch_as_its_later_pass_still_counts(atlas):
    atlas.ready().now += HOUR
    atlas.add(xid(atlas.now - MINUTE, "pass"), xid(atlas.now - 2 * MINUTE, "fail"))
    assert (atlas.state(), atlas.groups()) == ("met", STALE)
    assert atlas.kinds()[-1] == "went_stale"


def test_a_failure_uploaded_after_its_later_pass_still_counts(atlas):
    failed = atlas.ready().now + HOUR
    atlas.now += DAY
    atlas.check(n1="pass")
    atlas.add(xid(failed, "fail"))
    assert (atlas.state(), atlas.groups()) == ("met", STALE)
    assert atlas.groups(as_of=failed - MINUTE) == APPROVED
    assert atlas.groups(as_of=failed + 2 * DAY) == STALE


def test_the_past_is_judged_by_when_results_ran(atlas):
    failed = atlas.ready().now + HOUR
    atlas.now += DAY
    atlas.add(xid(failed, "fail"), xid(failed + MINUTE, "pass"))
    assert atlas.groups(as_of=failed + HOUR) == STALE


def test_a_late_failure_that_stood_when_the_group_approved_counts(atlas):
    failed = atlas.green().now + MINUTE / 2
    atlas.approve("ads")
    atlas.now += HOUR
    atlas.add(xid(failed, "fail"), xid(atlas.now, "pass"))
    assert atlas.groups()["ads"] == "stale"


def test_a_late_failure_that_had_cleared_before_the_approval_does_not(atlas):
    atlas.ready().add(xid(atlas.now - DAY, "fail"))
    assert atlas.groups() == APPROVED


def test_a_failure_stamped_by_a_fast_clock_counts_from_its_arrival(atlas):
    atlas.ready().now += MINUTE
    atlas.add(xid(atlas.now + 2 * MINUTE, "fail"), xid(atlas.now + 3 * MINUTE, "pass"))
    assert atlas.groups() == STALE


def test_a_late_upload_cannot_rewrite_fixed_marks(atlas):
    failed = atlas.ready().now + MINUTE
    atlas.now += HOUR
    marks = atlas.read(lambda tx: tx.watermark)
    atlas.add(xid(failed, "fail"))
    assert atlas.gate(as_of=marks).state == "ready"


@pytest.mark.parametrize(
    ("changes", "why"),
    [
        ({"criteria": [XID, SPEED, SOAK, XID | {"id": "ecc"}]}, '"ecc" was added'),
        ({"criteria": [SPEED, SOAK]}, '"xid" was removed or moved'),
        ({"criteria": [XID | {"phase": "pvt"}, SPEED, SOAK]}, '"xid" was removed or moved'),
        ({"criteria": [XID | {"tolerance": "25%"}, SPEED, SOAK]}, '"xid" was redefined'),
        ({"criteria": GRACEFUL}, '"xid" was redefined'),
        ({"build": {"firmware": "1.1", "hardware": "DVT1"}}, "firmware went from 1.0 to 1.1"),
        ({"nodes": "n[1-3]"}, "the roster changed"),
        ({"nodes": "n[1-5]"}, "the roster changed"),
    ],
)
def test_a_change_to_what_was_approved_makes_it_stale(atlas, changes, why):
    before = atlas.ready().settings.copy()
    atlas.revise(**changes)
    assert atlas.kinds()[-3:] == ["revised", "went_stale", "went_stale"]
    atlas.revise("Undo", **before)
    assert atlas.groups() == STALE
    assert why in atlas.why("feed")


@pytest.mark.parametrize(
    "changes",
    [
        {"tasks": [{"id": "docs", "phase": "dvt", "estimate": "3d"}]},
        {"criteria": [XID | {"name": "No Xids", "rework": "5d"}, SPEED, SOAK]},
        {"criteria": [XID, SPEED]},
        {"nodes": "n4,n3,n[1-2]"},
    ],
)
def test_tasks_wording_and_other_gates_leave_an_approval_alone(atlas, changes):
    assert atlas.ready().revise(**changes).changed
    assert atlas.groups() == APPROVED


def test_more_passing_results_leave_an_approval_alone(atlas):
    assert atlas.ready().green().groups() == APPROVED


def test_another_groups_criterion_leaves_an_approval_alone(atlas):
    atlas.ready().measure(200)
    assert atlas.groups() == {"ads": "stale", "feed": "approved"}


def test_a_component_that_no_criterion_depends_on_leaves_an_approval_alone(start):
    atlas = start(criteria=[XID | {"depends_on": "hardware"}, SPEED]).ready()
    atlas.revise(build={"firmware": "1.1", "hardware": "DVT1"})
    assert atlas.groups() == {"ads": "stale", "feed": "approved"}


def test_gaining_a_waiver_makes_an_approval_stale_but_asking_for_one_does_not(atlas):
    number = atlas.ready().ask_waiver(nodes="n1")
    assert atlas.groups() == APPROVED
    atlas.confirm(number, "tpm")
    assert f"gained waiver {number}" in atlas.why("ads")


def test_evidence_that_ages_blocks_the_gate_and_leaves_approvals(start):
    atlas = start(criteria=[XID | {"rule": XID["rule"] | {"max_age": "1d"}}]).ready()
    atlas.now += 2 * DAY
    assert (atlas.state(), atlas.gate().state, atlas.groups()) == ("stale", "blocked", APPROVED)


def test_a_failure_within_the_tolerance_leaves_approvals(start):
    atlas = start(criteria=[XID | {"tolerance": "25%"}]).ready()
    atlas.check(n1="fail")
    assert atlas.groups() == APPROVED
    atlas.check(n2="fail")
    assert atlas.groups() == STALE


def test_a_failure_that_clears_within_its_grace_leaves_approvals(start):
    atlas = start(criteria=GRACEFUL).ready()
    atlas.check(n1="fail")
    assert (atlas.gate().state, atlas.groups()) == ("blocked", APPROVED)
    atlas.now += HOUR
    atlas.check(n1="pass")
    atlas.now += DAY
    assert atlas.gate().state == "ready"


def test_each_failure_has_a_grace_of_its_own(start):
    atlas = start(criteria=GRACEFUL).ready()
    began, atlas.now = atlas.now, atlas.now + 4 * HOUR
    runs = [(10, "fail"), (60, "pass"), (100, "fail"), (200, "pass")]
    atlas.add(*(xid(began + minutes * MINUTE, status) for minutes, status in runs))
    assert atlas.groups() == APPROVED


def test_failing_again_does_not_renew_the_grace(start):
    atlas = start(criteria=GRACEFUL).ready()
    for status in ("fail", "fail", "error", "fail", "pass"):
        atlas.check(n1=status)
        atlas.now += 35 * MINUTE
    assert atlas.groups() == STALE


def test_a_grace_that_runs_out_shows_on_a_read_with_no_write(start):
    atlas = start(criteria=GRACEFUL).ready()
    atlas.check(n1="fail")
    atlas.now += 3 * HOUR
    assert atlas.groups() == STALE
    assert "beyond its grace period" in atlas.why("ads")
    assert atlas.read(lambda tx: tx.entries[-1].event.kind) == "approved"


def test_a_backdated_pass_does_not_restore_what_was_shown_stale(start):
    atlas = start(criteria=GRACEFUL).ready()
    atlas.check(n1="fail")
    atlas.now += 3 * HOUR
    atlas.add(xid(atlas.now - 2 * HOUR, "pass"))
    assert atlas.groups() == STALE


def test_a_dated_build_makes_approvals_stale_on_its_day_with_no_write(start):
    atlas = start(builds=[{"from": "2027-03-10", "components": {"firmware": "2.0"}}]).ready()
    assert atlas.groups() == APPROVED
    atlas.now += 2 * DAY
    assert atlas.groups() == STALE
    atlas.revise(builds=[])
    assert atlas.kinds()[-3:] == ["went_stale", "went_stale", "revised"]


def test_a_build_that_came_and_went_unseen_makes_approvals_stale(start):
    builds = [
        {"from": f"2027-03-{day}", "components": {"firmware": v}} for day, v in ((10, "2.0"), (11, "1.0"))
    ]
    atlas = start(builds=builds).ready()
    atlas.now += 5 * DAY
    assert (atlas.state(), atlas.groups()) == ("met", STALE)


def test_a_build_dated_back_over_a_failure_in_its_grace_does_not_leave_approvals(start):
    atlas = start(criteria=[XID | {"grace": "1d"}, SPEED]).green()
    atlas.now += HOUR
    atlas.approve("feed")
    atlas.check(n4="fail")
    spell = {"2027-03-08T12:30": "other", "2027-03-08T13:05": "1.0"}
    atlas.revise(builds=[{"from": time, "components": {"firmware": name}} for time, name in spell.items()])
    atlas.now += HOUR
    assert (atlas.state(), atlas.groups()["feed"]) == ("met", "stale")


def test_what_time_made_stale_refuses_an_exit_and_is_recorded_in_the_name_of_npi(start):
    atlas = start(builds=[{"from": "2027-03-10", "components": {"firmware": "2.0"}}]).ready()
    atlas.now += 2 * DAY
    with pytest.raises(Refused):
        atlas.exit()
    assert [(line.entry.event.kind, line.entry.by) for line in atlas.lines()[-2:]] == [
        ("went_stale", "npi")
    ] * 2


def test_a_waiver_that_expires_over_a_failure_makes_approvals_stale(atlas):
    atlas.green().check(n4="fail")
    atlas.waive()
    atlas.approve("feed")
    atlas.check(n4="fail")
    assert atlas.groups()["feed"] == "approved"
    atlas.now += 10 * DAY
    assert atlas.groups()["feed"] == "stale"
    atlas.check(n4="pass")
    assert atlas.groups()["feed"] == "stale"


def test_a_silent_node_beside_a_waived_failure_blocks_the_gate_and_leaves_approvals(atlas):
    atlas.green().check(n4="fail")
    atlas.waive()
    atlas.approve("feed")
    atlas.check(n3="error")
    assert (atlas.gate().state, atlas.groups()["feed"]) == ("blocked", "approved")


def test_a_withdrawal_that_uncovers_a_failure_makes_approvals_stale(atlas):
    atlas.green().check(n1="fail")
    wrong = atlas.check(n1="pass")
    atlas.approve("feed")
    atlas.check(n1="pass")
    atlas.confirm(atlas.do("tpm", request_withdrawal, wrong, "Wrong node").number, "hw-owner")
    assert (atlas.state(), atlas.groups()["feed"]) == ("met", "stale")


def test_an_attestation_that_it_no_longer_holds_makes_approvals_stale(start):
    atlas = start(criteria=[{"id": "safety", "phase": "dvt", "rule": {"kind": "attested"}}])
    atlas.do("tpm", attest, "safety", "https://wiki.example/cert")
    atlas.approve("ads")
    denial = atlas.do("tpm", attest, "safety", "https://wiki.example/recall", "Recalled", holds=False)
    atlas.do("tpm", confirmations.revoke, denial.number, "Wrong product")
    assert (atlas.state("safety"), atlas.groups()["ads"]) == ("met", "stale")


def test_an_approval_does_not_come_back_with_its_dropped_sign_off(atlas):
    proposal = atlas.ready().revise(phases=[{"id": "dvt", "signoff": False}, "pvt"]).request
    atlas.confirm(proposal, "admin")
    atlas.revise()
    assert atlas.groups() == STALE


@pytest.fixture
def judged(monkeypatch):
    """The criteria that were judged, in order."""
    names, real = [], evaluator.judge_criterion
    monkeypatch.setattr(
        evaluator, "judge_criterion", lambda inputs, each: names.append(each.id) or real(inputs, each)
    )
    return names


def test_results_vetoes_lifts_and_task_edits_judge_nothing(start, judged):
    atlas = start(criteria=[XID | {"rule": XID["rule"] | {"max_age": "1d"}, "tolerance": "25%"}]).ready()
    judged.clear()
    atlas.check(n1="fail", n2="fail")
    atlas.veto("feed")
    atlas.lift("feed")
    atlas.revise(tasks=[{"id": "docs", "estimate": "3d"}])
    atlas.check(n1="pass", n2="pass")
    assert judged == []
    assert atlas.groups() == {"ads": "stale", "feed": "pending"}


def test_catching_up_skips_harmless_batches_and_repeats_nothing(atlas, judged):
    atlas.ready()
    for _ in range(10):
        atlas.green()
    judged.clear()
    record_stale_approvals(atlas.context("viewer"), atlas.id)
    assert sorted(judged) == ["speed", "xid"]  # once a minute, each is judged for the present
    atlas.now += MINUTE / 2
    atlas.add(xid(atlas.now, "pass"))
    for _ in range(2):
        record_stale_approvals(atlas.context("viewer"), atlas.id)
    assert len(judged) == 2


def test_a_share_that_tipped_with_time_alone_counts_although_a_backdated_batch_restores_it(start):
    atlas = start(criteria=[XID | {"rule": RATE}]).green()
    began, atlas.now = atlas.now, atlas.now + HOUR
    atlas.add(xid(atlas.now, "fail"), xid(atlas.now, "pass", "n2"))
    atlas.approve("ads")
    atlas.now += 1.5 * HOUR
    atlas.add(*(xid(began + HOUR / 2 + n * MINUTE, "pass") for n in range(20)))
    assert (atlas.state(), atlas.groups()["ads"]) == ("met", "stale")
    assert (atlas.lines()[-1].entry.by, atlas.lines()[-1].entry.time) == ("npi", atlas.now)


def test_a_failure_counts_although_the_next_batch_at_the_same_instant_dilutes_it(start):
    atlas = start(criteria=[XID | {"rule": RATE}]).ready()
    atlas.now += MINUTE
    atlas.add(*(xid(atlas.now, "fail", node) for node in NODES))
    atlas.add(*(xid(atlas.now - n * MINUTE, "pass") for n in range(1, 20)))
    assert (atlas.state(), atlas.groups()) == ("met", STALE)


def test_an_outlier_counts_although_the_fleet_later_joins_it(start):
    atlas = start(criteria=[XID | {"rule": {"kind": "outliers", "metric": "bw", "within": "10%"}}])
    ran = atlas.now

    def measure(value, nodes):
        atlas.now += MINUTE
        atlas.add(*(Result(ran + (400 - value) * INSTANT, metric="bw", value=value, node=n) for n in nodes))

    measure(400, NODES)
    atlas.approve("ads")
    measure(200, NODES[:1])
    measure(200, NODES[1:])
    assert (atlas.state(), atlas.groups()["ads"]) == ("met", "stale")


def test_an_older_stores_checkpoints_are_its_last_change_before_each_entry(atlas, store):
    approved = atlas.green().approve("ads")
    atlas.check(n1="pass")
    atlas.veto("feed")
    atlas.check(n1="pass")
    with store.writing() as session:
        for table in ("staleness_checkpoint", "unfinished_delivery"):
            session.connection().exec_driver_sql(f"DROP TABLE {table}")
        with Operations.context(MigrationContext.configure(session.connection())):
            import_module("npi.store.migrations.versions.0002_lazy_staleness").upgrade()
        found = [read_checkpoint(session, atlas.id, entries) for entries in (2, 3)]
    assert found == [Watermark(approved.time + MINUTE, 2, 3), Watermark(atlas.now, 3, 4)]


def test_the_past_is_the_same_before_and_after_a_late_record(atlas):
    atlas.ready().check(n1="fail")
    failed = atlas.now
    atlas.now += HOUR
    atlas.add(xid(failed + MINUTE, "pass"))
    atlas.veto("feed")
    for _ in range(2):
        assert atlas.groups(as_of=failed - MINUTE / 2) == APPROVED
        assert atlas.groups(as_of=failed + HOUR / 2) == STALE
        assert atlas.kinds()[-2:] == ["vetoed", "went_stale"]


def test_a_search_that_another_overtakes_records_nothing_twice(atlas, monkeypatch):
    atlas.ready().check(n1="fail")

    def overtaken(*arguments):
        monkeypatch.undo()
        record_stale_approvals(*arguments)
        return write_program(*arguments)

    monkeypatch.setattr("npi.services.state.staleness.write_program", overtaken)
    assert atlas.kinds()[-3:] == ["approved", "went_stale", "went_stale"]


def test_an_approval_judges_each_criterion_once(atlas, judged):
    atlas.green().approve("feed")
    judged.clear()
    atlas.approve("ads")
    assert sorted(judged) == ["soak", "speed", "xid"]


def test_a_huge_backfill_is_replayed_at_a_bounded_number_of_moments(start, judged, monkeypatch):
    monkeypatch.setattr(staleness, "REPLAY_BUDGET", 1)
    monkeypatch.setattr(staleness, "MIN_REPLAYS", 10)
    atlas = start(criteria=[XID | {"tolerance": "25%"}]).ready()
    atlas.now += DAY
    judged.clear()
    atlas.add(*(xid(atlas.now - minutes * MINUTE, "fail") for minutes in range(100)))
    assert atlas.groups() == APPROVED
    assert len(judged) == 10 + 3  # and on arrival, and for the present: briefly, and then in full


def test_a_stale_approval_names_a_change_of_build_once(atlas):
    atlas.ready().revise(build={"firmware": "1.1", "hardware": "DVT1"})
    assert atlas.why("ads") == "firmware went from 1.0 to 1.1"
