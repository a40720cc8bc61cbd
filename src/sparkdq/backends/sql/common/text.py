"""Functions of text. Each dialect writes two more operations for them: `pieces` and `characters`."""

from __future__ import annotations

from functools import cache

from sparkdq.backends.sql.common.dialect import COMMON, Compile
from sparkdq.backends.sql.common.operands import at_least_zero, unless_null
from sparkdq.backends.sql.dialect import refuse
from sparkdq.sql import Expr
from sparkdq.sql.binder import sql
from sparkdq.sql.types import INT, STRING, array

for _op in ("ltrim", "rtrim", "repeat", "replace", "ascii", "md5"):
    COMMON.writes(_op)(lambda node, *args: f"{node.op}({', '.join(args)})")
COMMON.template("startswith", "starts_with({}, {})")


def pieces(text: Expr, delimiter: Expr) -> Expr:
    """The text cut at each delimiter, into at least one piece. An empty delimiter cuts nothing."""
    return Expr("pieces", [text, delimiter], array(STRING))


def characters(text: Expr) -> Expr:
    """An array of the text's code points."""
    return Expr("characters", [text], array(STRING))


@COMMON.writes("concat")
def _concat(node: Expr, *texts: str) -> str:
    return f"({' || '.join(texts)})"


@COMMON.composes("concat_ws")
def _concat_ws(compile: Compile, node: Expr) -> str:
    separator, *values = node.args
    texts = array(STRING)
    arrays = (
        Expr("coalesce", [value, Expr("array", [], texts)], texts)
        if value.type.parts
        else Expr("array", [value], texts)
        for value in values
    )
    # PostgreSQL passes at most 100 arguments to a function.
    if len(values) < 100 and not any(value.type.parts for value in values):
        return f"concat_ws({', '.join(map(compile, node.args))})"
    return compile(Expr("array_join", [Expr("array_concat", arrays, texts), separator], STRING))


@COMMON.composes("substring")
def _substring(compile: Compile, node: Expr) -> str:
    text, start, length = node.args
    whole, place, count = compile(text), compile(start), at_least_zero(compile, length)
    if start.is_literal and start.value >= 0:
        rest = "" if length.is_literal and length.value == INT.limits[1] else f", {count}"
        return f"substr({whole}, {max(start.value, 1)}{rest})"
    # What a negative start reaches before the first character counts towards the length.
    before = f"greatest(-CAST({place} AS bigint) - length({whole}), 0)"
    from_end = f"greatest(length({whole}) + {place}, 0) + 1"
    first = f"CASE WHEN {place} < 0 THEN {from_end} WHEN {place} = 0 THEN 1 ELSE {place} END"
    kept = f"CAST(greatest({count} - {before}, 0) AS integer)"
    return unless_null(compile, f"substr({whole}, {first}, {kept})", length)


@COMMON.composes("right")
def _right(compile: Compile, node: Expr) -> str:
    return f"right({compile(node.args[0])}, {at_least_zero(compile, node.args[1])})"


@COMMON.writes("lpad", "rpad")
def _pad(node: Expr, text: str, width: str, pad: str) -> str:
    if node.args[2].is_literal and node.args[2].value:
        return f"{node.op}({text}, {width}, {pad})"
    # DuckDB raises on an empty pad.
    return f"CASE WHEN {pad} = '' THEN left({text}, {width}) ELSE {node.op}({text}, {width}, nullif({pad}, '')) END"


@COMMON.writes("locate")
def _locate(node: Expr, part: str, text: str, start: str) -> str:
    if node.args[2].is_literal and node.args[2].value == 1:
        return f"CAST(strpos({text}, {part}) AS integer)"
    found = f"strpos(substr({text}, greatest({start}, 1)), {part})"
    return (
        f"CAST(CASE WHEN {start} < 1 THEN 0 * {found} WHEN {part} = '' OR {found} = 0 THEN {found} + 0 * {start}"
        f" ELSE {found} - 1 + {start} END AS integer)"
    )


@COMMON.writes("translate")
def _translate(node: Expr, text: str, old: str, new: str) -> str:
    if not all(arg.is_literal for arg in node.args[1:]):
        refuse('"translate" with characters that are not constants')
    return f"translate({text}, {old}, {new})"


@COMMON.composes("split_part")
def _split_part(compile: Compile, node: Expr) -> str:
    text, delimiter, number = node.args
    if delimiter.is_literal and delimiter.value and number.is_literal and number.value > 0:
        # DuckDB's own gives empty text for NULL in some versions.
        return unless_null(compile, f"split_part({', '.join(map(compile, node.args))})", text)
    part = compile(Expr("try_element_at", [pieces(text, delimiter), number], STRING))
    return unless_null(compile, f"coalesce({part}, '')", *node.args)


@COMMON.composes("substring_index")
def _substring_index(compile: Compile, node: Expr) -> str:
    text, delimiter, count = node.args
    written = delimiter.value if delimiter.is_literal else ""
    if not written or any(written.startswith(written[cut:]) for cut in range(1, len(written))):
        refuse('"substring_index" with a delimiter that is empty, can overlap itself or is not a constant')
    kept = sql(
        "IF(:count < 0, slice(:all, greatest(:count, -size(:all)), size(:all)), slice(:all, 1, :count))",
        all=pieces(text, delimiter),
        count=count,
    )
    return compile(Expr("array_join", [kept, delimiter], STRING))


@COMMON.composes("initcap")
def _initcap(compile: Compile, node: Expr) -> str:
    letters, titles = _title_cases()
    words = sql(
        """transform(split(:text, ' '), word -> concat(
            coalesce(split_part(:titles, ' ', instr(:letters, nullif(left(word, 1), ''))), upper(left(word, 1))),
            substr(lower(word), IF(startswith(word, 'İ'), 3, 2))))""",
        text=node.args[0],
        letters=letters,
        titles=titles,
    )
    return compile(sql("array_join(:words, ' ')", words=words))


@cache
def _title_cases() -> tuple[str, str]:
    """The letters that begin a word in another form than their upper case, and those forms with spaces between."""
    letters = [letter for letter in map(chr, range(0x10000)) if letter.title() != letter.upper()]
    return "".join(letters), " ".join(map(str.title, letters))
