"""What each warehouse's functions mean. One that is not listed here is refused, even if we have one of its name."""

from __future__ import annotations

import re
from collections.abc import Callable

from sparkdq.management.translation.model import UntranslatableError
from sparkdq.management.translation.sql import matching, times
from sparkdq.management.translation.sql.pieces import Call, Kind, Piece, bracketed, common_kind

_ALIKE: dict[Kind, str] = {
    "whole": "count length char_length character_length len octet_length row_number rank dense_rank",
    "double": "sqrt cbrt exp ln log10 log2 power pow pi sin cos tan asin acos atan atan2 degrees radians corr median "
    "stddev stddev_samp stddev_pop variance var_samp var_pop try_divide percentile",
    "text": "lower upper lcase ucase replace reverse md5 repeat translate",
    "boolean": "bool_and bool_or every startswith endswith contains isnan equal_null",
    "date": "make_date",
    "unknown": "sign lag lead isnotnull nanvl pmod bround size get_json_object substring_index",
}
_KINDS = {name: kind for kind, names in _ALIKE.items() for name in names.split()}
# These have the type of their arguments.
_PASSING = ("abs", "mod", "min", "max", "coalesce", "ifnull", "nvl")
_RENAMED = {
    "iff": "if",
    "iif": "if",
    "countif": "count_if",
    "logical_and": "bool_and",
    "logical_or": "bool_or",
    "booland_agg": "bool_and",
    "boolor_agg": "bool_or",
    "starts_with": "startswith",
    "ends_with": "endswith",
    "is_nan": "isnan",
    "strpos": "instr",
    "mean": "avg",
    "variance_samp": "var_samp",
    "variance_pop": "var_pop",
    "date_from_parts": "make_date",
    "quantile_cont": "percentile",
    "safe_divide": "try_divide",
}
_TEMPLATES: dict[str, tuple[str, Kind]] = {
    "zeroifnull": ("coalesce({0}, 0)", "unknown"),
    "nullifzero": ("nullif({0}, 0)", "unknown"),
    "div0": ("if({1} = 0, {0} * 0, {0} / {1})", "double"),
    "charindex": ("instr({1}, {0})", "whole"),
}
# What `trim` takes off, where that is more than spaces.
_TRIMMED = {
    "bigquery": r"[\\p{Z}\\t-\\r\\x85]",
    "duckdb": r"\\p{Zs}",
    "trino": r"[\\p{Z}\\t-\\r\\x1c-\\x1f&&[^\\xa0\\u2007\\u202f]]",
}


def translate_call(call: Call) -> Piece:
    if name := _RENAMED.get(call.name):
        call = call._replace(name=name, typed=call.renamed(name).sql)
    if rule := _RULES.get(call.name):
        return rule(call)
    if call.name in _TEMPLATES:
        template, kind = _TEMPLATES[call.name]
        return Piece(template.format(*map(bracketed, call.take(1 + ("{1}" in template)))), kind)
    if call.name == "md5" and call.dialect.if_given in ("bigquery", "trino"):
        call.refuse()
    if call.name in _KINDS:
        return call.kept(_KINDS[call.name])
    if call.name in _PASSING:
        return call.kept(common_kind(call.args))
    raise UntranslatableError(f"the function {call.name}() is not translated")


def _choice(call: Call) -> Piece:
    return call.kept(common_kind(call.take(2)[:1] if call.name == "nullif" else call.take(3)[1:]))


def _round(call: Call) -> Piece:
    value, *places = call.args if call.name == "round" and call.args[1:] else call.take(1)
    to_even = call.name == "round" and value.kind == "double" and call.dialect.if_given == "postgres"
    rounded = call.renamed("bround" if to_even else call.name, value.kind)
    return rounded._replace(is_rounded=all(each.integer == 0 for each in places))


def _sum(call: Call) -> Piece:
    (value,) = call.take(1)
    if call.name == "sum":
        # PostgreSQL's sum of big integers is a decimal, and its sum of small ones is not.
        is_unsure = call.dialect.among("postgres") and value.kind == "whole" and not re.match("(?i)case", value.sql)
        return call.kept("unknown" if is_unsure else value.kind)
    if call.dialect.if_given == "redshift" and value.kind != "double":
        raise UntranslatableError("avg() cuts its result to the scale of its argument, which the text does not show")
    return call.kept("double" if value.kind == "double" or call.dialect.among("duckdb") else "decimal")


