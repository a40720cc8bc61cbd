"""Spark's expression grammar: function calls, with their keywords, filters and windows."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from sparkdq.exceptions import UnsupportedExpressionError
from sparkdq.sql.expression import Expr, literal
from sparkdq.sql.syntax.literals import UNITS
from sparkdq.sql.syntax.type_names import read_type

if TYPE_CHECKING:
    from sparkdq.sql.syntax.parser import Parser

_TAKE_A_UNIT = ("timestampadd", "dateadd", "date_add", "timestampdiff", "datediff", "date_diff", "timediff")
_SEPARATORS = {"position": ["in"], "substr": ["from", "for"], "substring": ["from", "for"]}
_TRIM_SIDES = {"both": "trim", "leading": "ltrim", "trailing": "rtrim"}


class Order(NamedTuple):
    descending: bool = False
    nulls_last: bool = False


class Frame(NamedTuple):
    """A window's frame, as offsets from the current row. None is unbounded."""

    unit: str
    start: int | None
    end: int | None


class Over(NamedTuple):
    """The shape of a window. Its node's arguments are the function, the partition keys and the sort keys."""

    partitions: int
    orders: tuple[Order, ...] = ()
    frame: Frame | None = None


def call(name: str, *args: Expr) -> Expr:
    return Expr("call", args, value=name)


def read_call(parser: Parser, name: str) -> Expr:
    """Parse the rest of a call, after its opening bracket."""
    function = _arguments(parser, name)
    parser.expect(")")
    if parser.accept("within", "group"):
        raise UnsupportedExpressionError("WITHIN GROUP runs on Spark only.")
    if parser.accept("filter", "(", "where"):
        function = Expr("filter", [function, parser.expression()])
        parser.expect(")")
    if parser.accept("ignore", "nulls"):
        function = call(f"{name} ignore nulls", *function.args)
    parser.accept("respect", "nulls")
    return _window(parser, function) if parser.accept("over", "(") else function


def _arguments(parser: Parser, name: str) -> Expr:
    first, second = parser.peek().key, parser.peek(1).key
    if first == ")":
        return call(name)
    if name == "count" and parser.accept("*"):
        return call(name, literal(1))
    if first in ("*", "select") and second != "," and (first, second) != ("select", ")"):
        raise UnsupportedExpressionError(f"{name}({first.upper()} ...) runs on Spark only.")
    if name in ("cast", "try_cast"):
        value = parser.expression()
        parser.expect("as")
        type = read_type(parser)
        # The two differ only on nested values.
        return Expr(name if type.parts else "cast", [value], type)
    if name == "extract" and second == "from":
        field = literal(parser.take().value)
        parser.take()
        return call(name, field, parser.operand())
    if name in _TAKE_A_UNIT and second == "," and first in (*UNITS, "quarter", "dayofyear"):
        start = parser.position
        parser.position += 2
        if len(rest := parser.expressions()) == 2:
            return call("timestampadd" if "add" in name else "timestampdiff", literal(first), *rest)
        parser.position = start
    if name == "trim":
        return _trim(parser)
    if second not in (")", ",") and parser.accept("distinct"):
        name += " distinct"
    args = [parser.operand() if name == "position" else parser.expression()]
    while parser.choose(",", *_SEPARATORS.get(name, [])):
        args.append(parser.expression())
    return call(name, *args)


def _trim(parser: Parser) -> Expr:
    side = parser.choose(*_TRIM_SIDES) if parser.peek(1).key not in (")", ",") else None
    args = [] if parser.peek().key == "from" else [parser.expression()]
    if parser.choose("from", ","):
        args.append(parser.expression())
    return call(_TRIM_SIDES[side or "both"], *args)


def _window(parser: Parser, function: Expr) -> Expr:
    partitions = parser.expressions() if parser.accept("partition", "by") else []
    keys: list[Expr] = []
    orders = []
    while parser.accept(",") if keys else parser.accept("order", "by"):
        keys.append(parser.expression())
        descending = parser.choose("asc", "desc") == "desc"
        nulls = (parser.choose("first", "last") or parser.fail("FIRST or LAST")) if parser.accept("nulls") else None
        orders.append(Order(descending, nulls == "last" if nulls else descending))
    frame = None
    if unit := parser.choose("rows", "range"):
        between = parser.accept("between")
        start, end = _frame_bound(parser), 0
        if between:
            parser.expect("and")
        frame = Frame(unit, start, _frame_bound(parser) if between else end)
    parser.expect(")")
    return Expr("over", [function, *partitions, *keys], value=Over(len(partitions), tuple(orders), frame))


def _frame_bound(parser: Parser) -> int | None:
    if parser.accept("current", "row"):
        return 0
    if parser.peek().key == "interval":
        raise UnsupportedExpressionError("a window frame of an INTERVAL runs on Spark only.")
    distance = None if parser.accept("unbounded") else parser.integer()
    side = parser.choose("preceding", "following") or parser.fail("PRECEDING or FOLLOWING")
    return -distance if distance and side == "preceding" else distance
