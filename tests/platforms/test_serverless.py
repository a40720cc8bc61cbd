"""Every feature, on a Connect session that refuses what Databricks serverless does."""

import pytest

from sparkdq.io.spark import address_on_cluster, is_local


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
