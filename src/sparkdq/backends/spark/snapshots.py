"""The snapshot of a Spark DataFrame, and the files that it reads, as far as its plan tells."""

from __future__ import annotations

import re
from functools import partial
from typing import Any, cast
from urllib.parse import unquote

from pyspark.sql import DataFrame

from sparkdq.backends.spark.clients import is_connect, is_local, spark_errors
from sparkdq.backends.spark.estimates import is_parquet_scan
from sparkdq.backends.spark.listing import escape_glob, list_files
from sparkdq.locations import local_path
from sparkdq.snapshot import FileId, Snapshot

_SCAN = re.compile(r"^\(\d+\) (\w*Scan.*)((?:\n.+)*)", re.MULTILINE)
_LOCATION = re.compile(r"^Location: \w+ ?\[(.*?)(, \.\.\. \d+ entries)?\]$", re.MULTILINE)
_WITHOUT_LOCATION = re.compile(r"(Local|InMemory)TableScan|Scan (OneRowRelation|ExistingRDD|In-memory|hive)")


def snapshot_of(frame: DataFrame) -> Snapshot:
    """Only constants and Parquet files are repeatable, with any deterministic projections and filters on them."""
    if is_connect(frame.sparkSession) or _may_vary(frame):
        return Snapshot(is_repeatable=False)
    plan = frame._jdf.queryExecution().optimizedPlan()
    while plan.nodeName() in ("Project", "Filter"):
        plan = plan.child()
    if is_parquet_scan(plan):
        list_files_now = partial(_files_now, frame, plan.catalogTable().isDefined())
        return Snapshot(files=list_files_now(), list_again=list_files_now)
    return Snapshot(is_repeatable=plan.nodeName() in ("LocalRelation", "Range"))


def _may_vary(frame: DataFrame) -> bool:
    """Whether it draws random numbers, reads the clock or another table, or calls a user's function."""
    plan, jvm = frame._jdf.queryExecution().analyzed(), cast("Any", frame.sparkSession._jvm)
    patterns = jvm.org.apache.spark.sql.catalyst.trees.TreePattern
    varying = ("CURRENT_LIKE", "PLAN_EXPRESSION", "PYTHON_UDF", "SCALA_UDF")
    return not plan.deterministic() or any(plan.containsPattern(getattr(patterns, name)()) for name in varying)


def addresses_of(frame: DataFrame) -> list[str] | None:
    """The files and folders that a frame reads, or None if they cannot all be listed."""
    try:
        addresses, plan = _input_files(frame), _physical_plan(frame)
    except spark_errors():
        return None
    # A cached frame lists no input files, but its plan still shows where they are.
    is_cached = "InMemoryRelation" in plan
    for title, details in _SCAN.findall(plan):
        if location := _LOCATION.search(details):
            if location[2] and (is_cached or title.startswith("BatchScan")):
                return None
            addresses += filter(None, [location[1]])
        elif "JDBC" in title:
            addresses.append("jdbc://")
        elif not _WITHOUT_LOCATION.match(title) or ("ExistingRDD" in title and _has_rdd_of_files(frame)):
            return None
    return addresses


def _input_files(frame: DataFrame) -> list[str]:
    return [unquote(name) for name in frame.inputFiles()]


def _physical_plan(frame: Any) -> str:
    """What `explain("formatted")` prints."""
    if is_connect(frame.sparkSession):
        return str(frame._explain_string(mode="formatted"))
    return str(frame.sparkSession._jvm.PythonSQLUtils.explainString(frame._jdf.queryExecution(), "formatted"))


def _has_rdd_of_files(frame: DataFrame) -> bool:
    """A frame that is made from a Python list is an RDD too. Connect has no others."""
    if is_connect(frame.sparkSession):
        return False
    leaves = frame._jdf.queryExecution().analyzed().collectLeaves()
    rdds = (leaf.rdd() for leaf in map(leaves.apply, range(leaves.size())) if leaf.nodeName() == "LogicalRDD")
    return any(re.search("(Hadoop|File|FileScan|DataSource)RDD", rdd.toDebugString()) for rdd in rdds)


def _files_now(frame: DataFrame, is_in_catalog: bool) -> list[FileId]:
    """A commit to a catalog's table changes which files its frames read, so a new query lists them."""
    names, session = _input_files(frame.select("*") if is_in_catalog else frame), frame.sparkSession
    paths = [path for name in names if (path := local_path(name))]
    if not names or (len(paths) == len(names) and is_local(session)):
        return list(Snapshot.of_local_files((), paths).files)
    folders = dict.fromkeys(escape_glob(name.rpartition("/")[0]) for name in names)
    wanted = set(map(_without_scheme, names))
    return [each for each in list_files(session, list(folders)) if _without_scheme(each.name) in wanted]


def _without_scheme(url: str) -> str:
    return url.partition(":")[2].lstrip("/")
