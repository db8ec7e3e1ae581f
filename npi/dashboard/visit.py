"""One run of a page: who is looking, and at which program."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from datetime import date, datetime
from typing import TypeVar
from urllib.parse import urlencode

import streamlit as st
from propcache.api import cached_property

from npi.gating.gates import Gate
from npi.model.program import Program
from npi.model.wording import day
from npi.readiness.assessment import Assessment
from npi.services.context import Context
from npi.services.status import Status, shared_status

_Value = TypeVar("_Value")
_WORKING = "Working…"


@dataclass
class Visit:
    context: Context
    programs: list[Program]
    """Those that the viewer may see."""
    program_id: str
    """Empty while there is none."""

    @cached_property
    def status(self) -> Status:
        with st.spinner("Assessing…"):
            return shared_status(self.context, self.program_id)

    @property
    def assessment(self) -> Assessment:
        return self.status.assessment

    @property
    def program(self) -> Program:
        return self.assessment.program

    @property
    def user(self) -> str:
        return self.context.caller.name or ""

    @property
    def next_gate(self) -> Gate:
        """Or the last, once all have exited."""
        return self.assessment.standing.next_gate or self.assessment.standing.gates[-1]

    @property
    def today(self) -> date:
        return self.status.today

    def per_plan(self, what: Hashable, compute: Callable[[], _Value], doing: str = _WORKING) -> _Value:
        """Computed once for all viewers, until the graph or its dates change.

        If it depends on who asks, `what` must name them.
        """
        return self.status.derived.of_plan.once(what, compute, waiting=lambda: st.spinner(doing))

    def per_ledger(self, what: Hashable, compute: Callable[[], _Value], doing: str = _WORKING) -> _Value:
        """The same, until there is a new ledger entry as well."""
        return self.status.derived.of_ledger.once(what, compute, waiting=lambda: st.spinner(doing))

    def per_evidence(self, what: Hashable, compute: Callable[[], _Value]) -> _Value:
        """The same, until there is a new result, a verdict changes or the hour ends as well."""
        return self.status.derived.of_evidence.once(what, compute, waiting=lambda: st.spinner(_WORKING))

    def url(self, page: str, **parameters: str) -> str:
        persona = {"as": self.user} if self.context.caller.via == "demo" else {}
        return f"./{page}?{urlencode({'program': self.program_id} | parameters | persona)}"

    def local(self, moment: datetime) -> datetime:
        """In the program's time zone, the same for every viewer."""
        return moment.astimezone(self.program.zone)

    def when(self, moment: datetime) -> str:
        local = self.local(moment)
        return f"{day(local)} {local:%H:%M}"
