"""Decisions about evidence: attesting, carrying it forward, and withdrawing a batch."""

from collections.abc import Mapping, Sequence
from datetime import timedelta

from npi.gating.rules import attested
from npi.gating.signoff.requests import undecided_requests, withdrawn_batches
from npi.model.diagnostics import NotFound, Refused
from npi.model.ledger.events import (
    Attested,
    CarriedForward,
    Entry,
    Revoked,
    WithdrawalRequested,
    answers,
    events_of,
)
from npi.model.program.builds import build_text
from npi.model.program.criteria import Criterion
from npi.services.auth.permissions import Forbidden, require_signer, require_uploader
from npi.services.decisions.permissions import ask_second_person, require_criterion_owner
from npi.services.state.context import Context
from npi.services.state.idempotency import record_once
from npi.services.state.transaction import ProgramTransaction, write_program
from npi.services.text_validation import optional_text, required_text
from npi.store.results import find_batch
from npi.store.results.repeats import other_holders

_RETRY_WINDOW = timedelta(minutes=10)
"""After it, the same attestation is no retry: it renews the first."""


def attest(
    context: Context, program_id: str, criterion_id: str, link: str, reason: str = "", holds: bool = True
) -> Entry:
    with write_program(context, program_id) as tx:
        criterion = tx.program.criterion(criterion_id)
        if not isinstance(criterion.rule, attested.Attested):
            raise Refused(
                f'"{criterion.id}" is judged on results, so nobody can attest it. Ask for a waiver.'
            )
        if context.caller.name not in (people := criterion.rule.attesters(tx.program, criterion)):
            raise Forbidden(f'Only {", ".join(people) or "a named person"} may attest "{criterion.id}".')
        word = Attested(
            criterion=criterion.id,
            definition=tx.evaluator().definitions[criterion.id],
            group=criterion.group,
            link=required_text(link, "link"),
            holds=holds,
            reason=optional_text(reason) if holds else required_text(reason),
        )
        recent = (each for each in _last_like(tx, word) if tx.moment - each.time < _RETRY_WINDOW)
        return record_once(tx, word, recent)


def _last_like(tx: ProgramTransaction, event: Attested | CarriedForward) -> list[Entry]:
    """The criterion's last act of that kind, unless it was revoked."""
    alike = [entry for entry, each in events_of(tx.entries, type(event)) if each.criterion == event.criterion]
    return [entry for entry in alike[-1:] if entry.number not in answers(tx.entries, Revoked)]


def carry_forward(
    context: Context, program_id: str, criterion_id: str, reason: str, earlier: str | None = None
) -> Entry:
    """Lets the results of an earlier build, by default the last, count for the present one."""
    with write_program(context, program_id) as tx:
        criterion, evaluator = tx.program.criterion(criterion_id), tx.evaluator()
        _require_carrier(tx, criterion)
        if not (builds := evaluator.builds.before(tx.moment, criterion.depends_on)):
            raise Refused(f'The build under "{criterion.id}" has not changed, so there is nothing to carry.')
        carried = CarriedForward(
            criterion=criterion.id,
            definition=evaluator.definitions[criterion.id],
            group=criterion.group,
            earlier=builds[0] if earlier is None else _named_build(earlier, builds),
            build=evaluator.builds.at(tx.moment, criterion.depends_on),
            reason=required_text(reason),
        )
        return record_once(tx, carried, _last_like(tx, carried))


def _require_carrier(tx: ProgramTransaction, criterion: Criterion) -> None:
    action = "carry its evidence forward"
    if criterion.group:
        require_signer(tx.context.caller, tx.program.group(criterion.group), action)
    else:
        require_criterion_owner(tx, criterion, action)


def _named_build(name: str, builds: Sequence[Mapping[str, str]]) -> dict[str, str]:
    """As `firmware=1.2,hardware=DVT1`, or bare versions; the newest that fits."""
    parts = {part.strip() for part in name.split(",")}
    for build in builds:
        if parts <= {*build.values(), *(f"{component}={version}" for component, version in build.items())}:
            return dict(build)
    raise NotFound("earlier build", name, map(build_text, builds))


def request_withdrawal(context: Context, program_id: str, batch: int, reason: str) -> Entry:
    with write_program(context, program_id) as tx:
        if context.caller.name is None:
            raise Forbidden("A withdrawal needs two named people. Name the first with --as.")
        require_uploader(context.caller, tx.program)
        in_range = 0 < batch <= tx.watermark.evidence  # a huge number would overflow in the database
        found = find_batch(tx.session, tx.program_id, batch) if in_range else None
        if found is None:
            raise NotFound("batch", str(batch), ())
        if batch in withdrawn_batches(tx.entries):
            raise Refused(f"Batch {batch} has already been withdrawn.")
        for request in undecided_requests(tx.entries):
            if isinstance(request.event, WithdrawalRequested) and request.event.batch == batch:
                raise Refused(f"Entry {request.number} already asks for that, and waits for a second person.")
        others = other_holders(tx.session, tx.program_id, batch, withdrawn_batches(tx.entries))
        return ask_second_person(
            tx,
            WithdrawalRequested(
                batch=batch, origin=found.origin, also_in=tuple(others), reason=required_text(reason)
            ),
        )
