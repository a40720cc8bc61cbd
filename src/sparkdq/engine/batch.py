"""The ways to start a run. All go through `PreparedChecks.validate`."""

from __future__ import annotations

import datetime as dt
import os
from collections.abc import Collection, Iterable, Mapping
from contextlib import nullcontext
from copy import copy
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, Self, TypeAlias, TypedDict, TypeVar, Unpack, overload

from sparkdq.core import Severity
from sparkdq.engine.broken_records import reading_checks
from sparkdq.engine.column_names import hidden_names, require_no_match
from sparkdq.engine.evaluation import Evaluation
from sparkdq.engine.failures import failed_run, history_of
from sparkdq.engine.privacy import Secrets, private_errors
from sparkdq.engine.reporting import Reporter
from sparkdq.engine.result import BatchValidationResult
from sparkdq.engine.rules import Recall, Rule, Rules
from sparkdq.engine.stream_limits import needs_all_rows
from sparkdq.engine.suite_history import SuiteHistory
from sparkdq.exceptions import MissingCheckSetError, is_interrupt
from sparkdq.io.databases.tables import Connections, Looks
from sparkdq.io.inputs import Inputs, open_inputs, read_streams
from sparkdq.management.check_set import Checks, CheckSet
from sparkdq.plan.past import Past

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl
    from pyspark.sql import DataFrame as SparkFrame
    from pyspark.sql import SparkSession

    from sparkdq.engine.destination import Before
    from sparkdq.incremental.state import StateFile

Path: TypeAlias = str | os.PathLike[str]
Frame = TypeVar("Frame", bound="pl.DataFrame | pl.LazyFrame | SparkFrame | pd.DataFrame")


class RunOptions(TypedDict, total=False):
    """The keywords that `validate` and `prepare` share. `validate` describes them."""

    variables: Mapping[str, object] | None
    tags: Collection[str]
    references: Mapping[str, Any] | None
    read: Mapping[str, Any] | None
    fail_levels: Iterable[Severity | str] | None
    time_zone: str | None
    now: dt.datetime | str | None
    allow_empty: bool | None
    history: Path | None
    record: bool
    incremental: bool
    optimize: bool
    engine: Literal["polars"] | None


@overload
def validate(
    data: Path, checks: Checks, *, spark: None = None, **options: Unpack[RunOptions]
) -> BatchValidationResult[pl.LazyFrame]: ...
@overload
def validate(
    data: Path, checks: Checks, *, spark: SparkSession, **options: Unpack[RunOptions]
) -> BatchValidationResult[SparkFrame]: ...
@overload
def validate(
    data: Frame, checks: Checks, *, spark: SparkSession | None = None, **options: Unpack[RunOptions]
) -> BatchValidationResult[Frame]: ...
@overload
def validate(
    data: object, checks: Checks, *, spark: SparkSession | None = None, **options: Unpack[RunOptions]
) -> BatchValidationResult[Any]: ...
def validate(
    data: Any, checks: Checks, *, spark: SparkSession | None = None, **options: Unpack[RunOptions]
) -> BatchValidationResult[Any]:
    """Bind checks to data. Rows are read when a figure or a frame is asked of the result.

    Args:
        data: A Spark, Polars or pandas frame, an Arrow table or stream, a path, a database's URL, what
            `open_table` gives, or a relation or a connection of DuckDB.
        checks: A `CheckSet`, the path of a suite file or a data contract, or the list or mapping that one holds.
        spark: A session on which to run paths. Without one, they run embedded.
        variables: Values for the suite's `${name}` variables.
        tags: If any are given, only the checks that have one of them run.
        references: Other datasets that checks name, each a frame or a path.
        read: How to read the data. It overrides the suite's `read` key by key.
        fail_levels: The severities that fail a row and close the gate. By default only `critical`.
        time_zone: The zone of times that have no offset.
        now: The run's time. By default the clock's.
        allow_empty: Whether data with no rows leaves the gate open.
        history: A folder of earlier runs. It gets this one when its summary, verdict or report is first asked for.
        record: False reads the history, and adds nothing to it.
        incremental: Read only the files that no earlier run has read, and merge the state that the history has.
        optimize: False turns off every rewrite. The results are the same, and come more slowly.
        engine: "polars" copies a table out of PostgreSQL or DuckDB, where it would otherwise be checked in place.

    Raises:
        SparkDQError: For any mistake in the checks, any check that does not fit the schema, or an unreadable path.
            With a history, the run is first recorded as an error.

    Example:
        result = sparkdq.validate("orders.parquet", "checks.yml")
        result.raise_on_failure()
    """
    return PreparedChecks(_load(checks, options), spark, options).validate(data)


