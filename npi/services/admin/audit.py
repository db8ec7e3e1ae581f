"""Verifies the hash chains of the ledger and the batches, and the digests of all that they record."""

import re
from collections.abc import Iterator

from npi.model.diagnostics import Diagnostic, InputError
from npi.model.ledger.audit import Audit, Fault
from npi.model.ledger.events import BugsChanged, Entry, Exited, Revised, RevisionProposed, UnitsChanged
from npi.model.ledger.reviews import ReviewFrozen
from npi.services.state.context import Context
from npi.services.state.transaction import ProgramTransaction, open_program
from npi.store.bugs import stored_bugs
from npi.store.documents import review_document
from npi.store.ledger import proposed_document
from npi.store.results.batches import batch_hash
from npi.store.results.verification import evidence_fault
from npi.store.revisions import digest_of, revision_document
from npi.store.units import stored_units

MIN_HASH_LENGTH = 12


def audit(context: Context, program_id: str, known_hash: str | None = None) -> Audit:
    """Only a hash kept elsewhere, as in a review pack, can show that the whole chain was rewritten."""
    wanted = None if known_hash is None else _hash_prefix(known_hash)
    with context.store.reading() as session:
        tx = open_program(context, session, program_id, verify=True)
        entries, fault = tx.entries, first_fault(tx) or first_evidence_fault(tx)
    sound = _before(fault, entries)
    matched = next((entry.number for entry in sound if wanted and entry.hash.startswith(wanted)), None)
    if wanted and not matched and not fault:
        fault = Fault(None, f"No entry has the hash {wanted}: the ledger was cut short or rewritten since")
    return Audit(len(entries), entries[-1].hash if entries else "", fault, matched)


def first_fault(tx: ProgramTransaction, since: int = 1) -> Fault | None:
    """`since` is the first revision whose document is checked."""
    broken = tx.ledger.fault
    sound = _before(broken, tx.entries)
    faults = (fault for entry in sound for fault in _document_faults(tx, entry, since))
    return next(faults, broken or _unrecorded_revision(tx))


def first_evidence_fault(tx: ProgramTransaction, max_results: int | None = None) -> Fault | None:
    """A chain of batches that was computed again no longer has the hashes that exits and reviews hold."""
    if found := evidence_fault(tx.session, tx.program_id, max_results):
        return Fault(None, found)
    for entry in tx.entries:
        if isinstance(event := entry.event, Exited | ReviewFrozen) and event.evidence_hash not in (
            "",
            batch_hash(tx.session, tx.program_id, event.evidence),
        ):
            text = f"The evidence up to batch {event.evidence} is not what entry {entry.number} rested on"
            return Fault(entry.number, text)
    return None


def _before(fault: Fault | None, entries: list[Entry]) -> list[Entry]:
    return entries[: fault.entry - 1] if fault and fault.entry else entries


def _document_faults(tx: ProgramTransaction, entry: Entry, since: int) -> Iterator[Fault]:
    event, session, program_id = entry.event, tx.session, tx.program_id
    if isinstance(event, Revised) and event.revision >= since:
        what, document = f"Revision {event.revision}", revision_document(session, program_id, event.revision)
    elif isinstance(event, RevisionProposed) and event.base >= since:
        what, document = "The proposed revision", proposed_document(session, program_id, entry.number)
    elif isinstance(event, UnitsChanged) and since == 1:
        what, document = "The change of units", stored_units(session, program_id, entry.number)
    elif isinstance(event, BugsChanged) and since == 1:
        what = "The change of bugs"
        document = stored_bugs(session, program_id, entry.number, entry.number).get(entry.number)
    elif isinstance(event, ReviewFrozen) and since == 1:
        what, document = (
            f"The pack of review {event.number}",
            review_document(session, program_id, event.number),
        )
    else:
        return
    if document is None or digest_of(document) != event.digest:
        fate = "is missing" if document is None else "was altered"
        yield Fault(entry.number, f"{what}, stored by entry {entry.number}, {fate}")


def _unrecorded_revision(tx: ProgramTransaction) -> Fault | None:
    """A revision beyond the ledger's last shows that entries were cut off its end."""
    number, following = tx.revised.revision + 1, len(tx.entries) + 1
    if revision_document(tx.session, tx.program_id, number) is None:
        return None
    return Fault(
        following, f"Entry {following} is missing: revision {number} is stored, but no entry records it"
    )


def _hash_prefix(text: str) -> str:
    digits = "".join(text.split()).lower().rstrip(".…")  # as copied from a page, where it may wrap
    if not re.fullmatch(f"[0-9a-f]{{{MIN_HASH_LENGTH},64}}", digits):
        remedy = f"Copy it from the review pack: at least its first {MIN_HASH_LENGTH} digits."
        raise InputError(Diagnostic("bad-hash", "That is not a ledger hash", remedy))
    return digits
