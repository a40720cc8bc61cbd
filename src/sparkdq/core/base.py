"""The base classes of all checks. Subclass them directly for a check written against Spark's own API."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from sparkdq.core.options import Options
from sparkdq.core.results import AggregateCheckResult, AggregateEvaluationResult
from sparkdq.core.severity import Severity
from sparkdq.exceptions import MissingReferenceDatasetError, did_you_mean

if TYPE_CHECKING:
    from pyspark.sql import Column, DataFrame

ReferenceDatasetDict = dict[str, Any]


class BaseCheck:
    check_id: str
    severity: Severity

    def __init__(self, check_id: str, severity: Severity | str = Severity.CRITICAL) -> None:
        self.check_id = check_id
        self.severity = Severity.parse(severity)

    @property
    def name(self) -> str:
        """The check's name in `_dq_errors`."""
        return type(self).__name__

    def _dq_options(self) -> Options:
        # Kept under reserved names, because a subclass may have a `tolerance` or a `where` of its own.
        options: Options = vars(self).get("_dq_configured", Options())
        return options

    def _dq_fails_only_nulls_of(self) -> Sequence[str]:
        """The columns, if a NULL in one of them is all that can fail the check."""
        return ()

    def _dq_parameters(self) -> dict[str, Any]:
        common = ("check_id", "severity")
        return {key: value for key, value in vars(self).items() if key[0] != "_" and key not in common}


class BaseRowCheck(BaseCheck):
    """A check that judges each row."""

    def validate(self, df: Any) -> Any:
        """The frame with a boolean column named by the check's id, which is true on the rows that fail."""
        raise NotImplementedError(f"{type(self).__name__} must define validate(df).")

    def with_check_result_column(self, df: DataFrame, condition: Column) -> DataFrame:
        marked = df.withColumn(self.check_id, condition.cast("boolean").eqNullSafe(True))
        # The engine need not count the rows of a frame that is only its own with one more column.
        vars(marked)["_dq_made_from"] = df
        return marked


class BaseAggregateCheck(BaseCheck):
    """A check that judges the rows as a whole."""

    def evaluate(self, df: Any) -> AggregateCheckResult:
        return self._dq_result(self._evaluate_logic(df))

    def _evaluate_logic(self, df: DataFrame) -> AggregateEvaluationResult:
        raise NotImplementedError(f"{type(self).__name__} must define _evaluate_logic(df).")

    def _dq_result(self, result: AggregateEvaluationResult) -> AggregateCheckResult:
        return AggregateCheckResult(type(self).__name__, self.check_id, self.severity, self._dq_parameters(), result)


class ObservableAggregateCheck(BaseAggregateCheck):
    """An aggregate check whose measures join the run's shared pass."""

    def aggregations(self) -> dict[str, Column]:
        raise NotImplementedError(f"{type(self).__name__} must define aggregations().")

    def _evaluate_from_agg_results(self, results: dict[str, Any]) -> AggregateEvaluationResult:
        raise NotImplementedError(f"{type(self).__name__} must define _evaluate_from_agg_results(results).")

    def _evaluate_logic(self, df: DataFrame) -> AggregateEvaluationResult:
        measures = self.aggregations()
        (row,) = df.agg(*measures.values()).collect()
        return self._evaluate_from_agg_results(dict(zip(measures, row, strict=True)))


class IntegrityCheckMixin:
    """For a check that reads other datasets. The engine injects the run's references."""

    def inject_reference_datasets(self, datasets: Mapping[str, Any]) -> None:
        vars(self)["_dq_references"] = dict(datasets)

    def get_reference_df(self, name: str) -> Any:
        datasets = self._dq_injected()
        if name not in datasets:
            hint = did_you_mean(name, datasets)
            raise MissingReferenceDatasetError(f'the reference dataset "{name}" was not given.{hint}')
        return datasets[name]

    def _dq_injected(self) -> ReferenceDatasetDict:
        datasets: ReferenceDatasetDict = vars(self).get("_dq_references", {})
        return datasets
