"""MD5 and SHA-2, which Polars leaves to the polars-hash plugin."""

from __future__ import annotations

from types import ModuleType

import polars as pl

from sparkdq.backends.polars.compiler import Call, translates
from sparkdq.exceptions import RuntimeCheckConfigurationError, needs_extra


def _plugin(call: Call) -> ModuleType:
    try:
        import polars_hash
    except ImportError:
        raise RuntimeCheckConfigurationError(needs_extra(f'"{call.node.op}" on Polars', "hash")) from None
    return polars_hash


@translates("md5")
def _md5(call: Call, value: pl.Expr) -> pl.Expr:
    digest: pl.Expr = _plugin(call).NonCryptographicHashingNameSpace(value).md5()
    return digest


@translates("sha2")
def _sha2(call: Call, value: pl.Expr, _: pl.Expr) -> pl.Expr:
    hashes = _plugin(call).CryptographicHashingNameSpace(value)
    digest: pl.Expr = getattr(hashes, f"sha2_{call.node.args[1].value}")()
    return digest
