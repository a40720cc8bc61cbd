from random import Random

import pytest

from tests.differential.compare_expressions import compare_expressions
from tests.differential.expressions import FORMS
from tests.differential.forms import FAMILIES
from tests.support.sessions import KINDS


@pytest.mark.parametrize("depth", [0, 2])
@pytest.mark.parametrize("family", FAMILIES)
def test_polars_and_spark_agree_on_drawn_sql(spark_engines, family, depth):
    random = Random(f"{family} {depth}")
    forms = [form for form in FORMS if form.family == family]
    chosen = random.sample(forms, min(len(forms), 20 if depth else 80))
    assert compare_expressions(random, [spark_engines(kind) for kind in KINDS], chosen, depth, rows=80) == []
