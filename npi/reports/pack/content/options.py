"""What would bring the gate in: the ranked options, and the saved scenarios that gain time."""

from collections.abc import Iterator, Sequence

from npi.model.diagnostics import NpiError
from npi.model.formatting import format_days, half_days
from npi.readiness.assessment import Assessment
from npi.readiness.goals import Goal, goal
from npi.readiness.poles import long_poles
from npi.readiness.ranked_options import Option, ranked_options
from npi.readiness.what_if.apply import apply_scenario
from npi.reports.pack.content.facts import Facts
from npi.reports.pack.content.lists import FullList, Part, Topic, Value, brief, clip, columns
from npi.reports.pack.document import Column
from npi.reports.text.goals import change_lines, date_words
from npi.reports.text.servers import supply_sentence

_MAX_SHOWN, _MAX_SCENARIOS = 7, 5


def options(facts: Facts) -> Topic | None:
    target, unlimited = facts.path_goal, facts.now.assessment
    if not facts.is_open:
        return None
    short = facts.program.servers and facts.supply.state == "exceeded"
    servers: list[Part] = [supply_sentence(unlimited, target.phase)] if short else []
    name = facts.name if target.phase else "the finish"
    if target.unfit_reasons:
        return Topic(f"No option gives {name} a date until its work fits the servers", servers)
    poles = long_poles(unlimited.with_server_links, target.phase)
    found = sorted([*ranked_options(unlimited, poles), *_saved(facts)], key=lambda each: -each.gain_days)
    if not found:
        return Topic(f"No single change was found that brings {name} in", servers) if servers else None
    committed = facts.fever.goal if facts.fever and facts.fever.goal.phase != target.phase else None
    gains = [
        Column(title=f"Days off the {clip(each.title, 30)}", width=1.7, numeric=True)
        for each in (target, committed)
        if each
    ]
    headings = [*columns(("Option", 6), ("Owner", 1.8), (f"{clip(target.title, 30)} then", 2)), *gains]
    note = "In working days, for each option on its own. The gains do not add up, and no cost is counted."
    table = brief(
        FullList("Options", headings, [_row(facts, each, committed) for each in found], note=note), _MAX_SHOWN
    )
    best = format_days(half_days(found[0].gain_days), "working")
    return Topic(f"The best option brings {name} in by {best}: {clip(found[0].words, 75)}", [table, *servers])


def _row(facts: Facts, option: Option, committed: Goal | None) -> Sequence[Value]:
    row = (option.words, option.owner, date_words(option.after), half_days(option.gain_days))
    if committed is None:
        return row
    then = apply_scenario(facts.now.assessment, option.scenario)
    return (*row, half_days(_gain(facts, then, committed)))


def _saved(facts: Facts) -> Iterator[Option]:
    """The newest few."""
    for saved in sorted(facts.scenarios, key=lambda each: each.time, reverse=True)[:_MAX_SCENARIOS]:
        try:
            then = apply_scenario(facts.now.assessment, saved.scenario)
        except NpiError:  # it no longer fits the plan, so it is no option
            continue
        after, gain = goal(then.with_servers, facts.path_goal.phase), _gain(facts, then, facts.path_goal)
        if half_days(gain) > 0 and not after.unfit_reasons:
            words = f"{saved.name}: {'; '.join(change_lines(saved.scenario, facts.assessment.schedule))}"
            yield Option(
                words=words,
                node=None,
                owner=saved.author,
                scenario=saved.scenario,
                after=after,
                gain_days=gain,
            )


def _gain(facts: Facts, then: Assessment, target: Goal) -> float:
    return facts.assessment.schedule.days_between(goal(then.with_servers, target.phase).date, target.date)
