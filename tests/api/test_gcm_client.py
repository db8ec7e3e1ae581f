"""GCM's own client against a real server, running the commands of docs/receiving.md."""

import os
import re
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import httpx2
import pytest

from npi.services.evidence import overview, raw
from npi.services.state.snapshots import load_snapshot
from tests.formats.evidence.samples import nccl_log
from tests.support.people import ATLAS, load_program, person

ROOT = Path(__file__).parents[2]
GCM = ROOT / ".tools/gcm/bin/health_checks"

pytestmark = pytest.mark.skipif(
    not GCM.exists(), reason="GCM's client is not at .tools/gcm; .ci/run builds it"
)


def example(holding):
    blocks = re.findall(r"```\w+\n(.*?)```", (ROOT / "docs/receiving.md").read_text(), re.DOTALL)
    (block,) = (each for each in blocks if holding in each)
    return block.replace("/opt/gcm/bin/health_checks", str(GCM))


@pytest.fixture
def token(bearer):
    return lambda: bearer(None, "evidence", program="atlas")["Authorization"].removeprefix("Bearer ")


@pytest.fixture
def shell(tmp_path):
    def shell(command, **environment):
        given = {"PATH": os.environ["PATH"]} | environment
        done = subprocess.run(
            ["/bin/bash", "-c", command], cwd=tmp_path, env=given, capture_output=True, timeout=240
        )
        return done.returncode

    return shell


@pytest.fixture
def verdict(store):
    return lambda: (
        load_snapshot(person(store, "tpm"), "atlas").assessment.evaluation.verdicts["xid-clean"].state
    )


class LosesTheFirstAnswer(BaseHTTPRequestHandler):
    """A proxy. The client, told 503 although npi has committed, sends its request again."""

    def do_POST(self):
        body, answers = self.rfile.read(int(self.headers["Content-Length"])), self.server.answers
        answers.append(
            httpx2.post(self.server.site + self.path, content=body, headers=dict(self.headers), timeout=60)
        )
        self.send_response(503 if len(answers) == 1 else answers[-1].status_code)
        self.end_headers()


@pytest.fixture
def proxy():
    with HTTPServer(("127.0.0.1", 0), LosesTheFirstAnswer) as server:
        server.answers = []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_the_otel_sink_changes_a_verdict_and_sending_twice_counts_once(
    store, start_server, token, shell, verdict, write, proxy
):
    load_program(store, ATLAS.replace("check: xid errors", "check: smoke"))
    proxy.site, failing = start_server("serve").url, example("check-telemetry")
    assert verdict() == "missing"
    shell(failing, SITE=f"http://127.0.0.1:{proxy.server_port}", TOKEN=token())
    assert (verdict(), [answer.status_code for answer in proxy.answers]) == ("failed", [200, 200])
    direct = {"SITE": proxy.site, "TOKEN": token()}
    shell(failing.replace("--exit_code 2", "--exit_code 0"), OTEL_EXPORTER_OTLP_COMPRESSION="gzip", **direct)
    records = raw.node_records(person(store, "tpm"), "atlas", "n01")
    assert (verdict(), [each.result.status for each in records]) == ("met", ["pass", "fail"])

    write("all_reduce.log", nccl_log())
    assert shell(example("@all_reduce.log"), **direct) == 0
    assert overview.batches(person(store, "tpm"), "atlas")[0].batch.origin == "all_reduce.log"
