"""Who has not updated their work, and asking them by mail."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from npi.model.base import name_key
from npi.model.diagnostics import NotFound
from npi.model.ledger.week import UpdatesRequested
from npi.model.notifications import Access, Message
from npi.model.plan.task_changes import changed_tasks
from npi.readiness.updates import days_asked, updates_of
from npi.readiness.work import WEEK, WorkItem
from npi.reports.text.work import request_text
from npi.services.auth.permissions import require_tpm
from npi.services.notifications.recipients import Mailed, address_of, mail_channels
from npi.services.state.context import Context
from npi.services.state.snapshots import ProgramSnapshot, current_snapshot
from npi.services.state.transaction import ProgramTransaction, read_program, write_program
from npi.services.week.work import axes_of, own_rows, work_by_person
from npi.store.identity import find_account
from npi.store.outbox import add_messages


@dataclass(frozen=True)
class Owner:
    name: str
    access: Access
    items: Sequence[WorkItem]
    not_updated: Sequence[WorkItem]
    """Those that are under way, and of which nothing has been said or changed for a week."""
    axes: Sequence[str]
    """The titles of their axes that have had no colour for a week."""
    asked: date | None


def list_owners(context: Context, program_id: str, now: ProgramSnapshot | None = None) -> list[Owner]:
    """Everyone who has something to answer for. Those with the most that is not updated come first."""
    now = now or current_snapshot(context, program_id)
    shared = work_by_person(context, now)
    with read_program(context, program_id, now.watermark) as tx:
        return now.cached(
            "owners", lambda: _owners(tx, now, shared), depends_on=("schedule", "evidence", "ledger")
        )


def _owners(tx: ProgramTransaction, now: ProgramSnapshot, shared: dict[str, list[WorkItem]]) -> list[Owner]:
    program, week_ago, audience = tx.program, tx.today - WEEK, tx.audience
    asked, edited = days_asked(program, tx.entries), _edited_in_the_week(tx)
    uncoloured = [
        each.axis
        for each in axes_of(now)
        if not each.report or each.report.time.astimezone(program.zone).date() <= week_ago
    ]

    def not_updated(item: WorkItem) -> bool:
        days = item.changed, item.update and item.update.time.astimezone(program.zone).date()
        untouched = edited is not None and (item.kind, item.id) not in edited
        return item.begun and untouched and all(day <= week_ago for day in days if day)

    people: dict[str, tuple[str, Access]] = {
        key: (account.name if (account := find_account(tx.session, name)) else name, "bugs")
        for key, bugs in tx.bugs_by_owner.items()
        for name in [bugs[0].owner]
    }
    people |= {name_key(name): (name, "program") for name in sorted(audience.people)}
    people |= {name_key(name): (name, "deliveries") for name in program.suppliers}
    found, updates = [], updates_of(program, tx.entries)
    for key, (name, access) in people.items():
        items = shared.get(key, []) if access == "program" else own_rows(tx, name, access, updates)
        axes = [axis.title for axis in uncoloured if name in axis.owners]
        if items or axes:
            found.append(Owner(name, access, items, list(filter(not_updated, items)), axes, asked.get(key)))
    return sorted(found, key=lambda owner: (-len(owner.not_updated), owner.name))


def _edited_in_the_week(tx: ProgramTransaction) -> set[tuple[str, str]] | None:
    """The tasks, by kind of work and id. None in a program's first week."""
    if tx.entries[0].time > tx.moment - WEEK:
        return None
    then = tx.at(tx.watermark)
    then.rewind(tx.moment - WEEK)
    changed = (task for was, task in changed_tasks(then.program.tasks, tx.program.tasks) if was != task)
    return {("delivery" if task.kind == "delivery" else "task", task.id) for task in changed}


def request_updates(context: Context, program_id: str, people: Sequence[str] | None = None) -> Mailed:
    """Each gets one mail with their own list, at most once a day. By default, all who have anything."""
    with read_program(context, program_id) as tx:
        require_tpm(context.caller, tx.program, "ask for updates")
    channels, owners = mail_channels(context), {each.name: each for each in list_owners(context, program_id)}
    for name in (name for name in people or () if name not in owners):
        raise NotFound("person with work to answer for called", name, owners)
    with write_program(context, program_id, verify=False) as tx:
        require_tpm(context.caller, tx.program, "ask for updates")
        asked, outcome = days_asked(tx.program, tx.entries), Mailed()
        for owner in map(owners.__getitem__, owners if people is None else dict.fromkeys(people)):
            if asked.get(name_key(owner.name)) == tx.today:
                outcome.already.append(owner.name)
            elif not address_of(tx, channels, owner.name, owner.access):
                outcome.unreachable.append(owner.name)
            else:
                add_messages(
                    tx.session, program_id, _request(tx, owner), [("mail", owner.name)], context.clock()
                )
                outcome.queued.append(owner.name)
        if outcome.queued:
            tx.record(UpdatesRequested(people=tuple(outcome.queued)))
        return outcome


def _request(tx: ProgramTransaction, owner: Owner) -> Message:
    """Someone with no role learns the program's id, and neither its name nor its people."""
    tpm = tx.context.caller.name if owner.access == "program" else None
    return Message(
        subject=f"[{tx.program.title if tpm else tx.program_id}] Your update, please",
        text=request_text(tpm or "The program's TPM", owner.items, owner.axes, tx.today),
        page="my-work",
        access=owner.access,
        author=tpm,
    )
