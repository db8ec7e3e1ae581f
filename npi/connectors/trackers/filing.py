"""The address of a tracker's form for a new bug, filled in for a failed criterion."""

import re
from collections.abc import Mapping
from textwrap import indent
from urllib.parse import quote, urlencode

from npi.connectors.trackers.issues import MARKER
from npi.connectors.trackers.jira_bugs import form_key
from npi.model.evidence.hostlist import fold_hosts
from npi.model.formatting import pluralize
from npi.model.program.criteria import Criterion, Verdict
from npi.model.program.faults import faults_text
from npi.model.program.program import Program
from npi.model.program.sources import GitHubSource, Tracker

MAX_TITLE_CHARACTERS = 255
MAX_DETAIL_BYTES = 1_200
"""Before URL encoding, which may triple it. Jira refuses a request with 8 KB of headers."""


def filing_url(
    source: Tracker, cursors: Mapping[str, str], program: Program, criterion: Criterion, verdict: Verdict
) -> str | None:
    """None for Jira until a sync has found its ids. The labels and type are those that the source reads."""
    title, details = _title(program, criterion), _details(program, criterion, verdict)
    if isinstance(source, GitHubSource):
        # As a block of code, so that it mentions nobody and links nothing.
        fields = {"title": title, "body": indent(details, "    "), "labels": ",".join(source.labels)}
        pairs = [(name, text) for name, text in (fields | {"type": source.issue_type or ""}).items() if text]
        return f"{source.site}/{source.repository}/issues/new?{urlencode(pairs, quote_via=quote)}"
    if not (ids := cursors.get(form_key(source))):
        return None
    plain = re.sub(r"(?i)\{(?=noformat)", "{ ", details)
    pairs = [("summary", title), ("description", f"{{noformat}}\n{plain}\n{{noformat}}")]
    pairs += (("labels", label) for label in source.labels)
    form = f"{source.site or source.url}/secure/CreateIssueDetails!init.jspa"
    return f"{form}?{ids}&{urlencode(pairs, quote_via=quote)}"


def _title(program: Program, criterion: Criterion) -> str:
    """The marker is in the title, since anyone who may file a bug can set that."""
    marker = f" [npi {program.id}/{criterion.id}]"
    name = " ".join(MARKER.sub("", criterion.title).split())
    return _cut(f"Failed: {name}", MAX_TITLE_CHARACTERS - len(marker)) + marker


def _details(program: Program, criterion: Criterion, verdict: Verdict) -> str:
    failing = verdict.failing
    lines = (
        f"{program.title}, {program.phase(criterion.phase).name}: {criterion.title}",
        verdict.summary,
        f"Failing on {pluralize(len(failing), 'unit')}: {fold_hosts(failing)}" if failing else "",
        faults_text(verdict.faults),
    )
    return "\n".join(_cut(" ".join(line.split()), MAX_DETAIL_BYTES // len(lines)) for line in lines if line)


def _cut(text: str, max_bytes: int) -> str:
    data = text.encode()
    return text if len(data) <= max_bytes else data[: max_bytes - 3].decode(errors="ignore") + "…"
