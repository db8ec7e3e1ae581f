"""What each kind of rule asks of the evidence. `npi.gating.rules` judges them."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from npi.model.base import Frozen, Id, Ids
from npi.model.plan.duration import Age, Duration, as_timedelta
from npi.model.program.quantities import Confidence, Count, Share, Span, Statistic

Names = Annotated[Ids, Field(min_length=1)]
Per = Literal["node", "run"]
"""`node` asks it of every node on the roster. `run` judges the runs, wherever they ran."""


class EvidenceRule(Frozen):
    """The filters that every rule on results shares."""

    max_age: Span | None = None
    workload: Id | None = None
    stack: Id | None = None
    min_gpus: Count | None = None
    min_nodes: Count | None = None
    labels: dict[Id, Names] = Field(default_factory=dict)
    """Each label must have one of these values."""


class WindowRule(EvidenceRule):
    """Judges all results of the last `window`. With a window, `max_age` bounds only the newest."""

    window: Span | None = None


class WatchRule(WindowRule):
    """Means something only once the nodes have been watched for `min_span`."""

    min_span: Span | None = None

    @model_validator(mode="after")
    def _can_be_met(self) -> Self:
        if self.min_span and self.window and as_timedelta(self.min_span) >= as_timedelta(self.window):
            raise ValueError(
                "Only time inside the window counts, and results always lag, so this min_span is never "
                "reached. Make it shorter than the window."
            )
        return self


class AllPass(EvidenceRule):
    """Each roster node's latest result passes."""

    kind: Literal["all_pass"]
    check: Names
    in_a_row: Annotated[Count, Field(le=10_000)] = 1
    accept_warn: bool = False
    per: Per = "node"


class PassRate(WindowRule):
    """Enough of all attempts pass. With `confidence`, the rate's lower bound must reach the bar too."""

    kind: Literal["pass_rate"]
    check: Names
    at_least: Share
    min_runs: Count = 1
    confidence: Confidence | None = None
    first_attempts: bool = False
    accept_warn: bool = False
    per: Per = "node"


class Reference(Frozen):
    """Another platform's figure: stated, or measured by the results that name its `build`."""

    name: Id = "the reference"
    value: Annotated[float, Field(gt=0)] | None = None
    build: Id | None = None

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        if (self.value is None) == (self.build is None):
            raise ValueError("A reference is a stated figure or a measured one. Give either value or build.")
        return self


class Threshold(WindowRule):
    """A statistic of a metric is within the bar. With `relative_to`, the bar is a multiple of that figure."""

    kind: Literal["threshold"]
    metric: Id
    at_least: float | None = None
    at_most: float | None = None
    unit: Id | None = None
    statistic: Statistic = "latest"
    min_runs: Annotated[Count, Field(le=1_000_000)] = 1
    relative_to: Reference | None = None
    per: Per | None = None
    """By default `node` if the criterion states `nodes`, and else `run`."""

    @model_validator(mode="after")
    def _has_a_bar(self) -> Self:
        if self.at_least is None and self.at_most is None:
            raise ValueError("A threshold needs a bar. Add at_least or at_most.")
        if self.at_least is not None and self.at_most is not None and self.at_least > self.at_most:
            raise ValueError("at_least is above at_most, so nothing can pass. Swap them.")
        return self


class Outliers(WindowRule):
    """No GPU or node is much worse than the fleet's median: in its latest run, or over a window."""

    kind: Literal["outliers"]
    metric: Id
    within: Annotated[Share, Field(gt=0)] = 0.05
    worse: Literal["lower", "higher", "either"] = "lower"
    unit: Id | None = None
    min_peers: Annotated[int, Field(ge=3)] = 3


class EventRate(WatchRule):
    """Few enough events: the results of a `metric`, the failures of a `check` or the rises of a `counter`."""

    kind: Literal["event_rate"]
    metric: Id | None = None
    check: Id | None = None
    counter: Id | None = None
    accept_warn: bool = False
    at_most: Annotated[float, Field(ge=0)] = 0
    per: Literal["node", "fleet", "1000_node_days"] = "node"

    @model_validator(mode="after")
    def _names_its_events(self) -> Self:
        if sum(name is not None for name in (self.metric, self.check, self.counter)) != 1:
            raise ValueError("An event rate counts one thing. Give one of metric, check and counter.")
        return self


class LinkFlaps(WatchRule):
    """No link goes down more than `at_most` times, or for longer than NCCL waits."""

    kind: Literal["link_flaps"]
    at_most: Annotated[int, Field(ge=0)] = 0
    nccl_ib_timeout: Annotated[int, Field(ge=1, le=31)] = 20
    nccl_ib_retry_cnt: Annotated[int, Field(ge=1, le=7)] = 7


class Availability(WatchRule):
    """The nodes were up for enough of the time in which they were watched."""

    kind: Literal["availability"]
    check: Id = "slurm node"
    at_least: Share


class JobRule(WindowRule):
    """Judges job records: results whose `value` is how long they ran, and whose `time` is their end."""

    check: Id = "slurm job"


class JobSuccess(JobRule):
    """Enough jobs complete."""

    kind: Literal["job_success"]
    at_least: Share
    min_runs: Count = 1
    confidence: Confidence | None = None
    ignore_states: Ids = ("CANCELLED", "PREEMPTED")


class FailureRate(JobRule):
    """Failures per 1,000 node-days are under the bar, and so is the rate's upper bound."""

    kind: Literal["failure_rate"]
    at_most: Annotated[float, Field(ge=0.000001)]
    confidence: Confidence = 0.9
    states: Ids = ()
    """The job states that count as failures. By default, every failed job counts."""


class EffectiveTrainingTime(JobRule, WatchRule):
    """Enough of the jobs' time is left after restarts, and after the work lost since a checkpoint."""

    kind: Literal["effective_training_time"]
    at_least: Share
    checkpoint_every: Span = Duration(1, "h", elapsed=True)
    restart: Age = Duration(10, "m", elapsed=True)


class Soak(JobRule):
    """So many hours of passing runs since the last failure."""

    kind: Literal["soak"]
    hours: Annotated[float, Field(gt=0)]
    unbroken: bool = False
    """One run must last that long."""
    per: Per = "node"


class Scaling(EvidenceRule):
    """The latest run on `to_gpus` or more keeps enough of the speed per GPU of the latest on `from_gpus`."""

    kind: Literal["scaling"]
    metric: Id
    from_gpus: Count
    to_gpus: Count
    at_least: Share
    per_gpu: bool = True
    """False if the metric is a total for the whole run."""

    @model_validator(mode="after")
    def _scales_up(self) -> Self:
        if self.from_gpus >= self.to_gpus:
            raise ValueError("from_gpus is not below to_gpus. Give the small run first.")
        return self


class Attested(Frozen):
    """A named person says that it holds, and links to the proof."""

    kind: Literal["attested"]
    by: Ids = ()
    """Who may attest. By default its group's signers, or else its owner, its axis's owners and the TPMs."""
    statement: str = ""
    max_age: Span | None = None


MeasuredRule = (
    AllPass
    | PassRate
    | Threshold
    | Outliers
    | EventRate
    | LinkFlaps
    | Availability
    | JobSuccess
    | FailureRate
    | EffectiveTrainingTime
    | Soak
    | Scaling
)
Rule = Annotated[MeasuredRule | Attested, Field(discriminator="kind")]
