"""Foreign keys. The other table is a reference of the run, under its name in the contract."""

from __future__ import annotations

from sparkdq.checks import ReferenceCheck
from sparkdq.core import BaseCheck, Table
from sparkdq.management.contracts.elements import Element
from sparkdq.management.contracts.rules import get, items, label, refuse, require_known, text
from sparkdq.management.nodes import Node


class SelfReferenceCheck(ReferenceCheck):
    """The keys are looked for in the data, unless a reference gives the whole table that it is a batch of."""

    def reference(self, table: Table) -> Table:
        return table.reference_or_itself(self.reference_dataset)


def relationship(check_id: str, node: Node, owner: Element, table: Element, tables: list[Element]) -> BaseCheck:
    require_known(node, ["id", "type", "to", "customProperties", *(["from"] if owner is table else [])])
    if get(node, "type") and label(node, "type") != "foreignKey":
        refuse('the only "type" of relationship is foreignKey.')
    other, theirs = _end(node, "to", tables)
    own, ours = _end(node, "from", tables) if owner is table else (table.name, [owner.column])
    if own != table.name:
        refuse(f'"from" must name properties of "{table.name}".')
    if len(ours) != len(theirs):
        refuse('"from" and "to" must name as many properties.')
    if (own, ours) == (other, theirs):
        refuse("it leads from a key to that same key, so it could never fail.")
    check = SelfReferenceCheck if other == table.name else ReferenceCheck
    return check(check_id=check_id, columns=ours, reference_dataset=other, reference_columns=theirs)


def _end(node: Node, key: str, tables: list[Element]) -> tuple[str, list[str]]:
    listed = get(node, key) or refuse(f'"{key}" is missing.')
    places = [_locate(text(each), tables) for each in items(listed)]
    if len({name for name, _ in places}) != 1:
        refuse(f'"{key}" must name properties of one table.')
    return places[0][0], [column for _, column in places]


def _locate(address: str, tables: list[Element]) -> tuple[str, str]:
    """The table and the column that `orders.id` or `schema/orders_id/properties/key_id` means."""
    if "#" in address:
        refuse(f'"{address}" is in another contract, which is not read. Write it as table.column.')
    if address.lstrip("/").startswith("schema/"):
        steps, candidates, found = address.lstrip("/").split("/"), tables, []
        for wanted in steps[1::2]:
            element = next((each for each in candidates if label(each.node, "id") == wanted), None)
            found.append(element or refuse(f'in "{address}", nothing has the id "{wanted}".'))
            candidates = found[-1].children
        return found[0].name, found[-1].column
    name, _, column = address.partition(".")
    if not (name and column):
        refuse(f'"{address}" must be table.column, or schema/ID/properties/ID.')
    named = [each for each in tables if name == each.name] or [each for each in tables if name == each.physical_name]
    return (named[0].name, named[0].find(column).column) if named else (name, column)
