"""How each interface runs a feature. Each gives back counts, on which they must all agree."""

import json
import os
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import polars as pl
import yaml

import sparkdq
from benchmarks.case import Counts
from benchmarks.sweep.suites import Checks
from benchmarks.sweep.tables import Table, scan
from sparkdq.engine import BatchValidationResult

FEATURES = ["count", "report", "write", "keys", "references", "groups", "profile", "suggest"]
PREPARED = "polars-prepared"
"""Checks that are prepared beforehand, as the peer's schema is. All others build theirs in each run."""
INTERFACES = ["polars", PREPARED, "pandas", "command", "spark"]
SPARKDQ = Path(sys.executable).with_name("sparkdq")
# An installed package has its bytecode.
COMPILING = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
_LARGEST_IN_MEMORY = 10_000_000

Run = Callable[[Path], Counts]
"""Takes an empty folder to write in."""


@dataclass(frozen=True)
class Case:
    table: Table
    in_memory: bool = False
    """For pandas it always is."""

    def checks(self, feature: str) -> Checks:
        suites = self.table.suites
        return {"keys": suites.keys, "references": suites.references, "groups": suites.groups}.get(feature, suites.rows)

    def has_reference(self, feature: str) -> bool:
        return any("reference-dataset" in check for check in self.checks(feature))

    @property
    def is_csv(self) -> bool:
        return self.table.data.suffix == ".csv"


def prepare(interface: str, case: Case, feature: str) -> Run | None:
    """Does what is not timed. There is nothing to run where the interface cannot take such an input."""
    data, other = case.table.data, case.table.other
    match interface:
        case "command" if not case.in_memory:
            return lambda output: _command(case, feature, output)
        case "polars" if case.in_memory:
            frames = _polars(data), _polars(other)
            return lambda output: _python(case, feature, output, *frames)
        case "polars":
            return lambda output: _python(case, feature, output, data, other)
        case "polars-prepared" if feature not in ("plan", "profile", "suggest"):
            inputs = (_polars(data), _polars(other)) if case.in_memory else (data, other)
            references = {"other": inputs[1]} if case.has_reference(feature) else None
            checks = sparkdq.prepare(case.checks(feature), references=references)
            return lambda output: _python(case, feature, output, *inputs, checks)
        case "pandas" if not case.is_csv and scan(data).select(pl.len()).collect().item() <= _LARGEST_IN_MEMORY:
            frames = _pandas(data), _pandas(other)
            return lambda output: _python(case, feature, output, *frames)
        case "spark":
            from benchmarks.contenders.spark_tables import session

            spark = session()
            if case.is_csv:
                return lambda output: _python(case, feature, output, data, other, spark=spark)
            read = _cached_on_spark if case.in_memory else lambda path: spark.read.parquet(str(path))
            read(data), read(other)
            return lambda output: _python(case, feature, output, read(data), read(other))
    return None


def release() -> None:
    """Spark would answer a later read of the same files from its cache."""
    if _cached_on_spark.cache_info().currsize:
        from benchmarks.contenders.spark_tables import session

        session().catalog.clearCache()
    for loader in (_polars, _pandas, _cached_on_spark):
        loader.cache_clear()


@lru_cache
def _polars(folder: Path) -> pl.DataFrame:
    return scan(folder).collect()


@lru_cache
def _pandas(folder: Path) -> Any:
    """pandas' usual types. Decimals stay exact, in Arrow's, so that the counts can be compared."""
    import pandas as pd
    import pyarrow as pa

    table = scan(folder).collect().to_arrow(compat_level=pl.CompatLevel.oldest())
    return table.to_pandas(
        date_as_object=False, types_mapper=lambda type: pd.ArrowDtype(type) if pa.types.is_decimal(type) else None
    )


@lru_cache
def _cached_on_spark(folder: Path) -> Any:
    from benchmarks.contenders.spark_tables import session

    frame = session().read.parquet(str(folder)).cache()
    frame.count()
    return frame


def _python(
    case: Case, feature: str, output: Path, data: Any, other: Any, checks: Any = None, **options: Any
) -> Counts:
    if feature == "profile":
        return _profiled(sparkdq.profile(data, **options).to_dict())
    if feature == "suggest":
        return _suggested(str(sparkdq.suggest(data, **options)))
    references = {"other": other} if case.has_reference(feature) else None
    if checks:
        result = checks.validate(data)
    else:
        result = sparkdq.validate(data, case.checks(feature), references=references, **options)
    if feature == "plan":
        _plan(result)
        return {}
    if feature == "write":
        result.write(output / "passed.parquet", output / "failed.parquet")
    return _reported(result.report(samples=5 if feature == "report" else 0).to_dict())


def _plan(result: BatchValidationResult) -> None:
    """Our planning, and the engine's of the counting queries. No public call does the second and then stops."""
    evaluation = result._evaluation
    for query, _ in evaluation.rules.counting.passes:
        frame = evaluation.inputs.backend.frame(query.input)
        if isinstance(frame, pl.LazyFrame):
            frame.explain()
        else:
            frame._jdf.queryExecution().executedPlan()


def _command(case: Case, feature: str, output: Path) -> Counts:
    data, suite, report = case.table.data, output / "suite.json", output / "report.json"
    if feature == "suggest":
        return _suggested(execute(SPARKDQ, "suggest", data))
    if feature == "profile":
        execute(SPARKDQ, "profile", data, "--report", report)
        return _profiled(json.loads(report.read_text()))
    suite.write_text(json.dumps(case.checks(feature), indent=1))
    if feature == "plan":
        execute(SPARKDQ, "explain", suite, data)
        return {}
    options: list[str | Path] = ["--report", report, "--samples", "5" if feature == "report" else "0"]
    if feature == "write":
        options += ["--passed", output / "passed.parquet", "--failed", output / "failed.parquet"]
    if case.has_reference(feature):
        options += ["--reference", f"other={case.table.other}"]
    execute(SPARKDQ, "check", suite, data, *options)
    return _reported(json.loads(report.read_text()))


def execute(*command: str | Path) -> str:
    done = subprocess.run(command, capture_output=True, text=True, env=COMPILING, check=False)
    if done.returncode not in (0, 1) or "Traceback" in done.stderr:  # 1 is a closed gate.
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
    return done.stdout


def _reported(report: dict[str, Any]) -> Counts:
    return {
        "rows": report["summary"]["total_records"],
        "failed": report["summary"]["failed_records"],
        **{each["check_id"]: each["failed_rows"] for each in report["checks"]},
        "samples": sum(len(each.get("samples", ())) for each in report["checks"]),
    }


def _profiled(profile: dict[str, Any]) -> Counts:
    return {"rows": profile["rows"], **{f"NULLs in {each['name']}": each["nulls"] for each in profile["columns"]}}


def _suggested(text: str) -> Counts:
    """Which checks are suggested rests on estimates and on types, and both vary with the interface."""
    suite = yaml.load(text, yaml.CSafeLoader)
    return {"suggests": bool(suite)}


def written(output: Path) -> Counts:
    return {
        path.name: (scan(path) if path.is_dir() else pl.scan_parquet(path)).select(pl.len()).collect().item()
        for path in output.glob("*.parquet")
    }
