"""Dependencies that turn a bearer token into a Context, one for each scope."""

from collections.abc import Callable
from typing import Annotated

from fastapi import Depends, HTTPException, Request, Security
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from npi.api.limits import allow_upload
from npi.api.queries import refuse_unknown_parameters
from npi.services.access import require_scope
from npi.services.context import Context, Scope
from npi.services.site import current_site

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
