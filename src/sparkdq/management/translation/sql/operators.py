"""Translate the operators of an expression, from OR down to `::`."""

from __future__ import annotations

from abc import ABC, abstractmethod

from sparkdq.management.translation.model import UntranslatableError
from sparkdq.management.translation.sql import arithmetic, casts, matching
from sparkdq.management.translation.sql.pieces import NUMBERS, Piece
from sparkdq.management.translation.sql.reader import Reader

_COMPARISONS = ("=", "==", "<>", "!=", "<", "<=", ">", ">=", "<=>")
_MATCHES = ("like", "ilike", "rlike", "regexp", "similar", "~", "~*", "!~", "!~*", "~~", "~~*", "!~~", "!~~*")
_PREDICATES = (*_COMPARISONS, *_MATCHES, "between", "in", "is", "isnull", "notnull")
_LEVELS = [("||",), ("+", "-"), ("*", "/", "%"), ("^",)]


class Operators(Reader, ABC):
    @abstractmethod
    def primary(self) -> Piece: ...

    def expression(self) -> Piece:
        with self:
            start, terms = self.next_start, [self._negation()]
            while self.choose("and", "or"):
                terms.append(self._negation())
            return self.kept(start, *terms, kind="boolean") if terms[1:] else terms[0]

    def expressions(self) -> list[Piece]:
        items = [self.expression()]
        while self.accept(","):
            items.append(self.expression())
        return items

    def _negation(self) -> Piece:
        start = self.next_start
        if self.accept("not"):
            with self:
                return self.kept(start, self._negation(), kind="boolean")
        value, previous = self.operand(), None
        while (word := self.peek(self.peek().key == "not").key) in _PREDICATES:
            asks_truth = word == "is" and {self.peek(1).key, self.peek(2).key} & {"true", "false"}
            if previous in _COMPARISONS and not asks_truth:
                raise UntranslatableError("a comparison that is compared again needs brackets")
            value = value._replace(sql=f"({value})") if previous else value
            value, previous = self.placed(start, self._predicate(value)._replace(kind="boolean")), word
        return value

    def _predicate(self, value: Piece) -> Piece:
        negated, word = self.accept("not"), self.take().key
        if word in ("isnull", "notnull"):
            return Piece(f"{value} IS {'NOT ' if word == 'notnull' else ''}NULL")
        if word == "is":
            self.accept("not")
            if self.accept("distinct", "from"):
                return self.kept(value.start, value, self.operand())
            _ = self.choose("null", "true", "false", "unknown") or self.fail("NULL, TRUE, FALSE or DISTINCT FROM")
            return self.kept(value.start, value)
        if word in _MATCHES:
            return self._match(value, word, negated)
        if word in ("=", "<>", "!=") and self.peek(2).key == "array" and (many := self.choose("any", "all")):
            if (word == "=") != (many == "any"):
                self.fail("= ANY or <> ALL")
            return Piece(f"{value} {'IN' if word == '=' else 'NOT IN'} ({', '.join(map(str, self._list()))})")
        sides = [value, *(self._list() if word == "in" else [self.operand()])]
        if word == "between":
            self.expect("and")
            sides.append(self.operand())
        if any(side.kind in NUMBERS for side in sides):
            sides = [side._replace(sql=side.as_days or side.sql) for side in sides]
        return self.kept(value.start, *sides)

    def _list(self) -> list[Piece]:
        self.expect("(")
        is_array = self.accept("array", "[")
        items = self.expressions()
        self.expect(*("])" if is_array else ")"))
        return items

    def _match(self, value: Piece, word: str, negated: bool) -> Piece:
        if word in ("like", "ilike") and self.peek(1).key == "(" and self.choose("any", "all"):
            patterns = [matching.like_pattern(each, self.dialect) for each in self._list()]
            return self.fail("LIKE ANY ('a', 'b')") if negated else self.kept(value.start, value, *patterns)
        if word == "similar":
            self.expect("to")
        pattern, negated = self.operand(), negated or word.startswith("!")
        if word in ("like", "ilike"):
            parts = (
                [pattern, self.primary()] if self.accept("escape") else [matching.like_pattern(pattern, self.dialect)]
            )
            return self.kept(value.start, value, *parts)
        operator = "NOT " if negated else ""
        if "~~" in word:
            operator += "ILIKE" if "*" in word else "LIKE"
            return Piece(f"{value} {operator} {matching.like_pattern(pattern, self.dialect)}")
        pattern = matching.operator_pattern(word.lstrip("!"), pattern, self.dialect)
        is_ours = word in ("rlike", "regexp")
        return self.kept(value.start, value, pattern) if is_ours else Piece(f"{value} {operator}RLIKE {pattern}")

    def operand(self, level: int = 0) -> Piece:
        if level == len(_LEVELS):
            return self._signed()
        left = self.operand(level + 1)
        while operator := self.choose(*_LEVELS[level]):
            first = self.position
            right = self.operand(level + 1)
            if operator == "||" and (self._adds(first, 1) or self._adds(first - 2, -1)):
                raise UntranslatableError("|| beside arithmetic needs brackets, as warehouses order them differently")
            typed = self.kept(left.start, left, right).sql
            left = self.placed(left.start, arithmetic.calculate(operator, left, right, typed, self.dialect))
        return left

    def _adds(self, index: int, step: int) -> bool:
        """Whether the operand that begins or ends at this token has arithmetic outside brackets."""
        depth = 0
        while 0 <= index < self.position and depth >= 0:
            key = self._tokens[index].key
            if not depth and key in ("+", "-", "*", "/", "%"):
                return True
            if not depth and key in ("||", ",", "and", "or", "when", "then", "else", *_PREDICATES):
                break
            depth, index = depth + step * ((key == "(") - (key == ")")), index + step
        return False

    def _signed(self) -> Piece:
        start = self.next_start
        if sign := self.choose("-", "+"):
            with self:
                value = self._signed()
            is_number = value.kind in NUMBERS and value.constant and value.constant[0] not in "+-"
            constant = f"{sign}{value.constant}" if is_number else None
            return self.kept(start, value, kind=value.kind)._replace(constant=constant)
        value = self.placed(start, self.primary())
        while self.accept("::"):
            self.dialect.require("duckdb postgres redshift snowflake spark", "::")
            value = self.placed(start, casts.read_cast(self, start, value, closes=False))
        return value
