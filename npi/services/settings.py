"""What the operator sets in the environment."""

import os
import re
from dataclasses import dataclass, field
from datetime import timedelta
from ipaddress import ip_network
from pathlib import Path

from platformdirs import user_data_path

from npi.formats.library import Library
from npi.model.diagnostics import Diagnostic, InputError

MAX_UPLOAD_BYTES = 256 * 2**20


def database_url() -> str:
    return os.environ.get("NPI_DATABASE_URL") or f"sqlite:///{user_data_path('npi') / 'npi.db'}"


def library() -> Library:
    return Library(_folders("NPI_LIBRARY"))


def font_folders() -> list[Path]:
    return _folders("NPI_FONTS")


def _folders(name: str) -> list[Path]:
    return [Path(folder) for folder in os.environ.get(name, "").split(os.pathsep) if folder]


def public_url() -> str | None:
    """Where people reach the site, if that is not where it listens."""
    url = os.environ.get("NPI_PUBLIC_URL", "").strip().rstrip("/").lower()
    if url and not re.fullmatch(r"https?://([\w.-]+|\[[\da-f:]+\])(:\d{1,5})?", url):
        raise _bad(
            "NPI_PUBLIC_URL is not a site's address", "Write it like https://npi.example.com, with no path."
        )
    return re.sub(r"^(https:.*):443$|^(http:.*):80$", r"\1\2", url) or None


def behind_https() -> bool:
    return (public_url() or "").startswith("https:")


def trusted_proxies() -> list[str]:
    listed = os.environ.get("NPI_TRUSTED_PROXIES", "").replace(",", " ").split() or ["127.0.0.1", "::1"]
    try:
        return [str(ip_network(each, strict=False)) for each in listed]
    except ValueError:
        raise _bad(
            "NPI_TRUSTED_PROXIES is not a list of addresses", "Write it like 10.0.0.5,10.1.0.0/16."
        ) from None


def requests_per_minute() -> int:
    return _count("NPI_REQUESTS_PER_MINUTE", 6000)


def session_lifetime() -> timedelta:
    return timedelta(hours=_count("NPI_SESSION_HOURS", 168))


@dataclass(frozen=True)
class SingleSignOn:
    issuer: str
    client_id: str
    client_secret: str = field(repr=False)


def single_sign_on() -> SingleSignOn | None:
    names = ("NPI_OIDC_ISSUER", "NPI_OIDC_CLIENT_ID", "NPI_OIDC_CLIENT_SECRET")
    values = {name: os.environ.get(name, "").strip() for name in names}
    if not any(values.values()):
        return None
    if missing := [name for name in names if not values[name]]:
        raise _bad(
            f"Single sign-on lacks {' and '.join(missing)}", f"Set all of {', '.join(names)}, or none."
        )
    provider = SingleSignOn(*values.values())
    if not re.match(r"https://\S+$|http://(localhost|127\.0\.0\.1|\[::1\])(:\d+)?(/\S*)?$", provider.issuer):
        raise _bad("NPI_OIDC_ISSUER is not an HTTPS address", "Copy the issuer from the provider's settings.")
    return provider


def check_server_settings() -> None:
    """A bad one should stop the server from starting, and not fail a person's request later."""
    for read in (public_url, trusted_proxies, requests_per_minute, session_lifetime, single_sign_on):
        read()


def _count(name: str, default: int) -> int:
    text = os.environ.get(name, "").strip() or str(default)
    if not re.fullmatch(r"[1-9][0-9]{0,5}", text):
        raise _bad(f'{name} is "{text}"', "Give a whole number from 1 to 999999.")
    return int(text)


def _bad(fault: str, remedy: str) -> InputError:
    return InputError(Diagnostic("bad-setting", fault, remedy))
