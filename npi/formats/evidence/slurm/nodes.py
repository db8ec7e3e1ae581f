"""Whether Slurm nodes can run jobs, from the output of `scontrol show node` and `sinfo`."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from npi.formats.evidence.feed import Feed, Format, Item, Items, NotCounted
from npi.formats.evidence.values import gpu_count, overall
from npi.formats.input_file import InputFile
from npi.model.evidence.hostlist import expand_hosts
from npi.model.evidence.results import Result, Status
from npi.model.evidence.vocabulary import SLURM_NODE

_UP = re.compile(
    r"idle|alloc(?:ated)?|mix(?:ed)?|comp(?:leting)?|resv|reserved|plnd|planned|npc|perfctrs|blocked"
)
_DOWN = re.compile(
    r"down|drain(?:ed|ing)?|drng|fail(?:ing|g)?|maint(?:enance)?|inval(?:id|id_reg)?|error|futr|future"
    r"|no_respond|not_responding|boot|reboot(?:_issued)?"
)
_DOWN_MARKS = frozenset("*$^")  # not responding, in maintenance, rebooting
_MARKS = "*$^~#!%@+-"

_OPENING = re.compile(r"^NodeName=\S", re.MULTILINE)
_REASON = re.compile(r"\sReason=(.*?)(?=\s(?:Comment|Extra|InstanceId|ReservationName|TLSCertSet)=|$)", re.M)

_NODE_COLUMNS = ("NODELIST", "HOSTNAMES")
_MAX_LINES_BEFORE_HEADER = 20
_HOSTS = re.compile(r"[A-Za-z][\w.,\[\]-]*")


def is_state(written: str) -> bool:
    word = written.lower().rstrip(_MARKS)
    return bool(_UP.fullmatch(word) or _DOWN.fullmatch(word)) or word in ("unk", "unknown")


def node_state(state: str, reason: str | None, gpus: int | None) -> Result:
    """From a state as sinfo writes it (`drained*`) or as scontrol does (`IDLE+DRAIN`)."""
    message = None if reason in ("", "none", "None", "(null)") else reason
    return Result(None, SLURM_NODE, _status(state), gpus=gpus, message=message, labels={"state": state})


def on_hosts(state: Result, hosts: str, origin: str) -> Iterator[Result]:
    if not (names := expand_hosts(hosts)):
        raise ValueError("The row names no node")
    return (state._replace(node=name, origin=origin) for name in names)


def gres_gpus(gres: str) -> int | None:
    return gpu_count(sum(map(int, re.findall(r"(?:^|,)gpu(?::[^:,(]+)*?:(\d+)(?=[(,]|$)", gres))))


def snapshot(feed: Feed, items: Iterable[Item]) -> Items:
    """One result for each node, though it is listed for each of its partitions."""
    nodes: dict[str | None, Result] = {}
    for item in items:
        if not isinstance(item, Result):
            yield item
        elif (known := nodes.get(item.node)) is None or overall([known.status, item.status]) != known.status:
            nodes[item.node] = item
    yield from (result._replace(job=feed.content_id) for result in nodes.values())


def _status(state: str) -> Status:
    words = [word.strip(_MARKS) for word in state.lower().split("+")]
    if _DOWN_MARKS & set(state) or any(map(_DOWN.fullmatch, words)):
        return "fail"
    return "pass" if _UP.fullmatch(words[0]) else "error"


def _blocks(feed: Feed) -> Iterator[tuple[int, str]]:
    first, held = 0, list[str]()
    for number, line in feed.lines():
        if _OPENING.match(line):
            if held:
                yield first, "".join(held)
            first, held = number, [line]
        elif held:
            held.append(line)
    if held:
        yield first, "".join(held)


def _scontrol_states(block: str, origin: str) -> Iterator[Result]:
    # Whitespace must follow the state: a file that was cut off inside IDLE+DRAIN does not say IDLE.
    if not (state := re.search(r"\sState=(\S+)\s", block)):
        raise KeyError("State")
    reason = _REASON.search(block)
    configured = re.search(r"gres/gpu=(\d+)", _field(block, "CfgTRES"))
    gpus = gres_gpus(_field(block, "Gres")) or gpu_count(configured and configured[1])
    return on_hosts(
        node_state(state[1], reason[1].strip() if reason else None, gpus), _field(block, "NodeName"), origin
    )


def _field(block: str, name: str) -> str:
    found = re.search(rf"(?:^|\s){name}=(\S*)", block)
    return found[1] if found else ""


def _nodes(feed: Feed) -> Items:
    for number, block in _blocks(feed):
        yield from feed.attempt(number, _scontrol_states, block, feed.origin(number))


SCONTROL = Format(
    "scontrol show node",
    lambda source: bool(_OPENING.search(source.head)),
    lambda feed: snapshot(feed, _nodes(feed)),
    printed="report",
)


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
            yield from feed.attempt(number, _sinfo_states, header, line.rstrip("\n"), feed.origin(number))


def _sinfo_states(header: str, line: str, origin: str) -> Iterator[Result]:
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


SINFO = Format("sinfo", _recognises, lambda feed: snapshot(feed, _rows(feed)), printed="report")
