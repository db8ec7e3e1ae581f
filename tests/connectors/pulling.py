"""A program with sources, and what its syncs have stored."""

import json
import os
from dataclasses import replace
from datetime import UTC, datetime

from npi.model.evidence.results import Selection, Subject
from npi.services.auth.accounts import operator_context
from npi.services.evidence.sync import source_health, sync
from npi.services.state.transaction import read_program
from tests.support.people import ATLAS, load_program

NOW = datetime(2027, 3, 8, 12, tzinfo=UTC)
"""Where the `clock` fixture stands."""


class Atlas:
    def __init__(self, store):
        self.context = operator_context(store, None)

    def connect(self, *sources):
        named = [{"id": f"s{number}"} | source for number, source in enumerate(sources, start=1)]
        load_program(self.context.store, f"{ATLAS}sources: {json.dumps(named)}\n", "tpm")

    def sync_all(self, now=None):
        return sync(replace(self.context, clock=lambda: now) if now else self.context, "atlas")

    def sync(self, now=None):
        (synced,) = self.sync_all(now)
        return synced

    def counts(self, now=None):
        """Added, already known and rejected, by a sync that must not fail."""
        synced = self.sync(now)
        assert synced.failures == ()
        return synced.added, synced.duplicates, synced.rejected

    def failure(self, now=None):
        (failure,) = self.sync(now).failures
        return str(failure)

    @property
    def health(self):
        return source_health(self.context, "atlas")[0][1]

    def stored(self, name, kind="check"):
        with read_program(self.context, "atlas") as records:
            evidence = records.evidence
            series = tuple(each.id for each in evidence.series(Subject(kind, name)))
            found = evidence.records(Selection(series, None, datetime(2999, 1, 1, tzinfo=UTC)))
            return sorted((each.as_result() for each in found), key=lambda each: (each.time, each.node or ""))


def put(path, content, modified=None, mode="w"):
    """Writes a file, by default just now on the test's clock."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open(mode + "b") as file:
        file.write(content if isinstance(content, bytes) else content.encode())
    touch(path, modified or datetime.now(UTC))
    return path


def touch(path, modified):
    os.utime(path, (modified.timestamp(), modified.timestamp()))
