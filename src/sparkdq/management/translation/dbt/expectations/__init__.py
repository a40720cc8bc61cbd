"""The tests of dbt-expectations."""

from sparkdq.management.translation.dbt.generic import Translator

TESTS: dict[str, Translator] = {}
"""By name, without `dbt_expectations.`."""
