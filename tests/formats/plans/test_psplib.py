import pytest

from tests.formats.plans.reading import errors, links, read

PROBLEM = """\
****
  - renewable : 2 R
PRECEDENCE RELATIONS:
jobnr. #modes #successors successors
 1 1 2 2 3
 2 1 1 3
 3 1 0
****
REQUESTS/DURATIONS:
jobnr. mode duration R 1 R 2
----
 1 1 0 0 0
 2 1 4 3 0
 3 1 0 0 0
****
RESOURCEAVAILABILITIES:
 R 1 R 2
 5 6
****
"""


def test_successors_become_links_and_resources_become_pools():
    reading = read(PROBLEM)
    job = reading.program.tasks[1]
    assert links(reading) == {"2": ["1"], "3": ["1", "2"]}
    assert (str(job.estimate), job.servers) == ("4d", {"R1": 3})
    assert [(each.pool, each.count) for each in reading.program.servers] == [("R1", 5), ("R2", 6)]


@pytest.mark.parametrize(
    ("old", "new", "line", "code"),
    [
        (" 2 1 1 3", " 2 1 1 9", 6, "unknown-link"),
        (" 2 1 1 3", " 2 1 2 3", 6, "bad-value"),
        (" 2 1 1 3", " 2 3 1 3", 6, "multi-mode"),
        (" 2 1 4 3 0\n", "", 6, "missing-estimate"),
        (" 5 6\n", "", None, "missing-section"),
    ],
)
def test_a_damaged_problem_is_an_error_at_its_line(old, new, line, code):
    assert [(each.line, each.code) for each in errors(PROBLEM.replace(old, new))] == [(line, code)]
