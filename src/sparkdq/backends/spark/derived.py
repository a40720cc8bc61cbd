"""Users' queries on Spark. The tables are CTEs, so the session's own views stay as they are."""

from __future__ import annotations

import re
from collections.abc import Sequence

from pyspark.errors import AnalysisException, ParseException
from pyspark.sql import DataFrame

from sparkdq.backends.spark.clients import is_connect, is_spark_3
from sparkdq.backends.spark.stored import SparkStored
from sparkdq.backends.stored import Dataset
from sparkdq.exceptions import InvalidSQLExpressionError, SparkDQError, UnsupportedExpressionError
from sparkdq.plan.derivation import Derivation
from sparkdq.snapshot import Snapshot
from sparkdq.sql.syntax.tokens import quote_name


def derived_on_spark(derivation: Derivation, sources: Sequence[DataFrame]) -> SparkStored:
    session = sources[0].sparkSession
    if is_connect(session) and is_spark_3():
        raise UnsupportedExpressionError("over Spark Connect, a query needs the client of Spark 4.")
    if any("${" in text for text in (derivation.query, *(each.name for each in derivation.sources))):
        raise InvalidSQLExpressionError('Spark would replace "${...}" in the query. Only a suite fills in variables.')
    pairs = enumerate(zip(derivation.sources, sources, strict=True))
    frames = {f"source_{index}": frame.toDF(*source.columns) for index, (source, frame) in pairs}
    names = (_escaped(quote_name(each.name)) for each in derivation.sources)
    tables = ", ".join(f"{name} AS (SELECT * FROM {{{key}}})" for name, key in zip(names, frames, strict=True))

    def bound(select: str) -> DataFrame:
        try:
            frame = session.sql(f"WITH {tables} {_escaped(select)}", None, **frames)
            frame.schema  # noqa: B018
        except (AnalysisException, ParseException) as error:
            raise _mistake(str(error), derivation) from None
        return frame

    rows = bound(derivation.selection(bound(f"SELECT * FROM {derivation.subquery}").columns, quote_name))
    return _QueryResult(Dataset(rows))


class _QueryResult(SparkStored):
    def _take_snapshot(self) -> Snapshot:
        """Its rows may differ from pass to pass, as by a LIMIT or a tie in a window."""
        return Snapshot(is_repeatable=False)


def _escaped(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")


def _mistake(message: str, derivation: Derivation) -> SparkDQError:
    message = re.split(r" SQLSTATE|; line \d|\(line \d|;?\n", message.strip())[0]
    if found := re.match(r"\[(UNRESOLVED_COLUMN|TABLE_OR_VIEW_NOT_FOUND)\S*\][^`]*(\S+)", message):
        name = found[2].replace("`", "")
        return derivation.no_column(name) if found[1] == "UNRESOLVED_COLUMN" else derivation.no_table(name)
    # The names of a struct's fields may be data.
    message = re.sub(r"(No such struct field .*?) in .*", r"\1.", message)
    return InvalidSQLExpressionError(f"Spark refuses the query: {message}")
