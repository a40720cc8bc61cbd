"""The text of a pandas `query` as SQL that is true of the same rows. It is parsed, and never evaluated.

In pandas a comparison with a missing value is false, so its opposite is true. SQL has NULL for both.
"""

from __future__ import annotations

import ast
import re
import warnings

from sparkdq.management.translation.gx.literals import literal
from sparkdq.management.translation.model import UntranslatableError
from sparkdq.management.translation.patterns import from_python
from sparkdq.sql.syntax.tokens import in_sql

_MAX_LENGTH = 10_000
_TOKENS = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`]*`|[&|]""")
_QUOTED = "__quoted__"
_SIGNS = {ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}
_MEMBERSHIPS = {ast.In: "==", ast.NotIn: "!="}
_ARITHMETIC = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*"}


def from_pandas(text: str) -> str:
    if len(text) > _MAX_LENGTH:
        raise UntranslatableError(f"its row condition is longer than {_MAX_LENGTH:,} characters")
    try:
        with warnings.catch_warnings(action="ignore"):  # Python warns of an escape such as \d.
            return _condition(ast.parse(_TOKENS.sub(_as_python, text).strip(), mode="eval").body)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise UntranslatableError("its row condition cannot be read as a query of pandas") from None


def compared(left: str, sign: str, right: str | list[str]) -> str:
    """A comparison as pandas makes it. With a list, `==` asks whether the value is in it."""
    if isinstance(right, list):
        if not right or sign not in ("==", "!="):
            raise UntranslatableError("its row condition has an empty list, or puts a list in order")
        test = f"{left} IN ({', '.join(right)})"
    else:
        test = f"{left} {'=' if sign in ('==', '!=') else sign} {right}"
    return _negated(test) if sign == "!=" else test


def _negated(test: str) -> str:
    return f"({test}) IS NOT TRUE"


def _as_python(token: re.Match[str]) -> str:
    """For pandas, `&` and `|` bind as loosely as `and` and `or`, and backticks hold a column's name."""
    if token[0].startswith("`"):
        return f"{_QUOTED}({token[0][1:-1]!r})"
    return {"&": " and ", "|": " or "}.get(token[0], token[0])


def _condition(node: ast.expr) -> str:
    match node:
        case ast.BoolOp(op, parts):
            tests = (f"({_condition(each)})" if isinstance(each, ast.BoolOp) else _condition(each) for each in parts)
            return (" AND " if isinstance(op, ast.And) else " OR ").join(tests)
        case ast.UnaryOp(ast.Not() | ast.Invert(), operand):
            return _negated(_condition(operand))
        case ast.Compare(left, signs, others):
            return " AND ".join(map(_comparison, [left, *others], signs, others))
        case ast.Call(ast.Attribute(ast.Attribute(subject, "str"), method), [ast.Constant(str(text))], options):
            return _text_test(node, _value(subject), method, text, options)
        case ast.Call(ast.Attribute(subject, method), arguments, []):
            return _method(node, _value(subject), method, arguments)
    return _value(node)


def _comparison(left: ast.expr, sign: ast.cmpop, right: ast.expr) -> str:
    if isinstance(right, ast.List | ast.Tuple) and (known := (_SIGNS | _MEMBERSHIPS).get(type(sign))):
        return compared(_value(left), known, [_value(each) for each in right.elts])
    if type(sign) not in _SIGNS:
        raise _unknown(ast.Compare(left, [sign], [right]))
    return compared(_value(left), _SIGNS[type(sign)], _value(right))


def _method(node: ast.expr, subject: str, method: str, arguments: list[ast.expr]) -> str:
    match method, arguments:
        case "isnull" | "isna", []:
            return f"{subject} IS NULL"
        case "notnull" | "notna", []:
            return f"{subject} IS NOT NULL"
        case "isin", [ast.List(items) | ast.Tuple(items)]:
            return compared(subject, "==", [_value(each) for each in items])
        case "between", [low, high]:
            return f"{subject} BETWEEN {_value(low)} AND {_value(high)}"
    raise _unknown(node)


def _text_test(node: ast.expr, subject: str, method: str, text: str, options: list[ast.keyword]) -> str:
    if [ast.unparse(each) for each in options] in ([], ["na=False"]):
        if method in ("startswith", "endswith"):
            return f"{method}({subject}, {literal(text)})"
        if method == "contains":
            return f"{subject} RLIKE {literal(from_python(text))}"
    raise _unknown(node)


def _value(node: ast.expr) -> str:
    match node:
        case ast.Name(name) if name != "index":
            return in_sql(name)
        case ast.Call(ast.Name(function), [ast.Constant(str(name))]) if function == _QUOTED:
            return in_sql(name)
        case ast.Constant(str() | int() | float() as value):
            return literal(value)
        case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as value)):
            return literal(-value)
        case ast.BinOp(left, op, right) if type(op) in _ARITHMETIC:
            return f"({_value(left)} {_ARITHMETIC[type(op)]} {_value(right)})"
        case ast.Call(ast.Attribute(ast.Attribute(subject, "str"), "len"), [], []):
            return f"length({_value(subject)})"
    raise _unknown(node)


def _unknown(node: ast.expr) -> UntranslatableError:
    return UntranslatableError(f'its row condition has "{ast.unparse(node)}", which has no SQL with the same meaning')
