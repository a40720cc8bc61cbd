"""Progress and interruption, in real processes on a real terminal."""

import os
import re
import select
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from sparkdq.history import History
from sparkdq.reports import Report

pty = pytest.importorskip("pty")
KEPT = ("--report", "r.json", "--history", "runs")

# The command, with hours of work in little memory in the place of the run.
ENDLESS = """
import sqlite3
from pathlib import Path
from sparkdq.io.scratch import scratch_folder
import sparkdq.cli
import sparkdq.engine.attempts
import sparkdq.io


def start(checks, spark, *_):
    scratch_folder()
    try:
        if spark:
            spark.range(10**14).selectExpr("sum(sin(id))").collect()
        import polars as pl

        rows = pl.LazyFrame({"a": range(10**6)})
        pairs = rows.join(rows, how="cross")
        pairs.select((pl.col("a") * pl.col("a_right")).sin().sum()).collect(engine="streaming")
    finally:
        Path("unwound").touch()


def open_source(path, *options, real=sparkdq.io.open_source, **keywords):
    if path == "stuck.csv":
        scratch_folder()
        sqlite3.connect(":memory:").execute("WITH t(n) AS (SELECT 1 UNION ALL SELECT n FROM t) SELECT sum(n) FROM t")
    return real(path, *options, **keywords)


sparkdq.engine.attempts.PartialChecks, sparkdq.io.open_source = start, open_source
sparkdq.cli.main()
"""


class Run:
    """The command, with a terminal for its standard error."""

    def __init__(self, *arguments):
        Path("tmp").mkdir()
        Path("endless.py").write_text(ENDLESS)
        self.screen, (self._terminal, far_end) = "", pty.openpty()
        self.process = subprocess.Popen(
            [sys.executable, "endless.py", "check", "checks.yml", *arguments],
            env=os.environ | {"TERM": "xterm", "TMPDIR": str(Path("tmp").resolve())},
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=far_end,
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),  # The tests may run under `nohup`.
        )
        os.close(far_end)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with self.process, suppress(ProcessLookupError):
            os.close(self._terminal)
            os.killpg(self.process.pid, signal.SIGKILL)

    def wait_for(self, pattern):
        while not re.search(pattern, self.screen):
            assert select.select([self._terminal], [], [], 120)[0], self.screen
            self.screen += os.read(self._terminal, 65536).decode()

    def stop(self, number):
        """Nothing but progress and one word is shown, and no process or file stays."""
        self.process.send_signal(number)
        assert self.process.wait(60) == 2
        self.wait_for("Interrupted.\r\n")
        assert re.sub(r"\r\x1b\[K(. [A-Za-z ]+ \d+:\d\d)?", "", self.screen) == "Interrupted.\r\n"
        assert not list(Path("tmp").iterdir())
        # Spark's start script leaves the JVM a finished child, which the system collects later.
        processes = subprocess.check_output(["ps", "-A", "-o", "pgid=", "-o", "stat=", "-o", "comm="], text=True)
        assert not re.findall(rf"(?m)^ *{self.process.pid} +[^Z ].*", processes)


def assert_reported_and_recorded():
    assert Report.load("r.json").error == "the run was interrupted."
    assert [run.status for run in History("runs").suites()[0].runs] == ["error"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_long_query_shows_progress_and_stops(folder, number):
    with Run("orders.csv", *KEPT) as run:
        run.wait_for("Checking 0:01")
        run.stop(number)
    assert_reported_and_recorded()
    assert Path("unwound").exists()


def test_a_library_that_never_answers_is_left(folder):
    with Run("stuck.csv", *KEPT) as run:
        run.wait_for("Opening the data 0:01")
        run.stop(signal.SIGINT)
    assert_reported_and_recorded()


@pytest.mark.spark
def test_a_spark_job_stops_with_its_jvm(folder):
    with Run("orders.csv", "--engine", "spark") as run:
        run.wait_for("Checking 0:05")
        run.stop(signal.SIGINT)
    assert Path("unwound").exists()


def test_a_project_replaces_its_reports_while_a_table_is_still_in_its_query(folder):
    Path("sparkdq.yml").write_text("tables: {orders: {path: orders.csv, rows: {min: 1}}}")
    Path("slow.py").write_text(
        "import os, signal, time, sparkdq.engine.attempts\n"
        "def start(*_):\n"
        "    os.kill(os.getpid(), signal.SIGTERM)\n"
        "    while not os.path.exists('site/index.html'):\n"
        "        time.sleep(0.05)\n"
        "    raise KeyboardInterrupt\n"
        "sparkdq.engine.attempts.PartialChecks = start\n"
    )
    command = [sys.executable, "-m", "sparkdq", "run", "--plugin", "slow.py", "--report", "site"]
    assert subprocess.run(command, timeout=60, check=False).returncode == 2
    assert "the run was interrupted" in Path("site/index.html").read_text("utf-8")
