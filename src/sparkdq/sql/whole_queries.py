"""What can be told of a whole query, in an engine's own SQL, without that engine's parser."""

from __future__ import annotations

import re
from itertools import accumulate

from sparkdq.exceptions import InvalidSQLExpressionError

_COMMON = r"(?P<comment> --[^\r\n]* | /\* ) | \w[\w$]* | (?P<open> ['\"`] )"
_SPARK = re.compile(
    rf"""(?P<text> [rR]'[^']*' | [rR]"[^"]*" | '(?:[^'\\]|\\.)*+' | "(?:[^"\\]|\\.)*+" )
       | (?P<name> `(?:[^`]|``)*+` ) | {_COMMON}""",
    re.VERBOSE | re.DOTALL,
)
_STANDARD = re.compile(
    rf"""(?P<text> [eE]'(?:[^'\\]|\\.|'')*+' | '[^']*' | (?P<tag>\$(?:[^\W\d]\w*)?\$).*?(?P=tag) )
       | (?P<name> "(?:[^"]|"")*+" ) | {_COMMON}""",
    re.VERBOSE | re.DOTALL,
)
_COMMENT_MARK = re.compile(r"/\*|\*/")
_START = re.compile(r"[\s(]*(?:select|with|from|values|table)\b", re.I)
_WRITE = re.compile(r"[()]\s*(?:insert\s+(?:into|overwrite)|delete\s+from|merge\s+into|update\s+\S+\s+set)\b", re.I)
_STAR = re.compile(
    r"(?:\b(?:select|distinct|all)|[,.])\s*\*|(?:^|\(|\b(?:union|except|intersect|all))\s*(?:from|table)\b", re.I
)
_COMPARES_ROWS = re.compile(r"\b(?:union|except|intersect|minus|distinct|by\s+all|(?:un)?pivot)\b|\.\s*\*\s*\)", re.I)
_TAKES_EVERY_COLUMN = re.compile(r"\bnatural\b|\bcolumns\s*\(|\b(?!count\b)\w+\s*\(\s*\*|#\d", re.I)


def has_word(text: str, word: str) -> bool:
    return bool(re.search(rf"(?i)(?<!\w){re.escape(word)}(?!\w)", text))


class WholeQuery:
    """One read-only SELECT. Spark's quotes and escapes differ from those of the databases."""

    def __init__(self, text: str, *, on_spark: bool) -> None:
        self._code, self._names = _without_quotes(text, _SPARK if on_spark else _STANDARD)
        code = self._code.rstrip("; \t\r\n")
        self.text = text[: len(code)]
        """Without the semicolon and the comments at its end."""
        if ";" in code:
            raise InvalidSQLExpressionError("the query must be one statement, but it has a semicolon inside.")
        if not _START.match(code) or _WRITE.search(code):
            raise InvalidSQLExpressionError("the query must be a SELECT, and must not write.")
        depths = list(accumulate((char == "(") - (char == ")") for char in code))
        if min(depths) < 0 or depths[-1]:
            raise InvalidSQLExpressionError("the query's brackets do not match.")

    def names(self, name: str) -> bool:
        return name.lower() in self._names or (not name.isdigit() and has_word(self._code, name))

    def reads_whole_rows(self, table: str) -> bool:
        """Whether its rows may depend on columns that it does not name. A `*` that only passes them on does not."""
        code = self._code
        if _TAKES_EVERY_COLUMN.search(code) or (_STAR.search(code) and _COMPARES_ROWS.search(code)):
            return True
        # The table or its alias as a value, as in `to_json(d)` or `d <> e`.
        aliases = re.findall(rf"(?i)\b{re.escape(table)}\s+(?:as\s+)?(\w+)", code)
        row = "|".join(map(re.escape, [table, *aliases]))
        return bool(re.search(rf"(?i)(?:[(=<>]|distinct\s+from)\s*(?:{row})\s*(?:[),=<>!]|::|$)", code))


def _without_quotes(text: str, pieces: re.Pattern[str]) -> tuple[str, set[str]]:
    """The text, at its own length, with comments and what is quoted blanked out. Also the quoted names."""
    parts, names, position = [], set(), 0
    while piece := pieces.search(text, position):
        end = _end_of_comment(text, piece.start()) if piece[0] == "/*" else piece.end()
        if piece["open"] or end is None:
            raise InvalidSQLExpressionError("the query has a quote or a comment that is never closed.")
        if quoted := piece["name"]:
            names.add(quoted[1:-1].replace(quoted[0] * 2, quoted[0]).lower())
        blank = " " if piece["comment"] else "'" if piece["text"] or quoted else ""
        parts += [text[position : piece.start()], blank * (end - piece.start()) or piece[0]]
        position = end
    return "".join([*parts, text[position:]]), names


def _end_of_comment(text: str, start: int) -> int | None:
    """Comments nest in every engine."""
    depth = 0
    for mark in _COMMENT_MARK.finditer(text, start):
        depth += 1 if mark[0] == "/*" else -1
        if not depth:
            return mark.end()
    return None
