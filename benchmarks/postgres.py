"""A PostgreSQL server on loopback that holds `lineitem`, for the length of a job."""

import os
import secrets
import shutil
import socket
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

TABLE = """CREATE TABLE lineitem (
    l_orderkey bigint, l_partkey bigint, l_suppkey bigint, l_linenumber integer,
    l_quantity numeric(15, 2), l_extendedprice numeric(15, 2), l_discount numeric(15, 2), l_tax numeric(15, 2),
    l_returnflag text, l_linestatus text, l_shipdate date, l_commitdate date, l_receiptdate date,
    l_shipinstruct text, l_shipmode text, l_comment text
)"""
COPY = "COPY lineitem FROM STDIN (FORMAT csv, HEADER, FREEZE)"


@cache
def program(name: str) -> Path:
    return Path(subprocess.check_output(["pg_config", "--bindir"], text=True).strip(), name)


@contextmanager
def postgres(csv: Path, indexed: bool = False) -> Iterator[Path]:
    """Yields a folder whose file `url` is the database's address. The server has its default settings."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    password = secrets.token_hex()
    url = f"postgresql://bench:{password}@127.0.0.1:{port}/postgres"
    owner = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root.
    with TemporaryDirectory() as folder:
        Path(folder, "url").write_text(url)
        Path(folder, "password").write_text(password)
        if owner:
            shutil.chown(folder, owner)
            shutil.chown(Path(folder, "password"), owner)
        run = partial(subprocess.run, cwd=folder, user=owner, stdout=subprocess.DEVNULL, check=True)
        layout = ["--username=bench", "--pwfile=password", "--auth=scram-sha-256", "--encoding=UTF8", "--no-locale"]
        run([program("initdb"), "--no-sync", *layout, "data"])
        run([program("pg_ctl"), "start", "-D", "data", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k ''"])
        try:
            index = ["CREATE INDEX ON lineitem (l_orderkey)"] if indexed else []
            load = [TABLE, COPY, *index, "ANALYZE lineitem", "CHECKPOINT"]
            with csv.open("rb") as rows:
                run([program("psql"), "-X1", "--set=ON_ERROR_STOP=1", *(f"-c{each}" for each in load), url], stdin=rows)
            yield Path(folder)
        finally:
            run([program("pg_ctl"), "stop", "-D", "data", "-m", "immediate"])
