"""Servers that the tests start on loopback, and stop again."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

import pytest

PASSWORD = "hunter2@:/?#& é%"
SECRET_KEY = "hunter2-of-s3"
# No test asks for this zone, so an answer that depends on the session's is a wrong one.
SESSION_ZONE = "Asia/Kathmandu"
# ICU can be the default from PostgreSQL 15 on.
_LOCALES = [["--no-locale", "--locale-provider=icu", "--icu-locale=sv-SE"], ["--locale=en_US.UTF-8", "--lc-messages=C"]]
_AWS = {
    "AWS_ACCESS_KEY_ID": "tests",
    "AWS_SECRET_ACCESS_KEY": SECRET_KEY,
    "AWS_REGION": "us-east-1",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_CONFIG_FILE": os.devnull,
    "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
}


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


@contextmanager
def _running(command, is_ready, **keywords):
    with tempfile.TemporaryFile() as log, subprocess.Popen(command, stdout=log, stderr=log, **keywords) as server:
        try:
            deadline = time.monotonic() + 60
            while not is_ready():
                if server.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    pytest.fail(f"{command[0]} did not start:\n{log.read().decode()}")
                time.sleep(0.1)
            yield
        finally:
            server.send_signal(signal.SIGINT)
            try:
                server.wait(10)
            except subprocess.TimeoutExpired:
                server.kill()


def _listens(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def _seaweedfs(port, folder):
    ports = [f"{part}.port{kind}" for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")]
    return [
        *("weed", "server", "-s3", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", f"-dir={folder}", "-master.telemetry=false"),
        # Each bucket takes volumes of its own.
        *("-volume.max=1000", "-master.volumeSizeLimitMB=16", "-volume.preStopSeconds=0"),
        *(f"-{name}={port if name == 's3.port' else free_port()}" for name in ports),
    ]


@pytest.fixture(scope="session")
def s3_server(tmp_path_factory):
    """The endpoint of SeaweedFS if it is installed, or else of moto's S3 server."""
    port, folder = free_port(), tmp_path_factory.mktemp("s3")
    moto = [sys.executable, "-m", "moto.server", "--host", "127.0.0.1", "--port", str(port)]
    command = _seaweedfs(port, folder) if shutil.which("weed") else moto
    with _running(command, lambda: _listens(port), cwd=folder, env=os.environ | _AWS):
        yield f"http://127.0.0.1:{port}"


@pytest.fixture
def s3(s3_server, monkeypatch):
    """The URL of a new, empty bucket. The environment leads every S3 client to it, and to nothing else."""
    from botocore.session import Session

    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    for name, value in (_AWS | {"AWS_ENDPOINT_URL": s3_server}).items():
        monkeypatch.setenv(name, value)
    bucket = f"test-{uuid.uuid4().hex[:12]}"
    Session().create_client("s3", endpoint_url=s3_server).create_bucket(Bucket=bucket)
    return f"s3://{bucket}"


def _postgres_programs():
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    initdb = shutil.which("initdb", path=os.pathsep.join([os.environ.get("PATH", ""), *map(str, debian)]))
    if initdb is None:
        pytest.skip("PostgreSQL is not installed: initdb is neither on PATH nor in Debian's place")
    return Path(initdb).resolve().parent


@contextmanager
def local_postgres():
    """Gives a new server's URL. Its text does not sort by code point, and its zone is not UTC."""
    programs, port = _postgres_programs(), free_port()
    # PostgreSQL refuses to run as root, and another user cannot enter pytest's own folders.
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "password").write_text(PASSWORD, encoding="utf-8")
        if user:
            shutil.chown(folder, user)
            shutil.chown(Path(folder, "password"), user)
        layout = ["--username=tester", "--pwfile=password", "--auth=scram-sha-256", "--encoding=UTF8"]
        attempts = ([programs / "initdb", "--no-sync", *layout, *locale, "data"] for locale in _LOCALES)
        if all(subprocess.call(each, cwd=folder, user=user, stdout=subprocess.DEVNULL) for each in attempts):
            pytest.fail("initdb failed. It needs ICU, or the locale en_US.UTF-8.")
        address = ["-h", "127.0.0.1", "-p", str(port)]
        with _running(
            [programs / "postgres", "-D", "data", "-F", "-k", "", "-c", f"TimeZone={SESSION_ZONE}", *address],
            lambda: subprocess.call([programs / "pg_isready", "--quiet", "--username=tester", *address]) == 0,
            cwd=folder,
            user=user,
        ):
            yield f"postgresql://tester:{quote(PASSWORD, safe='')}@127.0.0.1:{port}/postgres"


@pytest.fixture(scope="session")
def postgres():
    """The URL of a PostgreSQL database, with a password full of odd characters."""
    with local_postgres() as url:
        yield url
