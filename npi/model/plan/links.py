"""A dependency, held by its successor."""

import re
from collections.abc import Iterable, Mapping
from typing import Annotated, Literal, NamedTuple, cast

from pydantic import PlainSerializer, PlainValidator, WithJsonSchema

from npi.model.plan.duration import ZERO, Duration, parse_duration

LinkType = Literal["FS", "SS", "FF", "SF"]

MAX_LINK_LENGTH = 1000
_TEXT = re.compile(
    r"(?P<task>.+?)"
    r"(?:\s+(?P<type>FS|SS|FF|SF)\s*(?P<typed_lag>[+-].+)?|\s*(?P<lag>\+\s*[\d.].*)|\s+(?P<lead>-\s*[\d.].*))?",
    re.IGNORECASE | re.DOTALL,
)


class Link(NamedTuple):
    """A tuple rather than a model, since a large plan has hundreds of thousands."""

    predecessor: str
    type: LinkType = "FS"
    lag: Duration = ZERO
    why: str = ""

    def __str__(self) -> str:
        if self.lag.amount:
            return f"{self.predecessor} {self.type}{'+' if self.lag.amount > 0 else ''}{self.lag}"
        return self.predecessor if self.type == "FS" else f"{self.predecessor} {self.type}"


def relinked(links: Iterable[Link], new_ids: Mapping[str, str]) -> tuple[Link, ...]:
    """The same links, after some of their predecessors have taken new ids."""
    return tuple(link._replace(predecessor=new_ids.get(link.predecessor, link.predecessor)) for link in links)


def parse_link(text: str) -> Link:
    """Reads `bringup`, `bringup SS+2d` or `bringup -50%`."""
    if len(text) > MAX_LINK_LENGTH:
        raise ValueError(f"A link is over {MAX_LINK_LENGTH:,} characters long. List several links as [a, b].")
    match = _TEXT.fullmatch(text.strip())
    if not match:
        raise ValueError('A link is empty. Name a task, such as "bringup" or "bringup SS+2d".')
    kind, lag = (match["type"] or "FS").upper(), match["typed_lag"] or match["lag"] or match["lead"]
    return Link(match["task"], cast(LinkType, kind), parse_duration(lag) if lag else ZERO)


def _as_link(value: object) -> Link:
    if isinstance(value, Link):
        return value
    if isinstance(value, str | int):
        return parse_link(str(value))
    if isinstance(value, dict) and "task" in value and set(value) <= {"task", "type", "lag", "why"}:
        kind = str(value.get("type", "FS")).upper()
        if kind in ("FS", "SS", "FF", "SF"):
            lag = parse_duration(str(value.get("lag", 0)))
            return Link(str(value["task"]), cast(LinkType, kind), lag, str(value.get("why", "")))
    raise ValueError('This is not a link. Write "bringup SS+2d", or {task: bringup, type: SS, lag: 2d}.')


def _written(link: Link) -> str | dict[str, str]:
    if not link.why and not re.search(r"[\s+]", link.predecessor):
        return str(link)
    written = {"task": link.predecessor, "type": link.type, "lag": str(link.lag)}
    return written | {"why": link.why} if link.why else written


WrittenLink = Annotated[
    Link,
    PlainValidator(_as_link),
    PlainSerializer(_written),
    WithJsonSchema({"type": ["string", "number", "object"], "examples": ["bringup SS+2d"]}),
]
