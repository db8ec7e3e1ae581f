"""Who may do what. Every service asks here."""

from npi.model.diagnostics import Refused
from npi.model.program import ProductGroup, Program
from npi.services.context import Caller


def may_view(caller: Caller, program: Program) -> bool:
    people = {*program.tpms, *program.viewers, *(name for axis in program.axes for name in axis.owners)}
    people |= {name for group in program.product_groups for name in (*group.signers, *group.members)}
    return caller.operator or caller.administrator or caller.name in people


def require_creator(caller: Caller, program: Program) -> None:
    """To store a new program."""
    if not (caller.operator or caller.administrator or caller.name in program.tpms):
        raise Refused("Only one of its TPMs or an administrator may create a program.")


def require_tpm(caller: Caller, program: Program, action: str) -> None:
    """`action` completes "Only a TPM may ...", as in "record an exit"."""
    if caller.name not in program.tpms:
        raise Refused(f"Only a TPM of {program.title} may {action}. {_holders(caller, program.tpms)}")


def require_owner(caller: Caller, program: Program, axis_id: str | None, action: str) -> None:
    """A TPM, or an owner of that axis."""
    allowed = (*program.tpms, *(program.axis(axis_id).owners if axis_id else ()))
    if caller.name not in allowed:
        raise Refused(f"Only a TPM or the axis's owner may {action}. {_holders(caller, allowed)}")


def require_signer(caller: Caller, group: ProductGroup, action: str) -> None:
    if caller.name not in group.signers:
        raise Refused(f"Only a signer of {group.title} may {action}. {_holders(caller, group.signers)}")


def require_reporter(caller: Caller, program: Program) -> None:
    """To add evidence."""
    people = {*program.tpms, *(name for axis in program.axes for name in axis.owners)}
    people |= {name for group in program.product_groups for name in (*group.signers, *group.members)}
    if caller.name not in people and not (caller.operator and caller.name is None):
        raise Refused(f"{caller.name} has no role in {program.title} that may add evidence.")


def _holders(caller: Caller, names: tuple[str, ...]) -> str:
    who = f"That is {', '.join(names)}" if names else "The program names none"
    return f"{who}, not {caller.name}." if caller.name else f"{who}; name the person with --as."
