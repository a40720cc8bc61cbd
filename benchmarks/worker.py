"""A contender's own process: it reads a data folder from each line, runs once, and answers in JSON."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from benchmarks.case import Case, Counts
from benchmarks.first_use import forget_checks
from benchmarks.jobs import JOBS, Contender, Job
from benchmarks.provision import HOME, ROOT, peer_python

Run = Callable[[Path], tuple[float, Counts]]


@contextmanager
def worker(job: Job, contender: Contender) -> Iterator[Run]:
    # -E ignores PYTHONPATH, by which SparkDQ's environment could import our package of the same name.
    python = [str(peer_python(contender.peer)), "-E"] if contender.peer else [sys.executable]
    log = HOME / f"{job.name}-{contender.name}.log"
    command = [*python, "-m", "benchmarks.worker", job.name, contender.name]
    with (
        log.open("w") as errors,
        subprocess.Popen(
            command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors, text=True
        ) as process,
    ):

        def run(data: Path) -> tuple[float, Counts]:
            assert process.stdout
            print(data, file=process.stdin, flush=True)
            if not (answer := process.stdout.readline()):
                sys.exit(f"{job.name}: {contender.name} stopped; see {log}")
            seconds, counts = json.loads(answer)
            return seconds, counts

        yield run


def run_in_new_worker(job: Job, contender: Contender, data: Path) -> tuple[float, Counts]:
    with worker(job, contender) as run:
        return run(data)


def serve(job: Job, name: str) -> None:
    [contender] = (each for each in job.contenders if each.name == name)
    # Whatever the contender or its JVM prints must stay out of the answers.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    module, function = contender.program.split(":")
    contend = getattr(import_module(f"benchmarks.contenders.{module}"), function)
    if job.new_jvm:  # Starting Spark is the same for all, so it is not timed.
        import_module("benchmarks.contenders.spark_tables").session()
    for line in sys.stdin:
        with TemporaryDirectory(dir=HOME) as output:
            case = Case(Path(line.rstrip("\n")), Path(output), job.checks, job.in_memory)
            if not contender.prepared:
                forget_checks()
            start = time.perf_counter()
            counts = contend(case)
            seconds = counts.pop("seconds", time.perf_counter() - start)
            for folder in case.output.iterdir():
                written = pl.scan_parquet(folder / "*.parquet")
                counts[f"written/{folder.name}"] = written.select(pl.len()).collect().item()
        print(json.dumps([seconds, counts]), file=answers, flush=True)


if __name__ == "__main__":
    serve(JOBS[sys.argv[1]], sys.argv[2])
