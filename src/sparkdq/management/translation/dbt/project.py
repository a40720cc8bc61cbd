"""A dbt project's own file, and where the rest of it lies."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NoReturn

from sparkdq.management.document import read_document
from sparkdq.management.nodes import Mistakes, Node
from sparkdq.management.translation.dbt import values
from sparkdq.management.translation.dbt.config import JUDGING, STORING, merged
from sparkdq.management.translation.dbt.jinja import Scope, without_comments
from sparkdq.management.translation.model import Document, OwnCodeError, UntranslatableError

PROJECT_FILE = "dbt_project.yml"
# Each kind of folder, with its keys in the project's file, the older last.
_FOLDERS = {
    "models": ("model-paths", "source-paths"),
    "seeds": ("seed-paths", "data-paths"),
    "snapshots": ("snapshot-paths",),
    "tests": ("test-paths",),
    "macros": ("macro-paths",),
    "analyses": ("analysis-paths",),
}
_DEFINITION = re.compile(r"\{%[-+]?\s*(macro|test)\s+(\w+)")
_NO_DEFAULT: Any = object()


def open_yaml(path: Path) -> Document:
    """dbt allows a key twice, and reads the last."""
    mistakes = Mistakes(str(path))
    root = read_document(path, mistakes, last_key_wins=True)
    if mistakes.found:
        raise mistakes.error()
    return Document(path, root)


def peek(path: Path) -> str:
    """A file's text, to search. One that cannot be read is reported when it is parsed."""
    try:
        return path.read_text(encoding="utf-8", errors="replace")
    except OSError:
        return ""


def project_file_of(path: Path) -> Path | None:
    if path.name == PROJECT_FILE:
        return path
    return next((file for folder in path.resolve().parents if (file := folder / PROJECT_FILE).is_file()), None)


@dataclass
class Project:
    """Without arguments, the project of a file that stands alone."""

    folder: Path | None = None
    root: Node = field(default_factory=lambda: Node({}))

    @classmethod
    def at(cls, file: Path) -> Project:
        root = open_yaml(file).root
        if not isinstance(root.value, dict):
            Mistakes(str(file)).stop(root.line, "a dbt project's file must be a mapping.")
        return cls(file.parent, root)

    @property
    def name(self) -> str | None:
        return values.text(self.root, "name")

    def folders(self, kind: str) -> list[Path]:
        key = next((key for key in _FOLDERS[kind] if values.child(self.root, key)), None)
        names = values.plain(values.child(self.root, key)) if key else [kind]
        if self.folder is None:
            return []
        if not isinstance(names, list) or not all(isinstance(name, str) and "{" not in name for name in names):
            line = self.root.value[key].line
            Mistakes(str(self.folder / PROJECT_FILE)).stop(line, f'"{key}" must be a list of folders, without Jinja.')
        return [self.folder / name for name in names]

    def files(self, kinds: Sequence[str], *suffixes: str) -> list[Path]:
        found = (path for kind in kinds for folder in self.folders(kind) for path in sorted(folder.rglob("[!.#~]*")))
        return [path for path in dict.fromkeys(found) if path.suffix.lower() in suffixes and path.is_file()]

    def properties_files(self) -> list[Path]:
        return self.files(list(_FOLDERS), ".yml", ".yaml")

    @cached_property
    def singular_tests(self) -> list[Path]:
        files = self.files(["tests"], ".sql")
        return [path for path in files if self.steps("tests", path)[:1] not in (["generic"], ["fixtures"])]

    def steps(self, kind: str, path: Path) -> list[str]:
        """The folders between the project's folder of that kind and the file."""
        inside = path.resolve().parent
        bases = (folder.resolve() for folder in self.folders(kind))
        return next((list(inside.relative_to(base).parts) for base in bases if inside.is_relative_to(base)), [])

    def steps_from_top(self, path: Path) -> list[str]:
        """dbt places what a properties file defines by the file's folders, less the first."""
        top, inside = (self.folder or path).resolve(), path.resolve().parent
        return list(inside.relative_to(top).parts[1:]) if inside.is_relative_to(top) else []

    def config(self, section: str, steps: Sequence[str]) -> dict[str, Any]:
        """What a section such as `models` sets for the resource that the steps lead to."""
        return merged(*(_own_keys(level) for level in self.levels(section, steps)))

    def levels(self, section: str, steps: Sequence[str]) -> Iterator[dict[str, Any]]:
        level = self._sections.get(section)
        for step in [self.name, *steps, None]:
            if not isinstance(level, dict):
                return
            yield level
            level = level.get(step)

    @cached_property
    def _sections(self) -> dict[str, Any]:
        sections: dict[str, Any] = values.plain(self.root)
        return sections | {"tests": sections.get("data_tests") or sections.get("tests")}

    @cached_property
    def macros(self) -> set[str]:
        """A generic test is the macro `test_NAME`."""
        texts = (without_comments(peek(path)) for path in self.files(["macros", "tests"], ".sql"))
        found = (each for text in texts for each in _DEFINITION.findall(text))
        return {f"test_{name}" if kind == "test" else name for kind, name in found}

    @cached_property
    def dispatched(self) -> set[str]:
        """The macros that it defines for an adapter, without that prefix."""
        return {macro.partition("__")[2] for macro in self.macros if "__" in macro}

    @cached_property
    def _variables(self) -> dict[str, Any]:
        shared = values.mapping(self.root, "vars")
        own = shared.get(self.name or "")
        return shared | (own if isinstance(own, dict) else {})

    @cached_property
    def scope(self) -> Scope:
        own = {name: partial(_refuse, macro) for macro in self.macros for name in (macro, f"{self.name}.{macro}")}
        return Scope(own).with_functions(var=self._variable)

    def has_macro(self, name: str) -> bool:
        return name in self.macros or name in self.dispatched

    def _variable(self, name: str, default: Any = _NO_DEFAULT) -> Any:
        value = self._variables.get(name, default)
        if value is _NO_DEFAULT:
            raise UntranslatableError(f'var("{name}") has no value in {PROJECT_FILE}, and no default')
        # Jinja within a variable gives text, whatever it computes.
        return str(Scope().value(value)) if isinstance(value, str) else Scope().value(value)


def _own_keys(level: dict[str, Any]) -> dict[str, Any]:
    """A key is a config if it starts with a plus, or if its value could not be a folder's configs."""
    known = (*JUDGING, *STORING)
    own = (key for key, value in level.items() if key.startswith("+") or not isinstance(value, dict | None))
    return {name: level[key] for key in own if (name := key.removeprefix("+").strip()) in known or key[:1] == "+"}


def _refuse(macro: str, /, *arguments: object, **named: object) -> NoReturn:
    raise OwnCodeError(f"it calls the project's own macro {macro}()")
