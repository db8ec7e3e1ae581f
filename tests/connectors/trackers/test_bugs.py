"""Bugs from each tracker's stand-in, through `sync`, to the gate."""

import json
from datetime import date, timedelta
from email.utils import format_datetime

import pytest

from npi.connectors.trackers import client, issues
from npi.connectors.trackers.jira import jql_of
from npi.model.diagnostics import InputError
from npi.model.program.sources import JiraSource
from npi.services.evidence.sync import due_sources, sync_if_due
from npi.services.state.snapshots import load_snapshot
from npi.services.state.transaction import read_program
from tests.connectors.pulling import NOW
from tests.connectors.trackers.stand_ins import TOKEN, Issue
from tests.support.people import ATLAS, load_program

NO_BUGS = "  - {id: no-bugs, axis: hardware, phase: dvt, rule: {kind: open_bugs, max_age: 1d}}\n"
HOUR = timedelta(hours=1)


def connect(atlas, tracker, **keys):
    sources = json.dumps([tracker.source | {"id": "bugs"} | keys])
    load_program(atlas.context.store, f"{ATLAS}{NO_BUGS}sources: {sources}\n", "tpm")


def bugs(atlas):
    with read_program(atlas.context, "atlas") as tx:
        return list(tx.bugs.at(tx.moment).bugs.values())


def verdict(atlas):
    return load_snapshot(atlas.context, "atlas").assessment.evaluation.verdicts["no-bugs"]


def blocking(atlas):
    return [bug.id for bug in verdict(atlas).bugs]


def test_every_short_page_is_read_and_a_p1_on_the_last_holds_the_gate_until_it_is_closed(atlas, tracker):
    tracker.add(Issue(1, "P0", "Shipped"), Issue(2, "P3"), Issue(3, "P2"), Issue(4, "P2"))
    tracker.add(Issue(5, due="2027-04-05", owner="hardware-owner", labels=("axis:hardware", "phase:DVT")))
    connect(atlas, tracker, every="5m")
    assert due_sources(atlas.context) == [("atlas", "bugs")]
    sync_if_due(atlas.context, "atlas", "bugs")
    assert (atlas.health.state, due_sources(atlas.context)) == ("ok", [])
    last = bugs(atlas)[4]
    assert (last.title, last.owner, last.axis, last.phase) == (
        "Link flaps",
        "hardware-owner",
        "hardware",
        "DVT",
    )
    assert last.url.removeprefix(tracker.url) in ("/browse/PLAT-5", "/example/firmware/issues/5")
    assert blocking(atlas) == [tracker.name(5)]
    assert load_snapshot(atlas.context, "atlas").assessment.forecast("dvt").date.date() == date(2027, 4, 5)
    tracker.issues[5].status = "Shipped"
    assert (atlas.counts(), verdict(atlas).state) == ((1, 4, 0), "met")


def on_later_pages(tracker, reply):
    tracker.trouble = lambda path, query: tracker.is_later_page(query) and reply


def expire_half_way(tracker):
    def trouble(path, query):
        tracker.alive &= not tracker.is_later_page(query)

    tracker.trouble = trouble


def lose_rights(tracker):
    tracker.issues = {}


def repeat_a_page(tracker):
    def trouble(path, query):
        for key, first in (("nextPageToken", "t0"), ("startAt", "0"), ("page", "1")):
            if key in query:
                query[key] = first

    tracker.trouble = trouble


FAULTS = {
    "an outage half-way": (lambda t: on_later_pages(t, (502, {}, b"<html>")), "answered 502"),
    "a sign-in page": (lambda t: on_later_pages(t, (200, {}, b"<html>")), "is not the JSON"),
    "an error that says 200": (lambda t: on_later_pages(t, (200, {}, {"message": "No"})), "The reply to"),
    "a long limit": (lambda t: on_later_pages(t, (429, {"Retry-After": 3600}, {})), "wait of 3,600 s"),
    "a lasting limit": (lambda t: on_later_pages(t, (429, {"Retry-After": 1}, {})), "answered 429"),
    "a dead token": (lambda t: setattr(t, "alive", False), "answered 40"),
    "a token that dies half-way": (expire_half_way, "answered 40"),
    "an empty list": (lose_rights, "Check "),
    "a repeated page": (repeat_a_page, "Nothing was changed"),
}


