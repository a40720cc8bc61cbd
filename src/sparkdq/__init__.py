"""Data-quality checks with the same verdicts on Spark and, with no JVM, on Polars."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sparkdq.core import Severity
    from sparkdq.engine import validate
    from sparkdq.exceptions import DataQualityError
    from sparkdq.management import CheckSet

__all__ = ["CheckSet", "DataQualityError", "Severity", "validate"]

_HOMES = {
    "CheckSet": "management",
    "DataQualityError": "exceptions",
    "Severity": "core",
    "validate": "engine",
}


def __getattr__(name: str) -> object:
    # Importing on first use keeps `sparkdq --help` quick.
    if name not in _HOMES:
        raise AttributeError(f"module 'sparkdq' has no attribute '{name}'")
    return getattr(import_module(f"sparkdq.{_HOMES[name]}"), name)
