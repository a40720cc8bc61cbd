"""What a contract settles about reading a text file, since it has no `read` section to say it in."""

from __future__ import annotations

import re

from sparkdq.core.reading import ReadOptions
from sparkdq.management.contracts.elements import Element
from sparkdq.management.contracts.rules import get, label

_AMBIGUOUS_DATE = re.compile(r"(?:dd?[-/.]MM?|MM?[-/.]dd?)[-/.](?:yyyy|yy)(?!y)")


class ContractReadOptions(ReadOptions):
    _properties: dict[str, bool]

    @property
    def properties(self) -> dict[str, bool]:
        """Each top-level property, and whether it is required. JSON has no header, so may never name the others."""
        return self._properties


def read_options(table: Element) -> ReadOptions:
    texts = [each.path for each in table.descendants() if label(each.node, "logicalType") == "string"]
    # A nested value has no text beside it, so one that has a format stays text.
    texts += (each.path for child in table.children for each in child.descendants() if _time_format(each))
    dates = {each.path: found[0] for each in table.children if (found := _AMBIGUOUS_DATE.match(_time_format(each)))}
    if len({format[0] for format in dates.values()}) > 1:
        # A file has one order of day and month, so these are left for their own rules to read.
        texts, dates = [*texts, *dates], {}
    options = ContractReadOptions(date_format=next(iter(dates.values()), None))
    options._properties = {each.path: each.is_required for each in table.children}
    return options.with_text_columns(texts)


def _time_format(element: Element) -> str:
    options = get(element.node, "logicalTypeOptions")
    is_dated = label(element.node, "logicalType") in ("date", "timestamp")
    return (label(options, "format") or "") if is_dated and options and isinstance(options.value, dict) else ""
