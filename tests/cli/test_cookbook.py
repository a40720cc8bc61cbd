"""Runs each recipe of the cookbook, and holds it to the findings that the page states."""

import shutil

import pytest

from sparkdq import CheckSet
from tests.project.pages import ROOT, blocks_of

pytestmark = pytest.mark.costly

BLOCKS = list(blocks_of(ROOT / "docs/cookbook.md"))
FLIGHTS = "examples/flights/flights.csv"
# For each check, the number of flights that fail it.
ON_FLIGHTS = {
    "conditions.yml": {"timed": 7, "plausible-speed": 1},
    "references.yml": {"dest-known": 78},
    "lookup.yml": {"plane-age": 17},
    "groups.yml": {"departed": 532, "punctual": 727},
    "daily.yml": {"all-airports": 8},
    "outliers.yml": {"usual-time": 12},
}
# The data, and each failing row's errors.
ON_OWN_DATA = {
    "duplicates.yml": ("accounts.csv", {1: ["newest"]}),
    "dependency.yml": ("addresses.csv", {1: ["one-city"], 2: ["one-city"]}),
    "sequences.yml": ("readings.csv", {3: ["hourly"], 5: ["counts-up"]}),
    "overlaps.yml": ("bookings.csv", {2: ["one-guest"], 3: ["one-guest"]}),
    "typed.yml": ("signups.csv", {2: ["named"], 3: ["reachable", "real-date"]}),
    "arrays.yml": ("orders.parquet", {2: ["priced"], 3: ["has-items"]}),
    "migration.yml": ("copy.csv", {1: ["same-rows", "same-total"], 2: ["same-rows", "same-total"]}),
}


@pytest.fixture(autouse=True)
def _files_shown(folder):
    shutil.copytree(ROOT / "examples", folder / "examples")
    for block in BLOCKS:
        if block.file:
            (folder / block.file).write_text(block.text, encoding="utf-8")
        elif block.is_program:
            exec(block.text, {})


def metrics(engine, data, suite):
    return [result.metrics for result in engine.open(data, suite).aggregate_results]


def test_every_recipe_is_run():
    assert {block.file for block in BLOCKS if block.language == "yaml"} == {*ON_FLIGHTS, *ON_OWN_DATA}


@pytest.mark.parametrize("suite", ON_FLIGHTS)
def test_a_recipe_finds_the_stated_flights(engine, suite):
    report = engine.open(FLIGHTS, suite).report(samples=0)
    assert {check.check_id: check.failed_rows for check in report.checks} == ON_FLIGHTS[suite]


@pytest.mark.parametrize("suite", ON_OWN_DATA)
def test_a_recipe_fails_the_stated_rows(engine, suite):
    data, expected = ON_OWN_DATA[suite]
    rows = engine.rows(engine.open(data, suite).fail_df())
    assert {int(row["id"]): [error["check-id"] for error in row["_dq_errors"]] for row in rows} == expected


def test_the_failing_groups_are_the_stated_ones(engine):
    months, airlines = metrics(engine, FLIGHTS, "groups.yml")
    assert [failure["group"]["month"] for failure in months["first_failed_groups"]] == [2, 6]
    assert airlines["failed_groups"] == 4


def test_the_variable_chooses_the_day(engine):
    assert metrics(engine, FLIGHTS, "daily.yml") == [{"missing_values": ["LGA"]}]
    next_day = CheckSet.from_file("daily.yml", {"day": "2013-01-07"})
    assert metrics(engine, FLIGHTS, next_day) == [{"missing_values": []}]


def test_the_copy_differs_as_stated(engine):
    rows, totals = metrics(engine, "copy.csv", "migration.yml")
    assert rows == {"missing": 1, "extra": 0, "changed": 1}
    assert [float(totals["value"]), float(totals["reference_value"])] == pytest.approx([35.05, 43.50])
