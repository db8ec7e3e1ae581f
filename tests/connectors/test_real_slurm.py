"""The manual's sources, prolog and epilog on a real Slurm. One cluster runs every job at once."""

import json
import os
import re
import shlex
import sys
from contextlib import closing
from pathlib import Path

import pytest
import yaml

from npi.services.evidence import raw
from npi.services.evidence.sync import source_health, sync
from npi.services.state.snapshots import load_snapshot
from npi.store.database import Store
from tests.connectors.real_slurm import slurm_namespaces
from tests.formats.evidence.reading import read
from tests.support.api import bearer_for
from tests.support.people import load_program, person

ROOT = Path(__file__).parents[2]
GCM = ROOT / ".tools/gcm/bin/health_checks"
XID = "[12.5] NVRM: Xid (PCI:0000:9b:00): 79, pid=1, GPU has fallen off the bus."
WAIT = "until [ -e /run/$SLURM_JOB_NAME.go ]; do sleep 1; done"
HELD = f"touch /run/$SLURM_JOB_NAME.started; {WAIT}"
HELD_STEP = f"srun sh -c '{HELD}'"

# name: sbatch's options, the script, and the verdicts of "every job succeeds" and of a soak
JOBS = {
    "completes": ("-w n1", "srun sleep 1", "met", "met"),
    "leaves-a-monitor": ("-w n1", f"srun --overlap sh -c '{HELD}; sleep 999' & {WAIT}", "met", "met"),
    "fails": ("-w n2", "sleep 1; exit 3", "failed", "failed"),
    "step-exits": ("-w n2", "srun false; sleep 1", "failed", "failed"),
    "step-crashes": ("-w n2", "srun sh -c 'kill -SEGV $$'; srun sleep 1", "failed", "failed"),
    "times-out": ("-w n3 -t 10", HELD_STEP, "failed", "failed"),
    "cancelled": ("-w n3", HELD_STEP, "missing", "missing"),
    "requeued": ("-w n1", f"{HELD_STEP}; sleep 1", "missing", "met"),
    "retried": ("-w n1", f"srun test -e /run/retried.go; {HELD}; sleep 1", "missing", "met"),
    "resized": ("-w n[4-5]", f"{HELD}; sleep 1", "met", "met"),
    "outlives-a-node": ("-w n[4,6] --no-kill", f"{HELD_STEP}; sleep 1", "failed", "failed"),
    "dies-with-a-node": ("-w n6 --no-requeue", HELD_STEP, "failed", "failed"),
    "misses-its-deadline": ("-w n7 -t 1 --deadline=now+80", "true", "missing", "missing"),
    "shares-a-node": ("-w n5 --array=0-3", f"{HELD}; sleep 2; [ $SLURM_ARRAY_TASK_ID != 3 ]", None, None),
}
EVENTS = """
id() { squeue -h -n $1 -o %A; }
scontrol update job $(id times-out) EndTime=now+5  # a limit cannot be under a minute
scancel $(id cancelled)
scontrol requeue $(id requeued),$(id retried)
scontrol update job $(id resized) NodeList=n4
scontrol update node=n6 state=down reason='Xid 79 | fell off the bus'
touch /run/{resized,shares-a-node,leaves-a-monitor}.go
"""
RULES = {
    **{f"{name}-succeeds": {"kind": "job_success", "at_least": "100%", "workload": name} for name in JOBS},
    **{f"{name}-soaks": {"kind": "soak", "per": "run", "hours": 0.0001, "workload": name} for name in JOBS},
    "shared": {"kind": "failure_rate", "at_most": 5, "workload": "shares-a-node"},
    "nodes-up": {"kind": "all_pass", "check": "slurm node"},
    "available": {"kind": "availability", "at_least": "90%"},
}


