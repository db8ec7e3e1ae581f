"""Exit criteria, and the verdicts on them."""

from datetime import datetime
from typing import Literal

from npi.model.base import Frozen, Id, Ids, Slug
from npi.model.duration import Age, Length
from npi.model.hostlist import HostList
from npi.model.plan import Links
from npi.model.rules import Rule

CriterionState = Literal["met", "failed", "missing", "stale", "waived"]


class Criterion(Frozen):
    id: Slug
    name: str = ""
    axis: Id | None = None
    phase: Id
    group: Id | None = None
    owner: Id | None = None
    after: Links = ()
    rework: Length | None = None
    rerun: Length | None = None
    nodes: HostList | None = None
    depends_on: Ids | None = None
    """The build components whose change outdates its evidence. By default, all."""
    grace: Age | None = None
    """How long a failure may stand before the approvals that rest on it go stale."""
    rule: Rule
    rationale: str = ""
    source: str = ""

    @property
    def title(self) -> str:
        return self.name or self.id


class Verdict(Frozen):
    state: CriterionState
    summary: str
    failing: tuple[str, ...] = ()
    """The nodes that break the rule."""
    silent: tuple[str, ...] = ()
    """The roster nodes with no usable result."""
    newest: datetime | None = None
    unresolved_failure: bool = False
    """The evidence is too old to count, but it was a failure, and nothing has cleared it."""

    @property
    def satisfied(self) -> bool:
        return self.state in ("met", "waived")
