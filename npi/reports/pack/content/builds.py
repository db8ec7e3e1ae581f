"""What has been built, how much of it passed at the first attempt, and which tests fail most."""

from collections import Counter

from npi.model.formatting import pluralize
from npi.model.program.criteria import FirstPass
from npi.reports.pack.content.facts import Facts
from npi.reports.pack.content.lists import FullList, Topic, Value, brief, clauses, clip, columns, numbers
from npi.reports.pack.document import Bar, Bars
from npi.reports.text.names import named_failures

_MAX_BUILDS, _MAX_YIELDS, _MAX_TESTS, _MAX_COMPONENTS = 5, 6, 5, 6


def builds(facts: Facts) -> Topic | None:
    matrix, yields = _matrix(facts), _yields(facts)
    if not (matrix.rows or yields.rows):
        return None
    in_service = [each for each in facts.units if each.in_service]
    fleet = f"{pluralize(len(in_service), 'unit is', 'units are')} in service" if facts.units else ""
    if (configs := len({each.config for each in in_service})) > 1:
        fleet += f" in {configs:,} configs"
    finding = clauses(fleet, _yield_finding(facts))
    failures = FullList(
        "Failures by test", [*columns(("Test", 5)), *numbers("Units")], facts.failures, limit=0
    )
    return Topic(
        finding[0].upper() + finding[1:],
        [matrix, failures],
        [brief(yields, _MAX_YIELDS)],
        _pareto(facts),
        0.52,
    )


def _matrix(facts: Facts) -> FullList:
    build = facts.assessment.evaluation.builds.at(facts.now.moment)
    counts = Counter(((each.config, each.versions), each.in_service) for each in facts.units)
    most_first = sorted({key for key, _ in counts}, key=lambda key: (-counts[key, True], key))
    versions = {key: build | dict(key[1]) for key in most_first}
    spread = {
        name: len({each.get(name) for each in versions.values()})
        for held in versions.values()
        for name in held
    }
    components = sorted(spread, key=lambda name: (-spread[name], name))  # those that differ come first
    rows: list[tuple[Value, ...]] = [
        (
            key[0] or "No config",
            *(versions[key].get(name, "") for name in components),
            counts[key, True],
            counts[key, False],
        )
        for key in most_first
    ]
    headings = [
        *columns(("Config", 1.2), *((name, 1.2) for name in components)),
        *numbers("In service", "Out of service"),
    ]
    others = components[_MAX_COMPONENTS:]
    note = f"The workbook has {pluralize(len(others), 'more component')}." if others else ""
    return brief(FullList("Build matrix", headings, rows, note=note), _MAX_BUILDS, *others)


def _yields(facts: Facts) -> FullList:
    found = [
        (name, config, each) for name, configs in facts.yields.items() for config, each in configs.items()
    ]
    rows = [
        (facts.program.criterion(name).title, config, f"{each.passed:,} of {each.tried:,}", _percent(each))
        for name, config, each in sorted(found, key=lambda row: row[2].passed / row[2].tried)
    ]
    headings = [*columns(("Criterion", 4), ("Config", 1.2)), *numbers("Passed", "Yield")]
    return FullList(
        "First-pass yield", headings, rows, note="Units that passed at their first attempt, lowest first."
    )


def _yield_finding(facts: Facts) -> str:
    found = [(config, each) for configs in facts.yields.values() for config, each in configs.items()]
    if not found:
        return "no first-pass yield is known yet"
    config, lowest = min(found, key=lambda each: each[1].passed / each[1].tried)
    if lowest.passed == lowest.tried or len(found) == 1:
        return f"first-pass yield is {_percent(lowest)}"
    return f"the lowest first-pass yield is {_percent(lowest)}" + (
        f", in config {clip(config, 20)}" if config else ""
    )


def _percent(first_pass: FirstPass) -> str:
    """Rounded down, so that a failure never reads as 100%."""
    return f"{1000 * first_pass.passed // first_pass.tried / 10:g}%"


def _pareto(facts: Facts) -> list[Bars]:
    bars = tuple(
        Bar(label=clip(each.test), value=each.units, text=f"{each.units:,}")
        for each in named_failures(facts.criteria, facts.failures[:_MAX_TESTS])
    )
    note = (
        f"The first {_MAX_TESTS} of {len(facts.failures):,} tests."
        if len(facts.failures) > _MAX_TESTS
        else ""
    )
    return [Bars(title="Units that have failed each test", bars=bars, note=note)] if bars else []
