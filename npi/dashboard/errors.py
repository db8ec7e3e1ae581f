"""Rewrites errors for the dashboard: a command-line option in a remedy becomes the matching control."""

import re
from dataclasses import replace

from npi.model.diagnostics import Diagnostic, InputError, NpiError

_LACKS = "under “What the files may lack”"
_CONTROLS = {
    "--skip-rows": "Are they tasks? If so, correct them, or choose other columns. If not, skip them.",
    "--unit": "Say what it counts under “A duration of 1 is”.",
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


def for_dashboard(found: Diagnostic) -> Diagnostic:
    options = _OPTION.findall(found.remedy)
    controls = (words for option, words in _CONTROLS.items() if option in options)
    return replace(found, remedy=next(controls, _WITHDRAW.sub(" under Batches", found.remedy)))


def error_text(error: NpiError) -> str:
    if isinstance(error, InputError):
        return "\n".join(str(for_dashboard(found)) for found in error.diagnostics)
    return str(error)
