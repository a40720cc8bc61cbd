"""The checks that each feature runs on each table."""

from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from typing import Any

import yaml

Checks = list[dict[str, Any]]


@dataclass(frozen=True)
class Suites:
    rows: Checks
    keys: Checks
    references: Checks
    """Their reference dataset is named `other`."""
    groups: Checks


def check(kind: str, id: str, **parameters: Any) -> dict[str, Any]:
    return {"check": f"{kind}-check", "check-id": id} | {
        name.replace("_", "-"): value for name, value in parameters.items()
    }


def between(column: str, low: float, high: float) -> dict[str, Any]:
    return check("numeric-between", column, columns=[column], min_value=low, max_value=high, inclusive=True)


def among(column: str, values: list[str]) -> dict[str, Any]:
    return check("is-contained-in", column, allowed_values={column: values})


def suites(rows: Checks, key: list[str], link: tuple[str, str], metric: str, group: str) -> Suites:
    return Suites(
        rows,
        [check("unique", "key", columns=key)],
        [check("reference", "known", columns=[link[0]], reference_dataset="other", reference_columns=[link[1]])],
        [check("metric", "by-group", metric=metric, min_value=0, group_by=[group])],
    )


LINEITEM = suites(
    yaml.safe_load((Path(__file__).parent.parent / "lineitem.yml").read_text())[:20],
    key=["l_orderkey", "l_linenumber"],
    link=("l_orderkey", "o_orderkey"),
    metric="25 - min(l_quantity)",
    group="l_suppkey",
)
FLIGHTS = suites(
    [
        check("null", "present", columns=["dep_time", "arr_time", "tailnum"]),
        between("month", 1, 12),
        between("dep_delay", -30, 600),
        between("air_time", 20, 660),
        between("distance", 50, 5000),
        among("origin", ["EWR", "JFK", "LGA"]),
        check("regex-match", "tailnum", column="tailnum", pattern="^N[0-9A-Z]{2,5}$"),
        check("regex-match", "dest", column="dest", pattern="^[A-Z]{3}$"),
    ],
    key=["month", "day", "carrier", "flight"],
    link=("tailnum", "tailnum"),
    metric="avg(arr_delay)",
    group="tailnum",
)
DIAMONDS = suites(
    [
        check("null", "present", columns=["carat", "cut", "price"]),
        between("carat", 0.2, 4),
        between("depth", 50, 75),
        between("price", 300, 20_000),
        *(between(side, 1, 12) for side in "xyz"),
        among("cut", ["Fair", "Good", "Very Good", "Premium", "Ideal"]),
        check("regex-match", "clarity", column="clarity", pattern="^(IF|I1|(VVS|VS|SI)[12])$"),
    ],
    key=["carat", "price", "x", "y", "z"],
    link=("color", "color"),
    metric="avg(price) - 3000",
    group="clarity",
)


def mixed(count: int) -> Checks:
    """Ten kinds of check on `lineitem`. No two are equal, as equal ones would be computed once. Some fail."""
    return [_ten(turn)[kind] for turn in range(count // 10) for kind in range(10)]


def _ten(n: int) -> Checks:
    first_day = date(1992, 1, 10) - timedelta(days=n)
    return [
        check("numeric-between", f"quantity-{n}", columns=["l_quantity"], min_value=0, max_value=51 + n),
        check("numeric-max", f"price-{n}", columns=["l_extendedprice"], max_value=95_000 + 10 * n),
        check("is-contained-in", f"flag-{n}", allowed_values={"l_returnflag": ["A", "N", "R", f"X{n}"]}),
        check("date-min", f"shipped-{n}", columns=["l_shipdate"], min_value=str(first_day)),
        check("string-max-length", f"comment-{n}", column="l_comment", max_length=43 + n),
        check("regex-match", f"mode-{n}", column="l_shipmode", pattern=f"^[A-Z ]{{3,{7 + n}}}$"),
        check("column-less-than", f"late-{n}", column="l_receiptdate", limit=f"date_add(l_commitdate, {115 + n})"),
        check("sql", f"charges-{n}", condition=f"l_tax + l_discount < {0.2 + n / 1000:.3f} or l_linenumber = 1"),
        check("null", f"part-{n}", columns=["l_partkey"], where=f"l_suppkey > {n}"),
        check("metric", f"mean-{n}", metric=f"avg(l_linenumber + {n})", min_value=1),
    ]
