"""Expectations on a column's type. The names of pandas, Python, Spark and SQL each stand for a kind of type."""

from __future__ import annotations

import re

from sparkdq.management.translation.entries import Entry, check
from sparkdq.management.translation.gx.expectation import CannotFailError, Expectation, Translator
from sparkdq.management.translation.model import UntranslatableError

_NAMES = {
    r"u?int(_|\d+)?(dtype)?|(tiny|small|medium|big|byte)_?int(eger)?|integer": ["integer"],
    r"(byte|short|integer|long)type": ["integer"],
    r"float(16|32|64|_|4|8)?(dtype)?|double([_ ]precision)?|real|(float|double)type": ["float"],
    r"decimal(type)?|(big)?numeric|number|(small)?money": ["decimal"],
    r"str(ing)?_?|string(d?type)|unicode_?|n?(var)?char|n?text|character( varying)?|fixedstring": ["string"],
    r"bool_?|boolean(d?type)?|bit": ["boolean"],
    r"date(type|32)?": ["date"],
    r"(small)?datetime(2|64|offset|tzdtype)?|<m8": ["timestamp"],
    r"timestamp(_?[nl]?tz)?(type)?|timestamp with(out)? time zone": ["timestamp"],
    r"bytes|bytea|(var)?binary|binarytype|blob|image": ["binary"],
    r"list|array(type)?": ["array"],
    r"dict": ["map", "struct"],
    r"map(type)?": ["map"],
    r"struct(type)?": ["struct"],
    # What pandas has no type of its own for.
    r"o|object_?|dtype\('o'\)": ["string", "date", "decimal", "binary", "array", "map", "struct"],
}
# Profilers list these among the names of other types. We have no kind for them.
_ASIDE = re.compile(r"(?i)nonetype|time|timedelta(64)?(\[\w+\])?")


def _kinds_of(name: str) -> list[str]:
    bare = re.sub(r"\([\d, ]*\)|\[.*\]", "", name).strip().lower()
    return next((kinds for names, kinds in _NAMES.items() if re.fullmatch(names, bare)), [])


def _of_types(e: Expectation, names: list[str]) -> list[Entry]:
    kinds = list(dict.fromkeys(kind for name in names for kind in _kinds_of(name)))
    if unknown := [name for name in names if not (_kinds_of(name) or (kinds and _ASIDE.fullmatch(name)))]:
        raise UntranslatableError(f'the type "{unknown[0]}" has no counterpart in files and frames')
    # Our columns have one type, so `mostly` matters only if it is 0.
    _ = e.tolerance
    return [check("column-type-check", column=e.column, kinds=kinds)]


def _in_type_list(e: Expectation) -> list[Entry]:
    if e.get("type_list", None) is None:
        raise CannotFailError
    return _of_types(e, e.texts("type_list"))


TRANSLATORS: dict[str, Translator] = {
    "expect_column_values_to_be_of_type": lambda e: _of_types(e, [e.get("type_", of=str)]),
    "expect_column_type_to_be": lambda e: _of_types(e, [e.get("type_", of=str)]),
    "expect_column_values_to_be_in_type_list": _in_type_list,
}
