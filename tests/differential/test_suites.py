from random import Random

import pytest

from sparkdq.core.registry import REGISTRY
from tests.differential.compare_suites import compare_suites
from tests.differential.suites import DRAWS
from tests.support.sessions import KINDS


def test_every_built_in_check_is_drawn():
    built_in = {name for name, config in REGISTRY.items() if config.__module__.startswith("sparkdq.checks.")}
    assert {f"{name}-check" for name in DRAWS} == built_in


@pytest.mark.parametrize(("seed", "rows"), [(1, 0), (2, 60), (3, 60)])
def test_polars_and_spark_agree_on_drawn_suites(spark_engines, seed, rows):
    assert compare_suites(Random(seed), [spark_engines(kind) for kind in KINDS], list(DRAWS), rows) == []
