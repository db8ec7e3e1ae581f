"""What people do to a program. Each event is one entry of its ledger, and is known by that entry's number."""

from collections.abc import Iterable, Iterator
from datetime import date, datetime
from typing import Annotated, Literal, TypeVar

from pydantic import Field

from npi.model.base import Frozen
from npi.model.bugs.bug import WaivedBug
from npi.model.fleet import HeldUnit
from npi.model.ledger.changes import Appointment, Change, GateTest, Guard
from npi.model.ledger.reviews import ReviewFrozen
from npi.model.ledger.week import WEEK_EVENTS, AxisReported, UpdatesRequested, WeeklyMailed, WorkAnswered
from npi.model.plan.deliveries import DeliveryReport
from npi.model.plan.duration import Length
from npi.model.plan.graph_ids import criterion_node, veto_node
from npi.model.program.buffer import Baselined
from npi.model.program.criteria import CriterionState
from npi.model.program.faults import Fault
from npi.model.registers.actions import ACTION_EVENTS, ActionChanged, ActionRaised

Interface = Literal["cli", "dashboard", "api", "demo"]
NOTE_EVENTS = (*ACTION_EVENTS, *WEEK_EVENTS)
"""The kinds on which no verdict, decision or date depends."""


class Actor(Frozen):
    name: str
    via: Interface


class Reasoned(Frozen):
    reason: str = ""


class Revised(Reasoned):
    kind: Literal["revised"] = "revised"
    revision: int
    digest: str
    build: dict[str, str]
    changes: tuple[Change, ...] = ()
    appointments: tuple[Appointment, ...] = ()
    request: int | None = None
    """The proposal that it carries out."""
    set_aside: tuple[GateTest, ...] = ()
    """What the revision before asked for, and this one does not. It spares a search of every revision."""
    delta: bool = False
    """Its document holds only what changed since the revision before."""
    stated: dict[str, date | None] | None = None
    """What it changes of the days from which time counts down. An entry older than that has None."""
    progress: bool = False
    """It records a start, a finish or time left."""
    risks: tuple[str, ...] = ()
    """What it changes of the risks, in words."""
    deliveries: tuple[DeliveryReport, ...] = ()
    """The promises and arrivals that it records, so that their history needs no search of every revision."""


class RevisionProposed(Reasoned):
    kind: Literal["revision_proposed"] = "revision_proposed"
    base: int
    digest: str
    guards: tuple[Guard, ...]
    changes: tuple[Change, ...] = ()
    """All that a review would list, so that nobody confirms one change and unknowingly gets another."""


class Terms(Frozen):
    """What one criterion is judged on."""

    definition: str
    build: dict[str, str]
    roster: str
    waivers: tuple[int, ...]
    units: str = ""
    """A digest of the serials on its roster, and of the changes to their versions."""


class Seen(Terms):
    """One criterion as a signer saw it."""

    state: CriterionState


class Requirements(Frozen):
    """What a product group asks of the platform, as it stood at Development Approval."""

    workloads: tuple[str, ...]
    stack: str | None
    bars: dict[str, str]
    """The pass bar of each of its own criteria."""


class GroupEvent(Reasoned):
    phase: str
    group: str
    acting_for: str | None = None
    """The signer, where a delegate acts."""


class Approved(GroupEvent):
    kind: Literal["approved"] = "approved"
    seen: dict[str, Seen]
    requirements: Requirements | None = None


class WentStale(GroupEvent):
    kind: Literal["went_stale"] = "went_stale"


class Vetoed(GroupEvent):
    kind: Literal["vetoed"] = "vetoed"
    lifts_when: str = ""
    estimate: Length | None = None
    tasks: tuple[str, ...] = ()
    unlinked: tuple[tuple[str, str], ...] = ()
    """Tasks that it named but cannot wait for, each with the reason."""


class LiftRequested(GroupEvent):
    kind: Literal["lift_requested"] = "lift_requested"


class Lifted(GroupEvent):
    kind: Literal["lifted"] = "lifted"
    vetoes: tuple[int, ...]


class Restated(Reasoned):
    """How long a criterion's rework or a group's veto still takes, or the tasks that fix it."""

    kind: Literal["restated"] = "restated"
    phase: str
    criterion: str | None = None
    group: str | None = None
    left: Length | None = None
    tasks: tuple[str, ...] = ()

    @property
    def node(self) -> str:
        return criterion_node(self.criterion) if self.criterion else veto_node(self.group or "", self.phase)


class ConditionSet(GroupEvent):
    kind: Literal["condition_set"] = "condition_set"
    text: str
    owner: str
    due: date


class ConditionClosed(GroupEvent):
    kind: Literal["condition_closed"] = "condition_closed"
    condition: int
    text: str


