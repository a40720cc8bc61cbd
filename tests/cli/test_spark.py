"""The command line on Spark. It owns its session, so it runs in a process of its own."""

import json
import socket
import subprocess
import sys

import polars as pl
import pytest

from tests.support import sessions

needs_connect = pytest.mark.skipif("connect" not in sessions.KINDS, reason="Spark 3.5 has no Connect server.")


AFTER_A_FAILED_COMMAND = """
import contextlib
from sparkdq.cli import main

with contextlib.suppress(SystemExit):
    main(["explain", "checks.yml", "lands.csv", "--engine", "spark"])
main()
"""


def run(folder, *arguments, program=("-m", "sparkdq")):
    command = [sys.executable, *program, "check", "checks.yml", *arguments, "--report", "report.json"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=180)
    if done.returncode == 2:
        return done.stderr
    report = json.loads((folder / "report.json").read_text())
    return done.returncode, report["engine"], [check["failed_rows"] for check in report["checks"]]


@pytest.mark.spark
def test_a_local_spark_gives_the_embedded_counts_even_as_the_second_of_its_process(folder):
    outcome = run(folder, "orders.csv", "--engine", "spark", program=("-c", AFTER_A_FAILED_COMMAND))
    assert outcome == (1, "spark", [0, 1, 1])


@needs_connect
def test_a_remote_spark_gets_a_local_file_and_reads_a_url_itself(spark, folder):
    remote = ["--remote", sessions.connect_url(spark)]
    pl.DataFrame({"id": [None], "amount": [5]}, schema={"id": int, "amount": int}).write_parquet(folder / "a.parquet")
    assert run(folder, "orders.csv", *remote) == (1, "spark", [0, 1, 1])
    assert run(folder, (folder / "a.parquet").as_uri(), *remote) == (1, "spark", [1, 0, 0])
    assert "PATH_NOT_FOUND" in run(folder, (folder / "gone.parquet").as_uri(), *remote)


@needs_connect
def test_a_server_that_is_not_there_is_named_without_its_token(folder):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        server = f"sc://127.0.0.1:{unused.getsockname()[1]}"
        message = run(folder, "orders.csv", "--remote", f"{server}/;token=hunter2")
    assert message.startswith(f"{server}: cannot connect")
    assert "hunter2" not in message
