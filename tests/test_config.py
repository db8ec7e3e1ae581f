import os
import subprocess
import sys
from pathlib import Path

import pytest

from npi.config import Settings
from npi.model.diagnostics import InputError


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("public_url", "npi.example.com"),
        ("trusted_proxies", "proxy"),
        ("requests_per_minute", "1.0"),
        ("session_hours", "0"),
        ("source_folders", "relative"),
        ("prometheus_urls", "prometheus"),
    ],
)
def test_a_bad_setting_fails_only_where_it_is_read(monkeypatch, database_url, name, text):
    monkeypatch.setenv(f"NPI_{name.upper()}", text)
    settings = Settings()
    assert settings.database_url == database_url
    with pytest.raises(InputError, match=f"NPI_{name.upper()}"):
        getattr(settings, name)


@pytest.mark.parametrize("blank", ["", " "])
def test_a_blank_setting_has_its_default(monkeypatch, blank):
    for name in ("NPI_SESSION_HOURS", "NPI_TRUSTED_PROXIES", "NPI_PUBLIC_URL"):
        monkeypatch.setenv(name, blank)
    settings = Settings()
    assert (settings.session_hours, settings.public_url) == (168, "")
    assert settings.trusted_proxies == ["127.0.0.1/32", "::1/128"]


def test_folders_are_separated_as_in_path(monkeypatch):
    monkeypatch.setenv("NPI_FONTS", os.pathsep.join(["[a]", "", "b,c"]))
    assert Settings().fonts == [Path("[a]"), Path("b,c")]


def test_scheduling_a_plain_table_does_not_import_the_settings(write):
    plan = write("plan.csv", "id,duration\na,1\n")
    command = [sys.executable, "-X", "importtime", "-m", "npi", "schedule", str(plan)]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "npi.schedule" in imports and "npi.config" not in imports and "npi.gating" not in imports
