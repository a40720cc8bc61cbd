"""The tables hold the answers of java.util.regex, on which JDK 17 and 25 agree."""

import polars as pl
import pytest

from sparkdq.exceptions import InvalidSQLExpressionError, UnsupportedExpressionError
from sparkdq.sql.regex import for_capture, for_java, search_plan, validate

# A pattern, texts in which it is found, and texts in which it is not.
SEARCHES = [
    (r"^\d+$", ["123", "123\n", "123\r\n", "123\r", "123\u2028"], ["١٢٣", "123\n\n", ""]),
    (r"^\w\s$", ["a ", "_\x0b"], ["é ", "a\xa0"]),
    (r"(?U)^\w\d\s", ["é١\xa0"], ["-1 "]),
    ("a.b", ["a-b", "a😀b"], ["a\rb", "a\x85b"]),
    ("(?s)a.b", ["a\rb"], ["ab"]),
    ("(?d)a.$", ["a\r", "ab\n"], ["a\n", "ab\r"]),
    (r"a\r$", ["a\r", "a\r\r"], ["a\r\n"]),
    (r"\Aa\z", ["a"], ["a\n"]),
    (r"a\Z", ["a\n"], ["a\nb"]),
    (r"^(\d+(,|$))+$", ["1,2\n"], ["1,,2"]),
    ("(?m)^b$", ["a\nb\nc", "a\u2028b\x85c"], ["ab\n"]),
    ("(?i)ék", ["éK"], ["Ék", "é\u212a"]),
    ("(?iu)ék", ["É\u212a"], ["ek"]),
    ("(?i)[^a-c]", ["d"], ["B"]),
    ("(a(?i)b|c)d", ["aBd", "Cd"], ["cD"]),
    ("(?i)a(?-i:b)", ["Ab"], ["AB"]),
    ("(?x) a [b c] # note\n \\  d", ["ab d"], ["a  d"]),
    (r"^\p{Alpha}\p{Punct}", ["a$"], ["é$"]),
    (r"(?i)\p{Lu}", ["é"], ["1"]),
    (r"^\p{IsLatin}\P{L}", ["é1"], ["я1", "éé"]),
    (r"^\Qa.b\E+$", ["a.bb"], ["axb"]),
    (r"\h\v", ["\xa0\u2028"], ["\n "]),
    (r"^\R{2}$", ["\r\n\n"], ["\r\n"]),
    (r"\0101\x42\u0043\x{44}\cA\e", ["ABCD\x01\x1b"], ["ABCD"]),
    (r"\uD83D\uDE00", ["😀"], ["😁"]),
    ("[a-z&&[^aeiou]]", ["b"], ["e"]),
    ("[^a[0-9]]", ["b"], ["a", "1"]),
    ("[]a-]", ["]", "-"], ["b"]),
    (r"[\w-.~~]", ["-", "~"], [","]),
    ("[+--]", [","], ["."]),
    (r"\<a]}", ["<a]}"], ["a]}"]),
    ("^a{2}{3}$", ["aa"], ["aaaaaa"]),
    (r"[^\u0020-\uD7FF\uE000-\uFFFD]", ["\x01"], ["\ud7ff", "\ue000"]),
    (r"\bcat\b", ["a cat.", "écat", "cat\u0301"], ["cats"]),
    (r"(?U)\bcat", ["-cat"], ["écat"]),
    (r"\Bcat", ["scat"], ["écat"]),
    (r"^\d++-", ["12-"], ["12"]),
    ("^(?=.*[0-9])(?!foo).{8,}$", ["password1"], ["password", "foo45678", "pass1"]),
    (r"^(?!a)\w|z$", ["b", "az"], ["a"]),
    (r"\d{2}(?!\d)", ["12", "12a"], ["1a"]),
    ("a(?=b|c)", ["ac"], ["ad"]),
    (r"^[\p{L} ]{2,255}$", ["é é\n"], ["é", "é1"]),
]
# A pattern, a text, the groups of the first match, and the text with each match replaced by "<>".
CAPTURES = [
    (r"(?<year>\d{4})-(\d+?)", "on 2024-11", ["2024-1", "2024", "1"], "on <>1"),
    ("(a)|(b)", "ba", ["b", None, "b"], "<><>"),
    (r"\.(\w+)$", "a.tar.gz\r\n", [".gz", "gz"], "a.tar<>\r\n"),
    ("([^/]+)$", "a/b\n", ["b\n", "b\n"], "a/<>"),
    (r"^\s+|\s+$", " a \n", [" "], "<>a<>"),
    (r"\s+$", "a \u2028", [" "], "a<>\u2028"),
    ("^(.)(.+)$", "abc\n", ["abc", "a", "bc"], "<>\n"),
    ("a*ab|a*c?a", "aaab", ["aaab"], "<>"),
    (r"(\.(\d+))+", "1.2.33", [".2.33", ".33", "33"], "1<>"),
    (r"(\d)+", "123 45", ["123", "3"], "<> <>"),
    (r"\R", "a\r\nb\r", ["\r\n"], "a<>b<>"),
    (r"(?md)^(\w)", "a\nb\rc", ["a", "a"], "<>\n<>\rc"),
]
INVALID = [
    ("a(b", 3, "never closed"),
    ("ab)", 3, "closes nothing"),
    ("[a", 2, "never closed"),
    ("[]", 2, "never closed"),
    ("*a", 1, "nothing to repeat"),
    ("a**", 3, "nothing to repeat"),
    ("a{,2}", 2, "must begin a count"),
    ("a{3,2}", 6, "below its minimum"),
    ("a{9999999999}", 12, "too large"),
    ("[z-a]", 4, "a range"),
    (r"\Qab\E\y", 8, "no meaning"),
    (r"[\b]", 3, "no meaning"),
    (r"\p{Latin}", 9, "no character property"),
    ("(?P<n>a)", 2, "unknown flag"),
    ("(?<a_b>c)", 4, "name is a letter"),
    ("(?<a>b)(?<a>c)", 12, "two groups"),
    (r"\k<a>", 5, "earlier group"),
    (r"\x{110000}", 10, "code point"),
    ("(?<=(a|bc)*)d", 12, "maximum length"),
]


