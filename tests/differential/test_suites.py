from random import Random

import pytest

from sparkdq.core.registry import REGISTRY
from tests.differential.compare_suites import compare_suites
from tests.differential.suites import DRAWS
from tests.support.sessions import KINDS

# Each of these costs Spark a sort or a join of its own, as does each `group-by`. The engines share them out.
COSTLY = [
    *("unique", "reference", "lookup", "monotonic", "no-gaps", "no-overlap", "outlier", "functional-dependency"),
    *("metric-match", "reconcile", "drift"),
]


def test_every_built_in_check_is_drawn():
    built_in = {name for name, config in REGISTRY.items() if config.__module__.startswith("sparkdq.checks.")}
    # An anomaly is judged by earlier runs, which drawn frames lack. tests/history holds the engines to one verdict.
    # A query is in each engine's own SQL, so no one verdict is promised.
    assert {f"{name}-check" for name in DRAWS} == built_in - {"anomaly-check", "query-check"}


@pytest.mark.parametrize(("seed", "rows"), [(1, 0), (2, 60), (3, 60)])
def test_polars_and_spark_agree_on_drawn_suites(spark_engines, seed, rows):
    names = [name for name in DRAWS if name not in COSTLY]
    assert compare_suites(Random(seed), [spark_engines(kind) for kind in KINDS], names, rows, grouped=0) == []


@pytest.mark.parametrize("kind", KINDS)
def test_polars_and_spark_agree_on_sorts_joins_and_groups(spark_engines, kind):
    aggregates = [name for name in DRAWS if "group_by" in REGISTRY[f"{name}-check"].model_fields]
    share = [*COSTLY, *aggregates][KINDS.index(kind) :: len(KINDS)]
    assert compare_suites(Random(kind), [spark_engines(kind)], share, 60, grouped=1) == []
