"""Times each job's contenders in turn, checks their counts, and prints medians and ratios."""

import sys
from argparse import ArgumentDefaultsHelpFormatter, ArgumentParser, Namespace
from contextlib import ExitStack
from importlib.metadata import version
from statistics import median

from benchmarks.answers import mistakes, right_counts
from benchmarks.case import Counts
from benchmarks.jobs import JOBS, Contender, Job
from benchmarks.provision import PEERS, lineitem_csv, tpch
from benchmarks.worker import worker

WARM_UPS = 2  # The JVM is still compiling during the second run.
SLICE_SCALE = 0.01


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


def race(job: Job, right: Counts, options: Namespace) -> dict[Contender, list[float]]:
    data = lineitem_csv(options.scale) if job.from_csv else tpch(options.scale)
    times: dict[Contender, list[float]] = {c: [] for c in job.contenders if c.name in options.contenders}
    with ExitStack() as stack:
        runs = {}
        for contender in times:
            print(f"{job.name}: {contender.name} warms up", file=sys.stderr)
            runs[contender] = stack.enter_context(worker(job, contender))
            for warm_up in [tpch(SLICE_SCALE)] if contender.slow else [data] * WARM_UPS:
                runs[contender](warm_up)
        for repeat in range(max(options.repeats, options.slow_repeats)):
            for contender, run in runs.items():
                if repeat < (options.slow_repeats if contender.slow else options.repeats):
                    seconds, counts = run(data)
                    if wrong := mistakes(counts, right, contender.required or job.required):
                        sys.exit(f"{job.name}: {contender.name} is wrong: {'; '.join(wrong)}")
                    print(f"{job.name}: {contender.name} {seconds:.3f} s", file=sys.stderr)
                    times[contender].append(seconds)
    return times


def table_rows(job: Job, times: dict[Contender, list[float]]) -> list[str]:
    medians = {contender: median(seconds) for contender, seconds in times.items()}
    first = next(iter(medians.values()), 0)
    return [
        f"| {job.name:16} | {contender.name:14} | {medians[contender]:8.3f} | {min(seconds):8.3f} "
        f"| {max(seconds):8.3f} | {len(seconds):4} | {medians[contender] / first:6.2f} |"
        for contender, seconds in times.items()
    ]


def main() -> None:
    options = parse_options()
    right = right_counts(tpch(options.scale))
    rows = [row for name in options.jobs for row in table_rows(JOBS[name], race(JOBS[name], right, options))]
    versions = [f"{name}=={version(name)}" for name in ("pyspark", "polars")]
    print(f"\n{right['rows']:,} rows; {', '.join(versions)}; peers: {', '.join(PEERS)}")
    print("A ratio is a median over that of the job's first contender.\n")
    print("| job              | contender      | median s |    min s |    max s | runs |  ratio |")
    print("|------------------|----------------|---------:|---------:|---------:|-----:|-------:|")
    print(*rows, sep="\n")


if __name__ == "__main__":
    main()
