"""What a release wrote, every later version opens whole. Each folder is one release's, and never changes.

`store.db.gz` is its backup, which is also a packed SQLite store. `answers.json` holds what its commands
printed at `moment`, without the sentences written for people. Later versions may add keys.
"""

import gzip
import json
import sqlite3
from contextlib import closing
from datetime import datetime
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from npi.services.identity.sessions import sign_in
from npi.services.identity.tokens import token_caller
from npi.store.database import Store
from npi.store.tables import all_tables
from tests.faults.contents import contents
from tests.support.people import PASSWORD, nobody

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/answers.json"))

pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


@pytest.fixture
def kept(release, clock, monkeypatch):
    answers = json.loads((release / "answers.json").read_text(encoding="utf-8"))
    clock.move_to(datetime.fromisoformat(answers["moment"]))
    monkeypatch.chdir(release)
    return answers


@pytest.fixture
def unpacked(release, tmp_path):
    """Where NPI_DATABASE_URL looks."""
    (tmp_path / "npi.db").write_bytes(gzip.decompress((release / "store.db.gz").read_bytes()))
    return tmp_path / "npi.db"


def as_far_as(then, now):
    """`now`, without the keys that have been added since."""
    if isinstance(then, dict) and isinstance(now, dict):
        return {key: as_far_as(then[key], value) for key, value in now.items() if key in then}
    if isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        return list(map(as_far_as, then, now))
    return pytest.approx(now) if isinstance(now, float) else now


def assert_same_answers(npi, answers):
    for command, then in answers.items():
        assert as_far_as(then, npi(*command.split(), "--json").json) == then, command


def test_its_store_opens_with_every_row_and_gives_the_same_answers_and_hash(
    npi, kept, unpacked, database_url
):
    with closing(sqlite3.connect(unpacked)) as connection:
        rows = {
            name: connection.execute(f'SELECT count(*) FROM "{name}"').fetchone()[0]
            for name in kept["tables"]
        }
    with closing(Store(database_url)) as store:
        assert as_far_as(rows, {name: found.total() for name, found in contents(store).items()}) == rows
    assert_same_answers(npi, kept["store"])


def test_its_store_migrates_to_exactly_the_declared_tables(unpacked, store):
    with store.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), all_tables()) == []


def test_its_backup_restores_into_postgresql(npi, kept, postgres_url, monkeypatch):
    monkeypatch.setenv("NPI_DATABASE_URL", postgres_url)
    assert npi("restore", "store.db.gz").code == 0
    assert_same_answers(npi, kept["store"])


def test_its_password_and_token_still_work(kept, unpacked, store):
    assert sign_in(nobody(store), "tpm", PASSWORD, "127.0.0.1")
    assert token_caller(nobody(store), kept["token"]).name == "tpm"


def test_its_frozen_review_still_prints(npi, kept, unpacked, tmp_path):
    assert npi("report", "atlas", "dvt", "--review", 1, "-o", tmp_path / "review.html").code == 0
    assert kept["reviewed_hash"] in (tmp_path / "review.html").read_text(encoding="utf-8")


def test_its_evidence_is_still_known_and_its_ledger_goes_on(npi, kept, unpacked):
    assert npi("evidence", "add", "atlas", "results.jsonl").out.count(" 0 added") == 1
    assert npi("veto", "atlas", "pvt", "--group", "ads", "--as", "ads-lead", "--reason", "Slow").code == 0
    assert npi("audit", "atlas", "--hash", kept["reviewed_hash"]).code == 0


def test_its_program_file_gives_the_same_schedule_and_status(npi, kept):
    assert npi("load", "program.yaml").code == 0
    assert npi("evidence", "add", "atlas", "results.jsonl").code == 0
    assert_same_answers(npi, kept["file"])
