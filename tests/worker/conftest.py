import time

import pytest

from npi.services.figures import stored, verdicts
from npi.services.figures.catalog import OTHER_FIGURES, OVERVIEW_FIGURES
from tests.services.notifications.conftest import chat, set_up  # noqa: F401

FIGURES = len(OVERVIEW_FIGURES) + len(OTHER_FIGURES)


def eventually(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


@pytest.fixture
def all_are_large(monkeypatch):
    """Any program with a task or a result is left to the worker."""
    monkeypatch.setattr(stored, "MANY_TASKS", 1)
    monkeypatch.setattr(verdicts, "MANY_RESULTS", 1)
