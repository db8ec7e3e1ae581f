"""A chat server and a mail server on loopback, and an operator's file that names them."""

import json
import socket
import threading
from contextlib import ExitStack
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from aiosmtpd.controller import Controller

from npi.services.auth.accounts import operator_context
from npi.services.notifications.channels import read_channels
from npi.services.notifications.job import notify

PEOPLE = ("tpm", "viewer", "hardware-owner", "ads-lead", "ads-engineer", "deputy", "stranger")


class ChatRequest(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status, headers = self.server.answers.pop(0) if self.server.answers else (200, {})
        self.server.tries += 1
        if status == 200:
            self.server.posts.append((self.path, body))
        self.send_response(status, f"about {self.path}")
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_):
        pass


class Chat(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), ChatRequest)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.posts, self.answers, self.tries = [], [], 0

    def take(self):
        """The texts since it was last asked."""
        posts, self.posts = self.posts, []
        return [body["text"] for _, body in posts]


class Mailbox:
    def __init__(self):
        self.mails, self.refusals = [], {}

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address in self.refusals:
            return self.refusals.pop(address)
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.mails.append((envelope.rcpt_tos, message_from_bytes(envelope.content, policy=policy.default)))
        return "250 OK"

    def take(self):
        """Who got mail since it was last asked, without the domain."""
        mails, self.mails = self.mails, []
        return sorted(address.partition("@")[0] for addresses, _ in mails for address in addresses)


@pytest.fixture
def chat():
    with Chat() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def start_mail_server():
    def start(**options):
        mailbox = Mailbox()
        with socket.create_server(("127.0.0.1", 0)) as free:
            mailbox.port = free.getsockname()[1]
        controller = Controller(mailbox, "127.0.0.1", mailbox.port, ready_timeout=60, **options)
        controller.start()
        running.callback(controller.stop)
        return mailbox

    with ExitStack() as running:
        yield start


@pytest.fixture
def mailbox(start_mail_server):
    return start_mail_server()


@pytest.fixture
def set_up(write, monkeypatch):
    def set_up(settings):
        text = settings if isinstance(settings, str) else json.dumps(settings)
        monkeypatch.setenv("NPI_NOTIFICATIONS", str(write("notifications.yaml", text)))

    return set_up


@pytest.fixture
def settings(set_up, chat, mailbox):
    addresses = {name: f"{name}@example.com" for name in PEOPLE}
    server = {"host": "127.0.0.1", "port": mailbox.port, "security": "none"}
    settings = {
        "webhooks": {"room": {"url": f"{chat.url}/hooks/SECRET", "programs": ["atlas"]}},
        "mail": server | {"from": "npi@example.com", "addresses": addresses},
    }
    set_up(settings)
    return settings


@pytest.fixture
def run(clock, store, settings):
    return lambda: notify(operator_context(store, None), read_channels())
