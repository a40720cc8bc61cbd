"""What these tests share. Each makes its own input, and uses the public API or the command line."""

import contextlib
import json
import os
import subprocess
import sys
from pathlib import Path

import openpyxl
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

import sparkdq
from sparkdq.exceptions import SparkDQError


def check(kind, **parameters):
    keys = {name.replace("_", "-"): value for name, value in parameters.items()}
    return {"check": f"{kind}-check", "check-id": kind, **keys}


def positive(name):
    return check("numeric-min", columns=[name], min_value=0)


def put(path, content, **options):
    """Write text or bytes as they are, and a mapping of columns as Parquet."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, dict):
        pq.write_table(pa.table(content), path, **options)
    else:
        Path(path).write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def suite(*checks, **keys):
    return put("suite.json", json.dumps({**keys, "checks": checks}))


def contract(*properties):
    head = "apiVersion: v3.1.0\nkind: DataContract\nschema:\n- name: t\n  properties:\n"
    return put("t.odcs.yaml", head + "".join(f"  - {each}\n" for each in properties))


def workbook(rows, number_format=None, epoch=None):
    """Write one sheet, with `number_format` on the values of its second column."""
    book = openpyxl.Workbook()
    book.epoch = epoch or book.epoch
    for row in rows:
        book.active.append(row)
    for cell in book.active["B"][1:] if number_format else ():
        cell.number_format = number_format
    book.save("book.xlsx")
    return "book.xlsx"


def parquet(folder):
    """The rows of a Parquet folder, without what readers skip as hidden."""
    return pl.read_parquet(sorted(Path(folder).glob("[!._]*.parquet")))


def column(frame, name):
    """The values of one column of a Polars, pandas or Spark frame."""
    if hasattr(frame, "sparkSession"):
        return [row[name] for row in frame.collect()]
    return (frame.collect() if isinstance(frame, pl.LazyFrame) else frame)[name].to_list()


def ids(frame):
    return sorted(map(int, column(frame, "id")))


def failed_ids(data, checks, **options):
    return ids(sparkdq.validate(data, checks, **options).fail_df())


def saved(data, **keys):
    """The passed rows as Parquet, under a suite that asks nothing of them."""
    checks = {**keys, "checks": [check("row-count-min", min_count=1)]}
    sparkdq.validate(data, checks).write(passed="saved.parquet")
    return pl.read_parquet("saved.parquet")


def cli(*arguments):
    """Run the command line into a pipe. A refusal is raised as a `SparkDQError`, and a crash fails the test."""
    command = [sys.executable, "-m", "sparkdq", *arguments]
    environment = os.environ | {"COLUMNS": "200", "PYTHONUTF8": "1"}
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8", env=environment)
    assert done.returncode in (0, 1, 2), done.stdout
    assert "Traceback" not in done.stdout
    if done.returncode == 2:
        assert "unexpected" not in done.stdout
        raise SparkDQError(done.stdout)
    return done


def printed(*arguments):
    """What the command line says, whether it runs or refuses."""
    try:
        return cli(*arguments).stdout
    except SparkDQError as refusal:
        return str(refusal)


@contextlib.contextmanager
def or_refused():
    """The block may end in a `SparkDQError` instead, if that leaves no output and changes no input."""

    def files():
        return {str(path): path.read_bytes() for path in Path().rglob("*") if path.is_file()}

    before = files()
    try:
        yield
    except SparkDQError as refusal:
        after = files()
        changed = sorted(name for name in before | after if before.get(name) != after.get(name))
        assert not changed, f"refused with {refusal}, but files changed"
