"""The settings that the operator gives in NPI_* environment variables."""

import os
import re
from dataclasses import dataclass, field
from ipaddress import ip_network
from pathlib import Path
from typing import Annotated, Any, Literal

from platformdirs import user_data_path
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationInfo,
    field_validator,
)

from npi.model.diagnostics import Diagnostic, InputError
from npi.model.program.sources import server_address

MAX_UPLOAD_BYTES = 256 * 2**20


def bad_setting(fault: str, remedy: str) -> InputError:
    return InputError(Diagnostic("bad-setting", fault, remedy))


def _variable(field_name: str | None) -> str:
    return f"NPI_{field_name}".upper()


def _site_address(text: str) -> str:
    url = text.strip().rstrip("/").lower()
    if url and not re.fullmatch(r"https?://([\w.-]+|\[[\da-f:]+\])(:\d{1,5})?", url):
        remedy = "Write it like https://npi.example.com, with no path."
        raise bad_setting("NPI_PUBLIC_URL is not a site's address", remedy)
    return re.sub(r"^(https:.*):443$|^(http:.*):80$", r"\1\2", url)


def _networks(text: str) -> list[str]:
    listed = text.replace(",", " ").split() or ["127.0.0.1", "::1"]
    try:
        return [str(ip_network(each, strict=False)) for each in listed]
    except ValueError:
        remedy = "Write it like 10.0.0.5,10.1.0.0/16."
        raise bad_setting("NPI_TRUSTED_PROXIES is not a list of addresses", remedy) from None


def _count(value: object, info: ValidationInfo) -> int:
    text = str(value).strip() or str(Settings.model_fields[str(info.field_name)].default)
    if not re.fullmatch(r"[1-9][0-9]{0,5}", text):
        raise bad_setting(
            f'{_variable(info.field_name)} is "{text}"', "Give a whole number from 1 to 999999."
        )
    return int(text)


def _real_folders(folders: list[Path]) -> list[Path]:
    if not all(each.is_absolute() for each in folders):
        raise bad_setting("NPI_SOURCE_FOLDERS holds a relative path", "Give full paths.")
    return [Path(os.path.realpath(each)) for each in folders]


def _token_variables(text: str, info: ValidationInfo) -> dict[str, str]:
    entries = [entry.partition("=") for entry in text.replace(",", " ").split()]
    try:  # reversed, so that a server's first entry wins
        return {server_address(address): variable for address, _, variable in reversed(entries)}
    except ValueError:
        remedy = "Write each like https://server.example.com, or with =VARIABLE for its token."
        raise bad_setting(f"{_variable(info.field_name)} holds a bad address", remedy) from None


Text = Annotated[str, AfterValidator(str.strip)]
Count = Annotated[int, BeforeValidator(_count)]
Folders = Annotated[list[Path], BeforeValidator(lambda text: filter(None, text.split(os.pathsep)))]
Servers = Annotated[dict[str, str], BeforeValidator(_token_variables)]
"""Each allowed server, with the name of the variable that holds its token, if any."""
ServerKind = Literal["prometheus", "jira", "github"]
_UNSET: Any = ""  # a default is parsed like a variable's text


@dataclass(frozen=True)
class SingleSignOn:
    issuer: str
    client_id: str
    client_secret: str = field(repr=False)


class Settings(BaseModel):
    """`Settings()` reads the environment. The field `public_url` is NPI_PUBLIC_URL, and so on.

    A bad value raises its InputError when that field is read, so it stops only the commands that use it.
    """

    model_config = ConfigDict(alias_generator=_variable, validate_default=True)

    database_url: str = Field(
        default_factory=lambda: f"sqlite:///{user_data_path('npi') / 'npi.db'}", repr=False
    )
    library: Folders = _UNSET
    fonts: Folders = _UNSET
    notifications: Text = ""

    public_url: Annotated[str, AfterValidator(_site_address)] = ""
    """Where people reach the site, if that is not where it listens."""
    trusted_proxies: Annotated[list[str], BeforeValidator(_networks)] = _UNSET
    requests_per_minute: Count = 6000
    session_hours: Count = 168
    oidc_issuer: Text = ""
    oidc_client_id: Text = ""
    oidc_client_secret: Text = Field("", repr=False)

    source_folders: Annotated[Folders, AfterValidator(_real_folders)] = _UNSET
    prometheus_urls: Servers = Field(_UNSET, repr=False)
    jira_urls: Servers = Field(_UNSET, repr=False)
    github_urls: Servers = Field(_UNSET, repr=False)
    sacct: Text = ""
    sinfo: Text = ""

    def __init__(self) -> None:
        # pydantic-settings would do this one line, and add 0.1 s of imports to most commands.
        super().__init__(
            **{name: text for name, text in os.environ.items() if name.startswith("NPI_") and text}
        )

    @field_validator("*", mode="wrap")
    @classmethod
    def _keep_error(cls, value: object, validate: Any) -> object:
        try:
            return validate(value)
        except InputError as error:
            return error

    def __getattribute__(self, name: str) -> Any:
        if isinstance(value := super().__getattribute__(name), InputError):
            raise value
        return value

    @property
    def behind_https(self) -> bool:
        return self.public_url.startswith("https:")

    @property
    def single_sign_on(self) -> SingleSignOn | None:
        names = ("NPI_OIDC_ISSUER", "NPI_OIDC_CLIENT_ID", "NPI_OIDC_CLIENT_SECRET")
        values = (self.oidc_issuer, self.oidc_client_id, self.oidc_client_secret)
        if not any(values):
            return None
        if missing := " and ".join(name for name, value in zip(names, values, strict=True) if not value):
            raise bad_setting(f"Single sign-on lacks {missing}", f"Set all of {', '.join(names)}, or none.")
        if not re.match(r"https://\S+$|http://(localhost|127\.0\.0\.1|\[::1\])(:\d+)?(/\S*)?$", values[0]):
            remedy = "Copy the issuer from the provider's settings."
            raise bad_setting("NPI_OIDC_ISSUER is not an HTTPS address", remedy)
        return SingleSignOn(*values)

    def check_for_server(self) -> None:
        """Raises now, at start-up, what would otherwise fail a request later."""
        _ = self.public_url, self.trusted_proxies, self.requests_per_minute, self.session_hours
        _ = self.single_sign_on

    def servers(self, kind: ServerKind) -> dict[str, str]:
        return dict(getattr(self, f"{kind}_urls"))

    def token(self, kind: ServerKind, url: str) -> str | None:
        if not (variable := self.servers(kind)[url]):
            return None
        token = os.environ.get(variable, "").strip()
        if not re.fullmatch(r"[!-~]+", token):
            # The message omits the variable's name, in case the token itself was written there.
            fault = f"The variable that NPI_{kind.upper()}_URLS names for {url} holds no usable token"
            raise bad_setting(fault, "Set it to the token alone.")
        return token
