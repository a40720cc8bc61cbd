"""Put values into SQL as literals, token by token, so that no value can change an expression's structure."""

from __future__ import annotations

import datetime as dt
import re
from collections.abc import Mapping
from decimal import Decimal

from sparkdq.exceptions import InvalidCheckConfigurationError, did_you_mean
from sparkdq.sql.syntax.literals import UNITS
from sparkdq.sql.syntax.tokens import Token, quote_text, tokenize
from sparkdq.sql.types import MAX_PRECISION

VARIABLE = re.compile(r"\$\{([^{}]*)\}")
_TIME_WORDS = ("date", "timestamp", "timestamp_ltz", "timestamp_ntz")
_EDGE = Token("space", " ", 0)


def fill_sql(text: str, values: Mapping[str, object]) -> str:
    if "${" not in text:
        return text
    tokens = tokenize(text)
    words = [_EDGE, _EDGE, *(token for token in tokens if token.kind != "space"), _EDGE]
    filled = {}
    for index, token in enumerate(words):
        if token.kind == "variable":
            before = (words[index - 2].key, words[index - 1].key)
            filled[token] = _variable(token.text[2:-1], values, before, words[index + 1].key)
        elif token.kind == "string" and VARIABLE.search(token.text):
            inside = VARIABLE.sub(lambda mark: as_text(mark[1], value_of(mark[1], values)), token.value)
            filled[token] = quote_text(inside)
    if (filled or "${" in tokens[-1].key) and _has_open_quote(tokens):
        raise InvalidCheckConfigurationError("SQL with variables must close its quotes and not nest comments.")
    padded = [_EDGE, *tokens, _EDGE]
    return "".join(
        _gap(before) + filled[token] + _gap(after) if token in filled else token.text
        for before, token, after in zip(padded, tokens, padded[2:], strict=False)
    )


def _has_open_quote(tokens: list[Token]) -> bool:
    """Whether a quote or a comment may be unclosed for Spark, so that a variable's value could close it."""
    outside = "".join(token.key or " " for token in tokens)
    comments = (token.text for token in tokens if token.text.startswith("/*"))
    return bool(re.search("['\"`]|/\\*", outside)) or any("/*" in comment[2:] for comment in comments)


def _gap(neighbour: Token) -> str:
    """A space, if a literal could fuse with this neighbour, as in `r'...'` or `'a''b'`."""
    return "" if neighbour.kind == "space" or neighbour.key in ("(", ")", ",") else " "


def value_of(name: str, values: Mapping[str, object]) -> object:
    if name not in values:
        hint = did_you_mean(name, values) or ' Declare it under "variables".'
        raise InvalidCheckConfigurationError(f'unknown variable "{name}".{hint}')
    return values[name]


def _variable(name: str, values: Mapping[str, object], before: tuple[str, str], after: str) -> str:
    value = value_of(name, values)
    if isinstance(value, list | tuple):
        if not (value and before == ("in", "(") and after == ")"):
            raise InvalidCheckConfigurationError(f"in SQL a list must have items, and stand as IN (${{{name}}}).")
        return ", ".join(as_literal(name, item) for item in value)
    if isinstance(value, str) and "," in value and before == ("in", "(") and after == ")":
        raise InvalidCheckConfigurationError(
            f'the variable "{name}" is one text with a comma, and no list. Give it a list as its default, such as [], '
            f"or write = ${{{name}}}."
        )
    if isinstance(value, dt.date) and before[1] in _TIME_WORDS:
        return quote_text(str(value))
    literal = as_literal(name, value)
    is_amount = after.removesuffix("s") in UNITS  # An interval takes no brackets.
    return f"({literal})" if literal.startswith("-") and not is_amount else literal


def as_literal(name: str, value: object) -> str:
    match value:
        case None:
            return "NULL"
        case bool():
            return str(value).upper()
        case str():
            return quote_text(value)
        case dt.date():
            return f"{'TIMESTAMP' if isinstance(value, dt.datetime) else 'DATE'} {quote_text(str(value))}"
        case int() | float() | Decimal():
            number = Decimal(str(value))
            if not number.is_finite():
                return f"double('{number}')"
            # With an exponent it would be a double, which is inexact.
            return format(number, "f" if abs(number.adjusted()) < MAX_PRECISION else "E")
    raise InvalidCheckConfigurationError(f'the variable "{name}" has no form in SQL: it is a {type(value).__name__}.')


def as_text(name: str, value: object) -> str:
    if isinstance(value, list | tuple | Mapping):
        raise InvalidCheckConfigurationError(f'the variable "{name}" is no single value, to stand in text.')
    return str(value).lower() if isinstance(value, bool) else str(value)
