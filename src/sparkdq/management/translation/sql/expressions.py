"""Read an expression in each dialect that it may be in, and take the translation on which they agree."""

from __future__ import annotations

import re
from contextlib import suppress
from functools import lru_cache

from sparkdq.exceptions import SparkDQError
from sparkdq.management.sql_variables import VARIABLE
from sparkdq.management.translation import patterns
from sparkdq.management.translation.model import UntranslatableError
from sparkdq.management.translation.sql.dialects import Dialect, HasSubqueryError, NotInDialectError, candidates
from sparkdq.management.translation.sql.tokens import TEXT_IN_DOUBLE_QUOTES, as_string, tokenize, without_comments
from sparkdq.management.translation.sql.values import Translator
from sparkdq.sql.expression import walk
from sparkdq.sql.registry import FUNCTIONS
from sparkdq.sql.scope import CLOCK_FUNCTIONS
from sparkdq.sql.syntax.parser import parse
from sparkdq.sql.syntax.tokens import Token
from sparkdq.sql.types import STRING
from sparkdq.sql.whole_queries import has_word

_NAME = re.compile(r'(?P<bare>[^\W\d][\w$]*)|"(?:[^"]|"")+"|`(?:[^`]|``)+`|\[(?:[^\]]|\]\])+\]')
_VALUES = ("null", "true", "false", "current_date", "current_timestamp")
_BEFORE_A_NAME = ("", "(", ".", "and", "or", "not", "when", "case", "distinct", "from", "by", "+", "-", "*", "/")
_TIME_WITH_VARIABLE = re.compile(r"(?i)\b(?:date|timestamp)\s*(?:'[^']*\$\{[^']*'|\$\{[^{}]*\})")
_ADVICE = "name the warehouse with `sparkdq import --dialect`"


@lru_cache(maxsize=1024)
def expression(text: str, dialect: str | None, *, table: str | None = None) -> str:
    """A filter, a condition or an aggregate as our SQL, with the same meaning. `${variables}` stay as they are.

    Args:
        text: One expression.
        dialect: One of `DIALECTS`. With None, the dialects that can run the text must agree on its meaning.
        table: The rule's own table, whose name is dropped where it qualifies a column.

    Raises:
        HasSubqueryError: It has a subquery.
        UntranslatableError: It has no sure translation.

    Example:
        `expression("iff(paid, amount::float8, 0) > 1", None)` is `if(paid, amount::double, 0) > 1`.
    """
    readings: dict[str, str] = {}
    refusals: dict[str, str] = {}
    misfits: list[str] = []
    for candidate in candidates(dialect) if dialect else _likely_dialects(text):
        try:
            readings.setdefault(_translate(text, candidate, table), candidate.name)
        except NotInDialectError as error:
            misfits.append(str(error))
        except HasSubqueryError:
            raise
        except UntranslatableError as error:
            refusals[candidate.name] = str(error)
    if not readings:
        # A fault in the text says more than that one dialect lacks a spelling.
        raise UntranslatableError([*refusals.values(), *sorted(misfits, key=lambda each: "'s SQL" in each)][0])
    if refusals:
        name, reason = next(iter(refusals.items()))
        raise UntranslatableError(f"in {name}, {reason}; {_ADVICE}")
    if len(readings) > 1:
        first, second, *_ = (
            f"{name} as {sql if len(sql) < 80 else sql[:77] + '...'}" for sql, name in readings.items()
        )
        raise UntranslatableError(f"warehouses read it differently ({first}, and {second}); {_ADVICE}")
    return next(iter(readings))


def column_name(text: str, dialect: str | None) -> str | None:
    """The column that the text names, bare or in any warehouse's quotes. None if it is anything else."""
    if not (name := _NAME.fullmatch(text.strip())) or name[0].lower() in _VALUES:
        return None
    return name["bare"] or name[0][1:-1].replace(2 * name[0][-1], name[0][-1])


def _translate(text: str, dialect: Dialect, table: str | None) -> str:
    text = without_comments(text, dialect)
    if any(token.key == "select" for token in tokenize(text, dialect)):
        raise HasSubqueryError("it has a subquery")
    if dialect.if_given == "spark" and not (table and has_word(text, table.rpartition(".")[2])):
        own = "".join(as_string(each.value) if each.text[0] == '"' else each.text for each in tokenize(text, dialect))
        with suppress(SparkDQError):
            _require_supported(own)
            return own
    try:
        translator = Translator(text, dialect, table)
        translated = translator.expression().sql
        translator.finish()
        _require_supported(translated)
    except UntranslatableError:
        raise
    except SparkDQError as error:
        raise UntranslatableError(str(error).rstrip(".")) from None
    return translated


def _require_supported(sql: str) -> None:
    # A variable's value is not known yet, so a sample stands in.
    sample = VARIABLE.sub("2000", _TIME_WITH_VARIABLE.sub("NULL", sql))
    for node in walk([parse(sample)]):
        if node.op == "call" and node.value not in FUNCTIONS and node.value not in CLOCK_FUNCTIONS:
            raise UntranslatableError(f"the function {node.value}() is not translated")
        if (
            node.op == "call"
            and node.value in ("rlike", "regexp_like")
            and node.args[-1].type == STRING
            and node.args[-1].is_literal
        ):
            patterns.require_supported(node.args[-1].value)


def _likely_dialects(text: str) -> list[Dialect]:
    """Double quotes hold a name in most dialects, and text in some. Often only one of the two makes sense."""
    dialects = candidates(None)
    try:
        words = [
            token for token in tokenize(text, Dialect("postgres", False)) if token.kind not in ("space", "comment")
        ]
    except NotInDialectError:
        return dialects
    edge = Token("end", "", 0)
    padded = [edge, edge, *words, edge]
    signs = {
        _holds_text(*around)
        for around in zip(padded, padded[1:], padded[2:], padded[3:], strict=False)
        if around[2].text[:1] == '"'
    } - {None}
    return [each for each in dialects if each.among(TEXT_IN_DOUBLE_QUOTES) in signs] if len(signs) == 1 else dialects


def _holds_text(earlier: Token, before: Token, quoted: Token, after: Token) -> bool | None:
    """Whether these double quotes surely hold text, or surely a name. None if they could hold either."""
    is_listed = (earlier.key, before.key) == ("in", "(") and after.key == ","
    is_pattern = before.key == "r" or (before.key.endswith("like") and "%" in quoted.text)
    if is_listed or is_pattern or re.fullmatch(r'"(?:\d{4}-\d\d-\d\d.*)?"', quoted.text):
        return True
    if (earlier.key, before.key) != ("in", "(") and (before.key in _BEFORE_A_NAME or after.key == "."):
        return False
    return None
