"""For each row check, whether a row fails. `seen` holds the rows that the check sees."""

import re
import unicodedata
from fractions import Fraction

from tests.oracle import sql
from tests.oracle.data import ORDERABLE
from tests.oracle.formats import ACCEPTS
from tests.oracle.readings import is_readable
from tests.oracle.values import (
    differ_by_at_most,
    exact,
    has_null,
    instant,
    is_finite,
    is_nan,
    is_number,
    key,
    percentile,
    rank,
    shifted,
    values_at,
)


def _null_fails(check, default="pass"):
    return check.get("nulls", default) == "fail"


def _not_true(verdict, check):
    return _null_fails(check, "fail") if verdict is None else not verdict


def _values(check, row):
    return [value for path in check.get("columns") or [check["column"]] for value in values_at(row, path)]


def _each_value(is_bad):
    def fails(check, row, seen, run):
        return any(_null_fails(check) if value is None else is_bad(value, check, run) for value in _values(check, row))

    return fails


def _is_blank(value):
    return value is None or all(each in "\t\n\v\f\r" or unicodedata.category(each)[0] == "Z" for each in value)


def _matches(value, check, run):
    return bool(re.search(check["pattern"], value, re.ASCII | re.IGNORECASE * check["ignore_case"]))


def _too_small(value, check, run):
    least = rank(check["min_value"])
    return is_nan(value) or rank(value) < least or (rank(value) == least and not check["inclusive"])


def _in_future(value, check, run):
    return instant(value, run.zone) > shifted(run.now, check.get("grace", "0 seconds"), run.zone)


def _too_old(value, check, run):
    return instant(value, run.zone) < shifted(run.now, check["age"], run.zone, -1)


def _column_equal(check, row, seen, run):
    one, two = row[check["column"]], sql.OTHERS[check["column"]][check["other"]](row)
    if one is None or two is None:
        return _null_fails(check, "fail")
    return is_nan(one) or is_nan(two) or not differ_by_at_most(one, two, check.get("within", 0))


def _matches_of(check, row, run):
    if has_null(row, check["columns"]):
        return []
    wanted, names = key(row, check["columns"]), check.get("reference_columns", check["columns"])
    return [match for match in run.references[check["reference_dataset"]] if key(match, names) == wanted]


def _reference(check, row, seen, run):
    return _null_fails(check) if has_null(row, check["columns"]) else not _matches_of(check, row, run)


def _lookup(check, row, seen, run):
    holds = sql.MATCH_CONDITIONS[check["condition"]]
    return any(_not_true(holds(row, match), check) for match in _matches_of(check, row, run))


def _peers(row, seen, columns):
    """The rows that share the row's key, itself among them."""
    wanted = key(row, columns)
    return [other for other in seen if key(other, columns) == wanted]


def _in_order(rows, *columns):
    return sorted(rows, key=lambda row: key(row, [*columns, *ORDERABLE]))


def _unique(check, row, seen, run):
    if has_null(row, check["columns"]):
        return _null_fails(check)
    peers = _peers(row, seen, check["columns"])
    if "keep" not in check:
        return len(peers) > 1
    return row is not _in_order(peers, *check["order_by"])[0 if check["keep"] == "first" else -1]


def _functional_dependency(check, row, seen, run):
    if has_null(row, check["determinant"]):
        return _null_fails(check)
    return len({key(other, check["dependent"]) for other in _peers(row, seen, check["determinant"])}) > 1


def _among_values(is_bad, is_usable=lambda value: not is_nan(value)):
    """For a rule that judges a value among the others of its partition. One that is of no use fails by itself."""

    def fails(check, row, seen, run):
        name = check["column"]
        if row[name] is None or not is_usable(row[name]):
            return row[name] is not None or _null_fails(check)
        peers = _peers(row, seen, check.get("partition_by", []))
        return is_bad(check, row, [each for each in peers if each[name] is not None and is_usable(each[name])], run)

    return fails


def _value_before(row, ordered, name):
    place = [each["id"] for each in ordered].index(row["id"])
    return ordered[place - 1][name] if place else None


def _out_of_order(check, row, peers, run):
    name = check["column"]
    by_value = sorted(_in_order(peers), key=lambda each: each[name], reverse=check["direction"] == "decreasing")
    before = _value_before(row, sorted(by_value, key=lambda each: key(each, check["order_by"])), name)
    if before is None:
        return False
    low, high = (before, row[name]) if check["direction"] == "increasing" else (row[name], before)
    return low >= high if check["strict"] else low > high


def _on_its_scale(value, run):
    return value if is_number(value) else instant(value, run.zone)


def _after_gap(check, row, peers, run):
    name = check["column"]
    in_order = sorted(_in_order(peers), key=lambda each: _on_its_scale(each[name], run))
    value, before = row[name], _value_before(row, in_order, name)
    if before is None:
        return False
    if is_number(value):
        return not differ_by_at_most(value, before, check["step"])
    before, value, step = instant(before, run.zone), instant(value, run.zone), check["step"]
    is_month_back = "month" in step and shifted(value, step, run.zone, -1) <= before
    return value > shifted(before, step, run.zone) and not is_month_back


def _beyond_fence(check, row, peers, run):
    value, numbers = exact(row[check["column"]]), [exact(each[check["column"]]) for each in peers]
    method = check["method"]
    threshold = exact(check.get("threshold", {"iqr": 1.5, "zscore": 3, "mad": 3.5}[method]))
    if method == "iqr":
        low, high = percentile(numbers, Fraction(1, 4)), percentile(numbers, Fraction(3, 4))
        return not low - threshold * (high - low) <= value <= high + threshold * (high - low)
    if method == "zscore":
        mean = sum(numbers) / len(numbers)
        return (value - mean) ** 2 * (len(numbers) - 1) > threshold**2 * sum((each - mean) ** 2 for each in numbers)
    median = percentile(numbers, Fraction(1, 2))
    deviation = percentile([abs(each - median) for each in numbers], Fraction(1, 2))
    return Fraction("0.6745") * abs(value - median) > threshold * deviation


def _no_overlap(check, row, seen, run):
    start, end = check["start"], check["end"]
    if row[start] is None:
        return _null_fails(check)
    # NULL ranks last, which is just where an open end lies.
    return rank(row[end]) < rank(row[start]) or any(
        max(rank(row[start]), rank(other[start])) < min(rank(row[end]), rank(other[end]))
        for other in _peers(row, seen, check.get("partition_by", []))
        if other is not row
    )


FAILS = {
    "sql": lambda check, row, *_: _not_true(sql.CONDITIONS[check["condition"]](row), check),
    "null": lambda check, row, *_: any(value is None for value in _values(check, row)),
    "not-blank": lambda check, row, *_: any(map(_is_blank, _values(check, row))),
    "at-least-one-not-null": lambda check, row, *_: all(row[name] is None for name in check["columns"]),
    "type": _each_value(lambda value, check, _: not is_readable(value, check["type"])),
    "format": _each_value(lambda value, check, _: not ACCEPTS[check["format"]](value)),
    "finite": _each_value(lambda value, *_: not is_finite(value)),
    "regex-not-match": _each_value(_matches),
    "numeric-min": _each_value(_too_small),
    "not-in-future": _each_value(_in_future),
    "max-age": _each_value(_too_old),
    "column-equal": _column_equal,
    "reference": _reference,
    "lookup": _lookup,
    "unique": _unique,
    "functional-dependency": _functional_dependency,
    "monotonic": _among_values(_out_of_order),
    "no-gaps": _among_values(_after_gap),
    "outlier": _among_values(_beyond_fence, is_finite),
    "no-overlap": _no_overlap,
}
