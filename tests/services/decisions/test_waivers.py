from datetime import date

import pytest

from npi.model.diagnostics import InputError, Refused
from npi.readiness.assessment import gate_flags
from npi.services.auth.permissions import Forbidden
from npi.services.decisions.confirmations import reject, revoke
from npi.services.state.snapshots import load_snapshot
from tests.services.decisions.atlas import DAY, HOUR, MINUTE, SOAK, SPEED, XID


@pytest.fixture
def failing(atlas):
    atlas.green().check(n4="fail")
    return atlas


def test_a_waived_criterion_keeps_its_failure_and_is_never_shown_as_met(failing):
    number = failing.waive()
    verdict = failing.evaluation().verdicts["xid"]
    assert (verdict.state, verdict.failing) == ("waived", ("n4",))
    assert f"waiver {number} until 15 Mar 2027" in verdict.summary
    assert failing.gate().state == "awaiting_signoff"


def test_someone_other_than_the_requester_approves_a_waiver(failing):
    number = failing.ask_waiver()
    assert failing.state() == "failed"
    for outsider in ("hw-owner", "viewer", "admin"):
        with pytest.raises(Forbidden):
            failing.confirm(number, outsider)
    failing.confirm(number, "tpm")
    (waiver,) = failing.evaluation().waivers
    assert (waiver.state, waiver.requester, waiver.approver) == ("live", "hw-owner", "tpm")


def test_a_viewer_cannot_ask_for_a_waiver(failing):
    with pytest.raises(Forbidden):
        failing.ask_waiver(by="viewer")


def test_only_that_group_approves_a_waiver_of_its_own_criterion(atlas):
    atlas.measure(300)
    number = atlas.ask_waiver("speed", by="ads-lead")
    for outsider in ("tpm", "feed-lead", "ads-lead"):
        with pytest.raises(Forbidden):
            atlas.confirm(number, outsider)
    atlas.confirm(number, "ads-second")
    assert atlas.state("speed") == "waived"


def test_a_waiver_that_nobody_could_approve_is_refused_at_once(start):
    atlas = start(criteria=[SPEED | {"group": "feed"}])
    with pytest.raises(Refused, match="Have someone else ask"):
        atlas.ask_waiver("speed", by="feed-lead")


@pytest.mark.parametrize("status", ["fail", "error"])
def test_a_waiver_covers_only_its_nodes(failing, status):
    failing.waive()
    failing.check(n3=status)
    assert failing.state() == "failed"
    failing.waive(nodes="n3")
    assert failing.state() == "waived"


def test_a_waiver_of_nodes_does_not_cover_a_fault_that_no_node_explains(atlas):
    atlas.measure(300)
    atlas.waive(criterion="speed", nodes="n[1-4]", by="tpm", confirmed_by="ads-lead")
    assert atlas.state("speed") == "failed"


def test_a_waiver_covers_only_its_build(failing):
    failing.waive()
    failing.revise(build={"firmware": "1.1", "hardware": "DVT1"})
    failing.green().check(n4="fail")
    assert (failing.state(), failing.evaluation().waivers[0].state) == ("failed", "outdated")


def test_a_waiver_does_not_follow_a_criterion_that_is_redefined(failing):
    failing.waive()
    failing.revise(criteria=[XID | {"group": "feed"}, SPEED, SOAK])
    assert failing.evaluation().waivers[0].state == "outdated"


def test_a_waiver_expires_at_the_end_of_its_last_day_in_the_programs_zone(start):
    atlas = start(timezone="America/New_York")
    atlas.green().check(n4="fail")
    atlas.waive(until=date(2027, 3, 8))
    atlas.now = atlas.now.replace(hour=0, minute=0) + DAY + 5 * HOUR - MINUTE
    assert atlas.state() == "waived"
    atlas.now += MINUTE
    assert atlas.state() == "failed"


def test_a_request_that_has_expired_can_no_longer_be_approved(failing):
    number = failing.ask_waiver()
    failing.now += 10 * DAY
    with pytest.raises(Refused, match="does not wait"):
        failing.confirm(number, "tpm")


def test_a_revoked_waiver_covers_nothing_from_then_on(failing):
    number = failing.waive()
    failing.approve("feed")
    before = failing.now
    with pytest.raises(Forbidden):
        failing.do("viewer", revoke, number, "No")
    failing.do("ads-lead", revoke, number, "It spreads")
    assert (failing.state(), failing.groups()["feed"]) == ("failed", "stale")
    assert failing.evaluation(before).verdicts["xid"].state == "waived"


@pytest.mark.parametrize("person", ["tpm", "hw-owner"])
def test_a_rejected_request_can_no_longer_be_approved(failing, person):
    number = failing.ask_waiver()
    failing.do(person, reject, number, "Fix it")
    with pytest.raises(Refused, match="does not wait"):
        failing.confirm(number, "ads-lead")


def test_a_waiver_never_lifts_a_veto(failing):
    failing.veto("ads")
    failing.waive(confirmed_by="ads-lead")
    assert (failing.groups()["ads"], failing.gate().state) == ("vetoed", "blocked")


@pytest.mark.parametrize(("work", "flagged"), [("5d", False), ("7d", True)])
def test_a_waiver_that_lapses_before_the_forecast_is_flagged_now(failing, work, flagged):
    failing.revise(tasks=[{"id": "work", "phase": "dvt", "estimate": work}])
    failing.waive()
    flags = gate_flags(load_snapshot(failing.context("tpm"), "atlas").assessment, "dvt")
    assert [flag.kind for flag in flags] == ["lapsing_waiver"] * flagged


@pytest.mark.parametrize(
    "terms", [{"until": date(2027, 3, 7)}, {"nodes": "n9"}, {"nodes": "n[1-"}, {"nodes": ""}]
)
def test_a_past_expiry_or_an_unknown_node_is_bad_input(failing, terms):
    with pytest.raises(InputError):
        failing.ask_waiver(**terms)


def test_a_met_criterion_has_nothing_to_waive(atlas):
    with pytest.raises(Refused, match="nothing to waive"):
        atlas.green().ask_waiver()
