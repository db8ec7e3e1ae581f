import threading
from dataclasses import replace

from npi.api import background
from npi.api.background import Job, background_work
from npi.services.state import site as site_module


def test_a_job_that_fails_is_logged_and_runs_again(site, monkeypatch, caplog):
    callers, again = [], threading.Event()

    def flaky(context):
        callers.append(context.caller)
        if len(callers) == 1:
            raise ZeroDivisionError
        again.set()

    monkeypatch.setattr(background, "JOBS", (Job(flaky, 0.01),))
    with background_work():
        assert again.wait(60)
    assert callers[0].operator
    assert "flaky failed" in caplog.text


def test_the_demo_starts_no_job(site, monkeypatch):
    monkeypatch.setattr(site_module, "_site", replace(site, demo=True))
    monkeypatch.setattr(background, "JOBS", (Job(lambda _: None, 60),))
    before = set(threading.enumerate())
    with background_work():
        assert set(threading.enumerate()) <= before
