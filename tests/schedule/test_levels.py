"""Levels that start from a guess."""

import numpy as np

from npi.schedule.network.ordering import longest_chain_levels, settled_levels


def test_any_guess_gives_the_longest_chains_or_shows_the_cycle():
    cycles = 0
    for seed in range(300):
        chance = np.random.default_rng(seed)
        source, target = np.sort([chance.choice(30, 2, replace=False) for _ in range(40)]).T
        guess = longest_chain_levels(30, source, target) if seed % 4 else chance.integers(0, 9, 30)
        source[0], target[0] = chance.integers(0, 30, 2)
        levels = longest_chain_levels(30, source, target)
        assert settled_levels(guess, source, target).tolist() == levels.tolist(), seed
        cycles += levels.min() < 0
    assert 10 < cycles < 100
