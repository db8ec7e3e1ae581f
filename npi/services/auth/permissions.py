"""The permission checks that every service calls. A person has a role if the program names them in it."""

from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass
from typing import Literal

from propcache.api import cached_property

from npi.gating.gates.actions import actions_of
from npi.model.base import name_key
from npi.model.diagnostics import Refused
from npi.model.evidence.identity import gpu_witnesses, whole_run_of
from npi.model.formatting import truncated_list
from npi.model.ledger.events import Entry
from npi.model.program.criteria import Criterion
from npi.model.program.program import ProductGroup, Program
from npi.services.state.context import Caller, Scope

Role = Literal["tpm", "axis_owner", "signer", "reporter", "viewer", "work_owner", "supplier"]
"""A reporter is a group's member, or owns or attests a criterion. A work owner has no other role."""


class Forbidden(Refused):
    """The caller lacks the role, or their token lacks the scope."""


def people_of(program: Program) -> set[str]:
    """Everyone whom the program names, except its suppliers."""
    named = {*named_outside_tasks(program), *(task.owner for task in program.tasks if task.owner)}
    return {name for name in named if not program.is_supplier(name)}


def named_outside_tasks(program: Program) -> set[str]:
    risk_owners = (risk.owner for risk in program.risks if risk.owner)
    return {*reporters_of(program), *criteria_people(program), *program.viewers, *risk_owners}


def criteria_people(program: Program) -> set[str]:
    """The criteria's owners, and those whom their rules name to attest."""
    owners = (each.owner for each in program.criteria if each.owner)
    attesters = (name for each in program.criteria for name in each.rule.people)
    return {*owners, *attesters}


def require_scope(caller: Caller, scope: Scope) -> None:
    if caller.scopes is not None and scope not in caller.scopes:
        raise Forbidden(
            f'This needs a token with the scope "{scope}", not {", ".join(sorted(caller.scopes))}.'
        )


def require_administrator(caller: Caller, action: str) -> None:
    if caller.scopes is not None or not (caller.operator or caller.administrator):
        raise Forbidden(f"Only an administrator may {action}.")


def require_operator(caller: Caller, action: str) -> None:
    if not caller.operator:
        raise Forbidden(f"Only the operator may {action}, on the command line.")


def require_creator(caller: Caller, program: Program) -> None:
    """To store a new program."""
    if caller.program not in (None, program.id):
        raise Forbidden(f'This token is only for the program "{caller.program}".')
    if not (caller.operator or caller.administrator or caller.name in program.tpms):
        raise Forbidden("Only one of its TPMs or an administrator may create a program.")


def require_tpm(caller: Caller, program: Program, action: str) -> None:
    """`action` completes "Only a TPM may ...", as in "record an exit"."""
    _require(caller, program.tpms, f"Only a TPM of {program.title} may {action}.")


def require_owner(caller: Caller, program: Program, axis_id: str | None, action: str) -> None:
    """A TPM, or an owner of that axis."""
    _require(caller, _owners(program, axis_id), f"Only a TPM or the axis's owner may {action}.")


def require_tpm_or(caller: Caller, program: Program, owner: str | None, action: str) -> None:
    """A TPM, or the owner of one risk or action, in any spelling that their account could have."""
    if owner and caller.name and name_key(owner) == name_key(caller.name):
        return
    _require(caller, filter(None, (*program.tpms, owner)), f"Only a TPM or its owner may {action}.")


def require_any_owner(caller: Caller, program: Program, action: str) -> None:
    _require(caller, tpms_and_owners(program), f"Only a TPM or an axis's owner may {action}.")


def tpms_and_owners(program: Program) -> tuple[str, ...]:
    return *program.tpms, *(name for axis in program.axes for name in axis.owners)


def require_signer(caller: Caller, group: ProductGroup, action: str) -> None:
    _require(caller, group.signers, f"Only a signer of {group.title} may {action}.")


def require_reporter(caller: Caller, program: Program) -> None:
    """To add evidence of any kind."""
    if not _is_reporter(caller, program):
        raise Forbidden(f"{caller.name} has no role in {program.title} that may add evidence.")


def require_uploader(caller: Caller, program: Program) -> None:
    """To add some evidence. `require_own_results` then says which."""
    if caller.name not in _result_owners(program):
        require_reporter(caller, program)


