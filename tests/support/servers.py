"""Real server processes, on free loopback ports."""

import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx2
import pytest

START_SECONDS = 240


@dataclass
class Server:
    process: subprocess.Popen
    log: Path
    url: str = ""

    @property
    def output(self):
        return self.log.read_text()


def running_server(*arguments, **environment):
    return running_module("npi", *arguments, "--port", 0, **environment)


@contextmanager
def running_module(*arguments, **environment):
    """`python -m ARGUMENTS`, run from an empty folder."""
    with tempfile.TemporaryDirectory() as folder, (Path(folder) / "log").open("w") as log:
        process = subprocess.Popen(
            [sys.executable, "-u", "-m", *map(str, arguments)],
            cwd=folder,
            env=os.environ | {"XDG_DATA_HOME": folder} | environment,
            stdout=log,
            stderr=subprocess.STDOUT,
        )
        try:
            yield _once_it_answers(Server(process, Path(log.name)))
        finally:
            process.kill()
            process.wait()


def _once_it_answers(server):
    for _ in range(START_SECONDS * 20):
        if found := re.search(r"(?:npi is at|URL:) (http://[^\s,]+)", server.output):
            server.url = found[1]
            httpx2.get(f"{server.url}/api/health", timeout=START_SECONDS, trust_env=False).raise_for_status()
            return server
        if server.process.poll() is not None:
            break
        time.sleep(0.05)
    pytest.fail(f"The server did not start:\n{server.output}")


@pytest.fixture
def start_server():
    with ExitStack() as servers:
        yield lambda *arguments, **environment: servers.enter_context(
            running_server(*arguments, **environment)
        )
