"""The fields of structs, which are surveyed like columns, and those of arrays' elements."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from sparkdq.plan.table import EVERY
from sparkdq.sql import DataType
from sparkdq.sql.schema import Schema

_MOST_FIELDS = 200
_PLAIN_FIELD = re.compile(r"[\w -]+")


def nested_paths(schema: Schema) -> dict[str, DataType]:
    """Paths such as `buyer.city` and `items[*].price`, each after its parent, with their types."""
    names = [name.lower() for name in schema.names]
    roots = [name for name in schema.names if _PLAIN_FIELD.fullmatch(name) and names.count(name.lower()) == 1]
    found = (each for name in roots for each in _below(name, schema.columns[name].type, schema))
    return dict(islice(found, _MOST_FIELDS))


def _below(path: str, type: DataType, schema: Schema) -> Iterator[tuple[str, DataType]]:
    parts = {path + EVERY: type.parts[0]} if type.kind == "array" else {}
    if type.kind == "struct":
        names = [name.lower() for name in type.names]
        parts = {
            f"{path}.{name}": part
            for name, part in zip(type.names, type.parts, strict=True)
            if _PLAIN_FIELD.fullmatch(name) and names.count(name.lower()) == 1
        }
    for name, part in parts.items():
        if not schema.has(name):
            yield name, part
            yield from _below(name, part, schema)
