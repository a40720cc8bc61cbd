"""A run that leaves out the checks that do not fit today's data, and makes the others."""

from __future__ import annotations

import datetime as dt
from collections.abc import Callable, Collection, Mapping
from typing import TYPE_CHECKING, Any

from sparkdq.core import BaseCheck
from sparkdq.core.binding import blaming
from sparkdq.engine.batch import PreparedChecks, RunOptions
from sparkdq.engine.broken_records import reading_checks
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
        while True:  # Each turn but the last leaves out one more reference.
            settings = self._settings.model_copy(update={"references": self._openable(self._settings.references)})
            clock, connections = (options.get("time_zone"), now or options.get("now")), Connections(looks)
            try:
                return open_inputs(
                    data, self._openable(given), settings, *clock, self._spark, idle, options.get("engine"), connections
                )
            except SparkDQError as error:
                connections.close()
                blamed = [name for name in names - self._unopened.keys() if str(error).startswith(_place_of(name))]
                if not blamed:
                    raise
                self._unopened[blamed[0]] = str(error)

    def _openable(self, references: Mapping[str, Any]) -> dict[str, Any]:
        return {name: each for name, each in references.items() if name not in self._unopened}

    def _bind(self, inputs: Inputs, recall: Recall | None) -> Evaluation:
        misfits = Misfits(Secrets(inputs.catalog, self._settings.sensitive, has_misfits=True).suspects, self._mask)
        rules = Rules(self._levels, misfits)
        reading = [(each, None) for each in reading_checks(inputs, self._levels, self._settings.read)]
        for check, origin in [*reading, *self._fitted(inputs.catalog.schemas[None], misfits)]:
            rules.place(check)
            with misfits.noting(check):
                self._require_references(check, origin, _references_of(check, self._unopened))
                try:
                    rules.bind(check, inputs, origin, recall)
                except MissingReferenceDatasetError as error:  # Only now does a user's own check tell what it reads.
                    self._require_references(check, origin, [n for n in self._unopened if f'"{n}" was' in str(error)])
                    raise
        return Evaluation(rules, inputs, self._options.get("optimize", True))

    def _fitted(self, schema: Schema, misfits: Misfits) -> list[tuple[BaseCheck, str | None]]:
        checks, fitting = self._checks, []
        for check in checks:
            with misfits.noting(check):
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
    """How an error in opening a reference begins."""
    return f'the reference "{reference}": '
