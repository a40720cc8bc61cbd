from datetime import UTC, date, datetime
from decimal import Decimal

import pytest
from pydantic import ValidationError

from sparkdq.core.reading import ReadOptions
from sparkdq.exceptions import DataAccessError


@pytest.fixture
def column(read):
    """The working type, the typed values and the lossiness of a column with these texts."""

    def column(texts, **options):
        source = read("k;v\n" + "".join(f"x;{text}\n" for text in texts), **options)
        values = source.frame.collect()[source.texts["v"].twin or "v"].to_list()
        return source.description["types"]["v"], values, source.texts["v"].strays or source.texts["v"].inexact

    return column


JAN_31 = date(2024, 1, 31)


@pytest.mark.parametrize(
    ("texts", "type", "values"),
    [
        (["10", "-9", "", "NA", "N/A", "NULL", r"\N"], "bigint", [10, -9, *[None] * 5]),
        (["1", " 2 ", "+3"], "bigint", [1, 2, 3]),
        (["007", "12"], "string", ["007", "12"]),
        (["+4930123456"], "string", ["+4930123456"]),
        (["1", "1.5", "2e3", "inf"], "double", [1, 1.5, 2000, float("inf")]),
        (["10.357019999999999"], "double", [10.357019999999999]),
        (["9007199254740993", "0.5"], "decimal(38,1)", [Decimal(9007199254740993), Decimal("0.5")]),
        (["9" * 20], "decimal(38,0)", [Decimal("9" * 20)]),
        (["1,5", "1.234,25", "1.000"], "double", [1.5, 1234.25, 1000]),
        (["1,234.5", "1,000"], "double", [1234.5, 1000]),
        (["(12.50)", "1,234.5-", "(1,000)", "3"], "double", [-12.5, -1234.5, -1000, 3]),
        (["1,5"] * 1000 + ["12,50-"], "double", [1.5] * 1000 + [-12.5]),
        (["(212)", "2-"], "string", ["(212)", "2-"]),
        (["TRUE", "false"], "boolean", [True, False]),
        (["2024-01-31", "2024/1/31", "31 Jan 2024", "January 31, 2024", "31-JAN-24"], "date", [JAN_31] * 5),
        (["31/01/2024", "1/2/24"], "date", [JAN_31, date(2024, 2, 1)]),
        (["01/31/2024", "1/2/2024"], "date", [JAN_31, date(2024, 1, 2)]),
        (["03.04.2024"], "date", [date(2024, 4, 3)]),
        (["1.2.10", "1.3.11"], "string", ["1.2.10", "1.3.11"]),
        (
            ["1/31/2024 1:05 PM", "2024-01-31 13:05:00.000"],
            "timestamp_ntz",
            [datetime(2024, 1, 31, 13, 5)] * 2,
        ),
        (["2024-01-31", "2024-01-31T00:00"], "timestamp_ntz", [datetime(2024, 1, 31)] * 2),
        (
            ["2024-01-31T10:00:00Z", "2024-01-31 15:30:00+05:30", "2024-01-31 10:00:00 UTC"],
            "timestamp",
            [datetime(2024, 1, 31, 10, tzinfo=UTC)] * 3,
        ),
        (["", "NA"], "void", [None, None]),
        (["DE", "NA", ""], "string", ["DE", "NA", None]),
    ],
)
def test_a_column_gets_the_type_that_its_values_have(column, texts, type, values):
    assert column(texts) == (type, values, False)


@pytest.mark.parametrize(
    ("usual", "last", "type", "value", "lossy"),
    [
        ("1", "abc", "bigint", None, True),
        ("1", "1.5", "double", 1.5, False),
        ("1", "007", "string", "007", False),
        ("1", "9" * 20, "decimal(38,0)", Decimal("9" * 20), False),
        ("0.5", "0.12345678901234567891", "decimal(38,20)", Decimal("0.12345678901234567891"), False),
        ("", "5", "bigint", 5, False),
        ("1,234", "1,5", "double", 1.5, False),
        ("2024-01-31", "2024-02-30", "date", None, True),
        ("2024-01-31", "2024-01-31 10:00", "timestamp_ntz", datetime(2024, 1, 31, 10), False),
        ("03/04/2024", "01/31/2024", "date", JAN_31, False),
        ("DE", "NA", "string", "NA", False),
    ],
)
def test_a_value_far_down_the_file_is_judged_like_one_at_the_top(column, usual, last, type, value, lossy):
    found = column([usual] * 3000 + [last])
    assert (found[0], found[1][-1], found[2]) == (type, value, lossy)


