"""The base class of every kind of node, and what a kind is given to build its nodes and blockers."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Protocol, Self, TypeVar, cast

from npi.model.dates import date_of
from npi.model.nodes.task_index import TaskIndex
from npi.model.plan.duration import ZERO, Duration
from npi.model.plan.links import Link
from npi.model.plan.tasks import Task
from npi.model.program.criteria import Verdict
from npi.model.program.program import Phase, ProductGroup, Program

if TYPE_CHECKING:
    from npi.model.ledger.events import Vetoed


class Page(NamedTuple):
    """A dashboard page and its query parameters."""

    name: str
    parameters: Mapping[str, str]


@dataclass(frozen=True)
class Blocker:
    """One reason that a gate is not ready, with all that a page or report needs to show it."""

    node: str
    """The id of the node whose finish clears it."""
    text: str
    owner: str
    page: Page
    state: str = ""
    """If set, a table shows this state with `subject` and `detail`, in place of `text`."""
    subject: str = ""
    detail: str = ""
    counted: bool = False
    """The gate's one-line summary already counts it, so does not quote `text`."""


class TimeLeft(NamedTuple):
    """What one ledger entry says of a node."""

    since: date
    length: Duration | None
    tasks: tuple[str, ...]
    time: datetime


class GroupDecision(Protocol):
    """The part of a `SignOff` that nodes read."""

    @property
    def group(self) -> ProductGroup: ...
    @property
    def state(self) -> str: ...
    @property
    def reason(self) -> str: ...
    @property
    def vetoes(self) -> Sequence["Vetoed"]: ...
    @property
    def approved_at(self) -> datetime | None: ...


@dataclass(frozen=True)
class PhaseState:
    """What is known of one phase."""

    program: Program
    phase: Phase
    verdicts: Mapping[str, Verdict]
    signoffs: Sequence[GroupDecision]
    exited: bool
    is_next: bool
    """It is the first phase that has not exited."""
    time_left: Mapping[str, Sequence[TimeLeft]] = field(default_factory=dict)


@dataclass
class PhaseGraph:
    """The nodes that lead to one gate, while each kind adds its own."""

    state: PhaseState
    tasks: TaskIndex
    open: set[str]
    """The ids of the unfinished summaries and nodes of every phase."""
    nodes: list[Task] = field(default_factory=list)
    unestimated: dict[str, str] = field(default_factory=dict)
    """Nodes that need time but have no estimate, each with the reason."""
    counts_from: dict[str, date] = field(default_factory=dict)
    """The day from which a node's length runs, unless what it follows ends later. By default, today."""
    not_due: set[str] = field(default_factory=set)
    """Nodes that block the gate, and that nobody is expected to have cleared yet."""
    axis_inputs: dict[str | None, list[str]] = field(default_factory=lambda: defaultdict(list))
    """The nodes that each axis exit waits for."""
    gate_inputs: list[Link] = field(default_factory=list)
    """What the gate waits for. Sign-offs go between these and the gate."""

    def add(self, node: "Node", is_open: bool = False, links: Iterable[Link] | None = None) -> str:
        """Returns its id. It is marked finished unless it is open or waits for something that is.

        `links` are those of its links that need looking at, if not all.
        """
        if is_open or self.waits(node.after if links is None else links):
            self.open.add(node.id)
        self.nodes.append(node if node.id in self.open else node.model_copy(update={"percent_complete": 100}))
        return node.id

    def count_from(self, node: "Node", *days: date | None) -> None:
        """From the last of those days. If one is unknown, it starts today as any other work does."""
        if None not in days:
            self.counts_from[node.id] = max([date_of(self.state.program.start), *filter(None, days)])

    def waits(self, links: Iterable[Link]) -> bool:
        return any(self.is_open(link.predecessor) for link in links)

    def is_open(self, name: str) -> bool:
        return name in self.open or name in self.tasks.open_details


class Node(Task):
    """A task that npi adds to the plan to schedule something other than work."""

    is_task = False
    id_prefix: ClassVar[str]
    """Its ids begin with this."""
    reserves_prefix: ClassVar[bool] = True
    """Whether tasks' ids may not begin with the prefix. False if stored plans may already use it."""
    blocker_rank: ClassVar[int] = 1
    """Blockers of a lower rank are listed first."""
    protects_work: ClassVar[bool] = False
    """The tasks that it waits for are never proposed for dropping."""
    slip_words: ClassVar[Mapping[str, tuple[str, str]]] = {}
    """For each `slip_cause` that it gives, the words for a later date and for an earlier one."""

    @classmethod
    def unchecked(cls, **fields: object) -> Self:
        """As `model_construct`, which takes ten times as long."""
        return cast(Self, _blank(cls)).model_copy(update=fields)

    @classmethod
    def add_to(cls, graph: PhaseGraph) -> None:
        """Adds the phase's nodes of this kind."""

    @classmethod
    def blockers(cls, state: PhaseState) -> Iterable[Blocker]:
        """Asked only of a phase that has not exited."""
        return ()

    @classmethod
    def link_targets(cls, program: Program) -> Iterable[str]:
        """The ids of this kind that a plan may name in `after`."""
        return ()

    @property
    def page(self) -> Page | None:
        """Where people act on it."""
        return None

    @property
    def overdue_text(self) -> str:
        return f"{self.title} is overdue"

    @property
    def overdue_remedy(self) -> str:
        return "restate its time left, or name the tasks that fix it"

    @property
    def work_title(self) -> str:
        """What the time that it takes is spent on."""
        return self.slip_title

    @property
    def slip_title(self) -> str:
        """What the journal calls it."""
        return self.title

    @property
    def slip_cause(self) -> str | None:
        """The cause that is reported when its length moves a date."""
        return None

    @property
    def causes_waiting(self) -> bool:
        """It waits for a fix. Once its stated time has run out, the days that pass are `not_updated`."""
        return False


_Kind = TypeVar("_Kind", bound=Node)


def nodes_of(tasks: Iterable[Task], kind: type[_Kind]) -> list[_Kind]:
    # `is_task` comes first, since isinstance is slow on pydantic models.
    return [task for task in tasks if not task.is_task and isinstance(task, kind)]


def work_title(task: Task) -> str:
    """For lists of what takes time, where a criterion's own name would read as good news."""
    return task.work_title if isinstance(task, Node) else task.title


def page_of(task: Task) -> Page:
    return (isinstance(task, Node) and task.page) or Page("plan", {"task": task.id})


@cache
def _blank(kind: type[Node]) -> Node:
    required: dict[str, Any] = {name: None for name, each in kind.model_fields.items() if each.is_required()}
    return kind.model_construct(**required)


def links_from(predecessors: Iterable[str], why: str) -> tuple[Link, ...]:
    return tuple([Link(predecessor, "FS", ZERO, why) for predecessor in predecessors])
