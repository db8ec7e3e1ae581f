"""Signers see how a criterion became green."""

import pytest

from npi.model.evidence.results import Result
from npi.services.decisions.evidence import attest, carry_forward
from npi.services.reviews.packs import draft_pack
from npi.services.state.snapshots import load_snapshot
from npi.services.state.transaction import ProgramTransaction
from tests.reports.reviewed import table_of
from tests.services.decisions.atlas import MINUTE, NODES, SOAK, SPEED, XID


def speed(bar, **keys):
    return SPEED | {"rule": SPEED["rule"] | {"at_least": bar}} | keys


def flags(atlas, phase="dvt"):
    """As judged afresh, which the cached status must equal."""
    found = atlas.gate(phase).flags
    assert load_snapshot(atlas.context("viewer"), atlas.id).assessment.gate(phase).flags == found
    return [flag.text for flag in found]


@pytest.fixture
def slow(atlas):
    atlas.green().measure(95)
    return atlas


@pytest.fixture
def broken(atlas):
    atlas.green().check(n2="fail")
    return atlas


def test_a_lowered_bar_is_flagged_until_the_evidence_meets_the_old_one(slow):
    slow.revise(criteria=[XID, speed(90), SOAK])
    [text] = flags(slow)
    assert text.startswith("speed: Met only since tpm lowered the bar from 380 to 90 on 8 Mar")
    slow.measure(379)
    assert len(flags(slow)) == 1
    slow.measure(380)
    assert flags(slow) == []


def test_a_bar_that_is_lowered_just_before_the_slow_result_is_flagged(atlas):
    atlas.green().revise(criteria=[XID, speed(90), SOAK])
    assert flags(atlas) == []
    atlas.measure(95)
    assert "lowered the bar" in flags(atlas)[0]


def test_a_bar_lowered_in_steps_is_one_flag_and_none_while_it_still_fails(slow):
    slow.revise(criteria=[XID, speed(200), SOAK])
    assert flags(slow) == []
    slow.revise(criteria=[XID, speed(90), SOAK])
    slow.revise(criteria=[XID, speed(80), SOAK])
    [text] = flags(slow)
    assert ("380 to 200" in text, "200 to 90" in text, "to 80" in text) == (True, True, False)


@pytest.mark.parametrize(
    ("now", "words"),
    [
        (XID | {"tolerance": "25%"}, "Met only since tpm raised the tolerance from 0% to 25%"),
        (XID | {"id": "xid2", "tolerance": "25%"}, 'replaced "xid" with "xid2" and raised the tolerance'),
        (XID | {"rule": {"kind": "pass_rate", "check": "xid", "at_least": "50%"}}, "all_pass to pass_rate"),
        (XID | {"rule": {"kind": "all_pass", "check": "fan"}}, "changed check from xid to fan"),
        (XID | {"phase": "pvt"}, "Failed, and out of DVT only since tpm moved it from DVT to PVT"),
        (None, "xid: Failed, and out of DVT only since tpm dropped it"),
    ],
)
def test_any_change_that_hides_a_failure_is_flagged(broken, now, words):
    broken.check("fan", **dict.fromkeys(NODES, "pass"))
    if broken.revise(criteria=[*filter(None, [now]), SPEED, SOAK]).waiting:
        broken.confirm(len(broken.kinds()), "hw-owner")
    [text] = flags(broken)
    assert words in text
    broken.check(n2="pass")
    assert flags(broken) == []


def test_a_criterion_that_is_dropped_and_comes_back_easier_under_another_id_is_flagged(slow):
    slow.revise(criteria=[XID, SOAK])
    slow.revise(criteria=[XID, speed(90, id="pace"), SOAK])
    [text] = flags(slow)
    assert text.startswith("pace: Met only since tpm dropped it")
    assert "lowered the bar from 380 to 90" in text


def test_a_renaming_or_the_dropping_of_what_never_failed_is_no_flag(slow):
    slow.revise(criteria=[speed(380, id="pace")])
    assert flags(slow) == flags(slow, "pvt") == []


def test_a_dropped_failure_outlasts_a_new_build(slow):
    slow.revise(criteria=[XID, SOAK])
    slow.revise(build={"firmware": "1.1", "hardware": "DVT1"})
    assert "dropped it" in flags(slow)[0]


def test_a_tolerance_that_hides_a_silent_node_is_flagged(atlas):
    atlas.check(n1="pass", n2="pass", n3="pass")
    atlas.revise(criteria=[XID | {"tolerance": "25%"}, SPEED, SOAK])
    assert "raised the tolerance" in flags(atlas)[0]


