"""cuallee on Spark, with its own rule wherever it has one, and `satisfies` for the rest."""

from datetime import date

from cuallee import Check, CheckLevel

from benchmarks.case import Case, Counts, totals
from benchmarks.contenders.spark_tables import table
from benchmarks.violations import DATES, KEYS, MODES


def count(case: Case) -> Counts:
    check = Check(CheckLevel.ERROR, "lineitem")
    rules = [
        *(("keys-present", check.is_complete, column) for column in KEYS),
        *(("dates-present", check.is_complete, column) for column in DATES),
        ("quantity", check.is_between, "l_quantity", (1, 50)),
        ("price-positive", check.is_greater_than, "l_extendedprice", 0),
        ("price-cap", check.is_less_or_equal_than, "l_extendedprice", 100_000),
        ("discount", check.is_between, "l_discount", (0.0, 0.1)),
        ("tax", check.is_less_or_equal_than, "l_tax", 0.07),
        ("line-number", check.is_between, "l_linenumber", (1, 7)),
        ("return-flag", check.is_contained_in, "l_returnflag", ("A", "N", "R")),
        ("line-status", check.is_contained_in, "l_linestatus", ("F", "O")),
        ("ship-mode", check.is_contained_in, "l_shipmode", tuple(MODES)),
        ("instruction", check.not_contained_in, "l_shipinstruct", ("UNKNOWN", "TBD")),
        ("ship-window", check.is_between, "l_shipdate", (date(1992, 1, 1), date(1998, 11, 15))),
        ("commit-start", check.satisfies, "l_commitdate", "l_commitdate >= DATE '1992-01-01'"),
        ("receipt-start", check.satisfies, "l_receiptdate", "l_receiptdate >= DATE '1992-01-15'"),
        ("received-after-shipped", check.satisfies, "l_receiptdate", "l_receiptdate > l_shipdate"),
        ("not-too-late", check.satisfies, "l_receiptdate", "l_receiptdate <= l_commitdate + 90"),
        ("unit-price", check.satisfies, "l_extendedprice", "l_extendedprice >= l_quantity * 900"),
        ("comment-length", check.satisfies, "l_comment", "length(l_comment) BETWEEN 10 AND 44"),
        ("instruction-format", check.has_pattern, "l_shipinstruct", "^[A-Z ]+$"),
    ]
    for _, add, *arguments in rules:
        add(*arguments)
    results = sorted(check.validate(table(case, "lineitem")).collect(), key=lambda row: row.id)
    found = totals((check_id, row.violations) for (check_id, *_), row in zip(rules, results, strict=True))
    return found | {"rows": results[0].rows}
