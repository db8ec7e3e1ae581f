import pytest

from npi.gating.revisions.changes import listed_changes
from npi.model.diagnostics import Refused
from npi.model.evidence.results import Result
from npi.services.auth.permissions import Forbidden
from npi.services.decisions.approvals import NewCondition
from npi.services.decisions.confirmations import reject
from npi.services.reviews.packs import draft_pack
from npi.services.state.transaction import ProgramTransaction
from tests.reports import reviewed
from tests.services.decisions.atlas import ADS, FEED, NEXT_WEEK, SOAK, SPEED, XID

IN_DVT2 = [XID | {"phase": "dvt2"}, SPEED | {"phase": "dvt2"}, SOAK]
WAYS_ROUND = {
    "drop the group": {"product_groups": [ADS]},
    "rename the group": {"product_groups": [ADS, FEED | {"id": "Feed"}]},
    "drop the phase": {"phases": ["pvt"], "criteria": [SOAK]},
    "rename the phase": {"phases": ["dvt2", "pvt"], "criteria": IN_DVT2},
    "drop the sign-off": {"phases": [{"id": "dvt", "signoff": False}, "pvt"]},
    "reorder the phases": {"phases": ["pvt", "dvt"]},
    "put a later phase ahead": {"phases": ["mp", "dvt", "pvt"]},
    "put a double ahead": {"phases": [{"id": "DVT", "signoff": False}, "dvt", "pvt"]},
    "put a namesake ahead": {"phases": [{"id": "x", "name": "DVT"}, {"id": "dvt", "name": "Old"}, "pvt"]},
    "name an earlier production gate": {"phases": ["evt", "dvt", "pvt"], "production_gate": "evt"},
    "imply an earlier production gate": {"phases": ["pvt2", "dvt"], "criteria": [XID]},
}
NEW_SIGNER = [ADS, FEED | {"signers": ["feed-next"]}]
ways_round = pytest.mark.parametrize("changes", WAYS_ROUND.values(), ids=WAYS_ROUND)


def program(atlas):
    return atlas.read(lambda tx: tx.program)


def listed(atlas, since=0, until=None):
    found = atlas.read(lambda tx: listed_changes(tx.program, tx.entries[:until], since))
    return [each.change for each in found]


@ways_round
def test_no_revision_gets_round_an_open_veto(atlas, changes):
    atlas.veto("feed")
    with pytest.raises(Refused, match="while Feed has an open veto on DVT"):
        atlas.revise(by="admin", **changes)
    assert atlas.kinds() == ["revised", "vetoed"]


@ways_round
def test_without_a_veto_such_a_revision_waits_for_the_group(atlas, changes):
    before = program(atlas)
    revision = atlas.revise(**changes)
    assert (revision.changed, revision.number, program(atlas)) == (False, 1, before)
    assert "feed-lead or an administrator, since it" in revision.sentence("atlas")
    with pytest.raises(Forbidden):
        atlas.confirm(revision.request, "tpm")
    atlas.confirm(revision.request, "admin")
    assert program(atlas) != before
    assert "confirmed by admin" in listed(atlas)[0].text


def test_a_veto_that_lands_before_the_confirmation_wins(atlas):
    number = atlas.revise(product_groups=[ADS]).request
    atlas.veto("feed")
    with pytest.raises(Refused, match="open veto"):
        atlas.confirm(number, "admin")
    assert atlas.kinds()[-1] == "vetoed"


def test_each_group_confirms_only_for_itself(atlas):
    number = atlas.revise(**WAYS_ROUND["drop the sign-off"]).request
    atlas.confirm(number, "ads-lead")
    with pytest.raises(Forbidden, match="waits for feed-lead"):
        atlas.confirm(number, "ads-second")
    assert program(atlas).phase("dvt").signoff
    atlas.confirm(number, "feed-lead")
    assert not program(atlas).phase("dvt").signoff


def test_a_gate_does_not_lose_its_sign_off_between_its_exit_and_its_reopening(atlas):
    atlas.ready().exit()
    assert len(atlas.revise(**WAYS_ROUND["drop the sign-off"]).waiting) == 2


def test_a_group_that_joins_after_an_exit_is_not_pending_there(atlas):
    atlas.ready().exit()
    atlas.revise(product_groups=[ADS, FEED, {"id": "search", "signers": ["search-lead"]}])
    assert atlas.groups() == {"ads": "approved", "feed": "approved"}
    pack = draft_pack(atlas.context("tpm"), "atlas", "pvt")
    assert reviewed.listed(pack, "Product groups by gate")[-1][:2] == ("search", "not asked")


