"""The input changes at each step of a run in turn. What is published is one version, rightly parted, or nothing."""

import itertools
import os
import random
from collections import Counter
from pathlib import Path

import polars as pl
import pytest

import sparkdq
from sparkdq.backends.polars.backend import PolarsBackend
from sparkdq.exceptions import DataAccessError
from sparkdq.io.outputs.draft import Draft
from tests.faults.support import check, ids, parquet, positive

ROWS = 12
SUITES = {
    "rows": [positive("v")],
    "whole": [
        positive("v"),
        check("unique", columns=["key"]),
        check("metric", metric="sum(v)", max_value=100, group_by=["shop"]),
    ],
}


def versions(seed):
    """The first may be clean, so that its checks are cleared. If not, the second has as many bad rows elsewhere."""
    dice = random.Random(seed)
    for number in (0, 1):
        v, key = [1] * ROWS, list(range(ROWS))
        if number or seed % 2:
            negative, large, repeat = dice.sample(range(1, ROWS), 3)
            v[negative], v[large], key[repeat] = -1, 500, 0
        serials = range(number * ROWS, (number + 1) * ROWS)
        yield pl.DataFrame({"id": serials, "v": v, "key": key, "shop": [each % 4 for each in serials]})


def right_split(rows, suite):
    bad = pl.col("v") <= 0
    if suite == "whole":
        bad |= pl.col("key").is_duplicated() | (pl.col("v").sum().over("shop") > 100)
    return rows.filter(~bad)["id"].to_list(), rows.filter(bad)["id"].to_list()


class Steps:
    """Calls `change` at one of the moments before and after each read, and each step of a write."""

    def __init__(self, monkeypatch, backend):
        self.moment, self.change = -1, None
        reads = [(backend, "run"), (Draft, "sink")]
        for owner, name in [*reads, (Draft, "__init__"), (Draft, "adopt"), (Draft, "finish"), (Draft, "publish")]:
            monkeypatch.setattr(owner, name, self._watched(getattr(owner, name)))

    def _watched(self, method):
        def watched(*arguments, **keywords):
            self.tick()
            outcome = method(*arguments, **keywords)
            self.tick()
            return outcome

        return watched

    def tick(self):
        self.moment -= 1
        if self.moment == -1:
            self.change()


class File:
    def __init__(self, name, open, in_place=False):
        self.path, self._open, self._in_place = Path(name).absolute(), open, in_place

    def store(self, rows):
        draft = self.path if self._in_place else self.path.with_name("next")
        earlier = self.path.stat() if self.path.exists() else None
        rows.write_csv(draft) if self.path.suffix == ".csv" else rows.write_parquet(draft, compression="uncompressed")
        draft.replace(self.path)
        if earlier:  # As `rsync -t` and `cp -p` do.
            os.utime(self.path, ns=(earlier.st_atime_ns, earlier.st_mtime_ns))

    def open(self):
        return self._open(str(self.path))


class Live:
    """A source with no files to watch."""

    def store(self, rows):
        self.rows = rows

    def open(self):
        return pl.defer(lambda: self.rows, schema=self.rows.schema)


class CatalogTable:
    def __init__(self, engine):
        self._engine, self._name = engine, f"changing_{os.urandom(4).hex()}"

    def store(self, rows):
        writer, session = self._engine.load(rows).write, self._engine.session
        exists = session.catalog.tableExists(self._name)
        writer.insertInto(self._name, overwrite=True) if exists else writer.saveAsTable(self._name)

    def open(self):
        return self._engine.session.table(self._name)


def run_changing(table, steps, moment, suite, counts_first, seed, **options):
    """Gives "saved" or "refused", or None if the run has no such moment."""
    old, new = versions(seed)
    table.store(old)
    outputs = Path(f"run-{os.urandom(4).hex()}")
    result = sparkdq.validate(table.open(), SUITES[suite], **options)
    steps.moment, steps.change = moment, lambda: table.store(new)
    try:
        steps.tick()
        given = result.summary() if counts_first else None
        result.write(outputs / "passed", outputs / "failed")
    except DataAccessError:
        assert not outputs.exists()
        return "refused"
    finally:
        has_changed, steps.moment = steps.moment < 0, -1
    saved = tuple(ids(parquet(outputs / name)) for name in ("passed", "failed"))
    assert saved in [right_split(old, suite), right_split(new, suite)]
    assert result.summary().failed_records == (given or result.summary()).failed_records == len(saved[1])
    assert result.passed == (not saved[1])
    return "saved" if has_changed else None