def prepare(checks: Checks, *, spark: SparkSession | None = None, **options: Unpack[RunOptions]) -> PreparedChecks:
    """Load checks once, to run on many batches. It takes what `validate` takes, but for the data.

    Example:
        prepared = sparkdq.prepare("checks.yml")
        verdicts = [prepared.validate(batch).passed for batch in batches]
    """
    return PreparedChecks(copy(_load(checks, options)), spark, options)


def _load(checks: Checks, options: RunOptions) -> CheckSet:
    return CheckSet.of(checks, options.get("variables"), options.get("tags", ()))


class PreparedChecks:
    """Checks that are bound again only when the schema changes. No batch and no result is kept."""

    def __init__(self, checks: CheckSet, spark: SparkSession | None, options: RunOptions) -> None:
        if unknown := options.keys() - RunOptions.__annotations__.keys():
            raise TypeError(f"unexpected keyword argument '{min(unknown)}'")
        checks.require_unique_ids()
        self._checks, self._spark, self._options = checks, spark, options
        self._settings = checks.run_settings(options.get("read"))
        self._levels = Severity.parse_all(options.get("fail_levels"))
        self._references = dict(options.get("references") or {})
        with private_errors(self._settings.sensitive):
            self._streams = {} if spark else read_streams(self._references)
        self._bound: tuple[object, Rules] | None = None
        self._outputs: Mapping[str, Any] = {}

    def _into(self, outputs: Mapping[str, Any] | None) -> Self:
        """Let checks read the target among these keywords of `write` as the reference `passed`."""
        self._outputs = outputs or {}
        return self

    @overload
    def validate(self, data: Frame, *, now: dt.datetime | str | None = None) -> BatchValidationResult[Frame]: ...
    @overload
    def validate(self, data: object, *, now: dt.datetime | str | None = None) -> BatchValidationResult[Any]: ...
    def validate(self, data: Any, *, now: dt.datetime | str | None = None) -> BatchValidationResult[Any]:
        """As `sparkdq.validate`, for one batch. References that are paths are opened anew."""
        try:
            with private_errors(self._settings.sensitive):
                history, state = history_of(self._options), self._state()
                with state.opening() if state else nullcontext():
                    inputs = self._open(data, now, "if needed")
                if inputs.is_stream and history is not None:
                    raise needs_all_rows("a history")
                inputs, before = self._with_passed(inputs)
                runs = None if history is None else SuiteHistory(history, self._checks, inputs)
                on_error = partial(self._record_error, now=inputs.now)
                return BatchValidationResult(inputs, partial(self._start, runs, state), runs, on_error, before)
        except BaseException as error:
            self._record_error(error, now)
            raise

    def _with_passed(self, inputs: Inputs) -> tuple[Inputs, Before | None]:
        if not self._outputs:
            return inputs, None
        from sparkdq.engine.destination import with_passed

        try:
            return with_passed(inputs, self._checks, self._outputs)
        except BaseException:
            inputs.connections.close()
            raise

    def _record_error(self, error: BaseException, now: dt.datetime | str | None) -> None:
        if not is_interrupt(error):
            failed_run(error, self._checks, self._options | {"now": now or self._options.get("now")})

    def _start(self, runs: SuiteHistory | None, state: StateFile | None, inputs: Inputs) -> tuple[Evaluation, Reporter]:
        evaluation, settings = self._evaluation(inputs, runs.past if runs else None, state), self._settings
        if runs:
            runs.guard_secrets(evaluation.rules)
        allow_empty = settings.allow_empty if (given := self._options.get("allow_empty")) is None else given
        return evaluation, Reporter(evaluation, settings, allow_empty, self._checks.skipped, runs is not None)

    def inspect(self, data: object) -> Evaluation:
        """A run that is not going to be made, and so needs no history: its checks get an empty one."""
        with private_errors(self._settings.sensitive):
            inputs = self._open(data, None, "never")
            return self._evaluation(inputs, lambda _: Past(inputs.now), self._state())

    def _state(self) -> StateFile | None:
        if not self._options.get("incremental"):
            return None
        from sparkdq.engine.increments import open_state

        return open_state(history_of(self._options), self._checks)

    def _evaluation(self, inputs: Inputs, recall: Recall | None, state: StateFile | None) -> Evaluation:
        evaluation = self._bind(inputs, recall)
        if state:
            from sparkdq.engine.increments import make_incremental

            make_incremental(evaluation, state, self._checks)
        return evaluation

    def _open(self, data: object, now: dt.datetime | str | None, looks: Looks) -> Inputs:
        references = {name: self._streams.get(id(each), each) for name, each in self._references.items()}
        zone, now = self._options.get("time_zone"), now or self._options.get("now")
        idle = self._checks.idle_references(references)
        data, engine = self._streams.get(id(data), data), self._options.get("engine")
        return open_inputs(data, references, self._settings, zone, now, self._spark, idle, engine, Connections(looks))

    def _bind(self, inputs: Inputs, recall: Recall | None) -> Evaluation:
        # This is all that binding can see of a run, but for the clock and the history.
        schemas = [(name, schema.identity) for name, schema in inputs.catalog.schemas.items()]
        situation = inputs.backend.session, inputs.backend.time_zone, inputs.is_stream, schemas
        earlier = self._bound[1] if self._bound and self._bound[0] == situation and not recall else Rules()
        lasting = {rule.check.check_id: rule for rule in earlier.all if _is_lasting(rule)}
        rules = earlier
        if not lasting or len(lasting) < len(earlier.all):
            rules = Rules(self._levels)
            hidden = self._hidden_names(inputs)
            for check in self._checks:
                require_no_match(check, self._checks.origin(check.check_id), hidden)
            reading = [(each, None) for each in reading_checks(inputs, self._levels, self._settings.read)]
            for check, origin in [*reading, *self._checks.fitted_to(inputs.catalog.schemas[None])]:
                if check.check_id in lasting:
                    rules.add(lasting[check.check_id])
                else:
                    rules.bind(check, inputs, origin, recall)
        self._bound = None if recall else (situation, rules)
        return Evaluation(rules, inputs, self._options.get("optimize", True))

    def _hidden_names(self, inputs: Inputs, has_misfits: bool = False) -> set[str]:
        secrets = Secrets(inputs.catalog, self._settings.sensitive, has_misfits=has_misfits)
        return hidden_names(inputs.catalog.schemas[None], secrets, self._settings, self._checks)


def _is_lasting(rule: Rule) -> bool:
    """A user's own check may depend on anything."""
    return type(rule.check).__module__.startswith("sparkdq.") and not (
        rule.table.reads_clock or rule.table.is_bound_to_run
    )


class BatchDQEngine:
    """Runs one set of checks on any number of batches. An error at one of the `fail_levels` fails its row."""

    def __init__(self, check_set: CheckSet | None = None, fail_levels: Iterable[Severity | str] | None = None) -> None:
        self.check_set = check_set
        self.fail_levels = Severity.parse_all(fail_levels)

    def run_batch(self, df: Frame, reference_datasets: Mapping[str, Any] | None = None) -> BatchValidationResult[Frame]:
        """As `sparkdq.validate`, with the set as it is now."""
        if self.check_set is None:
            raise MissingCheckSetError("the engine has no checks: give it a CheckSet.")
        return validate(df, self.check_set, references=reference_datasets, fail_levels=self.fail_levels)
