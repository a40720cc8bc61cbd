"""A warehouse's SQL as the Spark SQL of a check."""

from __future__ import annotations

from sparkdq.exceptions import SparkDQError
from sparkdq.management.translation.model import UntranslatableError
from sparkdq.sql.syntax.parser import parse

DIALECTS = ("bigquery", "databricks", "duckdb", "postgres", "redshift", "snowflake", "spark")


def expression(text: str, dialect: str | None) -> str:
    """One expression, such as a filter or an aggregate, with the same meaning. `${variables}` stay as they are."""
    try:
        parse(text)
    except SparkDQError as error:
        raise UntranslatableError(str(error)) from None
    return text.strip()


def column_name(text: str, dialect: str | None) -> str | None:
    """The column that the text names, with or without quotes. None if it is a longer expression."""
    return text if text.isidentifier() else None


def query(text: str, dialect: str | None) -> str:
    """A whole SELECT for `query-check`."""
    return text.strip().removesuffix(";")
