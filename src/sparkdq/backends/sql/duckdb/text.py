"""Functions of text, hashes and check digits."""

from __future__ import annotations

from functools import cache

from sparkdq.backends.sql.dialect import refuse
from sparkdq.backends.sql.duckdb.dialect import DUCKDB
from sparkdq.sql import Expr
from sparkdq.sql.types import BINARY

# Unicode's Case_Ignorable, and its Cased without those, as the insides of classes.
_IGNORABLE = (
    r"\p{Mn}\p{Me}\p{Cf}\p{Lm}\p{Sk}\x27.:\xB7\x{387}\x{55F}\x{5F4}\x{2018}\x{2019}\x{2024}\x{2027}"
    r"\x{FE13}\x{FE52}\x{FE55}\x{FF07}\x{FF0E}\x{FF1A}"
)
_CASED = (
    r"\p{Lu}\p{Ll}\p{Lt}\xAA\xBA\x{2160}-\x{217F}\x{24B6}-\x{24E9}"
    r"\x{1F130}-\x{1F149}\x{1F150}-\x{1F169}\x{1F170}-\x{1F189}"
)
_FINAL_SIGMA = rf"([{_CASED}][{_IGNORABLE}]*)Σ([{_IGNORABLE}]*(?:[^{_CASED}{_IGNORABLE}]|\z))"

DUCKDB.template("octet_length", "CAST(strlen({}) AS integer)")
DUCKDB.template("trim", "trim({}, {})")
DUCKDB.template("contains", "contains({}, {})")
DUCKDB.template("endswith", "ends_with({}, {})")
DUCKDB.template("like", r"({} LIKE {} ESCAPE '\')")
DUCKDB.template("characters", "regexp_extract_all({}, '(?s).')")
DUCKDB.template(
    "pieces", "CASE WHEN {0} IS NULL THEN NULL WHEN {1} = '' THEN [{0}] WHEN {1} != '' THEN string_split({0}, {1}) END"
)
DUCKDB.template("string as binary", "encode({})")
# DuckDB's own reverse keeps a letter and its accents together.
DUCKDB.template("reverse", "array_to_string(list_reverse(string_split({}, '')), '')")


@DUCKDB.writes("length")
def _length(node: Expr, value: str) -> str:
    return f"CAST({'octet_length' if node.args[0].type == BINARY else 'length'}({value}) AS integer)"


@DUCKDB.writes("upper")
def _upper(node: Expr, text: str) -> str:
    """DuckDB maps a letter to one letter, so those that become several, such as ß, are replaced first."""
    letters = _growing_letters()
    pairs = " ".join(letter + letter.upper() for letter in letters)
    step = "lambda _dq_text, _dq_pair: replace(_dq_text, _dq_pair[1], _dq_pair[2:])"
    grown = f"list_reduce(string_split('{pairs}', ' '), {step}, {text})"
    is_plain = f"strlen({text}) = length({text}) OR NOT regexp_matches({text}, '[{letters}]')"
    return f"upper(CASE WHEN {is_plain} THEN {text} ELSE {grown} END)"


@cache
def _growing_letters() -> str:
    return "".join(letter for letter in map(chr, range(0x10000)) if len(letter.upper()) > 1)


@DUCKDB.writes("lower")
def _lower(node: Expr, text: str) -> str:
    """DuckDB knows neither that İ keeps its dot, nor that Σ has another form at the end of a word."""
    prepared = rf"regexp_replace(replace({text}, 'İ', 'i' || chr(775)), '{_FINAL_SIGMA}', '\1ς\2', 'g')"
    return f"lower(CASE WHEN strlen({text}) = length({text}) THEN {text} ELSE {prepared} END)"


@DUCKDB.writes("sha2")
def _sha2(node: Expr, value: str, _: str) -> str:
    bits = node.args[1].value
    return f"sha256({value})" if bits == 256 else refuse(f"SHA-2 of {bits} bits")


@DUCKDB.writes("luhn_check")
def _luhn_check(node: Expr, text: str) -> str:
    # A digit's place in the second text is the sum of the digits of its double.
    worth = "strpos(CASE WHEN _dq_place % 2 = 1 THEN '123456789' ELSE '516273849' END, _dq_digit)"
    total = f"list_sum(list_transform(list_reverse(string_split({text}, '')), lambda _dq_digit, _dq_place: {worth}))"
    return f"(regexp_full_match({text}, '[0-9]+') AND {total} % 10 = 0)"


@DUCKDB.writes("mod_97")
def _mod_97(node: Expr, text: str) -> str:
    worth = "strpos('123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ', _dq_symbol)"
    numbers = f"list_transform(string_split(replace({text}, ' ', ''), ''), lambda _dq_symbol: {worth})"
    step = "(_dq_rest * CASE WHEN _dq_number > 9 THEN 100 ELSE 10 END + _dq_number) % 97"
    return f"list_reduce({numbers}, lambda _dq_rest, _dq_number: {step}, CAST(0 AS bigint))"
