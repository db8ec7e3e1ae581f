"""What a release wrote, every later version opens whole. Each folder is one release's, and never changes.

`store.db.gz` is its SQLite file, packed, and `backup.db.gz` its backup. In `first`, one backup is both.
`answers.json` holds what its commands printed at `moment`, without the sentences written for people. Later
versions may add keys. `documents.json.gz`, where there is one, holds each revision as the API gave it, and
the statements and table rows that each frozen pack printed in each format.
"""

import gzip
import json
import sqlite3
from contextlib import closing
from datetime import datetime
from functools import reduce
from operator import getitem
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.command import upgrade
from alembic.config import Config
from alembic.migration import MigrationContext
from sqlalchemy import MetaData, Table, create_engine

from npi.services.auth.sessions import sign_in
from npi.services.auth.tokens import token_caller
from npi.store.database import Store
from npi.store.schema import MIGRATIONS
from npi.store.tables import all_tables
from tests.faults.contents import contents
from tests.reports.reading_back import ENDINGS, text_of
from tests.support.people import PASSWORD, nobody

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/answers.json"))
FORMAT_1_KINDS = {
    *("revised", "revision_proposed", "approved", "went_stale", "vetoed", "lift_requested", "lifted"),
    *("condition_set", "condition_closed", "delegated", "waiver_requested", "attested", "carried_forward"),
    *("withdrawal_requested", "confirmed", "rejected", "revoked", "exited", "reopened", "baselined"),
    "review_frozen",
}

CORRECTED = {
    # Jobs that overlap on a node count once, so 6.9 node-days are 2.3.
    ("first", "status atlas --as-of 2026-03-09", "mtbf"): {"value": 432.0, "sample": {"size": 2}},
}
"""By release, command and criterion: the keys whose old answer was wrong."""
CORRECTED_DATES = {
    # The veto was a day old, and its estimate now counts down.
    ("format-1", "status atlas"): {
        ("ttp_days",): 70,
        ("buffer", "used_days"): 9.0,
        ("buffer", "used_percent"): 90.0,
        ("gates", 2, "forecast"): "2026-05-11T17:00:00",
        ("gates", 2, "deadline_float_days"): 36.0,
    },
}
"""By release and command: the path of each key that followed from a wrong date."""

with_documents = pytest.mark.parametrize(
    "release",
    [folder for folder in RELEASES if (folder / "documents.json.gz").exists()],
    ids=lambda folder: folder.name,
)


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture
def kept(release, clock, monkeypatch):
    answers = json.loads((release / "answers.json").read_text(encoding="utf-8"))
    clock.move_to(datetime.fromisoformat(answers["moment"]))
    monkeypatch.chdir(release)
    for (name, command, criterion), keys in CORRECTED.items():
        for each in answers["store"][command]["criteria"] if name == release.name else ():
            if each["id"] == criterion:
                each |= {key: each[key] | new if isinstance(new, dict) else new for key, new in keys.items()}
    for (name, command), values in CORRECTED_DATES.items():
        for (*path, key), value in values.items() if name == release.name else ():
            reduce(getitem, path, answers["store"][command])[key] = value
    return answers


@pytest.fixture
def unpacked(release, tmp_path):
    """Where NPI_DATABASE_URL looks."""
    (tmp_path / "npi.db").write_bytes(gzip.decompress((release / "store.db.gz").read_bytes()))
    return tmp_path / "npi.db"


@pytest.fixture
def backup(release):
    return release / ("store.db.gz" if release.name == "first" else "backup.db.gz")


@pytest.fixture
def documents(release):
    return json.loads(gzip.decompress((release / "documents.json.gz").read_bytes()))


def as_far_as(then, now):
    """`now`, without the keys that have been added since."""
    if isinstance(then, dict) and isinstance(now, dict):
        return {key: as_far_as(then[key], value) for key, value in now.items() if key in then}
    if isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        return list(map(as_far_as, then, now))
    return pytest.approx(now) if isinstance(now, float) else now


def without_restore_flag(now):
    """Each open gate of a restored store has one more flag."""
    if isinstance(now, list):
        return [
            without_restore_flag(e) for e in now if not (isinstance(e, dict) and e.get("kind") == "restored")
        ]
    return {key: without_restore_flag(value) for key, value in now.items()} if isinstance(now, dict) else now


def assert_same_answers(npi, answers, restored=False):
    for command, then in answers.items():
        now = npi(*command.split(), "--json").json
        assert as_far_as(then, without_restore_flag(now) if restored else now) == then, command


def row_counts(path, tables):
    with closing(sqlite3.connect(path)) as connection:
        return {name: connection.execute(f'SELECT count(*) FROM "{name}"').fetchone()[0] for name in tables}


