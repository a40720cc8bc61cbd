"""Time `sparkdq diff` beside datacompy on `lineitem` and a migrated copy of it, as whole commands.

python -m benchmarks.diff [--scale 1] [--repeats 5] [--backends polars pandas] [--copies migrated doubles ...]

Both read the same Parquet files, compare every column, and save a JSON report with the counts and three examples of
each finding. The counts must agree.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

import polars as pl

from benchmarks.provision import HOME, ROOT, peer_python, tpch

KEY = ["l_orderkey", "l_linenumber"]
COPIES = ("migrated", "doubles", "shuffled", "equal")

Counts = tuple[int, int, int, dict[str, int]]


def migrated(old: pl.DataFrame) -> pl.DataFrame:
    """Three columns change, two of them in a segment. The last week's rows are lost, and some are added."""
    is_air_return = (pl.col("l_shipmode") == "AIR") & (pl.col("l_returnflag") == "R")
    new = old.filter(pl.col("l_shipdate") < pl.date(1998, 11, 24)).with_columns(
        l_tax=pl.when(is_air_return).then(None).otherwise("l_tax"),
        l_comment=pl.when(pl.col("l_suppkey") <= 20)
        .then(pl.col("l_comment").str.to_uppercase())
        .otherwise("l_comment"),
        l_partkey=pl.col("l_partkey") + (pl.col("l_orderkey") % 5_003 == 1),
    )
    return pl.concat([new, old.head(1_000).with_columns(-pl.col("l_orderkey"))])


def files(scale: float, copy: str) -> tuple[Path, Path]:
    """Both sides. For `doubles` they have no decimals, on which datacompy is slow."""
    folder = HOME / f"diff-{scale:g}"
    paths = folder / ("old-doubles.parquet" if copy == "doubles" else "old.parquet"), folder / f"{copy}.parquet"
    if not all(path.exists() for path in paths):
        old = pl.read_parquet(tpch(scale) / "lineitem" / "*.parquet")
        old = old.cast({pl.selectors.decimal(): pl.Float64}) if copy == "doubles" else old
        new = old if copy == "equal" else migrated(old)
        new = new.sample(fraction=1, shuffle=True, seed=0) if copy == "shuffled" else new
        for rows, path in zip((old, new), paths, strict=True):
            rows.write_parquet(folder / "unfinished", mkdir=True)
            (folder / "unfinished").replace(path)
    return paths


def ours(old: Path, new: Path, report: Path, *options: str) -> list[str | Path]:
    keys = [f"--key={name}" for name in KEY]
    return [sys.executable, "-m", "sparkdq", "diff", old, new, *keys, "--report", report, *options]


def theirs(program: Path, old: Path, new: Path, report: Path, backend: str) -> list[str | Path]:
    options = [f"--on={','.join(KEY)}", f"--backend={backend}", "--sample-count=3", "--report-format=json", "--quiet"]
    return [program, "compare", "--left", old, "--right", new, *options, "--output", report]


def counts_in(report: Path) -> Counts:
    found = json.loads(report.read_text())
    if rows := found.get("row_summary"):
        columns = {each["column"]: each["unequal_cnt"] for each in found["mismatch_stats"]["stats"]}
        return rows["df1_unique"], rows["df2_unique"], rows["unequal_rows"], {k: n for k, n in columns.items() if n}
    return found["missing"], found["extra"], found["changed"], found["columns"]


def measure(command: list[str | Path], report: Path) -> tuple[float, float, Counts]:
    """Its seconds, its peak megabytes and its counts."""
    figures = report.with_name("figures")
    report.unlink(missing_ok=True)
    measured = [sys.executable, ROOT / "benchmarks" / "measured.py", figures, *command]
    done = subprocess.run(measured, capture_output=True, text=True)
    if not report.exists():
        raise SystemExit(done.stdout + done.stderr)
    seconds, megabytes = map(float, figures.read_text().split())
    return seconds, megabytes, counts_in(report)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--backends", nargs="+", choices=["polars", "pandas"], default=["polars"])
    parser.add_argument("--copies", nargs="+", choices=COPIES, default=COPIES)
    options = parser.parse_args()
    program = peer_python("datacompy").with_name("datacompy")
    with tempfile.TemporaryDirectory() as scratch:
        report = Path(scratch, "report.json")
        for copy in options.copies:
            paths = *files(options.scale, copy), report
            peers = {f"datacompy on {each}": theirs(program, *paths, each) for each in options.backends}
            commands = {"sparkdq": ours(*paths, "--no-causes"), "sparkdq with segments": ours(*paths), **peers}
            rounds = [[measure(each, report) for each in commands.values()] for _ in range(options.repeats)]
            runs = dict(zip(commands, zip(*rounds, strict=True), strict=True))
            if any(counts != rounds[0][0][2] for each in rounds for *_, counts in each):
                raise SystemExit(f"The counts differ: { {name: own[0][2] for name, own in runs.items()} }")
            times = {name: median(run[0] for run in own) for name, own in runs.items()}
            fastest = min(times[name] for name in peers)
            print(f"{copy}: missing, extra, changed and by column are {rounds[0][0][2]}")
            for name, own in runs.items():
                print(
                    f"  {name}: {times[name]:.2f} s, {max(run[1] for run in own):,.0f} MB, {fastest / times[name]:.2f}x"
                )


if __name__ == "__main__":
    main()
