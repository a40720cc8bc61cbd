"""Slips in SQL's spelling, which Spark reads without complaint as something that the author did not mean."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence

from sparkdq.sql.functions.comparison import OPERATORS
from sparkdq.sql.syntax.literals import read_time
from sparkdq.sql.syntax.tokens import RefusedSqlError, Token, quote_name, quote_text, tokenize

COMPARISONS = {*OPERATORS, "==", "<>", "<=>"}
_BEFORE_A_TEST = ("(", ",", "and", "or", "not", "!", "when", "where")
_BARE_DATE = re.compile(r"[0-9]{4}([-/])[0-9]{2}\1[0-9]{2}\b|[0-9]{2}([-/])[0-9]{2}\2[0-9]{4}\b")
_LOCAL_DATE = re.compile(r"[0-9]{1,2}([-/.])[0-9]{1,2}\1(?:19|2[0-9])[0-9]{2}(?: |$)")
_ISO_DATE = re.compile("(?!0000)[0-9]{4}-[0-9]{2}-[0-9]{2}(?:[ T]|$)")
_ORDERING = {"<", "<=", ">", ">=", "between"}
_VARIABLE = re.compile(r"\$\{[\w.-]+\}")
_REGEX_OPERATORS = ("rlike", "regexp")
_ESCAPE = re.compile(r"\\(?:u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|[01][0-7]{2}|(.))", re.DOTALL)
_NEEDS_ITS_BACKSLASH = re.compile(r"(?![nrt])[A-Za-z0-9.^$*+?()\[\]{}|-]")
_EDGE = Token("symbol", ",", 0)


def refuse_slips(text: str, is_column: Callable[[str], bool]) -> None:
    refuse_lost_backslashes(text)
    tokens = [_EDGE, _EDGE, *(token for token in tokenize(text) if token.kind != "space"), _EDGE, _EDGE, _EDGE]
    for index, token in enumerate(tokens):
        before, after = tokens[index - 2 : index], tokens[index + 1 : index + 4]
        if token.kind == "number" and (date := _BARE_DATE.match(text, token.start)):
            raise RefusedSqlError(f"without quotes, {date[0]} is arithmetic. Write a date as DATE '2024-01-31'.")
        if token.kind in ("string", "variable") and (variable := _VARIABLE.search(token.text)):
            raise RefusedSqlError(f'{variable[0]} has no value. Declare it under "variables" in the suite.')
        if token.kind == "string" and _is_bound(tokens, index) and _is_unordered_date(token.value):
            raise RefusedSqlError(f"{token.text[:50]} is not an ISO date, such as '2024-01-31', so it is no bound.")
        if token.kind == "string" and token.text[0] == '"' and not _takes_only_text(before, after):
            name = token.value
            if is_column(name) or (before[1].key in _BEFORE_A_TEST and _tests_against_constant(after)):
                raise RefusedSqlError(
                    f"in Spark SQL, {token.text[:50]} is text and not a column. "
                    f"Write {quote_name(name[:50])} for a column, or {quote_text(name[:50])} for text."
                )


def refuse_lost_backslashes(text: str) -> None:
    r"""Raise for a pattern with a single backslash, which a SQL string drops: `'\d'` is the letter d."""
    for token in _regex_strings(text) if "\\" in text else ():
        lost = [each[0] for each in _ESCAPE.finditer(token.text) if _NEEDS_ITS_BACKSLASH.match(each[1] or "")]
        if lost and token.text[0] not in "rR":
            raise RefusedSqlError(
                f"in a SQL string, {lost[0]} loses its backslash before the regular expression is read. "
                f"Write \\{lost[0]}, or a raw string: r{token.text[:50]}."
            )


def _regex_strings(text: str) -> Iterator[Token]:
    """The strings in an operand of RLIKE, or in the second argument of a function that takes a pattern."""
    # For each open bracket: the word before it, the commas so far, and whether an operand of RLIKE is being read.
    brackets, previous = [("", 0, False)], _EDGE
    for token in (token for token in tokenize(text) if token.kind != "space"):
        name, commas, _ = brackets[-1]
        if token.key == "(":
            brackets.append((previous.key, 0, False))
        elif token.key == ")" and len(brackets) > 1:
            brackets.pop()
        elif token.key in (",", "and", "or", "when", "then", "else", "end", *_REGEX_OPERATORS):
            brackets[-1] = (name, commas + (token.key == ","), token.key in _REGEX_OPERATORS)
        elif token.kind == "string" and any(
            is_operand or (commas == 1 and (name in ("split", "rlike") or name.startswith("regexp")))
            for name, commas, is_operand in brackets
        ):
            yield token
        previous = token


def _is_bound(tokens: Sequence[Token], index: int) -> bool:
    is_upper = tokens[index - 1].key == "and" and tokens[index - 3].key == "between"
    return is_upper or not _ORDERING.isdisjoint((tokens[index - 1].key, tokens[index + 1].key))


def _is_unordered_date(text: str) -> bool:
    """Whether it is a date that cannot be read, and that does not sort as text either."""
    return bool(_LOCAL_DATE.match(text)) or (bool(_ISO_DATE.match(text)) and read_time(text[:10]) is None)


def _takes_only_text(before: Sequence[Token], after: Sequence[Token]) -> bool:
    """Whether this is a key or a unit, as in `tags["day"]` and `date_trunc("day", ts)`."""
    is_unit = before[0].key in ("date_trunc", "date_part", "datepart") and before[1].key == "("
    return is_unit or (before[1].key, after[0].key) == ("[", "]")


def _tests_against_constant(after: Sequence[Token]) -> bool:
    """Whether the next tokens, such as `IS NULL` or `= 'paid'`, make sense only after a column."""
    first, *rest = after[1:] if after[0].key == "not" else after
    operand = next(token for token in (*rest, _EDGE) if token.key not in ("(", "-"))
    is_test = first.key in (*COMPARISONS, "in", "between", "like", "ilike", "rlike")
    return first.key == "is" or (is_test and operand.kind in ("string", "number"))
