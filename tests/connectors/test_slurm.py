"""Against scripts that stand in for sacct and sinfo. test_real_slurm.py has the real ones."""

import json
import os
import re
import sys
from datetime import timedelta

import pytest

from npi.connectors import commands
from tests.connectors.pulling import NOW, put
from tests.formats.evidence.samples import SINFO
from tests.support.people import load_program

pytestmark = pytest.mark.usefixtures("clock")
HOUR = timedelta(hours=1)

SACCT = """
options = dict(word.partition("=")[::2] for word in sys.argv[1:])
columns = options["--format"].split(",")
print(*columns, sep="|")
for job in json.load(open(sys.argv[0] + ".jobs")):
    if job["End"] >= options["--starttime"] and job["Start"] <= options["--endtime"]:
        print(*(job.get(name, "") for name in columns), sep="|")
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    def install(name, body):
        script = put(tmp_path / "slurm tools" / name, f"#!{sys.executable} -IS\nimport json, os, sys\n{body}")
        script.chmod(0o700)
        monkeypatch.setenv(f"NPI_{name.upper()}", str(script))
        return script

    return install


@pytest.fixture
def account(install, atlas):
    """Makes sacct know of jobs, each ended so many hours after NOW."""
    atlas.connect({"kind": "sacct", "backfill": "2d"})

    def account(*hours):
        ends = {str(100 + hour): NOW.replace(tzinfo=None) + hour * HOUR for hour in hours}
        times = {
            job: {"Start": (end - HOUR).isoformat(), "End": end.isoformat()} for job, end in ends.items()
        }
        jobs = [
            {"JobIDRaw": job, "State": "COMPLETED", "NodeList": "n01", "User": "ads-engineer"} | times[job]
            for job in times
        ]
        put(install("sacct", SACCT).with_suffix(".jobs"), json.dumps(jobs))

    return account


def ended(atlas):
    return [(each.time - NOW) / HOUR for each in atlas.stored("slurm job")]


def test_jobs_within_the_backfill_are_each_stored_once(atlas, account, clock):
    account(-60, -40, -24, 0)
    atlas.counts()
    account(-60, -40, -24, 0, 1)
    clock.shift(2 * HOUR)
    assert atlas.counts()[0] == 1
    assert ended(atlas) == [-40, -24, 0, 1]


def test_a_new_source_corrects_a_pass_that_was_stored_without_its_steps(atlas, install, npi):
    def verdict(source, derived):
        table = "JobIDRaw|State|DerivedExitCode|End|ElapsedRaw|NodeList\n"
        install("sacct", f"print({table!r} + '7|COMPLETED|{derived}|2027-03-08T11:00:00|60|n01')")
        program = {"id": "lab", "start": "2027-03-01", "tpms": ["tpm"], "nodes": "n01"}
        program["criteria"] = [
            {"id": "c", "phase": "dvt", "rule": {"kind": "job_success", "at_least": "50%"}}
        ]
        program["sources"] = [{"id": source, "kind": "sacct", "backfill": "2h"}]
        load_program(atlas.context.store, json.dumps(program), "tpm")
        assert npi("sync", "lab").code == 0
        return npi("status", "lab", "--json").json["criteria"][0]["state"]

    assert (verdict("old", ""), verdict("new", "0:11")) == ("met", "failed")


def test_an_outage_loses_no_job_even_if_the_database_catches_up_late(atlas, account, install, clock):
    account(-1)
    atlas.counts()
    install("sacct", "sys.exit('sacct: error: Connection refused')")
    clock.shift(10 * HOUR)
    assert "ended with status 1: sacct: error: Connection refused" in atlas.failure()
    for known in ((-1,), (-1, 2, 9)):
        account(*known)
        atlas.counts()
    assert ended(atlas) == [-1, 2, 9]


def test_old_jobs_are_not_asked_for_for_ever(atlas, account, clock):
    account(-1)
    for _ in range(4):
        clock.shift(2 * HOUR)
        counts = atlas.counts()
    assert counts == (0, 0, 0)


def test_each_poll_of_sinfo_is_a_new_state_for_each_node(atlas, install, clock):
    install("sinfo", f"print({SINFO!r})")
    atlas.connect({"kind": "sinfo"})
    atlas.counts()
    clock.shift(HOUR)
    atlas.counts()
    stored = [(each.time, each.node, each.status) for each in atlas.stored("slurm node")]
    assert stored == [(at, *node) for at in (NOW, NOW + HOUR) for node in (("n01", "pass"), ("n02", "fail"))]


def test_a_node_that_is_no_longer_listed_is_down_for_a_month_unless_another_source_has_it(
    atlas, install, clock
):
    def down_after(days, **partitions):
        rows = {
            f"--partition={name}": [f"{name}|{node}|idle" for node in own] for name, own in partitions.items()
        }
        install("sinfo", f"print('PARTITION|NODELIST|STATE', *{rows}[sys.argv[-1]], sep='\\n')")
        clock.shift(timedelta(days=days))
        assert not any(each.failures for each in atlas.sync_all())
        stored = atlas.stored("slurm node")
        return [each.node for each in stored if each.status == "fail" and each.time == stored[-1].time]

    atlas.connect({"kind": "sinfo", "partition": "burn-in"}, {"kind": "sinfo", "partition": "pilot"})
    assert down_after(0, **{"burn-in": "abcd"}, pilot="e") == []
    assert down_after(1, **{"burn-in": "a"}, pilot="be") == ["c", "d"]
    assert down_after(30, **{"burn-in": "ac"}, pilot="be") == ["d"]
    assert down_after(1, **{"burn-in": "ac"}, pilot="be") == []


def test_a_source_warns_while_it_has_seen_no_job_of_others_for_its_backfill(
    atlas, account, clock, monkeypatch, npi
):
    def warns():
        atlas.counts()
        return atlas.health.warned

    account(-1)
    assert not warns()
    clock.shift(24 * HOUR)
    assert not warns()
    clock.shift(72 * HOUR)
    assert warns() and re.search(r"warning .*no recent job", npi("sources", "atlas").out)

    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    account(95)
    for user, hidden in (("ads-engineer", True), ("npi", False)):
        monkeypatch.setenv("LOGNAME", user)
        clock.shift(1)
        assert warns() == hidden


def test_a_command_gets_its_partition_utc_and_no_secret_or_format_setting(atlas, install, monkeypatch):
    monkeypatch.setenv("SLURM_CONF", "slurm.conf")
    monkeypatch.setenv("SLURM_TIME_FORMAT", "relative")
    noting = "json.dump([sys.argv, dict(os.environ)], open(sys.argv[0] + '.seen', 'w'))"
    script = install("sinfo", f"{noting}\nprint({SINFO!r})")
    atlas.connect({"kind": "sinfo", "partition": "pilot, burn-in"})
    atlas.counts()
    arguments, environment = json.loads(script.with_suffix(".seen").read_text())
    assert arguments[-1] == "--partition=pilot,burn-in"
    assert (environment["TZ"], environment["SLURM_CONF"]) == ("UTC", "slurm.conf")
    assert not {"NPI_DATABASE_URL", "SLURM_TIME_FORMAT"} & set(environment)


@pytest.mark.parametrize("kind", ["sacct", "sinfo"])
def test_with_no_setting_a_command_on_the_path_is_not_run(atlas, install, monkeypatch, kind):
    script = install(kind, "open(sys.argv[0] + '.ran', 'w')")
    monkeypatch.delenv(f"NPI_{kind.upper()}")
    monkeypatch.setenv("PATH", str(script.parent))
    atlas.connect({"kind": kind})
    assert f"set NPI_{kind.upper()}" in atlas.failure()
    assert not script.with_suffix(".ran").exists()


@pytest.mark.parametrize(
    ("kind", "body", "cause"),
    [
        ("sacct", "print('JobID|State'); print('sacct: error: no slurmdbd', file=sys.stderr)", "no slurmdbd"),
        ("sacct", "", "has no header"),
        ("sinfo", "print('NODELIST|STATE|GRES|REASON')", "lists no nodes"),
        ("sinfo", "while True: print('x' * 999)", "printed over"),
    ],
)
def test_a_command_that_gives_no_table_fails_with_the_cause(atlas, install, monkeypatch, kind, body, cause):
    monkeypatch.setattr(commands, "MAX_OUTPUT_BYTES", 2**20)
    install(kind, body)
    atlas.connect({"kind": kind})
    assert cause in atlas.failure()


def test_a_command_that_hangs_is_stopped(atlas, install, monkeypatch):
    monkeypatch.setattr(commands, "TIMEOUT_SECONDS", 0.2)
    install("sinfo", "import time; time.sleep(600)")
    atlas.connect({"kind": "sinfo"})
    assert "did not finish in 0.2 s" in atlas.failure()
