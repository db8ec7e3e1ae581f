from datetime import date, datetime
from typing import get_args

from npi.formats.input_file import InputFile
from npi.model.bugs.bug import Bug
from npi.model.fleet import HeldUnit
from npi.model.ledger.events import Event, RemovalRequested, Restated
from npi.model.ledger.week import UpdatesRequested, WeeklyMailed
from npi.model.program.buffer import Baselined
from npi.services.bugs.lists import take_bugs
from npi.services.decisions.approvals import NewCondition, close_condition
from npi.services.decisions.confirmations import reject, revoke
from npi.services.decisions.delegations import delegate
from npi.services.decisions.evidence import attest, carry_forward, request_withdrawal
from npi.services.decisions.exits import reopen
from npi.services.decisions.inbox import waiting_for
from npi.services.registers.actions import close_action, raise_action
from npi.services.reviews.packs import freeze_review
from npi.services.state.transaction import write_program
from npi.services.units.changes import import_units
from npi.services.week.answers import Answer, answer_work, report_axis
from tests.services.decisions.atlas import ADS, FEED, NEXT_WEEK, SOAK, SPEED, XID

SAFETY = {"id": "safety", "phase": "pvt", "rule": {"kind": "attested"}}


def waits(atlas, person):
    return [todo.kind for todo in atlas.do(person, waiting_for)]


def test_every_kind_of_entry_reads_as_a_sentence(start):
    atlas = start(
        criteria=[XID, SAFETY], tasks=[{"id": "docs", "name": "Manual", "phase": "dvt", "estimate": "1d"}]
    )
    batch = atlas.green().check(n4="fail")
    atlas.do("tpm", reject, atlas.do("hw-owner", request_withdrawal, batch, "Flaky").number, "It is real")
    atlas.do("tpm", attest, "safety", "https://wiki.example/cert")
    atlas.revise(build={"firmware": "1.1"})
    atlas.do("tpm", carry_forward, "xid", "Harmless")
    atlas.waive()
    atlas.do(
        "ads-lead", revoke, atlas.do("ads-lead", delegate, "ads", "deputy", ["dvt"], NEXT_WEEK).number, "Back"
    )
    atlas.veto("feed", lifts_when="Fixed", tasks=["docs"])
    groups = [ADS, FEED | {"signers": ["feed-lead", "stand-in"]}]
    atlas.confirm(atlas.revise(product_groups=groups).request, "admin")
    atlas.lift("feed", by="stand-in"), atlas.lift("feed"), atlas.approve("feed")
    condition = atlas.approve("ads", conditions=[NewCondition("Runbook", "tpm", NEXT_WEEK)]).number + 1
    atlas.do("ads-lead", close_condition, condition, "Written")
    atlas.exit(), atlas.do("tpm", reopen, "dvt", "Boards crack")
    atlas.do("tpm", freeze_review, "dvt")
    with write_program(atlas.context("tpm"), "atlas") as tx:
        dates = {"forecast": datetime(2027, 4, 1, 17), "commitment": date(2027, 4, 15)}
        tx.record(Baselined(phase="pvt", method="stated", chain_days=18, evidence=1, **dates))
        tx.record(Restated(phase="dvt", criterion="xid", left="3d"))
        tx.record(RemovalRequested(units=[HeldUnit(serial="SN-4", node="n4")], reason="Scrapped"))
        take_bugs(tx, "jira", [Bug("HW-1", "Hangs", "P0", "Open")], tracker=True)
    sheet = InputFile.of_bytes("units.csv", b"serial,node\nSN-1,n1\n")
    atlas.do("tpm", import_units, sheet)
    atlas.do("tpm", raise_action, "Book the lab", "hw-owner", NEXT_WEEK, 1)
    atlas.do("hw-owner", close_action, 1, "Booked")
    atlas.do("tpm", answer_work, Answer("task", "docs", "finish_on", NEXT_WEEK, "Half written"))
    atlas.do("hw-owner", report_axis, "hardware", "amber", "Boards crack. A fix is near.")
    with write_program(atlas.context("tpm"), "atlas") as tx:
        tx.record(UpdatesRequested(people=["hw-owner"]))
        tx.record(WeeklyMailed(subject="Week 10", text="Late", computed="At risk", people=["viewer"]))

    assert set(atlas.kinds()) == {
        event.model_fields["kind"].default for event in get_args(get_args(Event)[0])
    }
    signers = "changes the signers of Feed from feed-lead to feed-lead, stand-in"
    changed = signers.replace("changes", "changed")
    waiver = 'a waiver of "xid" for nodes n4 on firmware=1.1 until 15 Mar 2027 (it covers n4: failed)'
    assert [line.text for line in atlas.lines()] == [
        "tpm loaded the program.",
        "hw-owner asked for the withdrawal of batch 3 (results.jsonl). Reason: Flaky.",
        "tpm rejected entry 2, the withdrawal of batch 3 (results.jsonl). Reason: It is real.",
        'tpm attested that "safety" holds (https://wiki.example/cert).',
        "tpm stored revision 2, which changed the build from firmware=1.0,hardware=DVT1 to firmware=1.1.",
        'tpm carried the evidence for "xid" forward from firmware=1.0 to firmware=1.1. Reason: Harmless.',
        f"hw-owner asked for {waiver}. Reason: Board on order.",
        f"tpm confirmed entry 7, {waiver}.",
        "ads-lead delegated DVT decisions for Ads to deputy, from 8 Mar 2027 to 15 Mar 2027.",
        "ads-lead revoked entry 9, the delegation to deputy for Ads. Reason: Back.",
        "feed-lead vetoed DVT on behalf of Feed (lifts when: Fixed; tasks: docs). Reason: Loss diverges.",
        f"tpm proposed a revision that would have {changed}.",
        f"admin confirmed entry 12, a revision that {signers}.",
        f"admin put proposal 12 into effect as revision 3, which {changed}.",
        "stand-in asked for the lifting of the DVT veto by Feed. Reason: Fixed.",
        "feed-lead lifted the DVT veto by Feed. Reason: Fixed.",
        "feed-lead approved DVT on behalf of Feed.",
        "ads-lead approved DVT on behalf of Ads.",
        "ads-lead set a condition of Ads on DVT: Runbook (tpm, due 15 Mar 2027).",
        "ads-lead closed condition 19 of Ads: Runbook. Reason: Written.",
        "tpm recorded the DVT exit, carrying over 1 unfinished task: Manual (docs).",
        "tpm reopened DVT. Reason: Boards crack.",
        "The DVT approval by Feed went stale: the gate was reopened.",
        "The DVT approval by Ads went stale: the gate was reopened.",
        "tpm froze review 1, of DVT.",
        "tpm committed the PVT gate to 15 Apr 2027, on a forecast of 1 Apr 2027.",
        'tpm said that the rework of "xid" has 3d left.',
        "tpm asked for the removal of failing or silent units from the roster: SN-4 at n4. Reason: Scrapped.",
        "tpm took the bugs of jira: 1 bug new and open (HW-1).",
        "tpm changed the units: 1 unit new (SN-1).",
        "tpm raised action 1: Book the lab (hw-owner, due 15 Mar 2027, from Review 1).",
        "hw-owner closed action 1: Book the lab. Reason: Booked.",
        "tpm stored revision 4. Reason: Half written.",
        'tpm answered for the task "Manual": will finish on 15 Mar 2027. Reason: Half written.',
        "hw-owner called hardware amber: Boards crack. A fix is near.",
        "tpm asked for updates from hw-owner.",
        'tpm sent the weekly mail "Week 10" to viewer.',
    ]


