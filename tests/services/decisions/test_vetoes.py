from datetime import date

import pytest

from npi.model.diagnostics import InputError, NotFound, Refused
from npi.model.plan.duration import parse_duration
from npi.schedule.network.ordering import CycleError
from npi.services.auth.permissions import Forbidden
from npi.services.decisions import confirmations, vetoes
from npi.services.decisions.delegations import delegate
from npi.services.decisions.inbox import groups_of
from npi.services.state.snapshots import load_snapshot
from npi.services.state.transaction import visible_programs
from tests.services.decisions.atlas import ADS, DAY, FEED, NEXT_WEEK, NODES

FIX = {"id": "fix", "estimate": "3d"}
RAMP = {"id": "ramp", "estimate": "1d", "after": ["gate:dvt"]}


def forecast(atlas):
    return load_snapshot(atlas.context("tpm"), "atlas").assessment.forecast("dvt")


def appoint(atlas, signers, confirmed_by):
    groups = [ADS, FEED | {"signers": signers}]
    atlas.confirm(atlas.revise(product_groups=groups).request, confirmed_by)
    atlas.settings["product_groups"] = groups


def test_a_group_may_veto_an_all_green_gate_and_nobody_outvotes_it(atlas):
    atlas.ready().veto("feed", lifts_when="Loss matches")
    (blocker,) = atlas.gate().blockers
    assert blocker.text == "Feed has vetoed: Loss diverges (lifts when: Loss matches)"
    with pytest.raises(Refused, match="Feed has vetoed"):
        atlas.exit()


@pytest.mark.parametrize("reason", [" ", "x" * 10_001, "bad \udcff byte"])
def test_a_veto_needs_a_reason_that_can_be_kept(atlas, reason):
    with pytest.raises(InputError):
        atlas.do("ads-lead", vetoes.veto, "dvt", "ads", reason)


def test_a_veto_survives_new_builds_passing_tests_and_staff_changes(atlas):
    atlas.veto("feed")
    atlas.revise(build={"firmware": "2.0"})
    appoint(atlas.green(), ["feed-next"], "feed-lead")
    assert atlas.groups()["feed"] == "vetoed"


@pytest.mark.parametrize("person", ["tpm", "admin", "ads-lead"])
def test_only_that_group_lifts_its_veto(atlas, person):
    atlas.veto("feed")
    with pytest.raises(Forbidden):
        atlas.lift("feed", by=person)


def test_lifting_is_not_approving(atlas):
    atlas.ready().veto("ads")
    atlas.lift("ads", by="ads-second")
    assert (atlas.groups()["ads"], atlas.gate().state) == ("pending", "awaiting_signoff")


def test_a_vetos_tasks_and_estimate_move_the_forecast(start):
    atlas = start(tasks=[FIX]).ready()
    atlas.veto("ads", estimate=parse_duration("2d"), tasks=["fix"])
    assert (forecast(atlas).date.date(), forecast(atlas).unestimated_reasons) == (
        date(2027, 3, 12),
        (),
    )  # Monday + 3 + 2


def test_a_link_that_would_close_a_cycle_is_refused_and_the_veto_never_is(start):
    inner = {"id": "inner", "estimate": "1d", "parent": "later"}
    atlas = start(tasks=[FIX, RAMP, {"id": "later", "after": ["ramp"]}, inner]).ready()
    veto = atlas.veto("ads", tasks=["ramp", "fix", "inner", "later", "fixx"]).event
    assert veto.tasks == ("fix",)
    assert {name for name, why in veto.unlinked if "circle" in why} == {"ramp", "inner", "later"}
    assert 'Did you mean "fix"?' in dict(veto.unlinked)["fixx"]
    assert forecast(atlas).date.date() == date(2027, 3, 10)


def test_a_revision_cannot_close_a_cycle_through_a_vetos_task(start):
    atlas = start(tasks=[FIX])
    atlas.veto("ads", tasks=["fix"])
    with pytest.raises(CycleError, match="the veto names this task"):
        atlas.revise(tasks=[FIX | {"after": ["gate:dvt"]}])


def test_dropping_a_vetos_task_leaves_the_veto_without_an_estimate(start):
    atlas = start(tasks=[FIX]).ready()
    atlas.veto("ads", tasks=["fix"])
    atlas.revise(tasks=[])
    assert forecast(atlas).unestimated_reasons == ("The veto by Ads has no estimate",)


