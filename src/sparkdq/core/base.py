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
    """What every check has: an id and a severity.

    Args:
        check_id: The check's name in results. It must be unique in its set.
        severity: `critical` or `warning`.

    Raises:
        InvalidSeverityLevelError: For any other severity.
    """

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
    """A check that judges each row. Subclass it and define `validate`, for a check that runs on Spark only.

    For a rule that SQL can state, subclass `ConditionCheck`, which runs on both engines.

    Example:
        class PositiveTotal(BaseRowCheck):
            def validate(self, df):
                return self.with_check_result_column(df, df["total"] <= 0)
    """

    def validate(self, df: Any) -> Any:
        """Mark the rows that fail.

        Args:
            df: The rows to judge.

        Returns:
            Every row and column of `df`, and a boolean column named by the check's id that is true where a row fails.
        """
        raise NotImplementedError(f"{type(self).__name__} must define validate(df).")

    def with_check_result_column(self, df: DataFrame, condition: Column) -> DataFrame:
        """Add the column that `validate` must return.

        Args:
            df: The frame that `validate` was given.
            condition: True on the rows that fail. A row on which it is NULL passes.

        Returns:
            `df` with a boolean column, never NULL, named by the check's id.
        """
        marked = df.withColumn(self.check_id, condition.cast("boolean").eqNullSafe(True))
        # The engine need not count the rows of a frame that is only its own with one more column.
        vars(marked)["_dq_made_from"] = df
        return marked


class BaseAggregateCheck(BaseCheck):
    """A check that judges the rows as a whole. A subclass runs its own Spark queries in `_evaluate_logic`.

    Example:
        class HasRows(BaseAggregateCheck):
            def _evaluate_logic(self, df):
                rows = df.count()
                return AggregateEvaluationResult(rows > 0, {"rows": rows})
    """

    def evaluate(self, df: Any) -> AggregateCheckResult:
        """Run this check by itself.

        Args:
            df: The rows to judge.

        Returns:
            The verdict and the metrics, with the check's id, severity and parameters.
        """
        return self._dq_result(self._evaluate_logic(df))

    def _evaluate_logic(self, df: DataFrame) -> AggregateEvaluationResult:
        """Compute the verdict and the metrics. A subclass defines it."""
        raise NotImplementedError(f"{type(self).__name__} must define _evaluate_logic(df).")

    def _dq_result(self, result: AggregateEvaluationResult) -> AggregateCheckResult:
        return AggregateCheckResult(type(self).__name__, self.check_id, self.severity, self._dq_parameters(), result)


class ObservableAggregateCheck(BaseAggregateCheck):
    """An aggregate check in Spark's API whose measures join the run's shared pass.

    Example:
        class HasRows(ObservableAggregateCheck):
            def aggregations(self):
                return {"rows": F.count("*")}

            def _evaluate_from_agg_results(self, results):
                return AggregateEvaluationResult(results["rows"] > 0, results)
    """

    def aggregations(self) -> dict[str, Column]:
        """The aggregates to compute, by name. A subclass defines it."""
        raise NotImplementedError(f"{type(self).__name__} must define aggregations().")

    def _evaluate_from_agg_results(self, results: dict[str, Any]) -> AggregateEvaluationResult:
        """The verdict and the metrics, given the value of each aggregate by name. A subclass defines it."""
        raise NotImplementedError(f"{type(self).__name__} must define _evaluate_from_agg_results(results).")

    def _evaluate_logic(self, df: DataFrame) -> AggregateEvaluationResult:
        measures = self.aggregations()
        (row,) = df.agg(*measures.values()).collect()
        return self._evaluate_from_agg_results(dict(zip(measures, row, strict=True)))


class IntegrityCheckMixin:
    """Gives a check the run's reference datasets, through `get_reference_df`.

    Example:
        class NoMoreThanOrders(IntegrityCheckMixin, BaseAggregateCheck):
            def _evaluate_logic(self, df):
                return AggregateEvaluationResult(df.count() <= self.get_reference_df("orders").count())
    """

    def inject_reference_datasets(self, datasets: Mapping[str, Any]) -> None:
        """Give the check its references, by name. A run does this; call it yourself to test a check alone."""
        vars(self)["_dq_references"] = dict(datasets)

    def get_reference_df(self, name: str) -> Any:
        """The reference dataset of this name.

        Raises:
            MissingReferenceDatasetError: If the run was given none of that name.
        """
        datasets = self._dq_injected()
        if name not in datasets:
            hint = did_you_mean(name, datasets)
            raise MissingReferenceDatasetError(f'the reference dataset "{name}" was not given.{hint}')
        return datasets[name]

    def _dq_injected(self) -> ReferenceDatasetDict:
        datasets: ReferenceDatasetDict = vars(self).get("_dq_references", {})
        return datasets
