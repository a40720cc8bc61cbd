"""A Spark session for the command line, which has none of its own."""

from __future__ import annotations

import os
import shutil
import signal
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from sparkdq.backends.spark.jvm import java_gateway
from sparkdq.backends.zones import iana_zone
from sparkdq.exceptions import DataAccessError, RuntimeCheckConfigurationError, needs_extra

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

_ZONE = "spark.sql.session.timeZone"


@contextmanager
def own_session(time_zone: str, remote: str | None = None) -> Iterator[SparkSession]:
    """A session on this machine's Spark, or on the Spark Connect server at `remote`."""
    zone = iana_zone(time_zone)
    if find_spec("pyspark") is None:
        raise RuntimeCheckConfigurationError(needs_extra("the Spark engine", "spark"))
    warnings.filterwarnings("ignore", module="pyspark")
    with _local(zone) if remote is None else _connect(remote, zone) as session:
        yield session


@contextmanager
def _local(zone: str) -> Iterator[SparkSession]:
    from pyspark import SparkConf, SparkContext
    from pyspark.sql import SparkSession

    if not (os.environ.get("JAVA_HOME") or shutil.which("java")):
        raise RuntimeCheckConfigurationError("the Spark engine needs Java 17 or later, on PATH or in JAVA_HOME.")
    settings = {_ZONE: zone, "spark.ui.showConsoleProgress": "false", "spark.log.level": "OFF"}
    with java_gateway(SparkConf().setAppName("sparkdq").setAll(list(settings.items()))) as gateway:
        SparkContext._ensure_initialized(gateway=gateway)
        # pyspark's own answer to Ctrl-C calls the JVM on the connection that is in use, which fails.
        on_interrupt = signal.getsignal(signal.SIGINT)
        try:
            session = SparkSession.builder.appName("sparkdq").config(map=dict(settings)).getOrCreate()
            signal.signal(signal.SIGINT, on_interrupt)
            yield session
            session.stop()
        finally:
            # This JVM is about to end, and pyspark would go on calling it for as long as the process lives.
            if SparkContext._gateway is gateway:
                SparkContext._gateway = SparkContext._jvm = SparkContext._active_spark_context = None
                SparkSession._instantiatedSession = SparkSession._activeSession = None


def _connect(url: str, zone: str) -> SparkSession:
    # What follows the host may hold a token, and so may the text of the client's errors.
    server = "sc://" + url.removeprefix("sc://").rpartition("@")[2].replace(";", "/").partition("/")[0]
    if not url.startswith("sc://"):
        raise RuntimeCheckConfigurationError("a Spark Connect address looks like sc://host:15002.")
    try:
        from pyspark.sql import SparkSession
        from pyspark.sql.connect.client.retries import DefaultPolicy
    except ImportError:
        raise RuntimeCheckConfigurationError(needs_extra("Spark Connect", "connect")) from None
    try:
        session: Any = SparkSession.builder.remote(url).create()
        # By default the client would wait ten minutes for a server that is not there.
        patient = session.client.get_retry_policies()
        session.client.set_retry_policies([DefaultPolicy(max_retries=3)])
        session.conf.set(_ZONE, zone)
        session.client.set_retry_policies(patient)
    except Exception as error:
        raise DataAccessError(f"{server}: cannot connect to Spark ({type(error).__name__}).") from None
    connected: SparkSession = session
    return connected
