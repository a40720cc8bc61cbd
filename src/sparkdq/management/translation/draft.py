"""Put a table's translated rules together as one suite. `import` prints it, and `check` loads it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

from sparkdq.core import BaseCheck
from sparkdq.exceptions import SparkDQError
from sparkdq.management.linting import lint_without_data
from sparkdq.management.mentions import named_columns, reference_of
from sparkdq.management.naming import name_checks
from sparkdq.management.nodes import Mistakes, Node
from sparkdq.management.short_form import SECTIONS, Expander
from sparkdq.management.short_form import Entry as Expanded
from sparkdq.management.sql_variables import VARIABLE
from sparkdq.management.suite import load_suite
from sparkdq.management.translation.entries import Entry
from sparkdq.management.translation.model import Rule, Table, UntranslatableError
from sparkdq.management.variables import Variables
from sparkdq.management.writing import shortest
from sparkdq.sql.whole_queries import has_word


@dataclass(frozen=True)
class Draft:
    table: Table
    entries: Sequence[tuple[Entry, Rule]]
    left_out: Sequence[Rule]
    """The rules that are not translated, with distinct ids."""

    @property
    def variables(self) -> dict[str, object]:
        return _variables_in([entry for entry, _ in self.entries], self.table)

    def references(self, tables: Collection[str]) -> list[str]:
        """Those of the tables that its checks name, and any other that a check looks keys up in."""
        checks = [check for entry, _ in self.entries for check in _long_form(entry)]
        named = {str(check[key]) for check in checks for key in ("reference-dataset", "across") if key in check}
        if queries := "\n".join(check["query"] for check in checks if "query" in check).lower():
            # A project has thousands of tables, and a plain search rules out nearly all of them.
            likely = (name for name in tables if name.lower() in queries and name != self.table.name)
            named |= {name for name in likely if has_word(queries, name.lower())}
        return sorted(named)

    def sections(self) -> dict[str, Any]:
        return sections_of([entry for entry, _ in self.entries])

    def origins(self) -> dict[str, str]:
        """Where each check's rule is written, by the check's id."""
        return {id: rule.place for (_, rule), ids in zip(self.entries, _ids(self.entries), strict=True) for id in ids}


def draft_of(table: Table) -> Draft:
    rules = [rule if rule.problem else _verified(rule, table) for rule in table.rules]
    pairs = [pair for rule in rules if not rule.problem for pair in _entries_of(rule)]
    # A rule that is written twice is checked once.
    entries = _with_distinct_ids(list({repr(entry): (entry, rule) for entry, rule in reversed(pairs)}.values())[::-1])
    taken = {id for ids in _ids(entries) for id in ids}
    return Draft(table, entries, [rule._replace(id=_unused(rule.id, taken)) for rule in rules if rule.problem])


def sections_of(entries: Sequence[Entry]) -> dict[str, Any]:
    columns: dict[str, list[Mapping[str, Any]]] = {}
    for entry in entries:
        if entry.section == "columns":
            columns.setdefault(entry.column, []).append(entry.keys)
    of = {section: [entry.keys for entry in entries if entry.section == section] for section in SECTIONS}
    sections = {
        "columns": {name: shortest(rules) for name, rules in columns.items()},
        "rows": of["rows"] and shortest(of["rows"]),
        "unique": [keys["columns"] if len(keys) == 1 else keys for keys in of["unique"]],
        "checks": list(map(_listed, of["checks"])),
    }
    return {section: value for section, value in sections.items() if value}


def _listed(keys: dict[str, Any]) -> object:
    """A check as it stands under `checks`. A plain condition is a line of SQL, and a query needs no `check`."""
    if keys == {"check": "sql-check", "condition": keys.get("condition"), "nulls": "pass"}:
        return keys["condition"]
    return {key: value for key, value in keys.items() if (key, value) != ("check", "query-check")}


def _verified(rule: Rule, table: Table) -> Rule:
    """The rule, with a problem if what it became would be refused, as a check that cannot fail is."""
    try:
        if not rule.entries:
            raise UntranslatableError("it could never fail")
        for entry in rule.entries:
            variables = _variables_in([entry], table)
            if None not in variables.values():
                root = Node.of({"variables": variables, **sections_of([entry])})
                _lint(load_suite(root, None, {}, Mistakes()).checks)
    except SparkDQError as error:
        return rule._replace(problem=error, entries=())
    return rule


def _lint(checks: Sequence[BaseCheck]) -> None:
    for check in checks:
        lint_without_data(check, [reference_of(check) or ""], {name.lower() for name in named_columns([check])})


def _variables_in(entries: Sequence[Entry], table: Table) -> dict[str, object]:
    used = set(VARIABLE.findall(repr(entries)))
    return {name: value for name, value in table.variables.items() if name in used}


def _entries_of(rule: Rule) -> Iterator[tuple[Entry, Rule]]:
    """A rule with a name keeps it, which takes the long form."""
    if not rule.is_named:
        yield from ((entry, rule) for entry in rule.entries)
        return
    checks = [check for entry in rule.entries for check in _long_form(entry)]
    kinds = Counter(check.get("severity") for check in checks)
    for check in checks:
        is_lesser = check.get("severity") == "warning" and len(kinds) > 1
        yield _identified(check, f"{rule.id}.warning" if is_lesser else rule.id), rule


def _with_distinct_ids(entries: Sequence[tuple[Entry, Rule]]) -> list[tuple[Entry, Rule]]:
    """An entry whose id another has already is written in the long form, with an id of its own."""
    ids = _ids(entries)
    taken, seen, distinct = {id for own in ids for id in own}, set[str](), []
    for (entry, rule), own in zip(entries, ids, strict=True):
        if seen.isdisjoint(own):
            distinct.append((entry, rule))
        else:
            renamed = (_unused(id, taken) if id in seen else id for id in own)
            distinct += [(_identified(check, id), rule) for check, id in zip(_long_form(entry), renamed, strict=True)]
        seen.update(own)
    # With fewer rules of one name, the ids that are made may be shorter, and equal to others.
    return distinct if len(seen) == sum(map(len, ids)) else _with_distinct_ids(distinct)


def _identified(check: Mapping[str, Any], id: str) -> Entry:
    return Entry("checks", {"check-id": id, **{key: value for key, value in check.items() if key != "check-id"}})


def _unused(id: str, taken: set[str]) -> str:
    free = next(each for each in (f"{id}.{n}" if n > 1 else id for n in count(1)) if each not in taken)
    taken.add(free)
    return free


def _expanded(entry: Entry) -> list[Expanded]:
    """Its checks, as nodes. A short rule may have a variable only for a number."""
    mistakes, variables = Mistakes(), dict.fromkeys(VARIABLE.findall(repr(entry)), 1)
    ((section, value),) = sections_of([entry]).items()
    return list(Expander(Variables(Node.of(variables), {}, mistakes), mistakes).entries(section, Node.of(value)))


def _long_form(entry: Entry) -> list[dict[str, Any]]:
    checks = [each.node.plain() for each in _expanded(entry)]
    return [{"check": check["check"], **check} for check in checks]


def _ids(entries: Sequence[tuple[Entry, Rule]]) -> list[list[str]]:
    """The ids that each entry's checks get in a suite of them all."""
    expanded = [_expanded(entry) for entry, _ in entries]
    name_checks([each for own in expanded for each in own])
    return [[each.node.value["check-id"].value for each in own] for own in expanded]
