"""JSON held in text. Spark's parser takes single quotes, control characters and trailing text, so it is guarded."""

from __future__ import annotations

from sparkdq.backends.sql.spark.dialect import writes
from sparkdq.sql import Expr
from sparkdq.sql.functions.json_text import MAX_BYTES, MAX_DEPTH, MAX_TOKEN_BYTES, NUMBER, SPACE, STRING_PIECE
from sparkdq.sql.syntax.tokens import quote_text

# Java repeats a group on its stack, unless the repeat is possessive.
_STRING = f'"{STRING_PIECE}*+"'
_ONLY_TOKENS = quote_text(rf"\A(?:{_STRING}{SPACE}*+:?|[\[\]{{}},]|{SPACE}|{NUMBER}|true|false|null)*+\z")
_STRING_OR_NUMBER = quote_text(f"{_STRING}|{NUMBER}")
_STRING_KEY_OR_NUMBER = quote_text(f"{_STRING}{SPACE}*+:|{_STRING}|{NUMBER}")
_OPENING, _BRACKET = quote_text(r"[\[{]"), quote_text(r"[\[\]{}]")


@writes("is_json")
def _is_json(node: Expr, text: str) -> str:
    """A pattern judges the tokens, and the parser their order."""
    # Emptied, no token meets the parser's limits on length, and none can pass for the 0 that marks the end.
    outline = f"""regexp_replace({text}, {_STRING_OR_NUMBER}, '""')"""
    is_one_value = f"get_json_object(concat('[', {outline}, ',0]'), '$[1]') <=> '0'"
    is_shallow = (
        f"octet_length({text}) <= {2 * MAX_DEPTH} OR regexp_count({text}, {_OPENING}) <= {MAX_DEPTH}"
        f" OR aggregate(regexp_extract_all({outline}, {_BRACKET}, 0), 0,"
        f" (depth, bracket) -> IF(depth > {MAX_DEPTH}, depth, depth + IF(bracket IN ('[', '{{'), 1, -1))) = 0"
    )
    return f"IF({text} RLIKE {_ONLY_TOKENS}, {is_one_value} AND ({is_shallow}), IF({text} IS NULL, NULL, false))"


@writes("get_json_object")
def _get_json_object(node: Expr, text: str, path: str) -> str:
    fits = (
        f"octet_length({text}) <= {MAX_TOKEN_BYTES} OR octet_length({text}) <= {MAX_BYTES}"
        f" AND NOT exists(regexp_extract_all({text}, {_STRING_KEY_OR_NUMBER}, 0),"
        f""" token -> octet_length(token) > {MAX_TOKEN_BYTES} AND NOT endswith(token, '"'))"""
    )
    return f"IF({_is_json(node, text)}, IF({fits}, get_json_object({text}, {path}), NULL), NULL)"
