"""Streams on real Spark. Run as a program, this file is the stream that gets killed."""

import datetime as dt
import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import polars as pl
import pytest

import sparkdq
from sparkdq.exceptions import DataAccessError, InvalidCheckConfigurationError, RuntimeCheckConfigurationError
from tests.support import sessions
from tests.support.engines import NOW, check

DDL = "id int, sku string, price int, at timestamp"
POSITIVE = check("sql", condition="price > 0") | {"check-id": "positive"}
KNOWN = check("reference", columns=["sku"], reference_dataset="products") | {"check-id": "known"}
ONCE = check("unique-rows", subset_columns=["id"]) | {"check-id": "once"}
SUITE = {"name": "orders", "checks": [POSITIVE, KNOWN, ONCE]}


def arrive(folder, *rows):
    (folder / "in").mkdir(exist_ok=True)
    number = len(list((folder / "in").iterdir()))
    file = folder / "in" / f"{number}.json"
    file.write_text("\n".join(json.dumps(dict(zip(["id", "sku", "price", "at"], row, strict=False))) for row in rows))
    os.utime(file, (1e9 + number, 1e9 + number))


def stream_of(session, folder):
    (folder / "in").mkdir(exist_ok=True)
    return session.readStream.schema(DDL).option("maxFilesPerTrigger", 1).json(str(folder / "in"))


def drain(writer):
    writer.trigger(availableNow=True).start().awaitTermination()


def handler_in(folder, checks=SUITE, **options):
    places = {name: folder / name for name in ("checkpoint", "passed", "failed", "history")}
    return sparkdq.BatchHandler(checks, **places | options)


def ids(table):
    return sorted(pl.read_parquet(table / "*" / "*.parquet")["id"])


def runs(folder):
    return pl.read_parquet(folder / "history/*.parquet").filter(level="run").sort("run_at")


def test_row_checks_and_references_give_streams(classic_spark, tmp_path):
    session = classic_spark.session
    products = classic_spark.frame("sku string, floor int", [("a", 1), ("a", 5), ("b", 1), (None, 1), (None, 1)])
    floor = check("lookup", columns=["sku"], reference_dataset="products", condition="price >= products.floor")
    past = check("not-in-future", columns=["at"], severity="warning")
    suite = [POSITIVE, KNOWN, floor | {"check-id": "floor"}, past | {"check-id": "past"}]
    stream = stream_of(session, tmp_path)
    result = sparkdq.validate(stream, suite, references={"products": products})
    fixed = sparkdq.validate(stream, suite[3:], now=NOW)
    # Later than the call, and earlier than the batch.
    then = dt.datetime.now(dt.UTC)
    arrive(tmp_path, (1, "a", 9, then.isoformat()), (2, "a", 3), (3, "x", 0), (4, None, 1, "2999-01-01T00:00:00Z"))
    views = {"all": result.df, "passed": result.pass_df(), "failed": result.fail_df(), "warned": result.warn_df()}
    views["fixed"] = fixed.warn_df()
    first, *others = (rows.selectExpr(f"'{name}' view", "to_json(struct(*)) row") for name, rows in views.items())
    for other in others:
        first = first.union(other)
    drain(first.writeStream.format("memory").queryName("views"))
    found = {name: [] for name in views}
    for name, row in session.sql("SELECT * FROM views ORDER BY row").collect():
        found[name].append(json.loads(row))

    errors = [(row["id"], [each["check-id"] for each in row["_dq_errors"]]) for row in found.pop("all")]
    assert errors == [(1, []), (2, ["floor"]), (3, ["positive", "known"]), (4, ["past"])]
    assert {name: [row["id"] for row in rows] for name, rows in found.items()} == {
        "passed": [1, 4],
        "failed": [2, 3],
        "warned": [4],
        "fixed": [1, 4],
    }
    assert dt.datetime.fromisoformat(found["failed"][0]["_dq_validation_ts"]) > then
    assert dt.datetime.fromisoformat(found["fixed"][0]["_dq_validation_ts"]) == NOW


def test_two_queries_that_could_disagree_on_a_row_are_refused(classic_spark, tmp_path):
    products = {"products": classic_spark.frame("sku string", [("a",)]).filter("rand() < 2")}
    for entry, cause in ((check("not-in-future", check_id="past", columns=["at"]), "the time"), (KNOWN, "products")):
        result = sparkdq.validate(stream_of(classic_spark.session, tmp_path), [entry], references=products)
        assert result.pass_df().isStreaming
        with pytest.raises(RuntimeCheckConfigurationError, match=cause):
            result.fail_df()


def test_what_needs_all_the_rows_is_refused_at_once(classic_spark, tmp_path):
    stream = stream_of(classic_spark.session, tmp_path)
    result = sparkdq.validate(stream, [POSITIVE])
    entries = [
        ONCE,
        check("anomaly"),
        check("unique", columns=["id"]),
        check("sql", condition="price < avg(price) OVER ()"),
        check("sql", condition="price > 0", where="row_number() OVER (PARTITION BY sku ORDER BY id) = 1"),
        check("sql", condition="price < kurtosis(price) OVER (PARTITION BY sku)"),
    ]
    for entry in entries:
        with pytest.raises(RuntimeCheckConfigurationError, match=r'check "it": it needs all .* sparkdq\.BatchHandler'):
            sparkdq.validate(stream, [entry | {"check-id": "it"}])
    for call in (
        result.summary,
        result.report,
        result.raise_on_failure,
        lambda: result.write(tmp_path / "rows"),
        lambda: sparkdq.validate(stream, [POSITIVE], history=tmp_path / "history"),
        lambda: sparkdq.validate(stream, [KNOWN], references={"products": stream}),
    ):
        with pytest.raises(RuntimeCheckConfigurationError, match=r"sparkdq\.BatchHandler"):
            call()
    with pytest.raises(RuntimeCheckConfigurationError, match='"products" was not given'):
        handler_in(tmp_path).attach(stream)


