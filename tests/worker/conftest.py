import pytest

from npi.services.figures import stored, verdicts
from tests.services.notifications.conftest import chat, set_up  # noqa: F401


@pytest.fixture
def all_are_large(monkeypatch):
    """Any program with a task or a result is left to the worker."""
    monkeypatch.setattr(stored, "MANY_TASKS", 1)
    monkeypatch.setattr(verdicts, "MANY_RESULTS", 1)
