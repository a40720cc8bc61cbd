"""Time `sparkdq check` on another tool's own file beside that tool, as whole commands on the same TPC-H data.

python -m benchmarks.imported [--scale 1] [--repeats 3] [--tools dbt soda gx]
"""

import argparse
import json
import os
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import duckdb
import polars as pl

from benchmarks.contenders.commands import run
from benchmarks.provision import lineitem_duckdb, peer_python, tpch

HERE = Path(__file__).parent
RULES = {
    "dbt": HERE / "dbt_sources.yml",
    "soda": HERE.parent / "contenders/soda_checks.yml",
    "gx": HERE / "gx_suite.json",
}
NO_TELEMETRY = {"DO_NOT_TRACK": "1", "OTEL_SDK_DISABLED": "true", "GX_ANALYTICS_ENABLED": "false"}

Timed = tuple[float, int]
"""The seconds, and the number of rules that failed."""


def ours(rules: Path, data: Path, home: Path) -> Timed:
    _, cost = run(sys.executable, "-m", "sparkdq", "check", rules, data, "--report", home / "ours.json")
    report = json.loads((home / "ours.json").read_text())
    assert not report.get("error"), report["error"]
    return cost["seconds"], sum(check["status"] == "failed" for check in report["checks"])


def peer(name: str, program: str, home: Path, *arguments: str | Path) -> tuple[bytes, float]:
    command = peer_python(name).with_name(program)
    printed, cost = run(command, *arguments, cwd=home, env=os.environ | NO_TELEMETRY | {"HOME": str(home)})
    return printed, cost["seconds"]


def dbt(database: Path, home: Path) -> Timed:
    """Its parsed project is kept from one repeat to the next, as it would be."""
    output = {"type": "duckdb", "path": str(database), "threads": os.cpu_count()}
    project = {"name": "bench", "profile": "bench", "flags": {"send_anonymous_usage_stats": False}}
    (home / "profiles.yml").write_text(json.dumps({"bench": {"target": "one", "outputs": {"one": output}}}))
    (home / "dbt_project.yml").write_text(json.dumps(project))
    (home / "models").mkdir(exist_ok=True)
    (home / "models/sources.yml").write_text(RULES["dbt"].read_text())
    _, seconds = peer("dbt", "dbt", home, "test", "--quiet")
    statuses = [each["status"] for each in json.loads((home / "target/run_results.json").read_text())["results"]]
    assert set(statuses) <= {"pass", "fail"}, statuses
    return seconds, statuses.count("fail")


def soda(database: Path, home: Path) -> Timed:
    (home / ".soda").mkdir(exist_ok=True)
    (home / ".soda/config.yml").write_text("send_anonymous_usage_stats: false\n")
    source = {"type": "duckdb", "path": str(database), "read_only": True}
    (home / "source.yml").write_text(json.dumps({"data_source tpch": source}))
    _, seconds = peer(
        "soda-duckdb", "soda", home, "scan", "-d", "tpch", "-c", "source.yml", "-srf", "r.json", RULES["soda"]
    )
    return seconds, sum(each["outcome"] == "fail" for each in json.loads((home / "r.json").read_text())["checks"])


def gx(file: Path, home: Path) -> Timed:
    printed, seconds = peer("gx", "python", home, HERE / "gx_run.py", RULES["gx"], file)
    return seconds, int(printed.split()[-1])


def pairs(tool: str, scale: float, home: Path) -> Iterator[tuple[str, Path, Callable[[Path], Timed]]]:
    """For each form of the data: its name, what we are given, and the tool's run."""
    parts = tpch(scale) / "lineitem"
    if tool == "gx":
        # pandas would hold decimals and dates as Python objects, which is slow.
        rows = pl.scan_parquet(parts).cast({pl.selectors.decimal(): pl.Float64, pl.selectors.date(): pl.Datetime})
        rows.sink_parquet(file := home / "lineitem.parquet")
        yield "Parquet", file, partial(gx, file)
        return
    with duckdb.connect(views := home / "views.duckdb") as database:
        database.execute(f"CREATE VIEW lineitem AS FROM '{parts}/*.parquet'")
    command = dbt if tool == "dbt" else soda
    yield "DuckDB", lineitem_duckdb(scale), partial(command, lineitem_duckdb(scale))
    yield "Parquet", parts, partial(command, views)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--tools", nargs="+", choices=RULES, default=list(RULES))
    options = parser.parse_args()
    print("| rules | data | the tool, s | ours, s | the tool over ours |\n|---|---|---:|---:|---:|")
    for tool in options.tools:
        with TemporaryDirectory() as folder:
            home = Path(folder)
            for form, data, theirs in pairs(tool, options.scale, home):
                # The first turn warms the disk's cache, and is not counted.
                turns = [(theirs(home), ours(RULES[tool], data, home)) for _ in range(options.repeats + 1)][1:]
                if len(counts := {failed for turn in turns for _, failed in turn}) > 1:
                    raise SystemExit(f"{tool} on {form}: the numbers of failed rules differ: {counts}")
                slow, fast = (median(seconds for seconds, _ in side) for side in zip(*turns, strict=True))
                print(f"| {tool} | {form} | {slow:.2f} | {fast:.2f} | {slow / fast:.1f}x |", flush=True)


if __name__ == "__main__":
    main()
