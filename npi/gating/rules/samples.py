"""The size of a sample, and what it can rule out."""

from npi.gating.rules.confidence import highest_count, highest_share
from npi.gating.rules.findings import percent
from npi.model.criteria import Sample
from npi.model.wording import figure

_USUAL_CONFIDENCE = 0.95


def share_sample(failures: int, size: int, noun: str, confidence: float | None = None) -> Sample:
    confidence = confidence or _USUAL_CONFIDENCE
    if failures >= size:
        return Sample(size=size, of=noun)
    bound = percent(highest_share(failures, size, confidence))
    rules_out = f"a failure rate above {bound} ({percent(confidence)} confidence)"
    return Sample(size=size, of=noun, rules_out=rules_out)


def rate_sample(events: int, node_days: float, confidence: float = _USUAL_CONFIDENCE) -> Sample | None:
    if node_days <= 0:
        return None
    bound = figure(float(f"{1000 * highest_count(events, confidence) / node_days:.3g}"))
    rules_out = f"a rate above {bound} per 1,000 node-days ({percent(confidence)} confidence)"
    size, of = (node_days, "node-day") if node_days >= 2 else (24 * node_days, "node-hour")
    return Sample(size=int(size), of=of, rules_out=rules_out)
