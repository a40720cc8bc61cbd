"""Give each table the checks that the sections of all the files have for it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import partial

from sparkdq.management.nodes import Node
from sparkdq.management.translation.model import Document, Rule, Table, UntranslatableError
from sparkdq.management.translation.soda.check import Check, Scan
from sparkdq.management.translation.soda.contracts import is_contract, refuse_checks
from sparkdq.management.translation.soda.kinds import id_of, translate
from sparkdq.management.translation.soda.sections import (
    HEADERS,
    Section,
    as_soda_reads,
    line_and_body,
    query_of,
    sections_of,
)
from sparkdq.management.translation.soda.tables import Tables
from sparkdq.management.translation.soda.values import SETTINGS
from sparkdq.management.translation.soda.variables import Variables
from sparkdq.management.translation.sql import tables_in
from sparkdq.management.writing import as_yaml

_REFUSED = {
    "reconciliation": 'reconciliation is no part of Soda Core; the nearest check is "reconcile-check"',
    "for each column": 'Soda Core does not run "for each column"; a short suite takes "*" in the name of a column',
    "unknown": "SodaCL has no such section",
}
_OF_THE_DATASET = ("attributes", "samples columns", "samples limit", "collect failed rows")


def read(documents: Sequence[Document], dialect: str | None) -> list[Table]:
    sections = [section for document in documents if not is_contract(document) for section in sections_of(document)]
    declared = (each.expect(each.body, dict) for each in sections if each.kind == "variables")
    defaults = {
        name: node.spelling or str(node.value)
        for own in declared
        for name, node in own.items()
        if node.value is not None
    }
    variables = Variables(defaults, set())
    tables = _read(sections, variables, dialect)
    if variables.filled & variables.kept.keys():
        # A variable that is filled in anywhere is filled in everywhere, so that no run can change it by half.
        tables = _read(sections, variables := Variables(defaults, variables.filled), dialect)
    for contract in filter(is_contract, documents):
        refuse_checks(contract, tables)
    for table in tables.by_path.values():
        table.variables = dict(variables.kept)
    return list(tables.by_path.values())


def _read(sections: Sequence[Section], variables: Variables, dialect: str | None) -> Tables:
    scan = Scan(variables, Tables(variables), dialect)
    order = list(HEADERS)
    # The tables with checks come first, so that they get the shortest names.
    for section in (each for each in sections if each.kind == "checks for"):
        scan.tables.get(section.header["table"])
    for section in sorted(sections, key=lambda each: order.index(each.kind)):
        header, body = section.header, section.body
        match section.kind:
            case "configurations":
                _configure(section, scan)
            case "filter":
                scan.filters[scan.tables.get(header["table"]).name, header["name"]] = body.plain()
            case "checks for":
                _add_checks(section, body, scan, scan.tables.get(header["table"]), filter_name=header["name"])
            case "for each":
                _for_each(section, scan)
            case "checks":
                for item in section.expect(body, list):
                    _add_checks(section, Node([item]), scan, _first_table(section, item, scan))
            case "no rules" | "connection":
                _any_table(section, scan).notes.append(f'"{header[0]}" holds no rules, and is left out.')
            case kind if kind in _REFUSED:
                _refuse(_any_table(section, scan), section, body, header[0], _REFUSED[kind])
    return scan.tables


def _first_table(section: Section, item: Node, scan: Scan) -> Table:
    """The table of a check that stands under none: the first that its query reads."""
    # If the query cannot be read, translating the check says so.
    with suppress(UntranslatableError):
        if names := tables_in(query_of(item) or "", scan.dialect):
            return scan.tables.get(names[0])
    return _any_table(section, scan)


def _any_table(section: Section, scan: Scan) -> Table:
    """Where to put what belongs to no table: with the first of its file, or else of all."""
    named = (each.header["table"] for each in sections_of(section.document) if each.kind == "checks for")
    if name := next(named, None):
        return scan.tables.get(name)
    with_rules = (table for table in scan.tables.by_path.values() if table.rules)
    return next(with_rules, None) or scan.tables.get(section.document.path.stem)


def _refuse(table: Table, section: Section, node: Node, text: str, reason: str) -> None:
    """Only the key is kept as written, as what stands under an unknown one may be secret."""
    table.rules.append(Rule(id_of(text), section.document.place(node), text, problem=UntranslatableError(reason)))


def _configure(section: Section, scan: Scan) -> None:
    table = scan.tables.get(section.header["table"])
    for key, node in section.expect(section.body, dict).items():
        if key.partition(" for ")[0] not in SETTINGS and key not in _OF_THE_DATASET:
            _refuse(table, section, node, key, "Soda has no such configuration")
        scan.configurations.setdefault(table.name, {})[key] = as_soda_reads(node, {})


def _for_each(section: Section, scan: Scan) -> None:
    keys = section.expect(section.body, dict)
    patterns: dict[str, list[str]] = {"include": [], "exclude": []}
    for key, node in keys.items():
        if key not in ("datasets", "tables", "checks"):
            _refuse(_any_table(section, scan), section, node, key, 'Soda takes no such key in "for each"')
        for item in section.expect(node, list) if key in ("datasets", "tables") else ():
            verb, name = re.findall(r"(?s)^(?:(include|exclude)\s+)?(.*)", item.spelling or str(item.value))[0]
            # Before a dot stands a data source, and not a schema.
            patterns[verb or "include"].append(name.rpartition(".")[2].strip('"').replace("%", "*"))
    if not (patterns["include"] and "checks" in keys):
        _refuse(_any_table(section, scan), section, section.body, section.header[0], 'it needs "datasets" and "checks"')
        return

    def is_among(name: str, verb: str) -> bool:
        return any(fnmatchcase(name.lower(), pattern.lower()) for pattern in patterns[verb])

    for name in (each for each in patterns["include"] if "*" not in each and not is_among(each, "exclude")):
        scan.tables.get(name)
    for path, table in list(scan.tables.by_path.items()):
        if len(path) == 1 and "*" not in path[0] and is_among(path[0], "include") and not is_among(path[0], "exclude"):
            _add_checks(
                section, keys["checks"], scan, table, names={section.header["name"]: table.stored_as or table.name}
            )
    for pattern in (each for each in patterns["include"] if "*" in each):
        reason = f'"{pattern}" may match tables that these files do not name; list them under "datasets"'
        for item in section.expect(keys["checks"], list):
            _refuse(scan.tables.get(pattern), section, item, line_and_body(item.plain())[0], reason)


def _add_checks(
    section: Section,
    items: Node,
    scan: Scan,
    table: Table,
    filter_name: str | None = None,
    names: dict[str, str] | None = None,
) -> None:
    """`names` gives the variable of `for each` its value."""
    checks = [(item, *line_and_body(as_soda_reads(item, names or {}))) for item in section.expect(items, list)]
    shared = [
        scan.configurations.get(table.name, {}).get("attributes"),
        *(body for _, line, body in checks if line == "attributes"),
    ]
    attributes = {key: value for each in shared if isinstance(each, dict) for key, value in each.items()}
    for item, line, body in checks:
        if line in _OF_THE_DATASET:
            continue
        if not isinstance(body, dict):
            _refuse(
                table, section, item, line, "a check is one line, or one line above a mapping; look at its indentation"
            )
            continue
        if isinstance(own := body.get("attributes", {}), dict):
            body["attributes"] = attributes | own
        identity, check = body.get("identity"), Check(line, body, table, scan, filter_name)
        place, written = section.document.place(item), f"- {as_yaml(item.plain())}"
        table.add(str(identity or id_of(line)), place, written, partial(translate, check), is_named=bool(identity))
