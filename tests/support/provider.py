"""An OpenID Connect provider on loopback, which signs in whoever the test says."""

import base64
import hashlib
import json
import secrets
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from joserfc import jwt
from joserfc.jwk import ECKey

CLIENT_ID, CLIENT_SECRET = "npi", "secret-of-the-test-client"


class Provider(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.issuer = f"http://localhost:{self.server_port}"  # to a browser, another site than 127.0.0.1
        self.published_key = self.signing_key = new_key()
        self.claims, self.grants = {}, {}
        self.userinfo = None  # its endpoint then fails

    @property
    def settings(self):
        return {
            "NPI_OIDC_ISSUER": self.issuer,
            "NPI_OIDC_CLIENT_ID": CLIENT_ID,
            "NPI_OIDC_CLIENT_SECRET": CLIENT_SECRET,
        }

    def id_token(self, nonce):
        now = int(time.time())
        claims = {"iss": self.issuer, "aud": CLIENT_ID, "iat": now, "exp": now + 600, "nonce": nonce}
        return jwt.encode({"alg": "ES256", "kid": "key"}, claims | self.claims, self.signing_key)


def new_key():
    return ECKey.generate_key("P-256", {"kid": "key"})


@contextmanager
def running_provider():
    with Provider() as provider:
        threading.Thread(target=provider.serve_forever, args=(0.01,)).start()
        try:
            yield provider
        finally:
            provider.shutdown()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address, issuer = urlsplit(self.path), self.server.issuer
        if address.path == "/authorize":
            self._authorize(dict(parse_qsl(address.query)))
        elif address.path == "/keys":
            self._send(200, {"keys": [self.server.published_key.as_dict(private=False)]})
        elif address.path == "/userinfo":
            allowed = self.server.userinfo and self.headers["Authorization"] == "Bearer access"
            self._send(200, self.server.userinfo) if allowed else self._send(401, {"error": "invalid_token"})
        else:
            endpoints = {"authorization_endpoint": "authorize", "token_endpoint": "token", "jwks_uri": "keys"}
            endpoints["userinfo_endpoint"] = "userinfo"
            about = {"issuer": issuer, "id_token_signing_alg_values_supported": ["ES256"]}
            self._send(200, about | {key: f"{issuer}/{path}" for key, path in endpoints.items()})

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        grant = self.server.grants.pop(form["code"], {})
        proof = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest()).decode()
        client = "Basic " + base64.b64encode(f"{CLIENT_ID}:{CLIENT_SECRET}".encode()).decode()
        expected = (grant.get("code_challenge"), grant.get("redirect_uri"), client)
        if (proof.rstrip("="), form["redirect_uri"], self.headers["Authorization"]) != expected:
            self._send(400, {"error": "invalid_grant"})
        else:
            id_token = self.server.id_token(grant["nonce"])
            self._send(200, {"access_token": "access", "token_type": "Bearer", "id_token": id_token})

    def log_message(self, *_):
        pass

    def _authorize(self, query):
        code = secrets.token_hex()
        self.server.grants[code] = query
        self.send_response(302)
        self.send_header(
            "Location", f"{query['redirect_uri']}?{urlencode({'code': code, 'state': query['state']})}"
        )
        self.end_headers()

    def _send(self, status, value):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(value).encode())
