import functools

import pytest

pytest.register_assert_rewrite("tests.support")

from tests.support import sessions  # noqa: E402
from tests.support.engines import Engine  # noqa: E402
from tests.support.servers import postgres, s3, s3_server  # noqa: E402, F401


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    with sessions.local_spark(tmp_path_factory.mktemp("spark")) as session:
        yield session


@pytest.fixture(scope="session")
def spark_engines(spark, tmp_path_factory):
    """Gives the engine of a kind."""
    folder = tmp_path_factory.mktemp("frames")
    return functools.cache(lambda kind: sessions.engine(kind, spark, folder))


@pytest.fixture(params=sessions.KINDS)
def spark_engine(request, spark_engines):
    """Runs a test on each kind of Spark session."""
    with spark_engines(request.param).active() as engine:
        yield engine


@pytest.fixture
def classic_spark(spark_engines):
    """For a test that looks inside the JVM."""
    return spark_engines("ansi")


@pytest.fixture(params=["polars", *(pytest.param(kind, marks=pytest.mark.spark) for kind in sessions.KINDS)])
def engine(request):
    """Runs a test on every engine."""
    chosen = Engine() if request.param == "polars" else request.getfixturevalue("spark_engines")(request.param)
    with chosen.active():
        yield chosen


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "spark" in item.fixturenames:
            item.add_marker(pytest.mark.spark)
