"""Suggest from the earlier half of each table in a folder, and run on the later half, as it is and damaged.

python -m benchmarks.suggestions FOLDER...

A folder holds one data set, with a CSV or Parquet file for each table. Each table has the others as references.
"""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import polars as pl

import sparkdq

KEY = re.compile(r"(?i:(^|_)id)$|[a-z](Id|ID)$")
ROWS_FOR_EACH_CODE = 10


def load(path: Path) -> pl.DataFrame:
    """The table in the order of its first time that no row lacks, or else as it is stored."""
    if path.suffix == ".parquet":
        frame = pl.read_parquet(path)
    else:
        frame = pl.read_csv(path, null_values=["", "NA"], try_parse_dates=True, infer_schema_length=None)
    times = [each.name for each in frame if each.dtype.is_temporal() and not each.has_nulls()]
    return frame.sort(times[0], maintain_order=True) if times else frame


def damaged(frame: pl.DataFrame) -> Iterator[tuple[str, pl.DataFrame]]:
    """Each kind of damage, done to each column that it suits, one at a time."""

    def some(name: str, value: pl.Expr, every: int = 50) -> pl.DataFrame:
        chosen = (pl.col(name).is_not_null().cum_sum() % every == 1) & pl.col(name).is_not_null()
        return frame.with_columns(pl.when(chosen).then(value).otherwise(pl.col(name)).alias(name))

    yield "duplicates", pl.concat([frame, frame.gather_every(100)])
    yield "lost rows", frame.gather_every(5)
    yield "added column", frame.with_columns(added=1)
    quantities = [each.name for each in frame if each.dtype.is_numeric() and not KEY.search(each.name)]
    for one, two in pairwise(quantities):
        yield "swapped columns", frame.with_columns(pl.col(one).alias(two), pl.col(two).alias(one))
    for series in frame:
        name, column = series.name, pl.col(series.name)
        yield "NULL burst", some(name, pl.lit(None), every=4)
        if name in quantities:
            yield "unit change", frame.with_columns(column * 1.609)
            yield "flipped sign", some(name, -column)
            yield "placeholder", some(name, pl.lit(99_999))
        elif series.dtype.is_numeric():
            yield "id of -1", some(name, pl.lit(-1))
        elif series.dtype.is_temporal():
            yield "zeroed time", some(name, pl.lit(0).cast(series.dtype))
        elif series.dtype == pl.String:
            is_code = KEY.search(name) or series.n_unique() * ROWS_FOR_EACH_CODE <= series.count()
            yield "truncated code" if is_code else "truncated free text", frame.with_columns(column.str.head(2))
            yield "blanked text", some(name, pl.lit(""))
            if is_code:
                lower = column.str.to_lowercase()
                yield "new code", some(name, pl.lit("ZZZ"))
                yield (
                    "changed case",
                    some(name, pl.when(column == lower).then(column.str.to_uppercase()).otherwise(lower)),
                )


def failing(frame: pl.DataFrame, suite: sparkdq.CheckSet, references: dict[str, pl.DataFrame]) -> set[str]:
    """The checks that fail, warnings included."""
    report = sparkdq.validate(frame, suite, references=references).report(samples=0)
    return {each.check_id for each in report.checks if each.status not in ("passed", "tolerated")}


def evaluate(folder: Path) -> None:
    tables = {path.stem: load(path) for path in sorted(folder.iterdir()) if path.suffix in (".csv", ".parquet")}
    totals, done, caught = Counter[str](), Counter[str](), Counter[str]()
    for name, frame in tables.items():
        if frame.height < 2:
            continue
        early, late = frame[: frame.height // 2], frame[frame.height // 2 :]
        others = {other: each for other, each in tables.items() if other != name}
        suite = sparkdq.suggest(early, references=others)
        used = {other: each for other, each in others.items() if other in str(suite)}
        alarms, lines, checks = failing(late, suite, used), len(str(suite).splitlines()), len(suite.get_all())
        print(f"  {name}: {lines} lines, {frame.width} columns, {checks} checks. Failing later: {sorted(alarms)}")
        totals.update(tables=1, short=lines <= 2 * frame.width, lines=lines, columns=frame.width)
        totals.update(checks=checks, held=checks - len(alarms))
        for kind, harmed in damaged(late):
            if not harmed.equals(late):
                done[kind] += 1
                caught[kind] += bool(failing(harmed, suite, used) - alarms)
    print(f"{folder.name}: {dict(totals)}, damage caught: {caught.total()} of {done.total()}")
    for kind in sorted(done):
        print(f"  {kind}: {caught[kind]} of {done[kind]}")


if __name__ == "__main__":
    for each in sys.argv[1:]:
        evaluate(Path(each))
