"""The generic tests of one package."""

from sparkdq.management.translation.dbt.generic import Translator

TESTS: dict[str, Translator] = {}
