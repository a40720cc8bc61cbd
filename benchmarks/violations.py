"""The row checks of `lineitem.yml` as SQL that Spark, DuckDB and PostgreSQL all read: true where a row fails."""

from collections.abc import Iterable

VIOLATIONS = {
    "keys-present": "l_orderkey IS NULL OR l_partkey IS NULL OR l_suppkey IS NULL OR l_linenumber IS NULL",
    "dates-present": "l_shipdate IS NULL OR l_commitdate IS NULL OR l_receiptdate IS NULL",
    "quantity": "l_quantity < 1 OR l_quantity > 50",
    "price-positive": "l_extendedprice <= 0",
    "price-cap": "l_extendedprice > 100000",
    "discount": "l_discount < 0 OR l_discount > 0.10",
    "tax": "l_tax > 0.07",
    "line-number": "l_linenumber < 1 OR l_linenumber > 7",
    "return-flag": "l_returnflag NOT IN ('A', 'N', 'R')",
    "line-status": "l_linestatus NOT IN ('F', 'O')",
    "ship-mode": "l_shipmode NOT IN ('AIR', 'FOB', 'MAIL', 'RAIL', 'REG AIR', 'SHIP', 'TRUCK')",
    "instruction": "l_shipinstruct IN ('UNKNOWN', 'TBD')",
    "ship-window": "l_shipdate < DATE '1992-01-01' OR l_shipdate > DATE '1998-11-15'",
    "commit-start": "l_commitdate < DATE '1992-01-01'",
    "receipt-start": "l_receiptdate < DATE '1992-01-15'",
    "received-after-shipped": "(l_receiptdate > l_shipdate) IS NOT TRUE",
    "not-too-late": "(l_receiptdate <= l_commitdate + 90) IS NOT TRUE",
    "unit-price": "(l_extendedprice >= l_quantity * 900) IS NOT TRUE",
    "comment-length": "length(l_comment) NOT BETWEEN 10 AND 44",
    "instruction-format": "NOT regexp_like(l_shipinstruct, '^[A-Z ]+$')",
}
KEYS = ("l_orderkey", "l_partkey", "l_suppkey", "l_linenumber")
DATES = ("l_shipdate", "l_commitdate", "l_receiptdate")
MODES = ["AIR", "FOB", "MAIL", "RAIL", "REG AIR", "SHIP", "TRUCK"]
WARNINGS = ("tax", "not-too-late")
CRITICAL = tuple(name for name in VIOLATIONS if name not in WARNINGS)


def any_of(names: Iterable[str]) -> str:
    return f"coalesce({' OR '.join(f'({VIOLATIONS[name]})' for name in names)}, false)"
