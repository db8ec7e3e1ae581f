import re
from pathlib import Path
from typing import get_args

import pytest
from pydantic import TypeAdapter, ValidationError

from npi.model.evidence.unit_conversion import factor
from npi.model.program.rules import AnyRule, rule_kinds

RULES = TypeAdapter(AnyRule)
BAR = {"kind": "threshold", "metric": "bw", "at_least": 1}
RATE = {"kind": "pass_rate", "check": "diag"}


@pytest.mark.parametrize(
    ("rule", "fault"),
    [
        (BAR | {"at_least": None}, "needs a bar"),
        (BAR | {"at_most": 0}, "nothing can pass"),
        (BAR | {"statistic": "meen"}, 'Did you mean "mean"'),
        (BAR | {"relative_to": {"name": "Gen 1"}}, "either value or build"),
        (BAR | {"window": "0d"}, "no time at all"),
        (RATE | {"at_least": "95"}, "like 95% or 0.95"),
        (RATE | {"at_least": "nan"}, "not a share"),
        (RATE | {"at_least": 1, "confidence": "100%"}, "less than 1"),
        (RATE | {"at_least": 1, "check": []}, "at least 1 item"),
        ({"kind": "event_rate", "check": "a", "metric": "b"}, "counts one thing"),
        ({"kind": "link_flaps", "window": "1w", "min_span": "168h"}, "shorter than the window"),
        ({"kind": "scaling", "metric": "m", "from_gpus": 8, "to_gpus": 8, "at_least": 1}, "small run first"),
    ],
)
def test_a_rule_that_makes_no_sense_is_refused(rule, fault):
    with pytest.raises(ValidationError, match=fault):
        RULES.validate_python(rule)


def test_a_share_may_be_a_percentage_and_survives_being_stored():
    rule = RULES.validate_python(RATE | {"at_least": "99.9 %", "window": "1w"})
    assert rule.at_least == 0.999
    assert RULES.validate_json(rule.model_dump_json()) == rule


@pytest.mark.parametrize(
    ("given", "wanted", "scale"),
    [
        ("GB/s", "Gb/s", 8),
        ("GiB/s", "GB/s", 1.073741824),
        ("mW", "W", 0.001),
        ("us", "ms", 0.001),
        ("h", "s", 3600),
        ("°C", "C", 1),
        ("tokens/s", "tokens/s", 1),
        ("GB", "GB/s", None),
        ("tokens/s", "samples/s", None),
    ],
)
def test_only_units_of_one_kind_convert(given, wanted, scale):
    assert factor(given, wanted) == (scale and pytest.approx(scale))


@pytest.mark.parametrize("spec", rule_kinds().values())
def test_the_manual_names_every_kind_and_key(spec):
    page = (Path(__file__).parents[3] / "docs" / "rules.md").read_text()
    (kind,) = get_args(spec.model_fields["kind"].annotation)
    assert {kind, *spec.model_fields} - {"kind"} <= set(re.findall(r"`(\w+)`", page))
