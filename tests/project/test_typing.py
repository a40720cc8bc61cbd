"""What an editor or a type checker learns from the public API."""

from importlib.metadata import version

import pytest

import sparkdq

PROGRAM = """
from typing import assert_type

import polars as pl
from pyspark.sql import DataFrame, SparkSession

import sparkdq


def run(eager: pl.DataFrame, lazy: pl.LazyFrame, distributed: DataFrame, spark: SparkSession) -> None:
    assert_type(sparkdq.validate(eager, "checks.yml", optimize=False).pass_df(), pl.DataFrame)
    assert_type(sparkdq.validate(lazy, "checks.yml").df, pl.LazyFrame)
    assert_type(sparkdq.validate(distributed, "checks.yml").fail_df(), DataFrame)
    assert_type(sparkdq.validate("rows.csv", "checks.yml").pass_df(), pl.LazyFrame)
    assert_type(sparkdq.validate("rows.csv", "checks.yml", spark=spark).pass_df(), DataFrame)
    assert_type(sparkdq.prepare("checks.yml").validate(eager).warn_df(), pl.DataFrame)
    assert_type(sparkdq.__version__, str)
"""


def test_a_type_checker_sees_the_kind_of_frame_that_came_in(tmp_path):
    mypy = pytest.importorskip("mypy.api", reason="it comes with the linters")
    (path := tmp_path / "program.py").write_text(PROGRAM)
    report, _, status = mypy.run(["--strict", str(path)])
    assert status == 0, report


def test_the_version_is_the_distributions():
    assert sparkdq.__version__ == version("sparkdq")
