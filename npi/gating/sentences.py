"""Any ledger entry as one plain sentence, for every front end."""

from collections.abc import Sequence

from npi.gating.requests import Request, confirmers, guard_confirmers
from npi.gating.waivers import last_day
from npi.model import acts
from npi.model.acts import Act, Entry
from npi.model.buffer import Baselined
from npi.model.builds import build_text
from npi.model.changes import Guard
from npi.model.program import Program
from npi.model.reviews import ReviewFrozen
from npi.model.wording import count, day, some

_MOST_TASKS_NAMED = 10


def describe(entry: Entry, program: Program) -> str:
    """`program` only lends its names, so any revision of it will do."""
    act, names = entry.act, _Names(program)
    if isinstance(act, acts.WentStale):
        return _stop(
            f"The {names.phase(act.phase)} approval by {names.group(act.group)} went stale: {act.reason}"
        )
    reason = getattr(act, "reason", "")
    return _stop(f"{entry.by} {_deed(act, names)}") + (f" Reason: {_stop(reason)}" if reason else "")


def subject(act: Act, program: Program) -> str:
    """What a later entry calls this one, after "confirmed", "rejected" or "revoked"."""
    names = _Names(program)
    match act:
        case acts.WaiverRequested():
            return f'a waiver of "{act.criterion}"{_scope(act)} until {last_day(program, act)}'
        case acts.WithdrawalRequested():
            return f"the withdrawal of batch {act.batch} ({act.origin})"
        case acts.LiftRequested():
            return f"the lifting of the {names.phase(act.phase)} veto by {names.group(act.group)}"
        case acts.RevisionProposed():
            return f"a revision that {'; '.join(dict.fromkeys(guard.text for guard in act.guards))}"
        case acts.Delegated():
            return f"the delegation to {act.delegate} for {names.group(act.group)}"
        case acts.Attested():
            return f'an attestation of "{act.criterion}"'
        case acts.CarriedForward():
            return f'the carrying forward of the evidence for "{act.criterion}"'
    return act.kind.replace("_", " ")


def _scope(waiver: acts.WaiverRequested) -> str:
    nodes = f"nodes {waiver.nodes}" if waiver.nodes else ""
    scope = " on ".join(filter(None, (nodes, build_text(waiver.build))))
    return f" for {scope}" if scope else ""


def awaited(program: Program, request: Request) -> tuple[str, ...]:
    """Whom a request waits for; for a proposed revision, one line for each open guard."""
    if not isinstance(request.act, acts.RevisionProposed):
        return (_either(confirmers(program, request), getattr(request.act, "group", None)),)
    return tuple(
        f"{_guard_people(program, guard, request.requester)}, since it {guard.text}"
        for guard in request.open_guards.values()
    )


def _guard_people(program: Program, guard: Guard, requester: str) -> str:
    people = guard_confirmers(program, guard, requester)
    if not guard.group:
        return _either(people, None)
    if not people:
        return "an administrator (`npi user admin` appoints one)"
    return _either((*people, "an administrator"), guard.group)


def _either(names: tuple[str, ...], group_id: str | None) -> str:
    if not names:
        role = "signer of the group" if group_id else "TPM, signer or axis owner"
        return f"a second {role}, whom a revision must first name"
    return " or ".join(filter(None, (", ".join(names[:-1]), names[-1])))


class _Names:
    """A phase, group or task that has since been dropped goes by its id."""

    def __init__(self, program: Program) -> None:
        self.program = program

    def phase(self, phase_id: str) -> str:
        return next((each.name for each in self.program.phases if each.id == phase_id), phase_id)

    def group(self, group_id: str) -> str:
        return next((each.title for each in self.program.product_groups if each.id == group_id), group_id)

    def tasks(self, task_ids: Sequence[str]) -> str:
        """An imported plan's ids are mere numbers."""
        shown = set(task_ids[:_MOST_TASKS_NAMED])
        names = {task.id: task.name for task in self.program.tasks if task.id in shown and task.name}
        return some([f"{names[each]} ({each})" if each in names else each for each in task_ids], len(shown))


