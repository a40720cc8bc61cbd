from random import Random

import pytest

from sparkdq.core.registry import REGISTRY
from tests.oracle.aggregate_checks import ASSESS
from tests.oracle.compare import compare_with_oracle
from tests.oracle.draws import DRAWS
from tests.oracle.row_checks import FAILS
from tests.support.engines import Engine
from tests.support.sessions import KINDS


def test_every_check_that_the_oracle_knows_is_drawn():
    assert set(DRAWS) == {*FAILS, *ASSESS}
    assert {f"{name}-check" for name in DRAWS} <= set(REGISTRY)


@pytest.mark.parametrize("ties", [True, False])
@pytest.mark.parametrize("rows", [0, 1, 3, 8, 12, 40])
def test_polars_finds_what_the_oracle_finds(rows, ties):
    assert compare_with_oracle(Random(f"{rows} {ties}"), [Engine()], [*DRAWS] * 3, rows, ties=ties) == []


def test_each_format_judges_damaged_values_as_the_oracle_does(engine):
    assert compare_with_oracle(Random(0), [engine], ["format"] * 25, 300, ties=True) == []


@pytest.mark.parametrize(("kind", "ties"), list(zip(KINDS, [True, False, True], strict=False)))
def test_spark_finds_what_the_oracle_finds_however_the_rows_are_partitioned(spark_engines, kind, ties):
    """To save time, each engine skips another third of the checks."""
    names = [name for index, name in enumerate(DRAWS) if index % 3 != KINDS.index(kind)]
    assert compare_with_oracle(Random(f"{kind} {ties}"), [spark_engines(kind)], names, 30, ties=ties) == []
