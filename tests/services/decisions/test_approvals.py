from datetime import date

import pytest

from npi.model.diagnostics import InputError, Refused
from npi.services.auth.permissions import Forbidden
from npi.services.decisions.approvals import NewCondition, close_condition
from npi.services.decisions.evidence import attest
from tests.services.decisions.atlas import ADS, FEED, NEXT_WEEK, NODES, SOAK, SPEED, XID

RUNBOOK = NewCondition("Write the runbook", "hw-owner", NEXT_WEEK)


def token(atlas):
    return atlas.read(lambda tx: tx.watermark.token)


def test_silence_is_not_consent(atlas):
    atlas.green().approve("ads")
    assert atlas.groups() == {"ads": "approved", "feed": "pending"}
    assert atlas.gate().state == "awaiting_signoff"


@pytest.mark.parametrize("person", ["tpm", "feed-lead", "viewer", "admin"])
def test_only_a_groups_own_signer_approves_for_it(atlas, person):
    with pytest.raises(Forbidden):
        atlas.green().approve("ads", by=person)


def test_an_approval_records_the_shared_criteria_and_the_groups_own(atlas):
    atlas.green().check(n4="fail")
    waiver = atlas.waive()
    seen = atlas.approve("ads").event.seen
    assert {name: (each.state, each.waivers) for name, each in seen.items()} == {
        "xid": ("waived", (waiver,)),
        "speed": ("met", ()),
    }
    assert seen["xid"].build == {"firmware": "1.0", "hardware": "DVT1"}
    assert list(atlas.approve("feed").event.seen) == ["xid"]


def test_approval_is_refused_while_a_criterion_is_neither_met_nor_waived(atlas):
    atlas.check(**dict.fromkeys(NODES, "pass"))
    with pytest.raises(Refused, match="speed is missing"):
        atlas.approve("ads")
    atlas.approve("feed")


def test_approval_is_refused_under_the_groups_own_veto_only(atlas):
    atlas.green().veto("ads")
    with pytest.raises(Refused, match="open veto"):
        atlas.approve("ads", by="ads-second")
    atlas.approve("feed")


def test_approval_is_refused_if_a_waiver_came_while_the_page_was_open(atlas):
    shown = token(atlas.green())
    atlas.check(n4="fail")
    waiver = atlas.waive()
    with pytest.raises(
        Refused, match=f'changed since you saw it: the criterion "xid" gained waiver {waiver}'
    ):
        atlas.approve("ads", seen=shown)
    atlas.approve("ads", seen=token(atlas))


def test_approval_is_refused_if_the_bar_moved_while_the_page_was_open(atlas):
    shown = token(atlas.green())
    atlas.revise(criteria=[XID, SPEED | {"rule": SPEED["rule"] | {"at_least": 100}}, SOAK])
    with pytest.raises(Refused, match='"speed" was redefined'):
        atlas.approve("ads", seen=shown)
    atlas.approve("feed", seen=shown)


def test_approval_is_refused_if_a_verdict_changed_while_the_page_was_open(atlas):
    shown = token(atlas)
    with pytest.raises(Refused, match='"xid" was missing and is now met'):
        atlas.green().approve("ads", seen=shown)


def test_more_passes_and_other_decisions_do_not_refuse_the_click(atlas):
    shown = token(atlas.green())
    atlas.green().approve("feed")
    atlas.approve("ads", seen=shown)
    assert atlas.gate().state == "ready"


@pytest.mark.parametrize("bad", ["", "abc", "0.0.0", "1.1." + "9" * 30])
def test_a_token_that_is_none_is_bad_input(atlas, bad):
    with pytest.raises(InputError, match="not a token"):
        atlas.green().approve("ads", seen=bad)


def test_a_token_from_the_future_shows_nothing_and_is_refused(atlas):
    with pytest.raises(InputError, match="not a token"):
        atlas.green().approve("ads", seen="999.999.99999999999999999")


def test_a_condition_blocks_the_next_gate_until_its_group_closes_it(atlas):
    atlas.green().approve("ads", conditions=[RUNBOOK])
    atlas.approve("feed")
    atlas.exit()
    atlas.check("soak", **dict.fromkeys(NODES, "pass"))
    gate = atlas.gate("pvt")
    (condition,), (blocker,) = gate.conditions, gate.blockers
    assert (gate.state, blocker.owner) == ("blocked", "hw-owner")
    assert "Write the runbook (due 15 Mar 2027)" in blocker.text
    for outsider in ("hw-owner", "tpm", "feed-lead"):
        with pytest.raises(Forbidden):
            atlas.do(outsider, close_condition, condition.number, "Done")
    atlas.do("ads-second", close_condition, condition.number, "Done")
    assert atlas.gate("pvt").state == "awaiting_signoff"
    with pytest.raises(Refused, match="was closed"):
        atlas.do("ads-lead", close_condition, condition.number, "Done")


def test_approving_again_does_not_shed_a_condition(atlas):
    atlas.green().approve("ads", conditions=[RUNBOOK])
    atlas.approve("ads")
    assert len(atlas.gate("pvt").conditions) == 1


def test_the_last_signoff_gate_takes_no_conditions(start):
    atlas = start(phases=["dvt", "pvt", "mp"])
    atlas.check("soak", **dict.fromkeys(NODES, "pass"))
    with pytest.raises(Refused, match="last sign-off gate"):
        atlas.approve("ads", "pvt", conditions=[RUNBOOK])


@pytest.mark.parametrize(
    "condition",
    [
        NewCondition("Runbook", " ", NEXT_WEEK),
        NewCondition("", "tpm", NEXT_WEEK),
        NewCondition("Runbook", "tpm", date(2027, 3, 7)),
    ],
)
def test_a_condition_needs_its_text_an_owner_and_a_date_to_come(atlas, condition):
    with pytest.raises(InputError):
        atlas.green().approve("ads", conditions=[condition])
    assert atlas.groups()["ads"] == "pending"


def test_development_approval_records_the_groups_workloads_and_pass_bars(start):
    design = {"id": "design", "phase": "por", "rule": {"kind": "attested"}}
    ads = ADS | {"workloads": ["ranking"], "stack": "prod"}
    atlas = start(phases=["por", "dvt"], product_groups=[ads, FEED], criteria=[design, SPEED])
    atlas.do("tpm", attest, "design", "https://wiki.example/design")
    shown = token(atlas)
    atlas.approve("ads", "por")
    atlas.revise(criteria=[design, SPEED | {"rule": SPEED["rule"] | {"at_least": 100}}])
    recorded = atlas.gate("por").signoff("ads").requirements
    assert (recorded.workloads, recorded.stack) == (("ranking",), "prod")
    assert recorded.bars == {"speed": "threshold at DVT: metric tokens, at_least 380"}
    with pytest.raises(Refused, match="pass bars changed"):
        atlas.approve("ads", "por", seen=shown)
