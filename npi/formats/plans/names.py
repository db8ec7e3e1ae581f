"""From the names that people write ("DVT", "Hardware") to a program's ids."""

import re
import unicodedata
from collections.abc import Iterable
from pathlib import PurePath
from typing import Protocol

from npi.formats.library import Library
from npi.model.base import MAX_ID_LENGTH, MAX_SLUG_LENGTH
from npi.model.program.program import PHASE_NAMES, Axis, Phase, ProductGroup, standard_phase


class Named(Protocol):
    @property
    def id(self) -> str: ...
    @property
    def name(self) -> str: ...


def folded(name: str) -> str:
    """Without case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def label(text: str) -> str:
    """Free text as an owner's, axis's or calendar's name: on one line, and short enough."""
    return " ".join(re.sub(r"[\x00-\x1f]", " ", text).split())[:MAX_ID_LENGTH].strip()


def slug(name: str) -> str:
    kept = (char if char.isalpha() or char.isdecimal() or char in "._" else " " for char in name.lower())
    return "-".join("".join(kept).split())[:MAX_SLUG_LENGTH].strip("-.") or "unnamed"


def file_stem(file_name: str) -> str:
    return PurePath(file_name.replace("\\", "/").removesuffix(".gz")).stem


def matching_id(names: Iterable[str], known: Iterable[Named]) -> str | None:
    """The id of the item that goes by one of these names."""
    items, written = list(known), list(names)
    wanted = {folded(name) for name in written} - {""}
    for matches in (
        lambda item: item.id in written,
        lambda item: folded(item.id) in wanted,
        lambda item: folded(item.name) in wanted,
    ):
        if found := next(filter(matches, items), None):
            return found.id
    return None


def axis_named(name: str, library: Library) -> Axis:
    shipped = [Axis.model_validate(tree) for tree in library.axes.values()]
    found = matching_id([name], shipped)
    return next((axis for axis in shipped if axis.id == found), Axis(id=slug(name), name=name))


def group_named(name: str) -> ProductGroup:
    return ProductGroup(id=slug(name), name=name)


def phase_named(name: str) -> Phase:
    """The name "PoR/Design" gives por, and "EVT 2" gives evt2."""
    stem = name.rstrip("0123456789")
    if found := matching_id([stem], map(Phase.model_validate, PHASE_NAMES)):
        return Phase.model_validate((found + name[len(stem) :])[:MAX_SLUG_LENGTH])
    return Phase.model_validate({"id": slug(name), "name": name})


def in_phase_order(phases: Iterable[Phase]) -> tuple[Phase, ...]:
    """Standard phases take their usual order. Any other follows the phase that was met before it."""
    ranked, rank = [], (-1, "")
    for phase in phases:
        if standard := standard_phase(phase.id):
            rank = (list(PHASE_NAMES).index(standard), phase.id)
        ranked.append((rank, phase))
    return tuple(phase for _, phase in sorted(ranked, key=lambda pair: pair[0]))