def _deed(act: Act, names: _Names) -> str:
    match act:
        case acts.WaiverRequested() | acts.WithdrawalRequested() | acts.LiftRequested():
            return f"asked for {subject(act, names.program)}"
        case acts.GroupAct():
            return _group_deed(act, names.phase(act.phase), names.group(act.group))
        case acts.Answer():
            partly = " a part of" if isinstance(act, acts.Confirmed) and not act.final else ""
            return f"{act.kind}{partly} entry {act.entry}, {act.subject}"
        case acts.Revised() | acts.RevisionProposed():
            return _revision_deed(act)
        case acts.Attested():
            return f'attested that "{act.criterion}" {"holds" if act.holds else "does not hold"} ({act.link})'
        case acts.CarriedForward():
            builds = f"from {build_text(act.earlier) or 'no named build'} to {build_text(act.build)}"
            return f'carried the evidence for "{act.criterion}" forward {builds}'
    return _program_deed(act, names)


def _group_deed(act: acts.GroupAct, phase: str, group: str) -> str:
    match act:
        case acts.Approved():
            return f"approved {phase} on behalf of {group}" + _requirements(act.requirements)
        case acts.Vetoed():
            return f"vetoed {phase} on behalf of {group}" + _veto_terms(act)
        case acts.ConditionSet():
            return f"set a condition of {group} on {phase}: {act.text} ({act.owner}, due {day(act.due)})"
        case acts.ConditionClosed():
            return f"closed condition {act.condition} of {group}: {act.text}"
    return f"lifted the {phase} veto by {group}"


def _requirements(stated: acts.Requirements | None) -> str:
    if not stated:
        return ""
    bars = "; ".join(f'"{name}" is {bar}' for name, bar in stated.bars.items())
    workloads = ", ".join(stated.workloads)
    return f", recording its workloads ({workloads or 'none'}) and pass bars ({bars or 'none'})"


def _veto_terms(veto: acts.Vetoed) -> str:
    terms = {"lifts when": veto.lifts_when, "estimate": veto.estimate, "tasks": ", ".join(veto.tasks)}
    stated = "; ".join(f"{name}: {value}" for name, value in terms.items() if value)
    return f" ({stated})" if stated else ""


def _revision_deed(act: acts.Revised | acts.RevisionProposed) -> str:
    texts = "; ".join(change.text for change in act.changes)
    if isinstance(act, acts.RevisionProposed):
        return f"proposed a revision that would have {texts}"
    changes = f", which {texts}" if texts else ""
    if act.request:
        return f"put proposal {act.request} into effect as revision {act.revision}{changes}"
    return "loaded the program" if act.revision == 1 else f"stored revision {act.revision}{changes}"


def _program_deed(act: Act, names: _Names) -> str:
    match act:
        case acts.Delegated():
            gates = ", ".join(map(names.phase, act.phases))
            days = f"from {day(act.first_day)} to {day(act.last_day)}"
            return f"delegated {gates} decisions for {names.group(act.group)} to {act.delegate}, {days}"
        case acts.Exited():
            return f"recorded the {names.phase(act.phase)} exit" + _carried(act.carried_over, names)
        case acts.Reopened():
            return f"reopened {names.phase(act.phase)}"
        case ReviewFrozen():
            return f"froze review {act.number}, of {names.phase(act.phase)}"
        case Baselined():
            target = f"the {names.phase(act.phase)} gate" if act.phase else "the plan's finish"
            return f"committed {target} to {day(act.commitment)}, on a forecast of {day(act.forecast)}"
    return subject(act, names.program)


def _carried(task_ids: Sequence[str], names: _Names) -> str:
    if not task_ids:
        return ""
    return f", carrying over {count(len(task_ids), 'unfinished task')}: {names.tasks(task_ids)}"


def _stop(text: str) -> str:
    return text if text.endswith((".", "!", "?")) else f"{text}."
