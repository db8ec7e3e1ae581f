"""MS Project XML."""

import re
from datetime import datetime
from xml.etree.ElementTree import Element

from defusedxml.ElementTree import fromstring

from npi.formats.reading import PlanOptions, Reading
from npi.formats.source import Source
from npi.model.duration import Duration
from npi.model.links import Link, LinkType
from npi.model.plan import Task
from npi.model.program import Program

_LINK_TYPES: dict[str, LinkType] = {"0": "FF", "1": "FS", "2": "SF", "3": "SS"}


def recognises(source: Source) -> bool:
    return "schemas.microsoft.com/project" in source.head


def read(source: Source, options: PlanOptions) -> Reading:
    root = fromstring(source.bytes())
    tasks, open_summaries = [], dict[int, str]()
    for row in root.iterfind("{*}Tasks/{*}Task"):
        uid, level = _text(row, "UID"), int(_text(row, "OutlineLevel") or 1)
        if uid == "0" or _text(row, "IsNull") == "1":
            continue
        open_summaries[level] = uid
        hours, minutes, _ = map(float, re.findall(r"[\d.]+", _text(row, "Duration")))
        estimate = None if _text(row, "Summary") == "1" else Duration.of_minutes(round(hours * 60 + minutes))
        after = tuple(map(_link, row.iterfind("{*}PredecessorLink")))
        parent = open_summaries.get(level - 1)
        tasks.append(Task(id=uid, name=_text(row, "Name"), estimate=estimate, after=after, parent=parent))
    program = Program(id="plan", start=datetime.fromisoformat(_text(root, "StartDate")), tasks=tuple(tasks))
    return Reading(program, "MS Project XML", (), lambda _: (source.name, None))


def _text(element: Element, tag: str) -> str:
    return element.findtext("{*}" + tag) or ""


def _link(row: Element) -> Link:
    lag = Duration.of_minutes(int(_text(row, "LinkLag") or 0) // 10)
    return Link(_text(row, "PredecessorUID"), _LINK_TYPES[_text(row, "Type") or "1"], lag)
