"""Asking for a waiver. `requests` confirms, rejects and revokes it."""

from datetime import date, datetime, time, timedelta

from npi.gating.counting.roster import Roster
from npi.model.acts import Entry, WaiverRequested
from npi.model.criteria import Criterion, Verdict
from npi.model.diagnostics import Diagnostic, InputError, Refused
from npi.model.hostlist import fold_hosts
from npi.model.wording import some
from npi.services.context import Context
from npi.services.records import Records, changing
from npi.services.repeats import repeat_of
from npi.services.statements import stated
from npi.services.stewardship import ask_second_person, require_steward


def request_waiver(
    context: Context, program_id: str, criterion_id: str, reason: str, until: date, nodes: str | None = None
) -> Entry:
    """For the present build. Without `nodes`, its scope is what is wrong now."""
    with changing(context, program_id) as records:
        criterion, judge = records.program.criterion(criterion_id), records.judge()
        require_steward(records, criterion, "ask for a waiver")
        verdict = judge.verdict(criterion)
        if nodes is None and verdict.state == "met":
            raise Refused(f'"{criterion.id}" is met, so there is nothing to waive. Name the nodes to excuse.')
        scope = _troubled(verdict) if nodes is None else _named(records, criterion, verdict, nodes)
        request = WaiverRequested(
            criterion=criterion.id,
            definition=judge.definitions[criterion.id],
            group=criterion.group,
            nodes=fold_hosts(scope),
            unexplained=nodes is None and (verdict.unexplained or not scope),
            build=judge.builds.at(records.moment, criterion.depends_on),
            expires=_expiry(records, until),
            reason=stated(reason),
        )
        in_force = (records.entries[w.number - 1] for w in judge.waivers if w.state in ("requested", "live"))
        return repeat_of(records, request, in_force) or ask_second_person(records, request)


def _troubled(verdict: Verdict) -> set[str]:
    return {*verdict.failing, *verdict.silent} - {""}


def _named(records: Records, criterion: Criterion, verdict: Verdict, nodes: str) -> set[str]:
    roster = records.program.roster(criterion)
    try:
        named = set(Roster(roster).hosts(stated(nodes, "host list")))
    except ValueError as error:
        raise InputError(Diagnostic("bad-hostlist", str(error))) from None
    if roster and (strangers := sorted(named.difference(roster, _troubled(verdict)))):
        message = f'The roster of "{criterion.id}" does not hold {some(strangers)}'
        raise InputError(Diagnostic("not-on-roster", message, "Check the names."))
    return named


def _expiry(records: Records, until: date) -> datetime:
    """A bare date lasts to the end of that day."""
    expiry = until if isinstance(until, datetime) else datetime.combine(until + timedelta(days=1), time())
    expiry = expiry if expiry.tzinfo else expiry.replace(tzinfo=records.program.zone)
    if expiry <= records.moment:
        raise InputError(
            Diagnostic("past-date", "The waiver would already have expired", "Give a later date.")
        )
    return expiry
