import pytest

from npi.services.notifications.channels import read_channels
from npi.services.notifications.sending import send_due
from npi.services.state.context import Caller, Context
from tests.services.decisions.conftest import shared_store, store
from tests.services.notifications.conftest import mailbox, set_up, start_mail_server
from tests.services.week.busy import PEOPLE, Busy

__all__ = ["mailbox", "set_up", "shared_store", "start_mail_server", "store"]


@pytest.fixture
def busy(store):
    return Busy(store)


@pytest.fixture
def delivered(busy, set_up, mailbox, monkeypatch):
    """Sends the outbox to a mail server on loopback. It gives each person's new mails."""
    server = {"host": "127.0.0.1", "port": mailbox.port, "security": "none", "from": "npi@example.com"}
    set_up({"mail": server | {"addresses": {name: f"{name}@example.com" for name in PEOPLE}}})
    monkeypatch.setenv("NPI_PUBLIC_URL", "https://npi.example.com")

    def delivered():
        send_due(Context(busy.store, Caller("cli", operator=True), lambda: busy.now), read_channels())
        mails, mailbox.mails = mailbox.mails, []
        by_name = {address.partition("@")[0]: mail for (address,), mail in mails}
        assert len(by_name) == len(mails)
        return by_name

    return delivered
