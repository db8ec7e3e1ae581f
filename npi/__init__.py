"""Tracks whether a new hardware platform is ready for production, and when it will be.

The names in `__all__` are public. Every module below this one is internal.
"""

from typing import TYPE_CHECKING

from npi.model.diagnostics import Diagnostic, InputError, InputWarning, NpiError, Refused

if TYPE_CHECKING:
    from npi.scripting import parse_evidence, program_status, schedule_file


__all__ = [
    "Diagnostic",
    "InputError",
    "InputWarning",
    "NpiError",
    "Refused",
    "parse_evidence",
    "program_status",
    "schedule_file",
]

if not TYPE_CHECKING:  # a type checker would take it to allow any name

    def __getattr__(name: str) -> object:
        """Every command imports this package, so the functions wait until they are asked for."""
        if name not in __all__:
            raise AttributeError(f"module 'npi' has no attribute {name!r}")
        from npi import scripting

        return getattr(scripting, name)


def __dir__() -> list[str]:
    return __all__
