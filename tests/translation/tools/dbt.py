"""A case as dbt's files, and the verdicts of dbt itself, on DuckDB.

`rule` is a generic test as a properties file has it: on the case's `column` if it has one, and else on the table.
With `form: singular` it is the text of a .sql file, and with `form: source` the properties of a source's table.

DBT_PACKAGES may name a folder that holds `dbt_utils`, `dbt_expectations` and `dbt_date`. Else `dbt deps` gets them.
"""

import json
import os
import re
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from tests.translation.cases import TABLE

_HUB = {"dbt-labs/dbt_utils": "1.4.1", "metaplane/dbt_expectations": "0.10.9"}
_VERDICTS = {"pass": "pass", "warn": "warn", "fail": "fail"}
_FRESHNESS = {"pass": "pass", "warn": "warn", "error": "fail"}


def files(case):
    if case.get("form") == "singular":
        return {"test.sql": case["rule"]}
    if case.get("form") == "source":
        return {"schema.yml": _dump({"sources": [{"name": "s", "tables": [_table(case)]}]})}
    return {"schema.yml": _dump({"models": [_table(case)]})}


def _dump(value):
    return yaml.safe_dump(value, sort_keys=False, width=10_000)


def _table(case):
    if "form" in case:
        return {"name": TABLE, **(case["rule"] if case["form"] == "source" else {})}
    tests = {"data_tests": [case["rule"]]}
    return {"name": TABLE, **({"columns": [{"name": case["column"], **tests}]} if "column" in case else tests)}


def verdicts(runs):
    """Each run is a source in a schema of its own, so that one `dbt test` judges them all."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        _write_project(folder, runs)
        _write_tables(folder / "data.duckdb", runs)
        found = {}
        if not any((folder / "dbt_packages").iterdir()):
            _dbt(folder, "deps")
        if any(run.case.get("form") != "source" for run in runs):
            results = _dbt(folder, "test", result="run_results.json")
            tests = json.loads((folder / "target" / "manifest.json").read_text())["nodes"]
            found |= {tests[each["unique_id"]]["sources"][0][0]: _verdict(each, _VERDICTS) for each in results}
        if any(run.case.get("form") == "source" for run in runs):
            results = _dbt(folder, "source", "freshness", result="sources.json")
            found |= {each["unique_id"].split(".")[2]: _verdict(each, _FRESHNESS) for each in results}
    return [found.get(f"r{number}", "nothing") for number in range(len(runs))]


def _verdict(result, words):
    return words.get(result["status"]) or f"{result['status']}: {result.get('message')}"


def _write_project(folder, runs):
    local = os.environ.get("DBT_PACKAGES")
    output = {"type": "duckdb", "path": "data.duckdb", "threads": 1, "settings": {"TimeZone": "UTC"}}
    texts = {
        "dbt_project.yml": _dump({"name": "cases", "profile": "cases", "vars": {"dbt_date:time_zone": "UTC"}}),
        "profiles.yml": _dump({"cases": {"target": "only", "outputs": {"only": output}}}),
    }
    if not local:
        texts["packages.yml"] = _dump({"packages": [{"package": name, "version": at} for name, at in _HUB.items()]})
    for number, run in enumerate(runs):
        source = {"name": f"r{number}", "tables": [_table(run.case), *({"name": name} for name in [*run.frames][1:])]}
        own = {f"models/r{number}.yml": _dump(_as_source({"sources": [source]}, number))}
        if run.case.get("form") == "singular":
            own[f"tests/r{number}.sql"] = _as_source(run.case["rule"], number)
        texts |= own
    for name, text in texts.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    (folder / "dbt_packages").mkdir()
    for package in Path(local).iterdir() if local else ():
        (folder / "dbt_packages" / package.name).symlink_to(package.resolve())


def _as_source(value, number):
    """With each `ref` turned into a table of the run's own source."""
    if isinstance(value, dict):
        return {key: _as_source(each, number) for key, each in value.items()}
    if isinstance(value, list):
        return [_as_source(each, number) for each in value]
    return re.sub(r"\bref\(", f"source('r{number}', ", value) if isinstance(value, str) else value


def _write_tables(path, runs):
    import duckdb

    with duckdb.connect(path) as database:
        database.begin()
        for number, run in enumerate(runs):
            database.execute(f"CREATE SCHEMA r{number}")
            for name, frame in run.frames.items():
                frame.write_parquet(rows := path.with_name(f"{number}-{name}.parquet"))
                database.execute(f"CREATE TABLE r{number}.{name} AS FROM read_parquet(?)", [str(rows)])
        database.commit()


def _dbt(folder, *command, result=None):
    from benchmarks.provision import peer_python

    quiet = {"DO_NOT_TRACK": "1", "DBT_SEND_ANONYMOUS_USAGE_STATS": "false", "DBT_LOG_LEVEL_FILE": "none", "TZ": "UTC"}
    program = [peer_python("dbt").with_name("dbt"), *command]
    done = subprocess.run(program, cwd=folder, env=os.environ | quiet, capture_output=True, text=True, check=False)
    # Status 1 only says that a test failed.
    if done.returncode > (1 if result else 0):
        raise RuntimeError(done.stdout[-3000:] + done.stderr[-3000:])
    return json.loads((folder / "target" / result).read_text())["results"] if result else None
