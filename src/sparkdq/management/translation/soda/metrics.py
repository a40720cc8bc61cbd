"""Checks of the form `metric(arguments) threshold`."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial

from sparkdq.exceptions import did_you_mean
from sparkdq.management.scalars import read_number
from sparkdq.management.translation.entries import Entry, check
from sparkdq.management.translation.model import UntranslatableError
from sparkdq.management.translation.soda import counts, queries
from sparkdq.management.translation.soda.check import Check, all_of, split_names
from sparkdq.management.translation.soda.thresholds import Range
from sparkdq.management.translation.soda.values import SETTINGS, Values

METRIC = re.compile(r'(?P<name>\w+)\s*(?:\((?P<arguments>(?:"[^"]*"|[^()"])*)\))?\s*(?P<threshold>.*)', re.DOTALL)
_PLAIN = ("min", "max", "avg", "sum", "stddev", "stddev_pop", "stddev_samp", "variance", "var_pop", "var_samp")
_AGGREGATES = {
    **{name: f"{name}({{}})" for name in _PLAIN},
    **{f"{name}_length": f"{name}(length({{}}))" for name in ("min", "max", "avg")},
}
_COUNTED = {"missing": counts.missing_rows, "invalid": counts.invalid_rows}
_DUPLICATES = {"duplicate_count": counts.duplicate_count, "duplicate_percent": counts.duplicate_percent}
_OF_BAD_ROWS = [f"{rows}_{unit}" for rows in _COUNTED for unit in ("count", "percent")]
_NAMES = ["row_count", "percentile", *_AGGREGATES, *_DUPLICATES, *_OF_BAD_ROWS]

Translate = Callable[[Range], list[Entry]]


def metric(own: Check) -> list[Entry]:
    if not (match := METRIC.fullmatch(own.line)):
        raise UntranslatableError("it is not a check of SodaCL")
    name, threshold = match["name"], match["threshold"]
    if (query := _defined(own, name, "query")) is not None:
        return own.at_each_level(threshold, partial(queries.first_value, queries.rewritten(own, query)))
    if (expression := _defined(own, name, "expression")) is not None:
        translate: Translate = partial(_measure, own.expression(expression))
        where = own.dataset_filter()
    else:
        translate, where = _built_in(own, name, split_names(match["arguments"] or "")), own.filters()
    return [entry.with_options(where=where) for entry in own.at_each_level(threshold, translate)]


def _defined(own: Check, name: str, kind: str) -> object:
    return own.options.pop(f"{name} {kind}", None) or own.options.pop(f"{name}_{kind}", None)


def _measure(sql: str, passing: Range) -> list[Entry]:
    # Soda does not judge a measure that is NULL.
    return [check("metric-check", metric=sql, **passing.keys(), nulls="pass")]


def _built_in(own: Check, name: str, arguments: list[str]) -> Translate:
    if name not in _NAMES:
        raise UntranslatableError(f'"{name}" is no metric of Soda, and has no expression.{did_you_mean(name, _NAMES)}')
    if name == "row_count" or (name in _DUPLICATES and arguments):
        for key in SETTINGS:  # They change nothing for these metrics.
            own.options.pop(key, None)
        return counts.row_count if name == "row_count" else partial(_DUPLICATES[name], list(map(own.column, arguments)))
    if len(arguments) != (2 if name == "percentile" else 1):
        raise UntranslatableError(f"{name} takes {'a column and a fraction' if name == 'percentile' else 'one column'}")
    values = Values(own, arguments[0])
    if name in _OF_BAD_ROWS:
        rows, _, unit = name.partition("_")
        return partial(counts.count_of if unit == "count" else counts.percent_of, _COUNTED[rows](values))
    if name == "percentile":
        translate: Translate = partial(_percentile, values, arguments[0], own.scan.variables.text(arguments[1]))
    else:
        translate = partial(_measure, _AGGREGATES[name].format(values.number))
    # Beside any setting for valid values, Soda measures the invalid ones too.
    where = all_of(test.sql for test in [*values.present(), *(values.valid() or values.not_invalid())])
    return lambda passing: [entry.with_options(where=where) for entry in translate(passing)]


def _percentile(values: Values, written: str, fraction: str, passing: Range) -> list[Entry]:
    """Soda's is one of the values. Our SQL has only the percentile that interpolates, so this takes a query."""
    if (number := read_number(fraction)) is None or not 0 <= number <= 1:
        raise UntranslatableError(f'the fraction "{fraction}" is not a number from 0 to 1')
    if values.number != values.sql or "$" in written:
        raise UntranslatableError("a percentile needs a plain column of numbers")
    measure = f"percentile_disc({number}) WITHIN GROUP (ORDER BY {written})"
    return [check("query-check", query=f"SELECT {measure} FROM data HAVING NOT ({passing.sql(measure)})")]
