"""Times every feature through every interface, checks that they agree, and prints a table for each slice."""

import json
import sys
from argparse import ArgumentDefaultsHelpFormatter, ArgumentParser, Namespace
from pathlib import Path
from tempfile import TemporaryDirectory

import sparkdq
from benchmarks.case import Counts
from benchmarks.provision import HOME, peer_python
from benchmarks.sweep.interfaces import FEATURES, INTERFACES, PREPARED, Case, Run, execute, prepare, release, written
from benchmarks.sweep.slices import Slice, slices
from benchmarks.sweep.start_up import start_up
from benchmarks.sweep.timing import CLOCKS, Timer

PEER = "dataframely"
PLANNING_LIMITS = {"polars": 1, "pandas": 1, "spark": 5}

Times = dict[tuple[str, str], float]
"""Seconds, by feature and interface."""


def parse_options() -> Namespace:
    names, features, interfaces = [*slices([]), "start-up"], ["plan", *FEATURES], [*INTERFACES, PEER]
    embedded = [each for each in interfaces if each != "spark"]
    parser = ArgumentParser("benchmarks.sweep", description=__doc__, formatter_class=ArgumentDefaultsHelpFormatter)
    parser.add_argument("--slices", nargs="+", choices=names, default=names, help="what to vary")
    parser.add_argument("--features", nargs="+", choices=features, default=features, help="to time")
    parser.add_argument("--interfaces", nargs="+", choices=interfaces, default=embedded, help="to time")
    parser.add_argument("--scales", nargs="+", type=float, default=[0.1, 1], help="for `rows`; 10 is 60 million")
    parser.add_argument("--repeats", type=int, default=3, help="timed runs of a short job, and of any on Spark")
    parser.add_argument("--clock", choices=CLOCKS, default="wall", help="`cpu` suits a busy machine")
    options = parser.parse_args()
    if options.clock == "cpu" and "spark" in options.interfaces:
        parser.error("the cpu clock does not see Spark's JVM")
    return options


def time_run(run: Run, timer: Timer, interface: str) -> tuple[float, Counts]:
    counts: Counts = {}

    def timed() -> float:
        with TemporaryDirectory(dir=HOME) as folder:
            seconds = timer.once(lambda: counts.update(run(Path(folder))), first_use=interface != PREPARED)
            counts.update(written(Path(folder)))
        return seconds

    return timer.typical(timed, on_spark=interface == "spark"), counts


def time_peer(case: Case, timer: Timer) -> float:
    """dataframely has no severities, so it must find the rows that have any error."""
    checks = [each | {"severity": "critical"} for each in case.checks("count")]
    request = json.dumps([str(case.table.data), case.in_memory, checks, timer.clock, timer.repeats])
    seconds, flagged = json.loads(execute(peer_python(PEER), "-m", "benchmarks.sweep.peer", request))
    if flagged != (ours := sparkdq.validate(case.table.data, checks).summary().failed_records):
        sys.exit(f"{case.table.data}: {PEER} fails {flagged:,} rows, and we fail {ours:,}")
    return float(seconds)


def time_case(case: Case, part: Slice, options: Namespace, timer: Timer) -> Times:
    times: Times = {}
    for feature in (each for each in part.features if each in options.features):
        agreed = None
        for interface in options.interfaces:
            if run := prepare(interface, case, feature):
                times[feature, interface], counts = time_run(run, timer, interface)
                if (agreed := agreed or counts) != counts:
                    odd = sorted(agreed.items() ^ counts.items())
                    sys.exit(f"{case.table.data}: {feature}: {interface} disagrees with those before it: {odd}")
        if feature == "count" and part.has_peer and PEER in options.interfaces and not case.is_csv:
            times[feature, PEER] = time_peer(case, timer)
    release()
    return times


def print_table(name: str, part: Slice, times: dict[str, Times]) -> None:
    def line(*cells: str) -> None:
        print("|", " | ".join(cells), "|")

    def marked(value: float, limit: float | None, digits: int) -> str:
        return f"**{value:.{digits}f}**" if limit and value > limit else f"{value:.{digits}f}"

    print(f"\n### {name}\n")
    ratios = [f"{a} over {b}" + (f" (at most {most:g})" if most else "") for a, b, most in part.ratios]
    line("feature", "interface", *times, *ratios)
    line("---", "---", *["---:"] * (len(times) + len(ratios)))
    for job in dict.fromkeys(job for each in times.values() for job in each):
        row = {case: each[job] for case, each in times.items() if job in each}
        limit = PLANNING_LIMITS.get(job[1]) if job[0] == "plan" else None
        line(
            *job,
            *(marked(row[case], limit, 3) if case in row else "" for case in times),
            *(marked(row[a] / row[b], most, 1) if a in row and b in row else "" for a, b, most in part.ratios),
        )
    sys.stdout.flush()


def main() -> None:
    options = parse_options()
    timer, parts = Timer(options.clock, options.repeats), slices(options.scales)
    print(f"Seconds of {options.clock} time. The base is 20 row checks on 600,000 rows of Parquet. Bold is a miss.")
    known: dict[str, Times] = {}  # Several slices have the base case.
    for name in options.slices:
        if name == "start-up":
            start_up(timer)
            continue
        part, times = parts[name], {}
        for label, make in part.cases.items():
            print(f"{name}: {label}", file=sys.stderr)
            if (key := repr(case := make())) not in known:
                known[key] = time_case(case, part, options, timer)
            times[label] = known[key]
        print_table(name, part, times)


if __name__ == "__main__":
    main()
