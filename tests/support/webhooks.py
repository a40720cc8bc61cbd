"""A server on loopback that takes alerts. It can be stopped, and started again on the same port."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

TOKEN = "hunter2-of-hooks"


class Webhook:
    """`messages` are the JSON bodies that it accepted. From `address`, each has a `title`, a `message` and a `type`."""

    def __init__(self):
        self.messages = []
        self.port = 0
        self.status = 200
        self.on_request = lambda: None
        """Called before each answer. It may block, to play a server that hangs."""
        self._server = None

    @property
    def address(self):
        return f"json://127.0.0.1:{self.port}/{TOKEN}"

    def take(self):
        """The messages since the last call."""
        taken, self.messages = self.messages, []
        return taken

    def start(self):
        hook = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                hook.on_request()
                if hook.status == 200:
                    hook.messages.append(message)
                with suppress(ConnectionError):  # The client may have given up.
                    self.send_response(hook.status)
                    self.end_headers()
                    self.wfile.write(b"ok")

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", self.port), Handler)
        self.port = self._server.server_port
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def stop(self):
        if self._server:
            self._server.shutdown()
            self._server.server_close()
            self._server = None

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()


@pytest.fixture
def webhook():
    with Webhook() as server:
        yield server
