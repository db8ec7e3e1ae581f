"""What is told, to whom, and how often."""

from datetime import date, timedelta

import pytest

from npi.model.plan.duration import Duration
from npi.model.plan.edits import TaskEdit
from npi.services.auth.accounts import operator_context, set_disabled
from npi.services.decisions import approvals, confirmations, delegations, vetoes, waivers
from npi.services.notifications.channels import read_channels
from npi.services.notifications.recipients import address_of
from npi.services.plans import task_edits
from npi.services.plans.baselines import set_baseline
from npi.services.state.snapshots import load_snapshot
from npi.services.state.transaction import read_program
from tests.support.people import ATLAS, add_result, join, load_program, person

DAY = timedelta(days=1)
# Its work lies ahead, so that no forecast slides unless a test makes it.
LATER = ATLAS.replace("start: 2027-03-01", "start: 2027-09-01")


@pytest.fixture
def told(run, chat):
    def told():
        assert run().faults == []
        return [text.removeprefix("[Atlas] ") for text in chat.take()]

    return told


@pytest.fixture
def subjects(told):
    return lambda: [text.partition("\n")[0] for text in told()]


@pytest.fixture
def report(clock, store):
    def report(outcome):
        clock.shift(60)
        add_result(store, outcome, operator_context(store, None).clock().isoformat())

    return report


@pytest.fixture
def atlas(clock, store, told):
    load_program(store, LATER)
    assert told() == []


def veto(store, program="atlas", reason="Too slow"):
    vetoes.veto(person(store, "ads-lead"), program, "dvt", "ads", reason)


def estimate(store, length):
    tpm = person(store, "tpm")
    edit = TaskEdit(id="burnin", fields={"estimate": length})
    task_edits.edit_tasks(tpm, "atlas", load_snapshot(tpm, "atlas").revision, [edit])


def waive(store, until):
    asked = waivers.request_waiver(person(store, "hardware-owner"), "atlas", "xid-clean", "No rack", until)
    confirmations.confirm(person(store, "tpm"), "atlas", asked.number)


def test_mail_leads_with_the_outlook(atlas, store, run, mailbox):
    set_baseline(person(store, "tpm"), "atlas", Duration(5), phase_id="dvt")
    veto(store)
    run()
    assert mailbox.mails[-1][1].get_body(("plain",)).get_content().startswith("Outlook for DVT: at risk.")
    estimate(store, "60d")
    run()
    assert mailbox.mails[-1][1].get_body(("plain",)).get_content().startswith("Outlook for DVT: off track.")


def test_a_veto_and_its_lifting_are_each_told_once_in_order(atlas, store, told, mailbox):
    veto(store)
    vetoes.lift(person(store, "ads-lead"), "atlas", "dvt", "ads", "Fixed")
    assert told() == [
        "A veto of DVT was raised\nOutlook for DVT: on track.\n"
        "ads-lead vetoed DVT on behalf of Ads. Reason: Too slow.",
        "A veto of DVT was lifted\nOutlook for DVT: on track.\n"
        "ads-lead lifted the DVT veto by Ads. Reason: Fixed.",
    ]
    assert mailbox.take() == sorted(["ads-lead", "hardware-owner", "tpm"] * 2)
    assert (told(), mailbox.take()) == ([], [])


def test_switching_on_tells_no_history_but_asks_for_what_is_needed_now(clock, store, report, subjects):
    load_program(store, LATER)
    veto(store)
    report("pass")
    assert subjects() == ["DVT needs sign-off by Feed"]


def test_a_program_loaded_after_switching_on_loses_no_news(clock, store, subjects):
    load_program(store, LATER.replace("id: atlas", "id: older"))
    subjects()
    clock.shift(1)
    load_program(store, LATER)
    veto(store)
    assert subjects() == ["A veto of DVT was raised"]


def test_a_veto_from_a_long_pause_is_history(atlas, store, clock, subjects):
    veto(store)
    clock.shift(8 * DAY)
    assert subjects() == []


def test_a_sign_off_is_asked_for_once_however_the_evidence_swings(atlas, report, subjects):
    report("pass")
    assert "DVT needs sign-off by Ads" in subjects()
    for outcome in ("fail", "pass"):
        report(outcome)
        assert subjects() == []


def test_a_new_delegate_is_asked_and_nobody_is_asked_twice(atlas, store, report, subjects, mailbox):
    report("pass")
    subjects()
    assert set(mailbox.take()) == {"ads-lead"}
    delegations.delegate(person(store, "ads-lead"), "atlas", "ads", "deputy", ["dvt"], date(2027, 4, 1))
    assert (subjects(), mailbox.take()) == ([], ["deputy"])


