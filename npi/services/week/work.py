"""What waits for one person, in each program."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, tzinfo

from npi.gating.gates.inbox import Todo
from npi.model.base import name_key
from npi.model.diagnostics import NpiError
from npi.model.nodes.bug import BugNode
from npi.model.notifications import Access
from npi.model.program.program import Axis
from npi.readiness.deliveries import suppliers_rows
from npi.readiness.updates import AxisReport, Update, axis_reports, days_asked, updates_of
from npi.readiness.work import WEEK, WorkItem, bug_item, delivery_item, open_work, to_answer
from npi.reports.text.work import axis_states
from npi.services.bugs.views import list_bugs
from npi.services.decisions.inbox import groups_of, waiting_for
from npi.services.state.access import open_without_role
from npi.services.state.context import Context
from npi.services.state.snapshots import ProgramSnapshot, current_snapshot
from npi.services.state.transaction import ProgramTransaction, visible_programs
from npi.store.programs import program_ids


@dataclass(frozen=True)
class OwnAxis:
    axis: Axis
    state: str
    computed: str
    report: AxisReport | None


@dataclass(frozen=True)
class WorkList:
    """One person's, in one program."""

    program_id: str
    title: str
    zone: tzinfo
    today: date
    access: Access
    items: Sequence[WorkItem] = ()
    todos: Sequence[Todo] = ()
    """Decisions, and overdue reworks and vetoes. Each has a page of its own."""
    axes: Sequence[OwnAxis] = ()
    asked: date | None = None
    """When a TPM last asked for their update."""
    fault: str = ""
    """Why the program could not be read."""

    def day_of(self, update: Update | None) -> date | None:
        return update.time.astimezone(self.zone).date() if update else None

    @property
    def awaits_update(self) -> bool:
        """They were asked within the week, and have not answered for everything since."""
        asked = self.asked
        if asked is None or asked <= self.today - WEEK:
            return False
        return any((self.day_of(item.update) or date.min) < asked for item in self.items)


def my_work(context: Context) -> list[WorkList]:
    """A program that cannot be read hides no other."""
    found = []
    for program in visible_programs(context):
        try:
            found.append(work_in(context, program.id))
        except NpiError as error:
            today = context.clock().astimezone(program.zone).date()
            found.append(
                WorkList(program.id, program.title, program.zone, today, "program", fault=str(error))
            )
    return [*found, *work_without_role(context)]


def work_in(context: Context, program_id: str, now: ProgramSnapshot | None = None) -> WorkList:
    now = now or current_snapshot(context, program_id)
    program, person = now.assessment.program, context.caller.name or ""
    items = work_by_person(context, now).get(name_key(person), [])
    todos = [todo for todo in waiting_for(context, program.id, now) if not _is_an_item(context, now, todo)]
    axes = [each for each in axes_of(now) if person in each.axis.owners]
    asked = days_asked(program, now.entries).get(name_key(person))
    return WorkList(program.id, program.title, program.zone, now.today, "program", items, todos, axes, asked)


def _is_an_item(context: Context, now: ProgramSnapshot, todo: Todo) -> bool:
    """A condition is an item for its owner, and a decision for those who may close it."""
    if todo.kind == "condition" and todo.phase:
        return todo.group not in groups_of(context, now.assessment.program.id, todo.phase, now)
    if todo.kind != "overdue":
        return False
    node = todo.node and now.assessment.schedule.task(todo.node)
    return not node or node.is_task or isinstance(node, BugNode)


def work_by_person(context: Context, now: ProgramSnapshot) -> dict[str, list[WorkItem]]:
    """By `name_key`, since a tracker may spell a name otherwise than its account does."""
    program_id = now.assessment.program.id

    def gather() -> dict[str, list[WorkItem]]:
        found = defaultdict(list)
        for item in open_work(now.assessment, now.entries, list_bugs(context, program_id)):
            for key in set(map(name_key, item.people)):
                found[key].append(item)
        return dict(found)

    return now.cached("work by person", gather, depends_on=("schedule", "evidence", "ledger"))


def axes_of(now: ProgramSnapshot) -> list[OwnAxis]:
    """None once the program is finished, so that nobody is asked for a colour for ever."""

    def gather() -> list[OwnAxis]:
        if now.assessment.is_finished:
            return []
        states, reports = axis_states(now.assessment), axis_reports(now.entries)
        return [OwnAxis(axis, *states[axis.id], reports.get(axis.id)) for axis in now.assessment.program.axes]

    return now.cached("axes and their reports", gather, depends_on=("schedule", "evidence", "ledger"))


def work_without_role(context: Context) -> list[WorkList]:
    """A supplier's own deliveries, and the bugs of someone who only owns bugs. A program goes by its id."""
    found, person = [], context.caller.name or ""
    with context.store.reading() as session:
        for program_id in program_ids(session):
            if opened := open_without_role(context, session, program_id):
                tx, access = opened
                items = own_rows(tx, person, access, updates_of(tx.program, tx.entries))
                asked = days_asked(tx.program, tx.entries).get(name_key(person))
                found.append(
                    WorkList(program_id, program_id, tx.program.zone, tx.today, access, items, asked=asked)
                )
    return found


def own_rows(
    tx: ProgramTransaction, person: str, access: Access, updates: Sequence[Update]
) -> list[WorkItem]:
    """Nothing in them comes from the schedule or from results, and they hold nobody else's words."""
    program, key = tx.program, name_key(person)
    if access == "deliveries":
        rows = suppliers_rows(program, tx.entries, tx.today, person).deliveries
        items = [
            delivery_item(program, row)._replace(answers=("on_plan", "finish_on"))
            for row in rows
            if row.state != "arrived"
        ]
    else:
        items = [bug_item(program, bug, tx.today) for bug in tx.bugs_by_owner.get(key, ())]
    return to_answer(items, (each for each in updates if name_key(each.by) == key), tx.today)
