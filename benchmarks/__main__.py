"""Times each job's contenders in turn, checks their counts, and prints medians and ratios."""

import sys
from argparse import ArgumentDefaultsHelpFormatter, ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from importlib.metadata import version
from pathlib import Path
from statistics import median

from benchmarks.answers import mistakes, right_counts
from benchmarks.jobs import JOBS, Contender, Job
from benchmarks.postgres import postgres
from benchmarks.provision import PEERS, first_rows, lineitem_csv, lineitem_duckdb, tpch
from benchmarks.worker import Run, run_in_new_worker, worker

WARM_UPS = 2  # The JVM is still compiling during the second run.
SLICE_SCALE = 0.01
SMALL_RUNS = 20  # For each repeat of a job that takes milliseconds.
HEADER = """\
| job                 | contender          | median s |    min s |    max s | runs | to first | peer over this |   MB |
|---------------------|--------------------|---------:|---------:|---------:|-----:|---------:|---------------:|-----:|"""


def parse_options() -> Namespace:
    names = list(dict.fromkeys(each.name for job in JOBS.values() for each in job.contenders))
    parser = ArgumentParser("benchmarks", description=__doc__, formatter_class=ArgumentDefaultsHelpFormatter)
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=list(JOBS), metavar="JOB", help="to run")
    parser.add_argument("--contenders", nargs="+", choices=names, default=names, metavar="NAME", help="to time")
    parser.add_argument("--scale", type=float, default=1, help="TPC-H scale; 1 is 6 million rows")
    parser.add_argument("--repeats", type=int, default=5, help="timed runs of each contender")
    parser.add_argument("--slow-repeats", type=int, default=1, help="the same for SparkDQ")
    options = parser.parse_args()
    if min(options.repeats, options.slow_repeats, options.scale) <= 0:
        parser.error("the scale and the repeats must be positive")
    return options


def ready(job: Job, contender: Contender, data: Path, stack: ExitStack) -> Run:
    if job.new_jvm:
        return partial(run_in_new_worker, job, contender)
    print(f"{job.name}: {contender.name} warms up", file=sys.stderr)
    run = stack.enter_context(worker(job, contender))
    for warm_up in [tpch(SLICE_SCALE)] if contender.slow else [data] * WARM_UPS:
        run(warm_up)
    return run


def race(job: Job, options: Namespace) -> tuple[dict[Contender, list[float]], dict[Contender, float]]:
    """Each contender's times, and each whole command's greatest peak of memory."""
    data = first_rows(options.scale, job.first_rows) if job.first_rows else tpch(options.scale)
    right = right_counts(data)
    repeats = options.repeats * SMALL_RUNS if job.first_rows else options.repeats
    times: dict[Contender, list[float]] = {c: [] for c in job.contenders if c.name in options.contenders}
    peaks: dict[Contender, float] = {}
    with ExitStack() as stack:
        if job.from_csv:
            data = lineitem_csv(options.scale)
        if job.in_postgres:
            data = stack.enter_context(postgres(lineitem_csv(options.scale), job.indexed))
        if job.in_duckdb:
            data = lineitem_duckdb(options.scale)
        runs = {contender: ready(job, contender, data, stack) for contender in times}
        for repeat in range(max(repeats, options.slow_repeats)):
            for contender, run in runs.items():
                if repeat < (options.slow_repeats if contender.slow else repeats):
                    seconds, counts = run(data)
                    if megabytes := counts.pop("megabytes", None):
                        peaks[contender] = max(megabytes, peaks.get(contender, 0))
                    if wrong := mistakes(counts, right, contender.required or job.required):
                        sys.exit(f"{job.name}: {contender.name} is wrong: {'; '.join(wrong)}")
                    print(f"{job.name}: {contender.name} {seconds:.4f} s", file=sys.stderr)
                    times[contender].append(seconds)
    return times, peaks


def table_rows(job: Job, times: dict[Contender, list[float]], peaks: dict[Contender, float]) -> Iterator[str]:
    medians = {contender: median(seconds) for contender, seconds in times.items()}
    first = next(iter(medians.values()), 0)
    fastest_peer = min((medians[contender] for contender in medians if contender.peer), default=None)
    for contender, seconds in times.items():
        lead = f"{fastest_peer / medians[contender]:.2f}" if fastest_peer else ""
        peak = f"{peaks[contender]:.0f}" if contender in peaks else ""
        yield (
            f"| {job.name:19} | {contender.name:18} | {medians[contender]:8.4f} | {min(seconds):8.4f} "
            f"| {max(seconds):8.4f} | {len(seconds):4} | {medians[contender] / first:8.2f} | {lead:>14} | {peak:>4} |"
        )


def main() -> None:
    options = parse_options()
    rows = [row for name in options.jobs for row in table_rows(JOBS[name], *race(JOBS[name], options))]
    versions = [f"{name}=={version(name)}" for name in ("pyspark", "polars")]
    peers = [package for package, *_ in PEERS.values()]
    print(f"\nTPC-H at scale {options.scale:g}; {', '.join(versions)}; peers: {', '.join(peers)}")
    print("Ratios are of medians. `peer over this` is the fastest peer's time over this one's: above 1, this wins.\n")
    print(HEADER, *rows, sep="\n")


if __name__ == "__main__":
    main()
