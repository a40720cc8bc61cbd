"""From data to a suite that holds on it."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal

from sparkdq.io.databases.addresses import is_database, to_keep
from sparkdq.io.databases.tables import Connections, DatabaseTable
from sparkdq.io.inputs import open_inputs
from sparkdq.io.opening import table_at
from sparkdq.management import Settings
from sparkdq.optimize.rewrite import Constraints
from sparkdq.suggestions.draft import Draft
from sparkdq.suggestions.links import likely_links
from sparkdq.suggestions.references import dataset_of, targets_in
from sparkdq.suggestions.suite import SuggestedSuite

if TYPE_CHECKING:
    from pyspark.sql import SparkSession


def suggest(
    data: Any,
    *,
    references: Mapping[str, Any] | None = None,
    read: Mapping[str, Any] | None = None,
    time_zone: str | None = None,
    spark: SparkSession | None = None,
    engine: Literal["polars"] | None = None,
) -> SuggestedSuite:
    """Suggest checks that pass on the data, and are likely to pass on later data of its kind.

    Args:
        data: A Spark, Polars or pandas frame, an Arrow table, a path, or a database's URL.
        references: Other datasets by name, each a frame or a path, whose keys the data's columns may refer to.
        read: How to read the data, as in a suite's `read`. It is written into the suite.
        time_zone: The zone of times that have no offset. It is written into the suite.
        spark: A session on which to run paths. Without one, they run embedded.
        engine: "polars" copies a table out of PostgreSQL or DuckDB, where it would otherwise be read in place.

    Returns:
        A `CheckSet` that `validate` takes, and that prints and saves as a short suite, with its evidence.

    Raises:
        SparkDQError: If the data is empty, has more than 1,000 columns, or cannot be read.

    Example:
        suite = sparkdq.suggest("orders.parquet")
        suite.save("checks.yml")
    """
    settings = Settings().with_read(read)
    return suggest_for(settings, data=data, references=references, time_zone=time_zone, spark=spark, engine=engine)


def suggest_for(settings: Settings, data: Any, **keywords: Any) -> SuggestedSuite:
    """As `suggest`, with the keywords of `open_inputs`."""
    table = data if isinstance(data, DatabaseTable) else None
    if isinstance(data, str | os.PathLike) and is_database(os.fspath(data)):
        table = table_at(data, settings.read)
    with Connections() as connections:
        return _suggest(settings, table, data=table or data, connections=connections, **keywords)


def _suggest(settings: Settings, table: DatabaseTable | None, **keywords: Any) -> SuggestedSuite:
    read = settings.read
    constraints = table.constraints(keywords["connections"]) if table and table.options.table else Constraints()
    address = to_keep(table.place) if table and isinstance(table.place, str) else None
    given = list(keywords["references"] or {})
    parents = {
        dataset_of(key): {"path": address, "read": {"table": key.table}}
        for key in constraints.foreign_keys
        if address and dataset_of(key) not in given
    }
    declared = Settings.model_validate({"references": parents}).references
    inputs = open_inputs(settings=settings.model_copy(update={"references": declared}), **keywords)
    draft = Draft(inputs, constraints, read)
    at_hand = {key.table: dataset_of(key) for key in constraints.foreign_keys if dataset_of(key) in [*given, *parents]}
    draft.relate(inputs, at_hand, likely_links(draft.survey.columns, list(targets_in(draft.survey, given))))
    return draft.suite(keywords["time_zone"], parents)
