"""Give each column of text its working type.

The first rows suggest a type, and one cheap pass tries it on every row. Only a column that holds a
surprise is then measured in full, so the type never depends on where in the file a value stands.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Protocol

import polars as pl

from sparkdq.core.read_options import FIRST_YEAR
from sparkdq.io.text import booleans, numbers, plain, times
from sparkdq.io.text.measuring import Measurer, Measures, measure
from sparkdq.io.text.type_readings import Hints, Reading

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


def take_sample(frame: pl.LazyFrame, top: pl.LazyFrame | None = None) -> pl.DataFrame:
    """Each column's first values, looking further down for a column that starts empty. `top` starts as `frame` does."""
    head = (frame if top is None else top.select(frame.collect_schema().names())).head(SAMPLE_ROWS).collect()
    sparse = [column.name for column in head if head.height == SAMPLE_ROWS and column.count() < _FEW_VALUES]
    found = {name: pl.Series(name, dtype=pl.String) for name in sparse}
    for batch in frame.select(sparse).collect_batches() if sparse else ():
        for column in batch:
            if column.null_count() < len(column) and len(found[column.name]) < SAMPLE_ROWS:
                found[column.name] = found[column.name].append(column.drop_nulls()).head(SAMPLE_ROWS)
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
    decimal_mark: str | None = None,
    delimiters: frozenset[str] = frozenset(),
    first_year: int = FIRST_YEAR,
) -> dict[str, TypedColumn]:
    """The typed columns among `sample`'s. `proven` gives the types already known to read every row."""
    with_point = set(with_point)
    hints = {
        name: Hints(
            declared.get(name),
            date_format,
            "." if name in with_point else decimal_mark,
            name in with_point,
            delimiters=delimiters,
            first_year=first_year,
        )
        for name in sample.columns
    }
    free = [name for name, hint in hints.items() if not (hint.declared or date_format)]
    sure = {name: plain.READINGS[proven[name]] for name in free if proven.get(name) in plain.READINGS}
    readings = _plain_numbers(sample, [name for name in free if name not in sure], hints)
    families = dict.fromkeys(readings, _FAMILIES["numbers"])
    families |= _families(
        frame, sample, {name: hints[name] for name in hints if name not in sure and name not in readings}
    )
    unread = [name for name in families if name not in readings]
    marks = _decimal_marks(sample, [name for name in unread if families[name] is numbers])
    marks |= {"." for reading in readings.values() if reading.type == "double"}
    hints = {name: replace(hint, marks_nearby=marks) for name, hint in hints.items()}

    def choose(rows: pl.LazyFrame | pl.DataFrame, names: list[str]) -> dict[str, Reading]:
        found = measure(rows, _shared(_measures, {name: (families[name], hints[name]) for name in names}))
        return {name: reading for name in names if (reading := families[name].choose(found[name], hints[name]))}

    def try_out(readings: dict[str, Reading]) -> dict[str, Measures]:
        return measure(frame, _shared(_trial, {name: (reading,) for name, reading in readings.items()}))

    sure |= {name: readings.pop(name) for name in list(readings) if readings[name].type == proven.get(name)}
    readings |= choose(sample, unread)
    trials = try_out(readings)
    doubted = {name: None for name, trial in trials.items() if trial.get("surprise") or readings[name].question}
    with_strays = [name for name, trial in trials.items() if trial["read"] < trial["values"] and name not in doubted]
    strays = measure(
        frame, _shared(_strays, {name: (readings[name], families[name], hints[name]) for name in with_strays})
    )
    doubted |= {name: None for name, found in strays.items() if found["surprise"]}
    revised = choose(frame, list(doubted))
    trials |= try_out(revised)
    readings = {name: reading for name, reading in readings.items() if name not in doubted} | revised
    return {name: TypedColumn(reading, strays=False) for name, reading in sure.items()} | {
        name: TypedColumn(reading, strays=trials[name]["read"] < trials[name]["values"])
        for name, reading in readings.items()
        if name in declared or 2 * trials[name]["read"] > trials[name]["values"]
    }


def _shared(
    aggregates: Callable[..., Mapping[str, pl.Expr]], arguments: Mapping[str, tuple[object, ...]]
) -> dict[str, Measurer]:
    """A measurer for each column, which is the same one wherever the arguments are equal."""
    bind = cache(partial(partial, aggregates))
    return {name: bind(*each) for name, each in arguments.items()}


def _plain_numbers(sample: pl.DataFrame, names: Iterable[str], hints: Mapping[str, Hints]) -> dict[str, Reading]:
    """The columns that start with numbers as programs write them, which saves measuring these in every other way."""
    found = measure(sample, dict.fromkeys(names, numbers.plain_measures))
    return {name: reading for name in found if (reading := numbers.choose_plain(found[name], hints[name]))}


def _families(frame: pl.LazyFrame, sample: pl.DataFrame, hints: Mapping[str, Hints]) -> dict[str, _Family]:
    chosen = {name: _DECLARED.get(hint.declared, "numbers") for name, hint in hints.items() if hint.declared}
    for key, family in _FAMILIES.items():
        open_names = [name for name in hints if name not in chosen and sample[name].count()]
        shares = _shares(sample, open_names, family, hints)
        if sample.height == SAMPLE_ROWS:
            # The strays of a long column may crowd at its top.
            shares |= _shares(frame, [name for name in open_names if 0 < shares[name] <= 0.5], family, hints)
        chosen |= {name: key for name in open_names if shares[name] > 0.5}
    return {name: _FAMILIES[family] for name, family in chosen.items() if family}


def _shares(
    rows: pl.LazyFrame | pl.DataFrame, names: list[str], family: _Family, hints: Mapping[str, Hints]
) -> dict[str, float]:
    """How much of each column's values looks like the family's."""
    counts = measure(rows, _shared(_likeness, {name: (family, hints[name]) for name in names}))
    return {name: found["alike"] / max(found["all"], 1) for name, found in counts.items()}


def _decimal_marks(sample: pl.DataFrame, names: list[str]) -> frozenset[str]:
    """The marks that these columns show."""
    evidence = measure(sample, dict.fromkeys(names, numbers.mark_evidence)).values()
    return frozenset(max(".,", key=found.__getitem__) for found in evidence if found["."] != found[","])


def _likeness(family: _Family, hints: Hints, text: pl.Expr) -> dict[str, pl.Expr]:
    return {"alike": family.resembles(text, hints).sum(), "all": text.count()}


def _measures(family: _Family, hints: Hints, text: pl.Expr) -> dict[str, pl.Expr]:
    return family.measures(text, hints)


def _trial(reading: Reading, text: pl.Expr) -> dict[str, pl.Expr]:
    counts = {"values": text.count(), "read": reading.parse(text).count()}
    return counts | ({"surprise": reading.surprise(text).any()} if reading.surprise else {})


def _strays(reading: Reading, family: _Family, hints: Hints, text: pl.Expr) -> dict[str, pl.Expr]:
    """An `abc` is no surprise: no other choice would read it either."""
    return {"surprise": family.resembles(pl.when(reading.parse(text).is_null()).then(text), hints).any()}
