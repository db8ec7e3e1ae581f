"""Turns the backticks in advice, which suit a terminal, into quotation marks."""

import re

from npi.schedule.checks import Check


def quoted(advice: str) -> str:
    """Only for npi's own words: backticks in a user's text must stay."""
    return re.sub(r"`([^`]+)`", r"“\1”", advice)


def check_finding(check: Check) -> str:
    """A judged check's summary may hold a task's name, so it is left as it is."""
    return quoted(check.summary) if check.state == "not_judged" else check.summary
