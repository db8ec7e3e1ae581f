"""The rules of docs/scheduling.md, the slow way: it walks the clock hour by hour and expands every summary.

It shares no code with the engine. Times and lengths are whole hours.
"""

from datetime import datetime, time, timedelta
from functools import cache

HOUR = timedelta(hours=1)


class Clock:
    def __init__(self, calendar=None):
        """With no calendar, every hour counts."""
        self.calendar = calendar
        self.works = cache(self._works)

    def _works(self, moment):
        """In the hour that begins then."""
        if self.calendar is None:
            return True
        shifts = self.calendar.week.get(f"{moment:%a}".lower(), ())
        if moment.date() in self.calendar.holidays:
            shifts = ()
        for exception in self.calendar.exceptions:
            if exception.first <= moment.date() <= (exception.last or exception.first):
                shifts = exception.hours
        return any(int(shift[:2]) <= moment.hour < int(shift[6:8]) for shift in shifts)

    def resumes(self, moment):
        while not self.works(moment):
            moment += HOUR
        return moment

    def stopped(self, moment):
        while not self.works(moment - HOUR):
            moment -= HOUR
        return moment

    def add(self, moment, hours):
        """The first instant that many working hours later, or earlier."""
        for _ in range(hours):
            moment = self.resumes(moment) + HOUR
        for _ in range(-hours):
            moment = self.stopped(self.stopped(moment) - HOUR)
        return moment

    def add_late(self, moment, hours):
        """The last such instant."""
        return self.resumes(self.add(moment, hours)) if hours else moment

    def between(self, start, finish):
        if finish < start:
            return -self.between(finish, start)
        return sum(self.works(start + n * HOUR) for n in range((finish - start) // HOUR))

    def working_hours(self, day):
        hours = (datetime.combine(day, time(hour)) for hour in range(24))
        return [hour for hour in hours if self.works(hour)]

    def as_start(self, moment):
        if isinstance(moment, datetime):
            return moment
        return min(self.working_hours(moment), default=datetime.combine(moment, time(8)))

    def as_finish(self, moment):
        if isinstance(moment, datetime):
            return moment
        return max(self.working_hours(moment), default=datetime.combine(moment, time(16))) + HOUR


def hours_of(duration):
    return round(duration.amount * {"h": 1, "d": 24 if duration.elapsed else 8}[duration.unit])


class Reference:
    def __init__(self, plan, status_date, pins_hold):
        self.pins_hold, self.elapsed, self.project = pins_hold, Clock(), Clock(plan.calendar)
        self.offices = {None: self.project} | {name: Clock(each) for name, each in plan.calendars.items()}
        self.tasks = {task.id: task for task in plan.tasks}
        self.leaves = [task for task in plan.tasks if self.leaves_of(task) == [task]]
        self.start = self.project.as_start(plan.start)
        self.status = status_date and max(self.start, self.project.as_start(status_date))
        self.work, self.late_finish = cache(self._work), cache(self._late_finish)
        self.delayed = {}
        self.finish = max(self.work(task.id)[1] for task in self.leaves)
        late = {task.id: self.late_finish(task.id) for task in self.leaves}
        for task in filter(self.as_late_as_possible, self.leaves):
            clock = self.clock(task)
            self.delayed[task.id] = clock.add(clock.stopped(late[task.id]), -self.left(task))
        self.work.cache_clear()

    # The outline

    def leaves_of(self, task):
        children = [each for each in self.tasks.values() if each.parent == task.id]
        return [leaf for child in children for leaf in self.leaves_of(child)] or [task]

    def line_of(self, task):
        """It and the summaries above it."""
        return [task, *(self.line_of(self.tasks[task.parent]) if task.parent else ())]

    def links_into(self, task):
        return [(holder, link) for holder in self.line_of(task) for link in holder.after]

    # One task

    def clock(self, task):
        return self.elapsed if task.estimate and task.estimate.elapsed else self.offices[task.calendar]

    def start_of(self, task, moment):
        return self.offices[task.calendar].as_start(moment)

    def finish_of(self, task, moment):
        return self.offices[task.calendar].as_finish(moment)

    def whole(self, task):
        if task.manual and task.manual.finish and not task.actual_finish:
            dates = self.start_of(task, task.manual.start), self.finish_of(task, task.manual.finish)
            return self.clock(task).between(*dates)
        return hours_of(task.estimate)

    def left(self, task):
        whole = self.whole(task)
        if not task.actual_start:
            return whole
        if task.remaining:
            return hours_of(task.remaining)
        if task.percent_complete:
            return round(whole * (1 - task.percent_complete / 100))
        if not self.status:
            return whole
        left = whole - max(0, self.clock(task).between(self.start_of(task, task.actual_start), self.status))
        return left if left > 0 else min(whole, 8)

    def rule(self, task):
        """Its constraint or typed start, and the start that this stands for."""
        if task.manual:
            return ("manual", self.start_of(task, task.manual.start)) if not task.actual_start else ("", None)
        if not task.constraint or task.constraint.type == "as_late_as_possible":
            return "", None
        kind, date = task.constraint.type, task.constraint.date
        if "start" in kind:
            return ("", None) if task.actual_start else (kind, self.start_of(task, date))
        return kind, self.clock(task).add(self.finish_of(task, date), -self.left(task))

    def as_late_as_possible(self, task):
        wish = task.constraint and task.constraint.type == "as_late_as_possible"
        return wish and self.pins_hold and not task.actual_start

    def late_length(self, task):
        return hours_of(task.estimate) if task.manual and self.held(task) else self.left(task)

    def held(self, task):
        kind, start = self.rule(task)
        if not self.pins_hold or task.actual_start or not kind or "earlier" in kind:
            return False
        return not self.status or self.clock(task).between(self.status, start) >= 0

    # Early dates

    def early_start(self, task):
        leaves = self.leaves_of(task)
        starts = (self.start_of(t, t.actual_start) if t.actual_start else self.work(t.id)[0] for t in leaves)
        return min(starts)

    def early_finish(self, task):
        return max(self.work(leaf.id)[1] for leaf in self.leaves_of(task))

    def lag(self, holder, link):
        """Its clock and its hours."""
        before = self.tasks[link.predecessor]
        if link.lag.unit != "%":
            return self.elapsed if link.lag.elapsed else self.offices[holder.calendar], hours_of(link.lag)
        clock = self.elapsed if self.clock(before) is self.elapsed else self.offices[holder.calendar]
        if before in self.leaves:
            return clock, round(self.whole(before) * link.lag.amount / 100)
        length = self.clock(before).between(self.early_start(before), self.early_finish(before))
        return clock, round(max(0, length) * link.lag.amount / 100)

    def asks(self, task, holder, link):
        """The start that the link asks of the task."""
        before = self.tasks[link.predecessor]
        moment = self.early_finish(before) if link.type[0] == "F" else self.early_start(before)
        clock, hours = self.lag(holder, link)
        return self.clock(task).add(clock.add(moment, hours), -self.left(task) if link.type[1] == "F" else 0)

    def wanted_start(self, task):
        """Where its remaining work would start if no date held it back."""
        (kind, date), links = self.rule(task), self.links_into(task)
        starts = [self.status] if self.status else []
        if task.actual_start:
            spent = 0 if self.status else max(0, self.whole(task) - self.left(task))
            starts.append(self.clock(task).add(self.start_of(task, task.actual_start), spent))
        if kind and "later" not in kind:
            starts.append(date)
        if (task.actual_start and not self.status) or (kind == "manual" and self.held(task)):
            return max(starts)
        delays = [
            max(self.start, self.start_of(summary, summary.constraint.date))
            for summary in self.line_of(task)[1:]
            if summary.constraint
        ]
        anchored = task.actual_start or (kind and "later" not in kind)
        to_finish = any(link.type == "FF" or (link.type == "SF" and h is not task) for h, link in links)
        if not anchored and (to_finish or not (links or delays)):
            starts.append(self.start)
        return max(starts + delays + [self.asks(task, *each) for each in links])

    def _work(self, task_id):
        """When its remaining work starts and finishes."""
        task = self.tasks[task_id]
        if task.actual_finish:
            return (self.finish_of(task, task.actual_finish),) * 2
        start, clock, left = self.wanted_start(task), self.clock(task), self.left(task)
        start = max(start, self.delayed.get(task_id, start))
        if self.held(task):
            start = min(start, self.rule(task)[1])
        return clock.resumes(start) if left else start, clock.add(start, left)

    # Late dates

    def due_dates(self, task):
        dates = [self.finish_of(each, each.deadline) for each in self.line_of(task) if each.deadline]
        kind, start = self.rule(task)
        if "finish" in kind and "earlier" not in kind:
            dates.append(self.finish_of(task, task.constraint.date))
        elif kind and "earlier" not in kind and not (kind == "manual" and self.held(task)):
            dates.append(self.clock(task).add(start, self.left(task)))
        elif task.manual and task.actual_start and not self.pins_hold:
            dates.append(self.clock(task).add(self.start_of(task, task.manual.start), self.whole(task)))
        return dates

    def links_out_of(self, task):
        line = [each.id for each in self.line_of(task)]
        for after in self.leaves:
            for holder, link in self.links_into(after):
                if link.predecessor in line and not after.actual_finish:
                    yield after, holder, link

    def binds(self, task, link):
        """A start that has happened cannot be late. Of a summary's tasks, only the first makes its start."""
        before = self.tasks[link.predecessor]
        if link.type[0] == "F":
            return True
        if any(leaf.actual_start for leaf in self.leaves_of(before)):
            return False
        return self.clock(before).between(self.early_start(before), self.early_start(task)) == 0

    def allows(self, task, after, holder, link, finish, length_of):
        """The finish that the link allows the task, if its successor has that finish."""
        clock, left = self.clock(after), length_of(after)
        moment = clock.resumes(finish) if left else finish
        moment = clock.add_late(moment, -left) if link.type[1] == "S" else moment
        lag_clock, hours = self.lag(holder, link)
        moment = lag_clock.add_late(moment, -hours)
        return moment if link.type[0] == "F" else self.clock(task).add_late(moment, length_of(task))

    def latest(self, task, caps, finish_of, length_of):
        links = [each for each in self.links_out_of(task) if self.binds(task, each[2])]
        if self.held(task) and self.rule(task)[0].startswith("must"):
            links = []
        return min(
            [
                self.finish,
                *caps,
                *(self.allows(task, *each, finish_of(each[0].id), length_of) for each in links),
            ]
        )

    def _late_finish(self, task_id):
        task = self.tasks[task_id]
        if task.actual_finish:
            return self.work(task_id)[1]
        return self.latest(task, self.due_dates(task), self.late_finish, self.late_length)

    def float_hours(self, task, finish):
        clock = self.project if self.clock(task) is self.elapsed else self.clock(task)
        return clock.between(self.work(task.id)[1], finish)

    def total_float(self, task):
        if task.actual_finish:
            return 0
        hours = self.float_hours(task, self.late_finish(task.id))
        short = self.clock(task).between(self.work(task.id)[0], self.wanted_start(task))
        return min(hours, -short) if short > 0 else hours

    def free_float(self, task):
        if task.actual_finish:
            return 0
        hours = self.float_hours(task, self.latest(task, [], lambda after: self.work(after)[1], self.left))
        return max(0, min(hours, self.total_float(task)))
