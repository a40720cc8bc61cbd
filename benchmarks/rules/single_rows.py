"""Checks that judge each row alone."""

from datetime import timedelta
from decimal import Decimal

import polars as pl
from polars import col
from pyspark.sql import DataFrame

from benchmarks.rules.case import NOW, Case, Figures, polars_count, spark_count

ATOM = "[A-Za-z0-9!#$%&'*+/=?^_`{|}~-]+"
LABEL_END = "(?:[A-Za-z0-9-]{0,61}[A-Za-z0-9])?"
EMAIL = rf"\A{ATOM}(?:\.{ATOM})*@(?:[A-Za-z0-9]{LABEL_END}\.)+[A-Za-z]{LABEL_END}\z"


def flag(id: str, check: str, spark: str, polars: pl.Expr) -> Case:
    return Case(id, check, lambda lines: spark_count(lines, spark), lambda lines: polars_count(lines, polars))


def spark_type(lines: DataFrame) -> Figures:
    """`1.0` and `1e3` are integers too, so what the quick cast refuses is read again as a decimal."""
    number = "try_cast(part_text AS DECIMAL(38, 27))"
    refused = "part_text IS NOT NULL AND try_cast(part_text AS INT) IS NULL"
    return spark_count(lines, f"if({refused}, (try_cast({number} AS INT) = {number}) IS NOT TRUE, false)")


def polars_type(lines: pl.LazyFrame) -> Figures:
    text = col("part_text")
    refused = text.filter(text.is_not_null() & text.cast(pl.Int32, strict=False).is_null())
    number = refused.str.strip_chars().cast(pl.Decimal(38, 27), strict=False)
    return polars_count(lines, (number.cast(pl.Int32, strict=False) == number).ne_missing(True))


CASES = [
    flag(
        "sql",
        """{check: sql-check, condition: "l_receiptdate <= date_add(l_commitdate, 90) OR l_discount >= 0.05"}""",
        "(l_receiptdate <= date_add(l_commitdate, 90) OR l_discount >= 0.05) IS NOT TRUE",
        (
            (col("l_receiptdate").to_physical() <= col("l_commitdate").to_physical() + 90)
            | (col("l_discount") >= Decimal("0.05"))
        ).ne_missing(True),
    ),
    flag(
        "not-blank",
        "{check: not-blank-check, columns: [note]}",
        # Text that starts with visible ASCII needs no pattern.
        r"note IS NULL OR ((note < '!' OR note > '~') AND NOT note RLIKE r'\P{IsWhite_Space}')",
        (col("note").str.strip_chars_start() == "").fill_null(True),
    ),
    flag(
        "at-least-one-not-null",
        "{check: at-least-one-not-null-check, columns: [email, phone]}",
        "email IS NULL AND phone IS NULL",
        col("email").is_null() & col("phone").is_null(),
    ),
    Case("type", "{check: type-check, columns: [part_text], type: int}", spark_type, polars_type),
    flag(
        "format",
        "{check: format-check, columns: [email], format: email}",
        f'NOT email RLIKE r"{EMAIL}" OR octet_length(email) > 254 OR instr(email, "@") > 65',
        ~col("email").str.contains(EMAIL)
        | (col("email").str.len_bytes() > 254)
        | (col("email").str.find("@", literal=True) > 64),
    ),
    flag(
        "finite",
        "{check: finite-check, columns: [ratio]}",
        "abs(ratio) >= double('inf')",  # Spark puts NaN above infinity.
        ~col("ratio").is_finite(),
    ),
    flag(
        "regex-not-match",
        "{check: regex-not-match-check, column: l_comment, pattern: 'special.*(requests|packages)'}",
        "l_comment RLIKE 'special.*(requests|packages)'",
        # Java's dot stops at every kind of line end.
        col("l_comment").str.contains(r"special[^\n\r\x85\u2028\u2029]*(requests|packages)"),
    ),
    flag(
        "column-equal",
        "{check: column-equal-check, column: billed, other: l_extendedprice, within: 0.01}",
        "(abs(billed - l_extendedprice) <= 0.01) IS NOT TRUE",
        ((col("billed") - col("l_extendedprice")).abs() > Decimal("0.01")).fill_null(True),
    ),
    flag(
        "not-in-future",
        "{check: not-in-future-check, columns: [received_at], grace: 1 hour}",
        f"received_at > TIMESTAMP '{NOW}' + INTERVAL 1 HOUR",
        col("received_at") > NOW + timedelta(hours=1),
    ),
    flag(
        "max-age",
        "{check: max-age-check, columns: [received_at], age: 2400 days}",
        f"received_at < TIMESTAMP '{NOW}' - INTERVAL 2400 DAYS",
        col("received_at") < NOW - timedelta(days=2400),
    ),
    flag(
        "array-path",
        "{check: numeric-min-check, columns: ['items[*].price'], min-value: 0, inclusive: true}",
        "exists(items.price, price -> price < 0 OR isnan(price))",
        col("items")
        .list.eval((pl.element().struct.field("price") < 0) | pl.element().struct.field("price").is_nan())
        .list.any(),
    ),
]
