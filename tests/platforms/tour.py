"""Use every feature once, on any session or embedded. Run as a program, it needs nothing but sparkdq and a client.

python tour.py SHARED_FOLDER ADDRESS, where the address is a Connect server's URL or a master's.
"""

import datetime as dt
import json
import sys
import tempfile
import threading
from decimal import Decimal
from pathlib import Path
from unittest import mock

import polars as pl

import sparkdq
from sparkdq.exceptions import DataAccessError
from sparkdq.io import spark as spark_io

ORDERS = pl.DataFrame({"id": [1, 2, 2, 4, 5], "sku": ["a1", "b2", "a1", "x", "b2"], "price": [5, 7, 9, 11, -1]})
SUITE = [
    {"check": "sql-check", "check-id": "positive", "condition": "price > 0"},
    {"check": "regex-match-check", "check-id": "coded", "column": "sku", "pattern": r"^\w\d$"},
    {"check": "unique-rows-check", "check-id": "once", "subset_columns": ["id"]},
    {"check": "reference-check", "check-id": "known", "columns": ["sku"], "reference_dataset": "products"},
    {"check": "row-count-min-check", "check-id": "enough", "min_count": 1, "group_by": ["sku"]},
    # So much SQL makes a view ask what this Spark's filters can do.
    {"check": "sql-check", "check-id": "long", "condition": " AND ".join(f"price * {n} != 1" for n in range(2, 14))},
]
# Each of these would change on its way through pandas or Python's own types.
FRAGILE = pl.DataFrame(
    {
        "id": [2**63 - 1, 2**53 + 1, None],
        "real": [float("nan"), None, float("-inf")],
        "wide": pl.Series([Decimal("9" * 28 + ".0123456789"), None, Decimal(0)], dtype=pl.Decimal(38, 10)),
        "day": pl.Series([-719_000, 3_000_000, None]).cast(pl.Date),
        "at": pl.Series([-(2**55) - 1, 2**58 + 1, None]).cast(pl.Datetime("us", "UTC")),
        "wall": [dt.datetime(2024, 3, 10, 2, 30), dt.datetime(1, 1, 1), None],
        "text": ["é\0", "", None],
        "raw": [b"\xff", b"", None],
        "nested": [[{"n": 2**53 + 1, "x": float("nan")}, None], [], None],
    }
)


def tour(session, shared):
    """What each feature gives. Spark sees `shared`, and need not see the temporary folder."""
    private = Path(tempfile.mkdtemp())
    (private / "products.csv").write_text("sku\na1\nb2\n")
    ORDERS.write_parquet(private / "orders.parquet")
    references = {"products": private / "products.csv"}
    result = sparkdq.validate(private / "orders.parquet", SUITE, references=references, spark=session)
    report = result.report()
    profile = sparkdq.profile(private / "orders.parquet", spark=session)
    result.write(shared / "passed.parquet", shared / "failed.csv")
    found = {
        "rows": [_ids(result.pass_df()), _ids(result.fail_df())],
        "checks": [(each.check_id, each.failed_rows, repr(each.samples)) for each in report.checks],
        "frame": sorted(_values(report.to_frame(session), "check_id")),
        "profile": [(each.name, each.nulls, each.distinct, str(each.max)) for each in profile.columns],
        "suggested": str(sparkdq.suggest(private / "products.csv", spark=session)),
        "written": [_ids(pl.read_parquet(shared / "passed.parquet")), _ids(pl.read_csv(shared / "failed.csv"))],
    }
    return json.loads(json.dumps(found))


def check_transport(session, shared):
    """Shared files are read in place, and others arrive with the same values."""
    private = Path(tempfile.mkdtemp())
    assert spark_io.address_on_cluster(session, private) is None
    assert spark_io.address_on_cluster(session, shared) == str(shared)

    def rows(path):
        return sparkdq.validate(path, [SUITE[0] | {"condition": "id != 0"}], spark=session).df.select(FRAGILE.columns)

    for folder in (shared, private):
        FRAGILE.write_parquet(folder / "fragile.parquet")
    in_place, uploaded = rows(shared / "fragile.parquet"), rows(private / "fragile.parquet")
    assert (len(in_place.inputFiles()), len(uploaded.inputFiles())) == (1, 0)
    assert uploaded.dtypes == in_place.dtypes
    texts = [sorted(each.selectExpr("hex(string(struct(*)))").collect()) for each in (uploaded, in_place)]
    assert texts[0] == texts[1], texts
    # From this size on, a Connect client sends the rows once, and the server keeps them.
    session.conf.set("spark.sql.session.localRelationCacheThreshold", "1")
    assert _ids(spark_io.in_session(spark_io.hand_over(ORDERS.lazy(), session, "orders"), session)) == _ids(ORDERS)
    session.conf.unset("spark.sql.session.localRelationCacheThreshold")
    assert _ids(spark_io.hand_over(ORDERS.clear().lazy(), session, "orders")) == []

    with mock.patch.multiple(spark_io, SMALL_UPLOAD_BYTES=0, MAX_UPLOAD_BYTES=0):
        try:
            spark_io.hand_over(ORDERS.lazy(), session, "orders")
        except DataAccessError as error:
            refusal = str(error)
        assert "set TMPDIR" in refusal
        with mock.patch.object(tempfile, "tempdir", str(shared)):
            assert _ids(spark_io.hand_over(ORDERS.lazy(), session, "orders")) == _ids(ORDERS)


def _values(frame, name):
    if isinstance(frame, pl.DataFrame | pl.LazyFrame):
        return frame.lazy().collect()[name].to_list()
    return [value for (value,) in frame.select(name).collect()]


def _ids(frame):
    return sorted(_values(frame, "id"))


def main(shared, address):
    from pyspark.sql import SparkSession

    from sparkdq.backends.spark.threads import side_by_side

    builder = SparkSession.builder
    session = (builder.remote if address.startswith("sc://") else builder.master)(address).getOrCreate()
    session.conf.set("spark.sql.session.timeZone", "America/New_York")
    # None of these sessions can hand another thread its job group.
    assert side_by_side(session, [threading.get_ident] * 2) == [threading.get_ident()] * 2
    # This names another folder in each process, so that only this one and its own JVM see its files.
    tempfile.tempdir = "/proc/self/cwd"
    check_transport(session, shared)
    (shared / "found.json").write_text(json.dumps(tour(session, shared)))
    session.stop()


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