def require_own_results(caller: Caller, program: Program, subjects: Set[str]) -> None:
    """Someone who only owns criteria may change no other's verdict. `subjects` are the results' keys."""
    if _is_reporter(caller, program):
        return
    others = (each for each in program.criteria if each.owner != caller.name)
    if titles := [each.title for each in others if not subjects.isdisjoint(_subjects_read(each))]:
        raise Forbidden(
            f"These results also bear on {truncated_list(titles)}, which {caller.name} does not own, so none "
            "was added. Leave those out, or have a TPM or an axis's owner add them."
        )


def _subjects_read(criterion: Criterion) -> set[str]:
    own = criterion.rule.subjects
    beside = (other for each in own for other in (whole_run_of(each), *gpu_witnesses(each)) if other)
    return {each.key for each in (*own, *beside)}


def _is_reporter(caller: Caller, program: Program) -> bool:
    unnamed_operator = caller.operator and caller.name is None
    return unnamed_operator or is_operators_token(caller) or caller.name in reporters_of(program)


def uploaders_of(program: Program) -> set[str]:
    return reporters_of(program) | _result_owners(program)


def _result_owners(program: Program) -> set[str]:
    """The owners of the criteria that read results."""
    return {each.owner for each in program.criteria if each.owner and each.rule.subjects}


def is_operators_token(caller: Caller) -> bool:
    """An evidence token that belongs to no person."""
    return caller.name is None and caller.program is not None and "evidence" in (caller.scopes or ())


def _owners(program: Program, axis_id: str | None) -> tuple[str, ...]:
    return (*program.tpms, *(program.axis(axis_id).owners if axis_id else ()))


def reporters_of(program: Program) -> set[str]:
    owners = (name for axis in program.axes for name in axis.owners)
    groups = (name for group in program.product_groups for name in (*group.signers, *group.members))
    return {*program.tpms, *owners, *groups}


def _require(caller: Caller, holders: Iterable[str], rule: str) -> None:
    names = list(dict.fromkeys(holders))
    if caller.name in names:
        return
    if not names:
        load = "load it with --as" if caller.operator else "load it"
        raise Forbidden(f"{rule} The program names none. Name one in the program file, and {load}.")
    instead = f", not {caller.name}" if caller.name else "; name the person with --as"
    raise Forbidden(f"{rule} That is {', '.join(names)}{instead}.")


@dataclass(frozen=True)
class Audience:
    """Says who may see a program. It scans the program at most once, however often it is asked."""

    program: Program
    delegates: tuple[str, ...]
    entries: Sequence[Entry] = ()
    """The ledger, which names the owners of actions."""

    def admits(self, caller: Caller) -> bool:
        """Never a supplier, whatever else they are. Only the services for their deliveries let them in."""
        if caller.program not in (None, self.program.id) or self.program.is_supplier(caller.name):
            return False
        if caller.operator or caller.administrator or is_operators_token(caller):
            return True
        # Most people are found without a walk through the tasks.
        return caller.name in self._outside_tasks or caller.name in self.people

    def roles(self, caller: Caller) -> set[Role]:
        program = self.program
        if not self.admits(caller):
            return {"supplier"} if self.has_supplier(caller) else set()
        groups = program.product_groups
        holders: dict[Role, Iterable[str]] = {
            "tpm": program.tpms,
            "axis_owner": (name for axis in program.axes for name in axis.owners),
            "signer": (*self.delegates, *(name for group in groups for name in group.signers)),
            "reporter": (*criteria_people(program), *(name for group in groups for name in group.members)),
            "viewer": program.viewers,
        }
        return {role for role, names in holders.items() if caller.name in set(names)} or {"work_owner"}

    def has_supplier(self, caller: Caller) -> bool:
        return caller.program in (None, self.program.id) and self.program.is_supplier(caller.name)

    @cached_property
    def _outside_tasks(self) -> set[str]:
        return {*named_outside_tasks(self.program), *self.delegates}

    @cached_property
    def people(self) -> set[str]:
        """Everyone with a role. A bug's owner has none, since a tracker may name anyone."""
        owners = filter(None, (action.terms.owner for action in actions_of(self.entries)))
        others = (name for name in (*owners, *self.delegates) if not self.program.is_supplier(name))
        return {*people_of(self.program), *others}
