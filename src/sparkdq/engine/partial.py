"""A run that leaves out the checks that do not fit today's data, and makes the others."""

from __future__ import annotations

import datetime as dt
from collections.abc import Callable, Collection
from typing import TYPE_CHECKING

from sparkdq.core import BaseCheck
from sparkdq.core.binding import blaming
from sparkdq.engine.batch import PreparedChecks, RunOptions
from sparkdq.engine.broken_records import reading_checks
from sparkdq.engine.column_names import require_no_match
from sparkdq.engine.evaluation import Evaluation
from sparkdq.engine.misfits import Misfits
from sparkdq.engine.privacy import Secrets
from sparkdq.engine.rules import Recall, Rules
from sparkdq.exceptions import DataAccessError, MissingReferenceDatasetError, SparkDQError
from sparkdq.io.databases.tables import Connections, Looks
from sparkdq.io.inputs import Inputs, open_inputs
from sparkdq.management import CheckSet
from sparkdq.management.fitting import fitted
from sparkdq.management.mentions import named_references, reference_of

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

    from sparkdq.sql.schema import Schema


class PartialChecks(PreparedChecks):
    """Checks for one run. Where `PreparedChecks` raises for a check or a reference, this notes a misfit."""

    def __init__(
        self, checks: CheckSet, spark: SparkSession | None, options: RunOptions, mask: Callable[[str], str]
    ) -> None:
        given = options.get("references") or {}
        self._unopened = {name: str(each) for name, each in given.items() if isinstance(each, SparkDQError)}
        """Why each reference that could not be opened could not."""
        references = {name: each for name, each in given.items() if name not in self._unopened}
        super().__init__(checks, spark, options | {"references": references})
        self._mask = mask

    def _record_error(self, error: BaseException, now: dt.datetime | str | None) -> None:
        """That is left to the caller, who also knows of the errors before and after the checks."""

    def _open(self, data: object, now: dt.datetime | str | None, looks: Looks) -> Inputs:
        given = {name: self._streams.get(id(each), each) for name, each in self._references.items()}
        data, options, names = self._streams.get(id(data), data), self._options, {*given, *self._settings.references}
        idle = names - named_references(self._checks, names)
        clock = options.get("time_zone"), now or options.get("now")
        connections, engine = Connections(looks), options.get("engine")
        try:
            return open_inputs(
                data, given, self._settings, *clock, self._spark, idle, engine, connections, self._unopened
            )
        except BaseException:
            connections.close()
            raise

    def _bind(self, inputs: Inputs, recall: Recall | None) -> Evaluation:
        hidden = self._hidden_names(inputs)
        rules = self._rules(inputs, recall, hidden)
        # If a reference has the sensitive column too, only a misfit shows that the data has lost its own.
        if rules.misfits and rules.misfits.found and (wider := self._hidden_names(inputs, has_misfits=True)) != hidden:
            rules = self._rules(inputs, recall, wider)
        return Evaluation(rules, inputs, self._options.get("optimize", True))

    def _rules(self, inputs: Inputs, recall: Recall | None, hidden: Collection[str]) -> Rules:
        misfits = Misfits(Secrets(inputs.catalog, self._settings.sensitive, has_misfits=True).suspects, self._mask)
        rules = Rules(self._levels, misfits)
        reading = [(each, None) for each in reading_checks(inputs, self._levels, self._settings.read)]
        for check, origin in [*reading, *self._fitted(inputs.catalog.schemas[None], misfits, hidden)]:
            rules.place(check)
            with misfits.noting(check):
                self._require_references(check, origin, _references_of(check, self._unopened))
                try:
                    rules.bind(check, inputs, origin, recall)
                except MissingReferenceDatasetError as error:  # Only now does a user's own check tell what it reads.
                    self._require_references(check, origin, [n for n in self._unopened if f'"{n}" was' in str(error)])
                    raise
        return rules

    def _fitted(self, schema: Schema, misfits: Misfits, hidden: Collection[str]) -> list[tuple[BaseCheck, str | None]]:
        checks, fitting = self._checks, []
        for check in checks:
            with misfits.noting(check):
                require_no_match(check, checks.origin(check.check_id), hidden)
                list(fitted([(check, checks.origin(check.check_id))], schema, ()))
                fitting.append((check, checks.origin(check.check_id)))
        return list(fitted(fitting, schema, checks.skipped))

    def _require_references(self, check: BaseCheck, origin: str | None, unopened: Collection[str]) -> None:
        if unopened:
            name = min(unopened)
            with blaming(check, origin):
                raise DataAccessError(_place_of(name) + self._unopened[name].removeprefix(_place_of(name)))


def _references_of(check: BaseCheck, among: Collection[str]) -> set[str]:
    """Those that a check surely reads."""
    is_built_in = type(check).__module__.startswith("sparkdq.")
    return named_references([check], among) if is_built_in else {name for name in among if name == reference_of(check)}


def _place_of(reference: str) -> str:
    """How an error in opening a reference begins, unless another table of a project tried to open it."""
    return f'the reference "{reference}": '
