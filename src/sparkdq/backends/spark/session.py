"""A Spark session for the command line, which has none of its own."""

from __future__ import annotations

import os
import shutil
from typing import TYPE_CHECKING

from sparkdq.backends.zones import iana_zone
from sparkdq.exceptions import RuntimeCheckConfigurationError

if TYPE_CHECKING:
    from pyspark.sql import SparkSession


def start_session(time_zone: str) -> SparkSession:
    try:
        from pyspark.sql import SparkSession
    except ImportError:
        raise RuntimeCheckConfigurationError('the Spark engine needs pyspark: install the "spark" extra.') from None
    if not (os.environ.get("JAVA_HOME") or shutil.which("java")):
        raise RuntimeCheckConfigurationError("the Spark engine needs Java 17 or later, on PATH or in JAVA_HOME.")
    settings = {
        "spark.sql.session.timeZone": iana_zone(time_zone),
        "spark.ui.showConsoleProgress": "false",
        "spark.log.level": "OFF",
    }
    return SparkSession.builder.appName("sparkdq").config(map=dict(settings)).getOrCreate()
