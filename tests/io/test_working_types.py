import re
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest
from pydantic import ValidationError

from sparkdq.core.read_options import ReadOptions
from sparkdq.exceptions import DataAccessError
from sparkdq.io import open_source


@pytest.fixture
def column(read):
    """The working type, the typed values and the lossiness of a column with these texts."""

    def column(texts, **options):
        source = read("k;v\n" + "".join(f"x;{text}\n" for text in texts), **options)
        values = source.frame.collect()[source.texts["v"].parsed_column or "v"].to_list()
        return source.description["types"]["v"], values, source.texts["v"].strays or source.texts["v"].inexact

    return column


JAN_31 = date(2024, 1, 31)


@pytest.mark.parametrize(
    ("texts", "type", "values"),
    [
        (["10", "-9", "", "NA", "N/A", "NULL", r"\N"], "bigint", [10, -9, *[None] * 5]),
        (["1", " 2 ", "+3"], "bigint", [1, 2, 3]),
        (["-007", "-012"], "string", ["-007", "-012"]),
        (["007", "12"], "string", ["007", "12"]),
        (["401.9", "038.9", "250.1"], "string", ["401.9", "038.9", "250.1"]),
        (["192.168.178.100", "10.100.100.100"], "string", ["192.168.178.100", "10.100.100.100"]),
        (["1.234.567.890", "12.345"], "bigint", [1234567890, 12345]),
        (["1E5", "12E1", "1234"], "string", ["1E5", "12E1", "1234"]),
        (["1e+05", "12"], "double", [100000, 12]),
        (["9" * 40], "string", ["9" * 40]),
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
        (["2024-01-31", "2024/1/31", "31 Jan 2024", "January 31, 2024", "31-JAN-2024"], "date", [JAN_31] * 5),
        (["31/01/2024", "1/2/2024"], "date", [JAN_31, date(2024, 2, 1)]),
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
        ("1.5", "038.9", "string", "038.9", False),
        ("1.5", "1e400", "double", None, True),
        ("", "5", "bigint", 5, False),
        ("-1", "-007", "string", "-007", False),
        ("2024-01-31", "24-01-31", "date", None, True),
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
    rows = source.frame.select("v", source.texts["v"].parsed_column).collect().rows()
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
        (["24-01-31", "24-02-15", "23-12-05"], "date-format"),
        (["99-01-31", "98-02-15"], "date-format"),
        (["6/17/47", "6/18/47 10:00"], "date-format"),
        (["10.11.12", "10.12.13"], "date-format"),
        (["31-JAN-24"], "date-format"),
        (["2024-01-31"] * 1000 + ["1/31/24"] * 500, "date-format"),
        (["1,234", "5,678"], "decimal-mark"),
        (["1,250"] * 299 + ["12,50"], "decimal-mark"),
        (["12,50"] + ["7"] * 1000 + ["1,250"] * 299, "decimal-mark"),
        (["1.250"] * 299 + ["12.50"], "decimal-mark"),
        (["1.250", "2.500", "12.000"], "decimal-mark"),
        (["12"] * 3000 + ["1,234"], "decimal-mark"),
        (["1.459"] * 3000 + ["227"], "decimal-mark"),
        (["1,5", "2,5", "1.25", "3.25", "4,5", "1.459"], "decimal-mark"),
    ],
)
def test_an_ambiguous_column_stays_text_and_names_the_option_that_settles_it(read, texts, remedy):
    source = read("k;v\n" + "".join(f"x;{text}\n" for text in texts))
    assert source.frame.collect()["v"].to_list() == texts
    assert (source.description["types"]["v"], source.texts["v"].parsed_column) == ("string", None)
    assert re.match(f'column "v" is ambiguous.*`{remedy}`.*--{remedy}', source.texts["v"].ambiguity.refusal)


@pytest.mark.parametrize(
    ("mark", "texts", "values"),
    [(".", ["1,234", "1.459"], [1234, 1.459]), (",", ["1,234", "1.459"], [1.234, 1459]), (",", ["1.459"], [1459])],
)
def test_decimal_mark_settles_a_column(column, mark, texts, values):
    assert column(texts, decimal_mark=mark)[1] == values


@pytest.mark.parametrize("type", ["double", "decimal(9,3)"])
@pytest.mark.parametrize("above", [0, 1500])
@pytest.mark.parametrize(("text", "mark"), [("1,234", "."), ("1.234", ",")])
def test_a_declared_type_does_not_say_which_mark_a_column_has(column, type, above, text, mark):
    texts = ["5"] * above + [text]
    with pytest.raises(DataAccessError, match="--decimal-mark"):
        column(texts, types={"v": type})
    assert column(texts, types={"v": type}, decimal_mark=mark)[1][-1] == 1234


@pytest.mark.parametrize(("german", "american"), [("1,5", '"1,234"'), ("1.250", "1.5")])
def test_a_file_with_another_separator_never_settles_a_decimal_mark(tmp_path, german, american):
    (tmp_path / "de.csv").write_text("id;v\n" + f"1;{german}\n" * 3)
    (tmp_path / "us.csv").write_text("id,v\n" + f"2,{american}\n" * 3)
    assert "--decimal-mark" in open_source(tmp_path).texts["v"].ambiguity.refusal


@pytest.mark.parametrize("last", ["1.529", "1.5"])
def test_points_are_decimal_in_a_comma_separated_file(read, last):
    source = read("k,v\n" + "x,1.459\n" * 50 + f"x,{last}\n")
    assert source.frame.collect()[source.texts["v"].parsed_column].to_list() == [1.459] * 50 + [float(last)]


