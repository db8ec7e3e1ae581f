"""OpenID Connect. It ends in the same kind of session as a password does."""

import hashlib
import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from fastapi import APIRouter, FastAPI, HTTPException, Request, Response
from starlette.concurrency import run_in_threadpool
from starlette.middleware.sessions import SessionMiddleware

from npi.api.account.pages import local_path, signed_in
from npi.config import Settings, SingleSignOn
from npi.services.auth.oidc import OidcIdentity, sign_in_with_oidc
from npi.services.state.site import current_site

_SECONDS_TO_FINISH = 600

router = APIRouter()
_log = logging.getLogger(__name__)


def add_to(pages: FastAPI, provider: SingleSignOn) -> None:
    from authlib.integrations.starlette_client import OAuth  # slow to import, and most sites do without

    pages.state.provider = OAuth().register(
        "provider",
        client_id=provider.client_id,
        client_secret=provider.client_secret,
        server_metadata_url=f"{provider.issuer.rstrip('/')}/.well-known/openid-configuration",
        client_kwargs={"scope": "openid email", "code_challenge_method": "S256", "timeout": 10},
    )
    pages.include_router(router)
    pages.add_middleware(
        SessionMiddleware,
        # Every app process can derive it, so a sign-in may finish on another than it began on.
        secret_key=hashlib.sha256(f"npi sign-in state {provider.client_secret}".encode()).hexdigest(),
        session_cookie="npi_sign_in",
        path="/account/sso",
        max_age=_SECONDS_TO_FINISH,
        https_only=Settings().behind_https,
    )


@router.get("/sso")
async def begin(request: Request, next: str = "/", invitation: str = "") -> Any:
    request.session.clear()
    request.session.update(next=local_path(next), invitation=invitation[:100])
    site = Settings().public_url or f"{request.url.scheme}://{request.url.netloc}"
    with _provider_errors():
        return await request.app.state.provider.authorize_redirect(request, f"{site}/account/sso/callback")


@router.get("/sso/callback")
async def finish(request: Request) -> Response:
    client = request.app.state.provider
    with _provider_errors():
        issuer = (await client.load_server_metadata())["issuer"]
        expected = {
            "iss": {"essential": True, "value": issuer},
            "aud": {"essential": True, "value": client.client_id},
        }
        # Authlib fills `userinfo` from the ID token, once its signature, claims and nonce hold.
        token = await client.authorize_access_token(request, claims_options=expected)
        claims = token["userinfo"] if "id_token" in token else {}
        subject = str(claims["sub"])
        if not {"email", "email_verified"} <= claims.keys():
            claims = await _userinfo(client, token, subject)
        verified = claims.get("email_verified") in (True, "true") and claims.get("email")
        identity = OidcIdentity(issuer, subject, str(verified) if verified else None)
    wanted, invitation = request.session.pop("next", "/"), request.session.pop("invitation", None)
    secret = await run_in_threadpool(
        sign_in_with_oidc, current_site().anonymous_context(), identity, invitation
    )
    return signed_in(request, secret, wanted)


async def _userinfo(client: Any, token: Any, subject: str) -> Mapping[str, Any]:
    """Okta gives `email_verified` only here. Empty on a failure, as only a first sign-in needs it."""
    if "userinfo_endpoint" not in await client.load_server_metadata():
        return {}
    try:
        claims: Mapping[str, Any] = await client.userinfo(token=token)
    except Exception as error:  # as in `_provider_errors`
        _log.warning("The provider's userinfo failed: %r", error)
        return {}
    if str(claims.get("sub")) != subject:  # OpenID Connect Core, 5.3.2
        _log.warning("The provider's userinfo is about another subject than its ID token, and is not used")
        return {}
    return claims


@contextmanager
def _provider_errors() -> Iterator[None]:
    """The provider's answers pass through three libraries, each with exceptions of its own."""
    try:
        yield
    except Exception as error:
        _log.warning("Single sign-on failed: %r", error)
        text = "Single sign-on did not finish. Try again; if it fails again, the server's log says why."
        raise HTTPException(400, text) from error
