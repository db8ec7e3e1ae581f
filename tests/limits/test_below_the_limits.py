"""Large plans go through `load` and `status` whole."""

import numpy as np

HEAD = "id: atlas\nstart: 2027-03-08\nphases: [evt]\n"


def working_days_to_the_gate(npi, write, tasks):
    assert (
        npi("load", write("atlas.yaml", HEAD + "tasks:\n" + "".join(f"- {{{t}}}\n" for t in tasks))).code == 0
    )
    [gate] = npi("status", "atlas", "--json").json["gates"]
    return np.busday_count("2027-03-08", gate["forecast"][:10]) + 1


def test_a_chain_of_100_000_tasks(npi, write, clock):
    chain = (f"id: t{n + 1}, phase: evt, estimate: 1d, after: t{n}" for n in range(99_999))
    assert working_days_to_the_gate(npi, write, ["id: t0, estimate: 1d", *chain]) == 100_000


def test_a_link_between_summaries_of_5_000_children_each(npi, write, clock):
    children = (f"id: {top}{n}, parent: {top}, estimate: {n % 7 + 1}d" for top in "ab" for n in range(5000))
    summaries = ["id: a, phase: evt", "id: b, phase: evt, after: a +2d"]
    assert working_days_to_the_gate(npi, write, [*summaries, *children]) == 7 + 2 + 7
