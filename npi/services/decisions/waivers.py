"""Asking for a waiver. `requests` confirms, rejects and revokes it."""

import math
import re
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta

from npi.gating.selection.placement import Placement
from npi.gating.selection.roster import Roster
from npi.gating.verdicts.waivers import faults_in_scope
from npi.model.bugs.bug import WaivedBug
from npi.model.diagnostics import Diagnostic, InputError, Refused, suggest
from npi.model.evidence.hostlist import fold_hosts
from npi.model.evidence.unit_conversion import factor
from npi.model.formatting import truncated_list
from npi.model.ledger.events import Entry, WaiverRequested
from npi.model.program.criteria import Criterion, Verdict
from npi.model.program.faults import SHARE, Fault
from npi.services.decisions.permissions import ask_second_person, require_criterion_owner
from npi.services.state.context import Context
from npi.services.state.idempotency import repeat_of
from npi.services.state.transaction import ProgramTransaction, write_program
from npi.services.text_validation import required_text

_LIMIT = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?) *([^\d\s,.]\S*|)")


def request_waiver(
    context: Context,
    program_id: str,
    criterion_id: str,
    reason: str,
    until: date,
    nodes: str | None = None,
    limit: str | float | None = None,
    bugs: Sequence[str] = (),
) -> Entry:
    """For the present build. Without `nodes` or `bugs`, it covers all that is wrong now, up to `limit`."""
    with write_program(context, program_id) as tx:
        criterion, evaluator = tx.program.criterion(criterion_id), tx.evaluator()
        require_criterion_owner(tx, criterion, "ask for a waiver")
        verdict = evaluator.verdict(criterion)
        waived = _waived_bugs(tx, criterion, bugs, nodes)
        if nodes is None and not waived and verdict.state == "met":
            raise Refused(f'"{criterion.id}" is met, so there is nothing to waive. Name the nodes to excuse.')
        scope = _troubled(verdict) if nodes is None else _named(tx, criterion, verdict, nodes)
        faults = faults_in_scope(verdict, scope, whole=nodes is None and not bugs)
        placement = Placement.of(evaluator.fleet)
        named = {node for fault in faults for node in fault.nodes}
        request = WaiverRequested(
            criterion=criterion.id,
            definition=evaluator.definitions[criterion.id],
            group=criterion.group,
            nodes=fold_hosts(scope),
            unexplained=nodes is None and (verdict.unexplained or not scope),
            build=evaluator.builds.at(tx.moment, criterion.depends_on),
            expires=_expiry(tx, until),
            reason=required_text(reason),
            faults=faults,
            serials={node: unit.serial for node in sorted(named) if (unit := placement.unit_named(node))},
            limit=None if limit is None else _limit(limit, faults),
            bugs=waived,
        )
        in_force = (tx.entries[w.number - 1] for w in evaluator.waivers if w.state in ("requested", "live"))
        return repeat_of(tx, request, in_force) or ask_second_person(tx, request)


def _waived_bugs(
    tx: ProgramTransaction, criterion: Criterion, names: Sequence[str], nodes: str | None
) -> tuple[WaivedBug, ...]:
    """With no names, all that make it fail now. A name may be a list with commas."""
    if criterion.rule.kind != "open_bugs":
        if names:
            raise _bad_bugs(f'"{criterion.id}" does not count bugs', "Leave them out.")
        return ()
    if nodes is not None:
        raise _bad_bugs(f'"{criterion.id}" counts bugs, not nodes', "Name the bugs.")
    verdict = criterion.rule.verdict(tx.evaluator().inputs(criterion), criterion)
    listed, counted = tx.bugs.at(tx.moment), {bug.key: bug for bug in verdict.bugs}
    chosen = {} if names or not verdict.needs_rework else counted
    for name in (part for each in names for part in ([each] if listed.find(each) else each.split(","))):
        bug = listed.find(name) or listed.find(name.strip().removeprefix("bug:"))
        if bug is None or bug.key not in counted:
            remedy = suggest(name, (each.id for each in verdict.bugs), "Name one that it counts.")
            raise _bad_bugs(f'"{name.strip()}" is not an open bug that "{criterion.id}" counts', remedy)
        chosen[bug.key] = counted[bug.key]
    return tuple(WaivedBug(bug.id, bug.severity, bug.key, bug.opened) for _, bug in sorted(chosen.items()))


def _bad_bugs(message: str, remedy: str) -> InputError:
    return InputError(Diagnostic("bad-bugs", message, remedy))


def _troubled(verdict: Verdict) -> set[str]:
    return {node for fault in verdict.faults if fault.how != "cause" for node in fault.nodes}


def _named(tx: ProgramTransaction, criterion: Criterion, verdict: Verdict, nodes: str) -> set[str]:
    roster = tx.evaluator().roster(criterion)
    try:
        named = set(Roster(roster).hosts(required_text(nodes, "host list")))
    except ValueError as error:
        raise InputError(Diagnostic("bad-hostlist", str(error))) from None
    if roster and (strangers := sorted(named.difference(roster, _troubled(verdict)))):
        message = f'The roster of "{criterion.id}" does not hold {truncated_list(strangers)}'
        raise InputError(Diagnostic("not-on-roster", message, "Check the names."))
    return named


def _limit(written: str | float, faults: Sequence[Fault]) -> float:
    """In the unit of the faults' values. The unit may follow the number."""
    valued = [each for each in faults if each.value is not None]
    if not valued:
        raise _bad_limit("Nothing that is wrong has a value, so there is nothing to limit", "Leave it out.")
    example = f"Write it like {valued[0].amount(valued[0].value or 0).replace(',', '')}."
    found, unit = _LIMIT.fullmatch(str(written).strip()), valued[0].unit
    if found and unit == SHARE:
        scale = {"%": 0.01, "": 1.0}.get(found[2])
    else:
        scale = None if not found or (found[2] and not unit) else factor(found[2] or None, unit)
    if not found or scale is None or not math.isfinite(limit := float(f"{float(found[1]) * scale:.12g}")):
        raise _bad_limit(f'"{written}" is not a limit for this criterion', example)
    sides = {each.how for each in valued if each.is_within(limit)}
    if worse := [each for each in valued if not each.is_within(limit) and (each.how in sides or not sides)]:
        message = f"A limit of {worse[0].amount(limit)} would not cover what is wrong now ({worse[0].text})"
        raise _bad_limit(message, "Give a worse value, or leave it out.")
    return limit


def _bad_limit(message: str, remedy: str) -> InputError:
    return InputError(Diagnostic("bad-limit", message, remedy))


def _expiry(tx: ProgramTransaction, until: date) -> datetime:
    """A bare date lasts to the end of that day."""
    expiry = until if isinstance(until, datetime) else datetime.combine(until + timedelta(days=1), time())
    expiry = expiry if expiry.tzinfo else expiry.replace(tzinfo=tx.program.zone)
    if expiry <= tx.moment:
        raise InputError(
            Diagnostic("past-date", "The waiver would already have expired", "Give a later date.")
        )
    return expiry