def test_a_handler_refuses_places_that_would_mix_rows(tmp_path):
    for options, problem in [
        ({"failed": tmp_path / "passed" / "bad"}, "overlaps"),
        ({"checkpoint": tmp_path / "passed" / "checkpoint"}, "overlaps"),
        ({"references": {"products": tmp_path / "failed"}}, "overlaps"),
        ({"failed": tmp_path / "failed.csv"}, "folder of Parquet files"),
    ]:
        with pytest.raises(DataAccessError, match=problem):
            handler_in(tmp_path, **options)
    with pytest.raises(InvalidCheckConfigurationError, match="suite's name"):
        handler_in(tmp_path, [POSITIVE])


def test_a_closed_gate_stops_the_stream_and_a_new_checkpoint_keeps_earlier_rows(spark_engines, tmp_path):
    with spark_engines(sessions.KINDS[-1]).active() as engine:
        log = tmp_path / "reports"

        def note(report, batch_id):
            with log.open("a") as lines:
                print(batch_id, report.passed, file=lines)

        def run():
            handler = handler_in(
                tmp_path,
                {"name": "orders", "checks": [KNOWN]},
                checkpoint=(tmp_path / "checkpoint").as_uri(),
                references={"products": engine.frame("sku string", [("a",)])},
                stop_on_failure=True,
                on_report=note,
            )
            drain(handler.attach(stream_of(engine.session, tmp_path).filter("price > 0")))

        arrive(tmp_path, (1, "a", 1))
        arrive(tmp_path, (2, "a", 0))  # An empty batch.
        run()
        for name in ("checkpoint", "in"):
            shutil.rmtree(tmp_path / name)
        arrive(tmp_path, (3, "a", 1), (4, "x", 1))
        with pytest.raises(Exception, match="Batch 0: The gate is closed"):
            run()

    assert (ids(tmp_path / "passed"), ids(tmp_path / "failed")) == ([1], [4])
    assert runs(tmp_path)["status"].to_list() == ["passed", "failed"]
    assert log.read_text().splitlines() == ["0 True", "0 False"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs process groups")
def test_a_stream_killed_between_its_outputs_leaves_each_row_once(classic_spark, tmp_path):
    session = classic_spark.session
    arrive(tmp_path, (1, "a", 1), (2, "a", 0), (3, "b", 1), (4, "c", 1))
    arrive(tmp_path, (5, "a", 1), (6, "b", 1))
    (tmp_path / "products.csv").write_text("sku\na\nb\n")
    command = [sys.executable, "-m", "tests.engine.test_streams", tmp_path]
    with subprocess.Popen(command, cwd=Path(__file__).parents[2], start_new_session=True) as victim:
        try:
            assert victim.wait(240) == -signal.SIGKILL
        finally:
            with suppress(ProcessLookupError):
                os.killpg(victim.pid, signal.SIGKILL)
    assert ids(tmp_path / "failed") == [2, 4]
    assert not (tmp_path / "passed").exists()
    (first_attempt,) = runs(tmp_path)["run_at"]

    # Rows 3 and 4 now change sides.
    (tmp_path / "products.csv").write_text("sku\na\nc\n")
    handler = handler_in(tmp_path, references={"products": tmp_path / "products.csv"})
    drain(handler.attach(stream_of(session, tmp_path)))

    for name, expected in {"passed": [1, 4, 5], "failed": [2, 3, 6]}.items():
        assert ids(tmp_path / name) == expected
        assert sorted(row.id for row in session.read.parquet(str(tmp_path / name)).collect()) == expected
        assert sorted(sparkdq.validate(tmp_path / name, [ONCE]).pass_df().lazy().collect()["id"]) == expected
    assert runs(tmp_path).select("checked_rows", "failed_rows").rows() == [(4, 2), (2, 1)]
    assert runs(tmp_path)["run_at"][0] == first_attempt

    # Another stream that names this checkpoint by mistake must not replace its rows.
    with pytest.raises(DataAccessError, match="batch 0 is not running there"):
        handler(session.range(1), 0)


def die_between_the_outputs(folder):
    from pyspark.sql import DataFrameWriter, SparkSession

    write = DataFrameWriter.parquet

    def write_and_die(*args, **options):
        write(*args, **options)
        os.killpg(os.getpid(), signal.SIGKILL)  # This process leads a group of its own, which holds its JVM.

    DataFrameWriter.parquet = write_and_die
    settings = sessions.SETTINGS | {"spark.local.dir": str(folder / "scratch")}
    session = SparkSession.builder.master("local[1]").config(map=settings).getOrCreate()
    handler = handler_in(folder, references={"products": folder / "products.csv"})
    drain(handler.attach(stream_of(session, folder)))


if __name__ == "__main__":
    die_between_the_outputs(Path(sys.argv[1]))
