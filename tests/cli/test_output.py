import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture
def run(write):
    plan = write("plan.csv", "id,name,duration\na,Prüfung 試験,3\n")

    def run(*arguments, stdout=subprocess.PIPE, **environment):
        command = [sys.executable, "-m", "npi", *arguments, plan]
        return subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, env=os.environ | environment)

    return run


def test_a_table_is_printed_in_an_encoding_that_lacks_its_characters(run):
    done = run("schedule", PYTHONIOENCODING="cp1252")
    assert (done.returncode, done.stderr) == (0, b"")
    assert "Prüfung ??" in done.stdout.decode("cp1252")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no /dev/full")
@pytest.mark.parametrize("options", [[], ["--help"]])
def test_output_to_a_full_disk_gets_one_line_and_exit_1(run, options):
    with Path("/dev/full").open("wb") as full:
        done = run("schedule", *options, stdout=full)
    assert (done.returncode, done.stderr) == (1, b"npi: No space left on device.\n")
