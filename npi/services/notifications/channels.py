"""Reads the webhooks and mail settings from the file that NPI_NOTIFICATIONS names."""

import re
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, ValidationError, model_validator

from npi.config import Settings
from npi.formats.input_file import InputFile
from npi.formats.validation import validation_faults, without_blanks
from npi.formats.yaml_tree import read_document
from npi.model.base import Frozen, Id, Ids
from npi.model.diagnostics import Diagnostic, InputError

_ADDRESS = re.compile(r"[\w!#$%&'*+/=^`{|}~-]+(\.[\w!#$%&'*+/=^`{|}~-]+)*@[\w-]+(\.[\w-]+)*", re.ASCII)
_HOST = r"([A-Za-z0-9_-]{1,63}(\.[A-Za-z0-9_-]{1,63})*\.?|\[[0-9a-fA-F:]+\])"
_TEAMS_URL = re.compile(r"https://[\w.-]+\.(logic\.azure|api\.powerplatform)\.com[:/]", re.I)
_PORTS = {"starttls": 587, "tls": 465, "none": 25}


def is_address(text: str) -> bool:
    return _ADDRESS.fullmatch(text) is not None


def _address(text: str) -> str:
    if not is_address(text):
        raise ValueError("It is not an e-mail address. Write it like tpm@example.com, with no name.")
    return text


def _web_address(url: SecretStr) -> SecretStr:
    if not re.fullmatch(rf"https?://([!-~]+@)?{_HOST}(:\d{{1,5}})?([/?][!-~]*)?", url.get_secret_value()):
        raise ValueError("It is not a web address. Paste the whole of it, from https:// on.")
    return url


Address = Annotated[str, BeforeValidator(lambda text: str(text).strip()), AfterValidator(_address)]


class Webhook(Frozen):
    url: Annotated[SecretStr, AfterValidator(_web_address)]
    programs: Ids = Field(min_length=1)
    format: Literal["slack", "teams"] | None = None

    @property
    def is_teams(self) -> bool:
        """Teams accepts a message in Slack's format, and then drops it, so its addresses need no `format`."""
        return self.format == "teams" if self.format else bool(_TEAMS_URL.match(self.url.get_secret_value()))


class OAuth(Frozen):
    """An application's own log-in: the client credentials grant."""

    token_url: Annotated[SecretStr, AfterValidator(_web_address)]
    client_id: str
    client_secret: SecretStr
    scope: str

    @model_validator(mode="after")
    def _is_private(self) -> Self:
        if not self.token_url.get_secret_value().startswith("https://"):
            raise ValueError("The secret would be sent unencrypted. Begin token_url with https.")
        return self


class Mail(Frozen):
    host: str = Field(pattern=rf"^{_HOST}$")
    security: Literal["starttls", "tls", "none"] = "starttls"
    port: int | None = Field(None, ge=1, le=65535)
    user: str | None = None
    password: SecretStr | None = None
    oauth: OAuth | None = None
    sender: Address = Field(alias="from")
    addresses: dict[Id, Address] = Field(default_factory=dict)

    @property
    def server(self) -> tuple[str, int]:
        return self.host.strip("[]"), self.port or _PORTS[self.security]

    @model_validator(mode="after")
    def _login_is_whole_and_private(self) -> Self:
        if self.oauth:
            if self.password or not is_address(self.user or self.sender):
                raise ValueError("With oauth it takes no password, and user is the mailbox's address.")
            if self.security == "none":
                raise ValueError("The token would be sent unencrypted. Set security to starttls or tls.")
        elif bool(self.user) != bool(self.password):
            raise ValueError("It has only one of user and password. Give both, or neither.")
        if self.password and self.security == "none":
            raise ValueError("The password would be sent unencrypted. Set security to starttls or tls.")
        if self.password and not f"{self.user}{self.password.get_secret_value()}".isascii():
            raise ValueError("The user or password goes beyond ASCII. Choose another.")
        return self


class Channels(Frozen):
    webhooks: dict[Id, Webhook] = Field(default_factory=dict)
    mail: Mail | None = None

    def webhooks_of(self, program_id: str) -> dict[str, Webhook]:
        return {name: each for name, each in self.webhooks.items() if program_id in each.programs}


def read_channels() -> Channels | None:
    """None while notifications are off."""
    path = Settings().notifications
    if not path:
        return None
    try:
        return _channels_in(InputFile.of_path(Path(path).expanduser()))
    except InputError as error:
        heading = Diagnostic("bad-setting", "The file that NPI_NOTIFICATIONS names cannot be used")
        raise InputError(heading, *map(_without_secrets, error.diagnostics)) from None


def _channels_in(source: InputFile) -> Channels:
    document = read_document(source)
    if document.diagnostics:
        raise InputError(*document.diagnostics)
    tree = without_blanks(document.tree or {})
    try:
        return Channels.model_validate(tree)
    except ValidationError as error:
        faults = validation_faults(Channels, tree, error)
        raise InputError(
            *(each.diagnostic.at(source.name, document.line(each.path)) for each in faults)
        ) from None


def _without_secrets(found: Diagnostic) -> Diagnostic:
    """A typing mistake can put a secret anywhere, even in a key, so no message quotes the file."""
    causes = {
        "unknown-key": "This key is not known",
        "duplicate-key": "This key is given twice",
        "yaml-tag": "A value begins with !",
        "syntax": "This is not valid YAML",
    }
    quotes_a_value = found.code == "bad-value" and '"' in found.message
    cause = "This value does not fit" if quotes_a_value else found.message.rpartition(": ")[2]
    cause = causes.get(found.code, cause[:1].upper() + cause[1:])
    return Diagnostic(found.code, cause, found.remedy, found.file, found.line)
