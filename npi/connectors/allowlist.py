"""What the operator lets sources reach. Anyone signed in can write a source, so the default is nothing."""

import os
import re
import shutil
from dataclasses import dataclass, field
from pathlib import Path

from npi.connectors.pull import failure
from npi.model.diagnostics import InputError
from npi.model.program.sources import server_address

_COMMAND_SETTINGS = {"sacct": "NPI_SACCT", "sinfo": "NPI_SINFO"}


@dataclass(frozen=True)
class Folders:
    roots: tuple[Path, ...]

    def resolve(self, path: Path) -> Path:
        """The refusal is the same whether or not the path exists, and does not say where a link leads."""
        real = Path(os.path.realpath(path))
        if not any(map(real.is_relative_to, self.roots)):
            raise _not_allowed(f"{path} leads outside the allowed folders", "a folder to NPI_SOURCE_FOLDERS")
        return real


@dataclass(frozen=True)
class Server:
    url: str
    token: str | None = field(repr=False)


def allowed_folders() -> Folders:
    listed = [Path(each) for each in os.environ.get("NPI_SOURCE_FOLDERS", "").split(os.pathsep) if each]
    if not all(each.is_absolute() for each in listed):
        raise failure("bad-setting", "NPI_SOURCE_FOLDERS holds a relative path", "Give full paths.")
    return Folders(tuple(Path(os.path.realpath(each)) for each in listed))


def allowed_server(url: str) -> Server:
    """The operator pairs each token with its server, so that no source can send it to another."""
    for entry in os.environ.get("NPI_PROMETHEUS_URLS", "").replace(",", " ").split():
        address, _, variable = entry.partition("=")
        try:
            listed = server_address(address)
        except ValueError:
            remedy = "Write each like https://prometheus.example.com, or with =VARIABLE for its token."
            raise failure("bad-setting", "NPI_PROMETHEUS_URLS holds a bad address", remedy) from None
        if listed == url:
            return Server(listed, _token(variable, url) if variable else None)
    raise _not_allowed(f"{url} is not an allowed server", "it to NPI_PROMETHEUS_URLS")


def allowed_command(name: str) -> str:
    setting = _COMMAND_SETTINGS[name]
    if not (given := os.environ.get(setting, "").strip()):
        remedy = f"The operator can set {setting} to its path, such as /usr/bin/{name}."
        raise failure("not-allowed", f"Running {name} is not allowed", remedy)
    if not (found := shutil.which(given)):
        raise failure("bad-setting", f"{setting} names no program", "Give one path, with no options.")
    return found


def _token(variable: str, url: str) -> str:
    token = os.environ.get(variable, "").strip()
    if not re.fullmatch(r"[!-~]+", token):
        # The variable goes unnamed, in case the token itself was written there.
        message = f"The variable that NPI_PROMETHEUS_URLS names for {url} holds no usable token"
        raise failure("bad-setting", message, "Set it to the token alone.")
    return token


def _not_allowed(message: str, what: str) -> InputError:
    return failure("not-allowed", message, f"The operator can add {what}.")
