"""Migrates an older store, and refuses a newer one."""

import threading
from functools import cache
from pathlib import Path

from sqlalchemy import Connection, Engine, inspect, text

from npi.model.diagnostics import Refused
from npi.store.engines import use_write_ahead_log
from npi.store.locks import Lock, hold
from npi.store.tables import all_tables

MIGRATIONS = Path(__file__).with_name("migrations")

_alembic = threading.Lock()  # it keeps a migration's state in globals


def bring_up_to_date(engine: Engine) -> None:
    """Safe in several processes at once: one migrates, in one transaction, and the rest wait."""
    with engine.connect() as connection:
        version = _known_version(connection)
    use_write_ahead_log(engine)
    if version != _versions(MIGRATIONS)[-1]:
        _migrate(engine)


def require_current(connection: Connection) -> None:
    """A newer npi may migrate the store under a running server."""
    _refuse_unknown(_version(connection))


def _migrate(engine: Engine) -> None:
    # Alembic is slow to import, and so waits until there is work for it.
    from alembic import command, config

    with _alembic, engine.execution_options(write=True).begin() as connection:
        hold(connection, Lock.SCHEMA)
        _known_version(connection)
        settings = config.Config(attributes={"connection": connection})
        settings.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        command.upgrade(settings, "head")


@cache
def _versions(migrations: Path) -> list[str]:
    return sorted(path.name.partition("_")[0] for path in (migrations / "versions").glob("[0-9]*.py"))


def _known_version(connection: Connection) -> str | None:
    tables = set(inspect(connection).get_table_names())
    version = _version(connection) if "alembic_version" in tables else None
    _refuse_unknown(version)
    if version is None and (taken := tables & all_tables().tables.keys()):
        raise Refused(
            f'This database has a table "{min(taken)}" that npi did not make. '
            "Set NPI_DATABASE_URL to an empty database; this one is untouched."
        )
    return version


def _version(connection: Connection) -> str | None:
    return connection.execute(text("SELECT version_num FROM alembic_version")).scalar()


def _refuse_unknown(version: str | None) -> None:
    if version and version not in _versions(MIGRATIONS):
        raise Refused(
            f"A newer npi wrote this store (schema {version}). Upgrade npi; the store is untouched."
        )