def test_no_fault_closes_a_bug_or_renews_the_list(atlas, tracker, clock):
    listed = [Issue(1), Issue(2, "P3"), Issue(3, "P3")]
    tracker.add(*listed)
    connect(atlas, tracker)
    atlas.counts()
    before, listed[0].status = bugs(atlas), "Shipped"
    for name, (cause, words) in FAULTS.items():
        clock.shift(2 * HOUR)
        cause(tracker)
        assert words in atlas.failure(), name
        assert (bugs(atlas), atlas.health.state, atlas.health.last_success) == (before, "failing", NOW), name
        tracker.trouble, tracker.alive = lambda *_: None, True
        tracker.add(*listed)
    clock.move_to(NOW + 25 * HOUR)
    assert (verdict(atlas).state, blocking(atlas)) == ("stale", [tracker.name(1)])
    assert (atlas.counts(), verdict(atlas).state, atlas.health.state) == ((1, 2, 0), "met", "ok")


def test_a_dead_token_that_is_answered_200_everywhere_fails(atlas, jira):
    jira.add(Issue(1))
    connect(atlas, jira)
    jira.alive, jira.trouble = False, lambda path, query: path.endswith("myself") and (200, {}, {})
    assert "does not accept the token" in atlas.failure()
    assert verdict(atlas).state == "missing"


def test_a_tracker_that_never_answered_is_not_hidden_by_one_that_does(atlas, github, start_tracker):
    jira = start_tracker("jira_dc")
    github.add(Issue(1, "P3"))
    jira.add(Issue(1, "P3"))
    jira.alive = False
    sources = json.dumps([github.source | {"id": "firmware"}, jira.source | {"id": "boards"}])
    load_program(atlas.context.store, f"{ATLAS}{NO_BUGS}sources: {sources}\n")
    assert [bool(each.failures) for each in atlas.sync_all()] == [False, True]
    assert (verdict(atlas).state, verdict(atlas).summary[:21]) == ("missing", "Never synced (boards)")
    jira.alive = True
    atlas.sync_all()
    assert verdict(atlas).state == "met"


