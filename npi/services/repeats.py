"""A caller who never got an answer sends the same act again. It must count once."""

from collections.abc import Iterable

from npi.model.acts import Act, Entry
from npi.services.records import Records


def repeat_of(records: Records, act: Act, in_force: Iterable[Entry | None]) -> Entry | None:
    """Among the entries that are still in force, the one in which the caller did exactly this."""
    name = records.context.caller.actor.name
    return next((each for each in in_force if each and (each.actor.name, each.act) == (name, act)), None)


def record_once(records: Records, act: Act, in_force: Iterable[Entry | None]) -> Entry:
    return repeat_of(records, act, in_force) or records.record(act)
