"""Turn the tests of a properties file into rules."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from sparkdq.management.nodes import Node
from sparkdq.management.translation.dbt import values
from sparkdq.management.translation.dbt.config import JUDGING, STORING, configured, is_disabled, merged
from sparkdq.management.translation.dbt.freshness import add_freshness
from sparkdq.management.translation.dbt.generic import GenericTest, quoted
from sparkdq.management.translation.dbt.registry import translator_of
from sparkdq.management.translation.dbt.resources import Catalogue, Resource
from sparkdq.management.translation.dbt.structure import flaws_in, repeats_in
from sparkdq.management.translation.entries import Entry
from sparkdq.management.translation.model import OwnCodeError, Rule, Table, UntranslatableError
from sparkdq.management.writing import as_yaml

_TESTS = ("data_tests", "tests")


def add_rules(resource: Resource, catalogue: Catalogue, dialect: str | None) -> None:
    table = catalogue.table(resource.name, resource.source)
    table.notes += repeats_in(resource)
    if is_disabled(catalogue.config(resource), catalogue.scope):
        table.notes.append("It is disabled in dbt, and so are its tests.")
        return
    table.rules += flaws_in(resource)
    reader = _Reader(resource, table, catalogue, dialect)
    model = None if resource.source else resource.parent
    columns = list(_columns(resource.node, model))
    for column in columns:
        for test in _tests(column):
            reader.add(test, column)
    has_own = any(values.child(resource.node, key) for key in _TESTS)
    for test in _tests(resource.node if has_own else model):
        reader.add(test, None)
    if resource.source:
        add_freshness(resource, table, catalogue.project, dialect)
    if any(values.child(node, "constraints") for node in (resource.node, model, *columns)):
        table.notes.append("Its constraints are left to the warehouse, as `dbt test` does not check them.")


def _tests(node: Node | None) -> list[Node]:
    return [test for key in _TESTS for test in values.items(node, key)]


def _columns(node: Node, model: Node | None) -> Iterator[Node]:
    """A version has its model's columns, but for those that it leaves out, and then its own."""
    own = values.items(node, "columns")
    choice = next((values.plain(each) for each in own if values.child(each, "include")), {"include": "all"})
    for column in values.items(model, "columns"):
        name, included, excluded = values.text(column, "name"), choice["include"], choice.get("exclude")
        if (not isinstance(included, list) or name in included) and not (
            isinstance(excluded, list) and name in excluded
        ):
            yield column
    yield from (each for each in own if values.text(each, "name"))


def _definition(written: Any) -> tuple[str, dict[str, Any]]:
    """A test's name, and all that it is given, whether under `arguments` or beside it."""
    if isinstance(written, str):
        return written, {}
    kind = given = None
    if isinstance(written, dict) and "test_name" in written:
        kind, given = written["test_name"], {key: value for key, value in written.items() if key != "test_name"}
    elif isinstance(written, dict) and len(written) == 1:
        ((kind, given),) = written.items()
    if not (isinstance(kind, str) and isinstance(given, dict | None)):
        raise UntranslatableError("a test is a name, or one name with its arguments indented under it")
    given = dict(given or {})
    for key in ("arguments", "config"):
        if not isinstance(given.get(key), dict | None):
            raise UntranslatableError(f'"{key}" must be a mapping')
    nested = given.pop("arguments", None) or {}
    return kind, given | nested


@dataclass
class _Reader:
    resource: Resource
    table: Table
    catalogue: Catalogue
    dialect: str | None

    @cached_property
    def _steps(self) -> list[str]:
        return self.catalogue.project.steps_from_top(self.resource.document.path)

    def add(self, node: Node, column: Node | None) -> None:
        written, place = values.plain(node), self.resource.document.place(node)
        column_name, shown = values.text(column, "name"), as_yaml(written)
        try:
            kind, arguments = _definition(written)
        except UntranslatableError as error:
            self.table.rules.append(Rule(f"{column_name}.test" if column else "test", place, shown, problem=error))
            return
        name = arguments.pop("name", None)
        subject = column_name or arguments.get("column_name")
        id = str(name) if name else ".".join(str(part) for part in (subject, kind.rpartition(".")[2]) if part)
        full_name = str(name or self._default_name(kind, subject))
        own = {key: arguments.pop(key) for key in (*JUDGING, *STORING, "description") if key in arguments}
        config = merged(
            self.catalogue.project.config("tests", [*self._steps, full_name]),
            {"tags": values.plain(values.child(column, "tags")) or values.mapping(column, "config").get("tags")},
            own,
            inner if isinstance(inner := arguments.pop("config", None), dict) else {},
        )
        if is_disabled(config, self.catalogue.scope):
            self.table.notes.append(f"{id} ({place}) is disabled in dbt.")
            return
        if not name and arguments.keys() - {"column_name"} and self._is_singled_out(full_name):
            problem = UntranslatableError(
                'the project may set its config by the name that dbt makes up; give it a "name"'
            )
            self.table.rules.append(Rule(id, place, shown, problem=problem))
            return
        if column_name:
            arguments["column_name"] = quoted(column_name, self.dialect) if self._is_quoted(column) else column_name
        self.table.add(id, place, shown, partial(self._translate, kind, arguments, config), is_named=bool(name))

    def _translate(self, kind: str, arguments: Mapping[str, Any], config: Mapping[str, Any]) -> Iterator[Entry]:
        project, scope = self.catalogue.project, self.catalogue.scope
        translator = translator_of(kind, project)
        if config.get("where") and project.has_macro("get_where_subquery"):
            raise OwnCodeError('the project has its own macro for "where"')
        test = GenericTest(self.table.name, arguments, scope, self.dialect, is_filtered=bool(config.get("where")))
        translation = translator(test)
        if unread := [name for name in arguments if name not in test.read]:
            raise UntranslatableError(f'its argument "{unread[0]}" has no translation')
        return configured(translation, config, scope, self.dialect, self.table.name)

    def _default_name(self, kind: str, column: object) -> str:
        """The name that dbt gives a test, but for its arguments, which follow."""
        package, _, test = kind.rpartition(".")
        source = self.resource.source
        return "_".join(
            str(part) for part in (package, source and "source", test, source, self.resource.name, column) if part
        )

    def _is_singled_out(self, full_name: str) -> bool:
        *_, level = {}, *self.catalogue.project.levels("tests", self._steps)
        return any(key.startswith(f"{full_name}_") for key in level)

    def _is_quoted(self, column: Node | None) -> bool:
        inherited = values.mapping(self.resource.parent, "quoting") | values.mapping(self.resource.node, "quoting")
        own = values.plain(values.child(column, "quote"))
        return bool(inherited.get("column") if own is None else own)
