"""Tables whose failures have a planted cause, or none. DuckDB judges what is found.

python -m tests.causes.trials --trials 200 --rows 100000
"""

import datetime as dt
import random
import tempfile
from argparse import ArgumentParser
from collections import Counter
from pathlib import Path

import duckdb
import polars as pl

import sparkdq

KINDS = ("value", "pair", "null", "time", "file")
START, SPAN = dt.datetime(2024, 3, 1), 30 * 86400
SUITE = [{"check": "null-check", "check-id": "amount", "columns": ["amount"]}]


def table(chance, rows):
    """Ids rise with time. Half the tables are in that order, so that their files are ranges of both."""

    def draw():
        return pl.int_range(pl.len()).hash(chance.getrandbits(32)) / 2.0**64

    def category(prefix, values):
        return prefix + (draw() ** chance.uniform(1, 2) * values).cast(pl.Int32).cast(pl.String)

    frame = pl.select(id=pl.int_range(rows)).with_columns(
        loaded_at=pl.lit(START) + pl.duration(seconds=((pl.col("id") + draw()) * SPAN / rows).cast(pl.Int64)),
        source=category("s", chance.randint(3, 8)),
        version=category("5.", chance.randint(4, 15)),
        country=category("c", 60),
        shop=(draw() * 30).cast(pl.Int32),
        coupon=pl.when(draw() > chance.uniform(0.02, 0.25)).then(category("k", 500)),
        weight=draw() * 100,
        token=draw().cast(pl.String),
    )
    frame = frame.sort(draw()) if chance.random() < 0.5 else frame
    return frame.with_columns(file=pl.int_range(rows) * chance.randint(4, 12) // rows), draw


def planted(chance, frame, kind):
    """The segment, and the names that its SQL must hold."""

    def some_value(name):
        return pl.col(name) == frame[name][chance.randrange(frame.height)]

    if kind == "value":
        name = chance.choice(["source", "version", "country", "shop"])
        return some_value(name), {name}
    if kind == "pair":
        return some_value("source") & some_value("version"), {"source", "version"}
    if kind == "time":
        start = START + dt.timedelta(seconds=chance.uniform(0.05, 0.95) * SPAN)
        end = start + dt.timedelta(seconds=chance.uniform(0.01, 0.2) * SPAN)
        return pl.col("loaded_at").is_between(start, end), {"loaded_at"}
    return (pl.col("coupon").is_null(), {"coupon"}) if kind == "null" else (some_value("file"), {"_dq_source"})


def trial(seed, kind, rows, folder):
    """Whether the first cause is the planted one. With no `kind`, whether nothing is named."""
    chance = random.Random(seed)
    frame, draw = table(chance, rows)
    inside, names = planted(chance, frame, kind or "value")
    share = frame.select(inside.mean()).item()
    if kind:
        # At least 40 failures in the segment, and up to 30% of all the failures outside it.
        rate = max(10 ** chance.uniform(-1.7, 0), min(40 / (share * rows), 1))
        noise = chance.uniform(0.02, 0.3)
        fails = draw() < pl.when(inside).then(rate).otherwise(rate * share * noise / (1 - noise) / (1 - share))
    else:
        fails = draw() < 10 ** chance.uniform(-3.7, -0.3)
    # The decoy has 80% to 90% of the segment, and other rows in place of the rest.
    overlap = chance.uniform(0.8, 0.9)
    in_decoy = draw() < pl.when(inside).then(overlap).otherwise(share * (1 - overlap) / (1 - share))
    frame = frame.with_columns(
        decoy=pl.when(in_decoy).then(pl.lit("a")).otherwise(pl.lit("b")), amount=pl.when(~fails).then(1), inside=inside
    )
    for (file,), part in frame.partition_by("file", as_dict=True).items():
        part.drop("file", "inside").write_parquet(folder / f"part-{file}.parquet")
    (check,) = sparkdq.validate(folder, SUITE).report(samples=1).checks
    if not check.causes or not kind:
        return not check.causes and not kind
    first = check.causes[0]
    frame = frame.with_columns(_dq_source=pl.format("/part-{}.parquet", "file"))
    where = first.where.replace("endswith(", "suffix(")
    ((found, failed, both, either),) = duckdb.execute(
        f"SELECT count_if({where}), count_if({where} AND amount IS NULL), count_if({where} AND inside),"
        f" count_if({where} OR inside) FROM frame"
    ).fetchall()
    assert (found, failed) == (first.rows, first.failed_rows)
    return {name for name in frame.columns if f" {name} " in f" {first.where} " or f"({name}," in where} == names and (
        both >= 0.9 * either
    )


def successes(kinds, trials, rows, first_seed=0):
    found = Counter()
    for seed in range(first_seed, first_seed + trials):
        with tempfile.TemporaryDirectory() as folder:
            kind = kinds[seed % len(kinds)]
            found[kind] += trial(seed, kind, rows, Path(folder))
    return found


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=200)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--first-seed", type=int, default=0)
    options = vars(parser.parse_args())
    right = successes(KINDS, **options)
    print(f"The planted cause came first in {right.total()} of {options['trials']} trials: {dict(right)}")
    print(f"A cause of random failures was named in {options['trials'] - successes([None], **options).total()}")
