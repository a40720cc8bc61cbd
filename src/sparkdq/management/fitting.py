"""The part of the short form that waits for the schema: names with `*`, and bounds that go by a column's type."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from sparkdq.checks.bounds import DateCheck, NumericCheck
from sparkdq.checks.queries import QueryCheck
from sparkdq.core import BaseCheck
from sparkdq.core.binding import blaming
from sparkdq.core.registry import REGISTRY
from sparkdq.exceptions import RuntimeCheckConfigurationError, did_you_mean
from sparkdq.plan.table import EVERY
from sparkdq.sql import types
from sparkdq.sql.schema import Schema

SHORT_COLUMN = "_dq_short_column"
"""On a check that a short rule made, the name that the rule stands under."""


def pattern_of(check: BaseCheck) -> re.Pattern[str] | None:
    """What matches the columns of a short rule, if their name has a `*`. That of an array path is no wildcard."""
    name = vars(check).get(SHORT_COLUMN, "")
    return (
        re.compile(".*".join(map(re.escape, re.split(r"\*+", name))), re.I | re.S)
        if "*" in name and EVERY not in name
        else None
    )


def stands_for(check: BaseCheck, check_id: str) -> bool:
    """Whether a rule under a name with `*` could give a check of this id."""
    pattern, rule = pattern_of(check), _rule_of(check)
    return bool(pattern and check_id.endswith(rule) and pattern.fullmatch(check_id.removesuffix(rule)))


def fitted(
    checks: Sequence[tuple[BaseCheck, str | None]], schema: Schema, skipped: Collection[str]
) -> Iterator[tuple[BaseCheck, str | None]]:
    """The checks that a run on this schema has, each with its place in the suite."""
    matched = [(check, origin, list(_for_each_column(check, origin, schema))) for check, origin in checks]
    uses = Counter(each.check_id for _, _, own in matched for each in own)
    for check, origin, own in matched:
        if unknown := next((each for each in skipped if stands_for(check, each) and each not in uses), None):
            raise RuntimeCheckConfigurationError(f'no check has the id "{unknown}".{did_you_mean(unknown, uses)}')
        for each in (one for one in own if one is check or one.check_id not in skipped):
            if each is not check and uses[each.check_id] > 1:
                vars(each)["check_id"] += f" ({vars(check)[SHORT_COLUMN]})"
            with blaming(each, origin):
                typed = _by_column_type(each, schema)
            for part in typed.parts() if isinstance(typed, QueryCheck) else [typed]:
                if part.check_id != each.check_id and part.check_id in uses:
                    with blaming(each, origin):
                        raise RuntimeCheckConfigurationError(f'it needs the id "{part.check_id}", which is taken.')
                yield part, origin


def _rule_of(check: BaseCheck) -> str:
    return check.check_id.removeprefix(vars(check).get(SHORT_COLUMN, ""))


def _for_each_column(check: Any, origin: str | None, schema: Schema) -> Iterator[BaseCheck]:
    if (pattern := pattern_of(check)) is None or schema.has(name := vars(check)[SHORT_COLUMN]):
        yield check
        return
    if not (columns := [each for each in dict.fromkeys(schema.names) if pattern.fullmatch(each)]):
        with blaming(check, origin):
            raise RuntimeCheckConfigurationError(f'no column matches "{name}".')
    for column in columns:
        own: dict[str, object] = {"check_id": column + _rule_of(check), SHORT_COLUMN: column}
        for key, value in vars(check).items():
            if key in ("column", "columns", "allowed_values", "forbidden_values"):
                own[key] = (
                    {column: value[name]} if isinstance(value, dict) else [column] if key == "columns" else column
                )
        yield check.model_copy(update=own)


def _by_column_type(check: BaseCheck, schema: Schema) -> BaseCheck:
    """Unless the column holds only days, a date as its bound is that day's midnight."""
    if SHORT_COLUMN not in vars(check) or not isinstance(check, DateCheck | NumericCheck):
        return check
    value = schema.resolve(check.columns[0].split("."))
    type = types.VOID if value is None else value.type
    if isinstance(check, NumericCheck) and (type.is_temporal or type == types.BOOLEAN):
        advice = " Write a date as 2024-01-31." if type.is_temporal else ""
        raise RuntimeCheckConfigurationError(f"the bound is a number, but the column is {type}.{advice}")
    if isinstance(check, NumericCheck) or type == types.DATE:
        return check
    return REGISTRY[check.check_name.replace("date", "timestamp")].model_construct(**vars(check)).to_check()
