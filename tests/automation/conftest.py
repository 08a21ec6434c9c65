import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.automation.sites import current_site, mined_site

SECRET = "s3cr3t-t0ken"


class Webhook(HTTPServer):
    """A loopback service that keeps the messages posted to it, or refuses them while `down`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Receiver)
        self.messages, self.down, self.attempts = [], False, 0
        self.secret = SECRET
        self.address = f"json://user:{SECRET}@127.0.0.1:{self.server_port}/{SECRET}"

    @property
    def titles(self):
        return [message["title"] for message in self.messages]


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.attempts += 1
        if not self.server.down:
            self.server.messages.append(message)
        self.send_response(503 if self.server.down else 200)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def no_real_addresses(monkeypatch):
    monkeypatch.delenv("RCM_NOTIFY", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def webhooks(monkeypatch, no_real_addresses):
    """Start so many services and put their addresses in the environment."""
    servers = []

    def start(count):
        servers.extend(Webhook() for _ in range(count))
        for server in servers:
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("RCM_NOTIFY", " ".join(server.address for server in servers))
        return servers

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def site(tmp_path_factory, tmp_path):
    return mined_site(tmp_path_factory.getbasetemp()).copy(tmp_path / "water works")


@pytest.fixture
def current(tmp_path_factory, tmp_path):
    return current_site(tmp_path_factory.getbasetemp()).copy(tmp_path / "current")