@pytest.mark.parametrize(("numbers", "type"), [(901, "bigint"), (900, "string")])
def test_most_values_decide_the_type_wherever_they_stand(column, numbers, type):
    assert column(["abc"] * 900 + ["1"] * numbers)[0] == type


def test_the_original_text_is_kept_beside_the_value(read):
    source = read("v\n1.50\n2\nabc\n")
    rows = source.frame.select("v", source.texts["v"].twin).collect().rows()
    assert rows == [
        ("1.50", 1.5),
        ("2", 2.0),
        ("abc", None),
    ]


@pytest.mark.parametrize(
    ("texts", "remedy"),
    [
        (["03/04/2024", "05/06/2024"], "date-format"),
        (["01/01/2024"] * 3000 + ["01/02/2024"], "date-format"),
        (["1,234", "5,678"], "read.types"),
    ],
)
def test_an_ambiguous_column_names_the_option_that_settles_it(column, texts, remedy):
    with pytest.raises(DataAccessError, match=f'column "v" is ambiguous.*{remedy}'):
        column(texts)


@pytest.mark.parametrize(
    ("text", "pattern", "value"),
    [
        ("03/04/2024", "dd/MM/yyyy", date(2024, 4, 3)),
        ("03/04/2024", "MM/dd/yyyy", date(2024, 3, 4)),
        ("03/04/2024 10:00", "MM/dd/yyyy", datetime(2024, 3, 4, 10)),
        ("20240131", "yyyyMMdd", JAN_31),
        ("31.01.2024 um 10.30", "dd.MM.yyyy 'um' HH.mm", datetime(2024, 1, 31, 10, 30)),
    ],
)
def test_date_format_says_how_dates_are_spelled(column, text, pattern, value):
    assert column([text], date_format=pattern)[1] == [value]


@pytest.mark.parametrize(
    ("type", "texts", "values"),
    [
        ("string", ["1"], ["1"]),
        ("int", ["007", "12.0", "1.5", "abc"], [7, 12, None, None]),
        ("bigint", ["1,234"], [1234]),
        ("double", ["1,234"], [1.234]),
        ("decimal(5,2)", ["1.50", "1.239", "12345"], [Decimal("1.5"), None, None]),
        ("boolean", ["Y", "0", "?"], [True, False, None]),
        ("date", ["soon", ""], [None, None]),
    ],
)
def test_a_declared_type_wins_and_never_rounds(column, type, texts, values):
    assert column(texts, types={"V": type})[:2] == (type, values)


def test_a_declared_column_must_exist(read):
    with pytest.raises(DataAccessError, match='Did you mean "amount"'):
        read("amount\n1\n", types={"amont": "int"})


def test_na_as_both_a_code_and_a_gap_needs_null_values(read):
    content = "country,people\nNA,3\nDE,NA\nFR,68\nIT,59\n"
    with pytest.raises(DataAccessError, match="null-values"):
        read(content)
    assert read(content, null_values=["NA"]).frame.collect()["country"][0] is None
    assert [name for name, text in read(content, null_values=[""]).texts.items() if text.strays] == ["people"]


@pytest.mark.parametrize(
    "options",
    [
        {"types": {"a": "number"}},
        {"delimiter": ";;"},
        {"encoding": "hex"},
        {"date-format": "DD/MM/YYYY"},
        {"x": 1},
    ],
)
def test_impossible_options_are_refused(options):
    with pytest.raises(ValidationError):
        ReadOptions(**options)


@pytest.mark.parametrize("clock", ["", " 23:59:59.5", "T00:00:00Z"])
@pytest.mark.parametrize(("day", "exists"), [("2024-02-29", True), ("1900-02-29", False), ("2023-04-31", False)])
def test_an_impossible_day_far_down_a_plain_file_is_a_stray(read, clock, day, exists):
    source = read("id,v\n" + f"1,2023-12-31{clock}\n" * 1500 + f"2,{day}{clock}\n")
    values = source.frame.collect()[source.texts["v"].twin]
    assert str(values[0]).startswith("2023-12-31")
    assert (source.texts["v"].strays, values.null_count()) == (not exists, not exists)
