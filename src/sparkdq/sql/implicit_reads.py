"""Find where users' SQL converts text without a cast, so that a row whose text cannot be converted fails."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from sparkdq.sql import logic, types
from sparkdq.sql.expression import FALSE, TRUE, Expr, walk
from sparkdq.sql.syntax.tokens import RefusedSqlError
from sparkdq.sql.types import BOOLEAN, STRING

_CASTS = (*types.INTEGER_BITS, "float", "double", "decimal", "date", "timestamp", "unix_timestamp")
_EQUALITIES = ("=", "==", "!=", "<>")
_ACROSS_ROWS = {"aggregate", "window"}


class ImplicitReads:
    """Records the implicit conversions of text in a syntax tree, node by node, as it is bound."""

    def __init__(self) -> None:
        self._bound: dict[Expr, tuple[Sequence[Expr], Expr]] = {}

    def note(self, tree: Expr, args: Sequence[Expr], value: Expr) -> None:
        is_implicit = tree.op == "call" and tree.value not in _CASTS and not tree.value.startswith(("to_", "try_to_"))
        failed = _failed_reads(args, value) if is_implicit else FALSE
        if failed is not FALSE and tree.value in _EQUALITIES and not value.ops & _ACROSS_ROWS:
            # Beside a text file's strays, text that is no number is compared as text.
            failed = logic.all_of([failed, logic.is_null(value)])
        self._bound[tree] = (args, failed)

    def failing(self, root: Expr) -> Expr:
        """True on the rows where such a read fails and could change the outcome. Never NULL."""
        found: dict[Expr, Expr] = {}
        for tree in walk([root], stop_at=lambda node: node.op == "lambda"):
            args, own = self._bound.get(tree, ((), FALSE))
            below = [found.get(arg, FALSE) for arg in tree.args]
            is_clean = all(each is FALSE for each in below)
            found[tree] = own if is_clean else logic.any_of([own, _unless_guarded(tree, args, below)])
        return found[root]


def _failed_reads(args: Sequence[Expr], value: Expr) -> Expr:
    casts: dict[Expr, list[Expr]] = {
        arg: [] for arg in args if arg.type == STRING and not arg.is_literal and "aggregate" not in arg.ops
    }
    for node in walk([value] if casts else [], stop_at=set(args).__contains__):
        if node.op == "cast" and node not in args and (node.type.is_number or node.type.is_temporal):
            casts.get(node.args[0], []).append(node)
    # A comparison reads its text in several ways, and any one will do.
    return logic.any_of(
        logic.all_of([logic.is_not_null(text), *map(logic.is_null, reads)]) for text, reads in casts.items() if reads
    )


def _unless_guarded(tree: Expr, args: Sequence[Expr], failed: Sequence[Expr]) -> Expr:
    """Leaves out the rows that a FILTER, a CASE, or another term of an AND or an OR keeps from the read."""
    if tree.op == "filter" and args and args[1].type == BOOLEAN:
        return logic.any_of([failed[1], logic.all_of([logic.is_true(args[1]), failed[0]])])
    if tree.op != "call" or not args or any(arg.ops & _ACROSS_ROWS for arg in args):
        return logic.any_of(failed)
    if tree.value in ("and", "or") and all(arg.type == BOOLEAN for arg in args):
        decisive = (logic.is_true(arg if tree.value == "or" else logic.negate(arg)) for arg in args)
        settled = logic.any_of(
            logic.all_of([one, logic.negate(two)]) for one, two in zip(decisive, failed, strict=True)
        )
        return logic.all_of([logic.any_of(failed), logic.negate(settled)])
    if tree.value in ("case", "if") and all(arg.type == BOOLEAN for arg in args[:-1:2]):
        branches = [part for n in range(0, len(args) - 1, 2) for part in (failed[n], TRUE, args[n], failed[n + 1])]
        return Expr("case", [*branches, failed[-1]], BOOLEAN)
    return logic.any_of(failed)


def refuse_alphabetical_extremes(measures: Iterable[Expr]) -> None:
    """Raise where the least or the greatest text is read as a number: '99' is the greater of '99' and '700'."""
    for node in walk(measures):
        if node.op == "cast" and node.type.is_number and node.args[0].type == STRING:
            text = node.args[0].value.measure if node.args[0].op == "subquery" else node.args[0]
            if text.op == "aggregate" and text.value in ("min", "max"):
                raise RefusedSqlError(
                    f"{text.value}() of text goes by the alphabet, but is compared as a number. "
                    f"Cast the column, as in {text.value}(CAST(price AS double)), or write {text.value}(price * 1.0), "
                    "which also fails on text that is no number."
                )
