"""Functions of text, hashes and check digits."""

from __future__ import annotations

from functools import reduce
from string import ascii_uppercase

from sparkdq.backends.sql.common.dialect import Compile
from sparkdq.backends.sql.common.operands import unless_null
from sparkdq.backends.sql.postgresql.dialect import POSTGRESQL
from sparkdq.sql import Expr
from sparkdq.sql.types import BINARY

POSTGRESQL.template("length", "length({})")
POSTGRESQL.template("octet_length", "octet_length({})")
POSTGRESQL.template("trim", "btrim({}, {})")
POSTGRESQL.template("reverse", "reverse({})")
POSTGRESQL.template("contains", "(strpos({}, {}) > 0)")
POSTGRESQL.template("endswith", "(right({0}, length({1})) = {1})")
POSTGRESQL.template("like", "({} LIKE {})")
POSTGRESQL.template("characters", "string_to_array({}, NULL)")
POSTGRESQL.template("string as binary", "convert_to({}, 'UTF8')")


@POSTGRESQL.writes("upper", "lower")
def _change_case(node: Expr, text: str) -> str:
    """ICU's root locale has Java's mappings, such as ß to SS. The C locale is quicker, and knows only ASCII."""
    plain, full = (f'{node.op}({text} COLLATE "{name}") COLLATE "default"' for name in ("C", "und-x-icu"))
    return f"CASE WHEN octet_length({text}) = length({text}) THEN {plain} ELSE {full} END"


@POSTGRESQL.composes("pieces")
def _pieces(compile: Compile, node: Expr) -> str:
    text, delimiter = map(compile, node.args)
    cut = f"CASE WHEN {text} = '' THEN ARRAY[''] ELSE string_to_array({text}, {delimiter}) END"
    return unless_null(compile, cut, node.args[1])


@POSTGRESQL.writes("sha2")
def _sha2(node: Expr, value: str, _: str) -> str:
    binary = value if node.args[0].type == BINARY else f"convert_to({value}, 'UTF8')"
    return f"encode(sha{node.args[1].value}({binary}), 'hex')"


@POSTGRESQL.composes("luhn_check")
def _luhn_check(compile: Compile, node: Expr) -> str:
    """A number mod 999 is the sum of its groups of three digits, so each digit is given a group."""
    digits = _digits(compile(node.args[0]), 36)
    plain, doubled = (_replace(compile, f"reverse({digits})", pair, r"00\1") for pair in ("(.).?", ".(.?)"))
    doubled = f"translate(rpad({doubled}, 54, '0'), '123456789', '246813579')"
    return unless_null(compile, f"((CAST({plain} || {doubled} AS numeric) % 999 % 10 = 0) IS TRUE)", *node.args)


@POSTGRESQL.writes("mod_97")
def _mod_97(node: Expr, text: str) -> str:
    numbers = [(" ", ""), *((letter, str(number)) for number, letter in enumerate(ascii_uppercase, 10))]
    digits = reduce(lambda inner, pair: "replace({}, '{}', '{}')".format(inner, *pair), numbers, text)
    return f"CAST(CAST({_digits(digits, 72)} AS numeric) % 97 AS bigint)"


def _digits(text: str, most: int) -> str:
    """The text, or NULL unless it is ASCII digits."""
    return f"substring({text} COLLATE \"C\" FROM '^[0-9]{{1,{most}}}$')"


def _replace(compile: Compile, text: str, pattern: str, replacement: str) -> str:
    return f"regexp_replace({text}, '{pattern}', {compile.dialect.text(replacement)}, 'g')"
