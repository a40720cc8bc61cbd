"""Learn from a stream's checkpoint what stays the same when Spark replays a micro-batch.

`foreachBatch` is told only a number, which every stream counts from 0, and Spark Connect has no way to ask for more.
"""

from __future__ import annotations

import datetime as dt
import json
import zlib
from dataclasses import dataclass
from typing import TYPE_CHECKING

from sparkdq.backends.spark.listing import escape_glob
from sparkdq.exceptions import DataAccessError

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

_EPOCH = dt.datetime(1970, 1, 1, tzinfo=dt.UTC)


@dataclass(frozen=True)
class MicroBatch:
    name: str
    """No other batch has it: it holds the stream's id, which Spark draws anew for each new checkpoint."""
    time: dt.datetime
    """When Spark first planned it."""


def running_batch(session: SparkSession, checkpoint: str, batch_id: int) -> MicroBatch:
    """The batch as the checkpoint, at any URL that Spark reads, records it. Raises unless it is unfinished."""
    from pyspark.errors import AnalysisException

    folder = escape_glob(checkpoint.rstrip("/"))
    try:
        files = session.read.text(f"{folder}/{{metadata,offsets/{batch_id},commits/{batch_id}}}", wholetext=True)
        rows = files.selectExpr("_metadata.file_path", "value").collect()
    except AnalysisException:
        rows = []
    texts = {"metadata" if path.endswith("/metadata") else path.split("/")[-2]: text for path, text in rows}
    if texts.keys() != {"metadata", "offsets"}:
        raise DataAccessError(
            f"{checkpoint}: batch {batch_id} is not running there. The handler's checkpoint must be the stream's "
            "checkpointLocation, which handler.attach(stream) sees to."
        )
    stream = json.loads(texts["metadata"])["id"]
    milliseconds = json.loads(texts["offsets"].splitlines()[1])["batchTimestampMs"]
    # A history keys runs by time, and streams on the same trigger start in the same millisecond.
    offset = dt.timedelta(milliseconds=milliseconds, microseconds=zlib.crc32(stream.encode()) % 1000)
    return MicroBatch(f"{stream}_{batch_id:010}", _EPOCH + offset)
