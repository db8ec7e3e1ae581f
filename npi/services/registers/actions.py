"""Raising, changing and closing actions. Each is an entry of the ledger."""

from collections.abc import Mapping
from datetime import date
from typing import Any

from npi.gating.gates.actions import Action, actions_of
from npi.gating.gates.reviews import find_review
from npi.model.base import MAX_ID_LENGTH
from npi.model.diagnostics import Diagnostic, InputError, NotFound, Refused
from npi.model.ledger.events import Entry
from npi.model.registers.actions import MAX_ACTIONS, ActionChanged, ActionRaised, ActionTerms
from npi.services.auth.permissions import require_tpm, require_tpm_or
from npi.services.state.context import Context
from npi.services.state.transaction import ProgramTransaction, read_program, write_program
from npi.services.text_validation import not_past, optional_text, required_text


def list_actions(context: Context, program_id: str, as_of: date | None = None) -> tuple[list[Action], date]:
    """Open and closed, in order of number; and the day against which they are overdue."""
    with read_program(context, program_id, as_of) as tx:
        return actions_of(tx.entries), tx.today


def raise_action(
    context: Context, program_id: str, text: str, owner: str, due: date, review: int | str = ""
) -> Entry:
    """`review` is a frozen review's number, or a meeting's name. The same open action is not added twice."""
    with write_program(context, program_id) as tx:
        require_tpm(context.caller, tx.program, "raise an action")
        given = {"text": text, "owner": owner, "due": due, "review": review}
        terms, known = ActionTerms(**_checked(tx, given)), actions_of(tx.entries)
        if same := next((each for each in known if each.terms == terms), None):
            return same.raised
        return tx.record(ActionRaised(action=next_number(len(known)), terms=terms))


def change_action(
    context: Context,
    program_id: str,
    number: int,
    reason: str = "",
    *,
    text: str | None = None,
    owner: str | None = None,
    due: date | None = None,
    open: bool | None = None,
) -> Entry:
    """What is None stays. With a `reason` alone, it records a note. Closing or reopening needs a reason."""
    with write_program(context, program_id) as tx:
        return apply_action_change(
            tx, number, reason, {"text": text, "owner": owner, "due": due, "open": open}
        )


def apply_action_change(tx: ProgramTransaction, number: int, reason: str, given: Mapping[str, Any]) -> Entry:
    known = {str(each.number): each for each in actions_of(tx.entries)}
    if (action := known.get(str(number))) is None:
        raise NotFound("action", str(number), known)
    was = action.terms
    require_tpm_or(tx.context.caller, tx.program, was.owner, f"change action {number}")
    changes = {key: value for key, value in given.items() if value not in (None, getattr(was, key))}
    if changes.keys() & {"text", "owner"}:  # an owner may see the program
        require_tpm(tx.context.caller, tx.program, "reword an action or give it another owner")
    reason = required_text(reason, "sentence") if "open" in changes else optional_text(reason)
    if not changes and (not reason or reason == action.note):
        return action.latest
    if not was.open and "open" not in changes:
        raise Refused(f"Action {number} is closed. A change must reopen it.")
    terms = was.model_copy(update=_checked(tx, changes))
    return tx.record(ActionChanged(action=number, was=was, terms=terms, reason=reason))


def close_action(context: Context, program_id: str, number: int, reason: str) -> Entry:
    return change_action(context, program_id, number, required_text(reason, "sentence"), open=False)


def next_number(count: int) -> int:
    if count >= MAX_ACTIONS:
        message = f"A program holds at most {MAX_ACTIONS:,} actions"
        raise InputError(Diagnostic("too-large", message, "Keep routine work in the plan or the tracker."))
    return count + 1


def _checked(tx: ProgramTransaction, given: Mapping[str, Any]) -> dict[str, Any]:
    checks = {
        "text": lambda text: required_text(text, "action's text"),
        "owner": lambda owner: _name(required_text(owner, "owner"), "owner"),
        "due": lambda due: not_past(due, tx.today, "due date"),
        "review": lambda review: _review(tx, review),
        "open": bool,
    }
    return {key: checks[key](value) for key, value in given.items()}


def _review(tx: ProgramTransaction, review: int | str) -> str:
    if isinstance(review, int):
        return f"Review {find_review(tx.entries, review).terms.number}"
    return _name(optional_text(review, "review"), "review")


def _name(text: str, what: str) -> str:
    if len(text) > MAX_ID_LENGTH or not text.isprintable():
        message = f"The {what} is over {MAX_ID_LENGTH} characters, or not on one line"
        raise InputError(Diagnostic("bad-value", message, "Shorten it."))
    return text
