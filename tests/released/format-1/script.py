"""A release pipeline's script, written from the manual of format 1 and run against that release.

`python script.py URL`, in an empty folder, where URL is a server on the store that NPI_DATABASE_URL names.
"""

import json
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import npi

NOW = datetime.now(UTC) - timedelta(minutes=5)
PROGRAM = f"""
id: atlas
start: {NOW.date()}
phases: [dvt, pvt]
axes: [hardware]
tpms: [tpm]
nodes: "n[01-02]"
product_groups: [{{id: ads, signers: [ads-lead], review: 2d}}]
tasks:
  - {{id: burnin, axis: hardware, phase: dvt, estimate: 10d}}
  - {{id: build, axis: hardware, phase: pvt, estimate: 20d, after: ["gate:dvt"]}}
criteria:
  - {{id: xid, axis: hardware, phase: dvt, after: [burnin], rework: 5d,
     rule: {{kind: all_pass, check: xid errors}}}}
"""


def command(line, status=0):
    ran = subprocess.run([sys.executable, "-m", "npi", *line.split()], capture_output=True, encoding="utf-8")
    assert ran.returncode == status, (line, ran.stderr)
    return json.loads(ran.stdout) if "--json" in line else ran.stdout.strip()


def route(method, path, token, body=None, status=200):
    headers = {"Authorization": f"Bearer {token}"}
    if isinstance(body, dict):
        headers["Content-Type"], body = "application/json", json.dumps(body)
    request = Request(f"{sys.argv[1]}/api/programs{path}", body and body.encode(), headers, method=method)
    try:
        answer = build_opener(ProxyHandler({})).open(request)
    except HTTPError as refusal:
        answer = refusal
    content = answer.read()
    assert answer.status == status, (path, answer.status, content)
    return json.loads(content) if "json" in answer.headers["Content-Type"] else content


def results(minutes, **statuses):
    time = (NOW + timedelta(minutes=minutes)).isoformat()
    rows = (f"{time},xid errors,{status},{node}\n" for node, status in statuses.items())
    return "time,check,status,node\n" + "".join(rows)


Path("atlas.yaml").write_text(PROGRAM)
assert npi.schedule_file("atlas.yaml", drag=True)["critical_path"] == ["burnin", "build"]
try:
    npi.schedule_file("absent.yaml")
except npi.InputError as error:
    assert isinstance(error, npi.NpiError)
    assert [(each.severity, each.file) for each in error.diagnostics] == [("error", "absent.yaml")]
else:
    raise AssertionError("A missing file was scheduled")

command("load atlas.yaml")
tpm = command("token create --scope read --scope plan --scope decide --as tpm --program atlas")
signer = command("token create --scope decide --as ads-lead")
cluster = command("token create --scope evidence --program atlas --label cluster")
planned = route("GET", "/atlas/status", tpm)["gates"][1]["forecast"]
assert npi.program_status("atlas")["gates"][1]["forecast"] == planned

Path("first.csv").write_text(results(0, n01="pass", n02="fail"))
assert npi.parse_evidence("first.csv") == command("evidence parse first.csv --json")
command("evidence add atlas first.csv")
failed = command("status atlas --json")
assert [(each["state"], each["failing_nodes"]) for each in failed["criteria"]] == [("failed", ["n02"])]
assert failed["gates"][1]["forecast"] > planned
assert command("gate atlas dvt --json", status=1)["blockers"][0].endswith("[criterion:xid]")

route("POST", "/atlas/evidence?filename=second.csv", cluster, results(1, n02="pass"), 201)
assert route("GET", "/atlas/status", tpm)["gates"][1]["forecast"] == planned
assert len(route("GET", "/atlas/batches", tpm)) == 2
edit = {"base_revision": 1, "edits": [{"id": "build", "fields": {"estimate": "25d"}}]}
assert route("PATCH", "/atlas/tasks", tpm, edit, 201)["revision"] == 2
assert route("GET", "/atlas", tpm)["program"]["tasks"][1]["estimate"] == "25d"

route("POST", "/atlas/gates/dvt/veto", tpm, {"group": "ads", "reason": "Slow"}, 403)
route("POST", "/atlas/gates/dvt/veto", signer, {"group": "ads", "reason": "Slow", "estimate": "30d"}, 201)
assert route("POST", "/atlas/gates/dvt/exit", tpm, {"reason": "Due"}, 409)["error"]
command("lift atlas dvt --group ads --as ads-lead --reason Mended")
seen = route("GET", "/atlas/gates/dvt", tpm)["seen"]
route("POST", "/atlas/gates/dvt/approve", signer, {"group": "ads", "seen": seen}, 201)
route("POST", "/atlas/reviews", tpm, {"phase": "dvt"}, 201)
assert route("GET", "/atlas/reviews/1/pack?format=pdf", tpm).startswith(b"%PDF")
command("exit atlas dvt --as tpm")

assert route("GET", "/atlas/gates/dvt", tpm)["carried_over"] == ["burnin"]
kinds = [entry["kind"] for entry in route("GET", "/atlas/ledger", tpm)]
assert kinds == ["revised", "revised", "vetoed", "lifted", "approved", "review_frozen", "exited"]
assert route("GET", "/atlas/audit", tpm)["intact"] is True
print("The pipeline ran.")
