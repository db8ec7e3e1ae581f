import json
import ssl
import subprocess
import sys
import threading
import time
from contextlib import ExitStack
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl

import pytest
import trustme
from aiosmtpd.smtp import AuthResult
from sqlalchemy import text

from npi.services.auth.accounts import operator_context
from npi.services.decisions import vetoes
from npi.services.notifications import sending, transports
from npi.services.notifications.channels import read_channels
from npi.services.notifications.job import queue_news
from tests.support.people import ATLAS, load_program, person

STILL = ATLAS.replace("start: 2027-03-01", "start: 2099-01-01")
MINUTE = timedelta(minutes=1)


def veto(store, reason="Too slow"):
    vetoes.veto(person(store, "ads-lead"), "atlas", "dvt", "ads", reason)


def unsent(store):
    return sending.unsent(operator_context(store, None))


@pytest.fixture
def vetoed(clock, store, run):
    load_program(store, STILL)
    run()
    veto(store)


def test_a_failing_webhook_is_tried_ever_later_and_holds_up_no_mail(vetoed, run, chat, mailbox, clock):
    chat.answers += [(500, {}), (404, {}), (302, {"Location": f"{chat.url}/elsewhere"})]
    assert run().faults == ["atlas: webhook to room: The webhook answered 500. It will be tried again."]
    assert len(mailbox.take()) == 3
    tries = []
    for _ in range(9):
        clock.shift(MINUTE)
        run()
        tries.append(chat.tries)
    assert (tries, len(chat.take()), mailbox.take()) == ([2, 2, 3, 3, 3, 3, 4, 4, 4], 1, [])


def test_retry_after_is_honoured_and_a_lifting_never_overtakes_its_veto(vetoed, store, run, chat, clock):
    chat.answers.append((429, {"Retry-After": "300"}))
    run()
    vetoes.lift(person(store, "ads-lead"), "atlas", "dvt", "ads", "Fixed")
    clock.shift(4 * MINUTE)
    run()
    assert chat.tries == 1
    clock.shift(MINUTE)
    run()
    assert [each.partition("\n")[0].split()[-1] for each in chat.take()] == ["raised", "lifted"]


def test_a_message_is_given_up_after_three_days_and_stays_listed(vetoed, store, run, chat, clock):
    chat.answers += [(503, {})] * 2
    run()
    clock.shift(sending.GIVE_UP_AFTER)
    assert "given up" in run().faults[0]
    assert [(each.due, each.attempts) for each in unsent(store)] == [(None, 2)]


def test_a_message_that_is_refused_for_good_does_not_block_the_next(vetoed, store, run, chat):
    chat.answers.append((400, {}))
    veto(store, "Also hot")
    assert "given up" in run().faults[0]
    assert ["Also hot" in each for each in chat.take()] == [True]


def test_mail_is_retried_after_4xx_and_given_up_after_5xx(vetoed, run, mailbox, clock):
    mailbox.refusals = {"tpm@example.com": "451 Later", "ads-lead@example.com": "550 No such user"}
    assert (len(run().faults), mailbox.take()) == (2, ["hardware-owner"])
    clock.shift(MINUTE)
    assert (run().faults, mailbox.take()) == ([], ["tpm"])


def test_what_waits_is_withheld_from_whoever_has_lost_the_program(
    vetoed, store, run, settings, set_up, chat, mailbox
):
    queue_news(operator_context(store, None), read_channels(), "atlas")
    load_program(store, STILL.replace("owners: [hardware-owner]", "owners: [tpm]"), "tpm")
    settings["webhooks"]["room"]["programs"] = ["other"]
    set_up(settings)
    run()
    assert (chat.tries, mailbox.take()) == (0, ["ads-lead", "tpm"])


