"""The model in OR-Tools CP-SAT, whole or around a known schedule."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from ortools.sat.python import cp_model

from npi.schedule.levelling.model import Model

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