def test_a_stale_approval_is_told_and_asked_for_again_once_it_can_be_given(
    atlas, store, report, told, mailbox
):
    report("pass")
    approvals.approve(person(store, "ads-lead"), "atlas", "dvt", "ads")
    told(), mailbox.take()
    report("fail")
    (stale,) = told()
    assert stale.startswith("The DVT approval by Ads went stale") and "xid-clean" in stale
    assert mailbox.take() == ["ads-lead", "tpm"]
    report("pass")
    (again,) = told()
    assert ("by Ads again" in again, mailbox.take()) == (True, ["ads-lead"])


def test_a_stale_approval_that_can_be_given_at_once_is_one_message(atlas, store, report, told):
    report("pass")
    approvals.approve(person(store, "ads-lead"), "atlas", "dvt", "ads")
    told()
    report("fail"), report("pass")
    assert [text.endswith("It can be given again now.") for text in told() + told()] == [True]


def test_a_waiver_is_told_once_three_days_before_it_lapses(atlas, store, clock, subjects, mailbox):
    waive(store, date(2027, 3, 18))
    subjects(), mailbox.take()
    clock.shift(7 * DAY)
    assert subjects() == []
    clock.shift(DAY)
    (subject,) = subjects()
    assert subject.startswith("The waiver of xid-clean ends on") and "18" in subject
    assert mailbox.take() == ["hardware-owner", "tpm"]
    clock.shift(DAY)
    assert subjects() == []


@pytest.mark.parametrize("mended", ["passes", "renewed"])
def test_a_waiver_that_is_no_longer_needed_lapses_quietly(atlas, store, clock, report, subjects, mended):
    waive(store, date(2027, 3, 18))
    subjects()
    report("pass") if mended == "passes" else waive(store, date(2027, 4, 30))
    clock.shift(9 * DAY)
    assert subjects() == []


def test_a_slip_of_several_gates_is_one_message_with_their_dates(atlas, store, told, mailbox):
    estimate(store, "8d")
    (text,) = told()
    assert text.startswith(
        "The forecast for DVT, PVT slipped\nOutlook for DVT: on track.\nDVT moved by 3 working days, from "
    )
    assert mailbox.take() == ["hardware-owner", "tpm"]


def test_a_slip_counts_from_the_best_date_and_a_swing_is_told_once(atlas, store, subjects):
    counts = []
    for length in ("2d", "5d", "2d", "5d"):
        estimate(store, length)
        counts.append(len(subjects()))
    assert counts == [0, 1, 0, 0]


def test_a_daily_slide_is_told_once_a_fortnight_and_a_jump_at_once(clock, store, subjects):
    load_program(store)
    days = []
    for day in range(24):
        days += [day] * len(subjects())
        clock.shift(DAY)
    assert days == [1, 15]
    subjects()
    estimate(store, "7d")
    assert subjects() == ["The forecast for DVT, PVT slipped"]


def test_a_webhook_gets_only_the_programs_that_the_operator_gave_it(atlas, store, told, mailbox, clock):
    clock.shift(1)
    load_program(store, LATER.replace("id: atlas", "id: other"))
    veto(store, "other")
    assert (told(), "tpm" in mailbox.take()) == ([], True)


def test_a_name_is_mailed_only_once_its_owner_has_joined_and_until_disabled(atlas, store, told, mailbox):
    def mailed(reason):
        veto(store, reason=reason)
        told()
        return "feed-lead" in mailbox.take()

    assert not mailed("Slow")
    join(store, "feed-lead@example.com")
    assert mailed("Hot")
    set_disabled(operator_context(store, None), "feed-lead@example.com", True)
    assert not mailed("Loud")


def test_a_quiet_round_schedules_none_of_many_programs_again(clock, store, run, monkeypatch):
    for number in range(13):
        load_program(store, LATER.replace("id: atlas", f"id: other-{number}"))
    run()
    clock.shift(60)
    monkeypatch.setattr("npi.services.state.snapshots.assess", lambda *_: pytest.fail("Scheduled again"))
    assert run().faults == []


def test_a_supplier_gets_no_mail_though_they_own_a_task(clock, store, run, mailbox):
    supplied = LATER.replace("owner: task-owner", "owner: stranger") + "suppliers: [stranger]\n"
    load_program(store, supplied)
    run()
    veto(store)
    estimate(store, "40d")
    run()
    assert "tpm" in (got := mailbox.take())
    assert "stranger" not in got
    with read_program(operator_context(store, None), "atlas") as tx:
        addresses = [address_of(tx, read_channels(), name) for name in ("viewer", "stranger")]
    assert addresses == ["viewer@example.com", None]