class Delegated(Reasoned):
    kind: Literal["delegated"] = "delegated"
    group: str
    delegate: str
    phases: tuple[str, ...]
    first_day: date
    last_day: date


class CriterionEvent(Reasoned):
    criterion: str
    definition: str
    """The event counts only while the criterion's definition has this digest."""
    group: str | None = None


class WaiverRequested(CriterionEvent):
    kind: Literal["waiver_requested"] = "waiver_requested"
    nodes: str = ""
    """A host list."""
    unexplained: bool = False
    """It covers a fault that no node explains, such as a slow run."""
    build: dict[str, str]
    expires: datetime
    faults: tuple[Fault, ...] | None = None
    """What it covers. An older npi recorded none: then it covers what was wrong when it was asked for."""
    limit: float | None = None
    """How much worse the values of those faults may get."""
    serials: dict[str, str] = Field(default_factory=dict)
    """By node, for those in the units table."""
    bugs: tuple[WaivedBug, ...] = ()


class Attested(CriterionEvent):
    kind: Literal["attested"] = "attested"
    link: str
    holds: bool = True


class CarriedForward(CriterionEvent):
    kind: Literal["carried_forward"] = "carried_forward"
    earlier: dict[str, str]
    build: dict[str, str]


class WithdrawalRequested(Reasoned):
    kind: Literal["withdrawal_requested"] = "withdrawal_requested"
    batch: int
    origin: str
    also_in: tuple[int, ...] = ()
    """The other batches that hold some of its results, which will go on counting."""


class UnitsChanged(Reasoned):
    kind: Literal["units_changed"] = "units_changed"
    digest: str
    """Of its rows, which are stored beside the ledger."""
    rows: int
    summary: str
    sheet: str = ""
    """A digest of all rows of the file that it came from."""


class BugsChanged(Reasoned):
    kind: Literal["bugs_changed"] = "bugs_changed"
    digest: str
    """Of the bugs that changed, which are stored beside the ledger."""
    rows: int
    summary: str
    origin: str = ""
    """The file or source whose list it took. A person's edit has none."""
    tracker: bool = False
    changes: tuple[Change, ...] = ()


class RemovalRequested(Reasoned):
    kind: Literal["removal_requested"] = "removal_requested"
    units: tuple[HeldUnit, ...]


class Answer(Reasoned):
    """An event that refers to an earlier entry."""

    entry: int
    subject: str
    """That entry in a few words, so that this one reads by itself."""


class Confirmed(Answer):
    kind: Literal["confirmed"] = "confirmed"
    guards: tuple[int, ...] = ()
    """For a proposed revision: the positions of the guards that this confirms."""
    final: bool = True
    """Nobody else is awaited."""


class Rejected(Answer):
    kind: Literal["rejected"] = "rejected"


class Revoked(Answer):
    kind: Literal["revoked"] = "revoked"


class Exited(Reasoned):
    kind: Literal["exited"] = "exited"
    phase: str
    carried_over: tuple[str, ...] = ()
    evidence: int = 0
    evidence_hash: str = ""
    """Of the batch numbered `evidence`, which was the newest."""


class Reopened(Reasoned):
    kind: Literal["reopened"] = "reopened"
    phase: str


Event = Annotated[
    Revised
    | RevisionProposed
    | Approved
    | WentStale
    | Vetoed
    | LiftRequested
    | Lifted
    | Restated
    | ConditionSet
    | ConditionClosed
    | Delegated
    | WaiverRequested
    | Attested
    | CarriedForward
    | WithdrawalRequested
    | UnitsChanged
    | BugsChanged
    | RemovalRequested
    | Confirmed
    | Rejected
    | Revoked
    | Exited
    | Reopened
    | ActionRaised
    | ActionChanged
    | WorkAnswered
    | AxisReported
    | UpdatesRequested
    | WeeklyMailed
    | Baselined
    | ReviewFrozen,
    Field(discriminator="kind"),
]


class Entry(Frozen):
    number: int
    time: datetime
    actor: Actor
    event: Event
    hash: str

    @property
    def by(self) -> str:
        """Who acted: "B for A" where B is A's delegate."""
        signer = self.event.acting_for if isinstance(self.event, GroupEvent) else None
        return f"{self.actor.name} for {signer}" if signer else self.actor.name


_Kind = TypeVar("_Kind")


def events_of(entries: Iterable[Entry], kind: type[_Kind]) -> Iterator[tuple[Entry, _Kind]]:
    """The entries of one kind, each with its event."""
    # Asking the class is several times faster than `isinstance`, which pydantic overrides.
    return ((entry, entry.event) for entry in entries if kind in type(entry.event).__mro__)  # type: ignore[misc]


def answers(entries: Iterable[Entry], kind: type[Answer]) -> dict[int, Entry]:
    """By the number of the entry answered."""
    return {event.entry: entry for entry, event in events_of(entries, kind)}
