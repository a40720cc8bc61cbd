"""The `read` options that a contract implies for a text file, since it has no `read` section."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import Self

from sparkdq.core.read_options import ReadOptions
from sparkdq.management.contracts.elements import Element
from sparkdq.management.contracts.outline import Outline, outline
from sparkdq.management.contracts.rules import get, label

_AMBIGUOUS_DATE = re.compile(r"(?:dd?[-/.]MM?|MM?[-/.]dd?)[-/.](?:yyyy|yy)(?!y)")


class ContractReadOptions(ReadOptions):
    _properties: dict[str, bool]
    _outlines: Mapping[str, Outline] = {}

    @property
    def properties(self) -> dict[str, bool]:
        """Each top-level property, and whether it is required. JSON has no header, so may never name the others."""
        return self._properties

    @property
    def outlines(self) -> Mapping[str, Outline]:
        """Each top-level property's outline, by its name in lower case."""
        return self._outlines

    def with_text_columns(self, names: Iterable[str]) -> Self:
        """A copy with other text columns and no outlines, for a reference, which the contract does not describe."""
        options = super().with_text_columns(names)
        options._outlines = {}
        return options


def read_options(table: Element) -> ReadOptions:
    texts = [each.path for each in table.descendants() if label(each.node, "logicalType") == "string"]
    # A nested value has no text beside it, so a time stays text, for its rules to judge as it is written.
    texts += (each.path for child in table.children for each in child.descendants() if _is_dated(each))
    dates = {each.path: found[0] for each in table.children if (found := _AMBIGUOUS_DATE.match(_time_format(each)))}
    if len({format[0] for format in dates.values()}) > 1:
        # A file has one order of day and month, so these are left for their own rules to read.
        texts, dates = [*texts, *dates], {}
    options = ContractReadOptions(date_format=next(iter(dates.values()), None)).with_text_columns(texts)
    options._properties = {each.path: each.is_required for each in table.children}
    options._outlines = {each.path.lower(): outline(each) for each in table.children}
    return options


def _is_dated(element: Element) -> bool:
    return label(element.node, "logicalType") in ("date", "timestamp")


def _time_format(element: Element) -> str:
    options = get(element.node, "logicalTypeOptions")
    return (
        (label(options, "format") or "") if _is_dated(element) and options and isinstance(options.value, dict) else ""
    )
