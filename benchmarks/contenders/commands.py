"""Whole commands on a PostgreSQL table, from the start of their process to its end."""

import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

from benchmarks.case import Case, Counts, totals
from benchmarks.contenders.reports import report_counts
from benchmarks.postgres import program
from benchmarks.violations import VIOLATIONS


def url(case: Case) -> str:
    return (case.data / "url").read_text()


def ours(case: Case) -> Counts:
    with TemporaryDirectory() as folder:
        suite, report = Path(folder, "suite.json"), Path(folder, "report.json")
        suite.write_text(json.dumps(case.checks))
        # Here and below, failed checks set the exit status. A command that breaks leaves no report.
        options = ["--table", "lineitem", "--samples", "0", "--report", report]
        subprocess.run([sys.executable, "-m", "sparkdq", "check", suite, url(case), *options])
        return report_counts(json.loads(report.read_text()))


def psql(case: Case) -> Counts:
    measures = ", ".join(f"count(*) FILTER (WHERE {violation})" for violation in VIOLATIONS.values())
    row = subprocess.check_output([program("psql"), "-XAtc", f"SELECT count(*), {measures} FROM lineitem", url(case)])
    return dict(zip(["rows", *VIOLATIONS], map(int, row.split(b"|")), strict=True))


def soda(case: Case) -> Counts:
    address = urlsplit(url(case))
    source = {
        "type": "postgres",
        "host": address.hostname,
        "port": address.port,
        "username": address.username,
        "password": address.password,
        "database": "postgres",
        "schema": "public",
    }
    with TemporaryDirectory() as folder:
        home = Path(folder)
        (home / ".soda").mkdir()
        (home / ".soda" / "config.yml").write_text("send_anonymous_usage_stats: false\n")
        (home / "source.yml").write_text(json.dumps({"data_source tpch": source}))
        options = ["-d", "tpch", "-c", "source.yml", "-srf", "results.json"]
        subprocess.run(
            [Path(sys.executable).with_name("soda"), "scan", *options, Path(__file__).with_name("soda_checks.yml")],
            cwd=home,
            env=os.environ | {"HOME": folder, "OTEL_SDK_DISABLED": "true"},
        )
        checks = json.loads((home / "results.json").read_text())["checks"]
    return totals((check["name"].partition("/")[0], check["diagnostics"]["value"]) for check in checks)
