"""The base of every model, and the small types that they share."""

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

LONGEST_ID, LONGEST_SLUG = 200, 100

Id = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=LONGEST_ID, pattern=r"^[^\x00-\x1f]+$"),
]
Slug = Annotated[
    str, StringConstraints(strip_whitespace=True, max_length=LONGEST_SLUG, pattern=r"^\w[\w.\- ]*$")
]
"""An id that also appears in URLs and in references such as `axis:hardware:dvt`."""

Ids = Annotated[tuple[Id, ...], OneOrMany]