def test_a_claim_whose_process_died_runs_out(vetoed, run, chat, clock, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(transports, "post_webhook", lambda *_: sys.exit())
        run()
    run()
    assert chat.take() == []
    clock.shift(sending.CLAIM)
    run()
    assert len(chat.take()) == 1


def test_a_damaged_program_holds_up_no_other(vetoed, store, run, chat):
    load_program(store, STILL.replace("id: atlas", "id: aaa"))
    with store.writing() as session:
        session.exec(text("UPDATE ledger_entry SET hash = 'x' WHERE program_id = 'aaa'"))
    assert (["aaa" in each for each in run().faults], len(chat.take())) == ([True], 1)


def test_users_text_stays_text(clock, store, run, chat, mailbox, monkeypatch):
    monkeypatch.setenv("NPI_PUBLIC_URL", "https://npi.example.com")
    name = "晶片 =?utf-8?q?=0D=0ABcc:_x@example.com?=\r\nBcc: y@example.com\u2028Z"
    reason = "<!channel> @here <https://x.example|click> [a](https://x.example) R&D\n.\nQUIT"
    load_program(store, STILL.replace("name: Atlas", f"name: {json.dumps(name)}"))
    run()
    veto(store, reason)
    assert run().faults == []
    ((_, post),) = chat.posts
    assert [each for each in ("<", ">", "@here", "](", "R&D") if each in post["text"]] == []
    assert (post["mrkdwn"], "&lt;!channel&gt;" in post["text"]) == (False, True)
    recipients, mail = mailbox.mails[0]
    assert (recipients, mail["Bcc"], mail.get_content_type()) == (
        ["ads-lead@example.com"],
        None,
        "text/plain",
    )
    assert mail["Subject"].startswith("[晶片 ") and mail["Subject"].isprintable()
    body = mail.get_content().replace("\r\n", "\n")
    assert reason in body and body.endswith("https://npi.example.com/sign-off?program=atlas&gate=dvt\n")


def test_a_webhooks_address_is_in_no_error_and_not_in_the_store(vetoed, npi, chat, tmp_path, caplog, clock):
    chat.answers.append((403, {}))
    refused = npi("notify")
    chat.shutdown(), chat.server_close()
    clock.shift(MINUTE)
    down = npi("notify")
    assert (refused.code, "answered 403" in refused.out, "Connection refused" in down.err) == (1, True, True)
    assert "SECRET" not in f"{refused}{down}{caplog.text}"
    assert not any(b"SECRET" in file.read_bytes() for file in tmp_path.glob("npi.db*"))


@pytest.mark.filterwarnings("ignore:Requiring AUTH", "ignore:Session.login_data")
@pytest.mark.parametrize("security", ["starttls", "tls"])
def test_mail_goes_only_to_a_trusted_server_with_the_right_login(
    vetoed, run, settings, set_up, start_mail_server, security, tmp_path, monkeypatch, clock
):
    def check(server, session, envelope, mechanism, login):
        return AuthResult(success=login.password == b"right", handled=False)

    def faults_with(password):
        settings["mail"] |= {"port": mailbox.port, "security": security, "user": "npi", "password": password}
        set_up(settings)
        clock.shift(sending.MAX_WAIT)
        return "".join(run().faults)

    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    how = {"tls_context": tls} if security == "starttls" else {"ssl_context": tls, "auth_require_tls": False}
    mailbox = start_mail_server(authenticator=check, **how)
    assert "certificate verify failed" in faults_with("right")
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    assert "refused the login with 535" in faults_with("wrong")
    assert (faults_with("right"), len(mailbox.take())) == ("", 3)


def test_mail_logs_in_with_an_applications_token(
    vetoed, run, settings, set_up, start_mail_server, mailbox, tmp_path, monkeypatch, clock
):
    token, asked = "t" * 700, []  # too long for a command's line

    class Issuer(BaseHTTPRequestHandler):
        def do_POST(self):
            asked.append(dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode())))
            right = asked[-1]["client_secret"] == "right"
            self.send_response(200 if right else 401)
            self.end_headers()
            self.wfile.write(
                json.dumps({"access_token": token} if right else {"error": "AADSTS7000215: x"}).encode()
            )

    async def auth_xoauth2(_, server, arguments):
        given = await server.challenge_auth("")
        return AuthResult(
            success=given == f"user=npi@example.com\1auth=Bearer {token}\1\1".encode(), handled=False
        )

    def faults_with(secret, **more):
        oauth = {
            "token_url": f"https://127.0.0.1:{issuer.server_port}/token",
            "client_id": "npi",
            "scope": "smtp",
        }
        own = {"port": mailbox.port, "security": "starttls", "oauth": oauth | {"client_secret": secret}}
        set_up(settings | {"mail": settings["mail"] | own | more})
        clock.shift(sending.MAX_WAIT)
        return "".join(run().faults)

    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    monkeypatch.setattr(type(mailbox), "auth_XOAUTH2", auth_xoauth2, raising=False)
    mailbox = start_mail_server(tls_context=tls, auth_required=True)
    with HTTPServer(("127.0.0.1", 0), Issuer) as issuer, ExitStack() as stopping:
        issuer.socket = tls.wrap_socket(issuer.socket, server_side=True)
        threading.Thread(target=issuer.serve_forever, args=(0.01,), daemon=True).start()
        stopping.callback(issuer.shutdown)
        assert ("certificate verify failed" in faults_with("right"), asked) == (True, [])
        authority.cert_pem.write_to_path(tmp_path / "ca.pem")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
        assert "answered 401 AADSTS7000215." in faults_with("wrong")
        assert "refused the login with 535" in faults_with("right", user="other@example.com")
        assert (faults_with("right"), len(mailbox.take())) == ("", 3)
    assert asked[-1] == {
        "grant_type": "client_credentials",
        "client_id": "npi",
        "client_secret": "right",
        "scope": "smtp",
    }


