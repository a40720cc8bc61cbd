"""A dataset's columns, and how a name finds one."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence

from sparkdq.exceptions import RuntimeCheckConfigurationError
from sparkdq.sql import logic, types
from sparkdq.sql.expression import FALSE, TRUE, Expr, literal
from sparkdq.sql.null_texts import Naming, NullTexts

RESERVED_PREFIX = "_dq_"
AMBIGUOUS = "ambiguous"
"""The operation that marks a read of a column whose text has two possible meanings. Its value is the error message."""


class Names:
    """Finds a name in any letter case. Among names that differ only by case, the exact spelling wins."""

    def __init__(self, names: Iterable[str]) -> None:
        self._spellings: dict[str, list[str]] = {}
        for name in names:
            self._spellings.setdefault(name.lower(), []).append(name)

    def has(self, name: str) -> bool:
        return name.lower() in self._spellings

    def find(self, name: str) -> str | None:
        spellings = self._spellings.get(name.lower(), [])
        if len(spellings) > 1 and spellings.count(name) != 1:
            options = " or ".join(f'"{spelling}"' for spelling in spellings)
            raise RuntimeCheckConfigurationError(f'the name "{name}" is ambiguous: it may mean {options}.')
        return name if len(spellings) > 1 else next(iter(spellings), None)


class Schema:
    def __init__(
        self,
        columns: Sequence[tuple[str, Expr]],
        unreadable: Mapping[Expr, Expr],
        broken_record: Expr | None,
        null_texts: Mapping[Expr, NullTexts] = {},
        ambiguous: Mapping[Expr, Expr] = {},
        ambiguous_paths: Mapping[str, Callable[[Expr], Expr]] = {},
    ) -> None:
        self.names = [name for name, _ in columns]
        self.columns = dict(columns)
        """Each column's name, and the expression that reads it."""
        self.unreadable = unreadable
        """For a text file's typed column that may hold stray text: the condition that finds it."""
        self.broken_record = broken_record
        """For a text file with records that could not be split into its columns: each one's line and text."""
        self.ambiguous = dict(ambiguous)
        """For a text file's column that can be read in two ways: what a check gets in place of its text."""
        self._null_texts = null_texts
        self._names = Names(self.names)
        self.ambiguous_paths = {path.lower(): read for path, read in ambiguous_paths.items()}
        """The same for nested text such as `items[*].day`, as a function of that text."""
        for path, read in ambiguous_paths.items():
            if (value := self.resolve(path.split("."))) is not None:
                self.ambiguous[value] = read(value)

    @property
    def identity(self) -> object:
        """A key that is equal for two schemas if every check binds to both in the same way."""
        doubts = self.ambiguous, self.ambiguous_paths
        return self.names, [*self.columns.values()], self.broken_record, self._null_texts, doubts

    def has(self, name: str) -> bool:
        return self._names.has(name)

    def find(self, name: str) -> str | None:
        """A top-level column's own spelling."""
        return self._names.find(name)

    def resolve(self, path: Sequence[str]) -> Expr | None:
        """`a.b` is the column of that name if there is one, and else the field `b` of `a`."""
        for length in range(len(path), 0, -1):
            if (name := self.find(".".join(path[:length]))) is not None:
                value: Expr | None = self.columns[name]
                for field in path[length:]:
                    value = None if value is None else member(value, field)
                return value
        return None

    def names_null(self, value: Expr, is_named: Naming, test: Callable[[Expr], Expr] = lambda _: TRUE) -> Expr:
        """True where a text file's column is NULL by a spelling that a check names, and the test is true of that."""
        texts = self._null_texts.get(logic.original(value))
        return texts.meets(is_named, test) if texts else FALSE

    def tie_breakers(self) -> list[Expr]:
        """Every column in order, to break ties in a sort. Unparsable text in these fails no row."""
        return [*map(logic.typed, self.columns.values()), *map(logic.original, self.unreadable)]

    def paths(self) -> list[str]:
        """Every name that resolves, for suggestions."""
        found = [(name, value.type) for name, value in self.columns.items()]
        for path, type in found:
            if type.kind == "struct":
                found.extend((f"{path}.{name}", part) for name, part in zip(type.names, type.parts, strict=True))
        return [path for path, _ in found]


def member(value: Expr, name: str) -> Expr | None:
    """A struct's field, that field of each struct in an array, or a map's value. None if there is no such field."""
    if value.type.kind == "map" and value.type.parts[0] == types.STRING:
        return Expr("map_get", [value, literal(name)], value.type.parts[1])
    struct = value.type.parts[0] if value.type.kind == "array" else value.type
    if struct.kind != "struct" or (field := Names(struct.names).find(name)) is None:
        return None
    type = struct.parts[struct.names.index(field)]
    return (
        Expr("field", [value], type, field)
        if struct == value.type
        else Expr("fields", [value], types.array(type), field)
    )
