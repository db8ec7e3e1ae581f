import os
import re
import subprocess
import sysconfig

from tests.docs.pages import blocks, page

END_OF_BLOCK = "-- end of block --"


def test_the_tutorial_runs_as_written_and_prints_what_it_shows(tmp_path):
    steps = []
    for language, content in blocks(page("tutorial")):
        if language == "sh":
            steps.append((content, []))
        else:
            steps[-1][1].extend(content.splitlines())
    script = f"echo '{END_OF_BLOCK}'\n".join(commands for commands, _ in steps)
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    environment = os.environ | {"PATH": path, "COLUMNS": "200", "PYTHONUTF8": "1"}
    run = subprocess.run(
        ["sh", "-ec", script], cwd=tmp_path, env=environment, capture_output=True, encoding="utf-8"
    )
    assert run.returncode == 0, run.stderr
    for (_, shown), printed in zip(steps, run.stdout.split(END_OF_BLOCK), strict=True):
        for line in shown:
            assert re.search(".*".join(re.escape(part.strip()) for part in line.split("…")), printed), printed
    assert "DVT is ready to exit." in (tmp_path / "dvt-review.html").read_text(encoding="utf-8")
