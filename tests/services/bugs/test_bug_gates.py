"""What bugs do to criteria, waivers, approvals and flags. Today is Monday 8 March 2027."""

import pytest

from npi.gating.revisions.changes import listed_changes
from npi.model.diagnostics import InputError, Refused
from npi.services.auth.permissions import Forbidden
from npi.services.bugs.edits import settle_bugs
from tests.services.bugs.tracked import BUGS, IN_20_DAYS, JIRA, bug, with_rule
from tests.services.decisions.atlas import DAY, HOUR, MINUTE


def test_with_no_list_it_is_missing_and_an_empty_list_meets_it(atlas):
    assert atlas.state("bugs") == "missing"
    atlas.take()
    assert atlas.state("bugs") == "met"


def test_only_open_bugs_of_its_severities_and_gate_count(atlas):
    atlas.take(bug("A", "Low"), bug("B", "Blocker", "Won't Fix"), bug("C", "S1", phase="PVT"))
    assert (atlas.state("bugs"), atlas.state("pvt-bugs")) == ("met", "failed")
    assert atlas.verdict("pvt-bugs").summary == "1 P0 or P1 bug is open (C)"


def test_what_cannot_be_placed_blocks_and_is_named_until_the_program_maps_it(start):
    atlas = start(criteria=with_rule(at_most=5))
    outcome = atlas.take(bug("A", "Spicy"), bug("B", "P0", "Parked"), bug("C", "Spicy", "Done"))
    assert '1 bug with severity "Spicy"' in str(outcome.diagnostics[0])
    assert (atlas.state("bugs"), atlas.verdict().summary) == (
        "failed",
        '2 bugs cannot be placed (A with severity "Spicy", B with status "Parked")',
    )
    atlas.revise(bugs={"severity": {"spicy": "P3"}, "status": {"Parked": "closed"}})
    assert atlas.state("bugs") == "met"
    assert "Met only since tpm" in atlas.flags()[0]


def test_a_groups_own_criterion_leaves_out_only_the_bugs_of_other_groups(start):
    atlas = start(criteria=[BUGS | {"group": "ads"}])
    atlas.take(bug("A", group="Ads"), bug("B", group="feed"), bug("C"), bug("D", group="search"))
    assert [each.id for each in atlas.verdict().bugs] == ["A", "C", "D"]


def test_a_waiver_covers_its_bugs_and_a_new_one_fails_the_criterion_again(atlas):
    atlas.take(bug())
    atlas.waive_bugs("hw-1")
    assert atlas.state("bugs") == "waived"
    atlas.approve("ads")
    atlas.take(bug(), bug("HW-2", "P0"))
    assert (atlas.state("bugs"), atlas.groups()["ads"]) == ("failed", "stale")
    assert atlas.verdict().summary.endswith("not covered by waiver 3 (HW-2)")
    assert atlas.states() == {"HW-2": "blocking", "HW-1": "waived"}


@pytest.mark.parametrize("steps", [[bug(status="Done"), bug()], [bug(severity="P0")]])
def test_a_waiver_does_not_cover_a_bug_that_is_reopened_or_gets_worse(atlas, steps):
    atlas.take(bug())
    atlas.waive_bugs()
    for step in steps:
        atlas.take(step)
    assert atlas.state("bugs") == "failed"


def test_a_waiver_names_only_bugs_that_the_criterion_counts(atlas):
    atlas.take(bug(), bug("HW-2", "P3"))
    with pytest.raises(InputError, match='"HW-2" is not an open bug that "bugs" counts'):
        atlas.waive_bugs("HW-1,HW-2")


def test_a_moved_issue_keeps_its_waiver_and_history(atlas):
    atlas.sync(bug(tracker_id="10001"))
    atlas.waive_bugs("HW-1")
    atlas.sync(bug("FW-9", tracker_id="10001"))
    register = atlas.register()
    assert (atlas.state("bugs"), atlas.states()) == ("waived", {"FW-9": "waived"})
    assert [each.id for _, each in register.history(register.find("FW-9").bug)] == ["HW-1", "FW-9"]


def test_a_bug_that_was_open_for_no_time_still_makes_approvals_stale(atlas):
    atlas.take()
    atlas.approve("ads")
    atlas.take(bug())
    atlas.now -= MINUTE
    atlas.take(bug(status="Closed"))
    assert (atlas.state("bugs"), atlas.groups()["ads"]) == ("met", "stale")
    assert "HW-1" in atlas.why("ads")


def test_a_minor_bug_leaves_approvals_standing(atlas):
    atlas.take()
    atlas.approve("ads")
    atlas.take(bug(severity="Minor"))
    assert atlas.groups()["ads"] == "approved"


@pytest.mark.parametrize(("hours", "state"), [(1, "approved"), (3, "stale")])
def test_a_grace_period_covers_a_bug_that_closes_in_time(start, hours, state):
    atlas = start(criteria=[BUGS | {"grace": "2h"}])
    atlas.take()
    atlas.approve("ads")
    atlas.take(bug())
    atlas.now += hours * HOUR
    atlas.take(bug(status="Closed"))
    assert atlas.groups()["ads"] == state


def test_a_vanished_bug_blocks_until_a_tpm_settles_it_and_signers_are_told(start):
    atlas = start(sources=[JIRA])
    atlas.sync(bug())
    with pytest.raises(Refused, match="jira still lists HW-1"):
        atlas.do("tpm", settle_bugs, ["HW-1"], "Deleted")
    atlas.sync()
    assert atlas.verdict().summary.endswith("vanished from the list, and not closed: HW-1")
    assert atlas.state("bugs") == "failed"
    with pytest.raises(Forbidden):
        atlas.do("hw-owner", settle_bugs, ["HW-1"], "Deleted")
    atlas.do("tpm", settle_bugs, ["HW-1"], "Deleted")
    assert atlas.state("bugs") == "met"
    assert atlas.flags() == ["bugs: tpm settled HW-1, which its list had left open on 8 Mar 2027 (Deleted)"]
    atlas.sync(bug())
    assert (atlas.state("bugs"), atlas.flags()) == ("failed", [])


