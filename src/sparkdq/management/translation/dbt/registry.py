"""Find the translator of a generic test."""

from __future__ import annotations

from sparkdq.management.translation.dbt import built_in, expectations, utils
from sparkdq.management.translation.dbt.generic import Translator
from sparkdq.management.translation.dbt.project import Project
from sparkdq.management.translation.model import OwnCodeError, UntranslatableError

_PACKAGES = {"dbt": built_in.TESTS, "dbt_utils": utils.TESTS, "dbt_expectations": expectations.TESTS}


def translator_of(name: str, project: Project) -> Translator:
    package, _, test = name.rpartition(".")
    known = _PACKAGES.get(package or "dbt", {})
    # A macro takes a test's place by its name, or by that name with an adapter's prefix.
    is_shadowed = f"test_{test}" in project.macros and not package
    if is_shadowed or (test in known and f"test_{test}" in project.dispatched):
        raise OwnCodeError(f'the project has its own macro for "{test}"')
    if test in known:
        return known[test]
    if package in ("", project.name):
        raise OwnCodeError(f'"{test}" is a test of the project\'s own')
    if known:
        raise UntranslatableError(f'"{name}" has no translation')
    raise UntranslatableError(f'the tests of the package "{package}" have no translation')
