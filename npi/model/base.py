"""The base of every model, and the small types that they share."""

import unicodedata
from collections.abc import Container
from itertools import count
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, StringConstraints


class Frozen(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True, validate_by_name=True
    )


def _listed(value: object) -> object:
    return [value] if isinstance(value, str) else value


OneOrMany = BeforeValidator(_listed)
"""Lets `signers: ads-lead` stand for `signers: [ads-lead]`."""

MAX_ID_LENGTH, MAX_SLUG_LENGTH = 200, 100

Id = Annotated[
    str,
    StringConstraints(
        strip_whitespace=True, min_length=1, max_length=MAX_ID_LENGTH, pattern=r"^[^\x00-\x1f]+$"
    ),
]
Slug = Annotated[
    str, StringConstraints(strip_whitespace=True, max_length=MAX_SLUG_LENGTH, pattern=r"^\w[\w.\- ]*$")
]
"""An id that also appears in URLs and in references such as `axis:hardware:dvt`."""

Ids = Annotated[tuple[Id, ...], OneOrMany]


def name_key(name: str) -> str:
    """Equal for the spellings that one account holds, such as `tpm` and `TPM`."""
    return unicodedata.normalize("NFKC", name).strip().casefold()


def unused_id(stem: str, *taken: Container[str]) -> str:
    """The first of `stem`, `stem-2`, `stem-3` and so on that is not taken."""
    candidates = (stem if n == 1 else f"{stem}-{n}" for n in count(1))
    return next(each for each in candidates if not any(each in names for names in taken))
