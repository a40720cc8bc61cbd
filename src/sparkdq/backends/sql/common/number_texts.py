"""Read text as a number or a boolean, as Spark's casts do. The plainest spelling of each is tried first.

The patterns mean the same in both databases. Each is anchored at both ends, as DuckDB's `~` matches whole texts.
"""

from __future__ import annotations

from sparkdq.backends.sql.common.dialect import COMMON, FLOATS, INTEGERS, Compile
from sparkdq.backends.sql.common.pieces import fit, let, written
from sparkdq.sql import Expr, types

_JAVA_SPACE, _SPARK_SPACE = r"[\x00-\x20]", r"[\x00-\x20\x7f]"
_MANTISSA = "[+-]?(?:[0-9]+[.]?[0-9]*|[.][0-9]+)"
_FLOATING = _MANTISSA + "(?:[eE][+-]?[0-9]+)?[dDfF]?"
# A decimal's exponent must fit an int.
_DECIMAL = _MANTISSA + "(?:[eE][+-]?0*[0-9]{1,9})?"
_PLAIN_NUMBER = "-?[0-9]+(?:[.][0-9]+)?"
_INFINITY = "[iI][nN][fF](?:[iI][nN][iI][tT][yY])?"
_BOOLEANS = {"true": "'t', 'true', 'y', 'yes', '1'", "false": "'f', 'false', 'n', 'no', '0'"}


def _matches(compile: Compile, text: str, pattern: str, space: str = "") -> str:
    around = f"{space}*" if space else ""
    return f"{text} ~ {compile.dialect.text(f'^{around}(?:{pattern}){around}$')}"


def _without(compile: Compile, text: str, pattern: str) -> str:
    return f"regexp_replace({text}, {compile.dialect.text(pattern)}, '', 'g')"


def _is_plain(compile: Compile, text: str, pattern: str, longest: int) -> str:
    return f"length({text}) <= {longest} AND {_matches(compile, text, pattern)}"


@COMMON.casts(["string"], ["boolean"])
def _boolean(compile: Compile, node: Expr) -> str:
    def read(word: str) -> str:
        return f"CASE {' '.join(f'WHEN {word} IN ({words}) THEN {truth}' for truth, words in _BOOLEANS.items())} END"

    trimmed = _without(compile, compile(node.args[0]), f"^{_SPARK_SPACE}+|{_SPARK_SPACE}+$")
    return let(compile, read, written(f"lower({trimmed})", types.STRING, *node.args))


@COMMON.casts(["string"], INTEGERS)
def _integer(compile: Compile, node: Expr) -> str:
    def read(text: str) -> str:
        is_plain = _is_plain(compile, text, "-?[0-9]+", len(str(node.type.limits[1])) - 1)
        is_integer = _matches(compile, text, "[+-]?0*[0-9]{1,19}", _SPARK_SPACE)
        number = f"CAST({_without(compile, text, _SPARK_SPACE)} AS decimal(19,0))"
        return (
            f"CASE WHEN {is_plain} THEN CAST({text} AS {compile.type(node.type)}) "
            f"WHEN {is_integer} THEN {fit(compile, number, node.type)} END"
        )

    return let(compile, read, *node.args)


@COMMON.casts(["string"], FLOATS)
def _floating(compile: Compile, node: Expr) -> str:
    """Java allows a suffix that names the type, and a sign only before NaN in that very spelling."""
    type = compile.type(node.type)

    def read(text: str) -> str:
        bare = written(_without(compile, text, "[^-+.0-9eE]"), types.STRING)
        number = compile(Expr("read floating", [bare], node.type))
        spellings = {
            _FLOATING: number,
            "[+-]NaN|[nN][aA][nN]": "'NaN'",
            f"[+]?{_INFINITY}": "'Infinity'",
            f"-{_INFINITY}": "'-Infinity'",
        }
        others = (f"WHEN {_matches(compile, text, key, _JAVA_SPACE)} THEN {value}" for key, value in spellings.items())
        is_plain = _is_plain(compile, text, _PLAIN_NUMBER, 38)
        return f"CASE WHEN {is_plain} THEN CAST({text} AS {type}) {' '.join(others)} END"

    return let(compile, read, *node.args)


@COMMON.casts(["string"], ["decimal"])
def _decimal(compile: Compile, node: Expr) -> str:
    def read(text: str) -> str:
        plain = compile(Expr("read plain decimal", [written(text, types.STRING)], node.type))
        other = compile(Expr("read decimal", [written(_without(compile, text, _JAVA_SPACE), types.STRING)], node.type))
        return (
            f"CASE WHEN {_is_plain(compile, text, _PLAIN_NUMBER, 38)} THEN {plain} "
            f"WHEN {_matches(compile, text, _DECIMAL, _JAVA_SPACE)} THEN {other} END"
        )

    return let(compile, read, *node.args)


@COMMON.casts(FLOATS, ["string"])
def _floating_as_text(compile: Compile, node: Expr) -> str:
    """Java writes the shortest digits, in scientific form below 0.001 and from ten million on."""
    source = node.args[0].type

    def write(x: str) -> str:
        plain, scientific = (compile(Expr(op, [written(x, source)], node.type)) for op in ("plain", "scientific"))
        special = " ".join(f"WHEN {x} = '{name}' THEN '{name}'" for name in ("NaN", "Infinity", "-Infinity"))
        return (
            f"CASE WHEN abs({x}) >= 0.001 AND abs({x}) < 10000000 THEN {plain} {special} "
            f"WHEN {x} <> 0 THEN {scientific} WHEN atan2({x}, -1) < 0 THEN '-0.0' WHEN {x} = 0 THEN '0.0' END"
        )

    return let(compile, write, *node.args)
