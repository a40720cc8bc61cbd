"""Run queries side by side, so that one uses the cores that another leaves idle while it plans or finishes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, TypeVar

import pyspark
from pyspark.sql import SparkSession

from sparkdq.backends.spark.clients import is_connect, is_spark_3

_AT_ONCE = 4

Result = TypeVar("Result")


def side_by_side(session: SparkSession, jobs: Sequence[Callable[[], Result]]) -> list[Result]:
    """Each job runs in the session, in the calling thread's job group and scheduler pool, and with its tags."""
    if len(jobs) < 2 or not _threads_inherit(session):
        return [job() for job in jobs]
    pool = ThreadPoolExecutor(_AT_ONCE)
    try:
        running = [pool.submit(_as_the_caller(session, job)) for job in jobs]
        wait(running)
        return [each.result() for each in running]
    finally:
        # Only an interrupt leaves any running, and it should not have to wait for them.
        pool.shutdown(wait=False, cancel_futures=True)


def _threads_inherit(session: SparkSession) -> bool:
    # Over Connect, pyspark has no way to hand a thread its tags that 3.5 and 4 share.
    if is_connect(session):
        return False
    from py4j.clientserver import ClientServer

    # With PYSPARK_PIN_THREAD=false, a Python thread has no JVM thread of its own to hold a job group or a session.
    return isinstance(session.sparkContext._gateway, ClientServer)


def _as_the_caller(session: SparkSession, job: Callable[[], Result]) -> Callable[[], Result]:
    jvm: Any = session._jvm

    def in_session() -> Result:
        # Spark 3.5's `expr` parses with the settings of the thread's active session, such as its time zone.
        jvm.org.apache.spark.sql.SparkSession.setActiveSession(session._jsparkSession)
        return job()

    inherit: Any = pyspark.inheritable_thread_target
    if not is_spark_3():
        inherit = inherit(session)
    inheriting: Callable[[], Result] = inherit(in_session)
    return inheriting