def test_only_a_first_load_declares_an_exit(atlas):
    with pytest.raises(Refused, match="only a first load"):
        atlas.revise(by="admin", exited=["dvt"])


def test_a_file_may_list_an_exit_that_was_recorded(atlas):
    atlas.ready().exit()
    assert atlas.revise(exited=["dvt"]).changed
    assert not atlas.gate().declared


@pytest.mark.parametrize("phases", [["pvt"], ["evt", "dvt", "pvt"], ["pvt", "dvt"]])
def test_a_revision_cannot_rewrite_the_phases_that_have_exited(atlas, phases):
    atlas.ready().exit()
    with pytest.raises(Refused, match="An exit is history"):
        atlas.revise(phases=phases, criteria=[SOAK])


def test_a_revision_cannot_reopen_a_declared_exit(start):
    with pytest.raises(Refused, match="reopen it"):
        start(exited=["dvt"]).revise(exited=[])


def test_adding_a_phase_or_a_group_waits_for_nobody(atlas):
    atlas.veto("feed")
    groups = [ADS, FEED, {"id": "search", "signers": ["search-lead"]}]
    assert atlas.revise(phases=["evt", "dvt", "dvt2", "pvt", "mp"], product_groups=groups).changed


def test_dropping_the_gate_that_a_condition_blocks_waits_for_its_group(start):
    atlas = start(phases=["dvt", "mp-pilot", "pvt"])
    atlas.ready().approve("feed", conditions=[NewCondition("Runbook", "tpm", NEXT_WEEK)])
    atlas.exit()
    (waiting,) = atlas.revise(phases=["dvt", "pvt"]).waiting
    assert waiting.startswith("feed-lead or an administrator")


@pytest.mark.parametrize("person", ["feed-lead", "admin"])
def test_a_change_of_signers_waits_for_a_present_signer_or_an_administrator(atlas, person):
    number = atlas.revise(product_groups=NEW_SIGNER).request
    with pytest.raises(Forbidden):
        atlas.confirm(number, "ads-lead")
    atlas.confirm(number, person)
    assert program(atlas).group("feed").signers == ("feed-next",)
    assert [change.text for change in listed(atlas)] == [
        f"tpm changed the signers of Feed from feed-lead to feed-next (confirmed by {person})."
    ]


@pytest.mark.parametrize("group", ["feed", "feed-renamed"])
def test_nobody_confirms_their_own_appointment(atlas, group):
    number = atlas.revise(product_groups=[ADS, {"id": group, "signers": ["admin"]}]).request
    with pytest.raises(Forbidden, match="own appointment"):
        atlas.confirm(number, "admin")


def test_a_groups_first_signer_waits_for_an_administrator_and_says_how_to_get_one(start):
    revision = start(product_groups=[ADS, FEED | {"signers": []}]).revise(product_groups=NEW_SIGNER)
    assert revision.waiting[0].startswith("an administrator (`npi user admin` appoints one)")


def test_a_rejected_proposal_changes_nothing(atlas):
    number = atlas.revise(product_groups=NEW_SIGNER).request
    atlas.do("feed-lead", reject, number, "I am staying")
    with pytest.raises(Refused, match="does not wait"):
        atlas.confirm(number, "admin")
    assert (atlas.evaluation().requests, listed(atlas)) == ((), [])


def test_loading_the_same_proposal_twice_makes_one(atlas):
    assert atlas.revise(product_groups=NEW_SIGNER) == atlas.revise("Again", product_groups=NEW_SIGNER)


def test_a_newer_proposal_of_the_same_change_replaces_the_older(atlas):
    atlas.revise(product_groups=NEW_SIGNER)
    newer = atlas.revise(product_groups=NEW_SIGNER, name="Atlas").request
    assert [request.number for request in atlas.evaluation().requests] == [newer]


def test_a_change_of_who_may_be_the_second_person_is_listed(atlas):
    atlas.revise(tpms=["tpm", "friend"], axes=[{"id": "hardware", "owners": ["pal"]}])
    assert [change.text for change in listed(atlas)] == [
        "tpm changed the TPMs from tpm to tpm, friend.",
        "tpm changed the owners of hardware from hw-owner to pal.",
    ]


