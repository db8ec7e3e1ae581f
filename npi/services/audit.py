"""Verifying that the ledger, and the documents that it vouches for, are as they were written."""

import re
from collections.abc import Iterator

from npi.model.acts import Entry, Revised, RevisionProposed
from npi.model.audit import Audit, Fault
from npi.model.diagnostics import Diagnostic, InputError
from npi.model.reviews import ReviewFrozen
from npi.services.context import Context
from npi.services.records import Records, open_records
from npi.store.ledger import proposed_document
from npi.store.programs import digest_of, revision_document
from npi.store.reviews import review_document

SHORTEST_HASH = 12


def audit(context: Context, program_id: str, known_hash: str | None = None) -> Audit:
    """Only a hash kept elsewhere, as in a review pack, can show that the whole chain was rewritten."""
    wanted = None if known_hash is None else _hash_prefix(known_hash)
    with context.store.reading() as session:
        records = open_records(context, session, program_id)
        entries, fault = records.entries, first_fault(records)
    sound = _before(fault, entries)
    matched = next((entry.number for entry in sound if wanted and entry.hash.startswith(wanted)), None)
    if wanted and not matched and not fault:
        fault = Fault(None, f"No entry has the hash {wanted}: the ledger was cut short or rewritten since")
    return Audit(len(entries), entries[-1].hash if entries else "", fault, matched)


def first_fault(records: Records, since: int = 1) -> Fault | None:
    """`since` is the first revision whose document is checked."""
    broken = records.ledger.fault
    sound = _before(broken, records.entries)
    faults = (fault for entry in sound for fault in _document_faults(records, entry, since))
    return next(faults, broken or _unvouched_revision(records))


def _before(fault: Fault | None, entries: list[Entry]) -> list[Entry]:
    return entries[: fault.entry - 1] if fault and fault.entry else entries


def _document_faults(records: Records, entry: Entry, since: int) -> Iterator[Fault]:
    act, session, program_id = entry.act, records.session, records.program_id
    if isinstance(act, Revised) and act.revision >= since:
        what, document = f"Revision {act.revision}", revision_document(session, program_id, act.revision)
    elif isinstance(act, RevisionProposed) and act.base >= since:
        what, document = "The proposed revision", proposed_document(session, program_id, entry.number)
    elif isinstance(act, ReviewFrozen) and since == 1:
        what, document = f"The pack of review {act.number}", review_document(session, program_id, act.number)
    else:
        return
    if document is None or digest_of(document) != act.digest:
        fate = "is missing" if document is None else "was altered"
        yield Fault(entry.number, f"{what}, stored by entry {entry.number}, {fate}")


def _unvouched_revision(records: Records) -> Fault | None:
    """A revision beyond the ledger's last shows that entries were cut off its end."""
    number, following = records.revised.revision + 1, len(records.entries) + 1
    if revision_document(records.session, records.program_id, number) is None:
        return None
    return Fault(
        following, f"Entry {following} is missing: revision {number} is stored, but no entry records it"
    )


def _hash_prefix(text: str) -> str:
    digits = "".join(text.split()).lower().rstrip(".…")  # as copied from a page, where it may wrap
    if not re.fullmatch(f"[0-9a-f]{{{SHORTEST_HASH},64}}", digits):
        remedy = f"Copy it from the review pack: at least its first {SHORTEST_HASH} digits."
        raise InputError(Diagnostic("bad-hash", "That is not a ledger hash", remedy))
    return digits
