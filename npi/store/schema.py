"""Migrates an older store, and refuses a newer one."""

from pathlib import Path

from sqlalchemy import Connection, Engine, inspect, text

from npi.model.diagnostics import Refused

MIGRATIONS = Path(__file__).with_name("migrations")


def bring_up_to_date(engine: Engine) -> None:
    known = sorted(path.name.partition("_")[0] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))
    with engine.connect() as connection:
        version = _version(connection)
    if version == known[-1]:
        return
    if version and version not in known:
        raise Refused(
            f"A newer npi wrote this store (schema {version}). Upgrade npi; the store is untouched."
        )
    # Alembic is slow to import, and so waits until there is work for it.
    from alembic import command, config

    with engine.execution_options(write=True).begin() as connection:
        settings = config.Config(attributes={"connection": connection})
        settings.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        command.upgrade(settings, "head")


def _version(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.execute(text("SELECT version_num FROM alembic_version")).scalar()
