"""One diff, from its options to its report."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from sparkdq.backends.database.connection import RetypedError
from sparkdq.backends.runner import Runner
from sparkdq.backends.stored import library_of
from sparkdq.checks.reconciliation import ReconcileCheck
from sparkdq.core.aggregate_rule import bind_aggregate
from sparkdq.core.binding import binding
from sparkdq.diffs import output as saving
from sparkdq.diffs.sides import REFERENCE, in_terms_of_sides, name_of, require_whole, settings_of
from sparkdq.engine.differences import Inquiry
from sparkdq.engine.privacy import Secrets, mask_partitions, private_errors
from sparkdq.exceptions import MissingColumnError, errors_within
from sparkdq.io.databases.tables import Connections
from sparkdq.io.inputs import Inputs, open_inputs
from sparkdq.management import Settings
from sparkdq.management.building import build
from sparkdq.management.nodes import Mistakes, Node
from sparkdq.reports.diffs import Diff

if TYPE_CHECKING:
    from decimal import Decimal

    from pyspark.sql import SparkSession

SAMPLES = 3


def diff(
    old: Any,
    new: Any,
    key: str | Sequence[str],
    *,
    ignore: str | Sequence[str] = (),
    rename: Mapping[str, str] | None = None,
    within: float | Decimal | str = 0,
    sensitive: str | Sequence[str] = (),
    samples: int = SAMPLES,
    causes: bool = True,
    output: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    read: Mapping[str, Any] | None = None,
    old_read: Mapping[str, Any] | None = None,
    new_read: Mapping[str, Any] | None = None,
    time_zone: str | None = None,
    spark: SparkSession | None = None,
    engine: Literal["polars"] | None = None,
    optimize: bool = True,
) -> Diff:
    """Compare two tables row by row, and say exactly what differs.

    Args:
        old: Anything that `validate` takes as data: a frame, a path or a database's table.
        new: The same. The two need not be of one kind, but a Spark frame goes only with another, or with a path.
        key: The columns that pair an old row with a new one.
        ignore: The columns not to compare, which either side may lack.
        rename: Old names, and the new names of the same columns.
        within: By how much two numbers may differ.
        sensitive: The columns whose values appear in no report and no output.
        samples: How many examples to give of each finding. With none, the result holds no row's value.
        causes: Whether to search, with samples, for the segments in which the differences lie.
        output: A file in which to save a row for each difference: the key, `change`, `column`, `old` and `new`.
        overwrite: Whether the output may replace a file.
        read: How to read both sides, with the keys of a suite's `read`.
        old_read: The same for the old side alone. It overrides `read` key by key.
        new_read: The same for the new side alone.
        time_zone: The zone of times that have no offset.
        spark: A session on which to run paths. Without one, they run embedded.
        engine: "polars" copies tables out of PostgreSQL or DuckDB, where they would otherwise be compared in place.
        optimize: False turns off every rewrite. The results are the same, and come more slowly.

    Raises:
        SparkDQError: If the two cannot be compared, or the output cannot be saved.

    Example:
        found = sparkdq.diff("old.parquet", "new.parquet", key="id", ignore="loaded_at")
        print(found)
    """
    check = reconciling(key, ignore, rename, within)
    shared = _built(Settings, {"sensitive": sensitive, "causes": causes}).with_read(read)
    comparison = Comparison(
        check, settings_of(shared, old_read, new_read, check.key), samples, output, overwrite, optimize
    )
    return comparison.run(old, new, time_zone, spark, engine)


def reconciling(key: object, ignore: object, rename: Mapping[str, str] | None, within: object) -> ReconcileCheck:
    options = {"key": key, "ignore": ignore, "rename": dict(rename or {}), "within": within}
    check: ReconcileCheck = _built(ReconcileCheck, {"check-id": "diff", "reference-dataset": REFERENCE, **options})
    return check


def _built(model: type[ReconcileCheck | Settings], options: Mapping[str, object]) -> Any:
    """The model, or the errors that a suite with these options would get."""
    mistakes = Mistakes()
    given = {name: list(value) if isinstance(value, tuple | set) else value for name, value in options.items()}
    if (built := build(model.model_validate, Node.of(given), mistakes)) is None:
        raise mistakes.error()
    return built


@dataclass(frozen=True)
class Comparison:
    check: ReconcileCheck
    settings: Settings
    samples: int
    output: str | os.PathLike[str] | None
    overwrite: bool
    optimize: bool

    def run(self, old: Any, new: Any, time_zone: str | None, spark: SparkSession | None, engine: str | None) -> Diff:
        spark = old.sparkSession if library_of(old) == "pyspark" else spark
        with private_errors(self.settings.sensitive), in_terms_of_sides(), Connections("if needed") as connections:
            references = {REFERENCE: old}
            inputs = open_inputs(
                new, references, self.settings, time_zone, spark=spark, engine=engine, connections=connections
            )
            require_whole(inputs)
            names = name_of(inputs, REFERENCE, old, self.settings), name_of(inputs, None, new, self.settings)
            # A table's declared types are trusted until a read finds a value that they cannot hold.
            while True:
                with suppress(RetypedError):
                    return self._compare(inputs, *names)
                inputs = inputs.retyped()

    def _compare(self, inputs: Inputs, *names: str | None) -> Diff:
        backend, secrets = inputs.backend, Secrets(inputs.catalog, self.settings.sensitive)
        if secrets.missing:
            with errors_within('"sensitive"'):
                raise MissingColumnError(secrets.missing, inputs.catalog.schemas[None].paths())
        path = self.output
        target = (
            None if path is None else saving.output_target(path, inputs.locations(), self.overwrite, backend.session)
        )
        with binding(self.check, inputs.catalog) as table:
            rule, pairing = bind_aggregate(self.check, table), self.check._dq_pairing(table)
        backend.require_supported(rule.measures)

        runner = Runner(backend, self.optimize)
        inquiry = Inquiry(pairing, runner, inputs, secrets)
        found = inquiry.count(more_follows=self.samples > 0 or target is not None)
        found = inquiry.with_evidence(found, self.samples, self.settings.causes)
        if target:
            saving.save(found, inquiry.listing(found), target, runner, inputs)
        old, new = (name and mask_partitions(name, secrets.names) for name in names)
        return Diff(**vars(found), old=old, new=new, engine=backend.name)
