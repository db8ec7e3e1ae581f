"""A program: its plan, and the phases, axes, criteria and product groups that judge it."""

import re
from datetime import date, datetime
from typing import Annotated, Literal, TypeVar
from zoneinfo import ZoneInfo

from pydantic import BeforeValidator, Field, model_validator

from npi.model.base import Frozen, Id, Ids, OneOrMany, Slug, name_key
from npi.model.bugs.words import BugWords
from npi.model.dates import Day, Moment, ZoneName
from npi.model.diagnostics import NotFound
from npi.model.evidence.hostlist import HostList, expand_hosts
from npi.model.plan.duration import Length
from npi.model.plan.tasks import Plan
from npi.model.program.buffer import BufferSettings, RiskSettings
from npi.model.program.criteria import Criterion
from npi.model.program.sources import Source
from npi.model.registers.risks import Risk

PHASE_NAMES = {
    "concept": "Concept",
    "hack": "Hack",
    "por": "PoR/Design",
    "evt": "EVT",
    "dvt": "DVT",
    "pvt": "PVT",
    "mp-pilot": "MP Pilot",
    "mp": "MP",
}
DEFAULT_PHASES = ("concept", "hack", "por", "evt", "dvt", "pvt", "mp")


class Phase(Frozen):
    id: Slug
    name: str
    signoff: bool
    deadline: Moment | None = None

    @model_validator(mode="before")
    @classmethod
    def _standard_defaults(cls, value: object) -> object:
        """`dvt2` is a second DVT: it is named DVT2 and asks for sign-off."""
        given = {"id": value} if isinstance(value, str) else value
        if not isinstance(given, dict):
            return given
        phase_id = str(given.get("id", ""))
        standard = standard_phase(phase_id)
        name = PHASE_NAMES[standard] + phase_id[len(standard) :] if standard else phase_id
        return {"name": name, "signoff": standard in ("por", "dvt", "pvt")} | given


def standard_phase(phase_id: str) -> str | None:
    stem = re.sub(r"[-_ ]?(?<!\d)\d+$", "", phase_id.lower())
    return stem if stem in PHASE_NAMES else None


class Axis(Frozen):
    id: Slug
    name: str = ""
    in_production: str = ""
    owners: Ids = ()

    @property
    def title(self) -> str:
        return self.name or self.id


class ProductGroup(Frozen):
    id: Slug
    name: str = ""
    signers: Ids = ()
    members: Ids = ()
    """Who else counts as the group's own people when they run a workload."""
    workloads: Ids = ()
    stack: Id | None = None
    """The group's production stack."""
    review: Length | None = None

    @property
    def title(self) -> str:
        return self.name or self.id


class DatedBuild(Frozen):
    """The components that change on that day. The others stay as they were."""

    since: Moment = Field(alias="from")
    components: dict[Id, Id]


def _undated(value: object) -> object:
    if isinstance(value, dict):
        return {phase: day or None for phase, day in value.items()}
    listed = [value] if isinstance(value, str) else value
    return dict.fromkeys(map(str, listed)) if isinstance(listed, list | tuple) else listed


_Named = TypeVar("_Named", Phase, Axis, ProductGroup, Criterion)


def _find(what: str, name: str, among: tuple[_Named, ...]) -> _Named:
    for matches in (lambda item: item.id == name, lambda item: item.id.casefold() == name.casefold()):
        if found := next(filter(matches, among), None):
            return found
    raise NotFound(what, name, (item.id for item in among))


class Program(Plan):
    format: Literal[1] = 1
    id: Slug
    sample: bool = False
    """Invented data, which every page and report labels as such."""
    timezone: ZoneName = "UTC"
    supplier_ga: Day | None = None
    production_gate: Id | None = None
    phases: Annotated[tuple[Phase, ...], OneOrMany] = Field(
        default_factory=lambda: tuple(map(Phase.model_validate, DEFAULT_PHASES)), min_length=1
    )
    exited: Annotated[dict[Id, Day | None], BeforeValidator(_undated)] = Field(default_factory=dict)
    """Phases that closed before the program was first loaded, with their dates if known."""
    axes: tuple[Axis, ...] = ()
    tpms: Ids = ()
    viewers: Ids = ()
    suppliers: Ids = ()
    """They see their own deliveries, and nothing else."""
    build: dict[Id, Id] = Field(default_factory=dict)
    builds: tuple[DatedBuild, ...] = ()
    unit_components: Ids = ()
    """Those whose versions only the units table gives."""
    nodes: HostList | None = None
    gpus_per_node: Annotated[int, Field(ge=1, le=1024)] | None = None
    product_groups: tuple[ProductGroup, ...] = ()
    criteria: tuple[Criterion, ...] = ()
    sources: tuple[Source, ...] = ()
    bugs: BugWords = Field(default_factory=BugWords)
    buffer: BufferSettings = Field(default_factory=BufferSettings)
    risk: RiskSettings = Field(default_factory=RiskSettings)
    risks: tuple[Risk, ...] = ()

    def wall_clock(self, moment: datetime) -> datetime:
        """As the plan gives times: local, and to the minute."""
        return moment.astimezone(self.zone).replace(tzinfo=None, second=0, microsecond=0)

    @property
    def components(self) -> set[str]:
        dated = (name for build in self.builds for name in build.components)
        return {*self.build, *dated, *self.unit_components}

    @property
    def title(self) -> str:
        return self.name or self.id

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    @property
    def production_phase(self) -> Phase:
        """The phase whose exit is internal GA: by default the last PVT, or else the last phase."""
        if self.production_gate:
            return self.phase(self.production_gate)
        return ([phase for phase in self.phases if standard_phase(phase.id) == "pvt"] or self.phases)[-1]

    def local(self, moment: date) -> date:
        """A time that names its zone, as the program's own clock shows it. Schedules know no zones."""
        if isinstance(moment, datetime) and moment.tzinfo:
            return moment.astimezone(self.zone).replace(tzinfo=None)
        return moment

    def is_supplier(self, name: str | None) -> bool:
        """In any spelling that their account could have."""
        return bool(name and self.suppliers) and name_key(name or "") in map(name_key, self.suppliers)

    def phase(self, phase_id: str) -> Phase:
        return _find("phase", phase_id, self.phases)

    def axis(self, axis_id: str) -> Axis:
        return _find("axis", axis_id, self.axes)

    def group(self, group_id: str) -> ProductGroup:
        return _find("product group", group_id, self.product_groups)

    def criterion(self, criterion_id: str) -> Criterion:
        return _find("criterion", criterion_id, self.criteria)

    def groups_asked(self, phase: Phase) -> tuple[ProductGroup, ...]:
        return self.product_groups if phase.signoff else ()

    def roster(self, criterion: Criterion) -> tuple[str, ...]:
        return expand_hosts(criterion.nodes or self.nodes or "")