def found(pattern, text):
    column = pl.Series([text])
    plan = search_plan(pattern)
    return any(all(column.str.contains(rust).item() == wanted for rust, wanted in tests) for tests in plan)


@pytest.mark.parametrize(("pattern", "matching", "others"), SEARCHES)
def test_a_search_finds_what_java_finds(pattern, matching, others):
    assert [text for text in matching + others if found(pattern, text)] == matching


@pytest.mark.parametrize(("pattern", "text", "groups", "replaced"), CAPTURES)
def test_groups_and_replacements_are_javas(pattern, text, groups, replaced):
    translated, column = for_capture(pattern), pl.Series([text])
    extracted = [column.str.extract(translated.rust, group).item() for group in range(translated.groups + 1)]
    replacement = "<>"
    if kept := translated.terminator_group:
        extracted[0] = extracted[0].removesuffix(column.str.extract(translated.rust, kept).item() or "")
        replacement += f"${{{kept}}}"
    assert extracted == groups
    assert column.str.replace_all(translated.rust, replacement).item() == replaced


@pytest.mark.parametrize(("pattern", "position", "cause"), INVALID)
def test_what_java_refuses_is_invalid_with_its_place_and_cause(pattern, position, cause):
    with pytest.raises(InvalidSQLExpressionError, match=f"at character {position}: .*{cause}"):
        validate(pattern)


@pytest.mark.parametrize(
    ("translate", "pattern", "construct"),
    [
        (search_plan, r"(a)\1", "back-reference"),
        (search_plan, r"(?<!a)b", "look-behind"),
        (search_plan, r"a(?=b)\w", "look-ahead"),
        (search_plan, r"^a*+a$", "possessive"),
        (search_plan, r"(?>a|ab)c", "atomic group"),
        (search_plan, r"a$\n", "line terminator"),
        (search_plan, r"(?=.*\d).{8,}", "look-ahead"),
        (search_plan, r"\B.$", "a leading"),
        (search_plan, r"(?m)^$", "flag m"),
        (search_plan, r"\p{InGreek}", "InGreek"),
        (search_plan, r"\p{L}{300}", "too large"),
        (search_plan, r"[\d &&[^b]b&&\W]", "&&"),
        (for_capture, r"(a$)", "captured"),
        (for_capture, r"\D$", "another match"),
        (for_capture, r"a(?=b)", "look-ahead"),
        (for_capture, r"(a*)+", "may be empty"),
        (for_capture, r"(?:(a)b)*", "nested in repeated groups"),
    ],
)
def test_a_valid_pattern_that_would_change_its_meaning_is_refused_by_name(translate, pattern, construct):
    validate(pattern)
    with pytest.raises(UnsupportedExpressionError, match=f'" has .*{construct}'):
        translate(pattern)


def test_a_pattern_says_whether_it_may_match_nothing():
    assert [for_capture(each).may_be_empty for each in ("a*", "a|", r"\b", "a+")] == [True, True, True, False]


def test_only_real_word_boundaries_are_spelled_out_for_java():
    assert for_java(r"\Q\b\E\\b\b(?U)\b") == r"\Q\b\E\\b(?:(?<!\w)(?=\w)|(?<=\w)(?!\w))(?U)\b"


def test_patterns_at_the_limits_run():
    assert found("(c|b" * 50 + "a$" + ")*" * 50, "ba")
    assert found("[^b" * 50 + r"\p{IsGraph}" + "]" * 50, "a")
    assert found(r"\p{L}{1,230}", "é")


@pytest.mark.parametrize(
    ("pattern", "limit"),
    [("(" * 51 + ")" * 51, "50 deep"), ("a" * 100_001, "100,000")],
    ids=["nesting", "length"],
)
def test_patterns_past_the_limits_are_refused(pattern, limit):
    with pytest.raises(InvalidSQLExpressionError, match=limit):
        validate(pattern)
