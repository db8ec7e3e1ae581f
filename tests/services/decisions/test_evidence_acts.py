import pytest

from npi.gating.revisions.changes import listed_changes
from npi.model.diagnostics import InputError, NotFound, Refused
from npi.model.evidence.results import Result
from npi.services.auth.accounts import list_people
from npi.services.auth.permissions import Forbidden
from npi.services.decisions.confirmations import revoke
from npi.services.decisions.evidence import attest, carry_forward, request_withdrawal
from npi.services.evidence.ingest import ingest
from tests.services.decisions.atlas import DAY, NODES, SOAK, XID

SAFETY = {"id": "safety", "phase": "dvt", "rule": {"kind": "attested", "by": "hw-owner"}}
LINK = "https://wiki.example/cert"


def flash(atlas, firmware):
    atlas.revise(build={"firmware": firmware, "hardware": "DVT1"})
    return atlas


def test_being_named_by_a_criterion_is_a_role(start):
    atlas = start(criteria=[XID | {"owner": "lab"}, SAFETY | {"rule": {"kind": "attested", "by": "officer"}}])
    atlas.do("officer", attest, "safety", LINK)
    atlas.waive(by="lab")
    assert (atlas.state("safety"), atlas.state("xid")) == ("met", "waived")
    roles = {each.name: [role.title for role in each.roles] for each in list_people(atlas.context("admin"))}
    assert (roles["lab"], roles["officer"]) == (["criterion owner"], ["criterion owner"])


def send(atlas, name, *checks):
    results = [Result(atlas.now, check, "pass", node=node) for check in checks for node in NODES]
    return atlas.do(name, ingest, "results.jsonl", results, None)


def test_a_criterions_owner_adds_its_results_and_may_ask_to_withdraw_them(start):
    atlas = start(criteria=[XID | {"owner": "lab"}, SOAK])
    batch = send(atlas, "lab", "xid", "read by nothing").batch
    assert atlas.state() == "met"
    atlas.confirm(atlas.do("lab", request_withdrawal, batch, "Wrong rack").number, "tpm")
    assert atlas.state() == "missing"


@pytest.mark.parametrize(
    ("theirs", "also_sent"), [("soak", "SOAK"), ("xid", "xid"), ("dcgm memory", "dcgm diag")]
)
def test_a_criterions_owner_adds_nothing_that_bears_on_anothers_criterion(start, theirs, also_sent):
    atlas = start(criteria=[XID | {"owner": "lab"}, SOAK | {"rule": {"kind": "all_pass", "check": theirs}}])
    with pytest.raises(Forbidden, match="also bear on soak, which lab does not own"):
        send(atlas, "lab", "xid", also_sent)
    assert (atlas.state(), atlas.state("soak")) == ("missing", "missing")


def test_owning_a_criterion_that_reads_no_results_gives_no_right_to_add_any(start):
    with pytest.raises(Forbidden, match="no role"):
        send(start(criteria=[SAFETY | {"owner": "lab"}]), "lab", "xid")


def test_a_plain_build_holds_from_the_start_and_a_change_of_it_from_its_load(atlas):
    atlas.add(*(Result(atlas.now - 30 * DAY, "xid", "pass", node=node) for node in NODES))
    before = atlas.now
    assert flash(atlas, "1.1").state() == "stale"
    assert atlas.evaluation(before).verdicts["xid"].state == "met"


def test_a_recorded_decision_carries_one_criterions_results_forward(atlas):
    flash(atlas.ready(), "1.1")
    number = atlas.do("hw-owner", carry_forward, "xid", "Only the fan table changed").number
    assert (atlas.state(), atlas.state("speed"), atlas.groups()["feed"]) == ("met", "stale", "stale")
    atlas.do("tpm", revoke, number, "More changed")
    assert atlas.state() == "stale"


def test_results_are_carried_one_build_at_a_time(atlas):
    flash(atlas.green(), "1.1").do("tpm", carry_forward, "xid", "Harmless")
    assert flash(atlas, "1.2").state() == "stale"
    atlas.do("tpm", carry_forward, "xid", "Harmless")
    assert atlas.state() == "met"


@pytest.mark.parametrize("name", ["1.0", "firmware=1.0", "hardware=DVT1, firmware=1.0"])
def test_an_older_build_is_carried_only_by_name(atlas, name):
    flash(flash(atlas.green(), "1.1"), "1.2").do("tpm", carry_forward, "xid", "Harmless")
    assert atlas.state() == "stale"
    with pytest.raises(NotFound):
        atlas.do("tpm", carry_forward, "xid", "Harmless", "0.9")
    atlas.do("tpm", carry_forward, "xid", "Harmless", name)
    assert atlas.state() == "met"


def test_failures_are_carried_forward_with_the_passes(atlas):
    atlas.green().check(n1="fail")
    flash(atlas, "1.1").do("tpm", carry_forward, "xid", "Harmless")
    assert atlas.state() == "failed"


def test_only_a_group_carries_its_own_criterion_forward(atlas):
    with pytest.raises(Refused, match="nothing to carry"):
        atlas.green().do("ads-lead", carry_forward, "speed", "Harmless")
    with pytest.raises(Forbidden):
        flash(atlas, "1.1").do("tpm", carry_forward, "speed", "Harmless")
    atlas.do("ads-lead", carry_forward, "speed", "Harmless")
    assert atlas.state("speed") == "met"


def test_withdrawing_a_batch_needs_a_reason_and_a_second_person_and_is_listed(atlas):
    batch = atlas.green().check(n1="fail")
    with pytest.raises(InputError):
        atlas.do("tpm", request_withdrawal, batch, "")
    number = atlas.do("tpm", request_withdrawal, batch, "From another cluster").number
    with pytest.raises(Forbidden, match="second person"):
        atlas.confirm(number, "tpm")
    before = atlas.now
    atlas.confirm(number, "hw-owner")
    assert (atlas.evaluation(before).verdicts["xid"].state, atlas.state()) == ("failed", "met")
    (listed,) = atlas.read(lambda tx: listed_changes(tx.program, tx.entries))
    assert listed.change.kind == "evidence"
    assert "From another cluster. Confirmed by hw-owner" in listed.change.text
    with pytest.raises(Refused, match="already been withdrawn"):
        atlas.do("tpm", request_withdrawal, batch, "Again")


@pytest.mark.parametrize("batch", [0, 7, 10**30])
def test_a_batch_that_is_not_there_is_bad_input(atlas, batch):
    with pytest.raises(NotFound):
        atlas.do("tpm", request_withdrawal, batch, "Wrong")


def test_only_the_named_person_attests_and_with_a_link(start):
    atlas = start(criteria=[SAFETY, XID])
    with pytest.raises(Forbidden):
        atlas.do("tpm", attest, "safety", LINK)
    with pytest.raises(InputError):
        atlas.do("hw-owner", attest, "safety", " ")
    number = atlas.do("hw-owner", attest, "safety", LINK).number
    assert atlas.state("safety") == "met"
    atlas.do("hw-owner", revoke, number, "Wrong board")
    assert atlas.state("safety") == "missing"


def test_a_measured_criterion_cannot_be_attested(atlas):
    with pytest.raises(Refused, match="judged on results"):
        atlas.do("tpm", attest, "xid", LINK)


def test_an_attestation_does_not_follow_a_changed_statement(start):
    atlas = start(criteria=[SAFETY])
    atlas.do("hw-owner", attest, "safety", LINK)
    atlas.revise(criteria=[SAFETY | {"rule": SAFETY["rule"] | {"statement": "Certified in every region"}}])
    assert atlas.state("safety") == "missing"
