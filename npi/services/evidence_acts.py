"""Decisions about evidence: attesting, carrying it forward, and withdrawing a batch."""

from collections.abc import Mapping, Sequence
from datetime import timedelta

from npi.gating.requests import undecided_requests, withdrawn_batches
from npi.gating.verdicts import attesters
from npi.model.acts import Attested, CarriedForward, Entry, Revoked, WithdrawalRequested, acts_of, answers
from npi.model.builds import build_text
from npi.model.criteria import Criterion
from npi.model.diagnostics import NotFound, Refused
from npi.services.access import Forbidden, require_reporter, require_signer
from npi.services.context import Context
from npi.services.records import Records, changing
from npi.services.repeats import record_once
from npi.services.statements import optional, stated
from npi.services.stewardship import ask_second_person, require_steward
from npi.store.results import find_batch

_RETRY_WINDOW = timedelta(minutes=10)
"""After it, the same attestation is no retry: it renews the first."""


def attest(
    context: Context, program_id: str, criterion_id: str, link: str, reason: str = "", holds: bool = True
) -> Entry:
    with changing(context, program_id) as records:
        criterion = records.program.criterion(criterion_id)
        if criterion.rule.kind != "attested":
            raise Refused(
                f'"{criterion.id}" is judged on results, so nobody can attest it. Ask for a waiver.'
            )
        if context.caller.name not in (people := attesters(records.program, criterion)):
            raise Forbidden(f'Only {", ".join(people) or "a named person"} may attest "{criterion.id}".')
        word = Attested(
            criterion=criterion.id,
            definition=records.judge().definitions[criterion.id],
            group=criterion.group,
            link=stated(link, "link"),
            holds=holds,
            reason=optional(reason) if holds else stated(reason),
        )
        recent = (each for each in _last_like(records, word) if records.moment - each.time < _RETRY_WINDOW)
        return record_once(records, word, recent)


def _last_like(records: Records, act: Attested | CarriedForward) -> list[Entry]:
    """The criterion's last act of that kind, unless it was revoked."""
    alike = [entry for entry, each in acts_of(records.entries, type(act)) if each.criterion == act.criterion]
    return [entry for entry in alike[-1:] if entry.number not in answers(records.entries, Revoked)]


def carry_forward(
    context: Context, program_id: str, criterion_id: str, reason: str, earlier: str | None = None
) -> Entry:
    """Lets the results of an earlier build, by default the last, count for the present one."""
    with changing(context, program_id) as records:
        criterion, judge = records.program.criterion(criterion_id), records.judge()
        _require_carrier(records, criterion)
        if not (builds := judge.builds.before(records.moment, criterion.depends_on)):
            raise Refused(f'The build under "{criterion.id}" has not changed, so there is nothing to carry.')
        carried = CarriedForward(
            criterion=criterion.id,
            definition=judge.definitions[criterion.id],
            group=criterion.group,
            earlier=builds[0] if earlier is None else _named_build(earlier, builds),
            build=judge.builds.at(records.moment, criterion.depends_on),
            reason=stated(reason),
        )
        return record_once(records, carried, _last_like(records, carried))


def _require_carrier(records: Records, criterion: Criterion) -> None:
    action = "carry its evidence forward"
    if criterion.group:
        require_signer(records.context.caller, records.program.group(criterion.group), action)
    else:
        require_steward(records, criterion, action)


def _named_build(name: str, builds: Sequence[Mapping[str, str]]) -> dict[str, str]:
    """As `firmware=1.2,hardware=DVT1`, or bare versions; the newest that fits."""
    parts = {part.strip() for part in name.split(",")}
    for build in builds:
        if parts <= {*build.values(), *(f"{component}={version}" for component, version in build.items())}:
            return dict(build)
    raise NotFound("earlier build", name, map(build_text, builds))


def request_withdrawal(context: Context, program_id: str, batch: int, reason: str) -> Entry:
    with changing(context, program_id) as records:
        if context.caller.name is None:
            raise Forbidden("A withdrawal needs two named people. Name the first with --as.")
        require_reporter(context.caller, records.program)
        in_range = 0 < batch <= records.marks.evidence  # a huge number would overflow in the database
        found = find_batch(records.session, records.program_id, batch) if in_range else None
        if found is None:
            raise NotFound("batch", str(batch), ())
        if batch in withdrawn_batches(records.entries):
            raise Refused(f"Batch {batch} has already been withdrawn.")
        for request in undecided_requests(records.entries):
            if isinstance(request.act, WithdrawalRequested) and request.act.batch == batch:
                raise Refused(f"Entry {request.number} already asks for that, and waits for a second person.")
        return ask_second_person(
            records, WithdrawalRequested(batch=batch, origin=found.origin, reason=stated(reason))
        )
