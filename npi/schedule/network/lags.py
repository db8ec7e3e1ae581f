"""Percent lags, which follow the length of their predecessor."""

import numpy as np

from npi.model.plan.worktime import BITS, Ints
from npi.schedule.network.network import Network, Times


def lags_at(network: Network, durations: Ints, early: Times | None) -> Ints:
    """Every edge's lag in minutes. A summary has its length from `early`; without that, as compiled."""
    edges, shared = network.edges, network.percent_edges
    if not shared.size:
        return edges.lag
    lengths = durations.copy()
    if early:
        summaries, starts = list(network.first_start), list(network.first_start.values())
        lengths[summaries] = np.maximum(0, (early.finish[summaries] >> BITS) - (early.start[starts] >> BITS))
    else:
        shared = shared[~network.summary[network.nodes.task[edges.source[shared]]]]
    lags = edges.lag.copy()
    lags[shared] = np.rint(edges.share[shared] * lengths[network.nodes.task[edges.source[shared]]])
    return lags
