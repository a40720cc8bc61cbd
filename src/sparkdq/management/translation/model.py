"""What each tool's reader takes and gives."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from sparkdq.exceptions import InvalidCheckConfigurationError, SparkDQError
from sparkdq.management.nodes import Node
from sparkdq.management.translation.entries import Entry


class Document(NamedTuple):
    path: Path
    root: Node
    """Its YAML or JSON. For a `.sql` file, a node that holds its text."""

    def place(self, node: Node) -> str:
        return f"{self.path}:{node.line}" if node.line else str(self.path)


class UntranslatableError(InvalidCheckConfigurationError):
    """A rule has no translation with the same meaning. The message says why, as a clause in lower case."""


class OwnCodeError(UntranslatableError):
    """A rule is a macro or a class of the user's own."""


class Rule(NamedTuple):
    """One rule of the other tool. It is translated whole or not at all."""

    id: str
    """What `--skip` calls it if it is not translated, such as `amount.is_even`."""
    place: str
    written: str
    """The rule as its file has it, for the comment that stands in for it."""
    entries: Sequence[Entry] = ()
    is_named: bool = False
    """Whether the user chose its id, which its checks then keep."""
    problem: SparkDQError | None = None


@dataclass
class Table:
    name: str
    stored_as: str | None = None
    """Its name in the database, maybe with a schema, if that is not `name`."""
    rules: list[Rule] = field(default_factory=list)
    variables: dict[str, object] = field(default_factory=dict)
    """The defaults of the `${variables}` that its entries use. None for one that must be given."""
    notes: list[str] = field(default_factory=list)
    """What a reader should know that changes no verdict, such as a rule that its own tool has switched off."""

    def add(
        self, id: str, place: str, written: str, translate: Callable[[], Iterable[Entry]], *, is_named: bool = False
    ) -> None:
        """Add a rule. If translating it raises one of our errors, it is kept with that reason."""
        try:
            self.rules.append(Rule(id, place, written, list(translate()), is_named))
        except SparkDQError as error:
            self.rules.append(Rule(id, place, written, is_named=is_named, problem=error))


class Tool(NamedTuple):
    name: str
    claims: Callable[[Document], bool]
    read: Callable[[Sequence[Document], str | None], list[Table]]
    """Takes the documents that it claims, and any SQL dialect. A table that rules only refer to is listed too."""
