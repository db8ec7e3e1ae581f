"""An act that is sent again while it is in force counts once. Otherwise it is a new act."""

import pytest

from npi.services.decisions import vetoes
from npi.services.decisions.confirmations import reject, revoke
from npi.services.decisions.delegations import delegate
from npi.services.decisions.evidence import attest, carry_forward
from npi.services.plans.baselines import set_baseline
from tests.faults.steps import CONDITIONS
from tests.services.decisions.atlas import DAY, NEXT_WEEK, SOAK, XID, Atlas

SAFETY = {"id": "safety", "phase": "pvt", "rule": {"kind": "attested", "max_age": "7d"}}
ACTS = {
    "approve": lambda atlas: atlas.approve("ads", conditions=CONDITIONS),
    "veto": lambda atlas: atlas.veto("ads", tasks=["burnin", "unknown"]),
    "waive": lambda atlas: atlas.ask_waiver(nodes="n1"),
    "delegate": lambda atlas: atlas.do("ads-lead", delegate, "ads", "deputy", ["dvt"], NEXT_WEEK).number,
    "attest": lambda atlas: atlas.do("tpm", attest, "safety", "https://example.com/a").number,
    "carry": lambda atlas: atlas.do("tpm", carry_forward, "soak", "Only the BMC changed").number,
    "baseline": lambda atlas: atlas.do("tpm", set_baseline, reason="Agreed").baseline.entry,
}


@pytest.fixture
def atlas(store):
    tasks = [{"id": "burnin", "phase": "dvt", "estimate": "10d"}]
    made = Atlas(store, criteria=[XID, SOAK, SAFETY], tasks=tasks)
    made.revise(build={"firmware": "2.0", "hardware": "DVT1"})
    return made.green()


@pytest.mark.parametrize("event", ACTS)
def test_a_repeat_answers_with_the_first_entry_and_adds_none(atlas, event):
    first = ACTS[event](atlas)
    atlas.approve("feed")
    kinds = atlas.kinds()
    assert (ACTS[event](atlas), atlas.kinds()) == (first, kinds)


@pytest.mark.parametrize(
    ("event", "end"), [("waive", reject), ("delegate", revoke), ("attest", revoke), ("carry", revoke)]
)
def test_what_was_taken_back_can_be_done_again(atlas, event, end):
    first = ACTS[event](atlas)
    atlas.do("ads-lead" if event == "delegate" else "tpm", end, first, "A mistake")
    assert ACTS[event](atlas) == first + 2


def test_a_lifted_veto_can_be_raised_again_in_the_same_words(atlas):
    atlas.veto("ads")
    atlas.lift("ads")
    atlas.veto("ads")
    assert atlas.groups()["ads"] == "vetoed"


def test_another_signer_or_another_reason_is_no_repeat(atlas):
    atlas.veto("ads")
    atlas.veto("ads", by="ads-second")
    atlas.do("ads-lead", vetoes.veto, "dvt", "ads", "It also hangs")
    assert len(atlas.gate().signoff("ads").vetoes) == 3


def test_approving_again_after_going_stale_keeps_each_open_condition_once(atlas):
    ACTS["approve"](atlas)
    atlas.check(n1="fail")
    atlas.check(n1="pass")
    ACTS["approve"](atlas)
    assert (atlas.groups()["ads"], len(atlas.evaluation().conditions)) == ("approved", len(CONDITIONS))


def test_the_same_attestation_on_a_later_day_renews_it(atlas):
    for _ in range(2):
        ACTS["attest"](atlas)
        atlas.now += 6 * DAY
    assert atlas.state("safety") == "met"
