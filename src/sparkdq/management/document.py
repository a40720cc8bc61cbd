"""Read a YAML or JSON file into nodes.

We take the parser's events rather than its objects: no tag can then construct anything, and a limit
stops the reading at the place where it is passed.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.reader import ReaderError

from sparkdq.management.nodes import MAX_EXPANDED, MAX_NESTING, TOO_DEEP, VALUE_SIZE, Mistakes, Node
from sparkdq.management.scalars import read_scalar

MAX_BYTES = 2_000_000

_TEXT_TAG = "tag:yaml.org,2002:str"
_HINTS = {
    "escape": " Put text with backslashes in single quotes.",
    "'\\t'": " Indent with spaces, not tabs.",
    "but got '{'": ' Inside [] or {}, put a variable in quotes: "${name}".',
    "mapping values are not allowed": ' Look at the indentation, or put text that holds ": " in quotes.',
}


def read_text(path: Path, mistakes: Mistakes) -> str:
    try:
        return _read_bytes(path, mistakes).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        mistakes.stop(None, f"it is not UTF-8 (at position {error.start}).")


def _read_bytes(path: Path, mistakes: Mistakes) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        mistakes.stop(None, f"cannot read the suite: {(error.strerror or 'unknown cause').lower()}.")
    if len(content) > MAX_BYTES:
        mistakes.stop(None, f"the file is larger than a suite's limit of {MAX_BYTES:,} bytes.")
    return content


def read_document(path: Path, mistakes: Mistakes, *, last_key_wins: bool = False) -> Node:
    content = _read_bytes(path, mistakes)
    try:
        return _Composer(YAML(typ="safe", pure=True).parse(content), mistakes, last_key_wins).document()
    except ReaderError as error:
        mistakes.stop(None, f"a suite is YAML or JSON in UTF-8, and this is not (at position {error.position}).")
    except MarkedYAMLError as error:
        mistakes.stop(error.problem_mark and error.problem_mark.line + 1, _describe(error))
    except (AssertionError, ValueError, OverflowError):
        # How the parser answers an unknown %YAML version, or an escape beyond Unicode.
        mistakes.stop(None, "not valid YAML or JSON: a directive or an escape is out of range.")


def _describe(error: MarkedYAMLError) -> str:
    start = f" ({error.context} from line {error.context_mark.line + 1})" if error.context_mark else ""
    hint = next((hint for sign, hint in _HINTS.items() if sign in error.problem), "")
    return f"not valid YAML or JSON: {error.problem}{start}.{hint}"


class _Composer:
    def __init__(self, stream: Iterator[Any], mistakes: Mistakes, last_key_wins: bool) -> None:
        self._events, self._mistakes, self._last_key_wins = stream, mistakes, last_key_wins
        self._anchors: dict[str, tuple[Node, int, int]] = {}
        """Each anchor's node, with the size and the depth that it has once its aliases are expanded."""
        self._size = self._aliased = self._deepest = 0

    def document(self) -> Node:
        documents = [
            self._node(next(self._events), 0) for event in self._events if isinstance(event, events.DocumentStartEvent)
        ]
        first, *others = [node for node in documents if node.value is not None] or [Node(None)]
        if others:
            self._mistakes.stop(others[0].line, 'a suite is one YAML document. Remove the "---" above.')
        return first

    def _node(self, event: Any, depth: int) -> Node:
        line = event.start_mark.line + 1
        if isinstance(event, events.AliasEvent):
            return self._alias(event.anchor, line, depth)
        if depth > MAX_NESTING:
            self._mistakes.stop(line, TOO_DEEP)
        if event.tag not in (None, _TEXT_TAG):
            self._mistakes.add(line, 'YAML tags are not allowed. Put text that starts with "!" in quotes.')
        size_before, deepest_before, self._deepest = self._size, self._deepest, depth
        self._size += max(VALUE_SIZE, len(getattr(event, "value", "")))
        if isinstance(event, events.ScalarEvent):
            node = _scalar(event, line)
        elif isinstance(event, events.SequenceStartEvent):
            node = Node(list(self._children(depth)), line)
        else:
            node = Node(self._mapping(depth), line)
        if event.anchor:
            self._anchors[event.anchor] = node, self._size - size_before, self._deepest - depth
        self._deepest = max(self._deepest, deepest_before)
        return node

    def _alias(self, name: str, line: int, depth: int) -> Node:
        if name not in self._anchors:
            self._mistakes.stop(line, f'no anchor "&{name}" ends above. Put text that starts with "*" in quotes.')
        node, size, height = self._anchors[name]
        self._size, self._aliased = self._size + size, self._aliased + size
        self._deepest = max(self._deepest, depth + height)
        if self._aliased > MAX_EXPANDED:
            self._mistakes.stop(line, f"aliases add more than the limit of {MAX_EXPANDED:,} characters.")
        if self._deepest > MAX_NESTING:
            self._mistakes.stop(line, TOO_DEEP)
        return replace(node, line=line)

    def _children(self, depth: int) -> Iterator[Node]:
        while not isinstance(event := next(self._events), events.CollectionEndEvent):
            yield self._node(event, depth + 1)

    def _mapping(self, depth: int) -> dict[str, Node]:
        own: dict[str, Node] = {}
        merged: dict[str, Node] = {}
        children = self._children(depth)
        for key in children:
            value, name = next(children), key.value if key.spelling is None else key.spelling
            if key.spelling == "<<":
                for other in value.value if isinstance(value.value, list) else [value]:
                    if isinstance(other.value, dict):
                        merged = other.value | merged
                    else:
                        self._mistakes.add(key.line, '"<<" merges mappings only.')
            elif not isinstance(name, str):
                self._mistakes.add(key.line, "a key must be text. Put text that starts with { or [ in quotes.")
            elif name in own and self._last_key_wins:
                own[name] = replace(value, line=key.line, replaces=own[name].line)
            elif name in own:
                self._mistakes.add(key.line, f'the key "{name}" is already given on line {own[name].line}.')
            else:
                own[name] = replace(value, line=key.line)
        return merged | own


def _scalar(event: Any, line: int) -> Node:
    if event.style or event.tag:
        # JSON spells a character beyond U+FFFF as two escapes.
        return Node(event.value.encode("utf-16", "surrogatepass").decode("utf-16", "replace"), line)
    return Node(read_scalar(event.value), line, event.value)
