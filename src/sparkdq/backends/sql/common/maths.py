"""The functions of doubles. Where a database would raise, Java gives NaN or an infinity."""

from __future__ import annotations

from sparkdq.backends.sql.common.dialect import COMMON, Compile
from sparkdq.backends.sql.common.pieces import double, let
from sparkdq.sql import Expr

_POSITIVE = "CASE WHEN {0} > 0 THEN {0} END"
_LN_SECOND = "ln(CASE WHEN {1} > 0 THEN {1} END)"
_FORMULAS = {
    "sqrt": "sqrt(CASE WHEN {0} < 0 THEN {nan} ELSE {0} END)",
    **{name: name + "(CASE WHEN abs({0}) > 1 THEN {nan} ELSE {0} END)" for name in ("asin", "acos")},
    **{name: name + "(CASE WHEN abs({0}) = {inf} THEN {nan} ELSE {0} END)" for name in ("sin", "cos", "tan")},
    "ln": f"ln({_POSITIVE})",
    "log10": f"log10({_POSITIVE})",
    "log": f"CASE WHEN {{0}} = 1 THEN {_LN_SECOND} * {{inf}} ELSE {_LN_SECOND} / ln({_POSITIVE}) END",
    "signum": "CASE WHEN {0} = 0 OR {0} = {nan} THEN {0} ELSE sign({0}) END",
    "exp": ("CASE WHEN {0} > 709.782712893384 THEN {0} * {inf} WHEN {0} < -745.1332191019411 THEN 0 ELSE exp({0}) END"),
    "pow": (
        "CASE WHEN abs({0}) = 1 AND abs({1}) >= {inf} THEN {nan} "
        # `atan2` tells -0.0 from 0.0.
        "WHEN {0} = 0 AND {1} < 0 THEN "
        "CASE WHEN atan2({0}, -1) < 0 AND {1} = trunc({1}) AND {1} / 2 <> trunc({1} / 2) THEN -{inf} ELSE {inf} END "
        "WHEN {0} < 0 AND {1} <> trunc({1}) THEN CASE WHEN {0} > -{inf} THEN {nan} WHEN {1} > 0 THEN {inf} ELSE 0 END "
        "ELSE power({0}, {1}) END"
    ),
}

COMMON.template("cbrt", "cbrt({})")
COMMON.template("atan", "atan({})")
# Adding zero takes the sign off -0.0, as Spark does.
COMMON.template("atan2", "atan2({} + 0, {} + 0)")


@COMMON.composes(*_FORMULAS)
def _formula(compile: Compile, node: Expr) -> str:
    constants = {name: double(compile, name) for name in ("nan", "inf")}
    return let(compile, lambda *args: _FORMULAS[node.op].format(*args, **constants), *node.args)
