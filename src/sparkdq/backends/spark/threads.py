"""Run queries side by side, so that one's tasks fill the cores that another's last tasks and planning leave idle."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

import pyspark
from pyspark.sql import DataFrame, Row, SparkSession

_AT_ONCE = 4


def collect_all(frames: Sequence[DataFrame]) -> list[list[Row]]:
    # Over Connect, pyspark has no way to hand a thread its tags that 3.5 and 4 share.
    if len(frames) < 2 or not isinstance(frames[0].sparkSession, SparkSession):
        return [frame.collect() for frame in frames]
    pool = ThreadPoolExecutor(_AT_ONCE)
    try:
        running = [pool.submit(_as_the_caller(frame)) for frame in frames]
        wait(running)
        return [each.result() for each in running]
    finally:
        # Only an interrupt leaves any running, and it should not have to wait for them.
        pool.shutdown(wait=False, cancel_futures=True)


def _as_the_caller(frame: DataFrame) -> Callable[[], list[Row]]:
    """Its `collect`, in the calling thread's job group and scheduler pool, and with its tags."""
    inherit: Any = pyspark.inheritable_thread_target
    if not pyspark.__version__.startswith("3."):
        inherit = inherit(frame.sparkSession)
    collect: Callable[[], list[Row]] = inherit(frame.collect)
    return collect
