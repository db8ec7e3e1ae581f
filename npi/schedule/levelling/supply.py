"""How many servers each pool has, from day to day."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

import numpy as np

from npi.model.plan.tasks import ServerSupply
from npi.model.plan.worktime import NEVER, Ints, wall_minutes
from npi.model.program.limits import MAX_SERVERS

Supply = Sequence[ServerSupply]


class Steps(NamedTuple):
    """A count that holds from each wall time to the next. The first time is -NEVER."""

    walls: Ints
    counts: Ints

    def at(self, walls: Ints) -> Ints:
        return self.counts[np.searchsorted(self.walls, walls, side="right") - 1]


def supply_steps(supply: Supply, pool: str) -> Steps:
    """A pool is empty until its first entry, and a total holds from midnight."""
    totals = {wall_minutes(each.since): min(each.count, MAX_SERVERS) for each in supply if each.pool == pool}
    walls, counts = zip((-NEVER, 0), *sorted(totals.items()), strict=True)
    return Steps(np.array(walls), np.array(counts))


def with_total(supply: Supply, pool: str, count: int, otherwise_from: date) -> tuple[ServerSupply, ...]:
    """The same supply, except that the pool has `count` servers from its first delivery on."""
    since = min((each.since for each in supply if each.pool == pool and each.count), default=otherwise_from)
    total = ServerSupply.model_validate({"from": since, "count": count, "pool": pool})
    return (*(each for each in supply if each.pool != pool), total)
