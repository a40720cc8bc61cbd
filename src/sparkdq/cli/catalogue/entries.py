"""Each check's description, parameters and example, for every form of the catalogue."""

from __future__ import annotations

import inspect
import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from pydantic.fields import FieldInfo

import sparkdq.checks  # noqa: F401  (Registers the built-in checks.)
from sparkdq.core import BaseCheckConfig, BaseRowCheckConfig
from sparkdq.core.fields import kebab
from sparkdq.core.registry import REGISTRY, config_class
from sparkdq.management.scalars import read_scalar

EXAMPLE_ID = "my-check"
_COMMON = BaseRowCheckConfig.model_fields


class Parameter(NamedTuple):
    key: str
    default: str | None
    """As YAML spells it. None if the parameter is required."""
    description: str


@dataclass(frozen=True)
class Entry:
    name: str
    config: type[BaseCheckConfig]

    @classmethod
    def named(cls, name: str) -> Entry:
        """The entry of the check with this name, with or without its `-check`."""
        name = f"{name}-check" if name not in REGISTRY and f"{name}-check" in REGISTRY else name
        return cls(name, config_class(name))

    @property
    def kind(self) -> str:
        return "row" if issubclass(self.config, BaseRowCheckConfig) else "aggregate"

    @property
    def paragraphs(self) -> list[str]:
        return [" ".join(part.split()) for part in inspect.cleandoc(self.config.__doc__ or "").split("\n\n")]

    @property
    def summary(self) -> str:
        return re.split(r"(?<=\.) (?=[A-Z`])", self.paragraphs[0])[0]

    @property
    def parameters(self) -> list[Parameter]:
        return _parameters((name, field) for name, field in self.config.model_fields.items() if name not in _COMMON)

    @property
    def _example(self) -> dict[str, Any]:
        return {"check_id": EXAMPLE_ID, **getattr(self.config, "example", {})}

    @property
    def yaml(self) -> str:
        lines = (f"  {kebab(name)}: {_yaml(value)}" for name, value in self._example.items())
        return "\n".join([f"- check: {self.name}", *lines])

    @property
    def python(self) -> str:
        name = self.config.__name__.removesuffix("Config") + "Config"
        keywords = [f"{key}={_python(value)}" for key, value in self._example.items()]
        if len(call := f"{name}({', '.join(keywords)})") <= 100:
            return call
        return "\n".join([f"{name}(", *(f"    {keyword}," for keyword in keywords), ")"])


def entries(*, built_in_only: bool = False) -> dict[str, list[Entry]]:
    """The checks by their kind, and then by name."""
    every = [
        Entry(name, config)
        for name, config in sorted(REGISTRY.items())
        if not built_in_only or config.__module__.startswith("sparkdq.checks.")
    ]
    return {kind: [entry for entry in every if entry.kind == kind] for kind in ("row", "aggregate")}


def common_parameters() -> list[Parameter]:
    return [
        parameter
        if parameter.key.replace("-", "_") in BaseCheckConfig.model_fields
        else parameter._replace(description=f"Row checks only. {parameter.description}")
        for parameter in _parameters(_COMMON.items())
    ]


def _parameters(fields: Iterable[tuple[str, FieldInfo]]) -> list[Parameter]:
    parameters = [
        Parameter(
            field.alias or kebab(name),
            None if field.is_required() else _yaml(field.get_default(call_default_factory=True)),
            field.description or "",
        )
        for name, field in fields
    ]
    return sorted(parameters, key=lambda parameter: (parameter.default is not None, parameter.key == "nulls"))


def _yaml(value: object, inside: bool = False) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_yaml(key, True)}: {_yaml(item, True)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(_yaml(item, True) for item in value)}]"
    if value is None or isinstance(value, int | float):
        return json.dumps(value)
    text = str(value)
    plain = re.fullmatch(r"[^\W\d][\w.-]*" if inside else r"[^\W\d][\w .,()*/+<>=-]*(?<! )", text)
    return text if plain and read_scalar(text) == text else "'" + text.replace("'", "''") + "'"


def _python(value: object) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_python(key)}: {_python(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_python, value))}]"
    if isinstance(value, str) and value.isprintable() and '"' not in value and not value.endswith("\\"):
        return f'r"{value}"' if "\\" in value else f'"{value}"'
    return repr(value)
