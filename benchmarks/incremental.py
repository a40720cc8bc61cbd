"""Time an incremental run against a full one, and with 10,000 files against listing them and checking one.

python -m benchmarks.incremental [--scale 10] [--files 10000] [--repeats 5] [--only rows|files]

Each is timed twice: as a call in a process that has started, and as a whole command.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import median

import polars as pl
import yaml

import sparkdq
from benchmarks.provision import HOME, ROOT, tpch

CHECKS = yaml.safe_load((ROOT / "benchmarks" / "lineitem.yml").read_text())
SUITES = {"scan": CHECKS[:23], "full": CHECKS}
DAYS = 100


def split(scale: float, files: int, rows: int | None = None) -> Path:
    """lineitem in files of equal size, cut by row number. So an order's lines may lie in two files."""
    folder = HOME / f"tpch-{scale:g}-in-{files}"
    if not folder.exists():
        parts = sorted((tpch(scale) / "lineitem").glob("*.parquet"))
        whole, unfinished = pl.scan_parquet(parts), HOME / "unfinished-split"
        whole = whole.head(rows).collect().lazy() if rows else whole
        size = -(-whole.select(pl.len()).collect().item() // files)
        shutil.rmtree(unfinished, ignore_errors=True)
        unfinished.mkdir()
        for n in range(files):
            whole.slice(n * size, size).collect().write_parquet(unfinished / f"part-{n:05}.parquet")
        unfinished.rename(folder)
    return folder


class Case:
    """A table, and the history of a run that saw all but its last file."""

    def __init__(self, scratch: Path, files: Path, suite: str, orders: Path) -> None:
        self.table, self.suite, self.orders = scratch / "table", scratch / "suite.yml", orders
        self.before, self.history = scratch / "before", scratch / "history"
        self.suite.write_text(yaml.safe_dump({"name": suite, "checks": SUITES[suite]}))
        self.table.mkdir()
        *old, last = sorted(files.iterdir())
        for file in old:
            shutil.copy(file, self.table)
        self.first = seconds(partial(self.call, self.table, self.before, incremental=True))
        self.new = Path(shutil.copy(last, self.table))

    def reset(self) -> None:
        shutil.rmtree(self.history, ignore_errors=True)
        shutil.copytree(self.before, self.history)

    def call(self, data: Path, history: Path | None = None, incremental: bool = False) -> dict[str, object]:
        options = {"references": {"orders": self.orders}, "history": history or self.history}
        return sparkdq.validate(data, self.suite, incremental=incremental, **options).report(0).to_dict()

    def command(self, data: Path, incremental: bool = False) -> None:
        flags = ["--reference", f"orders={self.orders}", "--history", self.history, *["--incremental"] * incremental]
        done = subprocess.run([sys.executable, "-m", "sparkdq", "check", self.suite, data, *flags], capture_output=True)
        if done.returncode > 1:
            raise SystemExit(done.stderr.decode())

    def medians(self, steps: Sequence[Callable[[], object]], repeats: int) -> list[float]:
        times = [[self.reset() or seconds(step) for step in steps] for _ in range(repeats)]
        return list(map(median, zip(*times, strict=True)))

    def files_read(self) -> object:
        """Stops unless the two kinds of run agree."""
        merged, full = (self.reset() or self.call(self.table, incremental=each) for each in (True, False))
        figures = [
            [(each["failed_rows"], each["checked_rows"], each.get("metrics")) for each in report["checks"]]
            + [report["summary"][key] for key in ("failed_records", "warning_records")]
            for report in (merged, full)
        ]
        if figures[0] != figures[1]:
            raise SystemExit(f"The runs differ: {figures}")
        return merged["source"]["files_read"]


def seconds(step: Callable[[], object]) -> float:
    start = time.perf_counter()
    step()
    return time.perf_counter() - start


def list_files(folder: Path) -> object:
    return [(each.name, each.stat()) for each in os.scandir(folder)]


def one_percent_new(scale: float, repeats: int) -> None:
    for suite in SUITES:
        with tempfile.TemporaryDirectory() as scratch:
            case = Case(Path(scratch), split(scale, DAYS), suite, tpch(scale) / "orders")
            print(
                f"{suite} suite: the first run takes {case.first:.2f} s, and the next reads {case.files_read()} files"
            )
            for name, run in (("call", case.call), ("command", case.command)):
                steps = [partial(run, case.table, incremental=each) for each in (False, True)]
                full, merged = case.medians(steps, repeats)
                print(f"  {name}: full {full:.3f} s, incremental {merged:.3f} s, {full / merged:.1f}x as fast")


def one_file_new(files: int, repeats: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        case = Case(Path(scratch), split(1, files, 100 * files), "scan", tpch(1) / "orders")
        print(f"{files:,} files: the first run takes {case.first:.2f} s, and the next reads {case.files_read()}")
        for name, run in (("call", case.call), ("command", case.command)):
            steps = [
                partial(list_files, case.table),
                partial(run, case.new),
                partial(run, case.table, incremental=True),
            ]
            listing, alone, merged = case.medians(steps, repeats)
            print(
                f"  {name}: listing {listing:.3f} s, the file alone {alone:.3f} s, incremental {merged:.3f} s, "
                f"{merged / (listing + alone):.1f}x their time"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=10)
    parser.add_argument("--files", type=int, default=10_000)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--only", choices=["rows", "files"])
    options = parser.parse_args()
    if options.only != "files":
        one_percent_new(options.scale, options.repeats)
    if options.only != "rows":
        one_file_new(options.files, options.repeats)


if __name__ == "__main__":
    main()
