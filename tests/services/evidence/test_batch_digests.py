"""What SQL does to evidence, the audit finds."""

import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import timedelta

import pytest
from sqlalchemy import text

from npi.services.admin.audit import audit
from npi.services.admin.backup import back_up, restore
from npi.services.decisions.exits import exit_gate
from npi.services.reviews.packs import freeze_review
from npi.services.state.context import Caller
from npi.services.state.snapshots import load_snapshot
from npi.services.state.transaction import LedgerIntegrityError
from npi.store.database import Store
from tests.gating.lab import NOW, Lab, ago, check, value

RULE = {"kind": "all_pass", "check": "diag"}
PHASES = {"phases": [{"id": "dvt", "signoff": False}, "pvt"]}
OURS = "series IN (SELECT id FROM series WHERE program_id = :id)"
DROP_LAST = [
    f"DELETE FROM result WHERE abs(batch) = 3 AND {OURS}",
    *(
        f"DELETE FROM {table} WHERE batch = 3 AND program_id = :id"
        for table in ("batch_series", "batch_repeat")
    ),
    "DELETE FROM batch WHERE number = 3 AND program_id = :id",
]


def filled(store):
    lab = Lab(store, RULE, "n1", PHASES).add(check("pass", hours=3), check("pass", hours=3), value(-0.0))
    lab.add(check("fail", hours=2), value(1e16, "n2", hours=-2))
    return lab.add(value(2.5, "n3"), check("pass", hours=3))


def alter(lab, *statements):
    with lab.context.store.writing() as session:
        for statement in statements:
            assert session.connection().execute(text(statement), {"id": lab.id}).rowcount


def as_tpm(lab):
    return replace(lab.context, caller=Caller("cli", "tpm"))


@pytest.mark.parametrize(
    ("statements", "said"),
    [
        ([f"DELETE FROM result WHERE batch = 2 AND value IS NULL AND {OURS}"], "batch 2 (test) were removed"),
        ([f"UPDATE result SET value = 9 WHERE value = 2.5 AND {OURS}"], "batch 3 (test) were altered"),
        ([f"UPDATE result SET time = time - 1 WHERE batch = 1 AND {OURS}"], "batch 1 (test) were altered"),
        ([f"UPDATE result SET batch = -2 WHERE batch = 2 AND {OURS}"], "batch 2"),
        ([f"UPDATE result SET batch = 9 WHERE batch = 2 AND {OURS}"], "batch 2"),
        (
            [
                "INSERT INTO result (series, time, status, digest, batch, details) "
                f"SELECT series, time + 1, status, digest, 1, details FROM result WHERE batch = 2 AND {OURS}"
            ],
            "batch 1 (test) were added",
        ),
        (["UPDATE series SET node = 'n9' WHERE node = 'n2' AND program_id = :id"], "batch 2"),
        (["DELETE FROM batch_repeat WHERE program_id = :id"], "batch 3"),
        (["UPDATE batch SET origin = 'x' WHERE number = 2 AND program_id = :id"], "Batch 2 does not match"),
        (["DELETE FROM batch WHERE number = 2 AND program_id = :id"], "Batch 2 is missing"),
        (DROP_LAST, "Batch 3 is missing"),
    ],
)
def test_the_audit_names_the_batch(any_store, statements, said):
    lab = filled(any_store)
    assert audit(lab.context, lab.id).intact
    alter(lab, *statements)
    assert said in audit(lab.context, lab.id).fault.text


def test_a_deleted_last_batch_still_shows_after_the_next_delivery(store):
    alter(lab := filled(store), *DROP_LAST)
    assert "Batch 3" in audit(lab.add(check("pass")).context, lab.id).fault.text


def test_a_gate_does_not_exit_on_altered_evidence(store):
    alter(lab := filled(store), f"DELETE FROM result WHERE batch = 2 AND value IS NULL AND {OURS}")
    with pytest.raises(LedgerIntegrityError, match="batch 2"):
        exit_gate(as_tpm(lab), lab.id, "dvt")


@pytest.mark.parametrize("decide", [exit_gate, freeze_review])
def test_an_exit_or_a_review_shows_a_chain_that_was_mended_by_hand(store, decide):
    lab = (
        Lab(store, RULE, "n1", PHASES)
        .add(check("fail", hours=3))
        .add(check("pass"))
        .add(check("pass"), value(1))
    )
    decide(as_tpm(lab), lab.id, "dvt")
    assert audit(lab.context, lab.id).intact
    second = "SELECT hash FROM batch WHERE number = 2 AND program_id = :id"
    alter(lab, *DROP_LAST, f"UPDATE last_batch SET number = 2, hash = ({second}) WHERE program_id = :id")
    assert "up to batch 3 is not what entry 2 rested on" in audit(lab.context, lab.id).fault.text


def test_a_zeroed_page_of_results_fails_the_audit(tmp_path):
    path = tmp_path / "zeroed.db"
    with closing(Store(f"sqlite:///{path}")) as store:
        lab = filled(store).add(*(check("pass", hours=4 + n, message="in the page") for n in range(300)))
    with closing(sqlite3.connect(path)) as database:
        (size,) = database.execute("PRAGMA page_size").fetchone()
    data = bytearray(path.read_bytes())
    start = data.rindex(b"in the page") // size * size
    data[start : start + size] = bytes(size)
    path.write_bytes(data)
    with closing(Store(f"sqlite:///{path}")) as store:
        said = audit(replace(lab.context, store=store), lab.id).fault.text
    assert said.endswith("cannot be read. Results of batch 4 (test) were lost")


def test_a_restored_store_says_on_its_open_gates_how_old_its_backup_was(store, tmp_path):
    lab = Lab(store, RULE, "n1", PHASES).add(check("pass"))
    exit_gate(as_tpm(lab), lab.id, "dvt")
    back_up(lab.context, tmp_path / "backup.gz")
    with closing(Store(f"sqlite:///{tmp_path}/new.db")) as new:
        context = replace(lab.context, store=new, clock=lambda: NOW + timedelta(days=3))
        assert restore(context, tmp_path / "backup.gz").faults == {}
        exited, still_open = load_snapshot(context, lab.id).assessment.evaluation.gates
        assert load_snapshot(context, lab.id, ago(-1)).assessment.evaluation.gates[1].flags == ()
    assert exited.flags == ()
    assert "a backup that was 3 days old" in still_open.flags[0].text
