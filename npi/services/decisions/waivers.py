"""Asking for a waiver. `requests` confirms, rejects and revokes it."""

from datetime import date, datetime, time, timedelta

from npi.gating.selection.roster import Roster
from npi.model.diagnostics import Diagnostic, InputError, Refused
from npi.model.evidence.hostlist import fold_hosts
from npi.model.formatting import truncated_list
from npi.model.ledger.events import Entry, WaiverRequested
from npi.model.program.criteria import Criterion, Verdict
from npi.services.decisions.permissions import ask_second_person, require_criterion_owner
from npi.services.state.context import Context
from npi.services.state.idempotency import repeat_of
from npi.services.state.transaction import ProgramTransaction, write_program
from npi.services.text_validation import required_text


def request_waiver(
    context: Context, program_id: str, criterion_id: str, reason: str, until: date, nodes: str | None = None
) -> Entry:
    """For the present build. Without `nodes`, its scope is what is wrong now."""
    with write_program(context, program_id) as tx:
        criterion, evaluator = tx.program.criterion(criterion_id), tx.evaluator()
        require_criterion_owner(tx, criterion, "ask for a waiver")
        verdict = evaluator.verdict(criterion)
        if nodes is None and verdict.state == "met":
            raise Refused(f'"{criterion.id}" is met, so there is nothing to waive. Name the nodes to excuse.')
        scope = _troubled(verdict) if nodes is None else _named(tx, criterion, verdict, nodes)
        request = WaiverRequested(
            criterion=criterion.id,
            definition=evaluator.definitions[criterion.id],
            group=criterion.group,
            nodes=fold_hosts(scope),
            unexplained=nodes is None and (verdict.unexplained or not scope),
            build=evaluator.builds.at(tx.moment, criterion.depends_on),
            expires=_expiry(tx, until),
            reason=required_text(reason),
        )
        in_force = (tx.entries[w.number - 1] for w in evaluator.waivers if w.state in ("requested", "live"))
        return repeat_of(tx, request, in_force) or ask_second_person(tx, request)


def _troubled(verdict: Verdict) -> set[str]:
    return {*verdict.failing, *verdict.silent} - {""}


def _named(tx: ProgramTransaction, criterion: Criterion, verdict: Verdict, nodes: str) -> set[str]:
    roster = tx.program.roster(criterion)
    try:
        named = set(Roster(roster).hosts(required_text(nodes, "host list")))
    except ValueError as error:
        raise InputError(Diagnostic("bad-hostlist", str(error))) from None
    if roster and (strangers := sorted(named.difference(roster, _troubled(verdict)))):
        message = f'The roster of "{criterion.id}" does not hold {truncated_list(strangers)}'
        raise InputError(Diagnostic("not-on-roster", message, "Check the names."))
    return named


def _expiry(tx: ProgramTransaction, until: date) -> datetime:
    """A bare date lasts to the end of that day."""
    expiry = until if isinstance(until, datetime) else datetime.combine(until + timedelta(days=1), time())
    expiry = expiry if expiry.tzinfo else expiry.replace(tzinfo=tx.program.zone)
    if expiry <= tx.moment:
        raise InputError(
            Diagnostic("past-date", "The waiver would already have expired", "Give a later date.")
        )
    return expiry
