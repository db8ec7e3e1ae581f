"""How far a program's records had got."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from npi.model.diagnostics import Diagnostic, InputError

INSTANT = timedelta(microseconds=1)
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def not_a_token() -> InputError:
    remedy = "Pass the value of `seen` that came with this program's gate."
    return InputError(Diagnostic("bad-token", "That is not a token of what was shown", remedy))


@dataclass(frozen=True)
class Watermark:
    """Fixes what is judged: the same watermark always gives the same assessment."""

    moment: datetime
    entries: int
    evidence: int
    units: int = 0
    """As of a past date: the last entry whose units count, if it came after `entries`."""

    @property
    def token(self) -> str:
        """Stands for all that a page or a command showed."""
        return f"{self.entries}.{self.evidence}.{(self.moment - _EPOCH) // INSTANT}"

    @classmethod
    def of_token(cls, token: str) -> "Watermark":
        if not (match := re.fullmatch(r"([1-9][0-9]{0,8})\.([0-9]{1,9})\.([0-9]{1,17})", token.strip())):
            raise not_a_token()
        return cls(_EPOCH + int(match[3]) * INSTANT, int(match[1]), int(match[2]))
