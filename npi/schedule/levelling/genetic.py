"""A genetic search over orders of jobs.

Every child is justified: pushed as late as it can go and then as early, which closes gaps at both ends.
"""

from operator import attrgetter
from random import Random
from typing import NamedTuple

import numpy as np

from npi.schedule.levelling.decoder import Decoder
from npi.schedule.levelling.model import Model

_POPULATION = 30
_MUTATIONS = 3
_SIMILAR_WITHIN = 0.55
"""Schedules are similar if their starts differ, on average, by less than this share of a job's length."""
_PATIENCE = 3000
"""Children without a gain before the population starts afresh."""


class Candidate(NamedTuple):
    past_ceilings: int
    goal: int
    starts: list[int]
    order: list[int]
    """By start."""

    @property
    def cost(self) -> tuple[int, int]:
        return self.past_ceilings, self.goal


class GeneticSearch:
    """Seeded: the same steps on the same model give the same candidates."""

    def __init__(self, model: Model) -> None:
        self._model, self._random = model, Random(0)
        self._jobs = list(range(len(model.lengths)))
        self._forward = Decoder(model, model.lags, model.floors, model.free)
        self.best = self._candidate(self._jobs, self._forward.starts(self._jobs))
        self._backward = Decoder.backward(model, min(self.best.goal, len(model.free)))
        self._tails = _tails(model)
        self._similar_within = _SIMILAR_WITHIN * sum(model.lengths)
        self._populate()
        self._admit(self.best)

    def step(self) -> None:
        """Tries one more order."""
        if self._stalled > _PATIENCE:
            self._populate()
        self._stalled += 1
        self._children += 1
        if self._children <= _POPULATION:
            order = self._sampled()
        else:
            order = self._mutated(self._crossed(self._chosen().order, self._chosen().order))
        self._admit(self._candidate(order, self._forward.starts(order)))

    def adopt(self, starts: list[int]) -> None:
        """Takes in a schedule that was found elsewhere."""
        order = self._forward.ordered(self._jobs, starts)
        self._admit(self._candidate(order, self._forward.tightened(starts, order)))

    def _populate(self) -> None:
        self._population: list[Candidate] = []
        self._starts = np.empty((_POPULATION, len(self._jobs)), dtype=np.int64)
        self._stalled = self._children = 0

    def _candidate(self, order: list[int], starts: list[int]) -> Candidate:
        past = sum(max(0, starts[job] - ceiling) for job, ceiling in self._model.ceilings.items())
        return Candidate(past, starts[-1], starts, self._forward.ordered(order, starts))

    def _sampled(self) -> list[int]:
        """Longest remaining chain first, with some noise."""
        spread = self._random.uniform(0.05, 0.5) * self.best.goal
        keys = [round(64 * (spread * self._random.random() - tail)) for tail in self._tails]
        return self._forward.ordered(self._jobs, keys, shuffled=True)

    def _chosen(self) -> Candidate:
        return min(self._random.choices(self._population, k=2), key=attrgetter("cost"))

    def _crossed(self, father: list[int], mother: list[int]) -> list[int]:
        """Two-point crossover: a slice of the father's order, with the rest in the mother's order."""
        size = len(father)
        length = self._random.randint(size // 4, 3 * size // 4)
        first = self._random.randint(0, size - length)
        before, after = set(father[:first]), set(father[first + length :])
        return [
            *(job for job in mother if job in before),
            *father[first : first + length],
            *(job for job in mother if job in after),
        ]

    def _mutated(self, order: list[int]) -> list[int]:
        places, reach = [0] * len(order), max(2, min(25, len(order) // 4))
        for place, job in enumerate(order):
            places[job] = place
        for job in self._random.choices(order, k=_MUTATIONS):
            places[job] += self._random.randint(-reach, reach)
        return self._forward.ordered(order, places, shuffled=True)

    def _justified(self, candidate: Candidate) -> Candidate:
        order, starts = candidate.order, candidate.starts
        for decoder in (self._backward, self._forward):
            mirrored = [-start - length for start, length in zip(starts, decoder.lengths, strict=True)]
            order = decoder.ordered(order[::-1], mirrored)
            starts = decoder.starts(order)
        return self._candidate(order, starts)

    def _admit(self, candidate: Candidate) -> None:
        """If no worse, it replaces a similar candidate (which keeps variety), or else the worst."""
        population, candidate = (
            self._population,
            min(self._justified(candidate), candidate, key=attrgetter("cost")),
        )
        costs = [each.cost for each in population]
        if candidate.cost <= self.best.cost:
            self.best = candidate  # even an equal one gives CP-SAT a new schedule to improve on
        if not costs or candidate.cost < min(costs):
            self._stalled = 0
        if len(costs) == _POPULATION and candidate.cost > max(costs):
            return
        distances = np.abs(self._starts[: len(costs)] - candidate.starts).sum(axis=1)
        if costs and distances.min() <= self._similar_within:
            place = int(distances.argmin())
        else:
            place = len(costs) if len(costs) < _POPULATION else costs.index(max(costs))
        if place == len(costs) or candidate.cost <= costs[place]:
            population[place : place + 1] = [candidate]  # replaces, or appends
            self._starts[place] = candidate.starts


def _tails(model: Model) -> list[int]:
    """From each job's start to the goal, by links alone."""
    tails = [0] * len(model.lengths)
    for job in reversed(range(len(tails))):
        for before, lag in model.lags[job]:
            tails[before] = max(tails[before], tails[job] + lag)
    return tails
