import re
from pathlib import Path

from sparkdq.cli.catalogue.sql_page import function_names, with_functions
from sparkdq.sql.scope import CLOCK_FUNCTIONS
from tests.differential.expressions import FORMS


def test_the_page_is_current():
    committed = (Path(__file__).parents[2] / "docs/sql.md").read_text("utf-8")
    assert committed == with_functions(committed), "Run: python -m sparkdq.cli.catalogue"


def test_every_listed_function_is_compared_with_spark():
    drawn = set(re.findall(r"\w+", " ".join(form.text for form in FORMS).lower()))
    # Plain Spark's clock is not the run's, so it is no authority on these.
    assert set(function_names()) - set(CLOCK_FUNCTIONS) - drawn == set()
