"""Bind the names and the SQL that users write, against one dataset."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import pairwise

from sparkdq.exceptions import InvalidSQLExpressionError, UnsupportedExpressionError
from sparkdq.sql import logic, types
from sparkdq.sql.ambiguous_parts import column_parts, element_parts, parts_of, with_ambiguity
from sparkdq.sql.binder import Binder, within_limits
from sparkdq.sql.coercion import cast
from sparkdq.sql.errors import TypeMismatchError
from sparkdq.sql.expression import FALSE, Expr, find, literal, null, replace
from sparkdq.sql.functions.comparison import OPERATORS, compare
from sparkdq.sql.functions.windows import WINDOW_ONLY, over, window
from sparkdq.sql.implicit_reads import ImplicitReads
from sparkdq.sql.null_texts import in_list, in_pattern
from sparkdq.sql.registry import FUNCTIONS
from sparkdq.sql.schema import Schema
from sparkdq.sql.slips import COMPARISONS, refuse_slips
from sparkdq.sql.syntax.parser import parse
from sparkdq.sql.syntax.tokens import RefusedSqlError, Token, quote_name, quote_text, tokenize
from sparkdq.sql.text_constants import is_text, require_readable_constants
from sparkdq.sql.types import DataType

CLOCK_FUNCTIONS = {
    "current_timestamp": types.TIMESTAMP,
    "now": types.TIMESTAMP,
    "localtimestamp": types.TIMESTAMP_NTZ,
    "current_date": types.DATE,
    "curdate": types.DATE,
}
_RANDOM_FUNCTIONS = {
    "rand",
    "randn",
    "random",
    "randstr",
    "uniform",
    "uuid",
    "shuffle",
    "monotonically_increasing_id",
}
_EQUALITIES = ("=", "!=", "<=>", "in")
_MATCHES = ("like", "ilike", "rlike", "regexp", "regexp_like", "contains", "startswith", "endswith")
_INFIX = {"+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", ">>>", "<=>", *OPERATORS}


class Scope(Binder):
    """Binds users' SQL to one dataset's columns, and records what it reads.

    `infer_type` asks the engine for the type of SQL that we have no rule for. Only Spark supplies one.
    """

    def __init__(self, schema: Schema, now: Expr, infer_type: Callable[[Expr], DataType] | None) -> None:
        super().__init__({})
        self._schema, self._now, self._infer_type = schema, now, infer_type
        self.missing: dict[str, None] = {}
        """The names that did not resolve. They are bound as NULL, so that one error can list them all."""
        self.slips: list[RefusedSqlError] = []
        """Errors for SQL that Spark would accept, but read otherwise than its author meant."""
        self._text = ""
        self._reads = ImplicitReads()
        self._ambiguous_parts = column_parts(schema)
        self.misread = FALSE
        """True on the rows where the latest expression fails to read text as a number or a time, with no cast."""
        self.used: dict[str, Expr] = {}
        self.reads_clock = False
        self.match: tuple[str, Schema] | None = None
        """A reference's name and schema, if SQL may also read a row of it."""
        self.hidden: Mapping[str, Callable[[], Expr]] = {}
        """What SQL may name though it is no column, such as a row's file. The names are in lower case."""

    def now(self) -> Expr:
        self.reads_clock = True
        return self._now

    def forget_use(self) -> None:
        self.used.clear()
        self._bound.clear()

    def column(self, name: str) -> Expr:
        if name.startswith("`") and self._schema.find(name) is None:
            return self.expression(name)
        return self.name(tuple(name.split(".")))

    def expression(self, text: str) -> Expr:
        self.misread = FALSE
        if self._schema.find(text) is not None:
            return self.column(text)
        self._text = text
        with quoting(text):
            _refuse_random(text)
            with self._noting_slips():
                refuse_slips(text, self._is_column)
            try:
                value = within_limits(self.bind(parse(text)))
                self.misread = within_limits(self._reads.failing(parse(text)))
                return value
            except (InvalidSQLExpressionError, UnsupportedExpressionError) as error:
                # Where only our grammar or our table of functions falls short, Spark has the last word.
                if self._infer_type is None or self.missing or isinstance(error, RefusedSqlError | TypeMismatchError):
                    raise
            return self._as_written(text)

    def _is_column(self, name: str) -> bool:
        schemas = [self._schema, *([self.match[1]] if self.match else [])]
        return any(schema.has(name) or ("." in name and name in schema.paths()) for schema in schemas)

    def _node(self, tree: Expr, args: list[Expr]) -> Expr:
        value = super()._node(tree, args)
        if self._ambiguous_parts:
            value = with_ambiguity(tree, args, value, self._ambiguous_parts)
        self._reads.note(tree, args, value)
        if any(map(is_text, args)):
            with self._noting_slips():
                require_readable_constants(value, known=args)
        return value

    def _body(self, tree: Expr, array: Expr, *values: Expr) -> Expr:
        if self._ambiguous_parts:
            elements = (each for each in values if (each.type,) == array.type.parts)
            self._ambiguous_parts |= dict.fromkeys(elements, element_parts(array, self._ambiguous_parts))
        return super()._body(tree, array, *values)

    @contextmanager
    def _noting_slips(self) -> Iterator[None]:
        try:
            with quoting(self._text):
                yield
        except RefusedSqlError as error:
            self.slips.append(error)

    def name(self, path: tuple[str, ...]) -> Expr:
        name = ".".join(path)
        if self.match and path[0].lower() == self.match[0].lower() and (value := self._matched(path[1:])) is not None:
            return value
        if (value := self._schema.resolve(path)) is not None:
            value = self.used.setdefault(self._schema.find(name) or name, value)
            return self._schema.ambiguous.get(value, value)
        if (value := self._matched(path)) is not None:
            return value
        if name.lower() in self.hidden:
            return self.hidden[name.lower()]()
        if name.lower() in ("current_date", "current_timestamp"):
            return self.call(name.lower(), [])
        self.missing[name] = None
        return null()

    def _matched(self, path: Sequence[str]) -> Expr | None:
        value = self.match[1].resolve(path) if self.match else None
        if self.match and value is not None and (parts := parts_of(value, column_parts(self.match[1]))):
            self._ambiguous_parts[Expr("matched", (), value.type, value)] = parts
        if self.match and value is not None and value in self.match[1].ambiguous:
            text = Expr("matched", (), value.type, value)
            return replace([self.match[1].ambiguous[value]], {value: text})[0]
        if value is not None and value.op == "parsed":
            return value.with_args(Expr("matched", (), form.type, form) for form in value.args)
        return None if value is None else Expr("matched", (), value.type, value)

    def call(self, name: str, args: Sequence[Expr]) -> Expr:
        if name in CLOCK_FUNCTIONS and not args:
            return cast(self.now(), CLOCK_FUNCTIONS[name])
        if name == "unix_timestamp" and not args:
            args = [cast(self.now(), types.TIMESTAMP)]
        value = super().call(name, args)
        if name in (*_EQUALITIES, *_MATCHES) and value.type == types.BOOLEAN:
            return logic.when(self._finds_null_text(name, args), literal(name != "!="), value)
        return value

    def _finds_null_text(self, name: str, args: Sequence[Expr]) -> Expr:
        """True where a test such as `lower(city) = 'n/a'` finds a text that was read as NULL."""
        subject = logic.original(next((arg for arg in args if not arg.is_literal), args[0]))
        constants = [arg.value for arg in args if arg.is_literal]
        if not constants or subject.ops & {"parsed", "aggregate", "window"}:
            return FALSE
        if len(columns := find([subject], "column")) != 1:
            return FALSE

        def test(text: Expr) -> Expr:
            operands = replace([logic.original(arg) for arg in args], {columns[0]: text})
            return Binder.call(self, "=" if name == "!=" else name, operands)

        is_named = in_list(constants, any_case=True) if name in _EQUALITIES else in_pattern(str(constants[0]))
        return self._schema.names_null(columns[0], is_named, test)

    def window(self, tree: Expr) -> Expr:
        function, shape = tree.args[0], tree.value
        call = function.args[0] if function.op == "filter" else function
        args, keys = [self.bind(arg) for arg in call.args], [self.bind(key) for key in tree.args[1:]]
        if self.missing:
            return null()
        if call.op != "call" or any("aggregate" in arg.ops for arg in args):
            raise RefusedSqlError("OVER must follow a window function or an aggregate, of values of one row.")
        partition_by, order_by = keys[: shape.partitions], [*zip(keys[shape.partitions :], shape.orders, strict=True)]
        # No verdict may depend on the order in which the rows happen to come.
        ties = [*args, *self._schema.tie_breakers()]
        try:
            if function is call and call.value in WINDOW_ONLY:
                return window(call.value, args, partition_by, order_by, shape.frame, ties)
            if (measure := self.bind(function)).op == "foreign":
                raise UnsupportedExpressionError(f'"{call.value}" over a window runs on Spark only.')
            return over(measure, partition_by, order_by, shape.frame, ties)
        except TypeMismatchError as error:
            # Spark may have a meaning for it.
            raise UnsupportedExpressionError(f'"{call.value}" over this window: {error}') from None

    def foreign(self, name: str, args: Sequence[Expr], error: UnsupportedExpressionError) -> Expr:
        if self.missing:
            return null()
        # Spark's legacy mode would compare types that its ANSI mode refuses.
        if self._infer_type is None or (name in OPERATORS and not any(arg.type.holds("other") for arg in args)):
            raise error
        if name in _INFIX:
            return self._typed(["(", f" {name} ", ")"], args)
        if not name.isidentifier() or name in (
            "case",
            "in",
            "between",
            "timestampadd",
            "timestampdiff",
            "extract",
        ):
            raise UnsupportedExpressionError(str(error))
        return self._typed([f"{quote_name(name)}(", *[", "] * (len(args) - 1), ")"] if args else [f"{name}()"], args)

    def _as_written(self, text: str) -> Expr:
        """The user's own text, with the run's `now` in place of the clock."""
        pieces, args = ["("], []
        tokens = tokenize(text)
        keys = [token.key for token in tokens]
        _require_one_expression(tokens)
        self._require_readable_constants(tokens)
        skipped = 0
        for index, token in enumerate(tokens):
            called = keys[index + 1 : index + 3] == ["(", ")"]
            if skipped:
                skipped -= 1
            elif token.key in CLOCK_FUNCTIONS and (called or token.key.startswith("current_")):
                args.append(self.call(token.key, []))
                pieces.append("")
                skipped = 2 if called else 0
            elif token.kind == "space":
                pieces[-1] += " "
            else:
                pieces[-1] += quote_text(token.value) if token.kind == "string" else token.text
                if token.kind in ("word", "quoted") and token.value in self._schema.columns:
                    self.used.setdefault(token.value, self._schema.columns[token.value])
        pieces[-1] += ")"
        return self._typed(pieces, args)

    def _require_readable_constants(self, tokens: Sequence[Token]) -> None:
        """In SQL that we cannot bind, find each `column = 'text'` by its tokens, and check the text's type."""
        code = [token for token in tokens if token.kind != "space"]
        for before, name, operator, text in zip([None, *code], code, code[1:], code[2:], strict=False):
            is_name = name.kind in ("word", "quoted") and not (before and before.key in (".", ":"))
            if is_name and operator.key in COMPARISONS and text.kind == "string" and self._schema.has(name.value):
                with self._noting_slips(), suppress(TypeMismatchError):
                    require_readable_constants(compare("=", self.name((name.value,)), literal(text.value)))

    def _typed(self, pieces: Sequence[str], args: Sequence[Expr]) -> Expr:
        assert self._infer_type is not None
        untyped = Expr("foreign", args, value=tuple(pieces))
        return Expr("foreign", args, self._infer_type(untyped), untyped.value)


