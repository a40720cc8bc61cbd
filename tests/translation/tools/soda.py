"""A case as a file of SodaCL, and the verdicts of Soda Core itself, on DuckDB.

`rule` is one check of the table `t`, as text. With `form: file` it is the text of a whole file.
"""

import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import indent

# By the exit status of a scan. Any other is an error.
_VERDICTS = {0: "pass", 1: "warn", 2: "fail"}


def files(case):
    text = case["rule"] if case.get("form") == "file" else f"checks for t:\n  - {indent(case['rule'], '    ').lstrip()}"
    return {"checks.yml": text}


def verdicts(runs):
    from benchmarks.provision import peer_python

    with TemporaryDirectory() as name:
        home = Path(name)
        (home / ".soda").mkdir()
        (home / ".soda" / "config.yml").write_text("send_anonymous_usage_stats: false\n")
        for number, run in enumerate(runs):
            (folder := home / "runs" / f"{number:05}").mkdir(parents=True)
            (folder / "checks.yml").write_text(files(run.case)["checks.yml"], encoding="utf-8")
            for table, frame in run.frames.items():
                frame.write_parquet(folder / f"{table}.parquet")
        # With -P, this file's name does not hide the package `soda`.
        program = [peer_python("soda-duckdb"), "-P", __file__, home]
        subprocess.run(program, env=os.environ | {"HOME": name, "OTEL_SDK_DISABLED": "true", "TZ": "UTC"}, check=True)
        return json.loads((home / "verdicts.json").read_text())


def _scan(folder):
    """Runs in Soda's environment."""
    import duckdb
    from soda.scan import Scan

    with duckdb.connect() as database:
        for rows in folder.glob("*.parquet"):
            database.execute(f"CREATE TABLE {rows.stem} AS FROM read_parquet(?)", [str(rows)])
        scan = Scan()
        scan.disable_telemetry()
        scan.add_duckdb_connection(database, "data")
        scan.set_data_source_name("data")
        scan.add_sodacl_yaml_file(str(folder / "checks.yml"))
        return _VERDICTS.get(scan.execute()) or f"error: {scan.get_error_logs_text()[:300]}"


if __name__ == "__main__":
    import logging

    logging.disable()
    home = Path(sys.argv[1])
    (home / "verdicts.json").write_text(json.dumps([_scan(folder) for folder in sorted((home / "runs").iterdir())]))
