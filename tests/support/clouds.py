"""A bucket in each cloud's emulator, behind a proxy that counts what is sent and can fail requests."""

import base64
import hmac
import json
import os
import shutil
import threading
import uuid
from contextlib import contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote, urlencode

import pytest

from tests.support.servers import _AWS, _listens, _running, free_port

ACCOUNT, ACCOUNT_KEY = "tests", base64.b64encode(b"hunter2-of-azure").decode()
_OWNER = {"Authorization": "AWS4-HMAC-SHA256 Credential=tests/20240101/us-east-1/s3/aws4_request, Signature=0"}
"""moto checks no signature."""


def shared_access_signature(permissions="rwdlac"):
    """A SAS token for the whole account."""
    fields = {"sp": permissions, "ss": "b", "srt": "sco", "se": "2099-01-01T00:00:00Z", "sv": "2019-12-12"}
    signed = "\n".join([ACCOUNT, permissions, "b", "sco", "", fields["se"], "", "", fields["sv"], ""])
    signature = hmac.digest(base64.b64decode(ACCOUNT_KEY), signed.encode(), "sha256")
    return urlencode(fields | {"sig": base64.b64encode(signature)})


def _request(port, method, path, body=b"", headers=()):
    connection = HTTPConnection("127.0.0.1", port, timeout=60)
    try:
        connection.request(method, path, body, dict(headers))
        response = connection.getresponse()
        return response.status, response.getheaders(), response.read()
    finally:
        connection.close()


class Proxy(ThreadingHTTPServer):
    def __init__(self, port):
        super().__init__(("127.0.0.1", 0), _Forwarder)
        self.upstream, self.url = port, f"http://127.0.0.1:{self.server_port}"
        self.sent = []
        """The size of each body that the server sent."""
        self.fault = lambda request: None
        """Gives a status to answer with, or "drop" to hang up. It may also change the request."""
        self.hidden_headers = ()

    def handle_error(self, request, address):
        pass  # A client may hang up.


class _Forwarder(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def forward(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        # Google's XML API is S3's, but for how it signs a request and asks that an object be new.
        if self.headers.get("Authorization", "").startswith("Bearer"):
            self.headers.replace_header("Authorization", _OWNER["Authorization"])
        if self.headers.get("x-goog-if-generation-match") == "0":
            self.headers["If-None-Match"] = "*"
        if (fault := self.server.fault(self)) == "drop":
            self.close_connection = True
            return
        status, headers, content = (
            (fault, [], b"") if fault else _request(self.server.upstream, self.command, self.path, body, self.headers)
        )
        self.server.sent.append(len(content))
        headers = {name.lower(): value for name, value in headers}
        if self.command != "HEAD" or fault:
            headers["content-length"] = len(content)
        self.send_response_only(status)
        for name in headers.keys() - {"connection", "transfer-encoding", *self.server.hidden_headers}:
            self.send_header(name, headers[name])
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = forward  # noqa: N815


@contextmanager
def _proxy_to(port):
    with Proxy(port) as proxy:
        threading.Thread(target=proxy.serve_forever, args=(0.01,), daemon=True).start()
        yield proxy
        proxy.shutdown()


class Cloud:
    """A new bucket, which it fills by another client than the one under test."""

    def __init__(self, scheme, proxy):
        self.proxy, self.name = proxy, f"test{uuid.uuid4().hex[:12]}"
        self.is_azure = scheme in ("az", "abfss")
        host = f"@{ACCOUNT}.dfs.core.windows.net" if scheme == "abfss" else ""
        self.url = f"{proxy.url}/{self.name}" if scheme == "http" else f"{scheme}://{self.name}{host}"
        self._put("", b"", "restype=container&")

    def put(self, objects):
        for key, content in objects.items():
            self._put(f"/{quote(key)}", content)

    def put_folder(self, folder):
        files = (each for each in folder.rglob("*") if each.is_file())
        self.put({each.relative_to(folder.parent).as_posix(): each.read_bytes() for each in files})

    def _put(self, path, content, query=""):
        path = f"/{self.name}{path}"
        path = f"/{ACCOUNT}{path}?{query}{shared_access_signature()}" if self.is_azure else path
        headers = {"x-ms-blob-type": "BlockBlob", "x-amz-acl": "public-read", "Content-Type": "binary/octet-stream"}
        status, _, answer = _request(
            self.proxy.upstream, "PUT", path, content, headers | ({} if self.is_azure else _OWNER)
        )
        assert status in (200, 201), answer


@pytest.fixture(scope="session")
def azurite(tmp_path_factory):
    """The port of Azurite's blob service."""
    if not (program := shutil.which("azurite-blob")):
        pytest.skip("Azurite is not installed: azurite-blob is not on PATH")
    port = free_port()
    options = ["--inMemoryPersistence", "--skipApiVersionCheck", "--silent"]
    command = [program, "--blobHost", "127.0.0.1", "--blobPort", str(port), *options]
    variables = os.environ | {"AZURITE_ACCOUNTS": f"{ACCOUNT}:{ACCOUNT_KEY}"}
    with _running(command, lambda: _listens(port), cwd=tmp_path_factory.mktemp("azurite"), env=variables):
        yield port


@pytest.fixture(params=["s3", "gs", "az"])
def cloud(request, monkeypatch):
    """The environment leads every client to this bucket's proxy, and to nothing else."""
    if request.param in ("az", "abfss"):
        port = request.getfixturevalue("azurite")
    else:
        port = int(request.getfixturevalue("s3_server").rpartition(":")[2])
    for name in [name for name in os.environ if name.startswith(("AWS_", "GOOGLE_", "AZURE_"))]:
        monkeypatch.delenv(name)
    with _proxy_to(port) as proxy:
        account = dict.fromkeys(("client_email", "private_key", "private_key_id"), "")
        variables = _AWS | {
            "AWS_ENDPOINT_URL": proxy.url,
            "GOOGLE_BASE_URL": proxy.url,
            "GOOGLE_SERVICE_ACCOUNT_KEY": json.dumps(account | {"gcs_base_url": proxy.url, "disable_oauth": True}),
            "AZURE_STORAGE_ENDPOINT": f"{proxy.url}/{ACCOUNT}",
            "AZURE_STORAGE_ACCOUNT_NAME": ACCOUNT,
            "AZURE_STORAGE_ACCOUNT_KEY": ACCOUNT_KEY,
            # Were a client to ignore those, its request would end at a closed port of this machine.
            **dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY"), f"http://127.0.0.1:{free_port()}"),
            "NO_PROXY": "127.0.0.1,localhost",
        }
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        yield Cloud(request.param, proxy)
