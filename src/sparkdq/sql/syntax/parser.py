"""Spark's expression grammar: operators and predicates.

The tree keeps each function under the name and with the arguments that were written. Its operations are
`name`, `parameter`, `call`, `cast`, `try_cast`, `member`, `lambda`, `over`, `filter` and `literal`.
"""

from __future__ import annotations

from functools import lru_cache

from sparkdq.exceptions import UnsupportedExpressionError
from sparkdq.sql.expression import FALSE, TRUE, Expr, literal, null
from sparkdq.sql.syntax import literals
from sparkdq.sql.syntax.calls import call, read_call
from sparkdq.sql.syntax.names import name_node
from sparkdq.sql.syntax.tokens import Cursor, RefusedSqlError
from sparkdq.sql.syntax.type_names import read_type

MAX_DEPTH = 250
MAX_OPERATIONS = 20_000
MAX_BRANCHES = 1_000

_LEVELS = [
    ("=", "==", "<=>", "<>", "!=", "<", "<=", ">", ">=", "!<", "!>"),
    ("|",),
    ("^",),
    ("&",),
    ("<<", ">>", ">>>"),
    ("+", "-", "||"),
    ("*", "/", "%", "div"),
]
_PRECEDENCE = {operator: level for level, operators in enumerate(_LEVELS) for operator in operators}
_CANONICAL = {"==": "=", "<>": "!=", "!<": ">=", "!>": "<=", "||": "concat", "regexp": "rlike"}
_CONSTANTS = {"null": null(), "true": TRUE, "false": FALSE}
_TYPED_LITERALS = ("date", "timestamp", "timestamp_ltz", "timestamp_ntz", "x")


@lru_cache(maxsize=4096)
def parse(text: str) -> Expr:
    parser = Parser(text)
    tree = parser.expression()
    parser.finish()
    if tree.depth > MAX_DEPTH:
        raise RefusedSqlError(f"the SQL chains more than the limit of {MAX_DEPTH} operations.")
    if tree.size > MAX_OPERATIONS:
        raise RefusedSqlError(f"the SQL has more than the limit of {MAX_OPERATIONS:,} operations.")
    return tree


