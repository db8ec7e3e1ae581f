import shutil
import socket
import subprocess
import time
from contextlib import suppress

import httpx2
import pytest

PATIENCE_SECONDS = 120
CONFIGURATION = """
global: {{scrape_interval: 250ms, scrape_timeout: 250ms}}
scrape_configs: [{{job_name: dcgm, static_configs: [{{targets: ["{exporter}"]}}]}}]
"""


class Prometheus:
    def __init__(self, folder, exporter):
        self.folder = folder
        (folder / "prometheus.yml").write_text(CONFIGURATION.format(exporter=exporter))
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.address = f"127.0.0.1:{free.getsockname()[1]}"
        self.url = f"http://{self.address}"

    def start(self):
        options = ["--config.file=prometheus.yml", "--storage.tsdb.path=data", "--log.level=warn"]
        self.process = subprocess.Popen(
            ["prometheus", *options, f"--web.listen-address={self.address}"], cwd=self.folder
        )

    def stop(self):
        self.process.terminate()
        self.process.wait(PATIENCE_SECONDS)

    def points(self, query, start, end):
        parameters = {"query": query, "start": start, "end": end, "step": 1}
        reply = httpx2.get(f"{self.url}/api/v1/query_range", params=parameters, trust_env=False)
        series = reply.raise_for_status().json()["data"]["result"]
        return [(at, float(value)) for each in series for at, value in each["values"]]

    def scrape_for(self, seconds):
        """Until it has scraped, and that long has passed."""
        began = time.time()
        while time.time() < began + PATIENCE_SECONDS:
            assert self.process.poll() is None
            with suppress(httpx2.HTTPError):
                now = time.time()
                if any(value > began for _, value in self.points("heat", now, now)):
                    return time.sleep(seconds)
            time.sleep(0.1)
        pytest.fail("Prometheus never scraped the exporter")


@pytest.fixture
def prometheus(tmp_path, serve, monkeypatch):
    """It scrapes a gauge whose value is the time, so that a point in the wrong place shows."""
    if not shutil.which("prometheus"):
        pytest.skip("prometheus is not on PATH")
    headers = {"Content-Type": "text/plain; version=0.0.4"}
    exporter = serve(lambda _: (200, headers, b'heat{Hostname="n01",gpu="3"} %.3f\n' % time.time()))
    server = Prometheus(tmp_path, exporter.removeprefix("http://"))
    monkeypatch.setenv("NPI_PROMETHEUS_URLS", server.url)
    server.start()
    yield server
    server.stop()


def test_a_real_prometheus_is_pulled_across_a_restart_with_no_gap_or_duplicate(atlas, prometheus):
    # A day of seconds is far over the limit of 11,000 points in a query.
    source = {"kind": "prometheus", "url": prometheus.url, "step": "1s", "delay": "2s", "backfill": "1d"}
    atlas.connect(source | {"query": "heat"})
    prometheus.scrape_for(3)
    before, _, _ = atlas.counts()
    prometheus.stop()
    time.sleep(1)
    assert "cannot be reached" in atlas.failure()
    assert atlas.health.state == "failing"
    prometheus.start()
    prometheus.scrape_for(3)
    after, duplicates, rejected = atlas.counts()

    stored = atlas.stored("heat", "metric")
    pulled = [(each.time.timestamp(), each.value) for each in stored]
    first, last = int(pulled[0][0]), int(pulled[-1][0])
    assert before > 0 and after >= 4 and (duplicates, rejected) == (0, 0)
    assert [at for at, _ in pulled] == list(range(first, last + 1))
    assert pulled == prometheus.points("heat", first - 60, last)
    assert {(each.node, each.device) for each in stored} == {("n01", "3")}
    assert atlas.health.state == "ok"

    atlas.connect(source | {"query": "heat{"})
    assert "answered 400" in (failure := atlas.failure()) and "parse error" in failure