def test_confirming_a_proposal_loses_no_edit_made_meanwhile(start):
    first, second = ({"id": name, "estimate": "1d"} for name in "ab")
    atlas = start(tasks=[first, second])
    number = atlas.revise(product_groups=NEW_SIGNER, tasks=[first | {"estimate": "2d"}, second]).request
    atlas.revise(name="Atlas", tasks=[first, second | {"estimate": "3d"}, {"id": "c", "estimate": "4d"}])
    atlas.confirm(number, "feed-lead")
    merged = program(atlas)
    assert (merged.name, merged.group("feed").signers) == ("Atlas", ("feed-next",))
    assert [str(task.estimate) for task in merged.tasks] == ["2d", "3d", "4d"]


def test_a_proposal_that_clashes_with_a_later_edit_must_be_made_again(atlas):
    number = atlas.revise(product_groups=NEW_SIGNER, name="One").request
    atlas.revise(name="Two")
    with pytest.raises(Refused, match="also changed `name`"):
        atlas.confirm(number, "feed-lead")


@pytest.mark.parametrize("status", ["fail", "error"])
@pytest.mark.parametrize(
    "changes",
    [
        {"nodes": "n[1-3]"},
        {"criteria": [XID | {"nodes": "n[1-3]"}, SPEED, SOAK]},
        {"nodes": "n[1-3]", "criteria": [XID | {"id": "xid2"}, SPEED, SOAK]},
    ],
)
def test_taking_a_failing_or_silent_node_off_needs_a_reason_and_a_second_person(atlas, status, changes):
    atlas.green().check(n4=status)
    with pytest.raises(Refused, match="needs a reason"):
        atlas.revise(**changes)
    number = atlas.revise("Sent back", **changes).request
    with pytest.raises(Forbidden, match="second person"):
        atlas.confirm(number, "tpm")
    assert atlas.gate().state == "blocked"
    atlas.confirm(number, "hw-owner")
    assert atlas.gate().state == "awaiting_signoff"
    (change,) = (each for each in listed(atlas) if each.kind == "roster")
    assert "took n4 off" in change.text
    assert "reason: Sent back" in change.text


@pytest.mark.parametrize("status", ["fail", "error"])
def test_renaming_a_criterion_takes_no_node_off_its_roster_unseen(atlas, status):
    atlas.green().check(n4=status)
    renamed = [XID | {"id": "xid2", "nodes": "n[1-3]"}, SPEED, SOAK]
    assert atlas.revise("Tidier", criteria=renamed).waiting[0].endswith("off the roster: n4")


def test_a_criterion_may_be_split_among_its_nodes(atlas):
    atlas.green().check(n4="fail")
    halves = [XID | {"id": "low", "nodes": "n[1-2]"}, XID | {"id": "high", "nodes": "n[3-4]"}]
    assert atlas.revise(criteria=[*halves, SPEED, SOAK]).changed


@pytest.mark.parametrize("aside", [[], [XID | {"phase": "evt"}]], ids=["dropped", "at an exited gate"])
def test_a_criterion_that_was_set_aside_does_not_come_back_without_its_silent_node(start, aside):
    atlas = start(phases=["evt", "dvt", "pvt"], exited=["evt"])
    atlas.green().check(n4="error")
    assert atlas.revise(criteria=[*aside, SPEED, SOAK]).changed
    assert atlas.revise(nodes="n[1-3]").changed
    number = atlas.revise("Needed after all", criteria=[XID, SPEED, SOAK]).request
    atlas.confirm(number, "hw-owner")
    assert atlas.state() == "met"
    assert atlas.revise(name="Asked only once").changed


def test_adding_a_criterion_reads_no_earlier_revision(atlas, monkeypatch):
    for criteria in ([XID, SPEED], [XID]):
        atlas.revise(criteria=criteria)
    atlas.evaluation()  # the gate's flags read each dropped criterion, once
    read, program_of = set(), ProgramTransaction.program_of
    monkeypatch.setattr(
        ProgramTransaction,
        "program_of",
        lambda self, revised: read.add(revised.revision) or program_of(self, revised),
    )
    assert atlas.revise(criteria=[XID, SOAK | {"phase": "dvt"}]).changed
    assert read <= {3, 4}


def test_a_roster_may_grow_while_a_run_elsewhere_is_too_slow(atlas):
    atlas.add(Result(atlas.now, metric="tokens", value=300, group="ads", node="lab1"))
    assert atlas.evaluation().verdicts["speed"].failing == ("lab1",)
    assert atlas.revise(nodes="n[1-8]").changed


