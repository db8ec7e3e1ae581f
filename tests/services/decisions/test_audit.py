import pytest
from sqlalchemy import text

from npi.model.diagnostics import InputError, NotFound
from npi.services.admin.audit import audit
from npi.services.reviews.packs import freeze_review
from npi.services.state.cache import clear_cache
from npi.services.state.snapshots import load_snapshot
from npi.services.state.transaction import LedgerIntegrityError, visible_programs
from tests.services.decisions.atlas import ADS, Atlas

EDITS = {
    "actor": "UPDATE ledger_entry SET actor = 'tpm' WHERE number = 3",
    "interface": "UPDATE ledger_entry SET via = 'cli' WHERE number = 3",
    "unknown interface": "UPDATE ledger_entry SET via = 'fax' WHERE number = 3",
    "time": "UPDATE ledger_entry SET time = '2027-03-01 00:00:00.000000' WHERE number = 3",
    "act": "UPDATE ledger_entry SET act = replace(act, 'feed', 'ads') WHERE number = 3",
    "act that is no JSON": "UPDATE ledger_entry SET act = 'gone' WHERE number = 3",
    "act of no kind": "UPDATE ledger_entry SET act = '{}' WHERE number = 3",
    "hash": "UPDATE ledger_entry SET hash = 'abc' WHERE number = 3",
    "number": "UPDATE ledger_entry SET number = 30 WHERE number = 3",
    "deletion": "DELETE FROM ledger_entry WHERE number = 3",
    "truncation": "DELETE FROM ledger_entry WHERE number >= 3",
}
ONLY_SQLITE_ALLOWS = [
    "UPDATE ledger_entry SET time = 'yesterday' WHERE number = 3",
    "UPDATE ledger_entry SET time = '0001-01-01T00:00+14:00' WHERE number = 3",
    "UPDATE ledger_entry SET act = x'ff00' WHERE number = 3",
    "UPDATE ledger_entry SET number = 'three' WHERE number = 3",
]


def busy(store):
    """Entries: 1 loaded, 2 and 3 approved, 4 revised, 5 proposed."""
    atlas = Atlas(store).ready()
    atlas.revise(name="Atlas")
    atlas.revise(product_groups=[ADS])
    return atlas


def tamper(atlas, *statements):
    with atlas.store.engine.begin() as connection:
        for statement in statements:
            connection.execute(text(statement))


@pytest.fixture
def atlas(store):
    return busy(store)


def test_an_altered_review_pack_is_found(atlas):
    frozen = atlas.do("tpm", freeze_review, "dvt")
    assert atlas.do("viewer", audit).intact
    tamper(atlas, "UPDATE review SET document = replace(document, 'DVT', 'PVT')")
    assert atlas.do("viewer", audit).fault.entry == frozen.entry.number


def test_every_entry_tells_who_when_and_through_which_interface(atlas):
    entry = atlas.lines()[2].entry
    assert (entry.by, entry.actor.via, f"{entry.time:%d %H:%M %Z}") == ("feed-lead", "api", "08 12:04 UTC")


def test_an_untouched_ledger_is_intact_and_one_changed_row_is_named_on_either_database(any_store):
    atlas = busy(any_store)
    found = atlas.do("viewer", audit)
    assert (found.intact, found.entries, found.newest_hash) == (True, 5, atlas.lines()[-1].entry.hash)
    tamper(atlas, EDITS["time"])
    assert atlas.do("viewer", audit).fault.entry == 3


@pytest.mark.parametrize("edit", [*EDITS.values(), *ONLY_SQLITE_ALLOWS])
def test_the_audit_names_the_first_altered_or_missing_entry(atlas, edit):
    tamper(atlas, edit, "UPDATE ledger_entry SET actor = 'x' WHERE number = 5")
    fault = atlas.do("viewer", audit).fault
    assert (fault.entry, fault.text[:8]) == (3, "Entry 3 ")


@pytest.mark.parametrize(
    ("edit", "entry"),
    [
        ("UPDATE revision SET document = replace(document, '380', '1') WHERE number = 1", 1),
        ("UPDATE revision SET document = 'gone' WHERE number = 2", 4),
        ("DELETE FROM revision WHERE number = 2", 4),
        ("UPDATE proposal SET document = replace(document, '380', '1')", 5),
        ("UPDATE ledger_entry SET act = 'gone'", 1),
        ("DELETE FROM ledger_entry", 1),
    ],
)
def test_the_audit_covers_the_documents_and_needs_none_of_them(atlas, edit, entry):
    tamper(atlas, edit)
    assert atlas.do("admin", audit).fault.entry == entry
    with pytest.raises(NotFound):
        atlas.do("stranger", audit)


def test_a_revision_that_no_entry_records_is_found(atlas):
    tamper(atlas, "DELETE FROM ledger_entry WHERE number > 3", "UPDATE ledger_length SET entries = 3")
    assert "revision 2 is stored" in atlas.do("viewer", audit).fault.text


def test_a_packs_hash_shows_a_truncation_that_left_no_other_trace(atlas):
    older, printed = (line.entry.hash for line in atlas.lines()[-2:])
    assert atlas.do("viewer", audit, f" {printed[:16].upper()}…").matched == 5
    tamper(atlas, "DELETE FROM ledger_entry WHERE number = 5", "UPDATE ledger_length SET entries = 4")
    assert atlas.do("viewer", audit, older).intact
    assert "cut short or rewritten" in atlas.do("viewer", audit, printed).fault.text


@pytest.mark.parametrize("bad", ["", "abc", "z" * 64])
def test_a_hash_that_would_match_anything_is_bad_input(atlas, bad):
    with pytest.raises(InputError):
        atlas.do("viewer", audit, bad)


def test_deleting_a_veto_with_sql_does_not_let_the_gate_exit(atlas):
    tamper(atlas, f"DELETE FROM ledger_entry WHERE number = {atlas.veto('feed').number}")
    with pytest.raises(LedgerIntegrityError, match="Entry 6 is missing"):
        atlas.exit()


def test_a_gate_does_not_exit_on_an_altered_revision(atlas):
    tamper(atlas, "UPDATE revision SET document = replace(document, '380', '1') WHERE number = 2")
    with pytest.raises(LedgerIntegrityError, match="Revision 2"):
        atlas.exit()


def test_an_altered_revision_is_not_judged_by_a_process_that_reads_it_anew(atlas):
    tamper(atlas, "UPDATE revision SET document = replace(document, '380', '1') WHERE number = 2")
    clear_cache()
    with pytest.raises(LedgerIntegrityError, match="Revision 2 was altered"):
        load_snapshot(atlas.context("admin"), "atlas", as_of=atlas.now)


def test_a_damaged_ledger_is_not_shown_as_sound_and_harms_no_other_program(atlas):
    tamper(atlas, EDITS["deletion"])
    with pytest.raises(LedgerIntegrityError, match="npi audit atlas"):
        atlas.gate()
    tamper(atlas, "UPDATE ledger_entry SET act = 'gone'")
    other = Atlas(atlas.store, id="other")
    assert [program.id for program in visible_programs(other.context("tpm"))] == ["other"]