def example(page, holding):
    blocks = re.findall(r"```\w+\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)
    (block,) = (each for each in blocks if holding in each)
    return block


class Lab:
    def __init__(self, slurm, store, folder):
        self.slurm, self.store, self.folder, self.tpm = slurm, store, folder, person(store, "tpm")

    def load(self, program, nodes="n[1-8]", **more):
        tree = {"id": program, "start": "2020-01-01", "tpms": ["tpm"], "nodes": nodes}
        load_program(self.store, json.dumps(tree | more))

    def submit(self, name, options, script):
        return self.slurm.run(f"sbatch --parsable -D /run -J {name} {options} --wrap {shlex.quote(script)}")

    def sync(self, program, user="root"):
        with pytest.MonkeyPatch.context() as patch:
            for name in ("sacct", "sinfo"):
                (self.folder / name).write_text(self.slurm.client(name, user))
                (self.folder / name).chmod(0o700)
                patch.setenv(f"NPI_{name.upper()}", str(self.folder / name))
            return sync(self.tpm, program)

    def verdicts(self, program):
        return load_snapshot(self.tpm, program).assessment.evaluation.verdicts


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    folder = tmp_path_factory.mktemp("slurm")
    with slurm_namespaces() as slurm, closing(Store(f"sqlite:///{folder}/npi.db")) as store:
        slurm.put("/etc/slurm/npi-checks", example("receiving.md", "#!/bin/bash"), 755)
        # GCM takes seconds to start, so only one node runs it.
        others_skip = "[ $(hostname) = n8 ] || mount --bind /bin/true /etc/slurm/npi-checks"
        slurm.start(example("receiving.md", "Prolog="), others_skip)
        lab = Lab(slurm, store, folder)
        listed = yaml.safe_load(example("cluster.md", "kind: sacct"))["sources"]
        sources = [each for each in listed if each["kind"] in ("sacct", "sinfo")]
        criteria = [{"id": name, "phase": "dvt", "rule": rule} for name, rule in RULES.items()]
        lab.load("jobs", sources=sources, criteria=criteria)
        assert [(each.added, each.failures) for each in lab.sync("jobs")] == [(0, ()), (8, ())]

        slurm.run("scontrol update node=n7 state=drain reason=fan")
        for name, (options, script, *_) in JOBS.items():
            lab.submit(name, options, script)
        held = [name for name, (_, script, *_) in JOBS.items() if HELD in script]
        slurm.wait_until(" && ".join(f"[ -e /run/{name}.started ]" for name in held))
        slurm.wait_until("[ $(squeue -h -n shares-a-node -t running | wc -l) = 4 ]")
        slurm.run(EVENTS)
        for name in ("requeued", "retried"):
            slurm.wait_until(f"squeue -h -n {name} -o %T | grep PENDING")
            # A node refuses a job in the second in which it ended that job.
            slurm.run(
                f"touch /run/{name}.go; scontrol update job $(squeue -h -n {name} -o %A) StartTime=now+3"
            )
        yield lab


@pytest.fixture(scope="module")
def finished(lab):
    names = ",".join(JOBS)
    lab.slurm.wait_until(f'left=$(squeue -h -n {names}); [ -z "$left" ]')
    lab.slurm.wait_until(f"states=$(sacct -n -o State --name {names}); [[ ! $states =~ RUNNING|PENDING ]]")
    lab.slurm.run("scontrol update partition=pilot nodes=n[1-4,6-8]")
    assert [(each.rejected, each.failures) for each in lab.sync("jobs")] == [(0, ()), (0, ())]
    return lab.verdicts("jobs")


@pytest.mark.skipif(not GCM.exists(), reason="GCM's client is not at .tools/gcm; .ci/run builds it")
def test_the_prolog_and_epilog_lose_nothing_while_npi_is_down_and_report_a_check_that_hangs(lab):
    def set_up(**changes):
        own = {"PATH": "/run/bin:$PATH", "URL": f"{site}/programs/atlas/evidence", "TOKEN": token}
        lines = "".join(f"{name}={value}\n" for name, value in (own | changes).items())
        slurm.put("/etc/slurm/npi-checks.env", example("receiving.md", "SPOOL=") + lines, 600)

    def run_a_job(name, kernel_log, meanwhile=lambda: None):
        """Its prolog runs GCM, and every check of its epilog hangs."""
        slurm.put("/run/bin/dmesg", f"#!/bin/sh\necho '{kernel_log}'\n", 755)
        set_up(GCM=GCM)
        job = lab.submit(name, "-w n8", HELD)
        slurm.wait_until(f"[ -e /run/{name}.started ]")
        meanwhile()
        set_up(GCM="/run/bin/hangs", SECONDS_EACH=0.2)
        slurm.wait_until(f'touch /run/{name}.go; [ -z "$(squeue -h -n {name})" ]')
        return job

    def start_npi():
        assert slurm.run("ls /var/spool/npi/*.jsonl | wc -l") == "3"
        settings = {"NPI_DATABASE_URL": checks_url, "XDG_DATA_HOME": str(lab.folder)}
        settings |= {name: os.environ[name] for name in ("PYTHONPATH",) if name in os.environ}
        command = ["env", *map("=".join, settings.items()), sys.executable, "-m", "npi", "serve"]
        slurm.run(f"{shlex.join(command)} &>/run/npi.log & echo $! >/run/npi.pid")
        slurm.wait_until(f"curl --fail {site}/health")

    slurm, site, checks_url = lab.slurm, "http://127.0.0.1:8501/api", f"sqlite:///{lab.folder}/checks.db"
    with closing(Store(checks_url)) as store:
        checks = Lab(slurm, store, lab.folder)
        checks.load("atlas", "n8", criteria=yaml.safe_load(example("receiving.md", "id: xid-clean")))
        token = bearer_for(store, None, "evidence", program="atlas")["Authorization"].removeprefix("Bearer ")
        slurm.put("/run/bin/hangs", "#!/bin/sh\ntrap '' TERM\nsleep 999\n", 755)

        first = run_a_job("healthy", "All is well", start_npi)
        assert checks.verdicts("atlas")["xid-clean"].state == "missing"
        second = run_a_job("faulty", XID)
        assert checks.verdicts("atlas")["xid-clean"].state == "failed"
        results = [each.result for each in raw.node_records(checks.tpm, "atlas", "n8")]
    slurm.run("kill $(cat /run/npi.pid)")
    found = {(each.check, each.job, each.labels["type"]): each for each in results}
    xids = [found["xid errors", job, when].status for job in (first, second) for when in ("prolog", "epilog")]
    assert (len(results), xids) == (12, ["pass", "error", "fail", "error"])
    assert [each.labels["type"] for each in results if "did not finish" in each.message] == ["epilog"] * 6
    assert slurm.run("sinfo -h -n n8 -p pilot -o %T; find /var/spool/npi -maxdepth 1 -type f") == "idle"


@pytest.mark.parametrize("name", [name for name in JOBS if JOBS[name][2]])
def test_a_job_gives_its_verdicts(finished, name):
    verdicts = finished[f"{name}-succeeds"], finished[f"{name}-soaks"]
    assert tuple(each.state for each in verdicts) == JOBS[name][2:], [each.summary for each in verdicts]


def test_jobs_that_share_a_node_count_its_time_once(lab, finished):
    times = lab.slurm.run("SLURM_TIME_FORMAT=%s sacct -n -X -P --name shares-a-node -o Start,End").split()
    runs = [range(*map(int, each.split("|"))) for each in times]
    seconds = len(set().union(*runs))
    assert seconds < sum(map(len, runs))
    assert finished["shared"].value == pytest.approx(1000 * 86400 / seconds)


def test_nodes_that_left_the_partition_went_down_or_drained_are_not_up(finished):
    assert finished["nodes-up"].failing == ("n5", "n6", "n7")
    # Of two snapshots, three nodes were up in the first alone.
    assert (finished["available"].state, finished["available"].value) == ("failed", pytest.approx(6.5 / 8))


def test_the_manuals_table_and_json_give_the_same_outcomes_as_the_source(lab, finished):
    def outcomes(results):
        return sorted(
            (each.workload, each.status) for each in results if each.check and each.workload in JOBS
        )

    table = re.search(r"^    (sacct .*)", (ROOT / "docs/evidence.md").read_text(), re.MULTILINE)[1]
    pulled = {
        (each.result.job, each.result.status): each.result
        for number in range(1, 8)
        for each in raw.node_records(lab.tpm, "jobs", f"n{number}")
    }
    for command in (f"{table} -S now-1hour", "sacct -a -D -S now-1hour --json"):
        got = read(lab.slurm.run(command) + "\n")
        assert (outcomes(got.results), got.errors) == (outcomes(pulled.values()), [])


def test_a_misspelt_partition_and_hidden_jobs_give_a_warning_that_is_kept(lab, finished):
    partitions = {"right": "pilot", "misspelt": "pilot,debgu"}
    sources = [
        {"id": f"{kind}-{name}", "kind": kind, "partition": partition} | more
        for kind, more in (("sacct", {"backfill": "2h"}), ("sinfo", {}))
        for name, partition in partitions.items()
    ]
    warnings = {}
    for program, user in (("open", "root"), ("private", "nobody")):
        lab.load(program, sources=sources)
        assert not any(each.failures for each in lab.sync(program, user))
        kept = source_health(lab.tpm, program)
        warnings[program] = {source.id: health.last_error for source, health in kept if health.warned}
    assert warnings["open"].keys() == {"sacct-misspelt", "sinfo-misspelt"}
    assert all("in debgu." in text for text in warnings["open"].values())
    assert "PrivateData" in warnings["private"]["sacct-right"]
