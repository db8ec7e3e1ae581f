"""The link that files a failed criterion as a bug, and that bug's way back."""

import json
from urllib.parse import parse_qs, urlsplit

from npi.connectors.trackers.filing import filing_url
from npi.connectors.trackers.issues import described
from npi.model.bugs.bug import Bug
from npi.model.program.criteria import Verdict
from npi.model.program.sources import GitHubSource
from npi.services.state.snapshots import load_snapshot
from npi.services.trackers.filing import bug_links
from tests.connectors.trackers.stand_ins import Issue
from tests.support.people import ATLAS, add_result, load_program, reading_of

NAME = "Xid &labels=x #1 @ads-lead {noformat} 100% [npi atlas/other] 温度"
PROGRAM = ATLAS.replace("id: xid-clean,", f"id: xid-clean, name: {json.dumps(NAME)},")


def test_a_bug_that_is_filed_by_the_link_becomes_the_failures_fix(atlas, tracker):
    source = tracker.source | {"id": "bugs", "labels": ["bug", "a&b"]}
    load_program(atlas.context.store, f"{PROGRAM}sources: {json.dumps([source])}\n")
    assert bug_links(atlas.context, "atlas", "xid-clean") == []
    add_result(atlas.context.store, "fail", "2027-03-08T09:00:00Z")
    (link,) = bug_links(atlas.context, "atlas", "xid-clean")
    assert (link.url is None) == (tracker.kind != "github")
    tracker.add(Issue(1, "P3"))
    atlas.counts()
    url = urlsplit(bug_links(atlas.context, "atlas", "xid-clean")[0].url)
    form, title = parse_qs(url.query), "Failed: Xid &labels=x #1 @ads-lead {noformat} 100% 温度"
    if tracker.kind == "github":
        (text,), (summary,) = form.pop("body"), form.pop("title")
        assert (url.path, form) == ("/example/firmware/issues/new", {"labels": ["bug,a&b"]})
        assert all(line.startswith("    ") for line in text.splitlines())
    else:
        (text,), (summary,) = form.pop("description"), form.pop("summary")
        assert form == {"pid": ["10200"], "issuetype": ["10004"], "labels": ["bug", "a&b"]}
        assert text.split("{noformat}")[::2] == ["", ""]
    assert summary == f"{title} [npi atlas/xid-clean]"
    assert "Failing on 1 unit: n01" in text
    tracker.add(Issue(2, "P3", title=summary, due="2027-04-12"))
    atlas.counts()
    assessment = load_snapshot(atlas.context, "atlas").assessment
    (fix,) = assessment.evaluation.verdicts["xid-clean"].fixes
    assert (fix.id, fix.title) == (tracker.name(2), title)
    assert str(assessment.forecast("dvt").date.date()) >= "2027-04-12"


def test_a_link_stays_short_and_keeps_its_marker_whatever_has_failed():
    program = reading_of(ATLAS.replace("id: xid-clean,", f"id: xid-clean, name: {'温' * 400},")).program
    verdict = Verdict(state="failed", summary="度" * 9000, failing=tuple(f"r{n}x" for n in range(0, 9000, 2)))
    source = GitHubSource(id="bugs", kind="github", repository="example/firmware")
    url = filing_url(source, {}, program, program.criteria[0], verdict)
    assert url.startswith("https://github.com/example/firmware/issues/new?") and len(url) < 5000
    (title,) = parse_qs(urlsplit(url).query)["title"]
    assert len(title) <= 255
    assert described(Bug("1", title), program, (), ()).criterion == "xid-clean"
    assert described(Bug("1", title), program.model_copy(update={"id": "other"}), (), ()).criterion == ""


def test_the_api_gives_a_link_for_each_source_of_bugs(store, api, bearer):
    jira = {"kind": "jira_dc", "url": "https://jira.example.com", "project": "PLAT"}
    github = {"id": "fw", "kind": "github", "url": "https://git.example.com/api/v3", "repository": "hw/fw"}
    sources = [jira | {"id": "boards"}, jira | {"id": "plan", "reads": "progress"}, github]
    load_program(store, f"{ATLAS}sources: {json.dumps(sources)}\n")
    add_result(store, "fail")
    route = "/programs/atlas/criteria/xid-clean/bug-links"
    reply = api.get(route, headers=bearer("viewer", "read"))
    assert reply.status_code == 200, reply.text
    unsynced, link = reply.json()
    assert unsynced == {"source": "boards", "tracker": "Jira", "url": None}
    assert link["url"].startswith("https://git.example.com/hw/fw/issues/new?title=Failed")
