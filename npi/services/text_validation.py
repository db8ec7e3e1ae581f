"""Validates the text and dates that go into the ledger."""

import re
from datetime import date

from npi.model.dates import date_of
from npi.model.diagnostics import Diagnostic, InputError
from npi.model.formatting import format_date

MAX_CHARACTERS = 10_000
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def optional_text(text: str, what: str = "reason", most: int = MAX_CHARACTERS) -> str:
    if len(text) > most:
        remedy = "Shorten it, and link to the rest."
        raise InputError(Diagnostic("too-long", f"The {what} is over {most:,} characters", remedy))
    if _UNSTORABLE.search(text):
        raise InputError(
            Diagnostic("bad-text", f"The {what} holds bytes that are not text", "Type it again.")
        )
    return text.strip()


def required_text(text: str, what: str = "reason", most: int = MAX_CHARACTERS) -> str:
    if not (text := optional_text(text, what, most)):
        raise InputError(Diagnostic("empty", f"The {what} is empty", "Give one: it goes into the ledger."))
    return text


def not_past(moment: date, today: date, what: str) -> date:
    if date_of(moment) < today:
        raise InputError(
            Diagnostic("past-date", f"The {what}, {format_date(moment)}, has passed", "Give a later one.")
        )
    return date_of(moment)