def test_one_groups_criterion_takes_over_no_nodes_from_anothers(start):
    ads, feed = SPEED | {"nodes": "n[1-2]"}, SPEED | {"id": "rank", "group": "feed", "nodes": "n[3-4]"}
    assert start(criteria=[ads, feed]).revise(criteria=[ads]).changed


def test_a_regression_after_an_exit_does_not_leave_the_roster_unseen(atlas):
    atlas.ready().exit()
    atlas.check(n4="fail")
    assert atlas.revise("Sent back", nodes="n[1-3]").waiting[0].endswith("off the roster: n4")


def test_a_threshold_that_loses_its_own_roster_does_not_shed_its_silent_nodes(start):
    atlas = start(criteria=[XID, SPEED | {"nodes": "n[1-4]"}]).green()
    atlas.confirm(atlas.revise("Same nodes", criteria=[XID, SPEED]).request, "ads-lead")
    (change,) = listed(atlas)
    assert (change.loosens, 'stopped judging "speed" node by node' in change.text) == (True, True)


def test_dropping_the_whole_roster_does_not_hide_a_silent_node(atlas):
    atlas.check(n1="pass")
    assert "n[2-4]" in atlas.revise("No roster", nodes=None).waiting[0]


def test_a_node_that_fails_after_the_proposal_was_made_needs_a_new_one(atlas):
    number = atlas.green().revise(product_groups=NEW_SIGNER, nodes="n[1-3]").request
    atlas.check(n4="fail")
    with pytest.raises(Refused, match="By now it also takes failing"):
        atlas.confirm(number, "feed-lead")


@pytest.mark.parametrize(
    ("criteria", "text", "loosens"),
    [
        (
            [XID, SPEED | {"rule": SPEED["rule"] | {"at_least": 300}}],
            'loosened at_least of "speed" from 380 to 300',
            True,
        ),
        (
            [XID, SPEED | {"rule": SPEED["rule"] | {"at_least": 400}}],
            'changed at_least of "speed" from 380 to 400',
            False,
        ),
        ([XID | {"tolerance": "5%"}, SPEED], 'loosened tolerance of "xid" from unset to 0.05', True),
        ([XID | {"grace": "2h"}, SPEED], 'loosened grace of "xid" from unset to 2eh', True),
        ([XID], 'dropped the criterion "speed" from DVT', True),
        ([XID | {"phase": "pvt"}, SPEED], 'moved "xid" from DVT to PVT', True),
    ],
)
def test_loosening_dropping_or_postponing_a_criterion_is_listed(atlas, criteria, text, loosens):
    atlas.revise(criteria=[*criteria, SOAK])
    assert [(each.kind, each.text, each.loosens) for each in listed(atlas)] == [
        ("bar", f"tpm {text}.", loosens)
    ]


@pytest.mark.parametrize(
    ("changes", "text", "loosens"),
    [
        ({"criteria": [XID | {"phase": "hack"}]}, 'moved "xid" from DVT to Hack, which has exited', True),
        ({"criteria": [XID | {"phase": "evt"}]}, 'moved "xid" from DVT to EVT', False),
        (
            {"phases": ["hack", "dvt", "evt"]},
            "changed the phases from hack, evt, dvt to hack, dvt, evt",
            True,
        ),
        ({"production_gate": "evt"}, "moved the production gate from DVT to EVT", True),
        (
            {"exited": {"hack": "2027-01-04"}},
            "redated the declared exit of Hack from no date to 4 Jan 2027",
            False,
        ),
    ],
)
def test_a_change_of_place_is_listed_with_what_it_does_to_the_bar(start, changes, text, loosens):
    atlas = start(phases=["hack", "evt", "dvt"], exited=["hack"], criteria=[XID], product_groups=[])
    atlas.revise(**changes)
    assert (listed(atlas)[0].text, listed(atlas)[0].loosens) == (f"tpm {text}.", loosens)


def test_changes_are_listed_between_two_points_even_if_they_were_undone(atlas):
    for criteria in ([XID, SOAK], [XID, SPEED, SOAK], [SPEED, SOAK]):
        atlas.revise(criteria=criteria)
    assert [change.text.split()[1] for change in listed(atlas, 1, 3)] == ["dropped", "added"]
    assert len(listed(atlas, 3)) == 1
