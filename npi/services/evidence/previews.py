"""What a file of results lacks, found before it is stored."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import islice
from pathlib import PurePath

from npi.formats.evidence import Supplied, read_results
from npi.formats.input_file import InputFile
from npi.gating.selection.placement import Placement
from npi.model.diagnostics import InputError
from npi.model.evidence.results import Result, Subject
from npi.services.state.context import Context
from npi.services.state.transaction import read_program

_SAMPLE_RESULTS = 500
_MAX_WORDS = 30
_LOCAL = (None, "localhost", "127.0.0.1")
_WORD = re.compile(r"[^\W_]+")
_HOST_NAME = re.compile(r"[a-z]+\d+")


@dataclass(frozen=True)
class Preview:
    lacks_time: bool = False
    lacks_node: bool = False
    needs_node: bool = False
    """Its results are of one node's devices, or a criterion asks them of each node."""
    named_node: str = ""
    """The one that the file's name holds."""


def preview_files(context: Context, program_id: str, sources: Sequence[InputFile]) -> list[Preview]:
    """From each file's first results. Adding a file that cannot be read says why."""
    with read_program(context, program_id) as tx:
        criteria, evaluator = tx.program.criteria, tx.evaluator()
        per_node = {subject.key for each in criteria if each.counts_roster for subject in each.rule.subjects}
        placement = Placement.of(evaluator.fleet)
        rosters = (
            placement.roster(nodes) for nodes in {tx.program.nodes, *(each.nodes for each in criteria)}
        )
        hosts = {name for roster in rosters for name in roster.current.names}
    by_words = hosts_by_words(hosts)
    return [_preview(source, per_node, by_words) for source in sources]


def _preview(source: InputFile, per_node: set[str], hosts: Mapping[str, set[str]]) -> Preview:
    items = read_results(source, Supplied(time=datetime.now(UTC)))
    try:
        results = [each for each in islice(items, _SAMPLE_RESULTS) if isinstance(each, Result)]
    except InputError:
        return Preview()
    lacks_time = any(each.time is None for each in results)
    if not results or any(each.node not in _LOCAL or each.serial for each in results):
        return Preview(lacks_time)
    subjects = (
        Subject("check" if each.check else "metric", each.check or each.metric or "") for each in results
    )
    needed = any(each.device for each in results) or any(each.key in per_node for each in subjects)
    return Preview(lacks_time, True, needed, node_in(source.name, hosts) if hosts or needed else "")


def hosts_by_words(hosts: Iterable[str]) -> dict[str, set[str]]:
    # A file's name seldom holds the domain.
    by_words: dict[str, set[str]] = {}
    for host in hosts:
        for spelling in (host, host.partition(".")[0]):
            by_words.setdefault(" ".join(_WORD.findall(spelling.casefold())), set()).add(host)
    return by_words


def node_in(name: str, hosts: Mapping[str, set[str]]) -> str:
    """Empty unless the name holds exactly one. With no roster, a host is a word such as `n01`."""
    words = _WORD.findall(PurePath(name).name.casefold())[:_MAX_WORDS]
    spans = [(start, end) for start in range(len(words)) for end in range(start + 1, len(words) + 1)]
    listed = [(start, end) for start, end in spans if " ".join(words[start:end]) in hosts]
    widest = (
        span for span in listed if not any(o != span and o[0] <= span[0] and span[1] <= o[1] for o in listed)
    )
    found = {host for start, end in widest for host in hosts[" ".join(words[start:end])]}
    found = found if hosts else set(filter(_HOST_NAME.fullmatch, words))
    return found.pop() if len(found) == 1 else ""
