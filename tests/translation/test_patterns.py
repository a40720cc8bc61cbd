"""A translated pattern is found in the same texts as its original."""

import random
import re
import warnings

import duckdb
import polars as pl
import pytest

from sparkdq.management.translation.model import UntranslatableError
from sparkdq.management.translation.patterns import as_whole, from_database, from_python
from sparkdq.sql.regex import search_plan

COMMON = [*"aab1 é-_k]}", ".", r"\.", r"\d", r"\D", r"\w", r"\W", r"\s", r"\S", r"\n", r"\v", r"\x41", "^", "$", r"\A"]
CLASSES = [
    "[a-c]",
    "[^a]",
    r"[\w.-]",
    r"[^\s]",
    r"[^\W\d]",
    r"[\S1]",
    "[a[]",
    "[]a]",
    "[^]a]",
    "[a&&b]",
    "[a-c-e]",
    "[+--]",
]
PYTHON = [*COMMON, *CLASSES, r"\Z", r"\b", r"\B", "{", "a{,2}", r"\N{DIGIT ONE}", r"\101", r"\0", r"[\b]", "(?#c)", "#"]
POSIX = ["[[:alpha:]]", "[^[:digit:]]", "[[:alnum:]_-]", "[[:space:]]", "[[:upper:][:digit:]]", "[[:xdigit:]]"]
RE2 = [
    *COMMON,
    *CLASSES,
    *POSIX,
    r"\z",
    r"\b",
    r"\pL",
    r"\p{Greek}",
    r"\Qa.\E",
    "[[:^alpha:]]",
    "[[:punct:]]",
    r"[\d-a]",
]
POSTGRES = [
    *(each for each in COMMON if each.lower() != r"\d"),
    *CLASSES[:4],
    *POSIX,
    r"\Z",
    r"\y",
    r"\m",
    r"\M",
    r"\b",
]
CHARACTERS = "aaabbAk1 -_.[]&{},é\n\n\r\t\v\x08ÉKλ"
RARE = "\x1c\x85\xa0\u2028\u0301²٣"


def draw_pattern(draw, atoms, groups, depth=2):
    def part():
        if depth and draw.random() < 0.2:
            inside = "|".join(draw_pattern(draw, atoms, groups, depth - 1) for _ in range(draw.randint(1, 2)))
            return f"{draw.choice(groups)}{inside})"
        return draw.choice(atoms)

    counts = ["", "", "", "", "", "+", "*", "?", "{2}", "{1,2}"]
    return "".join(part() + draw.choice(counts) for _ in range(draw.randint(1, 3)))


def draws(atoms, flags, groups, characters, count):
    draw = random.Random(1)
    texts = sorted({"".join(draw.choices(characters, k=draw.randint(0, 4))) for _ in range(300)} | {*characters})
    for _ in range(count):
        start, end = draw.choice(["", "", "^"]), draw.choice(["", "", "$"])
        yield draw.choice(flags) + start + draw_pattern(draw, atoms, ["(", "(?:", *groups]) + end, texts


def found(pattern, texts):
    texts = pl.Series(texts)
    tests = [[texts.str.contains(rust) == wanted for rust, wanted in plan] for plan in search_plan(pattern)]
    return [any(each) for each in zip(*(map(all, zip(*plan, strict=True)) for plan in tests), strict=True)]


def agreeing(drawn, translate, search):
    """How many of the patterns are translated. Each must be found where `search` finds it, whole too."""
    count = 0
    for pattern, texts in drawn:
        try:
            translated = translate(pattern)
        except UntranslatableError:
            continue
        if (expected := search(pattern, texts)) is None:
            continue
        whole = as_whole(translated)
        for ours in [translated, *([rf"\A(?:{whole})\z"] if whole else [])]:
            differing = [text for text, a, b in zip(texts, found(ours, texts), expected, strict=True) if a != b]
            assert not differing, (pattern, ours, differing[:3])
        count += 1
    return count


def test_pythons_patterns_are_found_in_the_same_texts():
    def search(pattern, texts):
        with warnings.catch_warnings(action="ignore"):
            return [bool(re.search(pattern, text)) for text in texts]

    flags = ["", "", "", "(?i)", "(?s)", "(?m)", "(?a)", "(?x)", "(?ai)"]
    drawn = draws(PYTHON, flags, ["(?P<a_b>", "(?i:", "(?s:"], CHARACTERS + RARE, 500)
    assert agreeing(drawn, from_python, search) > 250


def test_duckdbs_patterns_are_found_in_the_same_texts():
    def search(pattern, texts):
        try:
            query = "SELECT list_transform(string_split($1, '~'), lambda t: regexp_matches(t, $2))"
            return connection.execute(query, ["~".join(texts), pattern]).fetchone()[0]
        except duckdb.InvalidInputException:
            return None

    drawn = draws(RE2, ["", "", "", "(?i)", "(?s)", "(?m)"], ["(?i:"], CHARACTERS + RARE, 300)
    with duckdb.connect() as connection:
        assert agreeing(drawn, lambda pattern: from_database(pattern, "duckdb"), search) > 150


def test_postgresqls_patterns_are_found_in_the_same_texts(database_engines):
    from adbc_driver_manager import Error

    def search(pattern, texts):
        with database_engines("postgresql").connection.cursor() as cursor:
            try:
                cursor.execute("SELECT t ~ $2 FROM string_to_table($1, '~') t", ["~".join(texts), pattern])
                return [each for (each,) in cursor.fetchall()]
            except Error:
                return None

    drawn = draws(POSTGRES, ["", "", "", "(?i)"], [], CHARACTERS, 200)
    assert agreeing(drawn, lambda pattern: from_database(pattern, "postgres"), search) > 100


@pytest.mark.parametrize(
    ("pattern", "translated", "whole"),
    [
        ("[A-Z]{3}-[0-9]+", "[A-Z]{3}-[0-9]+", None),
        (r"^\d{5}\Z", r"^\p{Nd}{5}\z", r"\p{Nd}{5}"),
        ("^(a|b)$", "(?d)^(a|b)$", r"(a|b)\n?"),
        ("^a|b$", "(?d)^a|b$", None),
        (r"^a\$", r"^a\$", None),
        ("(?m)^a$", "(?md)^a$", None),
        (r"(?a)\b\w+", r"\b\w+", None),
        (r"\b(on|off)\b", r"(?:^|[^\p{L}\p{N}_])(on|off)(?![\p{L}\p{N}_])", None),
    ],
)
def test_a_python_pattern_changes_no_more_than_it_must(pattern, translated, whole):
    assert (from_python(pattern), as_whole(translated)) == (translated, whole)


def test_with_no_dialect_a_pattern_keeps_its_classes():
    assert from_database(r"^\d+\s[[:upper:]]$", None) == r"^\d+\s[A-Z]\z"
    assert from_database("^a$", "spark") == "^a$"


@pytest.mark.parametrize("pattern", ["(a", r"(a)\1", "(?P<a>a)(?P=a)", "(?<=a)b", r"a\B", "(a)?(?(1)b|c)", "(?a:b)"])
def test_a_python_pattern_that_cannot_be_kept_is_refused(pattern):
    with pytest.raises(UntranslatableError):
        from_python(pattern)


@pytest.mark.parametrize(
    "pattern", ["(a", "[[:nope:]]", "[[.a.]]", "[[:<:]]a", "(?n)a", "a{,2}", r"\N{x}", r"a\y.", "\\"]
)
def test_a_databases_pattern_that_cannot_be_kept_is_refused(pattern):
    with pytest.raises(UntranslatableError):
        from_database(pattern, "postgres")
