"""One judge for each kind of rule."""

from collections.abc import Sequence

from npi.model.criteria import Verdict
from npi.model.evidence import Result
from npi.model.rules import AllPass, Rule, Threshold
from npi.model.wording import figure, some


def judge_rule(rule: Rule, results: Sequence[Result], roster: Sequence[str]) -> Verdict:
    return _all_pass(rule, results, roster) if isinstance(rule, AllPass) else _threshold(rule, results)


def _all_pass(rule: AllPass, results: Sequence[Result], roster: Sequence[str]) -> Verdict:
    latest = {result.node or "": result.status for result in results}
    nodes = roster or sorted(latest)
    good = ("pass", "warn") if rule.accept_warn else ("pass",)
    silent = tuple(node for node in nodes if latest.get(node) in (None, "error", "skipped"))
    failing = tuple(node for node in nodes if node not in silent and latest[node] not in good)
    summary = f"{len(nodes) - len(silent) - len(failing)} of {len(nodes)} nodes pass"
    summary += f"; failing: {some(failing)}" * bool(failing) + f"; no result: {some(silent)}" * bool(silent)
    if failing:
        return Verdict(state="failed", summary=summary, failing=failing, silent=silent)
    return Verdict(state="missing" if silent or not nodes else "met", summary=summary, silent=silent)


def _threshold(rule: Threshold, results: Sequence[Result]) -> Verdict:
    if not results or (value := results[-1].value) is None:
        return Verdict(state="missing", summary=f"No result for {rule.metric}")
    low = rule.at_least is not None and value < rule.at_least
    high = rule.at_most is not None and value > rule.at_most
    return Verdict(state="failed" if low or high else "met", summary=f"{rule.metric} is {figure(value)}")
