"""A suite as a tree that remembers its lines, and the mistakes found in it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NoReturn

from sparkdq.exceptions import InvalidCheckConfigurationError

MAX_NESTING = 32
TOO_DEEP = f"the suite is nested deeper than the limit of {MAX_NESTING} levels."
MAX_MISTAKES_SHOWN = 100
MAX_EXPANDED = 10_000_000
"""The characters that aliases or variables may add, or Python values hold. A value is at least `VALUE_SIZE`."""
VALUE_SIZE = 20


def expanded_size(value: object) -> int:
    """The characters of a Python value, found without walking twice through a part that appears twice."""
    known: dict[tuple[int, int], tuple[object, int]] = {}

    def size(value: object, depth: int) -> int:
        if depth > MAX_NESTING:
            raise InvalidCheckConfigurationError(TOO_DEEP)
        if not isinstance(value, Mapping | list | tuple):
            return max(VALUE_SIZE, len(value) if isinstance(value, str) else 0)
        if (key := (id(value), depth)) not in known:
            items = value.values() if isinstance(value, Mapping) else value
            known[key] = value, VALUE_SIZE + sum(size(item, depth + 1) for item in items)
        return known[key][1]

    return size(value, 0)


@dataclass(slots=True)
class Node:
    value: Any
    """A list of nodes, a dict of nodes, or a single value."""
    line: int | None = None
    spelling: str | None = None
    """How a value without quotes was typed."""
    replaces: int | None = None
    """The line on which its key was given before, in a file that may repeat keys."""

    @classmethod
    def of(cls, value: object, line: int | None = None) -> Node:
        """A Python value as a tree of nodes. Check its `expanded_size` first."""
        if isinstance(value, Mapping):
            return cls({key: cls.of(item, line) for key, item in value.items()}, line)
        if isinstance(value, list | tuple):
            return cls([cls.of(item, line) for item in value], line)
        return cls(value, line)

    def plain(self) -> Any:
        if isinstance(self.value, dict):
            return {key: node.plain() for key, node in self.value.items()}
        return [node.plain() for node in self.value] if isinstance(self.value, list) else self.value

    def leaves(self) -> Iterator[Node]:
        if isinstance(self.value, dict | list):
            for node in self.value.values() if isinstance(self.value, dict) else self.value:
                yield from node.leaves()
        else:
            yield self

    def follow(self, path: Iterable[str | int]) -> tuple[Node, list[str | int]]:
        """The node as far along the path as there is one, and the steps that lead to it."""
        node, steps = self, []
        for step in path:
            children = range(len(node.value)) if isinstance(node.value, list) else node.value
            if not (isinstance(children, range | dict) and step in children):
                break
            node = node.value[step]
            steps.append(step)
        return node, steps


@dataclass(frozen=True)
class Mistakes:
    """Collects what is wrong with a suite, so that one error can tell all of it."""

    file: str | None = None
    subject: str | None = None
    found: list[tuple[int, str]] = field(default_factory=list)
    spellings: Mapping[str, str] = field(default_factory=dict)
    """For keys that messages name, how the user wrote them."""

    def about(self, subject: str, spellings: Mapping[str, str] = {}) -> Mistakes:
        """A view of the same collection that prefixes each new mistake with the subject."""
        return replace(self, subject=subject, spellings=spellings)

    def place(self, line: int | None) -> str | None:
        return f"{self.file}:{line}" if line else self.file

    def add(self, line: int | None, problem: str) -> None:
        for key, spelling in self.spellings.items():
            problem = problem.replace(f'"{key}"', f'"{spelling}"')
        self.found.append((line or 0, ": ".join(filter(None, [self.place(line), self.subject, problem]))))

    def stop(self, line: int | None, problem: str) -> NoReturn:
        """Add a mistake that prevents further reading, and raise all that were found."""
        self.add(line, problem)
        raise self.error() from None

    def error(self) -> InvalidCheckConfigurationError:
        lines = [text for _, text in sorted(dict.fromkeys(self.found), key=lambda mistake: mistake[0])]
        if len(lines) > MAX_MISTAKES_SHOWN:
            lines[MAX_MISTAKES_SHOWN:] = [f"... and {len(lines) - MAX_MISTAKES_SHOWN:,} more mistakes."]
        return InvalidCheckConfigurationError("\n".join(lines))