def test_a_reworded_attestation_does_not_hide_a_denial(start):
    stated = {"id": "leak", "phase": "dvt", "rule": {"kind": "attested", "statement": "No leak"}}
    atlas = start(criteria=[stated])
    atlas.do("tpm", attest, "leak", "https://reports.example/1", "It drips", holds=False)
    atlas.revise(criteria=[stated | {"rule": {"kind": "attested", "statement": "No big leak"}}])
    atlas.do("tpm", attest, "leak", "https://reports.example/2")
    assert "changed statement from No leak to No big leak" in flags(atlas)[0]


def test_one_typed_pass_for_many_nodes_is_flagged_until_the_failing_one_passes(broken):
    broken.now += MINUTE
    broken.add(Result(broken.now, "xid", "pass", node="n[1-4]"))
    assert broken.state() == "met"
    assert flags(broken)[0].startswith("xid: Met only since tpm added one result for all of n[1-4] on 8 Mar")
    broken.check(n2="pass")
    assert flags(broken) == []


def test_a_run_on_many_nodes_that_hides_no_failure_is_no_flag(atlas):
    atlas.check(**{"n[1-4]": "fail"})
    atlas.check(**{"n[1-4]": "pass"})
    assert (atlas.state(), flags(atlas)) == ("met", [])


def test_the_flag_leads_the_first_page_of_the_pack(slow):
    slow.revise(criteria=[XID, speed(90), SOAK])
    assessment = load_snapshot(slow.context("viewer"), slow.id).assessment
    assert [each.kind for each in assessment.gate("dvt").flags] == ["eased"]
    pack = draft_pack(slow.context("viewer"), slow.id, "dvt")
    assert "lowered the bar from 380 to 90" in table_of(pack, "Decisions needed").rows[0][0]
    assert "1 flagged" in pack.summary.figures[-1].note


def test_the_flag_ends_with_an_exit_that_the_groups_signed(slow):
    slow.revise(criteria=[XID, speed(90), SOAK])
    slow.approve("ads")
    slow.approve("feed")
    before = slow.now
    slow.exit()
    assert flags(slow) == flags(slow, "pvt") == []
    assert len(slow.gate(as_of=before).flags) == 1


def test_a_failure_that_was_dropped_for_an_exit_never_passed(start):
    early = speed(380, phase="evt")
    atlas = start(phases=["evt", "dvt", "pvt"], criteria=[early, XID])
    atlas.measure(95)
    atlas.revise(criteria=[XID])
    atlas.exit("evt")
    assert "out of EVT only since tpm dropped it" in flags(atlas)[0]  # no signer has seen it yet
    atlas.revise(criteria=[early, XID])
    [text] = flags(atlas)
    assert text.startswith("speed never passed: EVT exited without it")


@pytest.mark.parametrize(
    ("after", "tokens", "words"),
    [
        ({"id": "pace"}, 95, "has regressed"),
        ({"grace": "1h"}, 95, "has regressed"),
        (speed(500), 400, "never passed"),
    ],
)
def test_only_what_passed_at_the_exit_can_regress(atlas, after, tokens, words):
    atlas.ready().exit()
    atlas.revise(criteria=[XID, SPEED | after, SOAK])
    atlas.measure(tokens)
    [text] = flags(atlas, "pvt")
    assert words in text


def test_a_program_with_no_such_change_reads_no_earlier_revision(slow, monkeypatch):
    slow.revise(criteria=[XID, SPEED, SOAK, SOAK | {"id": "more"}], name="Atlas 2")
    monkeypatch.setattr(ProgramTransaction, "program_of", None)
    assert flags(slow) == []


def test_carried_evidence_names_the_build_that_it_ran_on(atlas):
    atlas.green()
    for version in ("1.1", "1.2"):
        atlas.revise(build={"firmware": version, "hardware": "DVT1"})
        atlas.do("tpm", carry_forward, "xid", "Only the fan curve changed")
        assert atlas.evaluation().verdicts["xid"].summary.endswith("carried forward: it ran on firmware=1.0")
    atlas.check(**dict.fromkeys(NODES, "pass"))
    assert "carried" not in atlas.evaluation().verdicts["xid"].summary


def test_asking_for_fewer_gpus_is_flagged(start):
    atlas = start(gpus_per_node=2)
    atlas.add(*(Result(atlas.now, "xid", "pass", node=node, device="0") for node in NODES))
    assert atlas.state() == "missing"
    atlas.revise(gpus_per_node=1)
    assert "lowered gpus_per_node from 2 to 1" in flags(atlas)[0]
