"""All that a store holds."""

from collections import Counter
from contextlib import closing

from sqlalchemy import select

from npi.store.database import Store
from npi.store.tables import all_tables

_ONLY_AN_ORDER = "import_base.number"  # importing a file again moves it to the front


def contents(store):
    """Each table's rows, in no order."""
    with store.reading() as session:
        return {table.name: _rows(session, table) for table in all_tables().sorted_tables}


def _rows(session, table):
    columns = [column for column in table.columns if str(column) != _ONLY_AN_ORDER]
    return Counter(map(tuple, session.execute(select(*columns))))


def contents_at(url):
    """Leaves no connection open, so the process may fork."""
    with closing(Store(url)) as store:
        return contents(store)