def test_a_group_is_told_what_changed_for_it_since_an_entry(atlas):
    since = atlas.ready().lines()[-1].entry.number
    atlas.revise(tasks=[{"id": "docs", "estimate": "1d"}])
    atlas.revise(criteria=[XID, SPEED | {"rule": SPEED["rule"] | {"at_least": 500}}, SOAK])
    atlas.waive(criterion="speed", by="tpm", confirmed_by="ads-lead")
    atlas.check(n1="fail")
    kinds = {
        group: [line.entry.event.kind for line in atlas.lines(since=since, group_id=group)]
        for group in ("ads", "feed")
    }
    assert kinds == {
        "ads": ["revised", "went_stale", "waiver_requested", "confirmed"],
        "feed": ["went_stale"],
    }


def test_a_sign_off_waits_for_a_signer_only_once_they_could_give_it(atlas):
    assert waits(atlas, "ads-lead") == []
    atlas.green().approve("feed")
    assert [waits(atlas, person) for person in ("ads-second", "feed-lead", "tpm")] == [["sign_off"], [], []]
    atlas.approve("ads", conditions=[NewCondition("Runbook", "hw-owner", NEXT_WEEK)])
    assert [waits(atlas, person) for person in ("tpm", "hw-owner", "ads-lead")] == [
        ["exit"],
        ["condition"],
        ["condition"],
    ]
    atlas.veto("feed")
    assert [waits(atlas, person) for person in ("feed-lead", "tpm")] == [["veto"], []]


def test_a_request_waits_for_those_who_may_confirm_it(atlas):
    people = ("tpm", "hw-owner", "ads-lead", "feed-lead", "admin", "viewer")
    number = atlas.ask_waiver()
    assert [person for person in people if waits(atlas, person)] == ["tpm", "ads-lead", "feed-lead"]
    atlas.do("tpm", reject, number, "Run it")
    atlas.revise(product_groups=[ADS, FEED | {"signers": ["viewer"]}])
    assert [person for person in people if waits(atlas, person)] == ["feed-lead", "admin"]
