"""Each warehouse's LIKE, SIMILAR TO and regular expressions."""

from __future__ import annotations

import re
from collections.abc import Callable

from sparkdq.management.translation import patterns
from sparkdq.management.translation.model import UntranslatableError
from sparkdq.management.translation.sql.dialects import Dialect, NotInDialectError
from sparkdq.management.translation.sql.pieces import Call, Piece
from sparkdq.management.translation.sql.tokens import as_string

_SIMILAR = {"%": ".*", "_": ".", ".": r"\.", "^": r"\^", "$": r"\$"}
_SEARCHES = {
    "regexp_like": "postgres redshift snowflake spark trino",
    "rlike": "snowflake spark",
    "regexp_contains": "bigquery",
    "regexp_matches": "duckdb",
    "regexp_full_match": "duckdb",
}


def like_pattern(pattern: Piece, dialect: Dialect) -> Piece:
    """The pattern of a LIKE that names no escape character."""
    if dialect.among("duckdb snowflake trino"):
        if pattern.constant is None:
            return pattern._replace(sql=rf"replace({pattern}, '\\', '\\\\')") if dialect.is_given else pattern
        return _with_text(pattern, pattern.constant.replace("\\", "\\\\"))
    if pattern.constant is None:
        return pattern
    return _with_text(pattern, re.sub(r"(?s)(\\[\\%_])|\\(.)", r"\1\2", pattern.constant))


def operator_pattern(operator: str, pattern: Piece, dialect: Dialect) -> Piece:
    """The pattern for RLIKE that stands for this operator's."""
    if operator in ("rlike", "regexp"):
        dialect.require("snowflake spark", operator.upper())
        return _regex(pattern, dialect, is_whole=dialect.among("snowflake"))
    dialect.require("postgres redshift" if operator == "~*" else "duckdb postgres redshift", operator.upper())
    if operator == "similar" and not dialect.among("duckdb"):
        pieces = r"(?s)\\.|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]])*+\]|."
        body = re.sub(pieces, lambda piece: _SIMILAR.get(piece[0], piece[0]), pattern.text)
        flags = "(?s)" if re.search(r"(?<!\\)\.", body) else ""
        return _regex(pattern._replace(constant=flags + body, sql=as_string(flags + body)), dialect, is_whole=True)
    if operator == "similar":
        if not dialect.is_given and re.search("[%_]", pattern.text):
            raise NotInDialectError("SIMILAR TO with wildcards is not duckdb's SQL")
        return _regex(pattern, dialect, is_whole=True)
    java = _regex(pattern, dialect, flags="(?i)" if operator == "~*" else "")
    if dialect.among("duckdb") and patterns.anchored(java.text) != java.text:
        raise UntranslatableError("~ matches the whole text before DuckDB 2, and any part of it since")
    return java


def _regex(pattern: Piece, dialect: Dialect, *, is_whole: bool = False, flags: str = "") -> Piece:
    java = patterns.from_database(flags + pattern.text, dialect.if_given)
    return _with_text(pattern, patterns.anchored(java) if is_whole else java)


def _with_text(string: Piece, text: str) -> Piece:
    return string if text == string.constant else string._replace(sql=as_string(text), constant=text)


def _search(call: Call) -> Piece:
    dialect = call.dialect
    dialect.require(_SEARCHES[call.name], f"{call.name}()")
    value, pattern, *options = call.args if len(call.args) == 3 else call.take(2)
    if options:
        dialect.require("duckdb postgres redshift snowflake", f"{call.name}() with options")
        if options[0].text not in ("i", "c", ""):
            raise UntranslatableError(f"the option {options[0]} of {call.name}() is not translated")
    is_whole = dialect.among("snowflake") or call.name == "regexp_full_match"
    java = _regex(pattern, dialect, is_whole=is_whole, flags="(?i)" if options and options[0].text == "i" else "")
    is_ours = java is pattern and not options and call.name in ("regexp_like", "rlike")
    return call.kept("boolean") if is_ours else Piece(f"regexp_like({value}, {java})", "boolean")


def _edit(call: Call) -> Piece:
    """Counting, extracting and replacing depend on where a match ends."""
    dialect, (value, pattern, *rest) = call.dialect, call.args if call.args[2:] else call.take(2)
    java = _regex(pattern, dialect)
    # POSIX takes the longest alternative, and Java the first.
    if dialect.among("postgres redshift snowflake") and re.search(r"\||[*+?}]\?|\)[*+?{]", pattern.text):
        call.refuse()
    if call.name == "regexp_replace":
        replacement = rest[0].text if rest else ""
        if dialect.among("duckdb postgres"):
            is_global = [each.constant for each in rest[1:]] == ["g"]
            if not is_global and (rest[1:] or not re.fullmatch(r"\^[^|]*", pattern.text)):
                raise UntranslatableError("regexp_replace() of the first match alone is not translated")
        elif rest[1:]:
            call.refuse()
        if re.search(r"[\\$]", replacement):
            call.refuse()
        patterns.require_supported(java.text, to_edit=True)
        return Piece(f"regexp_replace({value}, {java}, {as_string(replacement)})", "text")
    patterns.require_supported(java.text, to_edit=True)
    if rest:
        call.refuse()
    if call.name == "regexp_count":
        return Piece(f"regexp_count({value}, {java})", "whole")
    if call.name == "regexp_extract":
        dialect.require("bigquery duckdb spark trino", "regexp_extract()")
    has_group = re.search(r"(?<!\\)\((?!\?:)", pattern.text)
    group = int(
        (dialect.among("bigquery") and bool(has_group)) or (dialect.name, call.name) == ("spark", "regexp_extract")
    )
    found = f"regexp_extract({value}, {java}, {group})"
    gives_empty_text = dialect.among("duckdb spark" if call.name == "regexp_extract" else "redshift")
    return Piece(found if gives_empty_text else f"if(regexp_like({value}, {java}), {found}, NULL)", "text")


FUNCTIONS: dict[str, Callable[[Call], Piece]] = {
    " ".join(_SEARCHES): _search,
    "regexp_replace regexp_count regexp_extract regexp_substr": _edit,
}
