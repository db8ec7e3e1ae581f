"""What a verdict rests on besides current results: carried evidence, or one row for many nodes."""

from dataclasses import replace

from npi.gating.selection.view import ResultView
from npi.model.evidence.hostlist import expand_hosts
from npi.model.evidence.results import Series
from npi.model.program.builds import build_text, changed_components
from npi.model.program.criteria import Criterion, TypedIn, Verdict
from npi.model.program.inputs import EvaluationInput

_MULTI_NODE_TOOLS = ("nccl", "slurm", "training", "kernel_log")
"""How the names begin of the results that a tool writes for a run on several nodes."""


def with_carried_builds(inputs: EvaluationInput, criterion: Criterion, verdict: Verdict) -> Verdict:
    """Names the earlier builds, as far back as its state depends on their evidence."""
    builds = inputs.builds
    present = builds.at(inputs.moment, criterion.depends_on)
    if all(later != present for _, later in builds.carried):
        return verdict
    needed, before = list[str](), None
    for first in reversed(range(len(builds.carried) + 1)):
        fewer = replace(inputs, builds=replace(builds, carried=builds.carried[first:]))
        found = criterion.rule.verdict(fewer, criterion)
        if before and (found.state, found.silent) != (before.state, before.silent):
            earlier = builds.carried[first][0]
            needed.append(build_text(changed_components(present, earlier) or earlier))
        if found.state == verdict.state:
            break
        before = found
    if not needed:
        return verdict
    summary = f"{verdict.summary}; carried forward: it ran on {' and '.join(reversed(needed))}"
    return verdict.model_copy(update={"summary": summary})


def with_typed_in(inputs: EvaluationInput, criterion: Criterion, verdict: Verdict) -> Verdict:
    """Marks a met verdict that would be failed, but for results that each name many nodes."""
    shared: dict[int, Series] = {}
    for subject in criterion.rule.subjects if verdict.state == "met" and criterion.counts_roster else ():
        if not subject.name.casefold().startswith(_MULTI_NODE_TOOLS):
            groups = inputs.evidence.series(subject).groups("names many nodes", _names_many_nodes)
            shared |= groups.get(True, {})
    if not shared:
        return verdict
    without = criterion.rule.verdict(replace(inputs, excluded_series=frozenset(shared)), criterion)
    if not without.needs_rework:
        return verdict
    by_subject = (
        [each for each in shared.values() if each.subject.key == s.key] for s in criterion.rule.subjects
    )
    rows = [row for own in by_subject for row in ResultView.of(inputs.evidence, own, inputs.moment).latest()]
    hiding = [row for row in rows if not set(without.failing).isdisjoint(expand_hosts(row.series.node or ""))]
    newest = max(hiding or rows, key=lambda row: (row.time, row.batch, row.series.node))
    typed = TypedIn(batch=newest.batch, nodes=newest.series.node or "", hides=without.summary)
    return verdict.model_copy(update={"typed_in": typed})


def _names_many_nodes(series: Series) -> bool:
    return series.node is not None and ("[" in series.node or "," in series.node)
