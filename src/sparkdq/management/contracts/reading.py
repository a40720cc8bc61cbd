"""What a contract settles about reading a text file, since it has no `read` section to say it in."""

from __future__ import annotations

import re

from sparkdq.core.reading import ReadOptions
from sparkdq.management.contracts.elements import Element
from sparkdq.management.contracts.rules import get, label

_AMBIGUOUS_DATE = re.compile(r"(?:dd?[-/.]MM?|MM?[-/.]dd?)[-/.](?:yyyy|yy)(?!y)")


def read_options(table: Element) -> ReadOptions:
    texts = [each.path for each in table.children if label(each.node, "logicalType") == "string"]
    dates = {each.path: found[0] for each in table.children if (found := _AMBIGUOUS_DATE.match(_time_format(each)))}
    if len({format[0] for format in dates.values()}) > 1:
        # A file has one order of day and month, so these are left for their own rules to read.
        return ReadOptions().with_text_columns([*texts, *dates])
    return ReadOptions(date_format=next(iter(dates.values()), None)).with_text_columns(texts)


def _time_format(element: Element) -> str:
    options = get(element.node, "logicalTypeOptions")
    is_dated = label(element.node, "logicalType") in ("date", "timestamp")
    return (label(options, "format") or "") if is_dated and options and isinstance(options.value, dict) else ""
