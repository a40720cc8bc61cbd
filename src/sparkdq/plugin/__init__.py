"""Make custom checks available to suite files."""

from __future__ import annotations

import importlib
from collections.abc import Callable
from typing import TypeVar

from sparkdq.core import BaseCheckConfig
from sparkdq.core.registry import register

__all__ = ["load_config_module", "register_check_config"]

Config = TypeVar("Config", bound=type[BaseCheckConfig])


def register_check_config(check_name: str) -> Callable[[Config], Config]:
    """A class decorator that lets suite files use a custom check.

    Args:
        check_name: The name to write after `check:`. It replaces any check of the same name.

    Example:
        @register_check_config(check_name="positive-check")
        class PositiveCheckConfig(BaseRowCheckConfig):
            check_class = PositiveCheck
            column: str
    """

    def decorate(config: Config) -> Config:
        register(check_name, config)
        return config

    return decorate


def load_config_module(name: str) -> None:
    """Import a module, which registers the checks that it defines."""
    importlib.import_module(name)
