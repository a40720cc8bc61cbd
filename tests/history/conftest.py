import datetime as dt

import polars as pl
import pytest

import sparkdq

MONDAY = dt.datetime(2024, 1, 1, 6, tzinfo=dt.UTC)


@pytest.fixture
def run(tmp_path):
    """Runs checks on a day, counted from a Monday, and gives the report. A number stands for so many rows."""

    def run(day, data, *checks, history=tmp_path / "history", validate=sparkdq.validate, suite=(), **options):
        data = pl.DataFrame({"id": range(data)}) if isinstance(data, int) else data
        entries = [{"check": "anomaly-check", "check-id": f"c{n}"} | each for n, each in enumerate(checks or [{}])]
        suite = {"name": "orders", "checks": entries} | dict(suite)
        return validate(data, suite, history=history, now=MONDAY + dt.timedelta(days=day), **options).report()

    return run