def is_foreign_window(node: Expr) -> bool:
    """Whether this is SQL that runs as written, and has a window in it."""
    tokens = tokenize(" ".join(node.value)) if node.op == "foreign" else []
    return ("over", "(") in pairwise(token.key for token in tokens if token.kind not in ("space", "string"))


def require_row_level(value: Expr) -> None:
    if "aggregate" in value.ops:
        raise InvalidSQLExpressionError("an aggregate has no value for one row. Give it a window: OVER ().")


class _WithoutData(Scope):
    """Binds every name as NULL, which fits any type."""

    def __init__(self, text: str) -> None:
        super().__init__(Schema([], {}, None), null(types.TIMESTAMP), None)
        self._text = text
        self.unknown_functions: dict[str, None] = {}

    def foreign(self, name: str, args: Sequence[Expr], error: UnsupportedExpressionError) -> Expr:
        if name not in FUNCTIONS and name.isidentifier() and name not in WINDOW_ONLY:
            self.unknown_functions[name] = None
        return null()


def check_without_data(text: str, is_column: Callable[[str], bool], row_level: bool = False) -> list[str]:
    """Raise for what is wrong with the text on any data. Returns the functions in it that we do not know."""
    scope = _WithoutData(text)
    with quoting(text), suppress(UnsupportedExpressionError):
        _refuse_random(text)
        refuse_slips(text, is_column)
        # It may be the bare name of a column such as `order id`.
        if not re.fullmatch(r"\w[\w .]*", text):
            value = scope.bind(parse(text))
            if row_level:
                require_row_level(value)
    if scope.slips:
        raise scope.slips[0]
    return list(scope.unknown_functions)


