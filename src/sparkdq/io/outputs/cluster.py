"""An output that only the cluster can reach, written with Spark's own connectors and credentials."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

from sparkdq.backends.spark.clients import is_connect, spark_errors
from sparkdq.backends.spark.listing import escape_glob, is_visible, list_files
from sparkdq.exceptions import DataAccessError
from sparkdq.io.outputs.draft import blaming
from sparkdq.io.outputs.loads import FORMAT_VERSION, Load, Share
from sparkdq.io.outputs.obstacles import LOADS_FOLDER, is_foreign, problem_in_table
from sparkdq.io.outputs.spark import in_plain_words
from sparkdq.io.outputs.targets import Target
from sparkdq.io.partitions import Partition, is_date
from sparkdq.io.remote.cluster import markers_on_cluster, split_url
from sparkdq.io.table_formats import table_around

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, SparkSession

_SAVE_MODES = {"new": "errorifexists", "overwrite": "overwrite", "append": "append"}


class ClusterDraft:
    """A `Draft` that Spark writes. Where a folder cannot be renamed into place, `publish` is Spark's commit."""

    def __init__(self, target: Target, session: SparkSession) -> None:
        self.target, self._session, self._url = target, session, target.name.rstrip("/")
        self._store, self._path = split_url(self._url)
        self.folder = f"{self._store}{self._path.rpartition('/')[0]}/.sparkdq-{os.urandom(8).hex()}"
        # Connect has no way to rename, and the root of a store has no name.
        can_rename = bool(self._path) and not is_connect(session)
        self.writes_when_published = not can_rename or target.format == "delta" or target.mode == "append"
        self._load: Load | None = None

    def require_room(self) -> None:
        target = self.target
        if target.format == "iceberg":
            raise DataAccessError("on a cluster, write an Iceberg table yourself, as with pass_df().writeTo(...)")
        if target.format not in ("parquet", "delta"):
            raise DataAccessError("a cluster writes Parquet or Delta")
        table = table_around(self._path, markers_on_cluster(self._session, self._store))
        if problem := problem_in_table(target, table, self._path):
            raise DataAccessError(problem)
        names = [] if table else self._names_there()
        if target.mode == "new" and (table or names):
            raise FileExistsError
        if names and target.format == "delta":
            raise DataAccessError("it is a folder that is not a Delta table")
        if other := next((name for name in names if is_foreign(name.partition("/")[0], "/" in name)), None):
            raise DataAccessError(f"it holds {other}, so it is not a plain folder of Parquet files")
        if names and target.mode == "overwrite" and self.writes_when_published:
            raise DataAccessError("this Spark cannot replace a folder in one step. Use a new one, or a Delta table")

    def begin_append(self, load: Load) -> Share | None:
        """What the target has of this load already, or None if it is new there.

        Spark names the files of a Parquet folder, so its loads are marked in a hidden folder beside them.
        """
        self._load = load
        if self.target.format == "delta":
            return None
        files = list_files(self._session, [escape_glob(self._marks)])
        marks = {each.name.split("/")[-2] for each in files}
        if done := [mark.split("-") for mark in marks if mark.startswith("done-")]:
            return Share(int(done[0][1]), done[0][2])
        if marks and f"begun-{self._count_files()}" not in marks:
            raise DataAccessError(
                "an earlier append of this input was cut short, and files were added since it began. Remove any that "
                "it left, and then name this load with --load-id"
            )
        return None

    def fill(self, rows: DataFrame, expected: int) -> int:
        """Write the rows, or keep them to be written on `publish`, and give their number."""
        self._rows, self._count = rows, expected
        if self.writes_when_published:
            return expected
        rows.write.parquet(f"{self.folder}/output")
        return self._session.read.parquet(escape_glob(f"{self.folder}/output")).count()

    def finish(self, partition: Partition) -> None:
        """Add a column for each key of `partition` that the rows lack."""
        from pyspark.sql.functions import lit

        own = {name.lower() for name in self._rows.columns}
        added = {key: text for key, text in partition.items() if key.lower() not in own}
        types = {name.lower(): type for name, type in self._read().dtypes} if added and self._has_rows() else {}
        for key, text in added.items():
            type = types.get(key.lower()) or ("date" if is_date(text) else "string")
            cast = self._session.range(1).select(lit(text).alias("text")).selectExpr(f"try_cast(text AS {type})")
            if text is not None and cast.collect()[0][0] is None:
                raise DataAccessError(f'it holds "{key}" as {type}, which the value in the input\'s path does not fit')
            self._rows = self._rows.withColumn(key, lit(text).cast(type))

    def publish(self) -> bool:
        """Make the output visible. False if the target had this load already."""
        target, load = self.target, self._load
        if not self.writes_when_published:
            self._rename()
        elif target.format == "delta":
            return self._commit()
        elif load:
            self._mark(f"begun-{self._count_files()}")
            self._rows.write.parquet(self._url, mode="append")
            self._mark(f"done-{self._count}-{load.suite}")
        else:
            # The folder was found empty, and an append destroys nothing that has come since.
            self._rows.write.parquet(self._url, mode="append")
        return True

    def clean_up(self) -> None:
        if not is_connect(self._session):
            path, files = self._hadoop(self.folder)
            files.delete(path, True)
        elif is_visible(self._session, escape_glob(self.folder)):
            # Connect has no way to delete but to overwrite.
            self._session.range(0).write.parquet(self.folder, mode="overwrite")

    def _commit(self) -> bool:
        writer = self._rows.write.format("delta").mode(_SAVE_MODES[self.target.mode])
        if self._load is None:
            writer.save(self._url)
            return True
        # Delta skips a transaction that it has seen.
        before = self._read().count() if self._has_rows() else 0
        writer.save(self._url, txnAppId=f"sparkdq-{self._load.id}", txnVersion=0)
        return not self._count or self._read().count() != before

    def _rename(self) -> None:
        (target, files), (draft, _), (earlier, _) = map(
            self._hadoop, (self._url, f"{self.folder}/output", f"{self.folder}/earlier")
        )
        replaces = files.exists(target)
        if replaces and self.target.mode == "new" and self._names_there():
            raise FileExistsError
        if replaces and not files.rename(target, earlier):
            raise DataAccessError("it cannot be renamed")
        try:
            if not files.rename(draft, target):
                raise DataAccessError("the new folder cannot take its name")
        except BaseException:
            if replaces:
                files.rename(earlier, target)
            raise

    def _hadoop(self, url: str) -> tuple[Any, Any]:
        """Its Hadoop `Path`, and that path's `FileSystem`."""
        session: Any = self._session
        path = session._jvm.org.apache.hadoop.fs.Path(url)
        return path, path.getFileSystem(session._jsparkSession.sessionState().newHadoopConf())

    def _names_there(self) -> list[str]:
        """What the target holds. The name of a folder, or of a file inside one, has a slash."""
        if is_connect(self._session):
            files = list_files(self._session, [escape_glob(self._url)])
            return [split_url(each.name)[1].partition(f"{self._path}/")[2] or each.name for each in files]
        path, files = self._hadoop(self._url)
        entries = files.listStatus(path) if files.exists(path) else []
        return [each.getPath().getName() + ("/" if each.isDirectory() else "") for each in entries]

    def _has_rows(self) -> bool:
        return self._count_files() > 0

    def _count_files(self) -> int:
        return len(list_files(self._session, [escape_glob(self._url)]))

    def _read(self) -> DataFrame:
        url = self._url if self.target.format == "delta" else escape_glob(self._url)
        return self._session.read.format(self.target.format).load(url, mergeSchema=True)

    @property
    def _marks(self) -> str:
        assert self._load is not None
        return f"{self._url}/{LOADS_FOLDER}/{FORMAT_VERSION}-{self._load.id}"

    def _mark(self, name: str) -> None:
        self._session.sql("SELECT ''").write.mode("overwrite").text(f"{self._marks}/{name}")


@contextmanager
def cluster_drafting(target: Target, session: SparkSession) -> Iterator[ClusterDraft]:
    draft = ClusterDraft(target, session)
    with blaming(target), in_plain_words():
        draft.require_room()
    try:
        yield draft
    finally:
        with suppress(*spark_errors()):
            draft.clean_up()
