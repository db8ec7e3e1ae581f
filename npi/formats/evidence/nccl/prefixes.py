"""What a launcher puts before each line, and which process that names."""

import re
from typing import NamedTuple

_PREFIX = re.compile(
    r"(?:\d{4}-\d\d-\d\dT\S+ )?"  # a container's log
    r"(?:"
    r"[^#<\[]{0,40}(?P<tag>\[[^\]]{1,300}\])?<std(?:out|err)>:"  # Open MPI
    r"|(?P<bracketed>\[(?:\d{1,7}|pod/\S+)\]) "  # MPICH, kubectl
    r"| *(?P<task>\d{1,7}): "  # srun
    r"|(?P<host>[A-Za-z][\w.-]{0,254}|\d+(?:\.\d+){3}): (?!Test )"  # pdsh, clush
    r")?"
)


class Prefix(NamedTuple):
    speaker: str
    """Empty if the line does not say."""
    is_host: bool
    """A remote shell names hosts, and each runs a test of its own. Ranks may share one."""
    length: int


def prefix_of(line: str) -> Prefix:
    found = _PREFIX.match(line)
    assert found is not None  # every part is optional
    return Prefix(found[found.lastgroup] if found.lastgroup else "", found.lastgroup == "host", found.end())