@contextmanager
def quoting(text: str) -> Iterator[None]:
    """Prefix any SQL error raised in the block with the SQL text."""
    try:
        yield
    except (InvalidSQLExpressionError, UnsupportedExpressionError) as error:
        error.within(f'in the SQL "{text if len(text) < 200 else text[:200] + "..."}"')
        raise


def _refuse_random(text: str) -> None:
    for token, following in pairwise(token for token in tokenize(text) if token.kind != "space"):
        if following.key == "(" and token.kind != "string" and token.value.lower() in _RANDOM_FUNCTIONS:
            raise RefusedSqlError(f"{token.value}() is refused: a row's verdict must be the same on every read.")


def _require_one_expression(tokens: Sequence[Token]) -> None:
    """Raise unless the tokens are one expression. In our brackets, a query or `a) OR (b` would pass for one."""
    depth, code = 0, [token for token in tokens if token.kind not in ("space", "string")]
    for token in code:
        depth += {"(": 1, ")": -1}.get(token.key, 0)
        if depth < 0 or token.key == ";" or (depth == 0 and token.key in ("select", "values", "table", "with", ",")):
            raise InvalidSQLExpressionError("it is not one expression.")
    if "${" in "".join(token.text for token in code):
        raise InvalidSQLExpressionError("it has a ${variable} that the suite does not declare.")
