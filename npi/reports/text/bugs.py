"""Sentences about bugs."""

from collections import Counter

from npi.gating.bugs.register import BugRegister, ListedBug
from npi.model.formatting import format_date, pluralize, truncated_list
from npi.model.program.program import Program


def state_words(program: Program, row: ListedBug) -> str:
    if not row.gate:
        return row.state.capitalize()
    return f"{'Blocks' if row.state == 'blocking' else 'Waived at'} {program.phase(row.gate).name}"


def count_words(register: BugRegister) -> str:
    states = Counter(row.state for row in register.open)
    return (
        f"{pluralize(len(register.open), 'bug is', 'bugs are')} open: {states['blocking']:,} blocking, "
        f"{states['waived']:,} waived. {len(register) - len(register.open):,} closed. "
        f"{origin_words(register)}"
    )


def origin_words(register: BugRegister) -> str:
    zone = register.program.zone
    origins = [
        f"{each.name} ({format_date(each.checked.astimezone(zone))})"
        for each in sorted(register.origins, key=lambda each: each.checked, reverse=True)
    ]
    judged = any(criterion.rule.kind == "open_bugs" for criterion in register.program.criteria)
    unjudged = "" if judged else " No criterion counts bugs, so none blocks a gate."
    return f"From {truncated_list(origins)}.{unjudged}"
