"""kontra, with `tally` for exact counts, and with no history saved."""

from typing import Any

import kontra
from kontra import rules

from benchmarks.case import SAMPLES, Case, Counts, totals
from benchmarks.contenders.polars_tables import source
from benchmarks.violations import DATES, KEYS, MODES


def date_range(check_id: str, column: str, first: str, last: str = "9999-12-31") -> dict[str, Any]:
    """In a contract's form, as `rules.range` takes only numbers. With one bound, it would give no samples."""
    return {"name": "range", "id": check_id, "params": {"column": column, "min": first, "max": last}}


def suite() -> list[dict[str, Any]]:
    return [
        *(rules.not_null(column, id=f"keys-present/{column}") for column in KEYS),
        *(rules.not_null(column, id=f"dates-present/{column}") for column in DATES),
        rules.range("l_quantity", min=1, max=50, id="quantity"),
        rules.range("l_extendedprice", min=0, id="price-positive"),  # It has no exclusive bound.
        rules.range("l_extendedprice", max=100_000, id="price-cap"),
        rules.range("l_discount", min=0, max=0.1, id="discount"),
        rules.range("l_tax", max=0.07, id="tax", severity="warning"),
        rules.range("l_linenumber", min=1, max=7, id="line-number"),
        rules.allowed_values("l_returnflag", ["A", "N", "R"], id="return-flag"),
        rules.allowed_values("l_linestatus", ["F", "O"], id="line-status"),
        rules.allowed_values("l_shipmode", MODES, id="ship-mode"),
        rules.disallowed_values("l_shipinstruct", ["UNKNOWN", "TBD"], id="instruction"),
        date_range("ship-window", "l_shipdate", "1992-01-01", "1998-11-15"),
        date_range("commit-start", "l_commitdate", "1992-01-01"),
        date_range("receipt-start", "l_receiptdate", "1992-01-15"),
        rules.length("l_comment", min=10, max=44, id="comment-length"),
        rules.regex("l_shipinstruct", "^[A-Z ]+$", id="instruction-format"),
    ]


def count(case: Case, samples: int = 0) -> Counts:
    result = kontra.validate(
        source(case), rules=suite(), tally=True, save=False, sample=samples, sample_columns="relevant"
    )
    outcomes = [(rule.rule_id.partition("/")[0], rule) for rule in result.rules]
    found = totals((check_id, rule.failed_count) for check_id, rule in outcomes)
    if samples:
        found |= totals((f"samples/{check_id}", len(rule.samples or ())) for check_id, rule in outcomes)
    return found | {"rows": result.total_rows}


def sample(case: Case) -> Counts:
    return count(case, SAMPLES)
