"""The names by which suite files call checks."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from sparkdq.core.config import BaseCheckConfig
from sparkdq.exceptions import MissingCheckTypeError, UnknownCheckError, did_you_mean

REGISTRY: dict[str, type[BaseCheckConfig]] = {}


def register(name: str, config: type[BaseCheckConfig]) -> None:
    """Give a check its name in suite files. A user's check wins over a built-in one, in any order of import."""
    if name not in REGISTRY or not config.__module__.startswith("sparkdq.checks."):
        REGISTRY[name] = config


def config_class(name: object) -> type[BaseCheckConfig]:
    if not isinstance(name, str) or name not in REGISTRY:
        raise UnknownCheckError(f'unknown check "{name}".{did_you_mean(str(name), REGISTRY, "-check")}')
    return REGISTRY[name]


def build_config(entry: Mapping[str, Any]) -> BaseCheckConfig:
    """The config that one entry of a suite describes."""
    if "check" not in entry:
        raise MissingCheckTypeError('the key "check", which names the kind of check, is missing.')
    return config_class(entry["check"])(**{str(key): value for key, value in entry.items() if key != "check"})
