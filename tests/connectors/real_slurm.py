"""A real, throw-away Slurm with accounting.

It has namespaces of its own. Its network is loopback alone, since slurmdbd listens on every address. Its
/etc/slurm, /run and /var/spool are in memory, so every program runs with its default paths. Its first process
waits on a pipe from the tests, and when that one ends the kernel ends all the others.
"""

import os
import shlex
import shutil
import subprocess
import time
from contextlib import contextmanager

import pytest

NODES = [f"n{number}" for number in range(1, 9)]
WAIT_SECONDS = 240

_PATH = "/usr/sbin:/usr/bin:/sbin:/bin"
_PROGRAMS = ("slurmctld", "slurmd", "slurmdbd", "sacct", "munged", "mariadbd", "ip", "unshare", "nsenter")
_UNSHARE = ("unshare", "--net", "--uts", "--pid", "--fork", "--kill-child", "--mount-proc")

SLURM_CONF = """
ClusterName=lab
SlurmctldHost=localhost
SlurmUser=root
StateSaveLocation=/var/spool/slurmctld
SlurmdSpoolDir=/var/spool/slurmd-%n
SlurmdPidFile=/run/slurmd-%n.pid
SlurmctldLogFile=/run/slurmctld.log
SlurmdLogFile=/run/slurmd-%n.log
SlurmdParameters=config_overrides
MessageTimeout=60
BatchStartTimeout=120
MailProg=/bin/true
MpiDefault=none
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1,bf_interval=1
AccountingStorageType=accounting_storage/slurmdbd
NodeName=n[1-8] NodeHostname=localhost Port=[7001-7008] CPUs=8
PartitionName=pilot Nodes=n[1-8] Default=YES
PartitionName=debug Nodes=n[1-2]
"""
SLURMDBD_CONF = """
DbdHost=localhost
SlurmUser=root
LogFile=/run/slurmdbd.log
PrivateData=jobs
StorageType=accounting_storage/mysql
StorageHost=127.0.0.1
"""

_FIRST_PROCESS = """
for folder in /etc/slurm /etc/munge /run /var/spool /var/lib/munge /var/log/munge; do
    mount -t tmpfs -o mode=755 none $folder
done
hostname localhost
ip link set lo up
ip address add 127.0.0.2/8 dev lo  # getaddrinfo does not count 127.0.0.1 as a configured address
echo ready
read -r
"""
_DATABASE = """
mkdir /run/munge /var/spool/db /var/spool/slurmctld
mungekey && munged
mariadbd --no-defaults --user=root --datadir=/var/spool/db --socket=/run/db.sock --skip-grant-tables \
    --innodb-log-file-size=8M --innodb-use-native-aio=0 &>/run/db.log &
"""


class Slurm:
    def __init__(self, first_process):
        # `unshare` is in all the new namespaces but that of processes, which only its children enter.
        spaces = f"/proc/{first_process.pid}/ns"
        self.inside = [
            "nsenter",
            *(f"--target={first_process.pid}", "--net", "--mount", "--uts"),
            f"--pid={spaces}/pid_for_children",
        ]

    def attempt(self, script, given=""):
        command, environment = [*self.inside, "bash", "-ec", script], {"PATH": _PATH}
        return subprocess.run(
            command, input=given, env=environment, capture_output=True, text=True, timeout=WAIT_SECONDS
        )

    def run(self, script, given=""):
        done = self.attempt(script, given)
        assert done.returncode == 0, f"{script}\n{done.stderr}\n{self._logs()}"
        return done.stdout.strip()

    def put(self, path, text, mode=644):
        self.run(f"install -D -m {mode} /dev/stdin {path}", text)

    def wait_until(self, script):
        deadline = time.monotonic() + WAIT_SECONDS
        while self.attempt(script).returncode:
            assert time.monotonic() < deadline, f"{script}\n{self._logs()}"
            time.sleep(0.5)

    def start(self, more_settings, on_each_node):
        """Each node has a host name and mounts of its own. `on_each_node` is a script that runs there."""
        self.put("/etc/slurm/slurm.conf", SLURM_CONF + more_settings)
        self.put("/etc/slurm/slurmdbd.conf", SLURMDBD_CONF, 600)
        self.run(_DATABASE)
        self.wait_until("grep 'ready for connections' /run/db.log")
        self.run("slurmdbd")
        self.wait_until("sacctmgr list cluster")
        self.run("slurmctld")
        for node in NODES:
            boot = shlex.quote(f"hostname {node}; {on_each_node}; slurmd -N {node}")
            self.run(f"unshare --uts --mount bash -ec {boot}")
        self.wait_until(f"[ $(sinfo -h -p pilot -t idle -o %D) = {len(NODES)} ]")

    def client(self, name, user="root"):
        """The text of a script that runs one of Slurm's commands from outside."""
        as_user = ["setpriv", f"--reuid={user}"]
        return f'#!/bin/sh\nexec {shlex.join([*self.inside, *as_user, f"/usr/bin/{name}"])} "$@"\n'

    def _logs(self):
        return self.attempt("tail -n 12 /run/*.log; timeout 10 squeue").stdout


@contextmanager
def slurm_namespaces():
    if missing := [name for name in _PROGRAMS if not shutil.which(name, path=_PATH)]:
        pytest.skip(f"A real Slurm needs {', '.join(missing)}; .ci/run installs them")
    if os.geteuid() or subprocess.run([*_UNSHARE, "true"]).returncode:
        pytest.skip("A real Slurm needs root, with the right to make namespaces")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*_UNSHARE, "bash", "-ec", _FIRST_PROCESS], env={"PATH": _PATH}, **pipes) as first:
        assert first.stdout.readline() == b"ready\n"
        yield Slurm(first)
