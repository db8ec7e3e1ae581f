import re

import pytest

from npi.model.diagnostics import InputError
from npi.services.notifications.channels import read_channels

HOOK = "webhooks:\n  room:\n    programs: atlas\n"
MAIL = "mail:\n  host: 127.0.0.1\n  from: npi@example.com\n"


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        (HOOK + "    url: chat.example/SECRET", 4, "not a web address"),
        (HOOK + "    url: https://chat.example/SECRET and more", 4, "not a web address"),
        (HOOK + "    uri: https://chat.example/SECRET", 4, 'Did you mean "url"'),
        ("webhooks:\n  room: https://chat.example/SECRET", 2, "keys with values"),
        ("webhooks:\n  https://chat.example/SECRET: {programs: atlas}", 2, '"url" is missing'),
        ("webhooks:\n  room: {url: 'https://chat.example/SECRET'}", 2, '"programs" is missing'),
        (MAIL + "  user: npi\n  password: *SECRET", 5, "not valid YAML"),
        (MAIL + "  user: npi\n  password: !SECRET", 5, "quotes"),
        (MAIL + "  password: SECRET", 1, "only one of user and password"),
        (MAIL + "  user: npi\n  password: SECRET\n  security: none", 1, "unencrypted"),
        (MAIL + "  port: SECRET", 4, "whole number"),
        (MAIL + "  addresses: {tpm: 'a@example.com, b@example.com'}", 4, "not an e-mail address"),
    ],
)
def test_a_bad_file_is_refused_by_line_and_never_quoted(npi, set_up, text, line, words):
    set_up(text)
    run = npi("notify")
    assert (run.code, "SECRET" in run.err) == (2, False)
    assert re.search(rf"yaml:{line}: .*{words}", run.err)


def test_a_missing_file_stops_the_server(npi, monkeypatch, tmp_path):
    monkeypatch.setenv("NPI_NOTIFICATIONS", str(tmp_path / "absent.yaml"))
    run = npi("serve", "--port", 0)
    assert (run.code, "NPI_NOTIFICATIONS" in run.err, "No such file" in run.err) == (2, True, True)


def test_the_command_says_when_notifications_are_off(npi, monkeypatch):
    monkeypatch.delenv("NPI_NOTIFICATIONS", raising=False)
    run = npi("notify")
    assert (run.code, "NPI_NOTIFICATIONS" in run.err) == (2, True)


def test_the_manuals_example_is_valid(set_up, pytestconfig):
    manual = (pytestconfig.rootpath / "docs/notifications.md").read_text()
    first, exchange = re.findall(r"```yaml\n(.*?)```", manual, re.DOTALL)
    set_up(first)
    channels = read_channels()
    assert (list(channels.webhooks_of("atlas")), channels.mail.server[1]) == (["atlas-room"], 587)
    set_up(exchange)
    assert read_channels().mail.oauth.client_id == "CLIENT"
    for unsafe in (exchange.replace("https://login", "http://login"), f"{exchange}  security: none\n"):
        set_up(unsafe)
        with pytest.raises(InputError, match="unencrypted"):
            read_channels()


@pytest.mark.parametrize(
    ("url", "more", "is_teams"),
    [
        ("https://prod-1.westus.logic.azure.com:443/workflows/x", {}, True),
        ("https://x.y.environment.api.powerplatform.com/powerautomate/x", {}, True),
        ("https://prod-1.westus.logic.azure.com/workflows/x", {"format": "slack"}, False),
        ("https://chat.example.com/x.logic.azure.com/", {}, False),
    ],
)
def test_an_address_of_microsofts_workflows_needs_no_format(set_up, url, more, is_teams):
    set_up({"webhooks": {"room": {"url": url, "programs": ["atlas"]} | more}})
    assert read_channels().webhooks["room"].is_teams == is_teams
