"""Find vacuous SQL, whose outcome no row can change. It takes only the syntax, so `lint` needs no data."""

from __future__ import annotations

import datetime as dt
from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import pairwise

from sparkdq.exceptions import InvalidSQLExpressionError, UnsupportedExpressionError
from sparkdq.sql import regex
from sparkdq.sql.binder import Binder
from sparkdq.sql.expression import FALSE, TRUE, Expr, replace, walk
from sparkdq.sql.functions.comparison import OPERATORS
from sparkdq.sql.syntax.calls import call
from sparkdq.sql.syntax.literals import read_time
from sparkdq.sql.syntax.names import name_node
from sparkdq.sql.syntax.parser import parse
from sparkdq.sql.syntax.tokens import RefusedSqlError, quote_name
from sparkdq.sql.text_constants import is_text

_TESTS_COMPARED = 20
_TESTS = (*OPERATORS, "<=>", "in", "between", "like", "ilike", "rlike", "isnull", "isnotnull")


def read_tree(text: str) -> Expr | None:
    """The syntax tree. None for text that only Spark can read, or that is a column's odd name."""
    with suppress(InvalidSQLExpressionError, UnsupportedExpressionError):
        return parse(text)
    return None


def refuse_vacuous_comparisons(tree: Expr) -> None:
    for node in walk([tree]):
        if _is_call(node, "make_date") and not _may_be_a_day(node.args):
            raise RefusedSqlError("make_date is given a day that the calendar lacks.")
        if node.op != "call" or len(node.args) != 2 or node.value not in (*OPERATORS, "<=>"):
            continue
        if node.args[0] is node.args[1] and "name" in node.ops:
            raise RefusedSqlError("it compares a value with itself.")
        if node.value != "<=>" and any(arg.is_null for arg in node.args):
            raise RefusedSqlError(f'"{node.value} NULL" is true of no row. Write IS NULL or IS NOT NULL.')


def refuse_null_in_lists(tree: Expr) -> None:
    """For a condition that passes where it is NULL."""
    if any(_is_call(node, "in") and any(item.is_null for item in node.args[1:]) for node in walk([tree])):
        raise RefusedSqlError("with NULL in its list, IN is never false. Leave it out: a NULL passes anyway.")


def refuse_quoted_names(tree: Expr, is_column: Callable[[str], bool]) -> None:
    """Raise where text is tested or counted in the place of a column, as in `'age' IS NULL`."""
    for node in walk([tree]):
        if node.op != "call" or node.value not in (*_TESTS, "count") or not node.args or "name" in node.ops:
            continue
        subject, *others = node.args
        while len(subject.args) == 1:
            subject = subject.args[0]
        if not is_text(subject):
            continue
        # `${level} = 'city'` chooses among names of columns.
        is_choice = any(is_text(other) and is_column(other.value) for other in others)
        if (is_column(subject.value) and not is_choice) or (subject is node.args[0] and node.value == "isnull"):
            name = subject.value[:50]
            raise RefusedSqlError(
                f"its test of '{name}' reads no column: single quotes make text of a name, and so does a variable. "
                f"Write {quote_name(name)} for a column."
            )


def refuse_vacuous_patterns(tree: Expr) -> None:
    for node in walk([tree]):
        if (
            node.op == "call"
            and node.value in ("rlike", "regexp", "regexp_like")
            and is_text((node.args or [node])[-1])
        ):
            pattern, problem = node.args[-1].value, None
            with suppress(InvalidSQLExpressionError, UnsupportedExpressionError):
                if regex.always_matches(pattern):
                    problem = "is found in any text, as it may match nothing. Anchor it with ^ and $, or use +."
                elif regex.never_matches(pattern):
                    problem = "matches no text: something comes before its ^."
            if problem:
                raise RefusedSqlError(f'the pattern "{pattern[:50]}" {problem}')


def refuse_empty_counts(measure: Expr, where: Expr | None) -> None:
    """Raise for a count, or an aggregate's FILTER, that no row can enter."""
    for node in walk([measure]):
        if node.op == "filter" or (_is_call(node, "count_if") and node.args):
            counted = node.args[-1]
        elif _is_call(node, "count") and node.args and node.args[0].op == "name":
            counted = call("not", call("isnull", node.args[0]))
        else:
            continue
        if not may_both_hold(counted, TRUE if where is None else where):
            raise RefusedSqlError("what it counts is true of no row that it sees, so the count is always 0.")


def may_both_hold(one: Expr, two: Expr) -> bool:
    terms = (term for each in (one, two) for term in (each.args if _is_call(each, "and") else [each]))
    return may_be(True, call("and", *terms))


