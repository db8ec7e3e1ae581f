"""What people say of a bug in npi. Its severity and status are the tracker's to give."""

from collections.abc import Iterator, Sequence
from datetime import date

from pydantic import Field

from npi.gating.rules.open_bugs import live_trackers
from npi.model.base import MAX_ID_LENGTH, Frozen, name_key
from npi.model.bugs.bug import EDITABLE, MAX_DAYS_TO_FIX, Bug
from npi.model.bugs.history import BugList
from npi.model.dates import Day
from npi.model.diagnostics import Diagnostic, InputError, NotFound, Refused
from npi.model.formatting import format_date, truncated_list
from npi.services.auth.permissions import require_any_owner, require_tpm
from npi.services.bugs.recording import BugsOutcome, Changed, notices, record_bugs
from npi.services.state.context import Context
from npi.services.state.transaction import ProgramTransaction, write_program
from npi.services.text_validation import not_past, required_text


class BugEdit(Frozen):
    """What it leaves out stays as it was. Null gives a field back to the bug's file or tracker."""

    fix_by: Day | None = None
    owner: str | None = Field(None, max_length=MAX_ID_LENGTH, pattern=r"^[^\x00-\x1f]*$")
    phase: str | None = None
    criterion: str | None = None


def edit_bug(context: Context, program_id: str, bug_id: str, edit: BugEdit, reason: str) -> BugsOutcome:
    """A bug's own owner may change all but its phase."""
    with write_program(context, program_id) as tx:
        return apply_bug_edit(tx, bug_id, edit, reason)


def apply_bug_edit(tx: ProgramTransaction, bug_id: str, edit: BugEdit, reason: str) -> BugsOutcome:
    listed, caller = tx.bugs.at(tx.moment), tx.context.caller
    held = listed.find(bug_id)
    if (
        not (held and caller.name and name_key(caller.name) == name_key(held.owner))
        or "phase" in edit.model_fields_set
    ):
        require_any_owner(caller, tx.program, "change a bug's phase, or someone else's bug")
    bug, reason = _open_bug(tx, listed, bug_id), required_text(reason)
    new = _edited(tx, bug, edit)._replace(note=reason)
    if new == bug:
        return BugsOutcome(0, f"{bug.id} is already so")
    return _record(
        tx, [(bug, new)], f"{bug.id} {', '.join(_differences(bug, new)) or 'has a new note'}", reason
    )


def settle_bugs(context: Context, program_id: str, bug_ids: Sequence[str], reason: str) -> BugsOutcome:
    """Closes bugs that no tracker lists any more. Signers are told, and a list that has them reopens them."""
    with write_program(context, program_id) as tx:
        require_tpm(context.caller, tx.program, "settle a bug")
        listed, reason = tx.bugs.at(tx.moment), required_text(reason)
        bugs = [each for name in bug_ids if not (each := _known(listed, name)).settled]
        trackers = live_trackers(tx.program, listed)
        for bug in bugs:
            if _open_bug(tx, listed, bug.id).origin in trackers and not bug.vanished:
                raise Refused(f"{bug.origin} still lists {bug.id}. Close it there, or ask for a waiver.")
        changes = [(bug, bug._replace(settled=True, note=reason)) for bug in dict.fromkeys(bugs)]
        if not changes:
            return BugsOutcome(0, "No bug is left to settle")
        return _record(tx, changes, f"{truncated_list([bug.id for _, bug in changes], 20)} settled", reason)


def _record(tx: ProgramTransaction, changes: Sequence[Changed], summary: str, reason: str) -> BugsOutcome:
    told = tuple(each.text for each in notices(tx, changes, tracker=False))
    return BugsOutcome(len(changes), summary, "", record_bugs(tx, changes, summary, reason).number, told)


def _known(listed: BugList, bug_id: str) -> Bug:
    if (bug := listed.find(bug_id)) is None:
        raise NotFound("bug", bug_id, (each.id for each in listed.bugs.values()))
    return bug


def _open_bug(tx: ProgramTransaction, listed: BugList, bug_id: str) -> Bug:
    if not (bug := _known(listed, bug_id)).is_open(tx.program.bugs.placing):
        raise Refused(f"{bug.id} is closed.")
    return bug


def _edited(tx: ProgramTransaction, bug: Bug, edit: BugEdit) -> Bug:
    said, values = dict(bug.edited), bug._asdict()
    for name in (each for each in EDITABLE if each in edit.model_fields_set):
        if (value := getattr(edit, name)) is not None:
            if (value := _checked(tx, name, value)) != values[name]:
                said.setdefault(name, str(values[name] or ""))
                values[name] = value
        elif name in said:
            text = said.pop(name)
            values[name] = (date.fromisoformat(text) if text else None) if name == "fix_by" else text
    return Bug(**{**values, "edited": tuple(sorted(said.items()))})


def _checked(tx: ProgramTransaction, name: str, value: str | date) -> str | date:
    if isinstance(value, date):
        if (value - tx.today).days > MAX_DAYS_TO_FIX:
            message = f"{format_date(value)} is over {MAX_DAYS_TO_FIX:,} days away"
            raise InputError(Diagnostic("bad-date", message, "Check the year."))
        return not_past(value, tx.today, "fix date")
    if not (text := value.strip()) or name == "owner":
        return text
    return (tx.program.phase(text) if name == "phase" else tx.program.criterion(text)).id


def _differences(was: Bug, bug: Bug) -> Iterator[str]:
    if bug.fix_by != was.fix_by:
        yield f"will be fixed by {format_date(bug.fix_by)}" if bug.fix_by else "has no fix date"
    if bug.owner != was.owner:
        yield f"belongs to {bug.owner or 'nobody'}"
    if bug.phase != was.phase:
        yield f"is due by {bug.phase or 'the next gate'}"
    if bug.criterion != was.criterion:
        yield f'fixes "{bug.criterion}"' if bug.criterion else "fixes no criterion"