def test_a_signer_whom_an_administrator_appointed_after_the_veto_needs_a_second(atlas):
    atlas.veto("feed")
    appoint(atlas, ["feed-lead", "stand-in"], "admin")
    asked = atlas.lift("feed", by="stand-in")
    assert atlas.groups()["feed"] == "vetoed"
    with pytest.raises(Refused, match="waits for a second signer"):
        atlas.lift("feed", by="stand-in")
    for outsider in ("stand-in", "admin", "tpm"):
        with pytest.raises(Forbidden):
            atlas.confirm(asked.number, outsider)
    atlas.confirm(asked.number, "feed-lead")
    assert atlas.groups()["feed"] == "pending"


def test_two_appointed_signers_together_may_lift(atlas):
    atlas.veto("feed")
    appoint(atlas, ["first", "second"], "admin")
    atlas.lift("feed", by="first")
    atlas.lift("feed", by="second")
    assert (atlas.groups()["feed"], atlas.evaluation().requests) == ("pending", ())


def test_an_appointed_signer_cannot_pass_on_more_than_they_have(atlas):
    atlas.veto("feed")
    appoint(atlas, ["stand-in"], "admin")
    appoint(atlas, ["friend"], "stand-in")
    assert atlas.lift("feed", by="friend").event.kind == "lift_requested"


def test_a_signer_appointed_by_the_group_or_before_the_veto_lifts_alone(atlas):
    appoint(atlas, ["early"], "admin")
    for lifter in ("early", "successor"):
        atlas.veto("feed", by="early")
        if lifter == "successor":
            appoint(atlas, ["successor"], "early")
        assert atlas.lift("feed", by=lifter).event.kind == "lifted"


def test_a_request_to_lift_does_not_cover_a_later_veto(atlas):
    atlas.veto("feed")
    appoint(atlas, ["feed-lead", "stand-in"], "admin")
    asked = atlas.lift("feed", by="stand-in")
    atlas.veto("feed")
    with pytest.raises(Refused, match="does not wait"):
        atlas.confirm(asked.number, "feed-lead")


def deputise(atlas, by="feed-lead", person="deputy", **dates):
    return atlas.do(by, delegate, "feed", person, ["dvt"], NEXT_WEEK, **dates)


def test_a_delegate_is_shown_as_b_for_a(atlas):
    deputise(atlas.green())
    atlas.approve("feed", by="deputy")
    assert atlas.gate().signoff("feed").by == "deputy for feed-lead"
    assert atlas.lines()[-1].text == "deputy for feed-lead approved DVT on behalf of Feed."


def test_a_delegation_holds_only_for_its_group_gates_and_dates(atlas):
    deputise(atlas.green(), first_day=date(2027, 3, 9))
    atlas.check("soak", **dict.fromkeys(NODES, "pass"))
    with pytest.raises(Forbidden):
        atlas.approve("feed", by="deputy")
    atlas.now += 7 * DAY
    assert [atlas.do("deputy", groups_of, phase) for phase in ("dvt", "pvt")] == [["feed"], []]
    for group, phase in (("feed", "pvt"), ("ads", "dvt")):
        with pytest.raises(Forbidden):
            atlas.approve(group, phase, by="deputy")
    atlas.approve("feed", by="deputy")
    atlas.now += DAY
    with pytest.raises(NotFound):
        atlas.approve("feed", by="deputy")


def test_a_delegate_sees_the_program_until_the_delegation_is_revoked(atlas):
    number = deputise(atlas).number
    assert [program.id for program in visible_programs(atlas.context("deputy"))] == ["atlas"]
    atlas.do("feed-lead", confirmations.revoke, number, "Back early")
    assert visible_programs(atlas.context("deputy")) == []


def test_a_delegation_ends_when_its_giver_stops_being_a_signer(atlas):
    deputise(atlas, person="viewer")
    appoint(atlas, ["successor"], "feed-lead")
    with pytest.raises(Forbidden):
        atlas.veto("feed", by="viewer")


def test_a_delegate_cannot_delegate(atlas):
    deputise(atlas)
    with pytest.raises(Forbidden):
        deputise(atlas, by="deputy", person="friend")


def test_a_delegate_lifts_their_own_veto_but_not_the_signers(atlas):
    deputise(atlas)
    signers = atlas.veto("feed")
    atlas.veto("feed", by="deputy")
    atlas.lift("feed", by="deputy")
    assert atlas.gate().signoff("feed").veto_entries == (signers,)
    with pytest.raises(Forbidden, match="only their own veto"):
        atlas.lift("feed", by="deputy")
