"""Links that file a failed criterion as a bug. The person files it, under their own account."""

from dataclasses import dataclass

from npi.connectors.trackers.filing import filing_url
from npi.model.program.sources import JiraSource, bug_sources
from npi.services.state.context import Context
from npi.services.state.snapshots import current_snapshot
from npi.store.sources import read_cursors


@dataclass(frozen=True)
class BugLink:
    source: str
    tracker: str
    url: str | None
    """None until the source's first sync, for Jira."""


def bug_links(context: Context, program_id: str, criterion_id: str) -> list[BugLink]:
    """One for each source of bugs. None unless the criterion has failed on something other than bugs."""
    assessment = current_snapshot(context, program_id).assessment
    program = assessment.program
    criterion = program.criterion(criterion_id)
    verdict = assessment.evaluation.verdicts[criterion.id]
    if not verdict.needs_rework or criterion.rule.kind == "open_bugs":
        return []
    with context.store.reading() as session:
        return [
            BugLink(
                source.id,
                "Jira" if isinstance(source, JiraSource) else "GitHub",
                filing_url(source, read_cursors(session, program_id, source), program, criterion, verdict),
            )
            for source in bug_sources(program.sources)
        ]