def assert_every_row(url, rows):
    with closing(Store(url)) as store:
        assert as_far_as(rows, {name: found.total() for name, found in contents(store).items()}) == rows


def unspaced(text):
    """A line may break anywhere."""
    return "".join(text.split())


def test_its_store_opens_with_every_row_and_gives_the_same_answers_and_hash(
    npi, kept, unpacked, database_url
):
    assert_every_row(database_url, row_counts(unpacked, kept["tables"]))
    assert_same_answers(npi, kept["store"])


def test_its_store_migrates_to_exactly_the_declared_tables(unpacked, store):
    with store.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), all_tables()) == []


def test_its_backup_restores_with_every_row_and_gives_the_same_answers(npi, kept, backup, any_url, write):
    rows = row_counts(write("backup.db", gzip.decompress(backup.read_bytes())), kept["tables"])
    assert npi("restore", backup).code == 0
    assert_every_row(any_url, rows)
    assert_same_answers(npi, kept["store"], restored=True)


def on_postgresql(url, released):
    """The same store as that release would have written there: its schema's version, and its rows."""
    source, target = create_engine(f"sqlite:///{released}"), create_engine(url.replace("ql:", "ql+psycopg:"))
    with source.connect() as old, target.begin() as new:
        new.exec_driver_sql("SET LOCAL TIME ZONE 'UTC'")  # SQLite's times carry no zone
        settings, tables = Config(attributes={"connection": new}), MetaData()
        settings.set_main_option("script_location", str(MIGRATIONS))
        upgrade(settings, MigrationContext.configure(old).get_current_revision())
        tables.reflect(new, only=lambda name, _: name != "alembic_version")
        for table in tables.sorted_tables:
            if (
                rows := old.execute(Table(table.name, MetaData(), autoload_with=old).select())
                .mappings()
                .all()
            ):
                new.execute(table.insert(), rows)
    source.dispose()
    target.dispose()


def test_its_store_migrates_in_place_on_postgresql(npi, kept, unpacked, postgres_url, monkeypatch):
    on_postgresql(postgres_url, unpacked)
    monkeypatch.setenv("NPI_DATABASE_URL", postgres_url)
    assert_every_row(postgres_url, row_counts(unpacked, kept["tables"]))
    assert_same_answers(npi, kept["store"])


def test_its_ledger_passes_the_audit(npi, kept, unpacked):
    assert npi("audit", "atlas").code == 0


def test_its_ledger_holds_every_kind_of_entry_of_format_1(npi, kept, unpacked):
    assert {entry["kind"] for entry in npi("ledger", "atlas", "--json").json} >= FORMAT_1_KINDS


@with_documents
def test_its_every_revision_opens_with_the_same_content(kept, documents, unpacked, api):
    for route, then in documents["revisions"].items():
        answer = api.get(f"/programs/atlas/{route}", headers={"Authorization": f"Bearer {kept['token']}"})
        assert as_far_as(then, answer.json()) == then, route


def test_its_password_and_token_still_work(kept, unpacked, store):
    assert sign_in(nobody(store), "tpm", PASSWORD, "127.0.0.1")
    assert token_caller(nobody(store), kept["token"]).name == "tpm"


def test_its_frozen_review_still_prints(npi, kept, unpacked, tmp_path):
    assert npi("report", "atlas", "dvt", "--review", 1, "-o", tmp_path / "review.html").code == 0
    assert kept["reviewed_hash"] in (tmp_path / "review.html").read_text(encoding="utf-8")


@with_documents
@pytest.mark.parametrize("ending", ENDINGS)
def test_its_frozen_packs_still_say_what_they_said(npi, kept, documents, unpacked, tmp_path, ending):
    for review in kept["store"]["review list atlas"]:
        number, path = review["number"], tmp_path / f"review-{review['number']}{ending}"
        assert npi("report", "atlas", review["phase"], "--review", number, "-o", path).code == 0
        printed = unspaced(text_of(ending, path.read_bytes()))
        said = documents["packs"][str(number)][ending]
        assert [statement for statement in said if unspaced(statement) not in printed] == [], path.name


def test_its_evidence_is_still_known_and_its_ledger_goes_on(npi, kept, unpacked):
    assert npi("evidence", "add", "atlas", "results.jsonl").out.count(" 0 added") == 1
    assert npi("veto", "atlas", "pvt", "--group", "ads", "--as", "ads-lead", "--reason", "Slow").code == 0
    assert npi("audit", "atlas", "--hash", kept["reviewed_hash"]).code == 0


def test_its_program_file_gives_the_same_schedule_and_status(npi, kept):
    assert npi("load", "program.yaml").code == 0
    assert npi("evidence", "add", "atlas", "results.jsonl").code == 0
    assert_same_answers(npi, kept["file"])
