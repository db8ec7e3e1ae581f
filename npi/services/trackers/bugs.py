"""Reading a tracker's bugs, and taking them into the program's list."""

from collections.abc import Sequence

from npi.connectors.pull import failure
from npi.connectors.trackers.github import fetch_github_bugs
from npi.connectors.trackers.issues import TrackerList
from npi.connectors.trackers.jira_bugs import fetch_jira_bugs
from npi.model.bugs.bug import Bug
from npi.model.program.program import Program
from npi.model.program.sources import JiraSource, Synced, Tracker
from npi.services.bugs.lists import take_bugs
from npi.services.state.transaction import ProgramTransaction
from npi.store.sources import put_cursors


def known_bugs(tx: ProgramTransaction, source: Tracker) -> list[Bug]:
    """Those that it has listed, open and closed."""
    listed = tx.bugs.at(tx.moment)
    if source.id not in listed.origins or not listed.origins[source.id].tracker:
        return []
    return [bug for bug in listed.bugs.values() if bug.origin == source.id and bug.tracker_id]


def fetch_bugs(source: Tracker, program: Program, known: Sequence[Bug]) -> TrackerList:
    """Outside any transaction."""
    # Two servers give the same ids to unrelated issues, and one must not close the other's.
    if not all(bug.url.startswith((f"{source.url}/", f"{source.site}/")) for bug in known):
        raise failure("changed", "Its bugs came from another server", "Give the source a new id.")
    still_open = [bug for bug in known if bug.is_open(program.bugs.placing)]
    if isinstance(source, JiraSource):
        return fetch_jira_bugs(source, program, still_open)
    return fetch_github_bugs(source, program, still_open)


def store_bugs(tx: ProgramTransaction, source: Tracker, listed: TrackerList) -> Synced:
    """Inside `write_program`."""
    outcome = take_bugs(tx, source.id, listed.bugs, tracker=True)
    put_cursors(tx.session, tx.program_id, source, listed.cursors)
    unchanged = max(0, len(listed.bugs) - outcome.changed)
    return Synced(source.id, outcome.changed, unchanged, diagnostics=(*listed.notes, *outcome.diagnostics))
