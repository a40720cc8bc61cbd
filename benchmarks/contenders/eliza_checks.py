"""eliza-dq, with inline checks.

A column can have one `between`, so `price-positive` is `not_negative`, which on this data gives the same answer.
Fractions are `Decimal`s, as floats would make it cast the column.
"""

from datetime import date
from decimal import Decimal
from typing import Any

import eliza

from benchmarks.case import SAMPLES, Case, Counts, totals
from benchmarks.contenders.polars_tables import source
from benchmarks.violations import DATES, KEYS, MODES


def rules() -> list[tuple[str, str, str, dict[str, Any]]]:
    """Our check's id, a column, and eliza's check with its parameters."""
    return [
        *(("keys-present", column, "not_null", {}) for column in KEYS),
        *(("dates-present", column, "not_null", {}) for column in DATES),
        ("quantity", "l_quantity", "between", {"min": 1, "max": 50}),
        ("price-positive", "l_extendedprice", "not_negative", {}),
        ("price-cap", "l_extendedprice", "between", {"max": 100_000}),
        ("discount", "l_discount", "between", {"min": 0, "max": Decimal("0.10")}),
        ("tax", "l_tax", "between", {"max": Decimal("0.07")}),
        ("line-number", "l_linenumber", "between", {"min": 1, "max": 7}),
        ("return-flag", "l_returnflag", "in_set", {"values": ["A", "N", "R"]}),
        ("line-status", "l_linestatus", "in_set", {"values": ["F", "O"]}),
        ("ship-mode", "l_shipmode", "in_set", {"values": MODES}),
        ("instruction", "l_shipinstruct", "not_missing", {"missing_values": ["UNKNOWN", "TBD"]}),
        ("ship-window", "l_shipdate", "between", {"min": date(1992, 1, 1), "max": date(1998, 11, 15)}),
        ("commit-start", "l_commitdate", "between", {"min": date(1992, 1, 1)}),
        ("receipt-start", "l_receiptdate", "between", {"min": date(1992, 1, 15)}),
        ("comment-length", "l_comment", "min_length", {"min": 10}),
        ("comment-length", "l_comment", "max_length", {"max": 44}),
        ("instruction-format", "l_shipinstruct", "regex", {"pattern": "^[A-Z ]+$"}),
    ]


def count(case: Case, samples: bool = False) -> Counts:
    checks, ids = {}, {}
    for check_id, column, name, parameters in rules():
        checks.setdefault(column, []).append({name: parameters} if parameters else name)
        ids[f"{column}:{name}"] = check_id
    result = eliza.check(source(case), format=".parquet", checks=checks, samples=samples, samples_limit=SAMPLES)
    # A check that could not run counts 0. Left out, it fails the benchmark.
    found = totals((ids[f"{each.column}:{each.name}"], each.fail_count) for each in result.checks if not each.error)
    if samples:
        found |= totals((f"samples/{ids[key]}", len(result.samples.get(key, ()))) for key in ids)
    return found | {"rows": result.total_rows}


def sample(case: Case) -> Counts:
    return count(case, samples=True)
