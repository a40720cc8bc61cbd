"""Import the code that defines custom checks. What is imported is never a suite's choice."""

from __future__ import annotations

import importlib
import importlib.util
import sys
import traceback
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from sparkdq.core.registry import REGISTRY
from sparkdq.exceptions import CheckConfigurationError

ENTRY_POINTS = "sparkdq.checks"


def load_plugin(name: str) -> None:
    """Import a `.py` file, or a module that is in the working folder or installed."""
    is_file = name.endswith(".py")
    if is_file and not Path(name).expanduser().is_file():
        raise CheckConfigurationError(f'the plugin "{name}" cannot be loaded: there is no such file.')
    if not is_file and (not name or name.startswith(".") or Path(name).name != name):
        raise CheckConfigurationError(f'the plugin "{name}" is neither a module\'s name nor the path of a .py file.')
    with _loading(f'the plugin "{name}"'):
        if is_file:
            _import_file(Path(name).expanduser().resolve())
        else:
            with _searching_first(Path.cwd()):
                importlib.import_module(name)


def load_installed(needed: Iterable[object] | None = None) -> None:
    """Import the checks of installed packages: in any case, or only if one of the needed names is unknown.

    A broken package is an error, unless the others supply all that is needed.
    """
    unknown = None if needed is None else {name for name in needed if isinstance(name, str) and name not in REGISTRY}
    if unknown is not None and not unknown:
        return
    from importlib.metadata import entry_points

    failures = []
    for entry in sorted(entry_points(group=ENTRY_POINTS), key=lambda entry: (entry.name, entry.value)):
        taken = dict(REGISTRY)
        try:
            with _loading(f'the plugin "{entry.value}" of the package {entry.dist.name if entry.dist else entry.name}'):
                entry.load()
        except CheckConfigurationError as error:
            failures.append(error)
        # Otherwise a name's meaning would depend on whether some other check had made us look here.
        REGISTRY.update(taken)
    if failures and (unknown is None or not unknown <= REGISTRY.keys()):
        raise failures[0]


def _import_file(path: Path) -> None:
    # Under its own stem, a file such as `email.py` would hide another module.
    name = f"sparkdq_plugin_{zlib.crc32(bytes(path)):08x}"
    spec = importlib.util.spec_from_file_location(name, path)
    if spec is None or spec.loader is None:
        raise ImportError("it links to a file that is not Python")
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    with _searching_first(path.parent):
        spec.loader.exec_module(module)


@contextmanager
def _searching_first(folder: Path) -> Iterator[None]:
    """Search the folder first for imports in the block, and last afterwards, so that late imports still work."""
    sys.path.insert(0, str(folder))
    try:
        yield
    finally:
        sys.path.remove(str(folder))
        sys.path.append(str(folder))


@contextmanager
def _loading(plugin: str) -> Iterator[None]:
    """If loading the plugin fails in the block, unregister the checks that it added."""
    before = dict(REGISTRY)
    try:
        yield
    except (Exception, SystemExit) as error:
        REGISTRY.clear()
        REGISTRY.update(before)
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.name == "<module>"]
        place = f"{frames[-1].filename}:{frames[-1].lineno}: " if frames else ""
        cause = " ".join(f"{type(error).__name__}: {error}".split()).rstrip(":.")
        raise CheckConfigurationError(f"{plugin} cannot be loaded: {place}{cause}.") from error
