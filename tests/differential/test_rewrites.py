"""No rewrite changes a result. A run without any is the reference."""

from random import Random

from sparkdq.backends.choice import backend_for
from sparkdq.backends.polars.backend import PolarsBackend
from sparkdq.backends.stored import Dataset
from tests.differential.compare_rewrites import compare_rewrites
from tests.differential.suites import DRAWS
from tests.support.engines import Engine, check
from tests.support.rewrites import queries_run, rewrites_in

OF_KEYS = ["unique", "unique-rows", "functional-dependency", "reference", "foreign-key", "lookup"]
OF_VALUES = ["null", "numeric-between", "date-min", "regex-match", "string-length-between", "completeness-ratio"]
# Drawn checks seldom have the shapes that some rewrites look for.
_SHAPED = [
    check("unique", columns=["id"]),
    check("unique", columns=["int_1", "date_2"], nulls="fail"),
    check("reference", columns=["bigint_1"], reference_dataset="other"),
    check("numeric-min", columns=["part", "decimal_1"], min_value=-1),
    check("regex-match", column="string_1", pattern="^[a-z0-9]"),
    check("distinct-ratio", column="date_1", min_ratio=0.5),
    check("outlier", column="int_2"),
    check("lookup", columns=["id"], reference_dataset="other", condition="int_1 < other.int_1"),
]
GIVEN = [each | {"check_id": f"given {n}", "severity": "warning"} for n, each in enumerate(_SHAPED)]


def test_embedded_every_rewrite_keeps_the_results():
    random, problems = Random(0), []
    # Some rewrites need a suite in which only one check can fail.
    suites = [(list(DRAWS), 60), (list(DRAWS), 0), *[(OF_KEYS * 4 + OF_VALUES * 3, rows) for rows in (60, 60, 8, 1)]]
    suites += [([name], rows) for name in [*OF_KEYS, "monotonic", "reconcile"] for rows in (3, 8, 60)]
    with queries_run("polars") as queries:
        for names, rows in suites:
            problems += compare_rewrites(random, Engine(), names, rows)
        problems += compare_rewrites(random, Engine(), OF_VALUES, 150, given=GIVEN)
    assert problems == []
    assert rewrites_in(queries) == {each.name for each in PolarsBackend.rewrites}


def test_on_spark_every_rewrite_keeps_the_results(classic_spark):
    with queries_run("spark") as queries:
        assert compare_rewrites(Random(0), classic_spark, OF_KEYS[:4], 60, grouped=0, given=GIVEN[:3]) == []
        assert compare_rewrites(Random(1), classic_spark, OF_VALUES, 60, grouped=0, given=GIVEN[3:]) == []
        assert compare_rewrites(Random(2), classic_spark, ["no-gaps", "lookup"], 3, grouped=0) == []
    # It takes over a hundred measures, and is tested with them among Spark's rewrites.
    every = {each.name for each in backend_for({None: Dataset(classic_spark.session.range(1))}).rewrites} - {
        "slice-measures"
    }
    assert rewrites_in(queries) >= every