def test_teams_gets_a_card_in_which_text_stays_text(clock, store, run, settings, set_up, chat, monkeypatch):
    monkeypatch.setenv("NPI_PUBLIC_URL", "https://npi.example.com")
    settings["webhooks"]["room"]["format"] = "teams"
    set_up(settings)
    load_program(store, STILL)
    run()
    veto(store, "[a](b) <at>all</at> {{DATE(2027-03-08T00:00:00Z)}}" + "\n损" * 900)
    run()
    ((_, body),) = chat.posts
    (attachment,) = body["attachments"]
    assert (body["type"], attachment["contentType"]) == ("message", "application/vnd.microsoft.card.adaptive")
    runs = [each for block in attachment["content"]["body"] for each in block["inlines"]]
    shown = "\n".join(each["text"] for each in runs)
    assert ({each["type"] for each in runs}, shown.count("损")) == ({"TextRun"}, 900)
    assert "[a](b) <at>all</at> {\u200b{DATE" in shown and len(json.dumps(body)) < 28_000
    assert attachment["content"]["actions"][0]["url"].startswith("https://npi.example.com/")


def test_mail_never_falls_back_to_plain_text(vetoed, run, settings, set_up, mailbox):
    del settings["mail"]["security"]
    set_up(settings)
    assert ("no STARTTLS" in run().faults[0], mailbox.take()) == (True, [])


def test_several_processes_send_each_message_once(any_store, settings, npi, chat, mailbox):
    load_program(any_store, STILL)
    assert npi("notify").code == 0
    for number in range(10):
        veto(any_store, f"Fault {number}")
    script = (
        "import httpx2, npi.services.notifications.job, npi.cli.main as cli;"
        "print(flush=True); input(); cli.main(['notify'])"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    processes = [subprocess.Popen([sys.executable, "-c", script], **pipes) for _ in range(3)]
    for process in processes:
        process.stdout.readline()
    for process in processes:
        process.stdin.write(b"\n"), process.stdin.flush()
    for process in processes:
        process.communicate(timeout=240)
    assert [process.returncode for process in processes] == [0] * 3
    assert [each[-2] for each in chat.take()] == list("0123456789")
    assert (len(mailbox.take()), unsent(any_store)) == (30, [])


def test_the_server_sends_by_itself(store, settings, npi, chat, start_server):
    load_program(store, STILL)
    npi("notify")
    veto(store)
    start_server("serve")
    for _ in range(1200):
        if chat.posts:
            break
        time.sleep(0.05)
    assert ["A veto of DVT" in each for each in chat.take()] == [True]


def test_a_test_message_reaches_the_webhooks_and_tpms(store, settings, npi, chat, mailbox, set_up):
    load_program(store, STILL)
    assert npi("notify", "--test", "atlas").out == "A test was sent to room (webhook), tpm (mail).\n"
    assert (len(chat.take()), mailbox.take(), npi("notify").out) == (1, ["tpm"], "")
    set_up({})
    assert npi("notify", "--test", "atlas").code == 1


def test_a_test_is_tried_at_once_after_one_that_failed(store, settings, npi, chat):
    load_program(store, STILL)
    chat.answers.append((500, {}))
    failed, mended = npi("notify", "--test", "atlas"), npi("notify", "--test", "atlas")
    assert (failed.code, "did not reach room (webhook): The webhook answered 500" in failed.err) == (1, True)
    assert (mended.code, len(chat.take())) == (0, 1)


def test_a_test_warns_of_news_that_would_go_nowhere(store, settings, npi, set_up):
    load_program(store, STILL)
    settings["webhooks"]["room"]["programs"] = ["atlass"]
    set_up(settings)
    warnings = npi("notify", "--test", "atlas").err
    assert 'room lists "atlass", which is not a stored program' in warnings
    assert "No mail goes to workloads-owner, feed-lead@example.com" in warnings
