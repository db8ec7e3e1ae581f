import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from npi.connectors import prometheus
from tests.connectors.pulling import Atlas


@pytest.fixture(autouse=True)
def nothing_allowed(monkeypatch):
    for name in ("NPI_SOURCE_FOLDERS", "NPI_PROMETHEUS_URLS", "NPI_SACCT", "NPI_SINFO"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(prometheus, "RETRY_PAUSES", (0, 0))


@pytest.fixture
def atlas(store):
    return Atlas(store)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The one that the operator allows."""
    (tmp_path / "allowed").mkdir()
    monkeypatch.setenv("NPI_SOURCE_FOLDERS", str(tmp_path / "allowed"))
    return tmp_path / "allowed"


@pytest.fixture
def serve():
    """Starts a loopback server from `answer(request) -> (status, headers, body)`, and gives its address."""
    servers = []

    def serve(answer):
        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                status, headers, body = answer(self)
                self.send_response(status)
                for name, value in (headers | {"Content-Length": len(body)}).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *arguments):
                pass

        servers.append(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        servers[-1].handle_error = lambda *_: None  # a client that has given up
        threading.Thread(target=servers[-1].serve_forever, args=(0.01,), daemon=True).start()
        return f"http://127.0.0.1:{servers[-1].server_port}"

    yield serve
    for server in servers:
        server.shutdown()
        server.server_close()
