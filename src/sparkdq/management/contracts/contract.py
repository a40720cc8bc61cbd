"""From a contract's tree to the checks of one of its tables."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import NoReturn

from sparkdq.checks import ColumnPresenceCheck, NullCheck, UniqueCheck
from sparkdq.core import BaseCheck
from sparkdq.exceptions import did_you_mean
from sparkdq.management.contracts.elements import EACH, KEYS, Element, read_tables
from sparkdq.management.contracts.implied_read_options import read_options
from sparkdq.management.contracts.logical_types import add_type_rules
from sparkdq.management.contracts.nested import NestedCheck, reaching
from sparkdq.management.contracts.quality import add_quality_rules, enumeration
from sparkdq.management.contracts.relationships import relationship
from sparkdq.management.contracts.rules import Rules, flag, get, label, refuse
from sparkdq.management.contracts.values import RequiredFieldsCheck
from sparkdq.management.contracts.variables import fill_variables
from sparkdq.management.nodes import Mistakes, Node
from sparkdq.management.settings import Settings
from sparkdq.management.suite import MAX_CHECKS, Suite

_SHARED = "id name description tags authoritativeDefinitions customProperties"
_ELEMENT = f"""{_SHARED} businessName physicalName physicalType logicalType properties relationships quality
    deprecated synonyms"""
_CONTRACT_KEYS = f"""{_SHARED} apiVersion kind version status tenant domain dataProduct servers schema support price
    team roles slaDefaultElement slaProperties contractCreatedTs context""".split()
_TABLE_KEYS = f"{_ELEMENT} dataGranularityDescription context".split()
_PROPERTY_KEYS = f"""{_ELEMENT} logicalTypeOptions items required unique primaryKey primaryKeyPosition partitioned
    partitionKeyPosition classification encryptedName transformSourceObjects transformLogic transformDescription
    examples criticalDataElement enum map semanticType""".split()


def load_contract(
    root: Node, model: str | None, skip: Collection[str], mistakes: Mistakes, variables: Mapping[str, object] = {}
) -> Suite:
    if label(root, "kind") != "DataContract" or not (version := label(root, "apiVersion") or "").startswith("v3."):
        mistakes.stop(root.line, 'a data contract needs "kind: DataContract" and an "apiVersion" such as v3.1.0.')
    if not version.startswith(("v3.0", "v3.1")):
        fill_variables(root, variables, mistakes)
    elif variables:
        mistakes.stop(None, "a data contract has no variables before v3.2.")
    rules = Rules(mistakes, skip)
    tables = read_tables(root, rules)
    promises = rules.mappings(root, "slaProperties")
    malformed = len(mistakes.found)
    rules.refuse_unknown("", root, _CONTRACT_KEYS)
    table = _choose(tables, model, mistakes)
    _add_table(rules, table, tables, version)
    if len(mistakes.found) > malformed:
        last = max(line for line, _ in mistakes.found)
        mistakes.found.append((last, "To run without a rule, name it: --skip ID, or skip=[ID] in Python."))
    if len(rules.checks) > MAX_CHECKS:
        mistakes.add(table.node.line, f"the table has more than the limit of {MAX_CHECKS:,} rules.")
    if not rules.checks and not mistakes.found:
        mistakes.add(table.node.line, f'the table "{table.name}" has no properties and no rules to check.')
    if mistakes.found:
        raise mistakes.error()
    service_levels = dict.fromkeys(f"slaProperties.{label(each, 'property')}" for each in promises)
    settings = Settings(name=table.name, read=read_options(table))
    return Suite(rules.checks, settings, rules.origins, (*rules.skipped, *service_levels))


def _choose(tables: list[Element], model: str | None, mistakes: Mistakes) -> Element:
    if not tables:
        mistakes.stop(None, 'the contract has no table under "schema", so there is nothing to check.')
    names = ", ".join(table.name for table in tables)
    if model is None and len(tables) > 1:
        mistakes.stop(None, f"the contract has several tables. Pick one with --model, or model= in Python: {names}.")
    found = [table for table in tables if model in (None, table.name)]
    if len(found) != 1:
        found = [table for table in tables if model == table.physical_name] or found
    if not found:
        hint = did_you_mean(model or "", [table.name for table in tables]) or f" It has: {names}."
        mistakes.stop(None, f'the contract has no table "{model}".{hint}')
    if len(found) > 1:
        mistakes.stop(found[1].node.line, f'the table on line {found[0].node.line} is also named "{model}".')
    return found[0]


def _add_table(rules: Rules, table: Element, tables: list[Element], version: str) -> None:
    rules.refuse_unknown("", table.node, _TABLE_KEYS)
    for measure in [each for each in table.children if label(each.node, "semanticType") == "measure"]:
        table.children.remove(measure)
        rules.add(f"{measure.prefix}semanticType", measure.node.value["semanticType"], _measure)
    properties = list(table.descendants())
    if properties:
        rules.add("columns", Node(None, table.node.value["properties"].line), _presence, table)
    keys = [(each, node) for each in properties if (node := get(each.node, "primaryKey")) and node.value is not False]
    if keys:
        rules.add("primaryKey", keys[0][1], _primary_key, keys)
    for element in [*properties, table]:
        first = len(rules.checks)
        if element is not table:
            rules.refuse_unknown(element.prefix, element.node, _PROPERTY_KEYS)
            add_type_rules(rules, element, version)
            for key, translate in (("required", _required), ("unique", _unique), ("enum", enumeration)):
                if node := get(element.node, key):
                    rules.add(element.prefix + key, node, translate, element, node)
        for node in rules.mappings(element.node, "relationships"):
            rules.add(f"{element.prefix}relationship", node, relationship, node, element, table, tables)
        add_quality_rules(rules, element, table)
        rules.checks[first:] = [reaching(check, element) for check in rules.checks[first:]]
    rules.skip_if_named([each for each in rules.checks if isinstance(each, NestedCheck) and each.needs_stored_map])


def _presence(check_id: str, table: Element) -> BaseCheck:
    """The check that the top-level columns exist. An absent nested field counts as NULL, for `required` to judge."""
    names = dict.fromkeys(each.path for each in table.children)
    return ColumnPresenceCheck(check_id=check_id, required_columns=list(names))


def _measure(check_id: str) -> NoReturn:
    refuse("a measure is an aggregate, and no column of the rows.")


def _primary_key(check_id: str, keys: list[tuple[Element, Node]]) -> BaseCheck:
    return UniqueCheck(check_id=check_id, columns=[each.column for each, node in keys if flag(node)], nulls="fail")


def _required(check_id: str, element: Element, node: Node) -> BaseCheck | None:
    if not flag(node):
        return None
    if element.steps[-1] == KEYS:
        return None  # No map has a NULL key.
    if element.parent and element.parent.path and element.steps[-1] not in EACH:
        return RequiredFieldsCheck(check_id=check_id, column=element.parent.path, fields=[element.physical_name])
    return NullCheck(check_id=check_id, columns=[element.path])


def _unique(check_id: str, element: Element, node: Node) -> BaseCheck | None:
    return UniqueCheck(check_id=check_id, columns=[element.column]) if flag(node) else None
