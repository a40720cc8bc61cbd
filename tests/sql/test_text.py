"""What drawn SQL does not reach: long values, huge counts, rare letters and mistakes in a rule."""

import pytest

from sparkdq.exceptions import InvalidSQLExpressionError
from sparkdq.sql.binder import sql
from sparkdq.sql.regex import for_java
from tests.differential import evaluation
from tests.support.engines import Engine


def answers(engine, value, texts):
    frame = engine.frame("id int, text string, most int", [(0, value, 2**31 - 1)])
    return [each if isinstance(each, str) else each[1][0] for each in evaluation.ours(engine, frame, texts)]


def test_a_repeated_choice_of_characters_runs_on_a_long_value(engine):
    texts = [
        "text RLIKE '^(a|b)*$'",
        r"text RLIKE r'^(?:[a-z]|\d|_)+$'",
        r"text RLIKE r'^(.|\n)*c'",
        "regexp_extract(text, '^(a|b)+')",
    ]
    assert answers(engine, "ab" * 25_000, texts) == [True, True, False, "b"]


@pytest.mark.parametrize("pattern", ["(a|bc)*", "(a|b)?", r"(a)(b|\1)*", "((a|b)*c)*", r"\Q(a|b)*\E"])
def test_other_choices_reach_java_as_written(pattern):
    assert for_java(pattern) == pattern


def test_text_of_over_a_million_characters_is_not_built(engine):
    texts = ["repeat(text, most)", "lpad(text, most)", "rpad(text, 1000001, 'xy')", "length(repeat(text, 500000))"]
    assert answers(engine, "ab", texts) == [None, None, None, 1_000_000]


def test_rare_letters_begin_a_word_in_their_title_case(engine):
    assert answers(engine, "ßA ǆA ﬁN İZ ΑΣ", ["initcap(text)"]) == ["Ssa ǅa Fin İz Ας"]


def test_characters_are_code_points(engine):
    texts = ["reverse(text)", "ascii(text)", "instr(text, 'e')", "text LIKE '___'"]
    assert answers(engine, "😀e\u0301", texts) == ["\u0301e😀", 0x1F600, 2, True]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (r"'a' LIKE r'a\b'", "must be followed by"),
        ("regexp_extract('a', 'a')", "no group 1"),
        ("regexp_replace('a', '(a)', '$2')", "no group 2"),
        ("regexp_replace('a', 'a', 'US$')", "a lone"),
    ],
)
def test_a_mistake_in_a_pattern_is_named(text, cause):
    with pytest.raises(InvalidSQLExpressionError, match=cause):
        sql(text)


@pytest.mark.parametrize("text", ["regexp_replace(text, 'a*', '-')", "split(text, '|')", "regexp_count(text, 'a?')"])
def test_polars_refuses_to_step_past_empty_matches(text):
    assert "can match empty text" in answers(Engine(), "ab", [text])[0]