def test_a_rate_limit_is_waited_out_for_as_long_as_it_asks(atlas, tracker, waits):
    tracker.add(*map(Issue, (1, 2, 3, 4, 5)))
    connect(atlas, tracker)
    replies = [
        (429, {"Retry-After": 7}, {}),
        (429, {"Retry-After": format_datetime(NOW + timedelta(seconds=20), usegmt=True)}, {}),
        None,
        (403, {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": int(NOW.timestamp()) + 30}, {}),
        (403, {}, {"message": "You have exceeded a secondary rate limit"}),
    ]
    tracker.trouble = lambda path, query: tracker.is_later_page(query) and replies and replies.pop(0)
    assert (atlas.counts(), waits) == ((5, 0, 0), [7, 20, 30, 60])


def test_a_vanished_bug_stays_open_until_the_tracker_says_that_it_is_closed(atlas, tracker):
    tracker.add(Issue(1), Issue(2), Issue(3), Issue(4, "P3"))
    connect(atlas, tracker)
    atlas.counts()
    del tracker.issues[1]
    tracker.add(Issue(2, listed=False, moved=True), Issue(3, listed=False, status="Shipped"))
    left, gone = (each.message for each in atlas.sync().diagnostics)
    assert left.endswith((f"query: {tracker.name(2)} (now FW-72)", "(now drivers#72)"))
    assert gone == f"Deleted, or hidden from the token: {tracker.name(1)}"
    assert blocking(atlas) == [tracker.name(1), tracker.name(2)]
    assert [bug.vanished for bug in bugs(atlas)] == [True, True, False, False]
    tracker.issues[2].status = "Shipped"
    tracker.trouble = lambda path, query: path.endswith("2") and (503, {}, {})
    assert "503" in atlas.failure()
    tracker.trouble = lambda *_: None
    atlas.counts()
    assert (blocking(atlas), len(bugs(atlas))) == ([tracker.name(1)], 4)


def test_an_issue_with_a_new_key_is_the_same_bug(atlas, jira):
    jira.add(Issue(1))
    connect(atlas, jira)
    atlas.counts()
    jira.issues[1].moved = True
    atlas.counts()
    assert [(bug.id, bug.vanished) for bug in bugs(atlas)] == [("FW-71", False)]


def test_a_query_for_open_bugs_may_become_empty(atlas, jira):
    jira.add(Issue(1))
    jira.only_open = True
    connect(atlas, jira, jql="statusCategory != Done")
    atlas.counts()
    jira.issues[1].status = "Shipped"
    assert (atlas.counts(), verdict(atlas).state) == ((1, 0, 0), "met")


def test_an_issue_that_leaves_while_pages_are_read_hides_no_other(atlas, start_tracker):
    jira = start_tracker("jira_dc")
    jira.add(Issue(1, "P3"), Issue(2, "P3"), Issue(3, "P0"), Issue(4, "P3"))
    connect(atlas, jira)
    jira.trouble = lambda path, query: jira.is_later_page(query) and jira.add(Issue(1, listed=False))
    atlas.counts()
    assert blocking(atlas) == ["PLAT-3"]


@pytest.mark.parametrize(
    ("kind", "change", "words"),
    [
        ("jira_cloud", {"isLast": False}, "no new token"),
        ("jira_cloud", {"warnings": [{"message": "Truncated"}]}, "incomplete: Truncated"),
        ("jira_dc", {"warningMessages": ["No such component"]}, "incomplete: No such component"),
        ("jira_dc", {"total": 9}, "from number 2"),
    ],
)
def test_an_answer_that_says_it_is_partial_is_not_used(atlas, start_tracker, kind, change, words):
    jira = start_tracker(kind)
    jira.add(Issue(1))
    jira.alter = lambda body: body | change
    connect(atlas, jira)
    assert words in atlas.failure()


def test_pull_requests_are_not_bugs(atlas, github):
    pull = {"pull_request": dict.fromkeys(("url", "html_url", "diff_url", "patch_url"), github.url)}
    github.add(Issue(1, more=pull), Issue(2, more=pull), Issue(3))
    connect(atlas, github)
    atlas.counts()
    assert [bug.id for bug in bugs(atlas)] == ["firmware#3"]


def test_of_labels_the_worst_counts_and_an_unknown_priority_blocks(atlas, tracker):
    labels = [("P3", "priority:high"), ("enhancement", "priority/hot"), ("docs",), ("sev-3", "docs")]
    tracker.add(*(Issue(number, None, labels=each) for number, each in enumerate(labels, start=1)))
    connect(atlas, tracker, severity="labels")
    assert "cannot be placed" in atlas.sync().diagnostics[0].message
    assert [bug.severity for bug in bugs(atlas)] == ["priority:high", "priority/hot", "", "sev-3"]
    assert sorted(blocking(atlas)) == [tracker.name(number) for number in (1, 2, 3)]


def test_a_named_field_and_a_fix_version_in_jira(atlas, jira):
    old = {"name": "1.0", "released": True, "releaseDate": "2027-01-04"}
    versions = [old, {"name": "1.2", "released": False, "releaseDate": "2027-05-03"}]
    jira.add(Issue(1, "Low", more={"customfield_10040": {"id": "7", "value": "S1"}, "fixVersions": versions}))
    connect(atlas, jira, severity="severity")
    atlas.counts()
    assert [(b.severity, b.fix_by, b.fixed_in) for b in bugs(atlas)] == [("S1", date(2027, 5, 3), "1.0, 1.2")]
    jira.fields["customfield_7"] = "Severity"
    assert "Write one of customfield_10040, customfield_7" in atlas.failure()
    connect(atlas, jira, severity="Severty")
    assert 'Jira has no field "Severty". Did you mean "Severity"?' in atlas.failure()
    connect(atlas, jira, issue_type="Defect")
    assert 'PLAT has no issue type "Defect"' in atlas.failure()


def test_a_named_field_in_github(atlas, github):
    value = {
        "issue_field_id": 3,
        "issue_field_name": "Priority",
        "node_id": "F",
        "data_type": "single_select",
    }
    value |= {"value": 9, "single_select_option": {"id": 9, "name": "Urgent", "color": "red"}}
    github.add(Issue(1, "P3", more={"issue_field_values": [value]}))
    connect(atlas, github, severity="priority", issue_type="Bug")
    atlas.counts()
    assert (bugs(atlas)[0].severity, github.requests[0][1]["type"]) == ("Urgent", "Bug")


def test_a_server_must_be_allowed_and_a_token_is_never_shown(atlas, tracker, monkeypatch, caplog):
    connect(atlas, tracker)
    tracker.trouble = lambda *_: (400, {}, {"message": f"Bad {tracker.authorization} or {TOKEN}"})
    assert atlas.failure().count("[token]") == 2
    assert TOKEN not in atlas.health.last_error + caplog.text
    tracker.requests.clear()
    monkeypatch.setenv(tracker.setting, f"{tracker.url}/other")
    assert f"The operator can add it to {tracker.setting}" in atlas.failure()
    assert tracker.requests == []


def test_no_request_goes_to_another_server_that_a_reply_names(atlas, github, start_tracker):
    other = start_tracker("jira_dc")
    connect(atlas, github)
    for reply in [(302, {"Location": other.url}, {}), (200, {"Link": f'<{other.url}/2>; rel="next"'}, [])]:
        github.trouble = lambda *_, reply=reply: reply
        assert "outside the allowed one" in atlas.failure()
    assert other.requests == []


def test_a_source_that_is_pointed_at_another_server_closes_nothing(atlas, start_tracker):
    first = start_tracker("jira_dc")
    first.add(Issue(1))
    connect(atlas, first)
    atlas.counts()
    second = start_tracker("jira_cloud")
    second.add(Issue(1, status="Shipped", title="Something else"))
    connect(atlas, second)
    assert "Give the source a new id" in atlas.failure()
    assert blocking(atlas) == ["PLAT-1"]


def test_a_slow_sync_does_not_undo_a_newer_one(atlas, github):
    github.add(Issue(1, status="Shipped"))
    connect(atlas, github)

    def reopen_and_sync(body):
        github.alter, github.issues[1].status = lambda body: body, "To Do"
        atlas.counts()
        return body

    github.alter = reopen_and_sync
    assert atlas.sync().diagnostics[0].code == "overtaken"
    assert blocking(atlas) == ["firmware#1"]


def test_each_limit_fails_the_sync(atlas, github, monkeypatch):
    github.add(*map(Issue, (1, 2, 3)))
    connect(atlas, github)
    for module, name, words in [
        (issues, "MAX_ISSUES", "over 1 issues"),
        (client, "MAX_REQUESTS", "over 1 requests"),
        (client, "MAX_REPLY_BYTES", "The reply is over"),
    ]:
        monkeypatch.setattr(module, name, 1)
        assert words in atlas.failure()
        monkeypatch.setattr(module, name, 10**6)
    assert bugs(atlas) == []


def test_bugs_past_the_limit_of_lookups_stay_open_for_the_next_sync(atlas, github, monkeypatch):
    github.add(*map(Issue, (1, 2, 3)))
    connect(atlas, github)
    atlas.counts()
    github.add(*(Issue(number, status="Shipped", listed=False) for number in (1, 2)))
    monkeypatch.setattr(issues, "MAX_LOOKUPS", 1)
    assert atlas.sync().diagnostics[0].message.endswith("not looked up: firmware#2")
    assert blocking(atlas) == ["firmware#2", "firmware#3"]
    atlas.counts()
    assert blocking(atlas) == ["firmware#3"]


def source(**keys):
    return JiraSource(id="bugs", kind="jira_dc", url="https://jira.example.com", project="plat", **keys)


def test_names_stay_text_in_jql_and_a_pasted_order_is_dropped():
    jql = jql_of(
        source(issue_type='Si "x" \\', labels="a OR b", jql='a = ") order by" OR b = 1 ORDER BY Rank')
    )
    assert jql == (
        r'project = "PLAT" AND issuetype = "Si \"x\" \\" AND labels = "a OR b" '
        'AND (a = ") order by" OR b = 1) ORDER BY created ASC, key ASC'
    )


@pytest.mark.parametrize("jql", ["a = 1) OR (b = 2", 'a = "1', "(a = 1"])
def test_jql_that_would_not_stay_in_its_brackets_is_refused(jql):
    with pytest.raises(InputError, match="no partner"):
        jql_of(source(jql=jql))
