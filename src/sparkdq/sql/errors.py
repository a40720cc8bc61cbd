"""The error for SQL whose argument types match none of our rules."""

from sparkdq.exceptions import InvalidSQLExpressionError, UnsupportedExpressionError


class TypeMismatchError(InvalidSQLExpressionError, UnsupportedExpressionError):
    """We have no rule for these types. Only Spark can say whether it has one."""
