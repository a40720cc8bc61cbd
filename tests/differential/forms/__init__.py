"""The shapes of SQL that are drawn, by family and by the type that they give.

In a form, `{int}` is any expression of that type (a word of `frames.POOLS`, or of `UNIONS`), `{int_1}` is that very
column, and `{a|b}` is one of those texts. `ROUGH` lists forms whose doubles may differ in their last bits, as two
maths libraries do; no other form is built on them. `DEPARTURES` lists forms where the rules differ from plain Spark.
"""

from importlib import import_module
from pkgutil import iter_modules

FAMILIES = {module.name: import_module(f"{__name__}.{module.name}") for module in iter_modules(__path__)}

UNIONS = {
    "integer": ["tinyint", "int", "bigint"],
    "exact": ["tinyint", "int", "bigint", "decimal", "wide"],
    "number": ["tinyint", "int", "bigint", "decimal", "wide", "float", "double"],
    "time": ["date", "timestamp", "ntz"],
    "scalar": ["boolean", "int", "bigint", "decimal", "wide", "float", "double", "string", "date", "timestamp", "ntz"],
    "array": ["ints", "doubles", "strings", "structs"],
}

CONSTANTS = {
    "boolean": ["true", "false"],
    "tinyint": ["1Y", "-128Y"],
    "int": ["0", "1", "2", "-1", "3", "10", "2147483647"],
    "bigint": ["0L", "7L", "9007199254740993"],
    "decimal": ["0.1", "2.50", "-1.5", "0.0"],
    "double": ["0.1D", "1e3", "-0.0D", "3D"],
    "string": ["''", "'a'", "' '", "'12'", "'1.5'", "'2024-01-05'", "'é'"],
    "date": ["DATE '2024-02-29'", "DATE '2024-03-10'"],
    "timestamp": ["TIMESTAMP '2024-03-10 02:30:00'", "TIMESTAMP '2024-01-05T10:00:00Z'"],
    "ntz": ["TIMESTAMP_NTZ '2024-11-03 01:30:00'"],
    "duration": ["INTERVAL 1 DAY", "INTERVAL 36 HOURS", "INTERVAL '-0.5' SECOND"],
}
