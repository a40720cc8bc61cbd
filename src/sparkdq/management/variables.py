"""A suite's variables: their values for one run, and where they go."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from decimal import Decimal
from itertools import product

from sparkdq.checks.queries import QueryCheck
from sparkdq.core.fields import kebab, sql_fields
from sparkdq.exceptions import SparkDQError, did_you_mean
from sparkdq.management.nodes import MAX_EXPANDED, Mistakes, Node, expanded_size
from sparkdq.management.scalars import read_number, read_scalar
from sparkdq.management.source_variables import fill_path, fill_query
from sparkdq.management.sql_variables import VARIABLE, fill_sql, value_of

_LABELS = ("check-id", "check_id", "description", "tags")


class Variables:
    def __init__(self, declared: Node | None, given: Mapping[str, object], mistakes: Mistakes) -> None:
        defaults: dict[str, Node] = {}
        if declared is not None and isinstance(declared.value, dict):
            defaults = declared.value
        elif declared is not None:
            mistakes.add(declared.line, '"variables" must be a mapping of names to their defaults.')
        for name in given:
            if name not in defaults:
                hint = did_you_mean(name, defaults) or ' Declare it under "variables".'
                mistakes.add(None, f'a value was given for the unknown variable "{name}".{hint}')
        self.values: dict[str, object] = {}
        self._unset: set[str] = set()
        for name, node in defaults.items():
            default = node.plain()
            try:
                self.values[name] = _like(default, given[name]) if name in given else default
            except ValueError as error:
                mistakes.add(node.line, f'the variable "{name}" must be {error}, as its default is.')
                self.values[name] = default
            if self.values[name] is None:
                mistakes.add(node.line, f'the variable "{name}" has no default, so it needs a value.')
                self._unset.add(name)

    def limit_growth(self, nodes: Iterable[Node], mistakes: Mistakes) -> None:
        """Raise, naming the line, if filling in the variables would add more than the size limit."""
        sizes, added = {name: expanded_size(value) for name, value in self.values.items()}, 0
        for leaf in (leaf for node in nodes for leaf in node.leaves() if isinstance(leaf.value, str)):
            added += sum(sizes.get(name, 0) for name in VARIABLE.findall(leaf.value))
            if added > MAX_EXPANDED:
                mistakes.stop(leaf.line, f"variables add more than the limit of {MAX_EXPANDED:,} characters.")

    def lacks_value(self, node: Node) -> bool:
        """Whether the node needs a variable that is unset. Its other mistakes would only follow from that."""
        return bool(self._unset) and not self._unset.isdisjoint(VARIABLE.findall(str(node.plain())))

    def fill(self, node: Node) -> Node:
        """A copy in which each value that is exactly `${name}` is that variable's value."""
        if isinstance(node.value, dict):
            return Node({key: self.fill(item) for key, item in node.value.items()}, node.line)
        if isinstance(node.value, list):
            return Node([self.fill(item) for item in node.value], node.line)
        if isinstance(node.value, str) and (match := VARIABLE.fullmatch(node.value)) and match[1] in self.values:
            value = self.values[match[1]]
            filled = Node.of(value, node.line)
            return replace(filled, spelling=str(value)) if type(value) in (int, float, Decimal, str) else filled
        return Node(node.value, node.line, node.spelling)

    def fill_check(self, entry: Node, config: type, mistakes: Mistakes) -> Node:
        """As `fill`, but with literals in the parameters that hold SQL."""
        filled = self.fill(entry)
        for key, node in entry.value.items():
            is_query = config is QueryCheck and key == "query"
            is_sql = is_query or kebab(key) in map(kebab, sql_fields(config))
            if isinstance(node.value, str) and "${" in node.value and is_sql:
                try:
                    text = self._as_shown(node.value) if is_query else fill_sql(node.value, self.values)
                    filled.value[key] = Node(text, node.line)
                except SparkDQError as error:
                    mistakes.add(node.line, f'"{key}": {error}')
                    filled.value[key] = replace(node)
            elif key not in _LABELS:
                self._refuse_unfilled(key, node, mistakes)
        return filled

    def _as_shown(self, query: str) -> str:
        """A check's query, filled in for whichever engine can read it. A run fills it in again for its own."""
        try:
            return fill_query(query, self.values, on_spark=False)
        except SparkDQError:
            return fill_query(query, self.values, on_spark=True)

    def _refuse_unfilled(self, key: str, node: Node, mistakes: Mistakes) -> None:
        """Data may hold a text such as `${HOME}`, so only what is or resembles one of our variables is a mistake."""
        for leaf in node.leaves():
            for mark in VARIABLE.finditer(leaf.value) if isinstance(leaf.value, str) else ():
                if mark[1] in self.values and mark[0] != leaf.value:
                    mistakes.add(leaf.line, f'"{key}": {mark[0]} is filled in only where it is the whole value.')
                elif mark[1] not in self.values and (hint := self._hint(mark[1])):
                    mistakes.add(leaf.line, f'"{key}": unknown variable "{mark[1]}".{hint}')

    def _hint(self, name: str) -> str:
        """A "did you mean" for a name that resembles a variable, or is one typo from it. Otherwise empty."""
        slips = (known for known in self.values if _is_one_slip_apart(name.lower(), known.lower()))
        return did_you_mean(name, self.values) or next((f' Did you mean "{known}"?' for known in slips), "")

    def fill_settings(self, settings: Node, mistakes: Mistakes) -> Node:
        """As `fill`, and in the references' paths too. A query waits until it is known which database reads it."""
        filled = self.fill(settings)
        section = filled.value.get("references", Node({}))
        references = list(section.value.values()) if isinstance(section.value, dict) else []
        for node in (each.follow(["path"])[0] for each in references):
            with _noting(node, mistakes):
                if isinstance(node.value, str):
                    node.value = fill_path(node.value, self.values)
        for owner, key in product([filled, *references], ["table", "query"]):
            node, steps = owner.follow(["read", key])
            with _noting(node, mistakes):
                for name in VARIABLE.findall(str(node.value)) if key in steps else ():
                    value_of(name, self.values)
        return filled


@contextmanager
def _noting(node: Node, mistakes: Mistakes) -> Iterator[None]:
    try:
        yield
    except SparkDQError as error:
        mistakes.add(node.line, str(error))


def _is_one_slip_apart(one: str, two: str) -> bool:
    """Whether a letter was added, dropped, changed or moved."""

    def shortened(name: str) -> set[str]:
        return {name, *(name[:n] + name[n + 1 :] for n in range(len(name)))}

    return abs(len(one) - len(two)) <= 1 and not shortened(one).isdisjoint(shortened(two))


def _like(default: object, given: object) -> object:
    """The given value. If it is text, as from a command line, it is converted to the default's type."""
    if not isinstance(given, str):
        return given
    match default:
        case None:
            return read_scalar(given)
        case bool():
            if given.lower() not in ("true", "false"):
                raise ValueError("true or false")
            return given.lower() == "true"
        case int() | float() | Decimal():
            if (number := read_number(given.strip())) is None:
                raise ValueError("a number")
            return number
        case list():
            return [_like(default[0] if default else "", item.strip()) for item in given.split(",") if given]
    return given
