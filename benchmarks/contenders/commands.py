"""Whole commands on a database's table, from the start of their process to its end."""

import json
import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlsplit

from benchmarks import measured
from benchmarks.case import KEYS, Case, Counts, totals
from benchmarks.contenders import queries
from benchmarks.contenders.reports import report_counts
from benchmarks.postgres import program
from benchmarks.violations import VIOLATIONS

DUCKDB_SCRIPT = """import sys, duckdb
database = duckdb.connect(sys.argv[1], read_only=True)
database.execute("SET enable_progress_bar = false")
print(*database.sql(sys.argv[2]).fetchall()[0], sep="|")"""


def address(case: Case) -> str:
    return str(case.data) if case.data.suffix == ".duckdb" else (case.data / "url").read_text()


def run(*command: str | Path, **options: Any) -> tuple[bytes, Counts]:
    """What it printed, and what it cost. Failed checks set the exit status, but a broken command gives no counts."""
    with TemporaryDirectory() as folder:
        figures = Path(folder, "figures")
        printed = subprocess.check_output([sys.executable, "-IS", measured.__file__, figures, *command], **options)
        return printed, dict(zip(["seconds", "megabytes"], map(float, figures.read_text().split()), strict=True))


def check(folder: Path, suite: object, *arguments: str | Path) -> tuple[Counts, Counts]:
    """The report's counts, and the cost."""
    path, report = folder / "suite.json", folder / "report.json"
    path.write_text(json.dumps(suite))
    _, cost = run(sys.executable, "-m", "sparkdq", "check", path, *arguments, "--samples", "0", "--report", report)
    return report_counts(json.loads(report.read_text())), cost


def ours(case: Case) -> Counts:
    with TemporaryDirectory() as folder:
        counts, cost = check(Path(folder), case.checks, address(case), "--table", "lineitem")
    return counts | cost


def keys(case: Case, *, looked_up: bool = True) -> Counts:
    suite: dict[str, Any] = {"checks": case.checks[:1]}
    if looked_up:
        suite = {"checks": case.checks, "references": {"lines": {"path": address(case), "read": {"table": "lineitem"}}}}
    with TemporaryDirectory() as folder:
        Path(folder, "keys.csv").write_text("\n".join(["l_orderkey", *map(str, KEYS), ""]))
        counts, cost = check(Path(folder), suite, Path(folder, "keys.csv"))
    return {"keys": counts["rows"], **{each["check-id"]: counts[each["check-id"]] for each in suite["checks"]}} | cost


def query(sql: str, case: Case) -> Counts:
    if case.data.suffix == ".duckdb":
        row, cost = run(sys.executable, "-c", DUCKDB_SCRIPT, case.data, sql.replace("regexp_like", "regexp_matches"))
    else:
        row, cost = run(program("psql"), "-XAtc", sql, address(case))
    return dict(zip(["rows", *VIOLATIONS], map(int, row.split(b"|")), strict=True)) | cost


keys_alone = partial(keys, looked_up=False)
plain = partial(query, queries.PLAIN)
by_flags = partial(query, queries.BY_FLAGS)
among_failing_rows = partial(query, queries.AMONG_FAILING_ROWS)
a_scan_for_each = partial(query, queries.A_SCAN_FOR_EACH)


def soda_source(case: Case) -> dict[str, Any]:
    if case.data.suffix == ".duckdb":
        return {"type": "duckdb", "path": str(case.data), "read_only": True}
    url = urlsplit(address(case))
    return {
        "type": "postgres",
        "host": url.hostname,
        "port": url.port,
        "username": url.username,
        "password": url.password,
        "database": "postgres",
        "schema": "public",
    }


def soda(case: Case) -> Counts:
    with TemporaryDirectory() as folder:
        home = Path(folder)
        (home / ".soda").mkdir()
        (home / ".soda" / "config.yml").write_text("send_anonymous_usage_stats: false\n")
        (home / "source.yml").write_text(json.dumps({"data_source tpch": soda_source(case)}))
        options = ["-d", "tpch", "-c", "source.yml", "-srf", "results.json"]
        _, cost = run(
            *(Path(sys.executable).with_name("soda"), "scan", *options, Path(__file__).with_name("soda_checks.yml")),
            cwd=home,
            env=os.environ | {"HOME": folder, "OTEL_SDK_DISABLED": "true"},
        )
        checks = json.loads((home / "results.json").read_text())["checks"]
    return totals((check["name"].partition("/")[0], check["diagnostics"]["value"]) for check in checks) | cost
