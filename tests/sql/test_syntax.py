from decimal import Decimal

import pytest

from sparkdq.exceptions import InvalidSQLExpressionError
from sparkdq.sql.syntax.parser import parse
from sparkdq.sql.syntax.tokens import quote_name, quote_text
from sparkdq.sql.syntax.type_names import parse_type


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("a + b * c - d", "(a + (b * c)) - d"),
        ("a | b & c ^ d", "a | ((b & c) ^ d)"),
        ("a || b + c", "(a || b) + c"),
        ("a = b IS NULL", "isnull(a = b)"),
        ("NOT a = b AND c OR d", "((NOT (a = b)) AND c) OR d"),
        ("a NOT BETWEEN 1 AND 2 AND b", "(NOT (a BETWEEN 1 AND 2)) AND b"),
        ("a NOT LIKE ALL ('x', 'y')", "NOT a LIKE 'x' AND NOT a LIKE 'y'"),
        ("CASE end WHEN 1 THEN end END", "CASE WHEN `end` = 1 THEN `end` ELSE NULL END"),
        ("interval - 1", "`interval` - 1"),
        ("a::int /* why */ -- because", "CAST(a AS INT)"),
        ("INTERVAL '1 02:00' DAY TO MINUTE", "INTERVAL 1 DAY 2 HOURS 0 MINUTES"),
        ("INTERVAL '2 weeks'", "INTERVAL 14 DAYS"),
        ("substring(a FROM 1 FOR 2)", "substring(a, 1, 2)"),
        ("trim(LEADING 'x' FROM a)", "ltrim('x', a)"),
    ],
)
def test_precedence_and_spellings_are_sparks(text, meaning):
    assert parse(text) is parse(meaning)


@pytest.mark.parametrize(
    ("text", "value", "type"),
    [
        ("-2147483648", -2147483648, "int"),
        ("2147483648", 2147483648, "bigint"),
        ("1Y", 1, "tinyint"),
        ("0.050", Decimal("0.05"), "decimal(3,3)"),
        ("1e-1", 0.1, "double"),
        ("12BD", 12, "decimal(2,0)"),
        ("'it''s' \"!\"", "it's!", "string"),
        (r"'\101\%\n\uD83D\uDE00\d'", "A\\%\n😀d", "string"),
        (r"r'\d'", r"\d", "string"),
    ],
)
def test_a_literal_has_sparks_value_and_type(text, value, type):
    assert (parse(text).value, str(parse(text).type)) == (value, type)


@pytest.mark.parametrize("text", ["it's", "a\\b\\", "${x}", "\0\n\x7f", "`", "\\u0041", "--"])
def test_quoted_text_comes_back_whole(text):
    assert parse(quote_text(text)).value == text
    assert parse(quote_name(text)).value.parts == (text,)


@pytest.mark.parametrize("text", ["", "f(a,,b)", "a IN ()", "128Y", "a NOT", "CASE END", "INTERVAL 1 MONTH 2 DAYS"])
def test_a_malformed_expression_is_refused(text):
    with pytest.raises(InvalidSQLExpressionError):
        parse(text)


def test_types_are_read_in_any_spelling():
    spelled = "MAP<VARCHAR(9), Array<STRUCT<`a b` LONG NOT NULL, c: dec>>>"
    assert str(parse_type(spelled)) == "map<string,array<struct<a b:bigint,c:decimal(10,0)>>>"
