"""The tables that sinfo prints, with `|` or spaces between the columns."""

import re
from collections.abc import Iterator
from itertools import pairwise

from npi.formats.evidence.feed import Feed, Format, Items, NotCounted
from npi.formats.evidence.slurm.nodes import gres_gpus, is_state, node_state, on_hosts, snapshot
from npi.formats.input_file import InputFile
from npi.model.evidence.results import Result

_NODE_COLUMNS = ("NODELIST", "HOSTNAMES")
_MAX_LINES_BEFORE_HEADER = 20
_HOSTS = re.compile(r"[A-Za-z][\w.,\[\]-]*")


def _is_header(line: str) -> bool:
    names = re.split(r"[\s|]+", line)
    return "STATE" in names and any(name in names for name in _NODE_COLUMNS)


def _is_bare_row(line: str) -> bool:
    hosts, *others = (cell.strip() for cell in line.split("|"))
    return bool(_HOSTS.fullmatch(hosts)) and any(map(is_state, others))


def _opening(source: InputFile) -> list[str]:
    lines = source.head.split("\n", _MAX_LINES_BEFORE_HEADER)[:_MAX_LINES_BEFORE_HEADER]
    return [line for line in lines if line.strip()]


def _recognises(source: InputFile) -> bool:
    lines = _opening(source)
    return any(map(_is_header, lines)) or (bool(lines) and all(map(_is_bare_row, lines[:3])))


def _rows(feed: Feed) -> Items:
    header, bare = "", not any(map(_is_header, _opening(feed.source)))
    for number, line in feed.lines():
        if _is_header(line):
            header = line.rstrip("\n")
        elif line.strip() and (header or bare):
            yield from feed.attempt(number, _states, header, line.rstrip("\n"), feed.origin(number))


def _states(header: str, line: str, origin: str) -> Iterator[Result]:
    cells = _named_cells(header, line) if header else _guessed_cells(line)
    if cells.get("NODES") == "0":
        raise NotCounted("partitions with no nodes")
    state = node_state(cells["STATE"], cells.get("REASON"), gres_gpus(cells.get("GRES", "")))
    return on_hosts(state, cells.get("NODELIST") or cells["HOSTNAMES"], origin)


def _named_cells(header: str, line: str) -> dict[str, str]:
    """Where `%all` repeats a name, the last column wins: it has the long form."""
    if "|" not in header:
        return _spaced_cells(header, line)
    names, cells = (text.rstrip().removesuffix("|").split("|") for text in (header, line))
    if len(cells) == len(names) - 1 and line.rstrip().endswith("|"):
        cells.append("")
    if (surplus := len(cells) - len(names)) > 0 and "REASON" in (bare := [name.strip() for name in names]):
        reason = slice(bare.index("REASON"), bare.index("REASON") + surplus + 1)
        cells[reason] = ["|".join(cells[reason])]
    if len(cells) != len(names):
        raise ValueError(f"The row has {len(cells)} fields, and the header has {len(names)}")
    return {name.strip(): cell.strip() for name, cell in zip(names, cells, strict=True)}


def _spaced_cells(header: str, line: str) -> dict[str, str]:
    names = header.split()
    cells = line.split(None, len(names) - 1) if names[-1] == "REASON" else line.split()
    if len(cells) == len(names):
        return dict(zip(names, map(str.strip, cells), strict=True))
    # A cell is blank or holds spaces, so go by where each word stands under the header.
    ends = [0, *(name.start() for name in re.finditer(r"(?<=\s)\S", header.strip())), len(line) + 1]
    indent = len(header) - len(header.lstrip())
    words = list(re.finditer(r"\S+", line))
    return {
        name: " ".join(word[0] for word in words if start <= _anchor(word, name) - indent < end)
        for name, (start, end) in zip(names, pairwise(ends), strict=True)
    }


def _anchor(word: re.Match[str], column: str) -> int:
    """Host lists and reasons start under their heading and run on. Other cells end under theirs."""
    runs_on = column in (*_NODE_COLUMNS, "REASON") or len(word[0]) > 12
    return word.start() if runs_on else word.end() - 1


def _guessed_cells(line: str) -> dict[str, str]:
    if not _is_bare_row(line):
        raise ValueError("The row has no node and state. Run sinfo with its header.")
    hosts, *others = (cell.strip() for cell in line.split("|"))
    gres = next((cell for cell in others if cell.startswith("gpu:")), "")
    states = [cell for cell in others if is_state(cell)]
    if len(states) > 1:
        raise ValueError(
            f'Both "{states[0]}" and "{states[1]}" could be the state. Run sinfo with its header.'
        )
    return {"NODELIST": hosts, "STATE": states[0], "GRES": gres}


FORMAT = Format("sinfo", _recognises, lambda feed: snapshot(feed, _rows(feed)), printed="report")
