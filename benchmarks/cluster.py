"""Runs the full suite on a standalone Spark cluster on loopback, and again while an executor is killed."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
import venv
from argparse import ArgumentDefaultsHelpFormatter, ArgumentParser
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import pyspark
from pyspark.sql import SparkSession

import sparkdq
from benchmarks.answers import mistakes, right_counts
from benchmarks.case import Counts
from benchmarks.contenders.spark_api import counts
from benchmarks.jobs import FULL_SUITE, SUMMARY, ids
from benchmarks.provision import tpch

LOOPBACK = "127.0.0.1"
SPARK_HOME = Path(pyspark.__file__).parent
WORKERS = 2
PATIENCE = 180  # Seconds for a process to start.
SETTINGS = {
    "spark.driver.host": LOOPBACK,
    "spark.driver.bindAddress": LOOPBACK,
    "spark.executor.memory": "2g",
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.files.minPartitionNum": "8",  # So that a scan has a middle in which to be interrupted.
    "spark.sql.shuffle.partitions": "8",
    "spark.eventLog.enabled": "true",
    "spark.eventLog.compress": "false",
    "spark.eventLog.rolling.enabled": "false",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.log.level": "OFF",
}


def wait_until(happened: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + PATIENCE
    while not happened():
        if time.monotonic() > deadline:
            sys.exit(f"waited {PATIENCE} s for {what}")
        time.sleep(0.2)


@contextmanager
def daemon(name: str, log: Path, ready: str, *arguments: str) -> Iterator[int]:
    """Gives the process id. A worker's executors are in its process group, and end with it."""
    command = [str(SPARK_HOME / "bin" / "spark-class"), f"org.apache.spark.deploy.{name.lower()}.{name}"]
    command += ["--host", LOOPBACK, "--webui-port", "0", *arguments]
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output, process_group=0) as process:
        try:
            wait_until(lambda: ready in log.read_text() or process.poll() is not None, f"the {name}")
            if process.poll() is not None:
                sys.exit(f"the {name} did not start:\n{log.read_text()}")
            yield process.pid
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)


@contextmanager
def cluster(folder: Path) -> Iterator[tuple[SparkSession, list[int]]]:
    """Gives a session, and the workers' process ids. Executors get a Python with no package installed."""
    venv.create(folder / "python", symlinks=True)
    os.environ.pop("PYTHONPATH", None)
    os.environ.update(
        SPARK_HOME=str(SPARK_HOME),
        SPARK_LOCAL_IP=LOOPBACK,  # The web pages take their address from this alone.
        SPARK_LOCAL_DIRS=str(folder),
        SPARK_MASTER_OPTS="-Dspark.master.rest.enabled=false",
        PYSPARK_PYTHON=str(folder / "python" / "bin" / "python"),
    )
    with socket.create_server((LOOPBACK, 0)) as listener:
        port = listener.getsockname()[1]
    url = f"spark://{LOOPBACK}:{port}"
    with ExitStack() as stack:
        stack.enter_context(daemon("Master", folder / "master.log", "ALIVE", "--port", str(port)))
        workers = []
        for home in (folder / f"worker-{number}" for number in range(WORKERS)):
            options = ["--cores", "1", "--memory", "2g", "--work-dir", str(home), url]
            workers.append(stack.enter_context(daemon("Worker", home.with_suffix(".log"), "registered", *options)))
        (folder / "events").mkdir()
        settings = SETTINGS | {"spark.eventLog.dir": (folder / "events").as_uri()}
        yield stack.enter_context(SparkSession.builder.master(url).config(map=dict(settings)).getOrCreate()), workers


def require_bare_executors(spark: SparkSession) -> None:
    if any(spark.sparkContext.range(8, numSlices=8).map(lambda _: find_spec("sparkdq") is not None).collect()):
        sys.exit("the executors can import sparkdq, so the run would prove nothing")
    print("the executors cannot import sparkdq", flush=True)


def kill_an_executor(spark: SparkSession, worker: int, is_over: Callable[[], bool]) -> None:
    """Waits for the middle of a stage, so that both running tasks and finished work are at stake."""
    tracker = spark.sparkContext.statusTracker()
    while not is_over():
        for stage in filter(None, map(tracker.getStageInfo, tracker.getActiveStageIds())):
            if stage.numActiveTasks >= WORKERS and WORKERS <= stage.numCompletedTasks <= stage.numTasks // 2:
                # The launch script can leave the worker a second, dead child.
                executor = subprocess.check_output(["pgrep", "-P", str(worker), "-f", "ExecutorBackend"])
                os.kill(int(executor), signal.SIGKILL)
                return
        time.sleep(0.02)


def lost_tasks(folder: Path) -> int:
    [log] = (folder / "events").glob("app-*")
    ends = [json.loads(line) for line in log.read_text().split("\n")[:-1] if '"SparkListenerTaskEnd"' in line]
    return sum(end["Task End Reason"]["Reason"] == "ExecutorLostFailure" for end in ends)


def report(spark: SparkSession, data: Path, output: Path | None = None) -> Counts:
    rows, orders = (spark.read.parquet(str(data / table)) for table in ("lineitem", "orders"))
    result = sparkdq.validate(rows, FULL_SUITE, references={"orders": orders})
    found = {}
    if output:
        passed, failed = ((output / view).as_uri() for view in ("passed", "failed"))
        result.write(passed, failed, format="parquet")
        found = {f"written/{view}": spark.read.parquet(str(output / view)).count() for view in ("passed", "failed")}
    return found | {check.check_id: check.failed_rows for check in result.report().checks} | counts(result)


def main() -> None:
    parser = ArgumentParser("benchmarks.cluster", description=__doc__, formatter_class=ArgumentDefaultsHelpFormatter)
    parser.add_argument("--scale", type=float, default=1, help="TPC-H scale; 1 is 6 million rows")
    data = tpch(parser.parse_args().scale)
    right = right_counts(data)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("stopped"))
    with TemporaryDirectory() as name, cluster(folder := Path(name)) as (spark, workers):
        require_bare_executors(spark)
        for title, output, victim in (
            ("report", None, None),
            ("report, with an executor killed", None, workers[0]),
            ("write and report, with an executor killed", folder / "output", workers[1]),
        ):
            lost_before = lost_tasks(folder)
            with ThreadPoolExecutor(1) as pool:
                run = pool.submit(report, spark, data, output)
                if victim:
                    kill_an_executor(spark, victim, run.done)
                found = run.result()
            if wrong := mistakes(found, right, SUMMARY + ids(FULL_SUITE)):
                sys.exit(f"{title}: {'; '.join(wrong)}")
            lost = lost_tasks(folder) - lost_before
            if victim and not lost:
                sys.exit(f"{title}: no task was lost, so the run proves nothing. Try a larger scale.")
            print(f"{title}: {len(found)} counts are right on {found['rows']:,} rows; tasks lost: {lost}", flush=True)


if __name__ == "__main__":
    main()
