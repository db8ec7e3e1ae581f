"""Evidence that is given where a plan is expected."""

from npi.formats.input_file import InputFile
from npi.model.diagnostics import InputError


def refuse_evidence(source: InputFile) -> None:
    """Only for a file that shows no sign of being a plan, since a plan's notes may quote a log."""
    from npi.formats.evidence import format_of  # slow to import

    try:
        name = format_of(source).name
    except InputError:
        return
    remedy = "See its results with `npi evidence parse`, or store them with `npi evidence add`."
    raise source.error("unknown-format", f"It holds evidence ({name}), and not a plan", remedy)
