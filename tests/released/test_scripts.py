"""What was written against a release still runs. `surface.json.gz` is what surface.py recorded of it."""

import gzip
import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.released.surface import surface

HERE = Path(__file__).parent


@pytest.fixture(scope="module")
def today():
    return surface()


@pytest.mark.parametrize("path", sorted(HERE.glob("*/surface.json.gz")), ids=lambda path: path.parent.name)
def test_no_name_is_gone_and_nothing_more_is_required(path, today):
    then = json.loads(gzip.decompress(path.read_bytes()))
    assert [name for name in then if name not in today] == []
    assert [(name, part) for name in then for part in then[name] if part not in today[name]] == []
    required = [(name, part) for name in then for part, must in today[name].items() if must]
    assert [(name, part) for name, part in required if not then[name].get(part)] == []


def test_a_script_for_format_1_still_runs(start_server, tmp_path):
    line = [sys.executable, HERE / "format-1" / "script.py", start_server("serve").url]
    ran = subprocess.run(line, cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert ran.stdout == "The pipeline ran.\n", ran.stderr
