"""Each warehouse's casts and type names."""

from __future__ import annotations

from sparkdq.management.translation.model import UntranslatableError
from sparkdq.management.translation.sql.dialects import Dialect
from sparkdq.management.translation.sql.pieces import Kind, Piece
from sparkdq.management.translation.sql.reader import Reader
from sparkdq.sql.syntax.literals import parse_duration

_TYPES: dict[tuple[str, Kind], str] = {
    ("bigint", "whole"): "tinyint smallint int integer bigint int2 int4 int8 int64 long byteint",
    ("decimal", "decimal"): "decimal numeric number dec bignumeric",
    ("double", "double"): "double float float4 float8 float64 real",
    ("string", "text"): "string text varchar nvarchar",
    ("boolean", "boolean"): "boolean bool",
    ("date", "date"): "date",
    ("timestamp", "timestamp"): "timestamp timestamptz timestamp_ltz timestamp_tz timestamp_ntz datetime",
    ("interval", "interval"): "interval",
}
_BY_NAME = {name: type for type, names in _TYPES.items() for name in names.split()}
_ONLY_IN = {"int64": "bigquery", "float64": "bigquery", "bignumeric": "bigquery", "number": "snowflake"}
_PLAIN_DECIMAL = {"bigquery": (38, 9), "duckdb": (18, 3), "postgres": (38, 18), "redshift": (18, 0), "spark": (10, 0)}
_SINGLE_PRECISION = {
    "float": "duckdb spark",
    "float4": "duckdb postgres redshift",
    "real": "duckdb postgres redshift spark trino",
}


def read_cast(reader: Reader, start: int, value: Piece, *, closes: bool) -> Piece:
    """The rest of a cast, from its type on. `closes` says that a bracket ends it."""
    type_start, name, sizes = reader.next_start, reader.take("word").key, list[int]()
    reader.accept("precision")
    name = "varchar" if name == "character" and reader.accept("varying") else name
    while reader.accept("," if sizes else "("):
        sizes.append(reader.integer())
        if reader.accept(")"):
            break
    _ = reader.accept("with", "time", "zone") or reader.accept("without", "time", "zone")
    written = reader.kept(type_start)
    if closes:
        reader.expect(")")
    dialect = reader.dialect
    type, kind = _type(name, sizes, dialect)
    if kind == "interval":
        parse_duration(value.text)
        return Piece(f"INTERVAL {value}", kind)
    may_have_fraction = value.kind not in ("whole", "boolean", "text") and not value.is_rounded
    if kind == "whole" and may_have_fraction and not dialect.among("spark"):
        # Spark cuts the fraction off.
        rounding = "bround" if value.kind == "double" and dialect.among("duckdb postgres") else "round"
        number = f"CAST({value} AS DECIMAL(38, 18))" if value.kind == "unknown" else value
        return Piece(f"CAST({rounding}({number}) AS BIGINT)", kind)
    if kind == "text" and sizes and dialect.among("postgres redshift trino"):
        return Piece(f"left(CAST({value} AS STRING), {sizes[0]})", kind)
    if type != "".join(written.sql.lower().split()):
        written = written._replace(sql=type.upper() if written.sql.isupper() else type)
    typed = reader.kept(start, value, written, kind=kind)
    return typed._replace(sql="try" + typed.sql[4:]) if closes and typed.sql[:4].lower() == "safe" else typed


def _type(name: str, sizes: list[int], dialect: Dialect) -> tuple[str, Kind]:
    if name not in _BY_NAME:
        raise UntranslatableError(f"a cast to {name} is not translated")
    if name in _ONLY_IN:
        dialect.require(_ONLY_IN[name], f"the type {name}")
    type, kind = _BY_NAME[name]
    if kind == "decimal":
        default = (38, 18) if name == "bignumeric" else _PLAIN_DECIMAL.get(dialect.name, (38, 0))
        precision, scale = (*sizes, 0)[:2] if sizes else default
        return f"{'numeric' if name == 'numeric' else type}({precision},{scale})", kind
    if sizes and kind != "text":
        raise UntranslatableError(f"a cast to {name}({sizes[0]}) is not translated")
    if dialect.is_given and dialect.among(_SINGLE_PRECISION.get(name, "")):
        return "float", kind
    if name in ("int", "integer", "smallint") and dialect.is_given and not dialect.among("bigquery snowflake"):
        return name, kind
    return ("timestamp_ntz" if name == "timestamp_ntz" else type), kind
