"""The append-only database: tables, migrations and the queries on them."""
