"""The catalogue. Each check is one class, which is its own config: `NullCheckConfig` is `NullCheck`."""

from sparkdq.checks.anomalies import AnomalyCheck
from sparkdq.checks.bounds import (
    DateBetweenCheck,
    DateMaxCheck,
    DateMinCheck,
    NumericBetweenCheck,
    NumericMaxCheck,
    NumericMinCheck,
    TimestampBetweenCheck,
    TimestampMaxCheck,
    TimestampMinCheck,
)
from sparkdq.checks.columns import ColumnsCheck
from sparkdq.checks.comparisons import ColumnEqualCheck, ColumnGreaterThanCheck, ColumnLessThanCheck
from sparkdq.checks.completeness import ColumnsAreCompleteCheck, CompletenessRatioCheck
from sparkdq.checks.conditions import SqlCheck
from sparkdq.checks.distinct import DistinctRatioCheck, UniqueRatioCheck, UniqueRowsCheck
from sparkdq.checks.drift import DriftCheck
from sparkdq.checks.freshness import FreshnessCheck, MaxAgeCheck, NotInFutureCheck
from sparkdq.checks.keys import FunctionalDependencyCheck, UniqueCheck
from sparkdq.checks.kinds import ColumnTypeCheck
from sparkdq.checks.metrics import DuplicateCountCheck, MetricCheck, MetricMatchCheck, ValuesPresentCheck
from sparkdq.checks.nulls import AtLeastOneNotNullCheck, ExactlyOneNotNullCheck, NotNullCheck, NullCheck
from sparkdq.checks.outliers import OutlierCheck
from sparkdq.checks.queries import QueryCheck
from sparkdq.checks.reconciliation import ReconcileCheck
from sparkdq.checks.references import ForeignKeyCheck, LookupCheck, ReferenceCheck
from sparkdq.checks.row_counts import RowCountBetweenCheck, RowCountExactCheck, RowCountMaxCheck, RowCountMinCheck
from sparkdq.checks.sequences import MonotonicCheck, NoGapsCheck, NoOverlapCheck
from sparkdq.checks.sets import IsContainedInCheck, IsNotContainedInCheck
from sparkdq.checks.structure import ColumnPresenceCheck, SchemaCheck
from sparkdq.checks.text import (
    NotBlankCheck,
    RegexMatchCheck,
    RegexNotMatchCheck,
    StringLengthBetweenCheck,
    StringMaxLengthCheck,
    StringMinLengthCheck,
)
from sparkdq.checks.typed import FiniteCheck, TypeCheck
from sparkdq.checks.well_formed import FormatCheck

AnomalyCheckConfig = AnomalyCheck
AtLeastOneNotNullCheckConfig = AtLeastOneNotNullCheck
ColumnEqualCheckConfig = ColumnEqualCheck
ColumnGreaterThanCheckConfig = ColumnGreaterThanCheck
ColumnLessThanCheckConfig = ColumnLessThanCheck
ColumnPresenceCheckConfig = ColumnPresenceCheck
ColumnTypeCheckConfig = ColumnTypeCheck
ColumnsAreCompleteCheckConfig = ColumnsAreCompleteCheck
ColumnsCheckConfig = ColumnsCheck
CompletenessRatioCheckConfig = CompletenessRatioCheck
DateBetweenCheckConfig = DateBetweenCheck
DateMaxCheckConfig = DateMaxCheck
DateMinCheckConfig = DateMinCheck
DistinctRatioCheckConfig = DistinctRatioCheck
DriftCheckConfig = DriftCheck
DuplicateCountCheckConfig = DuplicateCountCheck
ExactlyOneNotNullCheckConfig = ExactlyOneNotNullCheck
FiniteCheckConfig = FiniteCheck
ForeignKeyCheckConfig = ForeignKeyCheck
FormatCheckConfig = FormatCheck
FreshnessCheckConfig = FreshnessCheck
FunctionalDependencyCheckConfig = FunctionalDependencyCheck
IsContainedInCheckConfig = IsContainedInCheck
IsNotContainedInCheckConfig = IsNotContainedInCheck
LookupCheckConfig = LookupCheck
MaxAgeCheckConfig = MaxAgeCheck
MetricCheckConfig = MetricCheck
MetricMatchCheckConfig = MetricMatchCheck
MonotonicCheckConfig = MonotonicCheck
NoGapsCheckConfig = NoGapsCheck
NoOverlapCheckConfig = NoOverlapCheck
NotBlankCheckConfig = NotBlankCheck
NotInFutureCheckConfig = NotInFutureCheck
NotNullCheckConfig = NotNullCheck
NullCheckConfig = NullCheck
NumericBetweenCheckConfig = NumericBetweenCheck
NumericMaxCheckConfig = NumericMaxCheck
NumericMinCheckConfig = NumericMinCheck
OutlierCheckConfig = OutlierCheck
QueryCheckConfig = QueryCheck
ReconcileCheckConfig = ReconcileCheck
ReferenceCheckConfig = ReferenceCheck
RegexMatchCheckConfig = RegexMatchCheck
RegexNotMatchCheckConfig = RegexNotMatchCheck
RowCountBetweenCheckConfig = RowCountBetweenCheck
RowCountExactCheckConfig = RowCountExactCheck
RowCountMaxCheckConfig = RowCountMaxCheck
RowCountMinCheckConfig = RowCountMinCheck
SchemaCheckConfig = SchemaCheck
SqlCheckConfig = SqlCheck
StringLengthBetweenCheckConfig = StringLengthBetweenCheck
StringMaxLengthCheckConfig = StringMaxLengthCheck
StringMinLengthCheckConfig = StringMinLengthCheck
TimestampBetweenCheckConfig = TimestampBetweenCheck
TimestampMaxCheckConfig = TimestampMaxCheck
TimestampMinCheckConfig = TimestampMinCheck
TypeCheckConfig = TypeCheck
UniqueCheckConfig = UniqueCheck
UniqueRatioCheckConfig = UniqueRatioCheck
UniqueRowsCheckConfig = UniqueRowsCheck
ValuesPresentCheckConfig = ValuesPresentCheck

