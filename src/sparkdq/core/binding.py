"""Bind one check to the data's schema. Its config and schema errors are raised here, before a row is read."""

from __future__ import annotations

import datetime as dt
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from sparkdq.backends.base import Backend
from sparkdq.backends.choice import backend_for
from sparkdq.backends.stored import Dataset
from sparkdq.core.base import BaseCheck
from sparkdq.core.vacuous_sql import refuse_vacuous_sql
from sparkdq.exceptions import SparkDQError
from sparkdq.plan.past import Past
from sparkdq.plan.table import Catalog, Table
from sparkdq.sql import literal


@contextmanager
def binding(check: BaseCheck, catalog: Catalog, past: Callable[[], Past] | None = None) -> Iterator[Table]:
    """Gives the check's view of the data. What the block has asked of it is verified at the end."""
    options = check._dq_options()
    table = Table(catalog, where=options.where, group_by=options.group_by, past=past)
    try:
        yield table
    finally:
        # A missing column or a mistake in SQL explains any other error, so it wins.
        table.raise_if_missing()
        table.raise_if_sql_is_mistaken()
    refuse_vacuous_sql(check, table.schema.has, table.schema, [each.schema for each in table.references.values()])


@contextmanager
def binding_alone(check: Any, frame: object) -> Iterator[tuple[Table, Backend]]:
    """For a check that runs by itself, as in a unit test, with the references that were injected into it."""
    backend = backend_for({name: Dataset(each) for name, each in {None: frame, **check._dq_injected()}.items()})
    with blaming(check), binding(check, backend.catalog(literal(dt.datetime.now(dt.UTC)))) as table:
        yield table, backend


@contextmanager
def blaming(check: BaseCheck, origin: str | None = None) -> Iterator[None]:
    """Put the check's id, and its place in a suite file, in front of any error of ours."""
    try:
        yield
    except SparkDQError as error:
        error.within(f'check "{check.check_id}"')
        if origin:
            error.within(origin)
        raise
