"""Hashes of binary, or of text as UTF-8, in lower-case hexadecimal."""

from __future__ import annotations

from sparkdq.sql import logic
from sparkdq.sql.binder import sql
from sparkdq.sql.coercion import coerce
from sparkdq.sql.errors import TypeMismatchError
from sparkdq.sql.expression import Expr, literal, null
from sparkdq.sql.functions.text import strict
from sparkdq.sql.registry import function
from sparkdq.sql.types import BINARY, INT, STRING, VOID

_SHA2_BITS = {0: 256, 224: 224, 256: 256, 384: 384, 512: 512}


def _hashable(value: Expr) -> Expr:
    if value.type not in (STRING, BINARY, VOID):
        raise TypeMismatchError("text or binary is needed. Cast the value to STRING.")
    return value


@function("md5")
def _md5(value: Expr) -> Expr:
    return strict("md5", [_hashable(value)], STRING)


@function("sha2")
def _sha2(value: Expr, bits: Expr) -> Expr:
    """NULL for a length that SHA-2 lacks. The primitive's length is always a constant."""
    value, bits, digest = _hashable(value), coerce(bits, INT), null(STRING)
    for given, length in _SHA2_BITS.items():
        is_chosen = literal(bits.value == given) if bits.is_literal else sql(":bits = :given", bits=bits, given=given)
        digest = logic.when(is_chosen, strict("sha2", [value, literal(length)], STRING), digest)
    return digest
