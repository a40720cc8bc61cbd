"""The tests of dbt-expectations."""

from sparkdq.management.translation.dbt.expectations import keys, measures, structure, tables, text, times, values
from sparkdq.management.translation.dbt.generic import Translator

TESTS: dict[str, Translator] = {
    name: translator
    for family in (keys, measures, structure, tables, text, times, values)
    for name, translator in family.TESTS.items()
}
"""By name, without `dbt_expectations.`."""
