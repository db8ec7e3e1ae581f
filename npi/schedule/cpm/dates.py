"""The dates that people see: ticks as wall times, with typed dates kept and summaries rolled up."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from npi.model.plan.worktime import BITS, GAP, NEVER, Ints
from npi.schedule.network.network import Flags, Network, Times


class Dates(NamedTuple):
    """Wall times, by task."""

    early_start: Ints
    early_finish: Ints
    late_start: Ints
    late_finish: Ints


def task_dates(network: Network, durations: Ints, early: Times, late: Times) -> Dates:
    count = len(network.tasks)
    start, finish = (network.walls(ticks[:count]) for ticks in early)
    for walls, typed in ((start, network.typed_start), (finish, network.typed_finish)):
        walls[list(typed)] = list(typed.values())
    # Work finishes as a shift ends. A milestone stays where its successor's late start puts it.
    finishes = late.finish[:count] & ~((network.late_lengths(durations)[:count] > 0) * GAP)
    late_finish = _late(network, finishes, early.finish, finish, network.nodes.done[:count])
    late_start = _late(network, late.start[:count], early.start, start, network.begun)
    if network.summary.any():
        start[network.summary] = late_start[network.summary] = NEVER
        start[list(network.typed_start)] = list(network.typed_start.values())
        late_finish[network.summary] = -NEVER
        roll_up(network, start, np.minimum, keep=network.typed_start)
        roll_up(network, finish, np.maximum, keep=network.typed_finish)
        roll_up(network, late_start, np.minimum)
        roll_up(network, late_finish, np.maximum)
    return Dates(start, finish, late_start, late_finish)


def _late(network: Network, late: Ints, early: Ints, shown: Ints, past: Flags) -> Ints:
    """A late date that is past, or equal to the early one in working time, reads the same as that."""
    return np.where(past | (late >> BITS == early[: len(late)] >> BITS), shown, network.walls(late))


def roll_up(network: Network, values: Ints, combine: np.ufunc, keep: Collection[int] = ()) -> None:
    """Combines into each summary's value those of its children, except for the summaries to `keep`."""
    kept = np.zeros(len(values), dtype=np.bool_)
    kept[list(keep)] = True
    for batch in network.children_by_level:
        children = batch[~kept[network.parent[batch]]]
        combine.at(values, network.parent[children], values[children])
