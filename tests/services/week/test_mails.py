from datetime import date

import pytest

from npi.model.diagnostics import InputError, NotFound, Refused
from npi.model.plan.edits import TaskEdit
from npi.services.deliveries.updates import promise
from npi.services.plans.baselines import set_baseline
from npi.services.plans.task_edits import edit_tasks
from npi.services.registers.actions import raise_action
from npi.services.week.answers import report_axis
from npi.services.week.mail import draft_mail, send_weekly_mail
from npi.services.week.requests import list_owners, request_updates
from tests.services.bugs.tracked import IN_20_DAYS, bug
from tests.services.decisions.atlas import DAY
from tests.services.week.busy import HIDDEN, march


def not_updated(busy):
    return {each.name: [item.id for item in each.not_updated] for each in busy.do("viewer", list_owners)}


def test_work_is_not_updated_after_a_week_with_no_answer_or_change(busy):
    assert not any(not_updated(busy).values())
    busy.now += 8 * DAY
    assert not_updated(busy) == {"lab-lead": ["trays", "rack"], "hw-owner": ["fans"], "vendor": ["trays"]}
    busy.do("lab-lead", edit_tasks, 1, [TaskEdit(id="rack", fields={"remaining": "20d"})])
    busy.do("vendor", promise, "trays", march(30), "No glue")
    assert not_updated(busy) == {"lab-lead": [], "hw-owner": ["fans"], "vendor": []}
    busy.now += 8 * DAY
    assert "rack" in not_updated(busy)["lab-lead"]
    busy.answer("lab-lead", "task", "rack", "on_plan")
    assert "rack" not in not_updated(busy)["lab-lead"]


def test_each_owner_gets_one_request_with_only_their_own_list(busy, delivered):
    busy.take(bug(owner="assignee", fix_by=IN_20_DAYS), bug("HW-2", "P3", owner="Unknown Person"))
    busy.do("tpm", raise_action, "Book the lab", "fitter", march(9))
    asked = busy.do("tpm", request_updates)
    mails = delivered()
    assert sorted(mails) == asked.queued == ["assignee", "fitter", "hw-owner", "lab-lead", "vendor"]
    assert asked.unreachable == ["Unknown Person"]
    text = {name: mail.get_content() for name, mail in mails.items()}
    assert "- Rack (task): Due 12 Mar 2027" in text["lab-lead"]
    assert "https://npi.example.com/my-work?program=atlas" in text["lab-lead"]
    assert "hardware (axis): a colour" in text["hw-owner"]
    assert "Rack" not in text["fitter"]
    for name, own, other in (("vendor", "Trays", "HW-1"), ("assignee", "HW-1", "Trays")):
        whole = f"{mails[name].items()} {text[name]}"
        assert (own in whole, other in whole, HIDDEN.search(whole)) == (True, False, None)
        assert text[name].split()[-1] == "https://npi.example.com/my-work"

    assert busy.do("tpm", request_updates).already == asked.queued
    assert (delivered(), busy.kinds().count("updates_requested")) == ({}, 1)
    assert busy.work("vendor").awaits_update
    busy.answer("vendor", "delivery", "trays", "on_plan")
    assert not busy.work("vendor").awaits_update
    busy.now += DAY
    busy.do("tpm", request_updates, ["vendor"])
    assert list(delivered()) == ["vendor"]


def test_mail_that_waits_is_not_sent_to_someone_who_has_become_a_supplier(busy, delivered):
    busy.do("tpm", send_weekly_mail, "Week 10", "Secret", ["viewer", "hw-owner"])
    busy.revise(viewers=[], suppliers=["vendor", "viewer"])
    assert list(delivered()) == ["hw-owner"]


