"""The same session and input for every contender on Spark."""

from functools import cache

from pyspark.sql import DataFrame, SparkSession

from benchmarks.case import Case


@cache
def session() -> SparkSession:
    return (
        SparkSession.builder.master("local[2]")
        .config("spark.driver.memory", "4g")
        .config("spark.sql.session.timeZone", "UTC")
        .config("spark.ui.enabled", "false")
        .config("spark.ui.showConsoleProgress", "false")
        .getOrCreate()
    )


def table(case: Case, name: str) -> DataFrame:
    return session().read.parquet(str(case.data / name))
