"""Whatever happens to a table and to its suite, an incremental run's report is that of a full run.

SPARKDQ_INCREMENTAL_SEEDS=15 is the long mode.
"""

import datetime as dt
import json
import os
from functools import partial
from random import Random

import polars as pl
import pytest

import sparkdq
from sparkdq.incremental import files, groupings
from tests.incremental.tables import START, DeltaFolder, IcebergTable, ParquetFolder, draw_checks, draw_rows
from tests.support.iceberg import catalog  # noqa: F401

SEEDS = int(os.environ.get("SPARKDQ_INCREMENTAL_SEEDS", "0"))


def figures(report):
    """As text, in which a NaN equals itself."""
    found = report.to_dict()
    found["source"] = {key: value for key, value in found["source"].items() if not key.startswith("files")}
    for check in found["checks"]:
        check.pop("trend", None), check.pop("failing_since", None)
    return json.dumps(found, indent=1, default=str)


def grow_and_compare(kind, folder, seed, steps, width=9, spark=None):
    random = Random(seed)
    table, customers = kind(folder / "orders", random), folder / "customers.parquet"
    pl.DataFrame({"customer": range(7)}).write_parquet(customers)
    checks = dict(random.sample(sorted(draw_checks(random).items()), width))
    for day in range(3):
        table.append(draw_rows(random, day))
    for step in range(3, 3 + steps):
        suite = {"name": "orders", "checks": list(checks.values())}
        options = {"references": {"customers": customers}, "now": START + dt.timedelta(days=step - 1), "spark": spark}
        merged = sparkdq.validate(table.address, suite, history=folder / "history", incremental=True, **options)
        full = sparkdq.validate(table.address, suite, **options)
        assert figures(merged.report(0)) == figures(full.report(0)), f"seed {seed}, step {step}"

        for change in random.choices(["append", "late", "rewrite", "delete", "compact", "suite", "other"], k=2):
            if change in ("append", "late"):
                table.append(draw_rows(random, step if change == "append" else random.randrange(step)))
            elif change == "suite":
                checks.pop(random.choice(sorted(checks)))
                checks.update(random.sample(sorted(draw_checks(random).items()), 2))
            elif change == "other" and random.random() < 0.5:
                pl.DataFrame({"customer": random.sample(range(8), 6)}).write_parquet(customers)
            elif change == "other":
                table.append(draw_rows(random, step).with_columns(note=pl.lit("new")))
            else:
                getattr(table, change)()


@pytest.mark.parametrize("seed", range(SEEDS or 4))
def test_parquet(tmp_path, monkeypatch, seed):
    # With these limits, groups are stored by file, merged in one batch, or too many to store.
    monkeypatch.setattr(groupings, "MOST_BY_FILE", [10_000, 12][seed % 2])
    monkeypatch.setitem(groupings.MOST_GROUPS, "polars", [10_000, 10_000, 10][seed % 3])
    monkeypatch.setattr(files, "_MOST_SCANS", 3)
    grow_and_compare(ParquetFolder, tmp_path, seed, steps=10)


@pytest.mark.parametrize("seed", range(SEEDS or 2))
def test_delta(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(files, "_MOST_SCANS", 2)
    monkeypatch.setattr(files, "_MOST_NUMBERED", [2**31, 30][seed % 2])
    grow_and_compare(DeltaFolder, tmp_path, 100 + seed, steps=8)


@pytest.mark.parametrize("seed", range(SEEDS or 1))
def test_iceberg(tmp_path, monkeypatch, catalog, seed):  # noqa: F811
    monkeypatch.setattr(files, "_MOST_SCANS", 2)
    grow_and_compare(partial(IcebergTable, catalog), tmp_path, 200 + seed, steps=8)


@pytest.mark.parametrize("seed", range(SEEDS // 10 or 1))
def test_parquet_on_spark(tmp_path, spark, seed):
    grow_and_compare(
        ParquetFolder, tmp_path, 300 + seed, steps=6 if SEEDS else 3, width=12 if SEEDS else 4, spark=spark
    )
