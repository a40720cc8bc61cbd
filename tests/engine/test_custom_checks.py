import polars as pl
import pytest

import sparkdq
from sparkdq.core import (
    AggregateEvaluationResult,
    BaseAggregateCheck,
    BaseAggregateCheckConfig,
    BaseRowCheck,
    BaseRowCheckConfig,
    ConditionCheck,
    IntegrityCheckMixin,
    ObservableAggregateCheck,
    Severity,
    sql,
)
from sparkdq.exceptions import RuntimeCheckConfigurationError, UnsupportedExpressionError
from sparkdq.plugin import register_check_config
from tests.support.engines import check


class PositiveCheck(BaseRowCheck):
    def __init__(self, check_id, column, severity=Severity.CRITICAL):
        super().__init__(check_id=check_id, severity=severity)
        self.column = column

    def validate(self, df):
        return self.with_check_result_column(df, df[self.column] <= 0)


@register_check_config(check_name="test-positive-check")
class PositiveCheckConfig(BaseRowCheckConfig):
    check_class = PositiveCheck
    column: str


class TotalCheck(ObservableAggregateCheck):
    def __init__(self, check_id, total, tolerance, severity=Severity.CRITICAL):
        super().__init__(check_id, severity)
        self.total, self.tolerance = total, tolerance

    def aggregations(self):
        from pyspark.sql import functions

        return {"sum": functions.sum("a")}

    def _evaluate_from_agg_results(self, results):
        return AggregateEvaluationResult(abs(results["sum"] - self.total) <= self.tolerance, results)


@register_check_config(check_name="test-total-check")
class TotalCheckConfig(BaseAggregateCheckConfig):
    check_class = TotalCheck
    total: int
    tolerance: float = 0.5


class SameSizeCheck(IntegrityCheckMixin, BaseAggregateCheck):
    def _evaluate_logic(self, df):
        return AggregateEvaluationResult(df.count() == self.get_reference_df("other").count(), {"columns": df.columns})


class MultipleOfCheck(ConditionCheck, name="test-multiple-of-check"):
    column: str
    factor: int

    def holds(self, table):
        return sql(":value % :factor = 0", value=table.column(self.column), factor=self.factor)


ROWS = [(1, 4), (2, -1), (3, None)]


def test_spark_checks_mix_with_built_in_ones(spark_engine):
    frame = spark_engine.frame("id int, a int", ROWS)
    suite = [
        check("test-positive", check_id="a", column="a"),
        check("null", check_id="present", columns=["a"]),
        check("test-positive", check_id="first.only", column="a", where="id = 1"),
        check("test-total", check_id="total", total=3),
        check("test-total", check_id="filtered", total=3, where="id = 1", severity="warning"),
        SameSizeCheck("size"),
    ]
    options = {"references": {"other": frame}}
    assert spark_engine.errors(frame, suite, **options) == {1: ["filtered"], 2: ["a"], 3: ["present"]}
    result = spark_engine.validate(frame, suite, **options)
    assert [each.metrics for each in result.aggregate_results] == [{"sum": 3}, {"sum": 4}, {"columns": ["id", "a"]}]
    assert result.aggregate_results[0].parameters == {"total": 3, "tolerance": 0.5}
    assert sorted(row["a"] for row in spark_engine.rows(result.pass_df())) == [4]
    assert TotalCheck("alone", 3, 0).evaluate(frame).passed


@pytest.mark.parametrize("tamper", [lambda df: df.filter("a > 0"), lambda df: df.drop("id")], ids=["rows", "columns"])
def test_a_spark_check_may_not_lose_data(spark_engine, tamper):
    class Tampering(PositiveCheck):
        def validate(self, df):
            return super().validate(tamper(df))

    with pytest.raises(RuntimeCheckConfigurationError, match='check "c"'):
        spark_engine.validate(spark_engine.frame("id int, a int", ROWS), [Tampering("c", "a")]).pass_df()


def test_a_spark_check_is_refused_embedded():
    with pytest.raises(UnsupportedExpressionError, match="PositiveCheck"):
        sparkdq.validate(pl.DataFrame({"a": [1]}), [PositiveCheck("c", "a")])


def test_a_sql_check_runs_on_each_engine_with_the_common_options(engine):
    assert engine.failing(
        "a int",
        [4, 3, None, 5],
        even=check("test-multiple-of", column="a", factor=2),
        lenient=check("test-multiple-of", column="a", factor=2, nulls="pass", where="id < 3"),
    ) == {"even": [1, 2, 3], "lenient": [1]}