@pytest.mark.parametrize(
    ("after", "told"),
    [
        (bug(severity="P2"), "downgraded HW-1 from P0 to P2"),
        (bug(severity="P1"), "downgraded HW-1 from P0 to P1"),
        (bug(severity="P0", phase="pvt"), "moved HW-1 from the next gate to pvt"),
    ],
)
def test_a_downgrade_is_flagged_and_listed_until_the_bug_is_fixed(atlas, after, told):
    atlas.sync(bug(severity="P0"))
    atlas.sync(after)
    assert atlas.flags() == [f"bugs: jira {told} on 8 Mar 2027"]
    changes = atlas.read(lambda tx: listed_changes(tx.program, tx.entries))
    assert [(each.change.text, each.change.loosens) for each in changes] == [(f"jira {told}.", True)]
    atlas.sync(after._replace(status="Done"))
    assert atlas.flags() == []


def test_after_an_exit_a_bug_with_no_phase_is_due_by_the_next_gate(atlas):
    atlas.take()
    atlas.approve("ads")
    atlas.approve("feed")
    atlas.exit()
    atlas.take(bug())
    assert (atlas.state("bugs"), atlas.state("pvt-bugs"), atlas.flags("pvt")) == ("met", "failed", [])


def test_an_unchanged_sync_renews_max_age_with_one_entry_a_day(start):
    atlas = start(criteria=with_rule(max_age="2h"))
    for _ in range(30):
        atlas.now += 59 * MINUTE
        atlas.sync(bug(status="Done"))
    assert atlas.kinds().count("bugs_changed") == 2
    atlas.now += 2 * HOUR
    assert (atlas.state("bugs"), atlas.verdict(as_of=atlas.now - 9 * HOUR).state) == ("met", "met")
    atlas.now += MINUTE
    gap = atlas.now
    assert atlas.verdict().summary == "Too old (jira, 9 Mar 2027): No P0 or P1 bug is open"
    atlas.sync(bug(status="Done"))
    assert (atlas.state("bugs"), atlas.verdict(as_of=gap).state) == ("met", "stale")


def test_neither_a_fresh_file_nor_a_waiver_of_bugs_hides_a_tracker_that_has_stopped(start):
    atlas = start(criteria=with_rule(max_age="1d"), sources=[JIRA])
    atlas.sync(bug())
    atlas.waive_bugs("HW-1")
    atlas.now += 2 * DAY
    atlas.take(bug("LAB-1", "P3"))
    assert atlas.state("bugs") == "stale"


def test_a_file_cannot_close_what_a_tracker_lists(start):
    atlas = start(sources=[JIRA])
    atlas.sync(bug())
    assert "its word stands: HW-1 (jira)" in str(atlas.take(bug(status="Done")).diagnostics[0])
    assert atlas.state("bugs") == "failed"


def test_two_lists_may_each_have_a_bug_of_one_id(atlas):
    atlas.take(bug("1", title="Fan stalls at boot"), origin="lab.csv")
    for _ in range(2):
        atlas.take(bug("1", status="Done", title="Driver leaks memory"), origin="sw.csv")
        assert atlas.states() == {"1": "blocking", "sw.csv#1": "closed"}


def test_a_persons_value_stays_until_the_origin_changes_that_field(atlas):
    def held():
        found = atlas.register().find("HW-1").bug
        return found.fix_by, found.owner, found.note

    march = IN_20_DAYS.replace(month=3, day=15)
    atlas.sync(bug(fix_by=march, owner="viewer"))
    atlas.edit(by="viewer", fix_by=IN_20_DAYS)
    assert atlas.sync(bug(fix_by=march, owner="viewer")).changed == 0
    atlas.sync(bug(fix_by=march, owner="hw-owner"))
    assert held() == (IN_20_DAYS, "hw-owner", "Waiting for a part")
    atlas.sync(bug(fix_by=march + DAY, owner="hw-owner"))
    assert held() == (march + DAY, "hw-owner", "")
    atlas.edit(fix_by=IN_20_DAYS)
    atlas.edit(fix_by=None)
    assert held()[0] == march + DAY


def test_a_bugs_owner_cannot_put_it_off_and_whoever_does_is_named(atlas):
    atlas.take(bug(owner="viewer"))
    with pytest.raises(Forbidden):
        atlas.edit(by="viewer", phase="pvt")
    atlas.edit(by="hw-owner", phase="pvt")
    atlas.take(bug(owner="viewer"))
    assert atlas.state("bugs") == "met"
    assert atlas.flags()[0].startswith("bugs: hw-owner moved HW-1 from the next gate to pvt")


def test_the_list_reads_as_of_a_past_day(atlas):
    atlas.take(bug())
    monday = atlas.now.date()
    atlas.now += 2 * DAY
    atlas.take(bug(status="Done"), bug("HW-2"))
    assert atlas.states(monday) == {"HW-1": "blocking"}
    assert [each[1:] for each in atlas.register().counts] == [(1, 0), (1, 1)]


def test_a_renewal_reaches_an_answer_about_the_future(start):
    atlas = start(criteria=with_rule(max_age="2h"))
    atlas.sync()
    later = atlas.now + 150 * MINUTE
    assert atlas.verdict(as_of=later).state == "stale"
    atlas.now += HOUR
    assert atlas.sync().entry is None
    assert atlas.verdict(as_of=later).summary == "No P0 or P1 bug is open; the list is empty"
