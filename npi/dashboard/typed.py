"""What people type into a field, as a value or a clear error."""

from npi.model.diagnostics import Diagnostic, InputError
from npi.model.duration import Duration, parse_duration


def length(text: str) -> Duration | None:
    """None for an empty field."""
    if not text.strip():
        return None
    try:
        duration = parse_duration(text)
    except ValueError as error:
        raise InputError(Diagnostic("bad-value", str(error))) from None
    if duration.amount < 0 or duration.unit == "%":
        raise InputError(Diagnostic("bad-value", f'"{text}" is not a length of time', "Write it like 5d."))
    return duration


def names(text: object) -> list[str]:
    """From `a, b`."""
    return [name.strip() for name in str(text or "").split(",") if name.strip()]
