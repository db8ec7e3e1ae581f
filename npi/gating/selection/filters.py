"""The filters that a result must pass to count for a criterion, apart from its age and build."""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from npi.model.base import name_key
from npi.model.evidence.results import PER_RESULT_LABELS, Series
from npi.model.program.criteria import Criterion
from npi.model.program.program import ProductGroup, Program, standard_phase

if TYPE_CHECKING:
    from npi.gating.rules.base import MeasuredRule


class Filter(NamedTuple):
    """One condition on a series."""

    wording: str
    """Completes "it must be ..."."""
    met_by: Callable[[Series], bool]
    lacks_field: Callable[[Series], bool] = lambda _: False
    """Whether the series lacks the field. A run that broke off before it printed the field still counts."""


def run_filters(program: Program, criterion: Criterion, rule: "MeasuredRule") -> Iterator[Filter]:
    """Who ran it, on what and at what scale."""
    stack = rule.stack
    if criterion.group:
        group = program.group(criterion.group)
        yield Filter(f"for the group {group.id}", lambda series: _is_for(group, series))
        if standard_phase(criterion.phase) == "pvt":
            people, stack = (*group.signers, *group.members), stack or group.stack
            yield Filter(f"run by {group.title}'s own people", lambda series: _by_one_of(series, people))
    if stack:
        yield Filter(f"on the stack {stack}", lambda series: _among(series.stack, [stack]))
    if workload := rule.workload:
        yield Filter(f"of the workload {workload}", lambda series: _among(series.workload, [workload]))
    if gpus := rule.min_gpus:
        yield Filter(
            f"on {gpus:,} GPUs or more",
            lambda series: (series.gpus or 0) >= gpus,
            lambda series: series.gpus is None,
        )


def label_filters(rule: "MeasuredRule") -> list[Filter]:
    return [_label(name, values) for name, values in rule.labels.items() if name not in PER_RESULT_LABELS]


def reference_builds(program: Program) -> list[str]:
    """The other platforms, whose results never count as this one's."""
    return [build for each in program.criteria if (build := each.rule.reference_build)]


def names_build(named: str | None, builds: Sequence[str]) -> bool:
    """`H100` is named by `H100` and by `hardware=H100,firmware=1.2`."""
    if not named:
        return False
    parts = [part.strip() for part in named.split(",")]
    return any(_among(name, builds) for name in (named, *parts, *(p.partition("=")[2] for p in parts)))


def _label(name: str, values: Sequence[str]) -> Filter:
    return Filter(
        f"labelled {name}={' or '.join(values)}",
        lambda series: _among(series.labels.get(name), values),
        lambda series: name not in series.labels,
    )


def _is_for(group: ProductGroup, series: Series) -> bool:
    if series.group:
        return _among(series.group, (group.id, group.title))
    return _among(series.workload, group.workloads)


def _by_one_of(series: Series, people: Sequence[str]) -> bool:
    return name_key(series.run_by or "") in map(name_key, people)


def _among(given: str | None, wanted: Sequence[str]) -> bool:
    return given is not None and (given in wanted or given.casefold() in map(str.casefold, wanted))
