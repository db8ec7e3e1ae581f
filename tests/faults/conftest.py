import pytest

from npi.services.evidence import ingest
from tests.faults.contents import contents_at
from tests.faults.steps import STEPS, run


@pytest.fixture
def history(tmp_path, monkeypatch):
    """Each step's name and function, and what a store holds before and after it when nothing goes wrong."""
    monkeypatch.setattr(ingest, "CHUNK", 30)  # so that a small file takes several writes
    url, steps = f"sqlite:///{tmp_path / 'undisturbed.db'}", []
    for name, step in STEPS.items():
        before = contents_at(url)
        run(step, url)
        steps.append((name, step, before, contents_at(url)))
    return steps
