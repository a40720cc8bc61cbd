import gc
import logging
from contextlib import ExitStack
from functools import cache
from logging.handlers import BufferingHandler

import pytest

pytest.register_assert_rewrite("tests.support")

from tests.support import databases, sessions  # noqa: E402
from tests.support.clouds import azurite, cloud  # noqa: E402, F401
from tests.support.engines import Engine  # noqa: E402
from tests.support.servers import local_postgres, postgres, s3, s3_server  # noqa: E402, F401


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    with sessions.local_spark(tmp_path_factory.mktemp("spark")) as session:
        yield session


@pytest.fixture(scope="session")
def spark_engines(spark, tmp_path_factory):
    """Gives the engine of a kind."""
    folder, made = tmp_path_factory.mktemp("frames"), {}

    def engine_of(kind):
        if kind not in made:
            made[kind] = sessions.engine(kind, spark, folder)
        return made[kind]

    yield engine_of
    for kind in made.keys() & {"connect", "serverless"}:
        # At exit a client calls its server, which is gone by then, and would try again for ten minutes.
        made[kind].session.client.set_retry_policies([])


@pytest.fixture(params=sessions.KINDS)
def spark_engine(request, spark_engines):
    """Runs a test on each kind of Spark session."""
    with spark_engines(request.param).active() as engine:
        yield engine


@pytest.fixture
def classic_spark(spark_engines):
    """For a test that looks inside the JVM."""
    return spark_engines("ansi")


@pytest.fixture
def serverless(spark_engines):
    """The engine of a Connect session that refuses what Databricks serverless does. Its session is `.session`."""
    if not sessions.IS_SPARK_4:
        pytest.skip("the pip package of Spark 3.5 has no Connect server")
    with spark_engines("serverless").active() as engine:
        yield engine


@pytest.fixture(scope="session")
def database_engines(request):
    """Gives the engine of a kind."""
    addresses = request.config.getoption("database")
    with ExitStack() as stack:

        def own_postgres():
            return stack.enter_context(local_postgres())

        @cache
        def engine_of(kind):
            if addresses and kind not in map(databases.kind_of, addresses):
                pytest.skip("--database names another kind")
            return stack.enter_context(databases.engine(kind, addresses, own_postgres))

        yield engine_of


@pytest.fixture(params=databases.KINDS)
def database(request, database_engines):
    """Runs a test on each database."""
    with database_engines(request.param).active() as engine:
        yield engine


@pytest.fixture(
    params=[
        "polars",
        *(pytest.param(kind, marks=pytest.mark.spark) for kind in sessions.KINDS),
        *(pytest.param(kind, marks=pytest.mark.on_databases) for kind in databases.KINDS),
    ]
)
def engine(request):
    """Runs a test on Polars and on each kind of Spark session, or with `--on-databases` on each database."""
    engines = "database_engines" if request.param in databases.KINDS else "spark_engines"
    chosen = Engine() if request.param == "polars" else request.getfixturevalue(engines)(request.param)
    with chosen.active():
        yield chosen


def pytest_addoption(parser):
    parser.addoption("--every-spark", action="store_true", help="run the costly tests on every kind of Spark session")
    parser.addoption("--on-databases", action="store_true", help="run only the `engine` tests, on the databases")
    parser.addoption(
        "--database", action="append", default=[], metavar="URL", help="test in this database, or this DuckDB file"
    )


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    for item in items:
        if "spark" in item.fixturenames:
            item.add_marker(pytest.mark.spark)

    def is_left_out(item):
        if (item.get_closest_marker("on_databases") is not None) != config.getoption("on_databases"):
            return True
        if item.get_closest_marker("frames_only") and config.getoption("on_databases"):
            return True
        return _is_spared(item) and not config.getoption("every_spark")

    config.hook.pytest_deselected(items=list(filter(is_left_out, items)))
    items[:] = [item for item in items if not is_left_out(item)]


def _is_spared(item):
    """Connect with ANSI mode on, and Spark 3.5 with it off, differ in all three ways. A costly test runs on those."""
    kind = item.callspec.params.get("engine") if hasattr(item, "callspec") else None
    return item.get_closest_marker("costly") is not None and kind in sessions.KINDS[:-1]


@pytest.fixture(autouse=True)
def _no_search_for_causes_fails(request):
    """A run survives an error in that search, which would hide a bug of ours from any test that reads no log."""
    warnings = BufferingHandler(capacity=10_000)
    warnings.addFilter(lambda record: str(record.msg).startswith("No causes are named"))
    logging.getLogger("sparkdq").addHandler(warnings)
    yield
    logging.getLogger("sparkdq").removeHandler(warnings)
    assert "caplog" in request.fixturenames or not [each.getMessage() for each in warnings.buffer]


@pytest.fixture(autouse=True, scope="module")
def _quick_collections():
    """Many tests collect garbage to close a connection, which would search all the libraries' objects each time."""
    gc.collect()
    gc.freeze()
