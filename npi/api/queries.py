"""A misspelt query parameter is an error. Ignored, `as-of` would answer for now, and `seen` guard nothing."""

from fastapi import Request
from fastapi.dependencies.models import Dependant
from pydantic import BaseModel

from npi.model.diagnostics import Diagnostic, InputError, suggest


def refuse_unknown_parameters(request: Request) -> None:
    known = _parameters(request.scope["route"].dependant)
    if unknown := next((name for name in request.query_params if name not in known), None):
        remedy = suggest(unknown, known) or "This route takes none."
        raise InputError(Diagnostic("bad-request", f'There is no query parameter "{unknown}"', remedy))


def _parameters(dependant: Dependant) -> list[str]:
    names: list[str] = []
    for parameter in dependant.query_params:
        kind = parameter.field_info.annotation
        if isinstance(kind, type) and issubclass(kind, BaseModel):
            names += kind.model_fields
        else:
            names.append(parameter.alias)
    return names
