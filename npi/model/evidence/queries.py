"""The queries that rules run on stored results."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from typing import Protocol

from npi.model.evidence.columns import Columns
from npi.model.evidence.results import Record, Selection, Status, Step, Subject, Tally
from npi.model.evidence.series_index import Array, SeriesIndex


class Evidence(Protocol):
    """Answers come in no particular order, except for `columns`."""

    def series(self, subject: Subject) -> SeriesIndex: ...

    def extents(self, subject: Subject) -> Array:
        """For each of its series, two ticks between which all results lie. A change gives a new array."""

    def any_since(self, subject: Subject, since: datetime, statuses: tuple[Status, ...] | None) -> bool:
        """Whether it has such a result in any series. This is much quicker than listing them."""

    def any_until(self, subject: Subject, until: datetime) -> bool: ...

    def records(self, selection: Selection) -> Iterable[Record]: ...

    def latest(self, selection: Selection, depth: int = 1) -> Sequence[Record]:
        """Each series' results at its `depth` newest times."""

    def last_time(self, selection: Selection) -> datetime | None:
        """When the newest result ran."""

    def earliest(self, selection: Selection) -> Sequence[Record]:
        """Each series' results at its oldest time."""

    def tallies(self, selection: Selection, values: bool = False) -> Sequence[Tally]:
        """Without `values` the figures are left out, which is much quicker."""

    def counts(self, selection: Selection) -> Sequence[Tally]:
        """Tallies of results that are few among many, such as failures."""

    def arrived_by(self, moment: datetime) -> "Evidence":
        """Without the batches that came later."""

    def columns(self, selection: Selection, as_runs: bool = False) -> Columns:
        """The series are of one subject. `as_runs` adds the job, and says that values are lengths of time."""

    def steps(self, selection: Selection, width: timedelta, values: bool = False) -> Sequence[Step]:
        """Intervals begin at whole multiples of `width` since 1970."""

    def times(self, selection: Selection) -> Sequence[datetime]:
        """The distinct times."""
