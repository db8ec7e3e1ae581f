"""The journal's steps: those that are stored, and catching up on the rest."""

import threading
import time
from bisect import bisect_left
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta

from npi.model.journal import Step
from npi.model.ledger.watermark import Watermark
from npi.readiness.journal.moves import dates_of
from npi.schedule.progress import Progress
from npi.services.journal.replay import Replay
from npi.services.journal.timeline import Timeline
from npi.services.state.cache import program_cache
from npi.services.state.context import Context
from npi.services.state.transaction import ProgramTransaction, read_program
from npi.store.database import StoreUnavailable
from npi.store.journal import JournalProgress, put_steps, read_progress, read_steps

SAVE_SECONDS = 2
"""A long catch-up stores what it has this often, and holds no transaction for longer."""
MAX_DAYS_AHEAD = timedelta(days=366)
"""The days after that are charged in one step."""


def journal_steps(
    context: Context, program_id: str, until: Watermark | None = None, progress: Progress | None = None
) -> list[Step]:
    """Up to that watermark, or now. It takes no lock on the program, and stores nothing about the future."""
    with read_program(context, program_id) as tx:
        present = tx.watermark
    until = until or present
    past, ahead = (
        Watermark(min(until.moment, limit), until.entries, until.evidence)
        for limit in (present.moment, present.moment + MAX_DAYS_AHEAD)
    )
    with program_cache(context.store, program_id).get_or_compute("extending the journal", threading.Lock):
        journal = _Journal(context, program_id)
        while not journal.advance(past, progress):
            journal.save()
        journal.save()
    while ahead != past and not journal.advance(ahead, progress):
        pass
    return journal.steps[: steps_by(journal.steps, until)]


def extend_journal(context: Context, program_id: str) -> None:
    """The worker's job. While nothing new is due, it reads no step."""
    with read_program(context, program_id) as tx:
        stored = read_progress(tx.session, program_id)
        if stored and not _is_by(Timeline(tx).after(stored.reached, tx.program.zone), tx.watermark):
            return
    journal_steps(context, program_id)


def steps_by(steps: Sequence[Step], watermark: Watermark) -> int:
    """How many of them had happened by then. The first is the first load, which always counts."""
    return max(1, bisect_left(steps, True, key=lambda step: not _is_by(step.watermark, watermark)))


def _is_by(point: Watermark, limit: Watermark) -> bool:
    return (
        point.moment <= limit.moment and point.entries <= limit.entries and point.evidence <= limit.evidence
    )


class _Journal:
    def __init__(self, context: Context, program_id: str) -> None:
        self._context, self._program_id = context, program_id
        self._replay: Replay | None = None
        self._saving = True
        with read_program(context, program_id) as tx:
            self._stored = stored = read_progress(tx.session, program_id)
            self.steps = read_steps(tx.session, program_id, stored.steps) if stored else []
            self._kept = len(self.steps)
            """How many of the steps are stored."""
            if not self.steps:
                self._begin(tx)
            whole = stored is not None and stored.steps == self._kept
            self._reached = stored.reached if stored and whole else self.steps[-1].watermark
            self._drop_overtaken_steps(Timeline(tx))

    def _begin(self, tx: ProgramTransaction) -> None:
        loaded = Watermark(tx.entries[0].time, entries=1, evidence=0)
        self._replay = Replay(tx, loaded)
        first = self._replay.assessment
        self.steps = [Step(loaded, dates_of(first), first.program.minutes_per_day, [])]

    def advance(self, until: Watermark, progress: Progress | None) -> bool:
        """False if it is time to save, and more is left."""
        deadline, first = time.monotonic() + SAVE_SECONDS, self.steps[0].watermark.moment
        with read_program(self._context, self._program_id) as tx:
            timeline = Timeline(tx)
            zone = tx.at(self._reached).program.zone
            while _is_by(point := timeline.after(self._reached, zone), until):
                self._replay = self._replay or Replay(tx, self.steps[-1].watermark)
                is_entry = point.entries > self._reached.entries
                if step := self._replay.step_to(tx, point, is_entry, self.steps):
                    self.steps.append(step)
                self._reached, zone = point, self._replay.assessment.program.zone
                if progress:
                    progress(*(int((each.moment - first).total_seconds()) for each in (point, until)))
                if time.monotonic() > deadline:
                    return False
        return True

    def _drop_overtaken_steps(self, timeline: Timeline) -> None:
        """A record may be dated before a midnight that was stored while it was still being written."""
        reached, unseen = self._reached, timeline.earliest_unseen(self._reached)
        if unseen and unseen < reached.moment:
            del self.steps[steps_by(self.steps, Watermark(unseen, reached.entries, reached.evidence)) :]
            self._kept, self._reached = min(self._kept, len(self.steps)), self.steps[-1].watermark

    def save(self) -> None:
        """If another process got there first, or the store cannot be written, this one only reads."""
        new = JournalProgress(len(self.steps), self._reached)
        if not self._saving or (new == self._stored and self._kept == new.steps):
            return
        self._saving = False
        with suppress(StoreUnavailable):
            with self._context.store.writing() as session:
                saved = put_steps(session, self._program_id, self._stored, new, self.steps[self._kept :])
            self._saving, self._stored, self._kept = saved, new, new.steps
