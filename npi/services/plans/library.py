"""Looking through the criteria that a program can take."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from npi.formats.library import Library
from npi.formats.validation import validated
from npi.model.diagnostics import InputError, NotFound
from npi.model.program.criteria import Criterion
from npi.model.program.program import PHASE_NAMES


@dataclass(frozen=True)
class LibraryCriterion:
    criterion: Criterion
    """With each parameter at its default."""
    parameters: Mapping[str, Any]
    rule: Mapping[str, Any]
    """As it is written, with `${parameter}` in place."""


def library_criterion(library: Library, name: str) -> LibraryCriterion:
    filled = library.criterion({"use": name})
    try:
        criterion = validated(Criterion, filled)
    except InputError as error:
        named = (replace(found, file=f'The library\'s "{name}"') for found in error.diagnostics)
        raise InputError(*named) from None
    entry = library.criteria[name]
    return LibraryCriterion(criterion, entry.get("parameters", {}), entry["rule"])


def library_criteria(
    library: Library, axis: str | None = None, phase: str | None = None
) -> list[LibraryCriterion]:
    """In the order of the phases, and then by axis."""
    found = [library_criterion(library, name) for name in library.criteria]
    axes = [*library.axes, *(each.criterion.axis for each in found if each.criterion.axis)]
    phases = [*PHASE_NAMES, *(each.criterion.phase for each in found)]
    for what, wanted, known in (("axis", axis, axes), ("phase", phase, phases)):
        if wanted is not None and wanted not in known:
            raise NotFound(what, wanted, known)
    chosen = [
        each
        for each in found
        if axis in (None, each.criterion.axis) and phase in (None, each.criterion.phase)
    ]
    return sorted(chosen, key=lambda each: (phases.index(each.criterion.phase), each.criterion.axis or ""))