def _count_if(call: Call) -> Piece:
    (condition,) = call.take(1)
    # DuckDB's is NULL where there is nothing to count.
    return Piece(f"sum(int({condition}))", "whole") if call.dialect.if_given == "duckdb" else call.kept("whole")


def _concat(call: Call) -> Piece:
    if all(each.constant is not None for each in call.args) or not call.dialect.among("duckdb postgres"):
        return call.kept("text")
    return Piece(f"concat_ws('', {', '.join(map(str, call.args))})", "text")


def _null_if_any(call: Call) -> Piece:
    """Some warehouses pass over a NULL argument, as we do. To the others it makes the result NULL."""
    kind = "text" if call.name == "concat_ws" else common_kind(call.args)
    strict = "snowflake" if call.name == "concat_ws" else "bigquery snowflake trino"
    tests = [f"{bracketed(each)} IS NULL" for each in call.args if each.constant is None]
    if tests and call.dialect.among(strict):
        return Piece(f"if({' OR '.join(tests)}, NULL, {call.typed})", kind)
    return call.kept(kind)


def _log(call: Call) -> Piece:
    if len(call.args) == 1:
        call.dialect.require("bigquery duckdb postgres redshift spark", "log() with no base")
        return call.renamed("ln" if call.dialect.among("bigquery spark") else "log10", "double")
    first, second = call.take(2)
    return Piece(f"log({second}, {first})", "double") if call.dialect.among("bigquery") else call.kept("double")


def _trim(call: Call) -> Piece:
    if len(call.args) == 2:
        value, characters = call.args
        if call.dialect.if_given == "spark" and call.name != "btrim":
            return call.kept("text")
        side = {"ltrim": "LEADING", "rtrim": "TRAILING"}.get(call.name, "BOTH")
        # Spark has the characters first, so a constant in second place rules it out.
        return Piece(f"trim({side} {characters} FROM {value})", "text") if characters.constant else call.refuse()
    (value,) = call.take(1)
    if (spaces := _TRIMMED.get(call.dialect.if_given or "")) is None:
        return call.kept("text")
    ends = {"ltrim": "^{0}+", "rtrim": r"{0}+\\z"}.get(call.name, r"^{0}+|{0}+\\z")
    return Piece(f"regexp_replace({value}, '{ends.format(spaces)}', '')", "text")


def _counted(call: Call) -> Piece:
    """Warehouses agree on a part of a text only while its positions and lengths are positive."""
    numbers = call.args[2:] if call.name == "split_part" else call.args[1:2] if "pad" in call.name else call.args[1:]
    for number in numbers:
        is_position = re.fullmatch(r"(?i)(?:position|instr|length|len)\([^()]*\) ?\+ ?[1-9]", number.sql)
        if (number.integer or 0) < 1 and not is_position:
            raise UntranslatableError(f"{call.name}() is translated only with positive constants")
    return call.refuse() if call.name == "split_part" and call.dialect.if_given == "trino" else call.kept("text")


def _position(call: Call) -> Piece:
    call.take(2)
    return call.kept("whole")


def _last_day(call: Call) -> Piece:
    call.take(1)
    return call.kept("date")


def _is_null(call: Call) -> Piece:
    return call.renamed("coalesce", common_kind(call.args)) if call.args[1:] else call.kept("boolean")


_BY_NAMES: dict[str, Callable[[Call], Piece]] = {
    **times.FUNCTIONS,
    **matching.FUNCTIONS,
    "if nvl2 nullif": _choice,
    "round floor ceil ceiling": _round,
    "sum avg": _sum,
    "count_if": _count_if,
    "concat": _concat,
    "concat_ws greatest least": _null_if_any,
    "log": _log,
    "trim ltrim rtrim btrim": _trim,
    "substr substring left right lpad rpad split_part": _counted,
    "position instr": _position,
    "isnull": _is_null,
    "last_day": _last_day,
}
_RULES = {name: rule for names, rule in _BY_NAMES.items() for name in names.split()}
