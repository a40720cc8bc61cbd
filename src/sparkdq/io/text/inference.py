"""Give each column of text its working type.

The first rows suggest a type, and one cheap pass tries it on every row. Only a column that holds a
surprise is then measured in full, so the type never depends on where in the file a value stands.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Protocol

import polars as pl

from sparkdq.io.text import booleans, numbers, plain, times
from sparkdq.io.text.reading import Hints, Measures, Reading

SAMPLE_ROWS = 1000
_FEW_VALUES = 20


class _Family(Protocol):
    def resembles(self, text: pl.Expr, hints: Hints) -> pl.Expr: ...
    def measures(self, text: pl.Expr, hints: Hints) -> dict[str, pl.Expr]: ...
    def choose(self, found: Measures, hints: Hints) -> Reading | None: ...


# Times come first, since `date-format` may claim digits such as 20240131.
_FAMILIES: dict[str, _Family] = {"times": times, "numbers": numbers, "booleans": booleans}
_DECLARED = {
    "string": None,
    "boolean": "booleans",
    **dict.fromkeys(("date", "timestamp", "timestamp_ntz"), "times"),
}


@dataclass(frozen=True)
class TypedColumn:
    """A column that is not text."""

    reading: Reading
    strays: bool


def measure(frame: pl.LazyFrame, wanted: Mapping[str, Mapping[str, pl.Expr]]) -> dict[str, Measures]:
    """Compute each column's named aggregates, all in one pass."""
    flat = [expr.alias(f"{column} {key}") for column, exprs in wanted.items() for key, expr in exprs.items()]
    row = frame.select(flat).collect(engine="streaming").row(0, named=True) if flat else {}
    return {column: {key: row[f"{column} {key}"] for key in exprs} for column, exprs in wanted.items()}


def take_sample(frame: pl.LazyFrame, top: pl.LazyFrame | None = None) -> pl.DataFrame:
    """Each column's first values, looking further down for a column that starts empty. `top` starts as `frame` does."""
    head = (frame if top is None else top.select(frame.collect_schema().names())).head(SAMPLE_ROWS).collect()
    sparse = [column.name for column in head if head.height == SAMPLE_ROWS and column.count() < _FEW_VALUES]
    found = {name: pl.Series(name, dtype=pl.String) for name in sparse}
    for batch in frame.select(sparse).collect_batches() if sparse else ():
        found = {name: values.append(batch[name].drop_nulls()).head(SAMPLE_ROWS) for name, values in found.items()}
        if all(len(values) >= _FEW_VALUES for values in found.values()):
            break
    return head.with_columns(values.extend_constant(None, SAMPLE_ROWS - len(values)) for values in found.values())


def infer_types(
    frame: pl.LazyFrame,
    sample: pl.DataFrame,
    declared: Mapping[str, str],
    date_format: str | None,
    proven: Mapping[str, str],
    with_point: Collection[str] = (),
) -> dict[str, TypedColumn]:
    """The typed columns among `sample`'s. `proven` gives the types already known to read every row."""
    sure = {
        name: TypedColumn(plain.READINGS[type], strays=False)
        for name, type in proven.items()
        if name in sample.columns and type in plain.READINGS and name not in declared and not date_format
    }
    sample = sample.drop(sure)
    hints = {name: Hints(declared.get(name), date_format, None) for name in sample.columns}
    families = _families(frame, sample, hints)
    marks = _decimal_marks(sample, [name for name, family in families.items() if family is numbers])
    # A column that shows no mark of its own takes the one that the others agree on.
    mark = next(iter(marks.values())) if len(set(marks.values())) == 1 else None
    hints = {name: replace(hint, decimal_mark="." if name in with_point else mark) for name, hint in hints.items()}
    sure |= {
        name: TypedColumn(plain.DOUBLE, strays=False)
        for name in marks
        if proven.get(name) == "double" and name not in declared
    }

    def choose(rows: pl.LazyFrame, names: list[str]) -> dict[str, Reading]:
        found = measure(rows, {name: families[name].measures(pl.col(name), hints[name]) for name in names})
        return {name: reading for name in names if (reading := families[name].choose(found[name], hints[name]))}

    def try_out(readings: dict[str, Reading]) -> dict[str, Measures]:
        parsed = frame.with_columns(readings[name].parse(pl.col(name)).alias(f"{name} typed") for name in readings)
        return measure(parsed, {name: _trial(name, readings[name], families[name], hints[name]) for name in readings})

    readings = choose(sample.lazy(), [name for name in families if name not in sure])
    sure |= {
        name: TypedColumn(readings.pop(name), strays=False)
        for name in list(readings)
        if readings[name].type == proven.get(name) in ("bigint", "double") and not readings[name].question
    }
    trials = try_out(readings)
    doubted = [name for name, trial in trials.items() if trial["surprise"] or readings[name].question]
    revised = choose(frame, doubted)
    trials |= try_out(revised)
    readings = {name: reading for name, reading in readings.items() if name not in doubted} | revised
    return sure | {
        name: TypedColumn(reading, strays=trials[name]["read"] < trials[name]["values"])
        for name, reading in readings.items()
        if name in declared or 2 * trials[name]["read"] > trials[name]["values"]
    }


def _families(frame: pl.LazyFrame, sample: pl.DataFrame, hints: Mapping[str, Hints]) -> dict[str, _Family]:
    chosen = {name: _DECLARED.get(hint.declared, "numbers") for name, hint in hints.items() if hint.declared}
    for key, family in _FAMILIES.items():
        open_names = [name for name in hints if name not in chosen]
        shares = _shares(sample.lazy(), open_names, family, hints)
        if sample.height == SAMPLE_ROWS:
            # The strays of a long column may crowd at its top.
            shares |= _shares(frame, [name for name in open_names if 0 < shares[name] <= 0.5], family, hints)
        chosen |= {name: key for name in open_names if shares[name] > 0.5}
    return {name: _FAMILIES[family] for name, family in chosen.items() if family}


def _shares(rows: pl.LazyFrame, names: list[str], family: _Family, hints: Mapping[str, Hints]) -> dict[str, float]:
    """How much of each column's values looks like the family's."""
    counts = {
        name: {"alike": family.resembles(pl.col(name), hints[name]).sum(), "all": pl.col(name).count()}
        for name in names
    }
    return {name: found["alike"] / max(found["all"], 1) for name, found in measure(rows, counts).items()}


def _decimal_marks(sample: pl.DataFrame, names: list[str]) -> dict[str, str]:
    """The mark of each column that shows one."""
    evidence = measure(sample.lazy(), {name: numbers.mark_evidence(pl.col(name)) for name in names})
    return {name: max(".,", key=found.__getitem__) for name, found in evidence.items() if found["."] != found[","]}


def _trial(name: str, reading: Reading, family: _Family, hints: Hints) -> dict[str, pl.Expr]:
    text, value = pl.col(name), pl.col(f"{name} typed")
    # An `abc` is no surprise: no other choice would read it either.
    surprise = family.resembles(pl.when(value.is_null()).then(text), hints)
    if reading.surprise:
        surprise |= reading.surprise(text)
    return {"values": text.count(), "read": value.count(), "surprise": surprise.any()}
