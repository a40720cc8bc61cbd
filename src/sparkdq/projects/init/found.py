"""The tables that a source holds, and the names that a project gives them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import count

from sparkdq.exceptions import DataAccessError, did_you_mean

_LONGEST_NAME = 60
_DEVICE = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)
"""Windows allows no file of such a name."""


@dataclass(frozen=True)
class Found:
    names: tuple[str, ...]
    """What it might be called, the best first. The later ones tell it from its namesakes."""
    table: str | None = None
    """As `read.table` takes it."""
    path: str | None = None
    """Below the source's folder."""
    sheet: str | None = None
    format: str | None = None
    obstacle: str | None = None
    """Why it cannot be checked, if that is known without opening it."""

    @property
    def label(self) -> str:
        return self.table or f"{self.path}{f' ({self.sheet})' if self.sheet else ''}"


def chosen(found: Sequence[Found], include: Sequence[str], exclude: Sequence[str]) -> list[Found]:
    """Those that match a pattern to include, if there is any, and none to exclude. Each pattern must match one."""
    for pattern in (*include, *exclude):
        if not any(_matches(each, [pattern]) for each in found):
            hint = did_you_mean(pattern, (each.names[0] for each in found))
            raise DataAccessError(f'no table matches "{pattern}".{hint}')
    return [each for each in found if _matches(each, include or ["*"]) and not _matches(each, exclude)]


def _matches(found: Found, patterns: Sequence[str]) -> bool:
    spellings = [
        each.lower() for each in (*found.names, *map(plain_name, found.names), found.table or found.path or "")
    ]
    return any(each == one or fnmatchcase(each, one) for each in spellings for one in map(str.lower, patterns))


def named(found: Sequence[Found]) -> dict[str, Found]:
    """Each under a name that suits a reference and a file, and differs from the others by more than case."""
    uses = Counter(name for each in found for name in {plain_name(name).casefold() for name in each.names})
    tables: dict[str, Found] = {}
    taken: set[str] = set()
    # A name that needs no change goes to its own table first.
    for each in sorted(found, key=lambda each: plain_name(each.names[0]) != each.label):
        options = [plain_name(name) for name in each.names]
        own = (name for name in options if uses[name.casefold()] == 1 or name == each.label)
        name = unused(next(own, options[0]), taken)
        tables[name] = each
        taken.add(name.casefold())
    return dict(sorted(tables.items(), key=lambda item: item[0].casefold()))


def plain_name(name: str) -> str:
    """Only letters, digits and `_`."""
    plain = (name if re.fullmatch(r"[^\W_]\w*", name) else re.sub(r"\W+", "_", name).strip("_")) or "table"
    return f"{plain}_table" if _DEVICE.fullmatch(plain) else plain[:_LONGEST_NAME]


def unused(name: str, taken: Iterable[str]) -> str:
    """The name, or else the first of `name_2`, `name_3` and so on that is free in any case."""
    folded = {each.casefold() for each in taken}
    options = (f"{name}_{n}" if n > 1 else name for n in count(1))
    return next(each for each in options if each.casefold() not in folded)
