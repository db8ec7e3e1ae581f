import pytest

from npi.connectors.trackers import client
from tests.connectors.trackers import descriptions
from tests.connectors.trackers.stand_ins import GitHub, Jira


@pytest.fixture
def waits(monkeypatch):
    """The pauses that the client would have made."""
    asked = []
    monkeypatch.setattr(client, "sleep", asked.append)
    return asked


@pytest.fixture
def start_tracker(serve, monkeypatch, waits, clock):
    """Allowed by the operator. Its replies, but for `trouble`, are checked against the description."""
    started = []

    def start(kind):
        tracker = GitHub(kind) if kind == "github" else Jira(kind)
        tracker.url = serve(tracker)
        monkeypatch.setenv(tracker.setting, f"{tracker.url}=TRACKER_TOKEN_{len(started)}")
        monkeypatch.setenv(f"TRACKER_TOKEN_{len(started)}", tracker.secret)
        started.append(tracker)
        return tracker

    yield start
    for tracker in started:
        if descriptions.AVAILABLE and tracker.kind in descriptions.DESCRIBED:
            for exchange in tracker.exchanges:
                descriptions.check(tracker.kind, *exchange)


@pytest.fixture(params=["jira_cloud", "jira_dc", "github"])
def tracker(request, start_tracker):
    return start_tracker(request.param)


@pytest.fixture(params=["jira_cloud", "jira_dc"])
def jira(request, start_tracker):
    return start_tracker(request.param)


@pytest.fixture
def github(start_tracker):
    return start_tracker("github")
