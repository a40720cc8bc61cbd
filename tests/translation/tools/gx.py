"""Great Expectations 1.x and 0.18, on pandas. What it has only for SQL runs on SQLite.

A case's `kind` is the expectation's type, and its `rule` the kwargs. It may also have:

    beside: {severity: warning}     # Keys of the expectation besides its kwargs.
    parameters: {low: 1}            # The suite's parameters.
    only: gx                        # The one version that has this spelling.
    engine: sqlite
"""

import json
import os
import pickle
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

NEW, OLD = "gx", "gx-0.18"


def suite(case, peer):
    kind, parameters = case["kind"], case.get("parameters", {})
    expectation = {"kwargs": case["rule"], "meta": {}, **case.get("beside", {})}
    if peer == OLD:
        expectations = [{"expectation_type": kind, **expectation}]
        return {"expectation_suite_name": "t", "expectations": expectations, "evaluation_parameters": parameters}
    return {"name": "t", "expectations": [{"type": kind, **expectation}], "suite_parameters": parameters}


def files(case):
    return {"t.json": json.dumps(suite(case, case.get("only", NEW)), indent=2)}


def verdicts(runs):
    """A run has a verdict only if each version gives it. Otherwise it has what each said."""
    with ThreadPoolExecutor() as pool:
        new, old = pool.map(lambda peer: _ask(peer, runs), (NEW, OLD))
    said = [{each for each in pair if each} for pair in zip(new, old, strict=True)]
    return [min(one) if len(one) == 1 else f"{a} in 1.x, {b} in 0.18" for one, a, b in zip(said, new, old, strict=True)]


def _ask(peer, runs):
    from benchmarks.provision import peer_python  # The peer runs this file too.

    jobs = [
        (suite(run.case, peer), run.case.get("engine"), run.frames) if run.case.get("only", peer) == peer else None
        for run in runs
    ]
    with TemporaryDirectory() as folder:
        Path(folder, "jobs").write_bytes(pickle.dumps(jobs))
        quiet = {"GX_ANALYTICS_ENABLED": "false", "GE_USAGE_STATS": "false", "TQDM_DISABLE": "1", "HOME": folder}
        command = [peer_python(peer), "-I", "-W", "ignore", Path(__file__).resolve(), peer]
        subprocess.run(command, cwd=folder, env=os.environ | quiet, check=True)
        return json.loads(Path(folder, "verdicts").read_text(encoding="utf-8"))


def _as_pandas(frame):
    """As pandas reads a file: whole numbers with a NULL among them are floats, and text is objects."""
    import pandas as pd

    def series(column):
        if column.dtype.is_numeric():
            return pd.Series(column.to_numpy())
        is_time = column.dtype.base_type().__name__ == "Datetime"
        is_flag = column.dtype.base_type().__name__ == "Boolean" and not column.has_nulls()
        return pd.Series(column.to_list(), dtype="datetime64[ns]" if is_time else bool if is_flag else object)

    return pd.DataFrame({column.name: series(column) for column in frame})


def _sqlite_asset(sources, name, frames):
    with closing(sqlite3.connect(f"{name}.db")) as database:
        for table, frame in frames.items():
            _as_pandas(frame).to_sql(table, database, index=False)
    source = sources.add_sqlite(name, connection_string=f"sqlite:///{name}.db")
    return source.add_table_asset("t", table_name="t")


def _validate_new(context, name, written, engine, frames):
    from great_expectations import ExpectationSuite

    if engine:
        batch = _sqlite_asset(context.data_sources, name, frames).add_batch_definition_whole_table("all").get_batch()
    else:
        asset = context.data_sources.add_pandas(name).add_dataframe_asset("t")
        batch = asset.add_batch_definition_whole_dataframe("all").get_batch({"dataframe": _as_pandas(frames["t"])})
    return batch.validate(ExpectationSuite(**written), expectation_parameters=written["suite_parameters"])


def _validate_old(context, name, written, engine, frames):
    from great_expectations.core import ExpectationSuite

    if engine:
        request = _sqlite_asset(context.sources, name, frames).build_batch_request()
    else:
        request = context.sources.add_pandas(name).add_dataframe_asset("t").build_batch_request(_as_pandas(frames["t"]))
    return context.get_validator(batch_request=request, expectation_suite=ExpectationSuite(**written)).validate()


def _verdict(validate, *job):
    try:
        (result,) = validate(*job).results
    except Exception as error:
        return f"an error ({str(error)[:150]!r})"
    details = [result.exception_info, *(result.exception_info or {}).values()]
    if errors := [
        each["exception_message"] for each in details if hasattr(each, "get") and each.get("raised_exception")
    ]:
        return f"an error ({errors[0][:150]!r})"
    severity = result.expectation_config.to_json_dict().get("severity", "critical")
    return "pass" if result.success else "fail" if severity == "critical" else "warn"


def _work(peer):
    import great_expectations as gx

    jobs = pickle.loads(Path("jobs").read_bytes())
    validate = _validate_new if peer == NEW else _validate_old
    said = [job and _verdict(validate, gx.get_context(mode="ephemeral"), f"s{n}", *job) for n, job in enumerate(jobs)]
    Path("verdicts").write_text(json.dumps(said), encoding="utf-8")


if __name__ == "__main__":
    _work(sys.argv[1])
