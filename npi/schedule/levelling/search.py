"""The search for a levelled schedule: priority rules, then a genetic search and CP-SAT if time allows."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from npi.model.plan.staffing import ELAPSED_CALENDAR, PROJECT_CALENDAR
from npi.model.plan.tasks import ServerSupply
from npi.model.plan.worktime import BITS, Ints, WorkTime
from npi.schedule.levelling.diagnostics import no_room, require_room
from npi.schedule.levelling.genetic import Candidate, GeneticSearch
from npi.schedule.levelling.model import model_of
from npi.schedule.levelling.priority_rules import by_rules
from npi.schedule.levelling.problem import Problem
from npi.schedule.levelling.serial_sgs import NoRoom, Placement, Placer
from npi.schedule.levelling.usage import Holdings, Steps, Supply, supply_steps
from npi.schedule.progress import Progress

if TYPE_CHECKING:
    from npi.schedule.levelling.solver import Solver


_QUICK_STEPS = 40
_QUICK_PLACINGS = 6000
"""The heuristic takes up to _QUICK_STEPS steps of the genetic search, and places at most this many jobs."""
_STUCK_EFFORT = 10
"""The steps are multiplied by this if no rule found room, since the alternative is an error."""
_SETUP_PACES = 3
"""Setting up the search takes about this many times as long as the priority rules did."""


_MAX_SIDE_BY_SIDE = 3


class Timer:
    def __init__(self, seconds: float = 0, progress: Progress | None = None) -> None:
        self.seconds, self._progress, self._began = seconds, progress, time.monotonic()

    @property
    def spent(self) -> float:
        return time.monotonic() - self._began

    def has_time(self, seconds: float) -> bool:
        """Whether more than that is left. Asking also reports progress, in milliseconds."""
        spent = self.spent
        if self._progress and spent < self.seconds:
            self._progress(int(spent * 1000), int(self.seconds * 1000) + 1)
        return spent + seconds < self.seconds


class Figures(NamedTuple):
    """Working minutes on the program's calendar."""

    finish: int
    bound: int


