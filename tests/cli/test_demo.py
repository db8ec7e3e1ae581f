import os
import subprocess
import sys

import httpx2


def test_the_demo_answers_and_leaves_no_store_when_it_is_terminated(tmp_path):
    command = [sys.executable, "-m", "npi", "demo", "--port", "0"]
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as demo:
        try:
            url = demo.stdout.readline().split()[-1]
            assert httpx2.get(f"{url}/api/health", timeout=60, trust_env=False).status_code == 200
            assert list(tmp_path.rglob("*.db")) == list(tmp_path.glob("npi-demo-*/demo.db")) != []
        finally:
            demo.terminate()
    assert (demo.returncode, list(tmp_path.glob("npi-demo-*"))) == (0, [])
