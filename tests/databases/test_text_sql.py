"""Text, patterns and arrays as the databases themselves compute them, where their own functions differ from Spark's."""

import polars as pl
import pytest

from sparkdq.backends.sql.dialect import Compiler, InexactError
from sparkdq.backends.sql.duckdb import DUCKDB
from sparkdq.backends.sql.postgresql import POSTGRESQL
from sparkdq.checks.formats.patterns import PATTERNS
from sparkdq.sql.binder import sql
from sparkdq.sql.expression import column
from sparkdq.sql.functions.check_digits import mod_97, passes_luhn
from sparkdq.sql.functions.json_text import MAX_DEPTH, is_json
from sparkdq.sql.types import STRING
from tests.sql.test_regex import SEARCHES

DIALECTS = {"postgresql": POSTGRESQL, "duckdb": DUCKDB}
TEXT = column("s", STRING)


def values(database, expression, texts):
    table = database.create(pl.DataFrame({"id": range(len(texts)), "s": pl.Series(texts, dtype=pl.String)}))
    written = Compiler(DIALECTS[database.name], "UTC")(expression)
    with database.connection.cursor() as cursor:
        cursor.execute(f"SELECT {written} FROM {table} ORDER BY id")
        return [value for (value,) in cursor.fetchall()]


def found(database, pattern, texts):
    verdicts = values(database, sql(":s RLIKE :pattern", s=TEXT, pattern=pattern), texts)
    return [text for text, verdict in zip(texts, verdicts, strict=True) if verdict]


@pytest.mark.parametrize(
    ("expression", "text", "expected"),
    [
        ("upper(:s)", "straße ŉ", "STRASSE ʼN"),
        ("lower(:s)", "İ ΟΔΟΣ ΣΑΣ. Σ", "i\u0307 οδος σας. σ"),
        ("initcap(:s)", "ǆA  ßO İX", "ǅa  Sso İx"),
        ("reverse(:s)", "e\u0301x", "x\u0301e"),
        ("substring(:s, -5, 3)", "abc", "a"),
        ("substring(:s, 0, 2)", "abc", "ab"),
        ("right(:s, -1)", "abc", ""),
        ("lpad(:s, 5, '')", "abc", "abc"),
        ("locate('', :s, 9)", "abc", 1),
        ("split_part(:s, '', 1)", "a,b", "a,b"),
        ("split_part(:s, ',', -1)", "a,b", "b"),
        ("split(:s, ',')", "", [""]),
        ("split(:s, ',', 2)", "a,b,c", ["a", "b,c"]),
        ("concat_ws('-', :s, array(:s, NULL), array(CAST(NULL AS STRING)))", "a", "a-a"),
        (r"regexp_extract(:s, r'\.(\w+)$', 0)", "a.gz\r\n", ".gz"),
        (r"regexp_replace(:s, r'\s+$', r'\\&')", "a \u2028", "a\\&\u2028"),
        (r"regexp_count(:s, r'\d+')", "1 22 ٣", 2),
        ("array_contains(array(:s, NULL), 'b')", "a", None),
        ("array_contains(array_compact(array(:s)), :s)", None, None),
        ("array_distinct(array('b', NULL, :s, 'b', NULL))", "a", ["b", None, "a"]),
        ("sort_array(array('a', :s, 'Z', NULL))", "ä", [None, "Z", "a", "ä"]),
        ("concat(split(:s, ','), array('a'))", None, None),
        ("slice(split(:s, ','), 2147483647, length(coalesce(:s, 'abc')))", None, None),
        ("slice(split(:s, ','), -3, 2)", "a,b", []),
        ("exists(array(:s, NULL), x -> x = 'b')", "a", None),
        ("filter(split(:s, ','), (x, i) -> i = 1)", "a,b,c", ["b"]),
    ],
)
def test_a_function_gives_sparks_value(database, expression, text, expected):
    assert values(database, sql(expression, s=TEXT), [text]) == [expected]


def test_a_search_finds_what_java_finds(database):
    refused = []
    for pattern, matching, others in SEARCHES:
        try:
            assert found(database, pattern, matching + others) == matching, pattern
        except InexactError:
            refused.append(pattern)
    assert refused == ["(?m)^b$", r"^\R{2}$", r"(?U)\bcat"]


def test_a_count_is_kept_above_the_limit_of_either_database(database):
    texts = ["a" * length for length in (299, 300, 1200, 1201)]
    assert found(database, "^a{300,1200}$", texts) == texts[1:3]


def test_a_format_keeps_its_counts_on_short_and_long_texts(database):
    good = ["a@b.se", f"a@{'b' * 63}.se", f"a@{'b.' * 20}se"]
    assert found(database, PATTERNS["email"], [*good, "a@b", f"a@{'b' * 64}.se", f"a@{'b.' * 21}se"]) == good


@pytest.mark.parametrize("pattern", ["(a|ab)", "(a+?)", "(a*)(?:ab)?"])
def test_postgresql_does_not_extract_where_the_longest_match_is_not_javas(pattern):
    with pytest.raises(InexactError, match="longest match"):
        Compiler(POSTGRESQL, "UTC")(sql("regexp_extract(:s, :pattern)", s=TEXT, pattern=pattern))


def test_json_is_strict(database):
    good = ['{"a": [1, -2.5e3, {"b": null}], "c": "]\\""}', " [ ] ", "0", "[" * MAX_DEPTH + "]" * MAX_DEPTH]
    bad = ["", "[1,]", "NaN", "1[]", '"\n"', "{1: 2}", "01", f"[{good[-1]}]"]
    assert values(database, is_json(TEXT), [*good, *bad, None]) == [True] * len(good) + [False] * len(bad) + [None]


def test_check_digits_are_computed_and_other_text_does_not_raise(database):
    cards = ["79927398713", "79927398714", "7992739871x", "", None]
    assert values(database, passes_luhn(TEXT), cards) == [True, False, False, False, None]
    assert values(database, mod_97(TEXT), ["WEST 1234 5698 7654 32GB82", "é?"])[0] == 1
