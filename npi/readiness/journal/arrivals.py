"""Taking back the days that a delivery was charged as late, once it proves to have been there."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime

from npi.model.dates import datetime_of
from npi.model.journal import Charge, Step
from npi.model.ledger.events import Entry, Revised
from npi.readiness.assessment import Assessment
from npi.readiness.journal.days import waiting_cause
from npi.readiness.journal.moves import driving_path, minutes_between, subject_of


def backdated_charges(
    before: Assessment, after: Assessment, entry: Entry | None, earlier: Sequence[Step], step: Step
) -> Iterator[Charge]:
    """What the date does not win back passes to the work that holds it. `step` is the entry's own."""
    reports = entry.event.deliveries if entry and isinstance(entry.event, Revised) else ()
    old, new = before.schedule, after.schedule
    for name in (each.id for each in reports if each.arrived and each.id in old.network.index):
        if (arrived := new.finish_of(name)) >= old.finish_of(name):
            continue
        for phase, minutes in _late_since(after, name, arrived, (*earlier, step)).items():
            if minutes <= 0 or phase not in step.dates:
                continue
            path = map(after.with_servers.schedule.task, driving_path(after, phase))
            if waiting := next((task for task in path if not task.finished), None):
                yield Charge(subject_of(after, new.task(name), "delivery_late"), "", {phase: -minutes})
                yield Charge(subject_of(after, waiting, waiting_cause(after, waiting)), "", {phase: minutes})


def _late_since(
    after: Assessment, delivery_id: str, arrived: datetime, steps: Sequence[Step]
) -> Counter[str]:
    """By phase: the minutes charged for the days after its arrival. A day is charged once it is over."""
    charged = Counter[str]()
    for step in steps:
        for subject, _, minutes in step.charges:
            if (subject.id, subject.cause) == (delivery_id, "delivery_late"):
                day = step.watermark.moment.astimezone(after.program.zone).date()
                if minutes_between(after, arrived, datetime_of(day)) > 0:
                    charged.update(minutes)
    return charged
