"""The severities that a criterion names. One that is lost would hide a blocking bug."""

import pytest

from npi.formats.validation import validated
from npi.gating.rules.open_bugs import OpenBugs
from npi.model.diagnostics import InputError


def read(written):
    return validated(OpenBugs, {"kind": "open_bugs", "severity": written}).severity


@pytest.mark.parametrize("written", ["P0, P1", "p0/p1", "P0 or P1", "P0+P1", ["P0, P1"], ["P0", "P1 - High"]])
def test_several_severities_in_one_text_all_count(written):
    assert read(written) == ("P0", "P1")


@pytest.mark.parametrize("written", ["P0-P2", "P0 to P2", "P0 P1", "P1 or higher", "P0, P1, urgent-ish"])
def test_a_text_that_may_name_several_is_refused(written):
    with pytest.raises(InputError, match="more than one severity"):
        read(written)
