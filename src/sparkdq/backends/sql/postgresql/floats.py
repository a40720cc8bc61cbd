"""What PostgreSQL lacks for floats: a remainder, a reader that does not raise, and digits that no setting changes."""

from __future__ import annotations

from sparkdq.backends.sql.common.dialect import Compile
from sparkdq.backends.sql.common.pieces import double, fit, let
from sparkdq.backends.sql.postgresql.dialect import POSTGRESQL
from sparkdq.sql import DataType, Expr, types
from sparkdq.sql.coercion import cast

# The bits of the mantissa, the power of two that is too large, and that of the least value.
_FORMATS = {"float": (24, 128, -149), "double": (53, 1024, -1074)}
# How many digits a float always keeps, and how many always tell it from its neighbours.
_DIGITS = {"float": (6, 9), "double": (15, 17)}


def _power(base: int, exponent: object) -> str:
    return f"power(CAST({base} AS numeric), {exponent})"


@POSTGRESQL.composes("floating %")
def _remainder(compile: Compile, node: Expr) -> str:
    def in_least_units(x: str) -> str:
        """A double's exact size, as a multiple of two to the power of -1075."""
        bits = f"CAST(CAST('x' || encode(float8send(abs({x})), 'hex') AS bit(64)) AS bigint)"
        exponent = f"greatest({bits} >> 52, 1)"
        return f"(({bits} - (({exponent} - 1) << 52)) * {_power(2, exponent)})"

    def remainder(left: str, right: str) -> str:
        size, divisor = f"abs({left})", f"abs({right})"
        are_whole = " AND ".join(f"{x} < {double(compile, 2**63)} AND {x} = trunc({x})" for x in (size, divisor))
        exact = f"trunc({in_least_units(left)} % {in_least_units(right)}) * trunc({_power(5, 1075)}) * 1e-1075"
        return (
            f"CASE WHEN {left} IS NULL OR {right} IS NULL THEN NULL "
            f"WHEN {size} >= 'Infinity' OR {right} = 'NaN' THEN 'NaN' WHEN {size} < {divisor} THEN {left} "
            f"ELSE sign({left}) * CASE WHEN {divisor} = 1 THEN {size} - trunc({size}) "
            f"WHEN {are_whole} THEN CAST({size} AS bigint) % CAST({divisor} AS bigint) "
            f"ELSE CAST({exact} AS double precision) END END"
        )

    result = let(compile, remainder, *(cast(arg, types.DOUBLE) for arg in node.args))
    return f"CAST({result} AS {compile.type(node.type)})"


def _as_numeric(compile: Compile, text: str) -> str:
    """A well-formed number. An exponent of five digits would raise, and means no more than 9999 does."""
    capped = compile.dialect.text(r"e\19999")
    return f"CAST(regexp_replace({text}, '[eE]([+-]?)0*[1-9][0-9]{{4,}}$', {capped}) AS numeric)"


@POSTGRESQL.composes("read plain decimal", "read decimal")
def _read_decimal(compile: Compile, node: Expr) -> str:
    text = compile(node.args[0])
    number = _as_numeric(compile, text) if node.op == "read decimal" else f"CAST({text} AS numeric)"
    return fit(compile, f"round({number}, {node.type.scale})", node.type)


@POSTGRESQL.composes("read floating")
def _read_floating(compile: Compile, node: Expr) -> str:
    """PostgreSQL raises where a number rounds to an infinity or to zero."""
    text, (bits, beyond, least) = compile(node.args[0]), _FORMATS[node.type.kind]
    size, sign = f"abs({_as_numeric(compile, text)})", f"substring({text} FROM '^-?')"
    return (
        f"CAST(CASE WHEN {size} >= {_power(2, beyond)} - {_power(2, beyond - bits - 1)} THEN {sign} || 'Infinity' "
        f"WHEN {size} * {_power(2, 1 - least)} <= 1 THEN {sign} || '0' ELSE {text} END AS {compile.type(node.type)})"
    )


def _shortest(compile: Compile, x: str, type: DataType, is_subnormal: bool = False) -> str:
    """The numeric of fewest digits that reads back as a finite float. Its text would go by `extra_float_digits`."""

    def to_digits(number: str, count: int) -> str:
        return f"CAST(to_char({number}, '9.{'9' * (count - 1)}EEEE') AS numeric)"

    kept, most = _DIGITS[type.kind]
    # Above a power of two floats are twice as far apart, so digits from there may read back where nearer ones do not.
    above = f"{to_digits(x, 25)} * (1 + {2.0 ** -(_FORMATS[type.kind][0] + 1)!r})"
    tries = [to_digits(x, count) for count in range(1, kept + 1)] if is_subnormal else [f"CAST({x} AS numeric)"]
    tries += [*(to_digits(x, count) for count in range(kept + 1, most)), to_digits(above, most - 1)]
    found = (f"WHEN CAST({each} AS {compile.type(type)}) = {x} THEN {each}" for each in tries)
    return f"CASE {' '.join(found)} ELSE {to_digits(x, most)} END"


@POSTGRESQL.composes("shortest decimal")
def _shortest_decimal(compile: Compile, node: Expr) -> str:
    def read(x: str) -> str:
        number = _shortest(compile, x, types.DOUBLE)
        rounded = fit(compile, f"round({number}, {node.type.scale})", node.type)
        return f"CASE WHEN abs({x}) <= 1e38 THEN {rounded} END"

    return let(compile, read, *node.args)


@POSTGRESQL.composes("plain")
def _plain(compile: Compile, node: Expr) -> str:
    digits = _shortest(compile, compile(node.args[0]), node.args[0].type)
    # A sum has the places of the operand that has more.
    return f"CAST(trim_scale({digits}) + 0.0 AS text)"


@POSTGRESQL.composes("scientific")
def _scientific(compile: Compile, node: Expr) -> str:
    x, type = compile(node.args[0]), node.args[0].type
    bits, _, least = _FORMATS[type.kind]
    is_subnormal = f"abs({x}) < {double(compile, 2.0 ** (least + bits - 1))}"
    digits = f"CASE WHEN {is_subnormal} THEN {_shortest(compile, x, type, True)} ELSE {_shortest(compile, x, type)} END"
    padded = f"to_char({digits}, '9.{'9' * 16}EEEE')"
    parts, tidy = "^ ?(-?[0-9][.][0-9](?:[0-9]*[1-9])?)0*e[+]?(-?)0*", compile.dialect.text(r"\1E\2")
    return f"regexp_replace({padded}, '{parts}', {tidy})"
