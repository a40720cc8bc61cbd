"""What differs between Spark's clients and platforms: the kinds of error, and which settings may be read."""

from __future__ import annotations

import re
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, SparkSession


def is_connect(session: SparkSession) -> bool:
    return type(session).__module__.startswith("pyspark.sql.connect")


def is_spark_3() -> bool:
    """Whether the installed pyspark is 3.5. A Connect server may be of another version."""
    import pyspark

    return pyspark.__version__.startswith("3.")


def connect_frame(plan: Any, session: Any) -> DataFrame:
    """The frame of a Spark Connect plan."""
    from pyspark.sql.connect import dataframe

    kind: Any = dataframe.DataFrame
    frame: DataFrame = kind.withPlan(plan, session) if is_spark_3() else kind(plan, session)
    return frame


def is_local(session: SparkSession) -> bool:
    """Whether all of this Spark runs in one JVM on this machine."""
    return not is_connect(session) and bool(re.match(r"local(\[|$)", setting(session, "spark.master") or ""))


def spark_errors() -> tuple[type[Exception], ...]:
    """The exceptions that a call to Spark may raise, for an `except` clause. `pyspark-client` has no py4j."""
    from pyspark.errors import PySparkException

    if find_spec("py4j") is None:
        return (PySparkException,)
    from py4j.protocol import Py4JError

    return PySparkException, Py4JError


def setting(session: SparkSession, name: str) -> str | None:
    """A setting's value, or None if the session has none or, like Databricks serverless, refuses to tell."""
    try:
        return session.conf.get(name)
    except spark_errors():
        return None


def has_setting(session: SparkSession, name: str) -> bool:
    """Whether this version of Spark is known to have a setting."""
    try:
        return session.conf.isModifiable(name)
    except spark_errors():
        return False
