"""The SQL that Spark is given. Its strings hold no backslash, whose meaning depends on a session's parser settings."""

from __future__ import annotations

import re

from sparkdq.backends.sql.spark.dialect import SPARK
from sparkdq.sql import Expr
from sparkdq.sql.syntax.tokens import Token

_STRING = re.compile(r"'(?:[^'\\]++|\\.)*+'", re.DOTALL)
# Names are matched only to be skipped, as is the string after ESCAPE, where Spark takes no expression.
_STRINGS = re.compile(
    rf"`[^`]*+`|\bESCAPE *{_STRING.pattern}|(?P<adjacent>{_STRING.pattern}(?: *{_STRING.pattern})*+)",
    re.DOTALL | re.IGNORECASE,
)


def to_sql(node: Expr) -> str:
    return without_escapes(SPARK.render(node))


def without_escapes(sql: str) -> str:
    """The same SQL, with each string that needs an escape spelled in bytes, which Spark folds into a constant."""
    return _STRINGS.sub(_in_bytes, sql) if "\\" in sql else sql


def _in_bytes(found: re.Match[str]) -> str:
    if "\\" not in (found["adjacent"] or ""):
        return found[0]
    text = "".join(Token("string", part, 0).value for part in _STRING.findall(found[0]))
    return f" CAST(X'{text.encode().hex()}' AS string)"
