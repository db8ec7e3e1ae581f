"""What would bring a date in, ranked. Each gain is that of a what-if with that one change."""

from collections.abc import Iterator

from npi.model.base import Frozen
from npi.model.diagnostics import InputError
from npi.model.formatting import format_date, half_days
from npi.model.nodes.node import work_title
from npi.model.plan.duration import Duration
from npi.model.plan.graph_ids import criterion_node, veto_node
from npi.model.plan.scenarios import Scenario
from npi.model.plan.tasks import ServerSupply, Task
from npi.readiness.assessment import Assessment
from npi.readiness.goals import Goal, goal
from npi.readiness.journal.moves import subject_of
from npi.readiness.poles import DEFAULT_CUT_PERCENT, LongPoles, decouplings, rounded_cut
from npi.readiness.what_if.apply import apply_scenario, open_vetoes
from npi.readiness.what_if.edits import keeping_deliveries
from npi.schedule.levelling.demand import check_supply, pool_words

_MAX_CUTS, _MAX_LINKS, _MAX_BLOCKERS = 6, 4, 4

_Candidate = tuple[str, Task | None, Scenario]


class Option(Frozen):
    words: str
    node: str | None
    """What it changes. None for the servers."""
    owner: str
    scenario: Scenario
    after: Goal
    gain_days: float


def ranked_options(assessment: Assessment, poles: LongPoles) -> list[Option]:
    """The greatest gain first. `assessment` takes servers as no limit; `poles` are those with its servers."""
    now, phase = assessment.with_servers, poles.goal.phase
    before, found = goal(now, phase), []
    candidates = (
        *_cuts(assessment.with_server_links, poles),
        *_links(assessment.with_server_links, phase),
        *_blockers(now, poles),
        *_servers(assessment, before),
    )
    for words, task, scenario in candidates:
        try:
            after = goal(apply_scenario(assessment, scenario).with_servers, phase)
        except InputError:  # it cannot be supposed, such as a shorter wait for a delivery
            continue
        gain = now.schedule.days_between(after.date, before.date)
        if half_days(gain) > 0 and after.date.date() < before.date.date() and not after.unfit_reasons:
            owner = subject_of(now, task, "").owner if task else ""
            node = task.id if task else None
            found.append(
                Option(words=words, node=node, owner=owner, scenario=scenario, after=after, gain_days=gain)
            )
    return sorted(found, key=lambda each: -each.gain_days)


def _cuts(assessment: Assessment, poles: LongPoles) -> Iterator[_Candidate]:
    schedule, per_day = assessment.schedule, assessment.program.minutes_per_day
    cut = rounded_cut(schedule, DEFAULT_CUT_PERCENT)
    drags = {schedule.position(pole.task.id): pole.drag_days for pole in poles.poles}
    likeliest = sorted(drags, key=lambda n: -min(drags[n], int(cut[n]) / schedule.network.day_minutes(n)))
    for n in likeliest[:_MAX_CUTS]:
        task, elapsed = schedule.tasks[n], schedule.network.is_elapsed(n)
        left = Duration.of_minutes(int(schedule.durations[n] - cut[n]), per_day, elapsed)
        was = Duration(half_days(schedule.durations[n] / schedule.network.day_minutes(n)), "d", elapsed)
        yield f"Cut “{work_title(task)}” from {was} to {left}", task, Scenario(remaining={task.id: left})


def _links(assessment: Assessment, phase_id: str | None) -> Iterator[_Candidate]:
    """A link that says why it is there is not offered."""
    unexplained = [each for each in decouplings(assessment, phase_id).links if not each.link.why]
    for each in unexplained[:_MAX_LINKS]:
        task, first = each.successor, assessment.schedule.task(each.link.predecessor)
        words = f"Do “{task.title}” without waiting for “{first.title}”"
        yield words, task, Scenario(unlink={task.id: (first.id,)})


def _blockers(assessment: Assessment, poles: LongPoles) -> Iterator[_Candidate]:
    """The failures and vetoes on the way to the date. One that waits for other work has no drag itself."""
    program, schedule, evaluation = assessment.program, assessment.schedule, assessment.evaluation
    found = {
        criterion_node(each.id): (f"Waive “{each.title}”", Scenario(waive=(each.id,)))
        for each in program.criteria
        if evaluation.verdicts[each.id].state in ("failed", "stale")
    }
    for group, phase in open_vetoes(evaluation):
        words = f"Have {program.group(group).title} lift its veto of {program.phase(phase).name}"
        found[veto_node(group, phase)] = words, Scenario(lift=(f"{group}:{phase}",))
    for node in [node for node in schedule.path_to(poles.goal.node) if node in found][:_MAX_BLOCKERS]:
        yield found[node][0], schedule.task(node), found[node][1]


def _servers(assessment: Assessment, levelled: Goal) -> Iterator[_Candidate]:
    """For each pool, the most that is needed at once, from its first shortage on."""
    if (unlimited := goal(assessment, levelled.phase).date) == levelled.date:
        return
    shortages = [each for each in check_supply(assessment.schedule).shortages if each.start < unlimited]
    for pool in dict.fromkeys(each.pool for each in shortages):
        own = [each for each in shortages if each.pool == pool]
        count, since = max(each.needed for each in own), own[0].start.date()
        supply = ServerSupply.model_validate({"pool": pool, "count": count, "from": since})
        words = f"Have {pool_words(count, pool)} from {format_date(since)}"
        yield words, None, Scenario(servers=keeping_deliveries(assessment.program, supply))