def test_a_date_that_does_not_fit_a_pattern_with_two_digit_years_is_a_stray(column):
    assert column(["24-01-31", "24-01-31", "12-01-45"], date_format="yy-MM-dd") == (
        "date",
        [JAN_31, JAN_31, None],
        True,
    )


def test_a_value_with_the_other_mark_does_not_overrule_decimal_mark(column):
    assert column(["1.234", "2.345", "1.5"], decimal_mark=",") == ("bigint", [1234, 2345, None], True)


@pytest.mark.parametrize(("other", "text"), [("1,5", "1.459"), ("1.5", "1,459")])
def test_another_column_never_settles_a_decimal_mark(read, other, text):
    content = f"w;v\n{other};{text}\n"
    assert read(content).texts["v"].ambiguity
    with pytest.raises(DataAccessError, match="--decimal-mark"):
        read(content, types={"v": "double"})


@pytest.mark.parametrize("types", [{}, {"v": "double"}])
def test_a_number_beyond_the_range_of_a_double_is_a_stray(column, types):
    texts = ["1.5", "1e300", "0e400", "inf", "1e400", "-1e-400"]
    assert column(texts, types=types) == ("double", [1.5, 1e300, 0, float("inf"), None, None], True)


@pytest.mark.parametrize("rows", [0, 3, 1200])
def test_many_columns_are_typed_as_each_would_be_alone(read, rows):
    kinds = [
        *(("1", "2"), ("1", "x"), ("1", "1.5"), ("1,5", "2"), ("1.5", "007"), ("", ""), ("", "3"), ("true", "false")),
        *(("31/01/2024", "1/2/24"), ("2024-01-31", "2024-01-31 10:00"), ("1,234", "5"), ("DE", "NA"), ("a", "b")),
    ]

    def typed(columns):
        usual, last = map(";".join, zip(*columns, strict=True))
        lines = [";".join(f"v{n}" for n in range(len(columns))), *[usual] * rows, *[last][:rows]]
        source = read("\n".join(lines))
        return [(source.description["types"][name], text.strays) for name, text in source.texts.items()]

    assert typed(kinds * 26) == typed(kinds) * 26


@pytest.mark.parametrize(
    ("text", "pattern", "value"),
    [
        ("03/04/2024", "dd/MM/yyyy", date(2024, 4, 3)),
        ("03/04/2024", "MM/dd/yyyy", date(2024, 3, 4)),
        ("03/04/2024 10:00", "MM/dd/yyyy", datetime(2024, 3, 4, 10)),
        ("20240131", "yyyyMMdd", JAN_31),
        ("24-01-31", "yy-MM-dd", JAN_31),
        ("24-01-31 10:00", "yy-MM-dd", datetime(2024, 1, 31, 10)),
        ("31-JAN-24", "dd-MMM-yy", JAN_31),
        ("6/17/69", "M/d/yy", date(2069, 6, 17)),
        ("6/17/70", "M/d/yy", date(1970, 6, 17)),
        ("31.01.2024 um 10.30", "dd.MM.yyyy 'um' HH.mm", datetime(2024, 1, 31, 10, 30)),
    ],
)
def test_date_format_says_how_dates_are_spelled(column, text, pattern, value):
    assert column([text], date_format=pattern)[1] == [value]


@pytest.mark.parametrize(
    ("texts", "pattern", "first_year", "values"),
    [
        (["6/17/29", "6/17/30"], "M/d/yy", 1930, [date(2029, 6, 17), date(1930, 6, 17)]),
        (["000228", "991231", "000229"], "yyMMdd", 1900, [date(1900, 2, 28), date(1999, 12, 31), None]),
        (["31-12-99 23:00"], "dd-MM-yy HH:mm", 2000, [datetime(2099, 12, 31, 23)]),
        (["Tue 17 Jun 47"], "E d MMM yy", 1900, [date(1947, 6, 17)]),
    ],
)
def test_first_year_settles_the_century(column, texts, pattern, first_year, values):
    assert column(texts, date_format=pattern, first_year=first_year)[1] == values


@pytest.mark.parametrize(
    ("type", "texts", "values"),
    [
        ("string", ["1"], ["1"]),
        ("int", ["007", "12.0", "1.5", "abc"], [7, 12, None, None]),
        ("bigint", ["1,234"], [1234]),
        ("bigint", ["1,250", "2,250", "12,50"], [1250, 2250, None]),
        ("double", ["1,234", "1,5"], [1.234, 1.5]),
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
    assert "--null-value" in read(content).texts["country"].ambiguity.refusal
    assert read(content).frame.collect().select("country", "people").rows()[:2] == [("NA", "3"), ("DE", None)]
    assert read(content, null_values=["NA"]).frame.collect()["country"][0] is None
    assert [name for name, text in read(content, null_values=[""]).texts.items() if text.strays] == ["people"]


@pytest.mark.parametrize(
    "options",
    [
        {"types": {"a": "number"}},
        {"delimiter": ";;"},
        {"encoding": "hex"},
        {"date-format": "DD/MM/YYYY"},
        {"header": 0},
        {"header": "first"},
        {"decimal-mark": ";"},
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
    values = source.frame.collect()[source.texts["v"].parsed_column]
    assert str(values[0]).startswith("2023-12-31")
    assert (source.texts["v"].strays, values.null_count()) == (not exists, not exists)
