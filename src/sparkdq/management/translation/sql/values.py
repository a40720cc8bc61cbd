"""Translate the values of an expression: constants, names, CASE and calls."""

from __future__ import annotations

from sparkdq.management.translation.model import UntranslatableError
from sparkdq.management.translation.sql import casts, times
from sparkdq.management.translation.sql.dialects import Dialect
from sparkdq.management.translation.sql.functions import translate_call
from sparkdq.management.translation.sql.operators import Operators
from sparkdq.management.translation.sql.pieces import Call, Kind, Piece, common_kind
from sparkdq.management.translation.sql.tokens import as_string, name_of, text_of
from sparkdq.sql.syntax.tokens import quote_name

_WORDS: dict[str, Piece] = {
    "null": Piece(""),
    "true": Piece("", "boolean"),
    "false": Piece("", "boolean"),
    "current_date": Piece("", "date"),
    "current_timestamp": Piece("", "timestamp"),
    "localtimestamp": Piece("localtimestamp()", "timestamp"),
    "sysdate": Piece("current_timestamp", "timestamp"),
}
_NOT_COLUMNS = ("and", "or", "not", "when", "then", "else", "from", "where", "current_time", "current_user")
_TIME_LITERALS = ("date", "datetime", "timestamp", "timestamptz")


class Translator(Operators):
    def __init__(self, text: str, dialect: Dialect, table: str | None) -> None:
        super().__init__(text, dialect)
        self._table = (table or "").lower().rpartition(".")[2]

    def primary(self) -> Piece:
        token, following = self.peek(), self.peek(1)
        if (token.kind in ("end", "symbol") and token.key != "(") or token.key in _NOT_COLUMNS:
            self.fail("a value")
        start = self.take().start
        if token.kind == "number":
            kind: Kind = "whole" if token.text.isdigit() else "double" if "e" in token.text.lower() else "decimal"
            return self.placed(start, Piece(token.text, kind, token.text))
        if token.kind == "string":
            text = text_of(token, self.dialect)
            is_ours = token.text[0] == "'" and token.value == text
            return self.placed(start, Piece(token.text if is_ours else as_string(text), "text", text))
        if token.kind == "variable":
            return self.kept(start)
        if token.key == "(":
            inner = self.expression()
            self.expect(")")
            return inner._replace(sql=self.kept(start, inner).sql, as_days=inner.as_days and f"({inner.as_days})")
        if token.key == "case":
            return self._case(start)
        if token.key in _TIME_LITERALS and following.kind in ("string", "variable"):
            kind, moment = "date" if token.key == "date" else "timestamp", self.primary()
            return self.kept(start, moment, kind=kind) if token.key == kind else Piece(f"TIMESTAMP {moment}", kind)
        if token.key == "interval" and times.starts_interval(self):
            return times.read_interval(self, start)
        if token.kind == "word" and self.accept("("):
            return self._suffixed(self.placed(start, self._call(start, token.key)))
        if word := _WORDS.get(token.key):
            return word._replace(sql=word.sql or token.text)
        self.position -= 1
        return self._name()

    def _name(self) -> Piece:
        parts = [self.take("word", "quoted")]
        while self.accept("."):
            parts.append(self.take("word", "quoted"))
        if any(part.text[0] == "`" for part in parts):
            self.dialect.require("bigquery spark", "a name in backticks")
        qualifiers = [name_of(part).lower().rpartition(".")[2] for part in parts[:-1]]
        parts = parts[qualifiers.index(self._table) + 1 :] if self._table in qualifiers else parts
        if self.peek().key == "(":
            raise UntranslatableError(f"the function {'.'.join(map(name_of, parts))}() is not translated")
        return Piece(".".join(part.text if part.kind == "word" else quote_name(name_of(part)) for part in parts))

    def _case(self, start: int) -> Piece:
        parts, results = [] if self.peek().key == "when" else [self.expression()], list[Piece]()
        while not results or self.peek().key == "when":
            self.expect("when")
            parts.append(self.expression())
            self.expect("then")
            results.append(self.expression())
            parts.append(results[-1])
        otherwise = [self.expression()] if self.accept("else") else []
        self.expect("end")
        return self.kept(start, *parts, *otherwise, kind=common_kind([*results, *otherwise]))

    def _call(self, start: int, name: str) -> Piece:
        if name in ("cast", "try_cast", "safe_cast"):
            value = self.expression()
            self.expect("as")
            return casts.read_cast(self, start, value, closes=True)
        args: list[Piece] = []
        if name == "trim" and (self.choose("both", "leading", "trailing") or self.peek(1).key == "from"):
            args = [] if self.peek().key == "from" else [self.operand()]
            self.expect("from")
            args.append(self.expression())
            self.expect(")")
            return self.kept(start, *args, kind="text")
        if self.peek().key != ")" and not (name == "count" and self.accept("*")):
            self.accept("distinct")
            args.append(self.operand() if name == "position" else self.expression())
            while self.choose(
                ",", *{"position": ["in"], "extract": ["from"], "substring": ["from", "for"]}.get(name, [])
            ):
                args.append(self.expression())
        self.expect(")")
        if name == "percentile_cont" and len(args) == 1 and self.accept("within", "group", "(", "order", "by"):
            value = self.expression()
            self.accept("asc")
            self.expect(")")
            return Piece(f"percentile({value}, {args[0]})", "double")
        return translate_call(Call(name, args, self.kept(start, *args).sql, self.dialect))

    def _suffixed(self, call: Piece) -> Piece:
        """A call with its FILTER and its window."""
        parts = [call]
        if self.accept("filter", "(", "where"):
            parts.append(self.expression())
            self.expect(")")
        if self.accept("over", "("):
            parts += self.expressions() if self.accept("partition", "by") else []
            if self.accept("order", "by"):
                parts.append(self._sort_key())
                while self.accept(","):
                    parts.append(self._sort_key())
            if self.accept("rows"):
                frame = ("between", "and", "unbounded", "preceding", "following", "current", "row")
                while self.peek().key in frame or self.peek().kind == "number":
                    self.take()
            self.expect(")")
        return self.kept(call.start, *parts, kind=call.kind) if self.placed(0, call).end > call.end else call

    def _sort_key(self) -> Piece:
        key = self.expression()
        descends = self.choose("asc", "desc") == "desc"
        is_stated = self.accept("nulls", "first") or self.accept("nulls", "last")
        key = self.kept(key.start, key)
        if is_stated or self.dialect.among("bigquery spark") or (descends and self.dialect.among("duckdb trino")):
            return key
        return key._replace(sql=f"{key} NULLS {'FIRST' if descends else 'LAST'}")
