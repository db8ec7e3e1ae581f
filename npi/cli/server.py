"""Running app.py on a port."""

import runpy
import socket
from collections.abc import Callable
from contextlib import suppress

import uvicorn

from npi.api.middleware import is_loopback
from npi.cli.options import DEFAULT_PORT
from npi.cli.output import say, tell
from npi.config import Settings
from npi.formats.bundled import BUNDLED
from npi.model.diagnostics import Diagnostic, InputError
from npi.services.auth.invitations import first_administrator_link
from npi.services.notifications.channels import read_channels
from npi.services.state.site import Site, open_site

_SHUTDOWN_SECONDS = 10


def serve(
    database_url: str,
    host: str = "127.0.0.1",
    port: int = DEFAULT_PORT,
    *,
    demo: bool = False,
    prepare: Callable[[], None] = lambda: None,
) -> None:
    """Returns when the server is stopped. `prepare` runs once the app is loaded, before any request."""
    if demo and not is_loopback(host):
        raise InputError(Diagnostic("bad-address", "The demo has no sign-in", "Serve it on 127.0.0.1."))
    Settings().check_for_server()
    if not demo:
        read_channels()  # a bad file stops the server too
    with _listen(host, port) as listener:
        site = open_site(database_url, demo)
        config = uvicorn.Config(
            runpy.run_path(str(BUNDLED / "app.py"))["app"],
            log_level="warning",
            access_log=False,  # an invitation's address is its secret
            server_header=False,
            forwarded_allow_ips=Settings().trusted_proxies,
            timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
        )
        prepare()
        _announce(site, host, listener.getsockname()[1])
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (")[0]
        fault = f"npi cannot listen on {host} port {port}: {cause}"
        raise InputError(Diagnostic("bad-address", fault, "Choose another --port or --host.")) from None


def _announce(site: Site, host: str, port: int) -> None:
    reachable = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    url = f"http://[{reachable}]:{port}" if ":" in reachable else f"http://{reachable}:{port}"
    public = None if site.demo else Settings().public_url
    if not is_loopback(host) and not Settings().behind_https:
        tell("warning: passwords and tokens will cross the network unencrypted. Put an HTTPS proxy in front.")
    if not site.demo and (link := first_administrator_link(site.operator_context())):
        say(f"Open this link to create the administrator. It works once:\n  {public or url}{link.path}")
    say(f"npi is at {url}" + (f", and at {public} through your proxy" if public else ""))
