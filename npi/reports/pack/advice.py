"""Advice that was written for a terminal, for a page."""

import re

from npi.schedule.checks import Check


def quoted(advice: str) -> str:
    """Quotation marks for its backticks. Not for text that may hold a user's own."""
    return re.sub(r"`([^`]+)`", r"“\1”", advice)


def check_finding(check: Check) -> str:
    """That of a check which was judged may name a task."""
    return quoted(check.summary) if check.state == "not_judged" else check.summary
