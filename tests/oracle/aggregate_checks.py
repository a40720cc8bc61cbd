"""For each aggregate check, its verdict on some rows, and the metrics that it measures on them."""

import datetime as dt
from fractions import Fraction
from itertools import zip_longest

from tests.oracle import sql
from tests.oracle.values import (
    differ_by_at_most,
    exact,
    grouped,
    has_null,
    instant,
    is_finite,
    is_nan,
    is_number,
    key,
    rank,
    shifted,
    values_at,
)

_METRICS = sql.METRICS | sql.SUMMED_DOUBLES


def _metric(check, rows, reference, run):
    value = _METRICS[check["metric"]](rows)
    if value is None or is_nan(value):
        return value is None and check.get("nulls") == "pass", {"value": value}
    low, number, high = rank(check["min_value"]), rank(value), rank(check["max_value"])
    is_within = low <= number <= high if check.get("inclusive", True) else low < number < high
    return is_within != check.get("outside", False), {"value": value}


def _agree(one, two, within):
    if one is None or two is None:
        return one is two
    if isinstance(within, str):
        within = abs(exact(two)) * Fraction(within.removesuffix("%")) / 100 if is_finite(two) else 0
    return differ_by_at_most(one, two, within if is_number(one) else 0)


def _metric_match(check, rows, reference, run):
    has_ours, has_theirs = (bool(side) or "group_by" not in check for side in (rows, reference))
    ours = _METRICS[check["metric"]](rows) if has_ours else None
    theirs = _METRICS[check.get("reference_metric", check["metric"])](reference) if has_theirs else None
    passed = has_ours and has_theirs and _agree(ours, theirs, check.get("within", 0))
    return passed, {"value": ours, "reference_value": theirs}


def _values_present(check, rows, reference, run):
    present = {rank(value) for row in rows for value in values_at(row, check["column"])}
    missing = [value for value in check["values"] if rank(value) not in present]
    return not missing, {"missing_values": missing}


def _reconcile(check, rows, reference, run):
    names, counts = check["columns"], {"missing": 0, "extra": 0, "changed": 0}
    sides = grouped(rows, check["key"]), grouped(reference, check["key"])
    for each in sides[0] | sides[1]:
        for ours, theirs in zip_longest(*(sorted(side.get(each, []), key=lambda r: key(r, names)) for side in sides)):
            if ours is None or theirs is None:
                counts["missing" if ours is None else "extra"] += 1
            elif not all(_agree(ours[name], theirs[name], check.get("within", 0)) for name in names):
                counts["changed"] += 1
    return not any(counts.values()), counts


def _row_count(check, rows, reference, run):
    least = check.get("min_count", check.get("expected_count", 0))
    most = check.get("max_count", check.get("expected_count", len(rows)))
    return least <= len(rows) <= most, {"actual_row_count": len(rows)}


def _complete(check, rows, reference, run):
    counts = {name: sum(row[name] is None for row in rows) for name in check["columns"]}
    return not any(counts.values()), {"null_counts": counts, "failed_columns": [n for n in counts if counts[n]]}


def _ratio(name, part, whole, empty):
    def assess(check, rows, reference, run):
        values = [rank(row[check["column"]]) for row in rows if row[check["column"]] is not None]
        counts = {"rows": len(rows), "values": len(values), "distinct": len(set(values))}
        ratio = Fraction(counts[part], counts[whole]) if counts[whole] else empty
        return ratio >= exact(check["min_ratio"]), {name: ratio}

    return assess


def _unique_rows(check, rows, reference, run):
    names = check["subset_columns"]
    counted = [row for row in rows if check.get("nulls", "fail") == "fail" or not has_null(row, names)]
    repeated = sum(len(group) > 1 for group in grouped(counted, names).values())
    return not repeated, {"duplicate_row_groups": repeated}


def _freshness(check, rows, reference, run):
    oldest = shifted(run.now, f"{check['interval']} {check['period']}", run.zone, -1)
    times = [time for row in rows if (time := row[check["column"]]) is not None]
    if check.get("whole_days"):
        times = [time + dt.timedelta(days=1) if type(time) is dt.date else time for time in times]
    return any(instant(time, run.zone) >= oldest for time in times), {}


def _foreign_key(check, rows, reference, run):
    known = [rank(row[check["reference_column"]]) for row in run.references[check["reference_dataset"]]]
    values = [row[check["column"]] for row in rows]
    missing = sum(check.get("nulls", "fail") == "fail" if each is None else rank(each) not in known for each in values)
    return not missing, {"missing_foreign_keys": missing, "total_rows": len(rows)}


ASSESS = {
    "metric": _metric,
    "metric-match": _metric_match,
    "values-present": _values_present,
    "reconcile": _reconcile,
    **dict.fromkeys(["row-count-min", "row-count-max", "row-count-exact", "row-count-between"], _row_count),
    "columns-are-complete": _complete,
    "completeness-ratio": _ratio("actual_ratio", "values", "rows", empty=1),
    "distinct-ratio": _ratio("distinct_ratio", "distinct", "values", empty=0),
    "unique-ratio": _ratio("actual_ratio", "distinct", "rows", empty=0),
    "unique-rows": _unique_rows,
    "freshness": _freshness,
    "foreign-key": _foreign_key,
}
