from random import Random
from unittest import mock

import pytest

from sparkdq.core.registry import REGISTRY
from tests.differential.compare_suites import compare_suites
from tests.differential.suites import DRAWS
from tests.support.engines import Engine
from tests.support.sessions import KINDS

# Each of these costs Spark a sort or a join of its own, as does each `group-by`. The engines share them out.
COSTLY = [
    *("unique", "reference", "lookup", "monotonic", "no-gaps", "no-overlap", "outlier", "functional-dependency"),
    *("metric-match", "reconcile", "drift"),
]
OF_KEYS = ["unique", "unique-rows", "functional-dependency", "reference", "foreign-key"]


def test_every_built_in_check_is_drawn():
    built_in = {name for name, config in REGISTRY.items() if config.__module__.startswith("sparkdq.checks.")}
    # It judges earlier runs, which drawn frames lack. tests/history holds the engines to one verdict.
    assert {f"{name}-check" for name in DRAWS} == built_in - {"anomaly-check"}


@pytest.mark.parametrize(("seed", "rows"), [(1, 0), (2, 60), (3, 60)])
def test_polars_and_spark_agree_on_drawn_suites(spark_engines, seed, rows):
    names = [name for name in DRAWS if name not in COSTLY]
    assert compare_suites(Random(seed), [spark_engines(kind) for kind in KINDS], names, rows, grouped=0) == []


@pytest.mark.parametrize("kind", KINDS)
def test_polars_and_spark_agree_on_sorts_joins_and_groups(spark_engines, kind):
    aggregates = [name for name in DRAWS if "group_by" in REGISTRY[f"{name}-check"].model_fields]
    share = [*COSTLY, *aggregates][KINDS.index(kind) :: len(KINDS)]
    assert compare_suites(Random(kind), [spark_engines(kind)], share, 60, grouped=1) == []


class LargeEmbedded(Engine):
    label = "Polars on a large input"

    def active(self):
        return mock.patch("sparkdq.backends.polars.shortcuts.LARGE", 0)


@pytest.mark.parametrize("seed", range(5))
def test_shortcuts_for_keys_change_nothing_embedded(seed):
    assert compare_suites(Random(seed), [LargeEmbedded()], [*OF_KEYS, "metric"] * 8, 60, grouped=1) == []


def test_shortcuts_for_keys_change_nothing_on_spark(classic_spark, monkeypatch):
    from sparkdq.backends.spark.parquet import LARGE, Files

    monkeypatch.setattr("sparkdq.backends.spark.stored.files_behind", lambda _: Files((), LARGE))
    monkeypatch.setattr("sparkdq.backends.spark.backend.fits_a_broadcast", lambda _: False)
    monkeypatch.setattr("sparkdq.backends.spark.bitmaps._SPARSE", 1)
    assert compare_suites(Random(0), [classic_spark], [*OF_KEYS, "reference"], 60, grouped=0) == []
