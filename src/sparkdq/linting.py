"""Find all of a suite's mistakes, and check no rows."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from sparkdq.checks import QueryCheck
from sparkdq.core.binding import blaming
from sparkdq.core.vacuous_sql import written_sql
from sparkdq.engine.privacy import private_errors
from sparkdq.engine.rules import Rules
from sparkdq.exceptions import SparkDQError
from sparkdq.io.databases.tables import Connections
from sparkdq.io.inputs import open_inputs
from sparkdq.management import CheckSet
from sparkdq.management.fitting import fitted
from sparkdq.management.linting import lint_without_data
from sparkdq.management.mentions import named_columns, reference_of
from sparkdq.plan.past import Past
from sparkdq.sql.binder import unknown_function
from sparkdq.sql.scope import check_without_data


def lint(
    check_set: CheckSet,
    data: Any = None,
    *,
    references: Mapping[str, Any] | None = None,
    read: Mapping[str, Any] | None = None,
    **run: Any,
) -> list[SparkDQError]:
    """The suite's mistakes. With `data`, they include wrong column names and types."""
    check_set.require_unique_ids()
    settings, rules, inputs = check_set.run_settings(read), Rules(), None
    if data is not None:
        run = {name: run.get(name) for name in ("time_zone", "now", "spark", "engine")}
        with private_errors(settings.sensitive):
            idle = check_set.idle_references(references or ())
            inputs = open_inputs(data, references, settings, **run, idle=idle, connections=Connections("never"))
    known = {*settings.references, *(references or ())}
    columns = {name.lower() for name in (*settings.key, *settings.read.types, *named_columns(check_set))}
    mistakes = []
    for written in check_set.get_all():
        origin = check_set.origin(written.check_id)
        try:
            if inputs is None:
                with blaming(written, origin):
                    lint_without_data(written, known, columns)
            else:
                with private_errors(settings.sensitive):
                    for check, _ in fitted([(written, origin)], inputs.catalog.schemas[None], check_set.skipped):
                        rules.bind(check, inputs, origin, lambda _: Past(inputs.now))
        except SparkDQError as error:
            mistakes.append(error)
    return mistakes


def open_questions(check_set: CheckSet, references: Collection[str] = ()) -> Iterator[str]:
    """Notes on what only a run can verify: references that must be given, and functions that only Spark may know."""
    for check in check_set.get_all():
        place = ": ".join(filter(None, [check_set.origin(check.check_id), f'check "{check.check_id}"']))
        if (name := reference_of(check)) and name not in {*check_set.settings.references, *references}:
            yield f'{place}: the reference "{name}" is not in the suite, so it is left to the run.'
        if isinstance(check, QueryCheck):
            yield f"{place}: the query's syntax and names are the engine's to judge, so they need the data."
        for _, text in written_sql(check):
            for name in check_without_data(text, lambda _: False):
                yield f"{place}: {unknown_function(name)}"
