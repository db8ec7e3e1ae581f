"""The bugs that name a failed criterion, and so are that failure's fix."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime

from npi.gating.bugs.scope import as_blocking, ids_by_spelling
from npi.gating.verdicts.evaluator import Evaluator
from npi.model.bugs.bug import Bug
from npi.model.bugs.history import BugList
from npi.model.bugs.words import word_key
from npi.model.program.criteria import Verdict
from npi.model.program.program import Program


def with_fixes(evaluator: Evaluator, verdicts: Mapping[str, Verdict]) -> Mapping[str, Verdict]:
    if not evaluator.bugs or not any(verdict.needs_rework for verdict in verdicts.values()):
        return verdicts
    program, bugs, found = evaluator.program, evaluator.bugs.at(evaluator.moment), dict(verdicts)
    today = evaluator.moment.astimezone(program.zone).date()
    fixing, closed = open_by_criterion(program, bugs), _last_closed(program, bugs)
    for name in fixing.keys() | closed.keys():
        if (verdict := verdicts[name]).needs_rework and program.criterion(name).rule.kind != "open_bugs":
            own = as_blocking(program, fixing.get(name, ()), today)
            fixed = None if any(bug.fix_by for bug in own) else closed.get(name)
            found[name] = verdict.model_copy(update={"fixes": own, "fixed": fixed})
    return found


def open_by_criterion(program: Program, bugs: BugList) -> dict[str, list[Bug]]:
    placing, criteria, found = program.bugs.placing, ids_by_spelling(program.criteria), defaultdict(list)
    if (naming := bugs.cache.get(key := ("naming criteria", placing))) is None:
        naming = bugs.cache[key] = [(_key(bug), bug) for bug in bugs.open(placing) if bug.criterion]
    for word, bug in naming:
        if word in criteria:
            found[criteria[word]].append(bug)
    return found


def _last_closed(program: Program, bugs: BugList) -> dict[str, datetime]:
    """By criterion: when a bug that had a date for it was last closed."""
    placing, criteria = program.bugs.placing, ids_by_spelling(program.criteria)
    found: dict[str, datetime] = {}
    for change, was, now in bugs.fixes.values():
        if was.fix_by and was.is_open(placing) and not now.is_open(placing) and _key(now) in criteria:
            name = criteria[_key(now)]
            found[name] = max(change.time, found.get(name, change.time))
    return found


def _key(bug: Bug) -> str:
    return word_key(bug.criterion.removeprefix("criterion:"))
