"""Rewrites errors for the dashboard: an option or a key of the program file becomes the matching control."""

import re
from dataclasses import replace

from npi.model.diagnostics import Diagnostic, InputError, NpiError

_LACKS = "under “What the files may lack”"
_CONTROLS = {
    "--skip-rows": "Are they tasks? If so, correct them, or choose other columns. If not, skip them.",
    "--unit": "Say what it counts, or what a column stands for, under “A duration of 1 is”.",
    "--header-row": "Point at the header and the columns under “The sheet, as npi reads it”.",
    "--column": "Choose the column under “The sheet, as npi reads it”, in Set-up's Import.",
    "--sheet": "To read another, choose it under “Sheet”.",
    "--start": "",
    "--date-order": "Give their order under “Dates like 03/04/2027”, where you import it.",
    "--encoding": "Choose or type the file's encoding under “Text encoding”.",
    "--prefix": "Keep them apart with a “Prefix for its ids”.",
    "--retire": "It is missing from the file: remove or change it under Plan first.",
    "--skip-sheet": "Mend it, or choose a sheet under “Sheets to leave out”.",
    "--servers": "State the server deliveries under Set-up, Fleet.",
    "--as-of": "",
    "--time": f"Say when it ran {_LACKS}.",
    "--build": f"If it ran again on a new build, add it again, and name the build {_LACKS}.",
    "--gpus": f"Give the number of GPUs {_LACKS}.",
    "--metric": f"Name the metric {_LACKS}.",
}
_OPTION = re.compile(r"--[a-z-]+")
_WITHDRAW = re.compile(r", as in `npi withdraw [^`]*`")
_LABELS = {
    "after": "Follows these tasks",
    "builds": "Build changes",
    "components": "What changes",
    "count": "Total from that day",
    "country": "Public holidays of",
    "gpus_per_node": "GPUs per node",
    "product_groups": "Groups",
    "review": "Review time",
    "servers": "Server deliveries",
    "tpms": "TPMs",
}
"""The keys that forms do not call by their own name."""
_STEP = r'item \d+|"[^"]*"|[a-z_]+'
_PLACED = re.compile(rf"In ((?:{_STEP})(?: (?:{_STEP}))*): (.*)", re.DOTALL)
_MISSING = re.compile(r'the key "(\w+)" is missing')


def _in_a_forms_words(found: Diagnostic) -> Diagnostic:
    """`In servers item 1 count: ...` becomes `Server deliveries, row 1, “Total from that day”: ...`."""
    if found.code == "unknown-component" and "unit_components" in found.remedy:
        return replace(found, remedy="Name it under Fleet's “Build”, or import units that have it.")
    if not (placed := _PLACED.fullmatch(found.message)):
        return found
    steps, cause = re.findall(_STEP, placed[1].removeprefix("the file")), placed[2]
    if missing := _MISSING.fullmatch(cause):
        steps.append(missing[1])
    if not (keys := [step for step in steps if step.isidentifier()]):
        return found
    place = [f"“{_label(keys[-1])}”"]
    if len(keys) > 1 and not steps[1].isidentifier():
        place[:0] = _label(keys[0]), steps[1] if steps[1].startswith('"') else steps[1].replace("item", "row")
    if missing:
        return replace(found, message=f"{', '.join(place)} is empty", remedy="Fill it in.")
    return replace(found, message=f"{', '.join(place)}: {cause}")


def _label(key: str) -> str:
    return _LABELS.get(key) or key.replace("_", " ").capitalize()


def for_dashboard(found: Diagnostic) -> Diagnostic:
    if found.file is None:
        found = _in_a_forms_words(found)
    options = _OPTION.findall(found.remedy)
    controls = (words for option, words in _CONTROLS.items() if option in options)
    return replace(found, remedy=next(controls, _WITHDRAW.sub(" under Batches", found.remedy)))


def error_text(error: NpiError) -> str:
    if isinstance(error, InputError):
        return "\n".join(str(for_dashboard(found)) for found in error.diagnostics)
    return str(error)
