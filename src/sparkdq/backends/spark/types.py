"""Spark's type objects as ours."""

from __future__ import annotations

from pyspark.sql import types as spark

from sparkdq.exceptions import InvalidSQLExpressionError
from sparkdq.sql import DataType, types
from sparkdq.sql.syntax.type_names import parse_type


def from_spark(type: spark.DataType) -> DataType:
    if isinstance(type, spark.ArrayType):
        return types.array(from_spark(type.elementType))
    if isinstance(type, spark.MapType):
        return types.map_of(from_spark(type.keyType), from_spark(type.valueType))
    if isinstance(type, spark.StructType):
        return types.struct((field.name, from_spark(field.dataType)) for field in type.fields)
    if isinstance(type, spark.StringType):
        return types.STRING
    try:
        return parse_type(type.simpleString())
    except InvalidSQLExpressionError:
        return types.other(type.simpleString())
