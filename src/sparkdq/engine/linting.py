"""Find all of a suite's mistakes, and check no rows."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from sparkdq.core import BaseCheck
from sparkdq.core.fields import sql_fields
from sparkdq.engine.binding import Rules, blaming
from sparkdq.engine.inputs import open_inputs
from sparkdq.engine.privacy import private_errors
from sparkdq.exceptions import SparkDQError
from sparkdq.management import CheckSet
from sparkdq.sql.scope import check_syntax


def lint(
    check_set: CheckSet, data: Any = None, *, references: Mapping[str, Any] | None = None, **run: Any
) -> list[SparkDQError]:
    """Without data, the mistakes in SQL's syntax. With it, those in names and types too."""
    check_set.require_unique_ids()
    rules = None
    if data is not None:
        run = {name: run.get(name) for name in ("time_zone", "now", "spark")}
        with private_errors(check_set.settings.sensitive):
            rules = Rules.for_inspection(open_inputs(data, references, check_set.settings, **run))
    mistakes = []
    for check in check_set.get_all():
        try:
            (_parse_sql if rules is None else rules.add)(check, check_set.origin(check.check_id))
        except SparkDQError as error:
            mistakes.append(error)
    return mistakes


def _parse_sql(check: BaseCheck, origin: str | None) -> None:
    kind: type = type(check)
    with blaming(check, origin):
        for text in (check._dq_options().where, *(getattr(check, name) for name in sql_fields(kind))):
            if text is not None:
                check_syntax(text)