def test_the_draft_holds_the_weeks_records_and_every_sentence(busy):
    busy.take()
    busy.do("tpm", set_baseline, date(2027, 6, 1))
    busy.revise(risks=[{"id": "respin", "probability": "40%", "impact": "30d", "task": "soak"}])
    busy.do("tpm", raise_action, "Book the lab", "fitter", march(9))
    busy.do("hw-owner", report_axis, "hardware", "amber", "Last week's words.")
    busy.now += 8 * DAY
    assert "Last week's" not in busy.do("viewer", draft_mail).text
    busy.take(bug(owner="lab-lead", fix_by=IN_20_DAYS))
    busy.answer("lab-lead", "bug", "HW-1", "finish_on", date(2027, 4, 12), "A respin\nis needed")
    busy.do("vendor", promise, "trays", march(17), "No glue")
    busy.do("hw-owner", report_axis, "hardware", "green", "All is well. Truly.")
    draft = busy.do("viewer", draft_mail)
    assert (draft.subject, "vendor" in draft.people) == ("Week to 16 Mar 2027: DVT is at risk", False)
    for line in (
        "committed to 1 Jun 2027.",
        "- DVT: no earlier than 12 Apr 2027 (at risk; was",
        "(lab-lead: A respin is needed)",
        "- Trays - vendor, 16 Mar 2027: will finish on 17 Mar 2027. “No glue”",
        "- HW-1 Fault HW-1 (P1; Blocks DVT; lab-lead; fix by 12 Apr 2027)",
        "- respin (40% of 30d on Secret soak; retiring it gains",
        "- hardware: Green, says hw-owner (16 Mar 2027): “All is well. Truly.” Computed: failed at DVT",
        "- tooling: No colour this week.",
        "- fitter: Book the lab (overdue since 9 Mar 2027)",
    ):
        assert line in draft.text


def test_the_edited_mail_goes_once_to_each_with_the_computed_state_under_it(busy, delivered):
    busy.take(bug())
    busy.do("tpm", raise_action, "Book the lab", "fitter", march(9))
    subject, to = "All green\r\nBcc: other@example.com", ["viewer", "fitter", "viewer", "feed-lead"]
    sent = busy.do("tpm", send_weekly_mail, subject, "All is green, ✔.\n.\nTruly", to)
    assert (sent.queued, sent.unreachable) == (["viewer", "fitter"], ["feed-lead"])
    mail = delivered()["fitter"]
    assert (mail["Subject"], mail["Bcc"]) == ("[Confidential] All green Bcc: other@example.com", None)
    text = "\n".join(mail.get_content().splitlines())
    assert text.startswith(
        "All is green, ✔.\n.\nTruly\n\nCOMPUTED BY NPI, AND NOT EDITED\nAt risk. DVT is not ready"
    )
    assert ("- hardware: failed at DVT" in text, mail["Reply-To"]) == (True, "tpm@example.com")
    busy.do("tpm", send_weekly_mail, subject, "All is green, ✔.\n.\nTruly", [*to, "tpm"])
    assert list(delivered()) == ["tpm"]

    busy.now += DAY
    busy.answer("lab-lead", "task", "rack", "on_plan", sentence="Bolted down")
    busy.now += 9 * DAY
    draft = busy.do("tpm", draft_mail)
    assert ("Bolted down" in draft.text, draft.to) == (True, ["viewer", "fitter", "tpm"])


def test_a_mail_that_cannot_go_is_refused(busy, delivered, set_up, monkeypatch):
    busy.take(bug(owner="assignee"))
    for subject, to, error, words in (
        ("Week", ["viewer", "vendor"], Refused, "is a supplier"),
        ("Week", ["assignee"], NotFound, "with a role"),
        ("Week", ["viewer@example.com"], NotFound, "with a role"),
        ("Week", [], InputError, "to nobody"),
        ("W" * 201, ["viewer"], InputError, "over 200"),
    ):
        with pytest.raises(error, match=words):
            busy.do("tpm", send_weekly_mail, subject, "Text", to)
    with pytest.raises(InputError, match="two sentences"):
        busy.do("hw-owner", report_axis, "hardware", "red", "x" * 601)
    assert delivered() == {}
    monkeypatch.delenv("NPI_NOTIFICATIONS")
    with pytest.raises(Refused, match="sends no mail"):
        busy.do("tpm", request_updates)
