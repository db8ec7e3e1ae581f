"""What every kind of rule can do, and the list of kinds. Each is a class in `npi.gating.rules`."""

from abc import abstractmethod
from datetime import datetime
from functools import cache
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Annotated, Any, Union, get_args

from pydantic import Field, GetPydanticSchema

from npi.model.base import Frozen
from npi.model.evidence.results import Subject

if TYPE_CHECKING:
    from npi.model.program.criteria import Criterion, Verdict
    from npi.model.program.inputs import EvaluationInput


RULE_KINDS = (
    "npi.gating.rules.all_pass:AllPass",
    "npi.gating.rules.pass_rate:PassRate",
    "npi.gating.rules.threshold:Threshold",
    "npi.gating.rules.outliers:Outliers",
    "npi.gating.rules.event_rate:EventRate",
    "npi.gating.rules.link_flaps:LinkFlaps",
    "npi.gating.rules.availability:Availability",
    "npi.gating.rules.job_success:JobSuccess",
    "npi.gating.rules.failure_rate:FailureRate",
    "npi.gating.rules.effective_training_time:EffectiveTrainingTime",
    "npi.gating.rules.soak:Soak",
    "npi.gating.rules.scaling:Scaling",
    "npi.gating.rules.attested:Attested",
    "npi.gating.rules.open_bugs:OpenBugs",
)
"""Named, not imported, because they are in the layer above. They load when a criterion is first parsed."""


class Rule(Frozen):
    """What a criterion asks of the evidence. A kind declares its name as `kind: Literal[...]`."""

    if TYPE_CHECKING:  # as a field here, it would move to the front of the stored JSON
        kind: str

    @property
    def subjects(self) -> tuple[Subject, ...]:
        """The checks and metrics that it reads, the main one first."""
        return ()

    @property
    def people(self) -> tuple[str, ...]:
        """The accounts that it names."""
        return ()

    @property
    def reference_build(self) -> str | None:
        """Another platform's build that it compares with."""
        return None

    def counts_roster(self, criterion: "Criterion") -> bool:
        """Whether it asks something of every node, so that a silent node keeps it from being met."""
        return False

    def can_fail_with_time(self, criterion: "Criterion") -> bool:
        """Whether it can turn failed with no new evidence."""
        return False

    @abstractmethod
    def verdict(self, inputs: "EvaluationInput", criterion: "Criterion") -> "Verdict":
        """The verdict on the evidence alone, before waivers."""

    def has_evidence(self, inputs: "EvaluationInput") -> bool:
        """False only if none has come by that moment, so that its verdict has always been `missing`."""
        return True

    @property
    def any_result_can_harm(self) -> bool:
        """Whether it has no fixed status or bar that tells harmful results from the others."""
        return False

    @abstractmethod
    def harmful_results(
        self, inputs: "EvaluationInput", criterion: "Criterion", since: datetime
    ) -> set[tuple[datetime, int]]:
        """The time and batch (0 for none) of all its evidence after `since` that can make it fail."""


@cache
def rule_kinds() -> dict[str, type[Rule]]:
    """The classes, by `kind`."""
    classes = map(resolve_name, RULE_KINDS)
    return {get_args(each.model_fields["kind"].annotation)[0]: each for each in classes}


def _union() -> Any:
    return Annotated[Union[*rule_kinds().values()], Field(discriminator="kind")]


AnyRule = Annotated[Rule, GetPydanticSchema(lambda _, handler: handler.generate_schema(_union()))]
