"""Times each check alone beside a hand-written query, which must give the same figures."""

import sys
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from importlib.metadata import version
from pathlib import Path
from statistics import median

from benchmarks.first_use import forget_checks
from benchmarks.rules import across_rows, aggregates, other_tables, single_rows
from benchmarks.rules.data import tables
from benchmarks.rules.engines import ENGINES, Contenders, Engine

CASES = {case.id: case for family in (single_rows, across_rows, other_tables, aggregates) for case in family.CASES}
NAME_WIDTH, FIGURE_WIDTH = 21, 13

Program = Callable[[Path], object]


def parse_options() -> Namespace:
    parser = ArgumentParser("benchmarks.rules", description=__doc__)
    parser.add_argument("--engines", nargs="+", choices=ENGINES, default=list(ENGINES), help="default: both")
    parser.add_argument("--rules", nargs="+", choices=CASES, default=list(CASES), metavar="ID", help=", ".join(CASES))
    parser.add_argument("--rows", nargs="+", type=int, default=[1_000_000, 6_000_000], help="default: 1 and 6 million")
    parser.add_argument("--repeats", type=int, help="timed runs at each size; default: 3 on Polars, 1 on Spark")
    options = parser.parse_args()
    if min(options.rows) <= 0 or (options.repeats is not None and options.repeats <= 0):
        parser.error("the rows and the repeats must be positive")
    return options


def take_turns(title: str, programs: Sequence[Program], data: Path) -> list[float]:
    """Runs each program once, and stops the command unless they agree."""
    times, answers = [], []
    for program in programs:
        forget_checks()
        start = time.perf_counter()
        answers.append(program(data))
        times.append(time.perf_counter() - start)
    if answers[0] != answers[-1]:
        sys.exit(f"{title}: the figures differ on {data.name}.\nours:    {answers[0]}\nby hand: {answers[-1]}")
    return times


def race(title: str, programs: Sequence[Program], sizes: Sequence[Path], repeats: int) -> list[list[float]]:
    """For each size, each program's median time, after a warm-up on the smallest."""
    take_turns(title, programs, sizes[0])
    runs = ([take_turns(title, programs, data) for _ in range(repeats)] for data in sizes)
    return [[median(times) for times in zip(*turns, strict=True)] for turns in runs]


def print_row(name: str, cells: Sequence[str]) -> None:
    print("", f"{name:{NAME_WIDTH}}", *(f"{cell:>{FIGURE_WIDTH}}" for cell in cells), "", sep="|", flush=True)


def print_table(engine: Engine, rules: Sequence[str], rows: Sequence[int], repeats: int) -> None:
    sizes = [tables(count) for count in rows]

    def sort(data: Path) -> None:
        engine.sort(engine.read(data / "lines"))

    sort(sizes[0])  # An engine's first query pays for its start.
    sorts = [seconds for [seconds] in race("sort", [sort], sizes, max(repeats, 3))]
    print(f"\n{engine.library} {version(engine.library)}: seconds, the median of {repeats}.", end=" ")
    print(f"A ratio is ours over by hand. Growth is from {rows[0]:,} to {rows[-1]:,} rows.\n")
    headings = [f"{title} {count / 1e6:g}M" for count in rows for title in ("ours", "by hand", "ratio")]
    print_row("check", [*headings, "growth", "sort's growth"])
    print_row("-" * NAME_WIDTH, ["-" * (FIGURE_WIDTH - 1) + ":"] * (len(headings) + 2))
    sort_growth = f"{sorts[-1] / sorts[0]:.1f}"
    print_row("a plain sort", [*(cell for seconds in sorts for cell in ("", f"{seconds:.3f}", "")), "", sort_growth])
    for rule in rules:
        contenders = Contenders(engine, CASES[rule])
        times = race(f"{rule} on {engine.name}", [contenders.ours, contenders.by_hand], sizes, repeats)
        cells = [cell for ours, hand in times for cell in (f"{ours:.3f}", f"{hand:.3f}", f"{ours / hand:.2f}")]
        print_row(rule, [*cells, f"{times[-1][0] / times[0][0]:.1f}", sort_growth])


def main() -> None:
    options = parse_options()
    for engine in (ENGINES[name] for name in options.engines):
        print_table(engine, options.rules, sorted(set(options.rows)), options.repeats or engine.repeats)


if __name__ == "__main__":
    main()
