"""From data to a suite that holds on it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from sparkdq.core import BaseCheck, Severity
from sparkdq.core.read_options import ReadOptions
from sparkdq.engine.broken_records import DeclaredTypeCheck, reading_checks
from sparkdq.engine.evaluation import Evaluation
from sparkdq.engine.reporting import Reporter
from sparkdq.engine.rules import Rules
from sparkdq.exceptions import RuntimeCheckConfigurationError
from sparkdq.io.inputs import Inputs, open_inputs
from sparkdq.management import CheckSet, Settings
from sparkdq.profiling import profile_inputs
from sparkdq.suggestions.candidates import ENOUGH_ROWS, Candidate
from sparkdq.suggestions.keys import keys
from sparkdq.suggestions.orderings import orderings
from sparkdq.suggestions.presence import completeness, readability
from sparkdq.suggestions.ranges import ranges
from sparkdq.suggestions.references import references as links
from sparkdq.suggestions.suite import SuggestedSuite, entries
from sparkdq.suggestions.survey import Survey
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
) -> SuggestedSuite:
    """Suggest checks that pass on the data, and are likely to pass on later data of its kind.

    Args:
        data: A Spark, Polars or pandas frame, an Arrow table, or a path.
        references: Other datasets by name, each a frame or a path, whose keys the data's columns may refer to.
        read: How to read the data, as in a suite's `read`. It is written into the suite.
        time_zone: The zone of times that have no offset. It is written into the suite.
        spark: A session on which to run paths. Without one, they run embedded.

    Returns:
        A `CheckSet` that `validate` takes, and that prints and saves as YAML with each check's evidence.

    Raises:
        SparkDQError: If the data is empty, has more than 1,000 columns, or cannot be read.

    Example:
        suite = sparkdq.suggest("orders.parquet")
        suite.save("checks.yml")
    """
    settings = Settings().with_read(read)
    return suggest_for(open_inputs(data, references, settings, time_zone, spark=spark), settings.read, time_zone)


def suggest_for(inputs: Inputs, read: ReadOptions, time_zone: str | None) -> SuggestedSuite:
    """As `suggest`, for opened inputs. `read` and `time_zone` are written into the suite."""
    if (width := len(inputs.catalog.schemas[None].names)) > MAX_COLUMNS:
        raise RuntimeCheckConfigurationError(f"the data has {width:,} columns, and suggest's limit is {MAX_COLUMNS:,}.")
    _require_readable(inputs, read)
    survey = Survey(inputs, profile_inputs(inputs))
    if not survey.rows or not survey.columns:
        raise RuntimeCheckConfigurationError("the data is empty, so there is nothing to suggest checks from.")
    by_column = [*completeness(survey), *readability(survey), *ranges(survey), *texts(survey)]
    positions: dict[object, int] = {(column.name,): index for index, column in enumerate(survey.columns)}
    candidates = [
        *sorted(by_column, key=lambda each: positions.get(each.subject, -1)),
        *keys(survey),
        *orderings(survey),
        *links(survey, [name for name in inputs.catalog.schemas if name is not None]),
    ]
    # A key takes a pass of its own, so keys are tried one by one, until one holds.
    key = next((each for each in candidates if each.topic == "key" and _verified([each], inputs)), None)
    others = {id(each) for each in _verified([each for each in candidates if each.topic != "key"], inputs)}
    kept = [each for each in candidates if each is key or id(each) in others]
    named = {name for each in kept for name in each.subject}
    if unnamed := [each.in_suite for each in survey.columns if each.profile.nulls and each.name not in named]:
        evidence = "These have too few values for a rule."
        kept.append(Candidate("column-presence-check", "present", (), {"required-columns": unnamed}, evidence))
    settings = {"time-zone": time_zone, "read": read.model_dump(mode="json", by_alias=True, exclude_defaults=True)}
    return SuggestedSuite.written(_notes(survey, kept), {key: each for key, each in settings.items() if each}, kept)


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
    checks = CheckSet().add_checks_from_dicts(entries(candidates))
    holds = _passing_ids(checks, inputs)
    kept: dict[object, Candidate] = {}
    for candidate, check in zip(candidates, checks, strict=True):
        if check.check_id in holds:
            kept.setdefault((candidate.topic, candidate.subject), candidate)
    return list(kept.values())


def _notes(survey: Survey, kept: Sequence[Candidate]) -> list[str]:
    notes = [f"Suggested from {survey.rows:,} rows, on which every check passes. Read it before you rely on it."]
    if survey.rows < ENOUGH_ROWS:
        notes.append(f"Rules on values need at least {ENOUGH_ROWS} rows.")
    if survey.clock:
        notes.append(f'Periods and halves go by "{survey.clock.name}".')
    if needed := {each.parameters["reference-dataset"] for each in kept if each.check == "reference-check"}:
        notes.append(f"A run needs these references: {', '.join(sorted(needed))}.")
    return notes
