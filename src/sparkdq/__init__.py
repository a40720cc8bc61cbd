"""Data-quality checks with the same verdicts on Spark and, with no JVM, on Polars."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sparkdq.core import Severity
    from sparkdq.diffs import diff
    from sparkdq.engine import load, prepare, validate
    from sparkdq.exceptions import DataQualityError
    from sparkdq.management import CheckSet
    from sparkdq.profiling import profile
    from sparkdq.projects import run
    from sparkdq.replays import replay
    from sparkdq.streams import BatchHandler
    from sparkdq.suggestions import suggest

__version__: str
__all__ = [
    "BatchHandler",
    "CheckSet",
    "DataQualityError",
    "Severity",
    "diff",
    "load",
    "prepare",
    "profile",
    "replay",
    "run",
    "suggest",
    "validate",
]

_HOMES = {
    "BatchHandler": "streams",
    "CheckSet": "management",
    "DataQualityError": "exceptions",
    "Severity": "core",
    "diff": "diffs",
    "load": "engine",
    "prepare": "engine",
    "profile": "profiling",
    "replay": "replays",
    "run": "projects",
    "suggest": "suggestions",
    "validate": "engine",
}


def __getattr__(name: str) -> object:
    # Importing on first use keeps `sparkdq --help` quick.
    if name == "__version__":
        return import_module("importlib.metadata").version("sparkdq")
    if name not in _HOMES:
        raise AttributeError(f"module 'sparkdq' has no attribute '{name}'")
    return getattr(import_module(f"sparkdq.{_HOMES[name]}"), name)
