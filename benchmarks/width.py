"""Time and peak memory of each feature as a table gets wider: `python -m benchmarks.width`.

Each run is a command in a process of its own. The growth leaves out what a table of two columns costs.
"""

import json
import os
import subprocess
import sys
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

# A process inherits its parent's peak, so this one stays small, and imports no engine.
MAKE = """
import sys, polars as pl
columns, rows = map(int, sys.argv[1:])
row = pl.int_range(rows, eager=True)
kinds = [row - 1, row / 4, "k" + row.cast(pl.String), row.cast(pl.Int32).cast(pl.Date)]
table = pl.DataFrame({f"c{n}": kinds[n % 4] for n in range(columns)})
table.write_parquet("in.parquet"), table.write_csv("in.csv"), table.write_ndjson("in.jsonl")
table.cast(pl.String).write_parquet("text.parquet")
"""


def features(columns):
    """Each one's checks, and its command."""
    names = [f"c{n}" for n in range(columns)]
    numbers = names[::4]
    one = [{"check": "numeric-min-check", "columns": ["c0"], "min-value": 0}]
    run, outputs = ["check", "suite.json"], ["--overwrite", "--passed", "p.parquet", "--failed", "f.csv"]
    return {
        "parquet": (one, [*run, "in.parquet"]),
        "csv": (one, [*run, "in.csv"]),
        "jsonl": (one, [*run, "in.jsonl"]),
        "outputs": (one, [*run, "in.parquet", *outputs]),
        "csv outputs": (one, [*run, "in.csv", *outputs]),
        "jsonl output": (one, [*run, "in.parquet", "--overwrite", "--passed", "p.jsonl"]),
        "delta output": (one, [*run, "in.parquet", "--overwrite", "--passed", "p.delta"]),
        "nulls": ([{"check": "null-check", "columns": names}], [*run, "in.parquet"]),
        "types": ([{"check": "type-check", "columns": numbers, "type": "double"}], [*run, "text.parquet"]),
        "unique rows": ([{"check": "unique-rows-check"}], [*run, "in.parquet"]),
        "unique": ([{"check": "unique-check", "columns": names}], [*run, "in.parquet", *outputs]),
        "reconcile": (
            [{"check": "reconcile-check", "reference-dataset": "old", "key": ["c0"]}],
            [*run, "in.parquet", "--reference", "old=in.parquet"],
        ),
        "samples": ([one[0] | {"columns": [name]} for name in numbers], [*run, "in.parquet", "--report", "r.html"]),
        "means": (
            [{"check": "metric-check", "metric": f"avg({name})", "min-value": 1} for name in numbers],
            [*run, "in.parquet"],
        ),
        "profile": ([], ["profile", "in.parquet"]),
        "suggest": ([], ["suggest", "in.parquet"]),
    }


def measure(folder, checks, arguments):
    """CPU seconds and peak megabytes."""
    suite = [each | {"check-id": f"n{index}"} for index, each in enumerate(checks)]
    (folder / "suite.json").write_text(json.dumps(suite))
    command = subprocess.Popen([sys.executable, "-m", "sparkdq", *arguments], cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(command.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        sys.exit(f"Failed: sparkdq {' '.join(arguments)}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--columns", type=int, nargs=2, default=[250, 1000])
    parser.add_argument("--rows", type=int, default=1000)
    parser.add_argument("only", nargs="*", metavar="FEATURE", help=", ".join(features(2)))
    options = parser.parse_args()
    widths = [2, *options.columns]
    with TemporaryDirectory() as root:
        folders = [Path(root, str(width)) for width in widths]
        for folder, width in zip(folders, widths, strict=True):
            folder.mkdir()
            subprocess.run([sys.executable, "-c", MAKE, str(width), str(options.rows)], cwd=folder, check=True)
        print(f"| feature | {widths[1]:,} columns | {widths[2]:,} columns | growth in time | in memory |")
        for name in options.only or features(2):
            base, *runs = (measure(folder, *features(n)[name]) for folder, n in zip(folders, widths, strict=True))
            cells = [f"{seconds:.1f} s, {peak:,.0f} MB" for seconds, peak in runs]
            cells += [f"{(runs[1][n] - base[n]) / max(runs[0][n] - base[n], 0.01):.1f}x" for n in (0, 1)]
            print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
