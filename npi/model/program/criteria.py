"""Exit criteria, and the verdicts on them."""

from collections.abc import Sequence
from datetime import date, datetime
from typing import Annotated, Literal

from pydantic import Field

from npi.model.base import Frozen, Id, Ids, Slug
from npi.model.bugs.bug import BlockingBug
from npi.model.evidence.hostlist import HostList
from npi.model.formatting import pluralize
from npi.model.plan.duration import Age, Length
from npi.model.plan.tasks import Links
from npi.model.program.faults import Fault
from npi.model.program.quantities import Share
from npi.model.program.rules import AnyRule

CriterionState = Literal["met", "failed", "missing", "stale", "waived"]
WORST_FIRST: tuple[CriterionState, ...] = ("failed", "stale", "missing", "waived", "met")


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
    tolerance: Annotated[Share, Field(lt=1)] = 0
    """The share of the roster that may be failing or silent."""
    grace: Age | None = None
    """How long a failure may stand before the approvals that rest on it go stale."""
    rule: AnyRule
    rationale: str = ""
    source: str = ""

    @property
    def title(self) -> str:
        return self.name or self.id

    @property
    def counts_roster(self) -> bool:
        return self.rule.counts_roster(self)


class Attestation(Frozen):
    """A person's statement on a criterion of the kind `attested`. The newest counts."""

    criterion: str
    by: str
    time: datetime
    link: str
    note: str = ""
    holds: bool = True


class Sample(Frozen):
    """How much evidence a verdict rests on."""

    size: int
    of: str
    """What was counted, such as `node` or `job`."""
    rules_out: str = ""
    """Such as `a failure rate above 4.6% (95% confidence)`."""


class FirstPass(Frozen):
    """How many nodes passed at their first attempt on this build."""

    passed: int
    tried: int


class TypedIn(Frozen):
    """One result that names many nodes, and hides a failure that their own results show."""

    batch: int
    nodes: str
    hides: str
    """The verdict's summary without it."""


class LateFailure(Frozen):
    """Failures that came after the results that clear them. The batch and the time are the last one's."""

    batch: int
    time: datetime
    nodes: tuple[str, ...]


class Verdict(Frozen):
    """Whether a criterion is met at one moment, and why."""

    state: CriterionState
    summary: str
    failing: tuple[str, ...] = ()
    """The nodes that break the rule."""
    silent: tuple[str, ...] = ()
    """The roster nodes with no usable, current result."""
    unexplained: bool = False
    """Something is wrong that would remain if the failing and silent nodes were excused."""
    faults: tuple[Fault, ...] = ()
    """All that is wrong, test by test. A met criterion has those that its tolerance allows."""
    roster_size: int = 0
    """How many nodes it is counted against. It is 0 for a rule on runs."""
    tolerated: int = 0
    """How many nodes may be failing or silent while it is met."""
    off_roster: tuple[str, ...] = ()
    """The nodes that have results but are not on the roster."""
    off_build: tuple[str, ...] = ()
    """The roster nodes whose newest result names another build or serial. They do not pass."""
    uncounted: str = ""
    """If evidence is lacking: what the newest result that was turned away is not, as "for the group ads"."""
    value: float | None = None
    """The figure that was held against the bar, for the kinds that have one."""
    sample: Sample | None = None
    first_pass: FirstPass | None = None
    newest: datetime | None = None
    lapses: datetime | None = None
    """If it is met: when, at the latest, it stops being so unless new evidence comes."""
    unresolved_failure: bool = False
    """The evidence is too old to count, but it was a failure, and nothing has cleared it."""
    since: date | None = None
    """The day from which it has been met, failing or waiting. It is found only if a length runs from it."""
    restated: bool = False
    """The last restatement of its rework is of the present failure."""
    typed_in: TypedIn | None = None
    late_failure: LateFailure | None = None
    bugs: tuple[BlockingBug, ...] = ()
    """The open bugs that it counts. If it is not waived, those that a waiver covers are left out."""
    bugs_allowed: int = 0
    fixes: tuple[BlockingBug, ...] = ()
    """The open bugs that name its failure."""
    fixed: datetime | None = None
    """When the bug that had a date for its present failure was closed."""

    @property
    def satisfied(self) -> bool:
        return self.state in ("met", "waived")

    @property
    def needs_rework(self) -> bool:
        """A failure does not pass by growing old."""
        return self.state == "failed" or self.unresolved_failure

    @property
    def basis(self) -> str:
        """The first-pass yield and the sample, to show beside the summary."""
        parts = []
        if self.first_pass:
            parts.append(f"first-pass yield {self.first_pass.passed:,} of {self.first_pass.tried:,}")
        if self.sample:
            rules_out = f", which rules out {self.sample.rules_out}" if self.sample.rules_out else ""
            parts.append(f"a sample of {pluralize(self.sample.size, self.sample.of)}{rules_out}")
        return "; ".join(parts)


def too_many(bugs: Sequence[BlockingBug], allowed: int) -> bool:
    """A bug that cannot be placed is never among those allowed."""
    return len(bugs) > allowed or any(bug.unplaced for bug in bugs)
