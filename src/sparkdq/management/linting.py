"""The mistakes in a check that show without any data."""

from __future__ import annotations

from collections.abc import Collection

from sparkdq.checks import QueryCheck
from sparkdq.core import BaseCheck, BaseRowCheck
from sparkdq.core.vacuous_sql import FILTERS, refuse_vacuous_sql, written_sql
from sparkdq.exceptions import MissingReferenceDatasetError, SparkDQError, did_you_mean
from sparkdq.management.mentions import reference_of
from sparkdq.sql.scope import check_without_data


def lint_without_data(check: BaseCheck, references: Collection[str], columns: Collection[str]) -> None:
    def is_column(name: str) -> bool:
        return name.lower() in columns

    for name, text in written_sql(check):
        if not is_column(text):
            check_without_data(text, is_column, row_level=name in FILTERS or isinstance(check, BaseRowCheck))
    refuse_vacuous_sql(check, is_column)
    if isinstance(check, QueryCheck):
        try:
            check.text(on_spark=True)
        except SparkDQError:  # It is a mistake only if no engine could read it.
            check.text(on_spark=False)
    wanted = reference_of(check)
    if wanted and wanted not in references and (hint := did_you_mean(wanted, references)):
        raise MissingReferenceDatasetError(f'the reference dataset "{wanted}" was not given.{hint}')