__all__ = [
    "AnomalyCheck",
    "AnomalyCheckConfig",
    "AtLeastOneNotNullCheck",
    "AtLeastOneNotNullCheckConfig",
    "ColumnEqualCheck",
    "ColumnEqualCheckConfig",
    "ColumnGreaterThanCheck",
    "ColumnGreaterThanCheckConfig",
    "ColumnLessThanCheck",
    "ColumnLessThanCheckConfig",
    "ColumnPresenceCheck",
    "ColumnPresenceCheckConfig",
    "ColumnTypeCheck",
    "ColumnTypeCheckConfig",
    "ColumnsAreCompleteCheck",
    "ColumnsAreCompleteCheckConfig",
    "ColumnsCheck",
    "ColumnsCheckConfig",
    "CompletenessRatioCheck",
    "CompletenessRatioCheckConfig",
    "DateBetweenCheck",
    "DateBetweenCheckConfig",
    "DateMaxCheck",
    "DateMaxCheckConfig",
    "DateMinCheck",
    "DateMinCheckConfig",
    "DistinctRatioCheck",
    "DistinctRatioCheckConfig",
    "DriftCheck",
    "DriftCheckConfig",
    "DuplicateCountCheck",
    "DuplicateCountCheckConfig",
    "ExactlyOneNotNullCheck",
    "ExactlyOneNotNullCheckConfig",
    "FiniteCheck",
    "FiniteCheckConfig",
    "ForeignKeyCheck",
    "ForeignKeyCheckConfig",
    "FormatCheck",
    "FormatCheckConfig",
    "FreshnessCheck",
    "FreshnessCheckConfig",
    "FunctionalDependencyCheck",
    "FunctionalDependencyCheckConfig",
    "IsContainedInCheck",
    "IsContainedInCheckConfig",
    "IsNotContainedInCheck",
    "IsNotContainedInCheckConfig",
    "LookupCheck",
    "LookupCheckConfig",
    "MaxAgeCheck",
    "MaxAgeCheckConfig",
    "MetricCheck",
    "MetricCheckConfig",
    "MetricMatchCheck",
    "MetricMatchCheckConfig",
    "MonotonicCheck",
    "MonotonicCheckConfig",
    "NoGapsCheck",
    "NoGapsCheckConfig",
    "NoOverlapCheck",
    "NoOverlapCheckConfig",
    "NotBlankCheck",
    "NotBlankCheckConfig",
    "NotInFutureCheck",
    "NotInFutureCheckConfig",
    "NotNullCheck",
    "NotNullCheckConfig",
    "NullCheck",
    "NullCheckConfig",
    "NumericBetweenCheck",
    "NumericBetweenCheckConfig",
    "NumericMaxCheck",
    "NumericMaxCheckConfig",
    "NumericMinCheck",
    "NumericMinCheckConfig",
    "OutlierCheck",
    "OutlierCheckConfig",
    "QueryCheck",
    "QueryCheckConfig",
    "ReconcileCheck",
    "ReconcileCheckConfig",
    "ReferenceCheck",
    "ReferenceCheckConfig",
    "RegexMatchCheck",
    "RegexMatchCheckConfig",
    "RegexNotMatchCheck",
    "RegexNotMatchCheckConfig",
    "RowCountBetweenCheck",
    "RowCountBetweenCheckConfig",
    "RowCountExactCheck",
    "RowCountExactCheckConfig",
    "RowCountMaxCheck",
    "RowCountMaxCheckConfig",
    "RowCountMinCheck",
    "RowCountMinCheckConfig",
    "SchemaCheck",
    "SchemaCheckConfig",
    "SqlCheck",
    "SqlCheckConfig",
    "StringLengthBetweenCheck",
    "StringLengthBetweenCheckConfig",
    "StringMaxLengthCheck",
    "StringMaxLengthCheckConfig",
    "StringMinLengthCheck",
    "StringMinLengthCheckConfig",
    "TimestampBetweenCheck",
    "TimestampBetweenCheckConfig",
    "TimestampMaxCheck",
    "TimestampMaxCheckConfig",
    "TimestampMinCheck",
    "TimestampMinCheckConfig",
    "TypeCheck",
    "TypeCheckConfig",
    "UniqueCheck",
    "UniqueCheckConfig",
    "UniqueRatioCheck",
    "UniqueRatioCheckConfig",
    "UniqueRowsCheck",
    "UniqueRowsCheckConfig",
    "ValuesPresentCheck",
    "ValuesPresentCheckConfig",
]
