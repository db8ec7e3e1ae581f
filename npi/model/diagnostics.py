"""What goes wrong, as records that name the place, the cause and the remedy."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from difflib import get_close_matches
from itertools import islice
from typing import Literal

MAX_ERRORS = 1000
MAX_SUGGESTIONS = 50  # fuzzy matching is slow, and a large plan may have many errors
_MAX_CANDIDATES = 5000


@dataclass(frozen=True, slots=True)
class Diagnostic:
    code: str
    message: str
    remedy: str = ""
    file: str | None = None
    line: int | None = None
    severity: Literal["error", "warning", "note"] = "error"

    def at(self, file: str | None, line: int | None = None) -> "Diagnostic":
        return replace(self, file=file, line=line)

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line) if part is not None)
        level = "" if self.severity == "error" else self.severity
        cause = ": ".join(part for part in (place, level, self.message.rstrip(".") + ".") if part)
        return f"{cause} {self.remedy}".rstrip()


class NpiError(Exception):
    """A failure whose text is written for the user."""


class InputError(NpiError):
    """A file, name or option is wrong. Nothing was changed."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


class InputWarning(UserWarning):
    """How the Python API reports what a command would print on standard error."""

    def __init__(self, diagnostic: Diagnostic) -> None:
        super().__init__(diagnostic)
        self.diagnostic = diagnostic


class NotFound(InputError):
    def __init__(self, what: str, name: str, known: Iterable[str]) -> None:
        super().__init__(Diagnostic("not-found", f'There is no {what} "{name}"', suggest(name, known)))


class NotText(InputError):
    """Such as a name that was typed in another encoding."""

    def __init__(self, error: UnicodeEncodeError) -> None:
        near = error.object[max(0, error.start - 20) : error.end + 20]
        super().__init__(Diagnostic("bad-text", f"{near!a} holds bytes that are not text", "Type it again."))


class Refused(NpiError):
    """The request is well formed, but a rule forbids it. Nothing was changed."""


def raise_errors(diagnostics: Iterable[Diagnostic]) -> None:
    errors = (found for found in diagnostics if found.severity == "error")
    if first := list(islice(errors, MAX_ERRORS)):
        more = Diagnostic("more", f"These are the first {MAX_ERRORS:,} errors", "Mend them, and try again.")
        raise InputError(*first, *([more] if next(errors, None) else []))


def cause_and_remedy(error: object) -> tuple[str, str]:
    """Of a value that does not parse: where the text has several sentences, the last is the remedy."""
    cause, _, remedy = str(error).rpartition(". ")
    return (cause, remedy) if cause else (remedy, "")


def suggest(name: str, known: Iterable[str], otherwise: str = "") -> str:
    """A remedy for a misspelt name: the nearest known one, else the choices if they are few."""
    choices = {choice.casefold(): choice for choice in islice(known, _MAX_CANDIDATES)}
    if close := get_close_matches(name.casefold(), choices, n=1):
        return f'Did you mean "{choices[close[0]]}"?'
    if otherwise or not 0 < len(choices) <= 30:
        return otherwise
    return f"Use one of: {', '.join(choices.values())}."