class Parser(Cursor):
    def expression(self) -> Expr:
        with self:
            alternatives = [[self._negation()]]
            while connective := self.choose("and", "or"):
                if connective == "or":
                    alternatives.append([])
                alternatives[-1].append(self._negation())
            return _connect("or", [_connect("and", terms) for terms in alternatives])

    def expressions(self) -> list[Expr]:
        items = [self.expression()]
        while self.accept(","):
            items.append(self.expression())
        return items

    def operand(self, level: int = 0) -> Expr:
        """An expression whose operators bind at least as tightly as `level`."""
        left = self._signed()
        while (found := _PRECEDENCE.get(self.peek().key, -1)) >= level:
            operator = self.take().key
            left = call(_CANONICAL.get(operator, operator), left, self.operand(found + 1))
        return left

    def _negation(self) -> Expr:
        if self.choose("not", "!"):
            with self:
                return call("not", self._negation())
        value = self.operand()
        asks_is = self.accept("is")
        negated = self.choose("not", "!")
        test = self._is(value) if asks_is else self._predicate(value, bool(negated))
        return call("not", test) if asks_is and negated else test

    def _is(self, value: Expr) -> Expr:
        if self.accept("distinct", "from"):
            return call("not", call("<=>", value, self.operand()))
        word = self.choose(*_CONSTANTS, "unknown") or self.fail("NULL, TRUE, FALSE or DISTINCT FROM")
        return call("<=>", value, _CONSTANTS[word]) if word in ("true", "false") else call("isnull", value)

    def _predicate(self, value: Expr, negated: bool) -> Expr:
        connective = "and"
        match word := self.choose("between", "in", "like", "ilike", "rlike", "regexp"):
            case None:
                return self.fail("BETWEEN, IN or LIKE") if negated else value
            case "between":
                low = self.operand()
                self.expect("and")
                tests = [call("between", value, low, self.operand())]
            case "in":
                tests = [call("in", value, *self._list())]
            case "like" | "ilike" if self.peek(1).key == "(" and (many := self.choose("any", "some", "all")):
                connective = "and" if many == "all" else "or"
                tests = [call(word, value, pattern) for pattern in self._list()]
            case _:
                pattern = self.operand()
                escape = [literal(self.take("string").value)] if self.accept("escape") else []
                tests = [call(_CANONICAL.get(word, word), value, pattern, *escape)]
        return _connect(connective, [call("not", test) if negated else test for test in tests])

    def _list(self) -> list[Expr]:
        self.expect("(")
        if self.peek().key in ("select", "with") and self.peek(1).key not in (")", ","):
            raise UnsupportedExpressionError("a subquery runs on Spark only.")
        items = self.expressions()
        self.expect(")")
        return items

    def _signed(self) -> Expr:
        if self.peek(1).kind == "number" and self.accept("-"):
            return self._suffixes(literals.number("-" + self.take().text))
        if sign := self.choose("-", "+", "~"):
            with self:
                return call({"-": "negative", "+": "positive"}.get(sign, sign), self._signed())
        return self._suffixes(self._primary())

    def _suffixes(self, value: Expr) -> Expr:
        while suffix := self.choose(".", "[", "::", ":", "collate"):
            if suffix == "::":
                value = Expr("cast", [value], read_type(self))
            elif suffix == "[":
                value = call("[]", value, self.expression())
                self.expect("]")
            elif suffix != ".":
                raise UnsupportedExpressionError(f'"{suffix.upper()}" runs on Spark only.')
            elif value.op == "name":
                value = name_node(*value.value.parts, self.name())
            else:
                value = Expr("member", [value], value=self.name())
        return value

    def _primary(self) -> Expr:
        token, following = self.peek(), self.peek(1)
        if token.kind == "number":
            return literals.number(self.take().text)
        if token.kind == "string":
            return literal(self._text())
        if self.accept(":"):
            return Expr("parameter", value=self.name())
        if variables := self._lambda_variables():
            return Expr("lambda", [self.expression()], value=variables)
        if token.key == "(":
            items = self._list()
            return items[0] if len(items) == 1 else call("struct", *items)
        if token.kind not in ("word", "quoted"):
            self.fail("a value")
        name = self.name()
        if token.key in _CONSTANTS:
            return _CONSTANTS[token.key]
        if token.key == "case":
            return self._case()
        if token.key in _TYPED_LITERALS and following.kind == "string":
            return literals.typed_literal(token.key, self._text())
        if token.key == "interval" and self._starts_interval():
            return literals.read_interval(self)
        return read_call(self, name.lower()) if self.accept("(") else name_node(name)

    def _text(self) -> str:
        parts = []
        while self.peek().kind == "string":
            parts.append(self.take().value)
        return "".join(parts)

    def _starts_interval(self) -> bool:
        """A column may be called `interval`, so `interval - 1` is a subtraction."""
        if self.peek().key in ("+", "-"):
            return self.peek(2).key.removesuffix("s") in literals.UNITS
        return self.peek().kind in ("number", "string")

    def _lambda_variables(self) -> tuple[str, ...]:
        start, names = self.position, []
        bracketed = self.accept("(")
        while self.peek().kind in ("word", "quoted"):
            names.append(self.name().lower())
            if not (bracketed and self.accept(",")):
                break
        if names and (not bracketed or self.accept(")")) and self.accept("->"):
            return tuple(names)
        self.position = start
        return ()

    def _case(self) -> Expr:
        subject = None if self.peek().key == "when" else self.expression()
        branches: list[Expr] = []
        while not branches or self.peek().key == "when":
            if len(branches) == 2 * MAX_BRANCHES:
                raise RefusedSqlError(f"a CASE has more than the limit of {MAX_BRANCHES:,} branches.")
            self.expect("when")
            test = self.expression()
            self.expect("then")
            branches += [test if subject is None else call("=", subject, test), self.expression()]
        otherwise = self.expression() if self.accept("else") else null()
        self.expect("end")
        return call("case", *branches, otherwise)


def _connect(connective: str, terms: list[Expr]) -> Expr:
    return call(connective, *terms) if len(terms) > 1 else terms[0]
