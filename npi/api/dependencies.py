"""FastAPI dependencies: a bearer token becomes a Context, and unknown query parameters are refused."""

from collections.abc import Callable
from typing import Annotated

from fastapi import Depends, HTTPException, Request, Security
from fastapi.dependencies.models import Dependant
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from pydantic import BaseModel

from npi.api.limits import allow_upload
from npi.model.diagnostics import Diagnostic, InputError, suggest
from npi.services.auth.permissions import require_scope
from npi.services.state.context import Context, Scope
from npi.services.state.site import current_site

_bearer = HTTPBearer(auto_error=False, scheme_name="token", description="From `npi token create`.")
_Credentials = Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]


def _holder_of(scope: Scope) -> Callable[..., Context]:
    def context_of(request: Request, credentials: _Credentials) -> Context:
        if credentials is None:
            raise _unauthorized(
                'Send a token as "Authorization: Bearer TOKEN". `npi token create` makes one.'
            )
        context = current_site().token_context(credentials.credentials)
        if context is None:
            raise _unauthorized("The token is unknown, expired or revoked, or its account is disabled.")
        require_scope(context.caller, scope)
        refuse_unknown_parameters(request)
        allow_upload(request)
        return context

    return context_of


def _unauthorized(text: str) -> HTTPException:
    return HTTPException(401, text, {"WWW-Authenticate": "Bearer"})


Reader = Annotated[Context, Security(_holder_of("read"), scopes=["read"])]
Planner = Annotated[Context, Security(_holder_of("plan"), scopes=["plan"])]
Decider = Annotated[Context, Security(_holder_of("decide"), scopes=["decide"])]
Reporter = Annotated[Context, Security(_holder_of("evidence"), scopes=["evidence"])]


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
