"""The session settings that change what SQL means, whichever way it is written. Such SQL is refused by name."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from pyspark.sql import SparkSession

from sparkdq.backends.spark.clients import setting
from sparkdq.exceptions import RuntimeCheckConfigurationError
from sparkdq.sql import Expr, types
from sparkdq.sql.expression import walk
from sparkdq.sql.functions.arithmetic import ideal_size
from sparkdq.sql.functions.windows import Window


class _Hazard(NamedTuple):
    name: str
    harmful: str
    harmless: str
    effect: str
    affects: Callable[[Expr], bool]


def _rounds_a_decimal(node: Expr) -> bool:
    if node.op not in ("+", "-", "*", "/", "%", "pmod") or node.type.kind != "decimal":
        return False
    return ideal_size(node.op, *(arg.type for arg in node.args))[0] > types.MAX_PRECISION


def _casts_a_collection_to_text(node: Expr) -> bool:
    def becomes_text(source: types.DataType, target: types.DataType) -> bool:
        return bool(source.parts) and (not target.parts or any(map(becomes_text, source.parts, target.parts)))

    return node.op == "cast" and becomes_text(node.args[0].type, node.type)


def _needs_an_interval(node: Expr) -> bool:
    # These are written with an interval where a time has no zone.
    if node.op in ("cast", "in_range", "read_time") and types.TIMESTAMP_NTZ in (node.type, node.args[0].type):
        return True
    return node.type.kind in ("day_time", "year_month")


def _parses_with_a_zone(node: Expr) -> bool:
    """A time that has no zone is parsed as one in UTC."""
    return node.op == "read_time" and (
        node.type == types.TIMESTAMP_NTZ or any(piece.letter in ("X", "Z") for piece in node.value)
    )


def _is_a_sample_statistic(node: Expr) -> bool:
    name = Window.of(node).name if node.op == "window" else node.value if node.op == "aggregate" else None
    return name in ("stddev_samp", "var_samp")


_HAZARDS = [
    _Hazard(
        "spark.sql.legacy.timeParserPolicy",
        "LEGACY",
        "CORRECTED",
        "how a time is read or written by a pattern",
        lambda node: node.op in ("read_time", "date_format"),
    ),
    _Hazard(
        "spark.sql.timestampType",
        "TIMESTAMP_NTZ",
        "TIMESTAMP_LTZ",
        "the zone of a time that is read by a pattern",
        _parses_with_a_zone,
    ),
    _Hazard(
        "spark.sql.decimalOperations.allowPrecisionLoss",
        "false",
        "true",
        "arithmetic on wide decimals",
        _rounds_a_decimal,
    ),
    _Hazard("spark.sql.legacy.interval.enabled", "true", "false", "arithmetic on times", _needs_an_interval),
    _Hazard(
        "spark.sql.legacy.statisticalAggregate", "true", "false", "the spread of one value", _is_a_sample_statistic
    ),
    _Hazard(
        "spark.sql.legacy.castComplexTypesToString.enabled",
        "true",
        "false",
        "the text of arrays, maps and structs",
        _casts_a_collection_to_text,
    ),
    _Hazard(
        "spark.sql.parser.quotedRegexColumnNames",
        "true",
        "false",
        "which column a name with spaces or punctuation stands for",
        lambda node: node.op in ("column", "field", "fields") and not re.fullmatch(r"\w*", node.value),
    ),
    _Hazard(
        "spark.sql.retainGroupColumns",
        "false",
        "true",
        "the columns of every grouping, such as a report's",
        lambda node: node.op == "column",
    ),
]


class SettingsGuard:
    """Reads a setting only once some SQL depends on it, as each costs Spark Connect a request."""

    def __init__(self, session: SparkSession) -> None:
        self._session, self._unread = session, list(_HAZARDS)
        self._cleared: set[Expr] = set()

    def require_harmless(self, expressions: Iterable[Expr]) -> None:
        for node in walk(expressions, stop_at=self._cleared.__contains__):
            if node in self._cleared:
                continue
            for hazard in [each for each in self._unread if each.affects(node)]:
                # A platform that hides a setting does not let its users change it either.
                if str(setting(self._session, hazard.name)).lower() == hazard.harmful.lower():
                    raise RuntimeCheckConfigurationError(
                        f"the session has {hazard.name} set to {hazard.harmful}, which changes {hazard.effect}. "
                        f"Set it to {hazard.harmless}."
                    )
                self._unread.remove(hazard)
            self._cleared.add(node)