def without_switches(tree: Expr) -> Expr:
    """The tree with each constant condition, such as a filled-in `${stage} = 'live'`, replaced by an unknown."""
    switches = (
        node for node in walk([tree]) if node in (TRUE, FALSE) or (node.op == "call" and _is_constant_condition(node))
    )
    return replace([tree], {node: name_node(f"${node.serial}") for node in switches})[0]


def _is_constant_condition(tree: Expr) -> bool:
    return (constant := _constant(tree)) is not None and constant.type == TRUE.type


def _may_be_a_day(parts: Sequence[Expr]) -> bool:
    if len(parts) != 3 or not all(part.is_literal and part.type.is_integer for part in parts):
        return True
    return read_time("{:04}-{}-{}".format(*(part.value for part in parts))) is not None


def is_constant(tree: Expr, besides: Expr | None = None) -> bool:
    """Whether it reads no column, no aggregate and no clock, and is not plainly the value `besides`."""
    return _constant(tree) not in (None, besides)


def may_be(outcome: bool, tree: Expr) -> bool:
    """Whether some row could make a condition true or, with False, anything but true. True if unsure."""
    if (constant := _constant(tree)) is not None:
        return not constant.is_literal or (constant is TRUE) == outcome
    if tree.op != "call":
        return True
    if tree.value == "not":
        inner = tree.args[0]
        has_null = _is_call(inner, "in") and any(item.is_null for item in inner.args[1:])
        return may_be(not outcome, inner) and not (outcome and has_null)
    if tree.value == "between" and outcome:
        value, low, high = tree.args
        return not _clash([call(">=", value, low), call("<=", value, high)], outcome)
    # One term settles the outcome of the other connective.
    if tree.value == ("or" if outcome else "and"):
        return any(may_be(outcome, term) for term in tree.args)
    if tree.value in ("and", "or"):
        return all(may_be(outcome, term) for term in tree.args) and not _clash(tree.args, outcome)
    return True


def _constant(tree: Expr) -> Expr | None:
    if not tree.ops.isdisjoint(("name", "over")):
        return None
    try:
        value = Binder({}).bind(tree)
    except (InvalidSQLExpressionError, UnsupportedExpressionError):
        return None  # The clock, or a function that only Spark knows.
    if value.op in ("=", "!=") and all(arg.is_literal for arg in value.args):
        return TRUE if (value.args[0] is value.args[1]) == (value.op == "=") else FALSE
    return None if "aggregate" in value.ops else value


def _clash(terms: Sequence[Expr], outcome: bool) -> bool:
    """Whether the terms cannot all have the outcome, as in `a > 9 AND a < 1` and `a != 'x' OR a != 'y'`."""
    negated = {term.args[0] for term in terms if _is_call(term, "not")}
    if any(_is_call(term, "isnull") and term in negated for term in terms):
        return True
    nulls = {term.args[0] for term in terms if outcome and _is_call(term, "isnull")}
    if any(_excludes_null(term) and not nulls.isdisjoint(term.args[:2]) for term in terms):
        return True
    tests: dict[tuple[Expr, str], list[tuple[str, Fraction]]] = {}
    for term in terms:
        if term.op == "call" and term.value in OPERATORS and (place := _place(term.value, term.args[1])):
            scale, position = place
            tests.setdefault((term.args[0], scale), []).append((term.value, position))
    return not all(_can_all_be(outcome, each[:_TESTS_COMPARED]) for each in tests.values())


def _excludes_null(test: Expr) -> bool:
    """Whether a NULL operand keeps it from being true. Equality with text may ask for a file's spelling of NULL."""
    if test.op != "call" or test.value not in (*OPERATORS, "between"):
        return False
    return test.value != "=" or not any(map(is_text, test.args))


def _place(operator: str, constant: Expr) -> tuple[str, Fraction] | None:
    """The scale that a constant is on, and its position there. Other text has a position only for equality."""
    if not constant.is_literal or constant.is_null:
        return None
    if constant.type.is_exact:
        return "number", Fraction(constant.value)
    if (time := read_time(str(constant.value))) and not time.tzinfo and len(str(constant.value)) >= len("2024-01-31"):
        return "time", Fraction((time - dt.datetime.min) // dt.timedelta.resolution)
    return (str(constant.type), Fraction(constant.serial)) if operator in ("=", "!=") else None


def _can_all_be(outcome: bool, tests: Sequence[tuple[str, Fraction]]) -> bool:
    """Whether one value gives all the comparisons this outcome. It tries those at, between and beyond the bounds."""
    edges = sorted(position for _, position in tests)
    values = [edges[0] - 1, *edges, *((low + high) / 2 for low, high in pairwise(edges)), edges[-1] + 1]
    return any(all(OPERATORS[op](value, position) == outcome for op, position in tests) for value in values)


def _is_call(tree: Expr, name: str) -> bool:
    return tree.op == "call" and tree.value == name
