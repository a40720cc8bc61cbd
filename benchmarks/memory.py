"""The command line's peak memory and time at each scale, from Parquet and from CSV, with both outputs."""

import json
import os
import subprocess
import sys
import time
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from benchmarks.jobs import FULL_SUITE, SCAN_SUITE
from benchmarks.provision import HOME, lineitem_csv, tpch

SUITES = {"scan": SCAN_SUITE, "full": FULL_SUITE}


def measure(suite: str, data: Path, scale: float) -> tuple[float, float]:
    """Megabytes and seconds. The two outputs must hold as many rows as the input."""
    with TemporaryDirectory(dir=HOME) as folder:
        Path(folder, "suite.json").write_text(json.dumps(SUITES[suite]))
        command = [sys.executable, "-m", "sparkdq", "check", "suite.json", data, "--passed=passed", "--failed=failed"]
        command += [f"--reference=orders={tpch(scale) / 'orders'}"] * (suite == "full")
        start = time.perf_counter()
        _, status, usage = os.wait4(subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL).pid, 0)
        seconds = time.perf_counter() - start
        if os.waitstatus_to_exitcode(status) > 1:
            sys.exit(f"{data}: the run failed")
        if rows(Path(folder, "passed")) + rows(Path(folder, "failed")) != rows(tpch(scale) / "lineitem"):
            sys.exit(f"{data}: rows were lost")
    return usage.ru_maxrss / 1024, seconds


def rows(folder: Path) -> int:
    return pl.scan_parquet(folder / "*.parquet").select(pl.len()).collect().item()


def main() -> None:
    parser = ArgumentParser("benchmarks.memory", description=__doc__)
    parser.add_argument("--scales", nargs="+", type=float, default=[1, 10], help="default: 1 and 10")
    parser.add_argument("--formats", nargs="+", choices=["parquet", "csv"], default=["parquet", "csv"])
    parser.add_argument("--suite", choices=SUITES, default="scan")
    options = parser.parse_args()
    print("| input | scale | peak MB | seconds |\n|---|---:|---:|---:|")
    for format in options.formats:
        for scale in options.scales:
            data = lineitem_csv(scale) if format == "csv" else tpch(scale) / "lineitem"
            megabytes, seconds = measure(options.suite, data, scale)
            print(f"| {format} | {scale:g} | {megabytes:.0f} | {seconds:.1f} |", flush=True)


if __name__ == "__main__":
    main()
