"""The test that each series of one check or metric is a result of, under one rule."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from npi.gating.selection.by_unit import UnitSeries
from npi.gating.selection.scope import EvidenceScope
from npi.gating.selection.view import ResultView
from npi.model.evidence.hostlist import stored_hosts
from npi.model.evidence.identity import CLUSTER, DOMAIN, identifying_labels, nccl_hosts, stray_labels
from npi.model.evidence.results import Series, Subject

Labels = frozenset[tuple[str, str]]
NO_LABELS: Labels = frozenset()
_SITE = (CLUSTER, DOMAIN)


class _Traits(NamedTuple):
    labels: Labels
    site: Labels
    shows_devices: bool
    former_host: str
    """The short name that it gave, if its unit has moved since."""


class Identities:
    """A test is a node, a device, a check or metric, and the identifying labels."""

    def __init__(self, scope: EvidenceScope, subject: Subject) -> None:
        self.scope, self.subject = scope, subject
        rule, index = scope.rule, scope.inputs.evidence.series(subject)
        strays = frozenset[str]().union(*index.groups("stray labels", stray_labels))
        # A label that the rule fixes tells nothing apart. One for which it lists several values does.
        fixed = (name for name, values in rule.labels.items() if len(values) == 1)
        self._ignored = frozenset(name.casefold() for name in (*rule.ignore_labels, *fixed))
        self._listed = strays.intersection(rule.labels)
        name = "identities", strays, self._ignored, self._listed
        stored = index.stored if isinstance(index, UnitSeries) else {}
        known: dict[object, _Traits] = {}

        def traits_of(placed: Series) -> _Traits:
            series, node = stored.get(placed.id, placed), placed.node
            if series.node != node or "." in (node or ""):
                return self._traits_of(series, strays, node)
            # Thousands of series differ only in their node.
            key = series.identifying, not series.device, not series.gpus, *series.labels.items()
            return known.get(key) or known.setdefault(key, self._traits_of(series, strays, node))

        groups = index.groups(name, traits_of)
        sites = {pair for traits in groups for pair in traits.site}
        self._one_site = len(sites) == len(dict(sites))
        self.is_plain = self._one_site and not any(each.labels or each.shows_devices for each in groups)
        """Each node has one test."""
        self.has_labels = any(each.labels for each in groups)
        self._traits = {} if self.is_plain else {n: traits for traits, own in groups.items() for n in own}

    def device(self, series: Series) -> str | None:
        return None if "device" in self._ignored else series.device

    def labels(self, series: Series) -> Labels:
        """Without its cluster and domain."""
        return self._traits[series.id].labels if series.id in self._traits else NO_LABELS

    def on_one_node(self, series: list[Series]) -> dict[int, Labels]:
        """By series id. Cluster and domain count only where the node's name is in use in several."""
        if self._one_site:
            return {each.id: self.labels(each) for each in series}
        traits = {each.id: self._traits[each.id] for each in series}
        # A unit that has moved to another cluster under another name is still one unit.
        sites = {(own.former_host, *pair) for own in traits.values() for pair in own.site}
        shared = {name for (_, name), uses in Counter(each[:2] for each in sites).items() if uses > 1}
        return {n: own.labels | {pair for pair in own.site if pair[0] in shared} for n, own in traits.items()}

    def name(self, series: Series, labels: Labels | None = None) -> str:
        """Such as `GPU 3, port 2`. It is empty for a node's only test."""
        pairs = sorted(self.labels(series) if labels is None else labels)
        return ", ".join(filter(None, (device_name(self.device(series)), *map(" ".join, pairs))))

    def gpus_of_run(self, series: Series) -> int | None:
        """An NCCL run inside one node shows how many GPUs that node has."""
        return series.gpus if nccl_hosts(series) == 1 and "device" not in self._ignored else None

    def ever(self, *, any_build: bool = False) -> ResultView:
        return replace(self.scope, since=None, any_build=any_build or self.scope.any_build).view(self.subject)

    def _traits_of(self, series: Series, strays: frozenset[str], node: str | None) -> _Traits:
        """`series` is as it was stored, and `node` is where its unit is now."""
        labels = identifying_labels(series, strays)
        labels |= {name: series.labels[name] for name in self._listed if name in series.labels}
        if series.node and "." in series.node and not series.node[0].isdigit():
            labels.setdefault(DOMAIN, stored_hosts(series.node)[0].partition(".")[2])
        folded = ((name.casefold(), value.casefold()) for name, value in labels.items() if value)
        pairs = frozenset(pair for pair in folded if pair[0] not in self._ignored)
        site = frozenset(pair for pair in pairs if pair[0] in _SITE)
        former_host = (series.node or "").partition(".")[0] if site and series.node != node else ""
        return _Traits(pairs - site, site, bool(self.device(series) or self.gpus_of_run(series)), former_host)


def device_name(device: str | None) -> str:
    return f"GPU {device}" if device and device.isdigit() else device or ""
