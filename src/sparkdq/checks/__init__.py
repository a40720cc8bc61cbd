"""The catalogue. Each check is one class, which is its own config: `NullCheckConfig` is `NullCheck`."""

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
from sparkdq.checks.comparisons import ColumnGreaterThanCheck, ColumnLessThanCheck
from sparkdq.checks.completeness import ColumnsAreCompleteCheck, CompletenessRatioCheck
from sparkdq.checks.distinct import DistinctRatioCheck, UniqueRatioCheck, UniqueRowsCheck
from sparkdq.checks.freshness import FreshnessCheck
from sparkdq.checks.metrics import MetricCheck, MetricMatchCheck, ValuesPresentCheck
from sparkdq.checks.nulls import ExactlyOneNotNullCheck, NotNullCheck, NullCheck
from sparkdq.checks.reconciliation import ReconcileCheck
from sparkdq.checks.references import ForeignKeyCheck, LookupCheck, ReferenceCheck
from sparkdq.checks.row_counts import RowCountBetweenCheck, RowCountExactCheck, RowCountMaxCheck, RowCountMinCheck
from sparkdq.checks.sets import IsContainedInCheck, IsNotContainedInCheck
from sparkdq.checks.structure import ColumnPresenceCheck, SchemaCheck
from sparkdq.checks.text import RegexMatchCheck, StringLengthBetweenCheck, StringMaxLengthCheck, StringMinLengthCheck

ColumnGreaterThanCheckConfig = ColumnGreaterThanCheck
ColumnLessThanCheckConfig = ColumnLessThanCheck
ColumnPresenceCheckConfig = ColumnPresenceCheck
ColumnsAreCompleteCheckConfig = ColumnsAreCompleteCheck
CompletenessRatioCheckConfig = CompletenessRatioCheck
DateBetweenCheckConfig = DateBetweenCheck
DateMaxCheckConfig = DateMaxCheck
DateMinCheckConfig = DateMinCheck
DistinctRatioCheckConfig = DistinctRatioCheck
ExactlyOneNotNullCheckConfig = ExactlyOneNotNullCheck
ForeignKeyCheckConfig = ForeignKeyCheck
FreshnessCheckConfig = FreshnessCheck
IsContainedInCheckConfig = IsContainedInCheck
IsNotContainedInCheckConfig = IsNotContainedInCheck
LookupCheckConfig = LookupCheck
MetricCheckConfig = MetricCheck
MetricMatchCheckConfig = MetricMatchCheck
NotNullCheckConfig = NotNullCheck
NullCheckConfig = NullCheck
NumericBetweenCheckConfig = NumericBetweenCheck
NumericMaxCheckConfig = NumericMaxCheck
NumericMinCheckConfig = NumericMinCheck
ReconcileCheckConfig = ReconcileCheck
ReferenceCheckConfig = ReferenceCheck
RegexMatchCheckConfig = RegexMatchCheck
RowCountBetweenCheckConfig = RowCountBetweenCheck
RowCountExactCheckConfig = RowCountExactCheck
RowCountMaxCheckConfig = RowCountMaxCheck
RowCountMinCheckConfig = RowCountMinCheck
SchemaCheckConfig = SchemaCheck
StringLengthBetweenCheckConfig = StringLengthBetweenCheck
StringMaxLengthCheckConfig = StringMaxLengthCheck
StringMinLengthCheckConfig = StringMinLengthCheck
TimestampBetweenCheckConfig = TimestampBetweenCheck
TimestampMaxCheckConfig = TimestampMaxCheck
TimestampMinCheckConfig = TimestampMinCheck
UniqueRatioCheckConfig = UniqueRatioCheck
UniqueRowsCheckConfig = UniqueRowsCheck
ValuesPresentCheckConfig = ValuesPresentCheck

__all__ = [
    "ColumnGreaterThanCheck",
    "ColumnGreaterThanCheckConfig",
    "ColumnLessThanCheck",
    "ColumnLessThanCheckConfig",
    "ColumnPresenceCheck",
    "ColumnPresenceCheckConfig",
    "ColumnsAreCompleteCheck",
    "ColumnsAreCompleteCheckConfig",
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
    "ExactlyOneNotNullCheck",
    "ExactlyOneNotNullCheckConfig",
    "ForeignKeyCheck",
    "ForeignKeyCheckConfig",
    "FreshnessCheck",
    "FreshnessCheckConfig",
    "IsContainedInCheck",
    "IsContainedInCheckConfig",
    "IsNotContainedInCheck",
    "IsNotContainedInCheckConfig",
    "LookupCheck",
    "LookupCheckConfig",
    "MetricCheck",
    "MetricCheckConfig",
    "MetricMatchCheck",
    "MetricMatchCheckConfig",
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
    "ReconcileCheck",
    "ReconcileCheckConfig",
    "ReferenceCheck",
    "ReferenceCheckConfig",
    "RegexMatchCheck",
    "RegexMatchCheckConfig",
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
    "UniqueRatioCheck",
    "UniqueRatioCheckConfig",
    "UniqueRowsCheck",
    "UniqueRowsCheckConfig",
    "ValuesPresentCheck",
    "ValuesPresentCheckConfig",
]
