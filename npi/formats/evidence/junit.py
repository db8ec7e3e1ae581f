"""JUnit XML, as pytest, GoogleTest, CTest and most other test runners write it."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from npi.formats.evidence.feed import Feed, Format, Items
from npi.formats.evidence.values import finite, iso_time, overall, run_id
from npi.formats.input_file import InputFile
from npi.model.evidence.results import Result, Status
from npi.model.evidence.vocabulary import FLAKY
from npi.model.formatting import pluralize

_BY_CHILD: dict[str, Status] = {"failure": "fail", "error": "error", "skipped": "skipped"}
_BY_ATTRIBUTE: dict[str, Status] = {
    **dict.fromkeys(("fail", "failed", "failure"), "fail"),
    **dict.fromkeys(
        ("error", "errored", "broken", "timeout", "aborted", "cancelled", "interrupted"), "error"
    ),
    **dict.fromkeys(("notrun", "disabled", "skip", "skipped", "blocked", "untested", "pending"), "skipped"),
}
_FAILED_ATTEMPTS = ("flakyFailure", "flakyError", "rerunFailure", "rerunError", "rerun")
_MAX_MESSAGE_CHARACTERS = 1000


@dataclass
class _Suite:
    check: Result
    """What its cases share, but for the name."""
    statuses: list[Status] = field(default_factory=list)
    flaky: bool = False


def _read(feed: Feed) -> Items:
    text = feed.source.text()
    suites = [_Suite(Result(None, "junit", job=run_id([text]), origin=feed.origin(None)))]
    cases: list[Result] = []
    try:
        for event, element in iterparse(io.StringIO(text.lstrip()), ("start", "end")):
            element.tag = element.tag.rpartition("}")[2]  # without its namespace
            yield from feed.attempt(None, _take, feed, suites, cases, event, element)
    except (ParseError, DefusedXmlException, ValueError, LookupError) as error:
        line = error.position[0] if isinstance(error, ParseError) else None
        yield feed.rejected(line, ValueError("The XML is cut off or damaged. Run the tests again."))
        cut_off = [suite.check for suite in suites[1:] or suites] + cases
        yield from (result._replace(status=_unfinished(result.status)) for result in cut_off)
    else:
        yield from cases


def _unfinished(status: Status | None) -> Status:
    return "error" if status in (None, "pass") else status


def _take(
    feed: Feed, suites: list[_Suite], cases: list[Result], event: str, element: Element
) -> Iterator[Result]:
    if (event, element.tag) == ("start", "testsuite"):
        outer = suites[-1].check
        suite = _Suite(outer._replace(check=f"junit {element.get('name', '')}".strip()))
        suites.append(suite)
        suite.check = suite.check._replace(node=feed.host(element.get("hostname")) or outer.node)
        if stamp := element.get("timestamp"):
            suite.check = suite.check._replace(time=iso_time(stamp, feed.zone), job=None)
    elif (event, element.tag) == ("end", "testcase"):
        cases.append(case := _case(element, suites[-1].check))
        suites[-1].statuses.append(case.status or "error")
        suites[-1].flaky |= FLAKY in case.labels
        element.clear()
    elif (event, element.tag) == ("end", "testsuite"):
        suite = suites.pop()
        suites[-1].statuses.append(status := _suite_status(element, suite))
        suites[-1].flaky |= suite.flaky
        skipped = suite.statuses.count("skipped")
        yield suite.check._replace(
            status=status,
            message=f"{pluralize(skipped, 'test')} skipped" if skipped else None,
            labels={FLAKY: "true"} if suite.flaky and status == "pass" else {},
        )
        yield from cases
        cases.clear()


def _case(element: Element, shared: Result) -> Result:
    problems = [child for child in element if child.tag in _BY_CHILD]
    statuses = [_BY_CHILD[child.tag] for child in problems]
    status = overall(statuses) if statuses else _BY_ATTRIBUTE.get(element.get("status", "").lower(), "pass")
    retried = [child for child in element if child.tag in _FAILED_ATTEMPTS and status == "pass"]
    message = next((child.get("message") or child.text or "" for child in problems + retried), "").strip()
    name = ".".join(dict.fromkeys(filter(None, (element.get("classname"), element.get("name")))))
    if not name and status == "pass":  # what pytest leaves of the test in which it was interrupted
        status, message = "error", "The run was interrupted"
    return shared._replace(
        check=name or "junit test",
        status=status,
        message=message[:_MAX_MESSAGE_CHARACTERS] or None,
        labels={FLAKY: "true"} if retried else {},
    )


def _suite_status(element: Element, suite: _Suite) -> Status:
    """A suite can fail outside any of its cases, in its set-up."""
    declared: list[Status] = [
        _BY_CHILD[tag] for tag in ("failure", "error") if finite(element.get(f"{tag}s"))
    ]
    direct: list[Status] = [_BY_CHILD[child.tag] for child in element if child.tag in _BY_CHILD]
    return overall([*suite.statuses, *declared, *direct])


def _recognises(source: InputFile) -> bool:
    return source.head.lstrip().startswith("<") and bool(re.search(r"<testsuites?[\s>/]", source.head))


FORMAT = Format("JUnit XML", _recognises, _read, of_reports=True)
