"""GCM's own client against a real server, running the commands of docs/receiving.md."""

import os
import re
import socket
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
XID = "[12.5] NVRM: Xid (PCI:0000:9b:00): 79, pid=1, GPU has fallen off the bus."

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


def test_the_slurm_script_keeps_results_while_npi_is_down_and_never_drains_a_node(
    store, start_server, token, shell, verdict, write, tmp_path
):
    def run(context, url, kernel_log):
        settings = {"GCM": GCM, "CLUSTER": "lab", "SPOOL": tmp_path / "spool", "TOKEN": token()}
        settings["URL"] = f"{url}/api/programs/atlas/evidence"
        settings["PATH"] = f"{tmp_path}/bin:{os.defpath}"
        write("npi-checks.env", "".join(f"{name}={value}\n" for name, value in settings.items()))
        write("bin/dmesg", f"#!/bin/sh\necho '{kernel_log}'\n").chmod(0o755)
        slurm = {"SLURM_SCRIPT_CONTEXT": context, "SLURM_JOB_ID": "41"}
        assert shell(str(script), PATH="", **slurm) == 0
        return len(list(tmp_path.glob("spool/*.jsonl")))

    node = socket.gethostname()
    load_program(store, ATLAS.replace("nodes: n01", f'nodes: "{node}"'))
    script = write("npi-checks", example("#!/bin/bash"))
    script.chmod(0o755)
    write("bin/logger", "#!/bin/sh\n").chmod(0o755)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        assert run("prolog_slurmd", f"http://127.0.0.1:{closed.getsockname()[1]}", "All is well") == 2
    assert (run("epilog_slurmd", start_server("serve").url, XID), verdict()) == (0, "failed")
    results = [each.result for each in raw.node_records(person(store, "tpm"), "atlas", node)]
    xids = [(each.labels["type"], each.status, each.job) for each in results if each.check == "xid errors"]
    assert (len(results), xids) == (4, [("epilog", "fail", "41"), ("prolog", "pass", "41")])
