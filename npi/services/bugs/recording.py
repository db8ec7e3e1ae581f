"""Recording changed bugs in the ledger, with what signers must hear of them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from npi.gating.bugs.easing import easing
from npi.gating.bugs.scope import BugScope
from npi.gating.gates.gates import exits_of
from npi.gating.rules.open_bugs import OpenBugs
from npi.model.bugs.bug import Bug
from npi.model.bugs.words import Placing
from npi.model.diagnostics import Diagnostic
from npi.model.formatting import pluralize, truncated_list
from npi.model.ledger.changes import Change
from npi.model.ledger.events import BugsChanged, Entry
from npi.services.state.transaction import ProgramTransaction
from npi.store.bugs import add_bugs, bugs_document
from npi.store.revisions import digest_of

Changed = tuple[Bug | None, Bug]
"""A bug as it was, unless it is new, and as it is."""
_MAX_NAMED = 20


@dataclass(frozen=True)
class BugsOutcome:
    changed: int
    summary: str
    origin: str = ""
    entry: int | None = None
    """None if nothing was added to the ledger."""
    notices: tuple[str, ...] = ()
    """What the next review will list."""
    diagnostics: tuple[Diagnostic, ...] = ()

    @property
    def sentence(self) -> str:
        told = f" Signers will be told: {'; '.join(self.notices)}." if self.notices else ""
        return f"{self.origin}{self.origin and ': '}{self.summary}.{told}"


def dated(tx: ProgramTransaction, changes: Sequence[Changed]) -> list[Changed]:
    """Notes which have opened or got a new date. The ledger's length tells one opening from the next."""
    placing, today, found = tx.program.bugs.placing, tx.today, list[Changed]()
    for was, bug in changes:
        if bug.is_open(placing) and not (was and was.is_open(placing)):
            bug = bug._replace(opened=len(tx.entries) + 1, dated=today)
        elif was and was.fix_by != bug.fix_by:
            bug = bug._replace(dated=today)
        found.append((was, bug))
    return found


def record_bugs(
    tx: ProgramTransaction,
    changes: Sequence[Changed],
    summary: str,
    reason: str,
    origin: str = "",
    tracker: bool = False,
) -> Entry:
    document = bugs_document(bug for _, bug in dated(tx, changes))
    event = BugsChanged(
        digest=digest_of(document),
        rows=len(changes),
        summary=summary,
        origin=origin,
        tracker=tracker,
        changes=notices(tx, changes, tracker),
        reason=reason,
    )
    entry = tx.record(event)
    add_bugs(tx.session, tx.program_id, entry.number, document)
    return entry


def notices(tx: ProgramTransaction, changes: Sequence[Changed], tracker: bool) -> tuple[Change, ...]:
    """A file can say anything, so the blocking bugs that one closes are listed too."""
    scopes, placing = list(_open_scopes(tx)), tx.program.bugs.placing
    known = [(was, bug) for was, bug in changes if was and any(scope.counts(was) for scope in scopes)]
    texts = (next(filter(None, (easing(scope, was, bug) for scope in scopes)), "") for was, bug in known)
    found = []
    if eased := list(filter(None, texts)):
        found.append(Change(kind="bar", text=truncated_list(eased, _MAX_NAMED), loosens=True))
    if not tracker and (closed := [bug.id for _, bug in known if not (bug.is_open(placing) or bug.settled)]):
        count = pluralize(len(closed), "blocking bug")
        text = f"closed {count} by file: {truncated_list(closed, _MAX_NAMED)}"
        found.append(Change(kind="evidence", text=text))
    return tuple(found)


def _open_scopes(tx: ProgramTransaction) -> Iterator[BugScope]:
    exits = exits_of(tx.program, tx.entries)
    for criterion in tx.program.criteria:
        if isinstance(criterion.rule, OpenBugs) and criterion.phase not in exits:
            yield criterion.rule.scope(tx.program, criterion, tx.bugs, tx.moment)


def summary_of(changes: Sequence[Changed], placing: Placing) -> str:
    kinds: dict[str, list[str]] = defaultdict(list)
    for was, bug in changes:
        kinds[_kind(was, bug, placing)].append(bug.id)
    clauses = (
        f"{pluralize(len(ids), 'bug')} {kind} ({truncated_list(ids, 3)})" for kind, ids in kinds.items()
    )
    return "; ".join(clauses) or "no bug has changed"


def _kind(was: Bug | None, bug: Bug, placing: Placing) -> str:
    if was is None:
        return "new and open" if bug.is_open(placing) else "new and closed"
    if was.is_open(placing) != bug.is_open(placing):
        return "reopened" if bug.is_open(placing) else "closed"
    if bug.vanished:
        return "vanished, and still open"
    return "moved to a new id" if bug.id != was.id else "changed"
