"""What the operator lets sources reach. Anyone signed in can write a source, so the default is nothing."""

import os
import shutil
from dataclasses import dataclass, field
from pathlib import Path

from npi.config import ServerKind, Settings, bad_setting
from npi.connectors.pull import failure
from npi.model.diagnostics import InputError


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
    return Folders(tuple(Settings().source_folders))


def allowed_server(kind: ServerKind, url: str) -> Server:
    """The operator pairs each token with its server, so that no source can send it to another."""
    settings = Settings()
    if url not in settings.servers(kind):
        raise _not_allowed(f"{url} is not an allowed server", f"it to NPI_{kind.upper()}_URLS")
    return Server(url, settings.token(kind, url))


def allowed_command(name: str) -> str:
    settings, variable = Settings(), f"NPI_{name.upper()}"
    if not (given := {"sacct": settings.sacct, "sinfo": settings.sinfo}[name]):
        remedy = f"The operator can set {variable} to its path, such as /usr/bin/{name}."
        raise failure("not-allowed", f"Running {name} is not allowed", remedy)
    if not (found := shutil.which(given)):
        raise bad_setting(f"{variable} names no program", "Give one path, with no options.")
    return found


def _not_allowed(message: str, what: str) -> InputError:
    return failure("not-allowed", message, f"The operator can add {what}.")
