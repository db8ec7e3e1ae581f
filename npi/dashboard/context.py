"""The viewer, the selected program and its cached data, for one run of a page."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from datetime import date, datetime
from typing import TypeVar
from urllib.parse import urlencode

import streamlit as st
from propcache.api import cached_property

from npi.gating.gates.gates import Gate
from npi.model.formatting import format_date
from npi.model.program.program import Program
from npi.readiness.assessment import Assessment
from npi.services.state.context import Context
from npi.services.state.snapshots import Dependency, ProgramSnapshot, current_snapshot

_Value = TypeVar("_Value")


@dataclass
class PageContext:
    context: Context
    programs: list[Program]
    """Those that the viewer may see."""
    program_id: str
    """Empty while there is none."""

    @cached_property
    def snapshot(self) -> ProgramSnapshot:
        with st.spinner("Assessing…"):
            return current_snapshot(self.context, self.program_id)

    @property
    def assessment(self) -> Assessment:
        return self.snapshot.assessment

    @property
    def program(self) -> Program:
        return self.assessment.program

    @property
    def user(self) -> str:
        return self.context.caller.name or ""

    @property
    def next_gate(self) -> Gate:
        """The first open gate, or the last gate once all have exited."""
        return self.assessment.evaluation.next_gate or self.assessment.evaluation.gates[-1]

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

    def url(self, path: str, **parameters: str) -> str:
        persona = {"as": self.user} if self.context.caller.via == "demo" else {}
        return f"./{path}?{urlencode({'program': self.program_id} | parameters | persona)}"

    def local(self, moment: datetime) -> datetime:
        """In the program's time zone, the same for every viewer."""
        return moment.astimezone(self.program.zone)

    def when(self, moment: datetime) -> str:
        local = self.local(moment)
        return f"{format_date(local)} {local:%H:%M}"
