import re
import socket
from pathlib import Path

import pytest

from npi.cli.server import serve
from npi.config import Settings
from npi.model.diagnostics import InputError
from npi.services.auth.invitations import invited_name
from tests.support.people import load_program, nobody

ROOT = Path(__file__).parents[2]


def test_an_invitation_prints_only_its_link_at_the_public_address(npi, store, monkeypatch):
    monkeypatch.setenv("NPI_PUBLIC_URL", "https://npi.example.com/")
    link = re.fullmatch(
        r"https://npi\.example\.com/account/invitation/(\S+)\n", npi("user", "invite", "tpm").out
    )
    assert invited_name(nobody(store), link[1]) == "tpm"


def test_people_are_promoted_disabled_and_enabled(npi, store):
    def tpm():
        return next(each for each in npi("user", "list", "--json").json if each["name"] == "tpm")

    load_program(store)
    for command in ("invite", "admin", "disable"):
        assert npi("user", command, "tpm").code == 0
    roles = [{"program": "atlas", "role": "TPM"}]
    assert tpm() == {"name": "tpm", "sign_in": "disabled", "administrator": True, "roles": roles}
    assert "administrator; TPM in atlas" in npi("user", "list").out
    assert [npi("user", *given).code for given in (("enable", "tpm"), ("admin", "tpm", "--remove"))] == [0, 0]
    assert (tpm()["sign_in"], tpm()["administrator"]) == ("not invited", False)
    assert "disabled tpm" in npi("user", "history").out
    assert 'Did you mean "tpm"?' in npi("user", "disable", "tmp").err


def test_a_printed_token_works_until_it_is_revoked(npi, store, api):
    load_program(store)
    secret = npi("token", "create", "--scope", "read,plan", "--as", "tpm", "--label", "Pipeline").out.strip()
    headers = {"Authorization": f"Bearer {secret}"}
    assert api.get("/programs", headers=headers).status_code == 200
    (listed,) = npi("token", "list", "--json").json
    assert (listed["owner"], listed["scopes"], listed["label"]) == ("tpm", ["read", "plan"], "Pipeline")
    assert npi("token", "revoke", listed["id"]).code == 0
    assert api.get("/programs", headers=headers).status_code == 401
    assert "revoked" in npi("token", "list").out


def test_a_port_in_use_is_named(npi):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        run = npi("serve", "--port", taken.getsockname()[1])
    assert (run.code, "Choose another --port" in run.err) == (2, True)


def test_the_demo_is_not_served_beyond_loopback(database_url):
    with pytest.raises(InputError, match="no sign-in"):
        serve(database_url, "0.0.0.0", 0, demo=True)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("NPI_PUBLIC_URL", "npi.example.com"),
        ("NPI_PUBLIC_URL", "https://example.com/npi"),
        ("NPI_SESSION_HOURS", "a week"),
        ("NPI_REQUESTS_PER_MINUTE", "0"),
        ("NPI_TRUSTED_PROXIES", "proxy.example.com"),
        ("NPI_OIDC_ISSUER", "https://login.example.com"),
    ],
)
def test_a_bad_setting_stops_the_server_and_is_named(npi, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    run = npi("serve", "--port", 0)
    assert (run.code, name in run.err) == (2, True)


def test_every_setting_is_documented():
    def settings_in(*paths):
        return {name for path in paths for name in re.findall(r"\bNPI_[A-Z_]*[A-Z]\b", path.read_text())}

    declared = {field.alias for field in Settings.model_fields.values()}
    assert declared | settings_in(*ROOT.glob("npi/**/*.py")) == settings_in(ROOT / "docs/running.md")
