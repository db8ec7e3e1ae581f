"""A large run keeps enough of a small run's speed per GPU."""

from collections.abc import Callable
from datetime import datetime

from npi.gating.rules.support.findings import Finding, NodeOutcome, amount, on_hosts, percent, worst
from npi.gating.rules.support.grades import Bar
from npi.gating.rules.support.latest import latest_runs, streak
from npi.gating.selection.scope import BROKEN, EvidenceScope
from npi.gating.selection.view import ResultView
from npi.model.evidence.results import Record
from npi.model.program.criteria import Sample
from npi.model.program.rules import Scaling


def judge(rule: Scaling, scope: EvidenceScope) -> Finding:
    view = scope.metric(rule.metric)

    def sized(fits: Callable[[int], bool]) -> ResultView:
        return view.only(each for each in view.series.values() if fits(each.gpus or 0))

    # A run that broke off before it printed its size may be the large one.
    unsized = sized(lambda gpus: not gpus).having(BROKEN)
    small = latest_runs(sized(lambda gpus: gpus == rule.from_gpus))
    large = latest_runs(sized(lambda gpus: gpus >= rule.to_gpus).plus(unsized))
    sides = {f"{rule.from_gpus:,} GPUs": small, f"{rule.to_gpus:,} GPUs or more": large}
    if not (records := [record for found in sides.values() if found for record in found[0]]):
        return Finding()
    # The ratio has no unit, so any one that all values convert to will do.
    bar = Bar(min(filter(None, (record.series.unit for record in records)), default=None))
    marks = [_side(size, found, bar, records[0].time) for size, found in sides.items()]
    if (whole := worst(marks)).outcome == "pass":
        whole = _efficiency(rule, small[0], large[0], bar)._replace(time=min(mark.time for mark in marks))
    nodes = on_hosts(
        ((r.series.node, NodeOutcome("pass", r.time)) for r in (large[0] if large else ())), scope.roster
    )
    return Finding(nodes, whole, sample=Sample(size=sum(1 for runs in sides.values() if runs), of="run"))


def _side(size: str, runs: list[list[Record]], bar: Bar, time: datetime) -> NodeOutcome:
    if not runs:
        return NodeOutcome("unknown", time, f"No run on {size}")
    mark = streak(runs, bar.grade)
    return mark._replace(note=f"The latest run on {size} gave no usable value ({mark.note})")


def _efficiency(rule: Scaling, small: list[Record], large: list[Record], bar: Bar) -> NodeOutcome:
    """The large run's worst value against the small run's best."""

    def per_gpu(record: Record) -> float:
        return (bar.grade(record).value or 0) / (1 if rule.per_gpu else record.series.gpus or 1)

    base = max(map(per_gpu, small))
    slowest = min(large, key=lambda record: (per_gpu(record), record.series.id))
    if base <= 0:
        return NodeOutcome(
            "unknown", slowest.time, f"The run on {rule.from_gpus:,} GPUs has no speed above 0"
        )
    share = per_gpu(slowest) / base
    note = f"{slowest.series.gpus:,} GPUs keep {percent(share, rule.at_least)} of the speed per GPU"
    note += f" of {rule.from_gpus:,} ({amount(per_gpu(slowest), bar.unit)} against {amount(base, bar.unit)};"
    note += f" the bar is {percent(rule.at_least)})"
    return NodeOutcome(Bar(None, rule.at_least).mark(share, slowest.time).outcome, slowest.time, note, share)
