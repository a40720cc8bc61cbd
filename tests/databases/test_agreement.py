"""A database gives the stated answers, and the same as Polars. `--database URL` points these tests at any other."""

from pathlib import Path
from random import Random

import polars as pl
import pytest

import sparkdq
from tests.differential import evaluation
from tests.differential.compare_expressions import compare_expressions
from tests.differential.compare_rewrites import compare_rewrites
from tests.differential.compare_suites import compare_suites
from tests.differential.expressions import FORMS
from tests.differential.on_databases import (
    TALLIES,
    Tally,
    compare_apart,
    embedded_parts_of_checks,
    embedded_parts_of_sql,
    queries_run_again,
)
from tests.differential.suites import DRAWS
from tests.differential.test_rewrites import OF_KEYS, OF_VALUES
from tests.engine import test_verdicts as verdicts
from tests.engine.test_passes import lineitem
from tests.oracle import draws as oracle
from tests.oracle.compare import compare_with_oracle
from tests.sql.test_expression_cases import CASES, UNSUPPORTED, with_data_in_columns
from tests.support.engines import Engine, polars_frame

ROOT = Path(__file__).parents[2]
FLIGHTS = ROOT / "examples" / "flights"


@pytest.fixture
def tally(database, monkeypatch):
    monkeypatch.setitem(TALLIES, database.name, Tally())
    return TALLIES[database.name]


@pytest.mark.parametrize("case", verdicts.CASES, ids=lambda case: case["name"])
def test_verdict(database, case):
    verdicts.test_verdict(database, case)


def wrong_answers(database, cases):
    """A case that needs a column which the database cannot hold is left out."""
    columns, stated = [("id int", 0)], {}
    for case in cases:
        first = len(columns)
        text = with_data_in_columns(case["sql"], columns)
        if database.name != "postgresql" or not any(ddl.endswith(" tinyint") for ddl, _ in columns[first:]):
            stated[text] = case
    TALLIES[database.name].left_out += len(cases) - len(stated)
    frame = polars_frame(", ".join(ddl for ddl, _ in columns), [[value for _, value in columns]])
    table = database.load(frame)
    embedded = dict(zip(stated, evaluation.ours(Engine(), frame, list(stated), only_ours=False), strict=True))
    texts = [text for text, answer in embedded.items() if not str(answer).startswith(UNSUPPORTED)]

    def differing(texts, wanted, spelled="{}"):
        found = evaluation.ours(database, table, list(map(spelled.format, texts)))
        pairs = zip(texts, found, wanted, strict=True)
        return [f"{stated[text]['sql']} gives {one}, not {two}" for text, one, two in pairs if one != two]

    # The stated answers are text, and a cast to text may run embedded where the value itself does not.
    problems = differing(texts, [("string", [stated[text]["value"]]) for text in texts], "CAST(({}) AS STRING)")
    reasons = embedded_parts_of_sql(database, table, texts)
    return problems + compare_apart(database, texts, reasons, lambda some: differing(some, map(embedded.get, some)))


def test_no_expression_case_gets_another_answer_and_four_in_five_run_in_the_database(database, tally):
    batches = (CASES[start : start + 200] for start in range(0, len(CASES), 200))
    assert [problem for batch in batches for problem in wrong_answers(database, batch)] == []
    print(f"Of {len(CASES)} cases, {tally}", *tally.lines(), sep="\n")
    assert tally.inside >= 0.8 * len(CASES)


@pytest.mark.parametrize("suite", ["checks.yml", "checks-long.yml"])
def test_the_flights_have_their_stated_flaws(database, suite):
    tables = {
        path.stem: database.load(pl.read_csv(path, null_values="NA", try_parse_dates=True, infer_schema_length=None))
        for path in FLIGHTS.glob("*.csv")
    }
    report = sparkdq.validate(tables.pop("flights"), FLIGHTS / suite, references=tables).report()
    assert report.engine == database.name
    assert sorted(each.failed_rows for each in report.checks if each.failed_rows) == [1, 5, 17, 28, 78, 210, 250, 450]
    summary = report.summary
    assert (summary.passed_records, summary.warning_records, summary.failed_records) == (3334, 742, 34)
    assert report.passed


def test_the_headline_suite_runs_wholly_in_the_database(database):
    suite, frames = ROOT / "benchmarks" / "lineitem.yml", (lineitem(), pl.select(o_orderkey=pl.int_range(90)))
    expected = Engine().validate(frames[0], suite, references={"orders": frames[1]}).report()
    lines, orders = map(database.load, frames)
    with queries_run_again() as run_again:
        result = database.validate(lines, suite, references={"orders": orders})
        report = result.report()
    assert (report.engine, report.checks, report.summary) == (database.name, expected.checks, expected.summary)
    assert embedded_parts_of_checks(result) == [[]] * 26
    assert run_again == []


@pytest.mark.parametrize(("depth", "count"), [(0, 120), (2, 40)])
def test_polars_and_the_database_agree_on_drawn_sql(database, tally, depth, count):
    random = Random(depth)
    assert compare_expressions(random, [database], random.sample(FORMS, count), depth, rows=60) == []
    assert tally.inside > 0


def test_polars_and_the_database_agree_on_drawn_suites(database, tally):
    assert compare_suites(Random(0), [database], list(DRAWS), 40) == []
    assert tally.inside > tally.compared / 2


def test_the_database_finds_what_the_oracle_finds(database):
    assert compare_with_oracle(Random(0), [database], list(oracle.DRAWS), 30, ties=True) == []


def test_every_rewrite_keeps_the_results(database):
    assert compare_rewrites(Random(0), database, OF_KEYS + OF_VALUES, 40) == []
