"""The one site that a server process serves, and the callers that reach it."""

import threading
from dataclasses import dataclass, field

from npi.config import Settings
from npi.model.diagnostics import Refused
from npi.services.auth.sessions import session_caller
from npi.services.auth.tokens import token_caller
from npi.services.state.context import Caller, Context
from npi.store.database import Store

SESSION_COOKIE = "npi_session"
LOGIN_URL = "/account/login"
LOGOUT_URL = "/account/logout"


@dataclass(frozen=True)
class Site:
    """The store that a server serves. It turns a cookie or a token into a `Context`."""

    store: Store
    demo: bool = False
    """Nobody signs in: a visitor picks a persona. Served only on loopback."""
    worker_runs: threading.Event = field(default_factory=threading.Event, compare=False)
    """Set while this server's worker is alive. Otherwise pages compute all that they show."""

    def session_context(self, cookie: str | None) -> Context | None:
        """Ask on every rerun: an open page outlives its session."""
        caller = session_caller(self.anonymous_context(), cookie) if cookie else None
        return Context(self.store, caller) if caller else None

    def token_context(self, secret: str) -> Context | None:
        caller = token_caller(self.anonymous_context(), secret)
        return Context(self.store, caller) if caller else None

    def persona_context(self, name: str, administrator: bool = False) -> Context:
        if not self.demo:
            raise Refused("Only the demo lets a visitor choose who they are.")
        return Context(self.store, Caller("demo", name, administrator=administrator))

    def anonymous_context(self) -> Context:
        return Context(self.store, Caller("dashboard"))

    def operator_context(self) -> Context:
        """For the server's own work."""
        return Context(self.store, Caller("api", operator=True))


_site: Site | None = None
_opening = threading.RLock()


def open_site(url: str, demo: bool = False) -> Site:
    global _site
    with _opening:
        _site = Site(Store(url), demo)
        return _site


def current_site() -> Site:
    with _opening:
        return _site or open_site(Settings().database_url)
