"""The viewer, the selected program and its cached data, for one run of a page."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any, TypeVar
from urllib.parse import urlencode

import streamlit as st
from propcache.api import cached_property
from pydantic import BaseModel

from npi.gating.gates.gates import Gate
from npi.model.formatting import format_age, format_date
from npi.model.program.program import Program
from npi.readiness.assessment import Assessment
from npi.services.figures.stored import Reading, StoredFigure, read_figure
from npi.services.figures.verdicts import PageSnapshot, page_snapshot
from npi.services.state.context import Context
from npi.services.state.site import current_site
from npi.services.state.snapshots import Dependency, ProgramSnapshot

_Value = TypeVar("_Value")
_Model = TypeVar("_Model", bound=BaseModel)


@dataclass
class Shown:
    """What a page has shown of one program, to compare with what it would show now."""

    states: object
    evidence: str
    trails: bool
    awaited: list[tuple[StoredFigure[Any], BaseModel | None]] = field(default_factory=list)
    """The figures that were outdated or missing, each with the value that was shown."""

    @classmethod
    def of(cls, page: PageSnapshot) -> "Shown":
        versions, evaluation = page.snapshot.versions, page.snapshot.assessment.evaluation
        nodes = hash(tuple((each.failing, bool(each.silent)) for each in evaluation.verdicts.values()))
        return cls((versions["ledger"], versions["schedule"], nodes), versions["evidence"], page.trails)


@dataclass
class PageContext:
    context: Context
    programs: list[Program]
    """Those that the viewer may see."""
    program_id: str
    """Empty while there is none."""
    shown: dict[str, Shown] = field(default_factory=dict)
    """By program."""
    supplied: Sequence[str] = ()
    """Set for a viewer who is only a supplier: the ids of those programs."""

    @cached_property
    def _latest(self) -> PageSnapshot:
        with st.spinner("Assessing…"):
            latest = page_snapshot(self.context, self.program_id, current_site().worker_runs.is_set())
        self.shown[self.program_id] = Shown.of(latest)
        return latest

    @property
    def snapshot(self) -> ProgramSnapshot:
        return self._latest.snapshot

    @property
    def verdicts_note(self) -> str:
        """Empty unless the verdicts trail the newest result or the present time."""
        if not self._latest.trails:
            return ""
        reason = "Newer results are not judged yet. " if self._latest.unjudged_results else ""
        return f"{reason}Verdicts are {self._as_of(self.snapshot.watermark.moment)}."

    @property
    def assessment(self) -> Assessment:
        """With servers. The snapshot's own takes them as no limit."""
        return self.snapshot.assessment.with_servers

    @property
    def program(self) -> Program:
        return self.snapshot.assessment.program

    @property
    def user(self) -> str:
        return self.context.caller.name or ""

    @property
    def is_tpm(self) -> bool:
        return self.user in self.program.tpms

    @property
    def next_gate(self) -> Gate:
        """The first open gate, or the last gate once all have exited."""
        return self.snapshot.assessment.evaluation.next_or_last_gate

    @property
    def today(self) -> date:
        return self.snapshot.today

    def cached(
        self,
        key: Hashable,
        compute: Callable[[], _Value],
        *,
        depends_on: Dependency | tuple[Dependency, ...],
        doing: str = "Working…",
    ) -> _Value:
        """`ProgramSnapshot.cached`, with a spinner while it is computed."""
        return self.snapshot.cached(key, compute, depends_on=depends_on, waiting=lambda: st.spinner(doing))

    def figure(
        self, figure: StoredFigure[_Model], doing: str = "Working…", *, awaited: bool = True
    ) -> Reading[_Model]:
        """It may be outdated or missing, so show its `age_note` too. If `awaited`, a newer one redraws."""
        worker_runs = current_site().worker_runs.is_set()
        reading = read_figure(self.context, self.snapshot, figure, worker_runs, lambda: st.spinner(doing))
        if awaited and not reading.current:
            self.shown[self.program_id].awaited.append((figure, reading.value))
        return reading

    def age_note(self, reading: Reading[Any]) -> str:
        """Empty if it is current."""
        if reading.outdated_since:
            return f"{self._as_of(reading.outdated_since).capitalize()}."
        return "" if reading.current else "Being worked out; it will appear here."

    def _as_of(self, moment: datetime) -> str:
        age = self.context.clock() - moment
        seconds = max(1, round(age.total_seconds()))
        return f"as of {f'{seconds} s' if seconds < 120 else format_age(age)} ago; updating"

    def url(self, path: str, **parameters: str) -> str:
        persona = {"as": self.user} if self.context.caller.via == "demo" else {}
        return f"./{path}?{urlencode({'program': self.program_id} | parameters | persona)}"

    def set_up_url(self, view: str) -> str:
        """Empty for someone who may not change the program."""
        return self.url("set-up", view=view) if self.is_tpm else ""

    def local(self, moment: datetime) -> datetime:
        """In the program's time zone, the same for every viewer."""
        return moment.astimezone(self.program.zone)

    def when(self, moment: datetime) -> str:
        local = self.local(moment)
        return f"{format_date(local)} {local:%H:%M}"
