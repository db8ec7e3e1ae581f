"""Run by Alembic, on the connection and in the transaction that it is handed."""

from alembic import context

from npi.store.tables import all_tables

context.configure(
    connection=context.config.attributes["connection"], target_metadata=all_tables(), render_as_batch=True
)
context.run_migrations()
