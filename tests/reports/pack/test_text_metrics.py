import pytest
from hypothesis import given
from hypothesis import strategies as st

from npi.reports.pack.charts.shapes import Label
from npi.reports.pack.columns import PADDING, column_widths
from npi.reports.pack.text_metrics import shorten, wrap
from tests.reports.pack.printed import LONG_NAME, printed_spans, task_table


@given(st.text("aW -\n液，é", max_size=200), st.integers(30, 300))  # noqa: RUF001
def test_wrapping_loses_nothing_and_no_line_is_too_wide(text, width):
    lines = wrap(text, width, 10)
    assert "".join(lines) == text
    labels = [Label(0, 10, line.rstrip()) for line in lines if line.strip()]
    assert all(right <= width for _, right in printed_spans(labels, 10))


def test_shortening_is_marked_and_keeps_an_accent_with_its_letter():
    assert shorten("Burn-in", 100, 10) == "Burn-in"
    assert shorten("e\u0301" * 50, 100, 10).endswith("e\u0301…")


def test_a_date_keeps_to_one_line_beside_a_long_name():
    widths = column_widths(task_table("", [LONG_NAME, "W" * 300]), 260, 10)
    assert sum(widths) == pytest.approx(260)
    assert wrap("14 May 2027", widths[2] - 2 * PADDING * 10, 10) == ["14 May 2027"]
