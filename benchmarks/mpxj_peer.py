"""MPXJ's MS Project scheduler, on the same plans. It needs Java and the `mpxj` extra."""

from collections.abc import Callable, Sequence
from datetime import date
from typing import Any

from benchmarks.plans import OTHER_CALENDARS, START, Row, calendar_of
from npi.model.plan.calendar import WEEKDAYS, Calendar, shift_minutes


def start_java() -> None:
    import jpype
    import mpxj  # noqa: F401  (puts its jars on the class path)

    if not jpype.isJVMStarted():
        # Its sort recurses once for each level of the plan.
        jpype.startJVM(
            "-Xss512m",
            "-Dlog4j2.loggerContextFactory=org.apache.logging.log4j.simple.SimpleLoggerContextFactory",
        )


def scheduler(rows: Sequence[Row], three_calendars: bool) -> Callable[[], str]:
    """Loads the plan. Each call of the result then reschedules it, and returns its finish."""
    start_java()
    project, tasks = _project(rows, three_calendars)
    start = java("java.time.LocalDateTime").of(START.year, START.month, START.day, 8, 0)
    last = max(tasks.values(), key=lambda task: task.getSuccessors().isEmpty())

    def reschedule() -> str:
        java("org.mpxj.cpm.MicrosoftScheduler")().schedule(project, start)
        return str(last.getLateFinish())

    return reschedule


def java(name: str) -> Any:
    import jpype

    return jpype.JClass(name)


def _project(rows: Sequence[Row], three_calendars: bool) -> tuple[Any, dict[str, Any]]:
    project = java("org.mpxj.ProjectFile")()
    project.setDefaultCalendar(project.addDefaultBaseCalendar())
    calendars = {name: _calendar(project, each) for name, each in OTHER_CALENDARS.items()}
    duration, unit, link = (
        java("org.mpxj.Duration"),
        java("org.mpxj.TimeUnit").DAYS,
        java("org.mpxj.Relation").Builder,
    )
    tasks: dict[str, Any] = {}
    for row in rows:
        tasks[row.id] = task = project.addTask()
        task.setDuration(duration.getInstance(row.days, unit))
        task.setRemainingDuration(duration.getInstance(row.days, unit))
        task.setActualDuration(duration.getInstance(0, unit))
        if name := calendar_of(row, three_calendars):
            task.setCalendar(calendars[name])
        for before in row.predecessors:
            task.addPredecessor(link().predecessorTask(tasks[before]))
    return project, tasks


def _calendar(project: Any, calendar: Calendar) -> Any:
    made, time = project.addCalendar(), java("java.time.LocalTime")
    for weekday, day in zip(WEEKDAYS, java("java.time.DayOfWeek").values(), strict=True):
        made.setWorkingDay(day, weekday in calendar.week)
        hours = made.addCalendarHours(day)
        for shift in calendar.week.get(weekday, ()):
            ends = (time.ofSecondOfDay(minute * 60) for minute in shift_minutes(shift))
            hours.add(java("org.mpxj.LocalTimeRange")(*ends))
    for holiday in calendar.holidays:
        made.addCalendarException(_date(holiday))
    return made


def _date(day: date) -> Any:
    return java("java.time.LocalDate").of(day.year, day.month, day.day)
