import pytest

from sparkdq import CheckSet
from sparkdq.exceptions import InvalidCheckConfigurationError
from tests.support.engines import check


def test_a_condition_must_be_true(engine):
    assert engine.failing(
        "a int, b int",
        [(4, 2), (1, 2), (1, 0), (None, 1)],
        strict=check("sql", condition="a / b > 1"),
        lenient=check("sql", condition="a / b > 1", nulls="pass"),
        largest=check("sql", condition="a = max(a) OVER (PARTITION BY b)"),
    ) == {"strict": [1, 2, 3], "lenient": [1], "largest": [1, 3]}


def test_blank_is_null_empty_or_unicodes_white_space(engine):
    blank = [None, "", " ", "\t\r\n", "\xa0", "\u2003\u3000\x85\u2028"]
    filled = ["a", " a ", "é", "~~", "\u200b", "\x1f", "\n😀"]
    assert engine.failing(
        "s string, n int",
        [(text, None if text == "a" else 0) for text in blank + filled],
        text=check("not-blank", columns=["s"]),
        number=check("not-blank", columns=["n"]),
    ) == {"text": [0, 1, 2, 3, 4, 5], "number": [6]}


def test_at_least_one_value_and_a_forbidden_pattern(engine):
    assert engine.failing(
        "a string, b int",
        [("a Test", 1), ("test", None), (None, 1), (None, None)],
        some=check("at-least-one-not-null", columns=["a", "b"]),
        exact=check("regex-not-match", column="a", pattern="test"),
        any_case=check("regex-not-match", column="a", pattern="test", ignore_case=True),
    ) == {"some": [3], "exact": [1], "any_case": [0, 1]}


def test_finite_values_are_numbers_short_of_infinity(engine):
    rows = [(1.5, "1.5", 1), ("NaN", "NaN", 1), ("inf", "1e400", 1), ("-inf", "abc", 1), (None, None, None)]
    assert engine.failing(
        "x float, s string, n int", rows, **{name: check("finite", columns=[name]) for name in "xsn"}
    ) == {"x": [1, 2, 3], "s": [1, 2, 3], "n": []}


def test_columns_are_equal_within_a_distance_and_nan_never_is(engine):
    rows = [(1, 1), (1.1, 1), (1.2, 1), ("NaN", "NaN"), ("inf", "inf"), (None, 1), (None, None), (1, "NaN")]
    assert engine.failing(
        "a double, b double",
        rows,
        same=check("column-equal", column="a", other="b"),
        near=check("column-equal", column="a", other="b", within=0.1, nulls="pass"),
    ) == {"same": [1, 2, 3, 5, 6, 7], "near": [2, 3, 7]}


def test_equality_is_exact(engine):
    assert engine.failing(
        "a bigint, b bigint, f float",
        [(2**53 + 1, 2**53 + 1, 0.1), (2**53 + 1, 2**53, 0.2)],
        integers=check("column-equal", column="a", other="b"),
        constant=check("column-equal", column="f", other=0.1),
    ) == {"integers": [1], "constant": [1]}


def test_a_time_may_lie_on_its_limit(engine):
    times = ["2024-06-01 12:00:00", "2024-06-01 12:05:00", "2024-06-01 12:05:01", "2024-05-01 12:00:00"]
    assert engine.failing(
        "t string",
        [*times, "2024-05-01 11:59:59", "soon", None],
        past=check("not-in-future", columns=["t"]),
        nearly=check("not-in-future", columns=["t"], grace="5 minutes"),
        recent=check("max-age", columns=["t"], age="1 month"),
    ) == {"past": [1, 2, 5], "nearly": [2, 5], "recent": [4, 5]}


def test_a_date_is_its_midnight_in_the_runs_zone(engine):
    days = ["2024-05-31", "2024-06-01", "2024-06-02"]
    checks = {"past": check("not-in-future", columns=["d"]), "recent": check("max-age", columns=["d"], age="1 day")}
    assert engine.failing("d date", days, **checks) == {"past": [2], "recent": [0]}
    with engine.in_zone("Pacific/Auckland"):
        assert engine.failing("d date", days, **checks) == {"past": [], "recent": [0]}


def test_single_value_checks_take_array_paths(engine):
    texts = {"columns": ["texts[*]"]}
    assert engine.failing(
        "texts array<string>, days array<date>",
        [(["18", "26"], ["2024-06-01"]), (["18", " "], ["2030-01-01"]), (["1.5", None], ["2020-01-01"]), ([], None)],
        filled=check("not-blank", **texts),
        whole=check("type", type="int", **texts),
        real=check("type", type="double", **texts),
        card=check("format", format="luhn", **texts),
        account=check("format", format="iban", **texts),
        finite=check("finite", **texts),
        no_dot=check("regex-not-match", column="texts[*]", pattern=r"\."),
        past=check("not-in-future", columns=["days[*]"]),
        recent=check("max-age", columns=["days[*]"], age="1 year"),
    ) == {
        "filled": [1, 2],
        "whole": [1, 2],
        "real": [1],
        "card": [1, 2],
        "account": [0, 1, 2],
        "finite": [1],
        "no_dot": [2],
        "past": [1],
        "recent": [2],
    }


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        *((check("max-age", age=age), '"age" must be a duration') for age in ("30", "-1 day", "1 month 1 day", "'")),
        (check("not-in-future", grace="9999999 years"), '"grace" must be a duration'),
        (check("type", type="itn"), 'unknown type "itn"'),
        (check("type", type="varchar(5)"), "must be a number, a boolean or a time"),
        (check("type", type="int", format="yyyy"), "is for dates and timestamps"),
        (check("type", type="date", format="YYYY-MM-DD"), "must be a date pattern"),
        (check("type", type="timestamp_ntz", format="yyyy-MM-dd HH:mmXXX"), "has an offset"),
    ],
)
def test_an_impossible_parameter_is_refused_when_the_config_is_built(entry, message):
    with pytest.raises(InvalidCheckConfigurationError, match=message):
        CheckSet().add_checks_from_dicts([entry | {"check-id": "c", "columns": ["a"]}])