class Search:
    """`best` is valid at every moment, so that an interruption loses nothing."""

    def __init__(
        self, problem: Problem, supply: Supply, report: Callable[[Figures], None] | None = None
    ) -> None:
        require_room(problem, supply)
        self._placer, self._report = Placer(problem, supply), report
        self.interrupted = False
        self.best: Placement | None = None
        self.stuck: NoRoom | None = None
        self.bound = finish_bound(self._placer)
        """A lower bound on the finish. If `best` keeps every pin, it holds among the schedules that do."""
        unlevelled = problem.work(problem.schedule.early.finish)
        self._goal_bound = self.bound if problem.goal is None else int(unlevelled[problem.goal])

    def run(self, timer: Timer) -> Ints:
        """The start of every node. With no time on the timer, the same plan always gives the same result."""
        try:
            self._search(timer)
        except NoRoom as stuck:
            raise no_room(self._placer, stuck) from None
        except KeyboardInterrupt:
            if not timer.seconds or not self.best:
                raise
            self.interrupted = True
        if not self.best:
            assert self.stuck
            raise no_room(self._placer, self.stuck)
        return self.best.starts

    def _search(self, timer: Timer) -> None:
        known = self._by_rules()
        steps = min(_QUICK_STEPS, _QUICK_PLACINGS // len(known.order)) * (1 if self.best else _STUCK_EFFORT)
        pace = timer.spent  # a step of the search costs about as much as all up to here
        if self._proven() or not (steps or timer.has_time(_SETUP_PACES * pace)):
            return
        self._model = model_of(self._placer, known)
        self._round_bound_up()
        evolution = GeneticSearch(self._model)
        for _ in range(steps):
            evolution.step()
        self._offer(evolution.best)
        if timer.has_time(pace) and not self._proven():
            self._improve(evolution, timer, pace)

    def _by_rules(self) -> Placement:
        """If no rule finds room, the search starts from a placement in which no server ever goes back."""
        try:
            for placement in by_rules(self._placer):
                self._keep(placement)
        except NoRoom as stuck:
            self.stuck = stuck
            if not self._placer.fits_alone(stuck.node):
                raise
        return self.best or next(by_rules(Placer(self._placer.problem, _never_falling(self._placer.supply))))

    def _improve(self, evolution: GeneticSearch, timer: Timer, pace: float) -> None:
        from npi.schedule.levelling.solver import MAX_JOBS, Solver

        model = self._model
        bound = (self._goal_bound - model.origin) // model.unit if model.exact else 0
        solver = Solver(model, lambda: evolution.best, bound)
        try:
            if len(model.lengths) <= MAX_JOBS:
                solver.start()
            while timer.has_time(pace) and self._offered > (0, bound) and not self._proven():
                evolution.step()
                bound = self._collect(evolution, solver)
        finally:
            solver.halt()
        self._collect(evolution, solver)

    def _collect(self, evolution: GeneticSearch, solver: "Solver") -> int:
        """Takes in what both searches have found, and returns the solver's bound."""
        bound = solver.bound  # read first: the schedule that meets it is queued before it is raised
        while not solver.found.empty():
            evolution.adopt(solver.found.get())
        if evolution.best.cost < self._offered:
            self._offer(evolution.best)
        self._raise_bound(bound)
        return bound

    def _offer(self, candidate: Candidate) -> None:
        """Places the candidate's order on the real calendars.

        If that ends later than the model promised, it tries again with the model's starts as floors.
        """
        placer, model, problem = self._placer, self._model, self._placer.problem
        self._offered = candidate.cost
        minutes = np.array([model.minute(slot) for slot in candidate.starts[:-1]], dtype=np.int64)
        left_out = problem.work(self.best.starts if self.best else problem.schedule.early.start)
        keys = left_out - left_out.min() + minutes.max() + 1
        keys[model.nodes] = minutes
        with suppress(NoRoom):
            self._keep(placer.place(keys))
        if not self._reaches(model.minute(candidate.goal)):
            floors = problem.floors.copy()
            for node, minute in zip(model.nodes, minutes.tolist(), strict=True):
                if problem.needs[node].any():
                    tick = problem.convert(minute << BITS, PROJECT_CALENDAR, problem.calendars[node])
                    floors[node] = max(floors[node], tick)
            with suppress(NoRoom):
                self._keep(placer.place(keys, floors=floors))

    def _keep(self, placement: Placement) -> None:
        if not self.best or placement.score < self.best.score:
            self.best = placement
            self._report_best()

    def _round_bound_up(self) -> None:
        """In an exact model, delayed work ends on a slot's boundary, so the bound can move up to one."""
        model, problem = self._model, self._placer.problem
        if problem.goal is None and self.bound > problem.work(problem.schedule.early.finish).max():
            self._raise_bound(-((model.origin - self.bound) // model.unit))

    def _raise_bound(self, slot: int) -> None:
        if self._model.exact and self._keeps_pins() and self._model.minute(slot) > self._goal_bound:
            self._goal_bound = self._model.minute(slot)
            self.bound = max(self.bound, self._goal_bound)
            self._report_best()

    def _keeps_pins(self) -> bool:
        return self.best is not None and not self.best.score.running_delay and not self.best.score.past_pins

    def _proven(self) -> bool:
        return self._reaches(self._goal_bound)

    def _reaches(self, minute: int) -> bool:
        """Whether the best placement keeps every pin, and has its goal by then."""
        return self.best is not None and self._keeps_pins() and self.best.score.goal <= minute

    def _report_best(self) -> None:
        if self._report and self.best:
            self._report(Figures(self.best.score.finish, self.bound))


def _never_falling(supply: Supply) -> list[ServerSupply]:
    kept = []
    for pool in {each.pool for each in supply}:
        entries = sorted((each for each in supply if each.pool == pool), key=lambda each: each.since)
        totals = accumulate((each.count for each in entries), max)
        kept += [
            each.model_copy(update={"count": total}) for each, total in zip(entries, totals, strict=True)
        ]
    return kept


def finish_bound(placer: Placer) -> int:
    """In working minutes: the critical path, or the time that a pool needs to do its work."""
    schedule = placer.problem.schedule
    walls = [schedule.finish_wall]
    for pool, use in placer.problem.uses.items():
        calendars = schedule.network.nodes.calendar[use.ahead.task]
        for calendar in np.unique(calendars).tolist():
            # Only a calendar's own tasks surely fill its working hours. In elapsed time, all tasks count.
            held = use.ahead.where((calendars == calendar) | (calendar == ELAPSED_CALENDAR))
            worktime, lengths = schedule.network.calendars[calendar], schedule.durations[held.task]
            for servers, supply in _views(held, supply_steps(placer.supply, pool)):
                walls.append(_finish_of_work(worktime, held.start, servers * lengths, supply))
    return int(schedule.calendar.ticks(max(walls))) >> BITS


def _views(held: Holdings, supply: Steps) -> Iterator[tuple[Ints, Steps]]:
    """The pool as it is, and as slots: at most `n` tasks run at once that each need over 1/(n+1) of it."""
    yield held.servers, supply
    for side_by_side in range(1, _MAX_SIDE_BY_SIDE + 1):
        large = held.servers * (side_by_side + 1) > supply.counts.max()
        if large.any():
            yield large.astype(np.int64), Steps(supply.walls, supply.counts // held.servers[large].min())


def _finish_of_work(worktime: WorkTime, ready: Ints, work: Ints, supply: Steps) -> int:
    """The wall time at which the work ends, if no server idles while any of it is ready."""
    walls = np.unique(np.concatenate([ready, supply.walls[supply.walls > ready.min()]]))
    arriving = np.zeros_like(walls)
    np.add.at(arriving, np.searchsorted(walls, ready), work)
    minutes = (worktime.ticks(walls) >> BITS).tolist()
    backlog, end = 0, minutes[0]
    steps = zip(minutes, [*minutes[1:], None], arriving.tolist(), supply.at(walls).tolist(), strict=True)
    for since, until, arrives, servers in steps:
        backlog += arrives
        if backlog and servers:
            done = backlog if until is None else min(backlog, servers * (until - since))
            backlog -= done
            end = since + (done + servers - 1) // servers
    return int(worktime.walls(end << BITS))
