"""Take `SELECT aggregate FROM table [WHERE condition]` apart."""

from __future__ import annotations

import re
from itertools import accumulate
from typing import NamedTuple

from sparkdq.management.contracts.elements import Element
from sparkdq.management.contracts.rules import refuse
from sparkdq.management.contracts.variables import OF_PROPERTY, OF_TABLE
from sparkdq.sql.schema import Names
from sparkdq.sql.syntax.parser import parse
from sparkdq.sql.syntax.tokens import Token, quote_name, tokenize
from sparkdq.sql.vacuity import (
    refuse_empty_counts,
    refuse_quoted_names,
    refuse_vacuous_comparisons,
    refuse_vacuous_patterns,
)

_FORM = "the query must have the form SELECT aggregate FROM the table [WHERE condition]"
_PLACEHOLDER = re.compile(r"\$?\{\s*(\w+)\s*\}")
_CLAUSES = {"join", "group", "having", "order", "limit", "union", "intersect", "except", "qualify", ",", ";"}
_NAMES = ("word", "quoted")


class Query(NamedTuple):
    measure: str
    where: str | None

    @property
    def counts_rows(self) -> bool:
        return "".join(self.measure.lower().split()) in ("count(*)", "count(1)")


def read_query(query: str, owner: Element, table: Element) -> Query:
    tokens = _tokens(query, owner, table)
    depths = accumulate((token.key == "(") - (token.key == ")") for token in tokens)
    outer = [token.key if depth == 0 else "" for token, depth in zip(tokens, depths, strict=True)]
    # The FROM of IS DISTINCT FROM starts no clause.
    starts = [index for index, key in enumerate(outer) if key == "from" and outer[index - 1] != "distinct"]
    if outer[:1] != ["select"] or len(starts) != 1 or sum(token.key == "select" for token in tokens) != 1:
        refuse(f"{_FORM}.")
    if clause := next((key for key in outer if key in _CLAUSES), None):
        refuse(f'{_FORM}, with no "{clause.upper()}".')
    end = outer.index("where") if "where" in outer else len(tokens)
    qualifiers = _table_names(tokens[starts[0] + 1 : end], table)
    selected = tokens[1 : starts[0]]
    if (
        len(selected) > 2
        and selected[-1].kind in _NAMES
        and selected[-1].key != "end"
        and selected[-2].key in ("as", ")")
    ):
        selected = selected[: -2 if selected[-2].key == "as" else -1]
    where = _expression(tokens[end + 1 :], qualifiers) if end < len(tokens) else None
    measure = _expression(selected, qualifiers)
    refuse_quoted_names(parse(measure), Names(child.physical_name for child in table.children).has)
    refuse_empty_counts(parse(measure), None if where is None else parse(where))
    return Query(measure, where)


def _tokens(query: str, owner: Element, table: Element) -> list[Token]:
    """With placeholders and names in double quotes as quoted names. A `start` is 1 after a space, and else 0."""
    names = {name.lower() for each in (table, *table.descendants()) for name in (each.name, each.physical_name)}
    tokens, position, spaced = [], 0, False
    for token in tokenize(query):
        if token.start < position:
            continue
        is_quoted = token.kind == "quoted" or (token.kind == "string" and token.text[0] == '"')
        if mark := _PLACEHOLDER.fullmatch(token.value) if is_quoted else _PLACEHOLDER.match(query, token.start):
            position = 0 if is_quoted else mark.end()
            tokens += [each._replace(start=spaced) for each in _filled(mark, owner, table)]
        elif token.kind == "string" and is_quoted:
            # Spark would read it as text, and most databases as a name.
            if token.value.lower() not in names:
                refuse(f"{token.text} is no name in this table. Put text in single quotes.")
            tokens.append(Token("quoted", quote_name(token.value), spaced))
        elif token.kind == "string" and any(n in OF_TABLE + OF_PROPERTY for n in _PLACEHOLDER.findall(token.text)):
            refuse("a placeholder stands for a name, and cannot be inside text.")
        elif token.kind != "space":
            tokens.append(token._replace(start=spaced))
        spaced = token.kind == "space"
    return tokens[:-1] if tokens and tokens[-1].key == ";" else tokens


def _filled(mark: re.Match[str], owner: Element, table: Element) -> list[Token]:
    if mark[1] in OF_TABLE:
        return tokenize(quote_name(table.physical_name))
    if mark[1] not in OF_PROPERTY:
        refuse(f'unknown placeholder "{mark[0]}". Use {{object}} or {{property}}.')
    steps = [owner.physical_name] if owner.parent is table else owner.column.split(".")
    return [Token("quoted", ".".join(map(quote_name, steps)), 0)]


def _table_names(source: list[Token], table: Element) -> set[str]:
    """What a column may be qualified with, given `[schema.]table [[AS] alias]`."""
    while len(source) > 2 and source[1].key == ".":
        source = source[2:]
    names = [token.value.lower() for token in source if token.key != "as"]
    if len(names) not in (1, 2) or any(token.kind not in _NAMES for token in source):
        refuse(f"{_FORM}.")
    own = {name.lower() for name in (table.name, table.physical_name, table.physical_name.rpartition(".")[2])}
    if names[0] not in own:
        refuse(f'the query reads "{source[0].value}", and the table is "{table.physical_name}".')
    return set(names) - {child.physical_name.lower() for child in table.children if child.children}


def _expression(tokens: list[Token], qualifiers: set[str]) -> str:
    kept: list[Token] = []
    for token in tokens:
        follows_name = token.key == "." and kept and kept[-1].kind in _NAMES and kept[-1].value.lower() in qualifiers
        if follows_name and (len(kept) < 2 or kept[-2].key != "."):
            kept[-1] = kept[-1]._replace(kind="space", text="")
        else:
            kept.append(token)
    text = "".join(f" {token.text}" if token.start else token.text for token in kept).strip()
    refuse_vacuous_comparisons(parse(text))
    refuse_vacuous_patterns(parse(text))
    return text
