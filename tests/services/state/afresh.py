"""The answer that no cache has had a part in."""

from contextlib import closing
from dataclasses import replace
from unittest.mock import patch

from npi.readiness.assessment import assess
from npi.services.state.cache import Cache
from npi.services.state.snapshots import snapshot_of
from npi.services.state.transaction import read_program
from npi.store.database import Store


def snapshot_afresh(context, program_id, as_of=None):
    """Another Store has an empty cache of its own."""
    with (
        closing(Store(context.store.engine.url.render_as_string(hide_password=False))) as store,
        patch("npi.services.state.transaction.history", Cache(1)),
        patch("npi.services.state.snapshots.history", Cache(1)),
        patch("npi.services.state.revision_cache.history", Cache(1)),
        read_program(replace(context, store=store), program_id, as_of) as tx,
    ):
        snapshot = snapshot_of(tx)
        return replace(snapshot, assessment=assess(tx.program, tx.evaluation(), tx.today))
