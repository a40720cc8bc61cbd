"""Read nodes as dbt does. Its YAML is 1.1, in which `no` is false and `010` is eight."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import reduce
from typing import Any

from sparkdq.management.nodes import Node

_SPELLINGS: dict[str, Callable[[str], object]] = {
    r"yes|Yes|YES|on|On|ON": lambda _: True,
    r"no|No|NO|off|Off|OFF": lambda _: False,
    r"[-+]?0[0-7_]{1,99}": lambda text: int(text, 8),
    r"[-+]?(?:[1-9][0-9_]{0,99}|0|0x[0-9a-fA-F]{1,99}|0b[01]{1,99})": lambda text: int(text, 0),
    r"[1-9][0-9]?(?::[0-5]?[0-9]){1,9}": lambda text: reduce(lambda a, b: 60 * a + b, map(int, text.split(":"))),
    r"(?:[-+]?[0-9][0-9_]*\.[0-9_]*|\.[0-9][0-9_]*)(?:[eE][-+][0-9]+)?": float,
}
_ANY_SPELLING = re.compile("|".join(f"({pattern})" for pattern in _SPELLINGS))


def plain(node: Node | None) -> Any:
    if node is None:
        return None
    if isinstance(node.value, dict):
        return {key: plain(each) for key, each in node.value.items()}
    if isinstance(node.value, list):
        return [plain(each) for each in node.value]
    if (found := _ANY_SPELLING.fullmatch(node.spelling or "")) and found.lastindex:
        return [*_SPELLINGS.values()][found.lastindex - 1](found[0].replace("_", ""))
    return node.value


def child(node: Node | None, key: str) -> Node | None:
    """None also for a key without a value."""
    found = node.value.get(key) if node and isinstance(node.value, dict) else None
    return found if found and found.value is not None else None


def items(node: Node | None, key: str) -> list[Node]:
    return found.value if (found := child(node, key)) and isinstance(found.value, list) else []


def mapping(node: Node | None, key: str) -> dict[str, Any]:
    return value if isinstance(value := plain(child(node, key)), dict) else {}


def text(node: Node | None, key: str) -> str | None:
    """A name as it is typed, even if that looks like a number."""
    found = child(node, key)
    return None if not found or isinstance(found.value, dict | list) else found.spelling or str(found.value)
