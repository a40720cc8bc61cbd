"""Time the readers of text files beside a plain Polars read: `python -m benchmarks.readers`."""

from __future__ import annotations

import argparse
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import polars as pl

import sparkdq

SUITE = [
    {"check": "null-check", "check-id": "has-city", "columns": ["city"]},
    {"check": "numeric-min-check", "check-id": "no-refund", "columns": ["amount"], "min-value": 0},
    {"check": "date-min-check", "check-id": "recent", "columns": ["day"], "min-value": "2020-01-01"},
]
ROWS_PER_SMALL_FILE = 100


class Case(NamedTuple):
    write: Callable[[pl.DataFrame, Path], None]
    read: Callable[[Path], pl.DataFrame]
    file: str
    goal: int | None


def orders(rows: int) -> pl.DataFrame:
    """One row in a thousand has a negative amount."""
    n = pl.int_range(rows)
    return pl.select(
        id=n,
        amount=pl.when(n % 1000 == 0).then(-1.5).otherwise((n * 7919 % 100_000 / 100).round(2)),
        day=(n % 1500 + 18_300).cast(pl.Date),
        city=pl.lit(pl.Series(["Oslo", "Rome", "Lima", "Kyiv"])).gather(n % 4),
        note=pl.format("order {}, sent by post", n),
    )


def write_with_line_breaks(rows: pl.DataFrame, path: Path) -> None:
    broken = pl.col("note").str.replace(", ", ",\n", literal=True)
    rows.with_columns(note=pl.when(pl.col("id") % 10 == 0).then(broken).otherwise("note")).write_csv(path)


def write_small_files(rows: pl.DataFrame, folder: Path) -> None:
    folder.mkdir()
    for number, part in enumerate(rows.iter_slices(ROWS_PER_SMALL_FILE)):
        part.write_csv(folder / f"{number:06}.csv")


CASES = {
    "csv": Case(pl.DataFrame.write_csv, pl.read_csv, "plain.csv", None),
    "csv-line-breaks": Case(write_with_line_breaks, pl.read_csv, "breaks.csv", 4),
    "csv-small-files": Case(write_small_files, lambda folder: pl.scan_csv(folder / "*.csv").collect(), "parts", 5),
    "jsonl": Case(pl.DataFrame.write_ndjson, pl.read_ndjson, "rows.jsonl", 3),
}


def check(path: Path, rows: int) -> None:
    summary = sparkdq.validate(path, SUITE).summary()
    if (summary.total_records, summary.failed_records) != (rows, len(range(0, rows, 1000))):
        raise SystemExit(f"{path.name}: wrong counts")


def fastest(action: Callable[[], object], repeats: int, clock: Callable[[], float]) -> float:
    times = []
    for _ in range(repeats):
        start = clock()
        action()
        times.append(clock() - start)
    return min(times)


def compare(name: str, rows: pl.DataFrame, repeats: int, clock: Callable[[], float]) -> str:
    case = CASES[name]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, case.file)
        case.write(rows, path)
        plain = fastest(lambda: case.read(path), repeats, clock)
        ours = fastest(lambda: check(path, rows.height), repeats, clock)
    return f"{name:<16} {plain:>8.2f} {ours:>8.2f} {ours / plain:>6.1f}x {f'{case.goal}x' if case.goal else '':>5}"


def main() -> None:
    parser = argparse.ArgumentParser(description="Open a file and run a small suite, beside a plain Polars read.")
    parser.add_argument("--case", action="append", choices=CASES, help="one case to run; may be repeated")
    parser.add_argument("--rows", type=int, default=2_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--cpu", action="store_true", help="count CPU seconds, which a busy machine disturbs less")
    options = parser.parse_args()
    rows, clock = orders(options.rows), time.process_time if options.cpu else time.perf_counter
    print(f"{'case':<16} {'polars':>8} {'sparkdq':>8} {'ratio':>7} {'goal':>5}")
    for name in options.case or CASES:
        print(compare(name, rows, options.repeats, clock), flush=True)


if __name__ == "__main__":
    main()
