"""Against a stand-in that can misbehave. test_real_prometheus.py has the real server."""

import json
import threading
from datetime import timedelta
from urllib.parse import parse_qsl, urlsplit

import pytest

from npi.connectors import fetching, prometheus
from tests.connectors.pulling import NOW

pytestmark = pytest.mark.usefixtures("clock")
MINUTE = timedelta(minutes=1)


def refusal(status, error=""):
    return status, {}, json.dumps({"status": "error", "error": error}).encode() if error else b"<html>"


class StandIn:
    def __init__(self):
        self.requests, self.tokens = [], []
        self.trouble = lambda times: None
        self.series, self.warnings = [{"__name__": "heat", "Hostname": "n01"}], []

    def __call__(self, request):
        asked = dict(parse_qsl(urlsplit(request.path).query))
        times = range(int(asked["start"]), int(asked["end"]) + 1, int(asked["step"]))
        self.requests.append(times)
        self.tokens.append(request.headers["Authorization"])
        result = [{"metric": each, "values": [[time, "70"] for time in times]} for each in self.series]
        data = {"resultType": "matrix", "result": result}
        reply = {"status": "success", "data": data, "warnings": self.warnings}
        return self.trouble(times) or (200, {}, json.dumps(reply).encode())


@pytest.fixture
def server(serve, atlas, monkeypatch):
    stand_in = StandIn()
    stand_in.url = serve(stand_in)
    monkeypatch.setenv("NPI_PROMETHEUS_URLS", stand_in.url + "/")
    atlas.connect({"kind": "prometheus", "url": stand_in.url, "query": "heat", "backfill": "1h"})
    return stand_in


def minutes(atlas):
    return [(each.time - NOW) / MINUTE for each in atlas.stored("heat", "metric")]


def test_points_lie_on_one_grid_whenever_the_sync_runs(atlas, server, clock):
    for seconds in (7, 20, 200):
        clock.shift(seconds)
        assert atlas.counts()[1] == 0
    assert minutes(atlas) == list(range(-59, 3))  # 227 s on, less a minute's delay


def test_a_blank_is_known_by_the_query_that_renamed_it(atlas, server):
    data = {"resultType": "vector", "result": [{"metric": {}, "value": [NOW.timestamp(), str(2**47 + 2)]}]}
    server.trouble = lambda _: (200, {}, json.dumps({"status": "success", "data": data}).encode())
    query = "max(DCGM_FI_DEV_POWER_USAGE)"
    atlas.connect({"kind": "prometheus", "url": server.url, "query": query, "metric": "power"})
    atlas.counts()
    assert [each.status for each in atlas.stored("power", "metric")] == ["error"]


@pytest.mark.parametrize("status", [429, 503])
def test_a_busy_server_is_asked_again(atlas, server, status):
    server.trouble = lambda times: len(server.requests) < 3 and refusal(status)
    assert atlas.counts() == (59, 0, 0)
    assert server.requests[0] == server.requests[2]


def test_an_outage_in_mid_sync_keeps_what_came_and_leaves_no_gap(atlas, server, clock):
    server.trouble = lambda times: len(server.requests) > 1 and refusal(502)
    assert "answered 502: Bad Gateway" in atlas.failure()
    assert len(minutes(atlas)) == 10
    server.trouble = lambda times: None
    clock.shift(120 * MINUTE)
    assert atlas.counts()[1] == 0
    assert minutes(atlas) == list(range(-59, 120))


def test_a_server_that_is_down_for_longer_than_the_backfill_from_the_start_loses_nothing(
    atlas, server, clock
):
    server.trouble = lambda times: refusal(503)
    atlas.failure()
    server.trouble = lambda times: None
    clock.shift(120 * MINUTE)
    atlas.counts()
    assert minutes(atlas) == list(range(-59, 120))


def test_a_server_that_hangs_times_out(atlas, server, monkeypatch):
    monkeypatch.setattr(prometheus, "TIMEOUT_SECONDS", 0.05)
    released = threading.Event()
    server.trouble = lambda times: not released.wait(30)
    assert "did not answer in time" in atlas.failure()
    released.set()


def test_a_range_with_too_many_samples_is_halved(atlas, server):
    server.trouble = lambda times: len(times) > 7 and refusal(422, "would load too many samples into memory")
    atlas.counts()
    assert minutes(atlas) == list(range(-59, 0))


def test_a_reply_that_is_too_large_for_one_point_is_refused(atlas, server, monkeypatch):
    monkeypatch.setattr(prometheus, "MAX_REPLY_BYTES", 50)
    assert "Narrow the query" in atlas.failure()


def test_a_long_backlog_makes_way_and_goes_on_next_time(atlas, server, monkeypatch):
    monkeypatch.setattr(fetching, "MAX_TURN_SECONDS", -1)
    assert [atlas.counts()[0] for _ in range(3)] == [0, 10, 10]


def test_an_answer_that_may_be_partial_is_asked_for_again(atlas, server):
    server.warnings = ["remote_read: connection refused"]
    assert "remote_read" in atlas.failure()
    server.warnings = ["PromQL warning: a remark on the query"]
    assert atlas.counts() == (59, 0, 0)


def test_series_with_no_name_wait_for_one(atlas, server):
    server.series = [{"Hostname": "n01"}]
    assert "Give the source a metric" in atlas.failure()


def test_a_query_that_matches_nothing_says_so(atlas, server):
    server.series = []
    assert [each.code for each in atlas.sync().diagnostics] == ["no-results"]


def test_a_page_that_is_no_reply_is_a_failure(atlas, server):
    server.trouble = lambda times: (200, {}, b"<html>Sign in")
    assert "not the reply to a query" in atlas.failure()


@pytest.mark.parametrize("allowed", ["", "http://127.0.0.1", "{url}/other"])
def test_a_server_that_is_not_listed_is_not_reached(atlas, server, monkeypatch, allowed):
    monkeypatch.setenv("NPI_PROMETHEUS_URLS", allowed.format(url=server.url))
    assert "add it to NPI_PROMETHEUS_URLS" in atlas.failure()
    assert server.requests == []


def test_a_redirect_is_not_followed(atlas, server, serve):
    elsewhere = StandIn()
    target = serve(elsewhere) + "/api/v1/query_range?start=1&end=1&step=1"
    server.trouble = lambda times: (302, {"Location": target}, b"")
    assert "Redirects are not followed" in atlas.failure()
    assert elsewhere.requests == []


def test_a_token_goes_only_to_its_own_server(atlas, server, serve, monkeypatch):
    other = StandIn()
    other_url = serve(other)
    monkeypatch.setenv("NPI_PROMETHEUS_URLS", f"{server.url}=LAB_TOKEN, {other_url}")
    monkeypatch.setenv("LAB_TOKEN", "s3cret\n")
    atlas.connect(*({"kind": "prometheus", "url": url, "query": "heat"} for url in (server.url, other_url)))
    atlas.sync_all()
    assert (set(server.tokens), set(other.tokens)) == ({"Bearer s3cret"}, {None})


@pytest.mark.parametrize("setting", ["{url}=s3cret", "{url}=LAB_TOKEN", "http://me:s3cret@127.0.0.1"])
def test_a_bad_setting_is_named_without_its_secret(atlas, server, monkeypatch, setting):
    monkeypatch.setenv("NPI_PROMETHEUS_URLS", setting.format(url=server.url))
    monkeypatch.setenv("LAB_TOKEN", "s3cret\nmore")
    failure = atlas.failure()
    assert "NPI_PROMETHEUS_URLS" in failure and "s3cret" not in failure
    assert server.requests == []
