"""From data to a suite that holds on it."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

from sparkdq.core import BaseCheck, Severity
from sparkdq.core.read_options import ReadOptions
from sparkdq.engine.broken_records import DeclaredTypeCheck, reading_checks
from sparkdq.engine.evaluation import Evaluation
from sparkdq.engine.reporting import Reporter
from sparkdq.engine.rules import Rules
from sparkdq.exceptions import RuntimeCheckConfigurationError
from sparkdq.io.databases.addresses import is_database, to_keep
from sparkdq.io.databases.tables import Connections, DatabaseTable
from sparkdq.io.inputs import Inputs, open_inputs
from sparkdq.io.opening import table_at
from sparkdq.management import CheckSet, Settings
from sparkdq.optimize.rewrite import Constraints
from sparkdq.reports.wording import counted
from sparkdq.suggestions.candidates import ENOUGH_ROWS, Candidate
from sparkdq.suggestions.keys import keys
from sparkdq.suggestions.orderings import orderings
from sparkdq.suggestions.presence import completeness, readability
from sparkdq.suggestions.ranges import ranges
from sparkdq.suggestions.references import dataset_of, foreign_keys
from sparkdq.suggestions.references import references as links
from sparkdq.suggestions.suite import SuggestedSuite, sections_of
from sparkdq.suggestions.survey import Survey
from sparkdq.suggestions.table import freshness, layout, volume
from sparkdq.suggestions.texts import texts

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

MAX_COLUMNS = 1_000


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
    if (width := len(inputs.catalog.schemas[None].names)) > MAX_COLUMNS:
        raise RuntimeCheckConfigurationError(f"the data has {width:,} columns, and suggest's limit is {MAX_COLUMNS:,}.")
    _require_readable(inputs, read)
    survey = Survey(inputs, constraints)
    if not survey.rows or not survey.columns:
        raise RuntimeCheckConfigurationError("the data is empty, so there is nothing to suggest checks from.")
    candidates = [
        *completeness(survey),
        *keys(survey),
        *readability(survey),
        *texts(survey),
        *layout(survey),
        *orderings(survey),
        *ranges(survey),
        *foreign_keys(survey, [*given, *parents]),
        *links(survey, given),
        *freshness(survey, inputs.now),
        *volume(survey),
    ]
    written = {
        "time-zone": keywords["time_zone"],
        "read": read.model_dump(mode="json", by_alias=True, exclude_defaults=True),
        "references": parents,
        "sensitive": survey.sensitive,
    }
    kept = _in_order(_holding(candidates, inputs), survey)
    return SuggestedSuite.written(_note(survey), {key: each for key, each in written.items() if each}, kept)


def _holding(candidates: Sequence[Candidate], inputs: Inputs) -> list[Candidate]:
    # A key takes a pass of its own, so keys are tried one by one, until one holds.
    key = next((each for each in candidates if each.topic == "key" and _verified([each], inputs)), None)
    return [*_verified([each for each in candidates if each.topic != "key"], inputs), *filter(None, [key])]


def _in_order(candidates: Sequence[Candidate], survey: Survey) -> list[Candidate]:
    """With the columns' rules in the data's order, and each field after its parent."""
    paths = {column.name: column.in_suite for column in survey.columns} | {path: path for path in survey.elements}
    roots = {name: index for index, name in enumerate(survey.table.schema.names)}
    positions = {
        name: (roots.get(path, roots.get(re.split(r"[.\[]", path)[0], 0)), index)
        for index, (path, name) in enumerate(paths.items())
    }
    return sorted(candidates, key=lambda each: positions[each.subject[0]] if each.section == "columns" else (0, 0))


def _require_readable(inputs: Inputs, read: ReadOptions) -> None:
    """Raise if the data has broken records or values that miss their declared type: no suite would pass on it."""
    checks = reading_checks(inputs, [Severity.CRITICAL], read)
    holds = _passing_ids(checks, inputs) if checks else set()
    for check in checks:
        if check.check_id not in holds:
            problem = (
                f'a value of "{check.column}" is not readable as {check.type}'
                if isinstance(check, DeclaredTypeCheck)
                else "a record has too many or too few fields, or is broken"
            )
            raise RuntimeCheckConfigurationError(
                f"{problem}, so no suite would pass. Any check shows which. "
                "To allow some, set `tolerance` under `read`, or --read-tolerance."
            )


def _passing_ids(checks: Iterable[BaseCheck], inputs: Inputs) -> set[str]:
    """Run the checks once, and give the ids of those that pass or stay within their tolerance."""
    rules = Rules()
    for check in checks:
        rules.bind(check, inputs)
    evaluation = Evaluation(rules, inputs)
    report = Reporter(evaluation, Settings(), False).report(samples=0)
    return {each.check_id for each in report.checks if each.status in ("passed", "tolerated")}


def _verified(candidates: Sequence[Candidate], inputs: Inputs) -> list[Candidate]:
    """For each topic and subject, the first candidate that passes on the data."""
    schema = inputs.catalog.schemas[None]
    groups: list[list[Any]] = [
        [check for check, _ in CheckSet.of(sections_of([each])).fitted_to(schema)] if each.entry else []
        for each in candidates
    ]
    # Rivals for one topic have the same id.
    groups = [[c.model_copy(update={"check_id": f"{n} {c.check_id}"}) for c in own] for n, own in enumerate(groups)]
    holds = _passing_ids((check for group in groups for check in group), inputs)
    kept: dict[object, Candidate] = {}
    for candidate, group in zip(candidates, groups, strict=True):
        if all(check.check_id in holds for check in group):
            kept.setdefault((candidate.topic, candidate.subject), candidate)
    return list(kept.values())


def _note(survey: Survey) -> str:
    note = f"Suggested from {counted(survey.rows, 'row')}, on which every check passes. Read it before you rely on it."
    return note + (f" Rules on values need {ENOUGH_ROWS} rows." if survey.rows < ENOUGH_ROWS else "")
