"""CP-SAT beside the genetic search: it proves bounds, and rearranges stretches of the best schedule."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise
from queue import SimpleQueue
from random import Random
from threading import Event, Thread
from typing import NamedTuple

import numpy as np
from ortools.sat.python import cp_model

from npi.schedule.levelling.genetic import Candidate
from npi.schedule.levelling.model import Model

MAX_JOBS = 3000
"""Beyond this, stating the model once takes longer than the genetic search needs for many gains."""

_WHOLE_EFFORT, _STRETCH_EFFORT, _STRETCHES = 0.1, 0.003, 100
"""One solve of the whole model alternates with _STRETCHES solves of a part. Each round doubles both."""
_SMALL = 45
"""Up to so many jobs, one unbroken solve of the whole is the quickest way to a proof."""
Window = tuple[int, int]
"""The first and last slot in which a job may start."""


class Outcome(NamedTuple):
    starts: list[int] | None
    bound: int
    """Within the windows, the goal can be no earlier."""
    finished: bool


class CpSat:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._solver = cp_model.CpSolver()
        parameters = self._solver.parameters
        parameters.num_workers = 1
        parameters.catch_sigint_signal = False  # Ctrl-C belongs to the thread that holds the best so far
        # On schedules, clause learning alone does better than with these.
        parameters.linearization_level = parameters.cp_model_probing_level = parameters.symmetry_level = 0
        parameters.cp_model_presolve = False

    def solve(self, windows: Sequence[Window], effort: float) -> Outcome:
        """`effort` is in the solver's deterministic seconds, which other load does not use up."""
        earliest, latest = windows[-1]
        if any(first > last for first, last in windows):
            return Outcome(None, latest + 1, finished=True)
        problem, starts = self._stated(windows)
        self._solver.parameters.max_deterministic_time = effort
        status = self._solver.solve(problem)
        if status == cp_model.INFEASIBLE:
            return Outcome(None, latest + 1, finished=True)
        bound = round(min(max(earliest, self._solver.best_objective_bound), latest + 1))
        if status in (cp_model.OPTIMAL, cp_model.FEASIBLE):
            return Outcome([self._solver.value(start) for start in starts], bound, status == cp_model.OPTIMAL)
        return Outcome(None, bound, finished=False)

    def stop(self) -> None:
        self._solver.stop_search()

    def _stated(self, windows: Sequence[Window]) -> tuple[cp_model.CpModel, list[cp_model.IntVar]]:
        model, problem = self._model, cp_model.CpModel()
        starts = [problem.new_int_var(first, last, "") for first, last in windows]
        for job, row in enumerate(model.lags):
            for before, lag in row:
                if windows[before][1] + lag > windows[job][0]:
                    problem.add(starts[job] >= starts[before] + lag)
        spans = {
            job: problem.new_fixed_size_interval_var(starts[job], length, "")
            for job, length in enumerate(model.lengths)
            if any(model.needs[job])
        }
        for pool, free in enumerate(model.free.T):
            held = [(span, model.needs[job][pool]) for job, span in spans.items() if model.needs[job][pool]]
            # Servers that have not arrived, or have gone, are held by fixed jobs.
            changes = np.flatnonzero(np.diff(free, prepend=-1)).tolist()
            for since, until in pairwise(changes):
                absent = problem.new_fixed_size_interval_var(since, until - since, "")
                held.append((absent, int(free[-1] - free[since])))
            problem.add_cumulative([span for span, _ in held], [need for _, need in held], int(free[-1]))
        problem.minimize(starts[-1])
        return problem, starts


class Solver(Thread):
    """The solver releases the interpreter's lock, so this thread uses a second core."""

    def __init__(self, model: Model, best: Callable[[], Candidate], bound: int) -> None:
        super().__init__(name="levelling")
        self._model, self._best, self._random = model, best, Random(0)
        self._halted = Event()
        self._cpsat = CpSat(model)
        self._stretch = 30.0
        self.bound = bound
        """No schedule that keeps the ceilings has its goal in an earlier slot."""
        self.found: SimpleQueue[list[int]] = SimpleQueue()

    def run(self) -> None:
        if len(self._model.lengths) <= _SMALL:
            self._whole(math.inf)
            return
        rounds = 1
        while not self._halted.is_set() and not self._whole(rounds * _WHOLE_EFFORT):
            for _ in range(rounds * _STRETCHES):
                if self._halted.is_set():
                    return
                self._rearrange()
            rounds *= 2

    def halt(self) -> None:
        self._halted.set()
        while self.is_alive():
            self._cpsat.stop()  # again and again, as a solve may have been about to begin
            self.join(0.01)

    def _whole(self, effort: float) -> bool:
        """Whether nothing is left to find."""
        outcome = self._cpsat.solve(self._windows(self._best()), effort)
        if outcome.starts:
            self.found.put(outcome.starts)
        self.bound = max(self.bound, outcome.bound)
        return outcome.finished

    def _windows(self, best: Candidate) -> list[Window]:
        """Room for every schedule that is better than the best."""
        model = self._model
        goal = len(model.free) if best.past_ceilings else best.goal - 1
        lasts = [2 * len(model.free) + goal] * (len(model.lengths) - 1) + [goal]
        for job, ceiling in model.ceilings.items():
            lasts[job] = ceiling
        return list(zip([*model.floors[:-1], self.bound], lasts, strict=True))

    def _rearrange(self) -> None:
        """Frees a run of jobs. Those before it stay, and those after it may only come a little earlier."""
        best = self._best()
        windows, size = self._windows(best), min(round(self._stretch), len(best.order))
        first = self._random.randint(0, len(best.order) - size)
        for jobs, gain in ((best.order[:first], 0), (best.order[first + size :], 1)):
            for job in jobs:
                windows[job] = (
                    max(windows[job][0], best.starts[job] - gain),
                    min(windows[job][1], best.starts[job]),
                )
        outcome = self._cpsat.solve(windows, _STRETCH_EFFORT)
        if outcome.starts:
            self.found.put(outcome.starts)
        self._stretch = max(10, min(len(best.order), self._stretch * (1.1 if outcome.finished else 0.9)))
