"""Compare an optimised run with a plain one, on drawn suites and frames: counts, samples, written and lazy rows."""

import tempfile
from functools import partial
from pathlib import Path

import polars as pl

from sparkdq import CheckSet
from sparkdq.backends.polars.types import from_polars
from sparkdq.backends.sql.spark import type_sql
from tests.differential.compare_suites import same
from tests.differential.frames import ZONES, draw_frame
from tests.differential.on_databases import compare_checks_apart, held
from tests.differential.suites import ROUNDED_METRICS, draw_suite
from tests.support.databases import DatabaseEngine
from tests.support.engines import Engine
from tests.support.rewrites import thresholds_at_zero


def compare_rewrites(random, engine, names, rows, grouped=0.3, given=()):
    """Draw one frame, one zone and one check of each name. Gives a line for each disagreement."""
    zone, suite, writes_first = (
        random.choice(ZONES),
        [*draw_suite(random, names, grouped), *given],
        random.random() < 0.5,
    )
    frames = _partly_clean(random, draw_frame(random, rows), other := draw_frame(random, 25), suite, zone), other
    with tempfile.TemporaryDirectory() as folder, engine.active(), engine.in_zone(zone), thresholds_at_zero(engine):
        if not isinstance(engine, DatabaseEngine):
            data, other = (_as_parquet(engine, each, Path(folder, f"{n}.parquet")) for n, each in enumerate(frames))
            return _compare(engine, data, other, folder, writes_first, suite)
        data, other = (engine.load(engine.fit(each)) for each in frames)
        compare = partial(_compare, engine, data, other, folder, writes_first)
        return compare_checks_apart(engine, held(engine, frames[0], suite), data, {"other": other}, zone, compare)


def _compare(engine, data, other, folder, writes_first, suite):
    checks = CheckSet().add_checks_from_dicts(suite)
    results = (engine.validate(data, checks, references={"other": other}, optimize=each) for each in (False, True))
    plain, quick = (_outcome(result, engine, folder, writes_first) for result in results)
    return [
        f"{entry}  [{engine.time_zone}]  on {engine.label}, a plain run gives {one}, and an optimised one {two}"
        for entry, one, two in zip([*suite, "the rows"], plain, quick, strict=True)
        if not same(one, two, rough=isinstance(entry, dict) and entry.get("metric") in ROUNDED_METRICS)
    ]


def _partly_clean(random, frame, other, suite, zone):
    """Without the rows that fail a few checks, as most rewrites gain from checks that hold."""
    chosen = [
        each | {"severity": "critical"} for each in random.sample(suite, min(random.choice([0, 1, 3]), len(suite)))
    ]
    if not chosen:
        return frame
    passed = Engine().validate(frame, chosen, references={"other": other}, time_zone=zone, optimize=False).pass_df()
    return passed if passed.height else frame


def _as_parquet(engine, frame, path):
    """Bare Parquet in small row groups, which is what most rewrites need."""
    frame.write_parquet(path, row_group_size=16)
    if engine.name == "polars":
        return pl.scan_parquet(path)
    ddl = ", ".join(f"{name} {type_sql(from_polars(dtype))}" for name, dtype in frame.schema.items())
    return engine.session.read.schema(ddl).parquet(str(path), datetimeRebaseMode="CORRECTED")


def _outcome(result, engine, folder, writes_first):
    """Each check's figures and samples; and then the summary, and the rows' errors as written and from a lazy frame."""
    path = Path(folder, "failed.parquet")
    if not writes_first:
        result.summary()
    result.write(failed=path, overwrite=True)
    report = result.report(samples=2)
    written = pl.read_parquet(path / "*.parquet" if path.is_dir() else path, columns=["id", "_dq_errors"]).sort("id")
    lazy = sorted(engine.rows(result.df.select("id", "_dq_errors")), key=lambda row: row["id"])
    return [*report.to_dict()["checks"], (report.summary, written.to_dicts(), lazy)]
