"""Taking a list of bugs from a file or a tracker."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import timedelta

from npi.gating.bugs.scope import ids_by_spelling, unplaced_text
from npi.gating.rules.open_bugs import OpenBugs, live_trackers
from npi.model.bugs.bug import MAX_BUGS, Bug
from npi.model.bugs.history import BugChange
from npi.model.bugs.words import word_key
from npi.model.diagnostics import Diagnostic, InputError
from npi.model.formatting import pluralize, truncated_list
from npi.model.plan.duration import as_timedelta
from npi.model.program.program import Program
from npi.services.bugs.merging import Merge, origin_of_file
from npi.services.bugs.recording import BugsOutcome, notices, record_bugs, summary_of
from npi.services.state.bug_cache import MAX_RENEWAL
from npi.services.state.transaction import ProgramTransaction
from npi.store.bugs import put_renewal


def take_bugs(
    tx: ProgramTransaction,
    origin: str,
    bugs: Sequence[Bug],
    *,
    tracker: bool = False,
    complete: bool = True,
    reason: str = "",
    preview: bool = False,
) -> BugsOutcome:
    """The caller checks the role. For a tracker, `origin` is the source's id.

    If the list is `complete`, the origin's open bugs that it lacks have vanished, and stay open. Otherwise
    it holds all that changed since the last one. Either renews `max_age`, so pass only a list that was
    read to its end.
    """
    program, listed = tx.program, tx.bugs.at(tx.moment)
    _check_size(len(bugs))
    merge = Merge(listed, origin, live_trackers(program, listed), program.bugs.placing)
    merge.take(bugs, complete)
    changes, last, entry = merge.changes, listed.origins.get(origin), None
    _check_size(len(listed.bugs) + sum(was is None for was, _ in changes))
    summary, told = summary_of(changes, program.bugs.placing), notices(tx, changes, tracker)
    if not preview and (changes or last is None or last.tracker != tracker or not _renewed(tx, last)):
        entry = record_bugs(tx, changes, summary, reason, origin, tracker).number
    warnings = (*_unplaced(program, bugs), *_unknown_names(program, bugs), *_clashes(merge))
    return BugsOutcome(len(changes), summary, origin, entry, tuple(each.text for each in told), warnings)


def take_file_bugs(
    tx: ProgramTransaction,
    name: str,
    bugs: Sequence[Bug],
    reason: str = "",
    *,
    named: bool = False,
    complete: bool = True,
    preview: bool = False,
) -> BugsOutcome:
    """`name` is the file's, or the origin that a person `named`. A file never counts as a source's sync."""
    listed = tx.bugs.at(tx.moment)
    if name in {each.id for each in tx.program.sources}:
        name = f"{name} (file)"
    origin = name if named else origin_of_file(listed, name, bugs, tx.program.bugs.placing)
    return take_bugs(tx, origin, bugs, complete=complete, reason=reason, preview=preview)


def _renewed(tx: ProgramTransaction, last: BugChange) -> bool:
    """False if it needs an entry: once a day, and whenever a criterion had gone stale."""
    rules = (each.rule for each in tx.program.criteria if isinstance(each.rule, OpenBugs))
    shortest = min((as_timedelta(rule.max_age) for rule in rules if rule.max_age), default=timedelta.max)
    if tx.moment - last.time > MAX_RENEWAL or tx.moment - tx.bugs.checked(last) > shortest:
        return False
    put_renewal(tx.session, tx.program_id, last.number, tx.moment)
    return True


def _check_size(count: int) -> None:
    if count > MAX_BUGS:
        message = f"The program would hold {count:,} bugs, and the limit is {MAX_BUGS:,}"
        raise InputError(Diagnostic("too-large", message, "Leave out those that were closed long ago."))


def _warning(code: str, message: str, remedy: str) -> Diagnostic:
    return Diagnostic(code, message, remedy, severity="warning")


def _unplaced(program: Program, bugs: Sequence[Bug]) -> Iterator[Diagnostic]:
    kinds = Counter((bug.severity, bug.status, bug.done) for bug in bugs)
    found: Counter[str] = Counter()
    for (severity, status, done), count in kinds.items():
        bug = Bug("", severity=severity[:100], status=status[:100], done=done)
        if bug.is_open(program.bugs.placing) and (text := unplaced_text(program, bug)):
            found[text] += count
    if found:
        named = [f"{pluralize(count, 'bug')} with {text}" for text, count in found.most_common()]
        message = f"What cannot be placed blocks: {truncated_list(named, 10)}"
        yield _warning("unplaced", message, "Map it under `bugs` in the program file.")


def _unknown_names(program: Program, bugs: Sequence[Bug]) -> Iterator[Diagnostic]:
    fields = (
        ("phase", program.phases, "Those bugs are due by the next gate."),
        ("axis", program.axes, "Those bugs have no axis."),
        ("group", program.product_groups, "Those bugs count for every group."),
        ("criterion", program.criteria, "Those bugs fix no failure."),
    )
    still_open = [bug for bug in bugs if bug.is_open(program.bugs.placing)]
    for field, items, effect in fields:
        known, given = ids_by_spelling(items), {getattr(bug, field) for bug in still_open} - {""}
        unknown = (name for name in given if word_key(name.removeprefix(f"{field}:")) not in known)
        if names := sorted(f'"{name[:100]}"' for name in unknown):
            yield _warning(f"unknown-{field}", f"The program has no {field} {truncated_list(names)}", effect)


def _clashes(merge: Merge) -> Iterator[Diagnostic]:
    if merge.kept:
        names = truncated_list([f"{bug.id} ({bug.origin})" for bug in merge.kept])
        yield _warning(
            "tracked", f"A tracker lists these, and its word stands: {names}", "Change them there."
        )
    if merge.renamed:
        message = f"Other bugs have the same ids, so these are called {truncated_list(merge.renamed)}"
        yield _warning("same-id", message, "If they are the same bugs, import under the same origin.")
