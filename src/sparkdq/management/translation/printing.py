"""Print translated tables as a suite or a project, with a comment for each rule that is left out."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from sparkdq.management.translation.draft import Draft
from sparkdq.management.translation.model import Table
from sparkdq.management.translation.suites import reason_for, settings_of
from sparkdq.management.writing import as_key, as_yaml

_WIDTH = 120
_STEP = "  "
# Text that YAML reads as it stands, after `- ` or `key: `.
_BARE = re.compile(r"[A-Za-z_(](?!.*(?:: | #|:$| $))[ -~]* [ -~]*")


def as_suite(draft: Draft, tables: Sequence[Table]) -> str:
    keys = {"name": draft.table.name, **settings_of(draft, tables), **draft.sections()}
    return "\n".join([*_mapping(keys, ""), *_comments(draft, "")])


def as_project(drafts: Sequence[Draft], source: str, place_of: Callable[[Table], Mapping[str, str]]) -> str:
    """`place_of` gives the keys that find a table in the source."""
    by_name = {draft.table.name: draft for draft in drafts}
    named = {name for draft in drafts for name in draft.references(by_name)}
    variables = {name: value for draft in drafts for name, value in draft.variables.items()}
    lines = list(_mapping({"sources": {"data": source}, "history": "history"}, ""))
    lines += [*_mapping({"variables": variables} if variables else {}, ""), "tables:"]
    for name in dict.fromkeys([*by_name, *sorted(named)]):
        draft = by_name.get(name) or Draft(Table(name), [], [])
        keys: dict[str, Any] = {"source": "data", **place_of(draft.table)}
        if draft.entries:
            own = {key: value for key, value in draft.variables.items() if value not in (None, variables[key])}
            keys |= {"allow-empty": True, **({"variables": own} if own else {}), **draft.sections()}
            lines += [f"  {as_key(name, _STEP)}:", *_mapping(keys, 2 * _STEP), *_comments(draft, 2 * _STEP)]
        elif name in named:
            lines += [f"  {as_key(name, _STEP)}: {as_yaml(keys | {'reference-only': True})}", *_comments(draft, _STEP)]
        elif comments := list(_comments(draft, _STEP)):
            lines += [*_commented(f"{name} has no checks.", _STEP), *comments]
    return "\n".join(lines)


def _mapping(keys: Mapping[str, Any], indent: str) -> Iterator[str]:
    for key, value in keys.items():
        start = f"{indent}{as_key(key, indent)}:"
        if key in ("columns", "sources") and isinstance(value, Mapping):
            yield start
            for name, rules in value.items():
                yield from _value(f"{indent}{_STEP}{as_key(name, indent + _STEP)}:", rules, indent + _STEP)
        elif key == "checks" and isinstance(value, list):
            yield start
            yield from _items(value, indent + _STEP)
        else:
            yield from _value(start, value, indent)


def _value(start: str, value: Any, indent: str) -> Iterator[str]:
    """On the line that `start` begins if it fits, and else on lines of its own."""
    if isinstance(value, str):
        yield from _text(start, value, indent + _STEP)
    elif _fits(start, value) or not _has_parts(value):
        yield f"{start} {as_yaml(value)}"
    else:
        yield start
        yield from _items(value, indent + _STEP) if isinstance(value, list) else _pairs(value, indent + _STEP)


def _pairs(keys: Mapping[str, Any], indent: str) -> Iterator[str]:
    for key, value in keys.items():
        yield from _value(f"{indent}{as_key(key, indent)}:", value, indent)


def _items(items: Sequence[Any], indent: str) -> Iterator[str]:
    for item in items:
        if isinstance(item, Mapping) and not _fits(f"{indent}-", item):
            first, *rest = _pairs(item, indent + _STEP)
            yield from [f"{indent}- {first.removeprefix(indent + _STEP)}", *rest]
        else:
            yield from _value(f"{indent}-", item, indent)


def _text(start: str, text: str, indent: str) -> Iterator[str]:
    lines = text.split("\n")
    is_block = len(lines) > 1 and text == text.strip() and all(line.replace("\t", " ").isprintable() for line in lines)
    if is_block:
        yield from [f"{start} |-", *(line and indent + line for line in lines)]
    else:
        yield f"{start} {text if _BARE.fullmatch(text) else as_yaml(text)}"


def _fits(start: str, value: Any) -> bool:
    has_lines = isinstance(value, Mapping) and any(isinstance(each, str) and "\n" in each for each in value.values())
    return not has_lines and len(f"{start} {as_yaml(value)}") <= _WIDTH


def _has_parts(value: Any) -> bool:
    """A list of plain values stays on one line, however long."""
    return isinstance(value, Mapping) or (isinstance(value, list) and any(isinstance(each, Mapping) for each in value))


def _comments(draft: Draft, indent: str) -> Iterator[str]:
    for note in dict.fromkeys(draft.table.notes):
        yield from _commented(note, indent)
    for rule in draft.left_out:
        yield from _commented(f"NOT TRANSLATED: {rule.id} ({rule.place}): {reason_for(rule)}.", indent)
        yield from _commented("\n".join(_STEP + line for line in rule.written.strip().splitlines()), indent)


def _commented(text: str, indent: str) -> Iterator[str]:
    for line in text.splitlines():
        yield f"{indent}# {''.join(c if c.isprintable() else ' ' for c in line)}".rstrip()
