"""Every feature, on a Connect session that refuses what Databricks serverless does."""

import inspect

import polars as pl
import pytest
from pyspark import cloudpickle

import sparkdq
from sparkdq.backends.spark.clients import is_local
from sparkdq.io.spark import address_on_cluster
from tests.platforms.tour import tour
from tests.support.engines import check
from tests.support.serverless import restrict


@pytest.mark.parametrize(
    "call",
    [
        lambda rows: rows.persist(),
        lambda rows: rows.cache(),
        lambda rows: rows.storageLevel,
        lambda rows: rows.localCheckpoint(),
        lambda rows: rows.createGlobalTempView("rows"),
        lambda rows: rows.sparkSession.sql("CACHE TABLE t AS SELECT 1"),
        lambda rows: rows.sparkSession.catalog.clearCache(),
        lambda rows: rows.sparkSession.conf.get("spark.sql.adaptive.enabled", "true"),
        lambda rows: rows.sparkSession.conf.isModifiable("spark.sql.adaptive.enabled"),
    ],
)
def test_the_session_refuses(serverless, call):
    with pytest.raises(Exception, match=r"NOT_SUPPORTED_WITH_SERVERLESS|CONFIG_NOT_AVAILABLE"):
        call(serverless.session.range(1))


def test_a_shared_folder_is_found_under_any_name_and_left_as_it_was(serverless, tmp_path):
    folder = tmp_path / "_a [b] {c} 100% ü" / ".sparkdq-x"
    folder.mkdir(parents=True)
    assert not is_local(serverless.session)
    assert address_on_cluster(serverless.session, folder) == str(folder)
    assert list(folder.iterdir()) == []


def test_every_feature_gives_what_it_does_embedded(serverless, tmp_path):
    for name in ("spark", "embedded"):
        (tmp_path / name).mkdir()
    assert tour(serverless.session, tmp_path / "spark") == tour(None, tmp_path / "embedded")


def test_a_handler_puts_each_row_in_one_output_though_no_two_queries_agree(serverless, tmp_path):
    # Every query draws other sides for the rows.
    toss = check("sql", condition="reflect('java.lang.Math', 'random') < '0.5'") | {"check-id": "toss"}
    places = {name: tmp_path / name for name in ("checkpoint", "passed", "failed")}
    handler = sparkdq.BatchHandler([toss], **places)
    pl.DataFrame({"id": range(200), "unit price": 1}).write_parquet(tmp_path / "in" / "a.parquet", mkdir=True)

    def handle(batch, batch_id):
        # This runs on the server, in a session of its own.
        restrict(batch.sparkSession)
        handler(batch, batch_id)

    stream = serverless.session.readStream.schema("id long, `unit price` int").parquet(str(tmp_path / "in"))
    cloudpickle.register_pickle_by_value(inspect.getmodule(restrict))
    writer = handler.attach(stream).foreachBatch(handle)
    writer.trigger(availableNow=True).start().awaitTermination()

    passed, failed = (pl.read_parquet(places[name] / "*" / "*.parquet") for name in ("passed", "failed"))
    assert sorted([*passed["id"], *failed["id"]]) == list(range(200))
    assert 0 < passed.height < 200
    assert passed.columns == ["id", "unit price"]
    assert failed.columns == ["id", "unit price", "_dq_errors", "_dq_passed", "_dq_validation_ts"]
    left = list(places["checkpoint"].rglob("*.parquet"))
    assert left
    assert pl.read_parquet(left).is_empty()
