import datetime as dt
from decimal import Decimal

import pytest

from tests.support.engines import check


def bound(name, **parameters):
    return check(name, columns=["x"], **parameters)


@pytest.mark.parametrize("type", ["tinyint", "bigint", "float", "double", "decimal(9,2)"])
def test_a_value_on_the_bound_fails_unless_inclusive(engine, type):
    assert engine.failing(
        f"x {type}",
        [1, 2, 3, 4, None],
        above=bound("numeric-min", min_value=2),
        from_=bound("numeric-min", min_value=2, inclusive=True),
        below=bound("numeric-max", max_value=3),
        up_to=bound("numeric-max", max_value=3, inclusive=True),
        open=bound("numeric-between", min_value=1, max_value=4),
        half=bound("numeric-between", min_value=1, max_value=4, inclusive=[True, False]),
        closed=bound("numeric-between", min_value=1, max_value=4, inclusive=True, nulls="fail"),
    ) == {"above": [0, 1], "from_": [0], "below": [2, 3], "up_to": [3], "open": [0, 3], "half": [3], "closed": [4]}


def test_a_bound_need_not_fit_the_column(engine):
    assert engine.failing(
        "x tinyint",
        [-128, 0, 1, 127, None],
        fraction=bound("numeric-min", min_value=0.5),
        huge=bound("numeric-max", max_value=10**50),
        unreachable=bound("numeric-min", min_value=1000),
        infinite=bound("numeric-max", max_value=float("inf")),
    ) == {"fraction": [0, 1], "huge": [], "unreachable": [0, 1, 2, 3], "infinite": []}


def test_text_is_read_as_a_number_exactly(engine):
    values = ["10", " 9.5 ", "1e1", "n/a", "", "NaN", None, "9007199254740993", "9007199254740992"]
    assert engine.failing(
        "x string",
        values,
        low=bound("numeric-min", min_value=9.5),
        high=bound("numeric-max", max_value=9007199254740992, inclusive=True),
    ) == {"low": [1, 3, 4, 5], "high": [3, 4, 5, 7]}


def test_a_column_of_an_unrelated_type_fails_wherever_it_has_a_value(engine):
    assert engine.failing(
        "x array<int>",
        [[1], None],
        number=bound("numeric-min", min_value=Decimal(0)),
        date=bound("date-min", min_value="2020-01-01"),
    ) == {"number": [0], "date": [0]}


def test_date_checks_drop_the_time_of_day(engine):
    assert engine.failing(
        "x timestamp",
        ["2023-12-31T23:59:59Z", "2024-01-01T10:00:00Z", "2024-01-02T00:00:00Z"],
        after=bound("date-min", min_value="2024-01-01"),
        until=bound("date-max", max_value=dt.date(2024, 1, 1), inclusive=True),
        on=bound("date-between", min_value="2024-1-1", max_value=dt.datetime(2024, 1, 1, 5), inclusive=True),
    ) == {"after": [0, 1], "until": [2], "on": [0, 2]}


def test_timestamp_checks_see_a_date_as_its_midnight(engine):
    with engine.in_zone("Asia/Tokyo"):
        assert engine.failing(
            "x date",
            ["2024-01-01", "2024-01-02", "2024-01-03"],
            after=bound("timestamp-min", min_value="2024-01-02 00:00:00"),
            from_=bound("timestamp-min", min_value="2024-01-01T15:00:00Z", inclusive=True),
            before=bound("timestamp-max", max_value="2024-01-02"),
            noon=bound("timestamp-between", min_value="2024-01-01 12:00", max_value="2024-01-02 12:00"),
        ) == {"after": [0, 1], "from_": [0], "before": [1, 2], "noon": [0, 2]}


def test_a_time_in_a_gap_moves_forward_and_a_repeated_one_is_the_earlier(engine):
    def exactly(time):
        return bound("timestamp-between", min_value=time, max_value=time, inclusive=True)

    with engine.in_zone("Europe/Berlin"):
        assert engine.failing(
            "x timestamp_ntz",
            ["2024-03-31T02:30:00", "2024-10-27T02:30:00"],
            gap=exactly("2024-03-31T01:30:00Z"),
            repeat=exactly("2024-10-27T02:30:00+02:00"),
            local=exactly("2024-03-31 03:30:00"),
        ) == {"gap": [1], "repeat": [0], "local": [1]}
