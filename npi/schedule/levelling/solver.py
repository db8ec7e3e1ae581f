"""CP-SAT beside the genetic search: it proves bounds, and rearranges stretches of the best schedule."""

import math
from collections.abc import Callable
from queue import SimpleQueue
from random import Random
from threading import Event, Thread

from npi.schedule.levelling.cpsat import CpSat, Window
from npi.schedule.levelling.genetic import Candidate
from npi.schedule.levelling.model import Model

MAX_JOBS = 3000
"""Beyond this, stating the model once takes longer than the genetic search needs for many gains."""

_WHOLE_EFFORT, _STRETCH_EFFORT, _STRETCHES = 0.1, 0.003, 100
"""One solve of the whole model alternates with _STRETCHES solves of a part. Each round doubles both."""
_SMALL = 45
"""Up to so many jobs, one unbroken solve of the whole is the quickest way to a proof."""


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