@pytest.mark.parametrize("threshold", [0, 10**9], ids=["large", "small"])
@pytest.mark.parametrize("kind", ["parquet", "rewritten", "csv", "scan", "computed", "live"])
def test_embedded_no_unchecked_row_is_published(monkeypatch, kind, threshold):
    monkeypatch.setattr("sparkdq.backends.polars.estimates.LARGE", threshold)
    steps, outcomes = Steps(monkeypatch, PolarsBackend), Counter()
    table = {
        "parquet": File("in.parquet", str),
        "rewritten": File("in.parquet", str, in_place=True),
        "csv": File("in.csv", str),
        "scan": File("in.parquet", pl.scan_parquet),
        "computed": File("in.parquet", lambda path: pl.scan_parquet(path).sort("key")),
        "live": Live(),
    }[kind]
    for suite, counts_first in itertools.product(SUITES, [False, True]):
        runs = (run_changing(table, steps, moment, suite, counts_first, seed=moment) for moment in itertools.count())
        outcomes.update(itertools.takewhile(bool, runs))
    assert outcomes["saved"] > 3
    assert outcomes["refused"] > 3


@pytest.mark.parametrize("threshold", [0, 10**9], ids=["large", "small"])
@pytest.mark.parametrize("kind", ["path", "frame", "computed", "catalog"])
def test_on_spark_no_unchecked_row_is_published(classic_spark, monkeypatch, request, kind, threshold):
    from sparkdq.backends.spark.backend import SparkBackend

    monkeypatch.setattr("sparkdq.backends.spark.estimates.LARGE", threshold)
    steps, session = Steps(monkeypatch, SparkBackend), classic_spark.session
    table = {
        "path": File("in.parquet", str),
        "frame": File("in.parquet", session.read.parquet),
        "computed": File("in.parquet", lambda path: session.read.parquet(path).sort("key")),
        "catalog": CatalogTable(classic_spark),
    }[kind]
    # A run takes seconds, so the eight cases share the moments out among them, unless all are asked for.
    share = 1 if request.config.getoption("every_spark") else 8
    first = (["path", "frame", "computed", "catalog"].index(kind) * 2 + bool(threshold)) % share
    runs = (
        run_changing(table, steps, moment, "whole", moment % 3 == 0, seed=moment // share, spark=session)
        for moment in itertools.count(first, share)
    )
    assert len(list(itertools.takewhile(bool, runs))) >= 2


@pytest.mark.parametrize("moment", [0, 3, 8])
def test_over_connect_a_commit_to_a_table_publishes_no_unchecked_row(serverless, monkeypatch, moment):
    from sparkdq.backends.spark.backend import SparkBackend

    steps = Steps(monkeypatch, SparkBackend)
    assert run_changing(CatalogTable(serverless), steps, moment, "whole", counts_first=False, seed=1) == "saved"


def test_a_new_partition_of_a_filtered_table_is_a_change(classic_spark):
    session, name = classic_spark.session, f"days_{os.urandom(4).hex()}"
    session.sql(f"CREATE TABLE {name} USING parquet PARTITIONED BY (day) AS SELECT 1 AS v, 1 AS day")
    result = sparkdq.validate(session.table(name).filter("day > 0"), [check("metric", metric="sum(v)", max_value=9)])
    assert result.passed
    session.sql(f"INSERT INTO {name} VALUES (500, 2)")
    with pytest.raises(DataAccessError, match="it changed"):
        result.write("passed")


@pytest.mark.parametrize("name", ["in.parquet", "in.csv"])
def test_a_lazy_frame_refuses_files_that_its_verdicts_are_not_of(name):
    table = File(name, str)
    table.store(pl.DataFrame({"v": [1]}))
    passed = sparkdq.validate(name, [check("metric", metric="sum(v)", max_value=100)]).pass_df().select("v")
    assert passed.collect().rows() == [(1,)]
    table.store(pl.DataFrame({"v": [5000]}))
    with pytest.raises(DataAccessError, match="it changed"):
        passed.collect()


def test_a_verdict_outlasts_its_input(folder):
    File("in.parquet", str).store(pl.DataFrame({"v": [1]}))
    result = sparkdq.validate("in.parquet", [positive("v")])
    result.write("passed.parquet")
    Path("in.parquet").unlink()
    assert result.report().passed
