"""A column that can be read in two ways stops only the checks that depend on which."""

import pytest

import sparkdq
from sparkdq.exceptions import DataAccessError
from tests.support.engines import check

ID = {"check-id": "c"}
CONTENT = 'id,day,visits,country,people\n1,03/04/2024,"6,718",NA,3\n2,05/06/2024,776,DE,NA\n3,03/04/2024,,FR,68\n'


@pytest.fixture
def path(tmp_path):
    (tmp_path / "data.csv").write_text(CONTENT)
    return tmp_path / "data.csv"


@pytest.mark.parametrize(
    ("rule", "failed"),
    [
        (check("numeric-min", columns=["id"], min_value=2, inclusive=True), 1),
        (check("null", columns=["day", "visits", "people"]), 2),
        (check("unique", columns=["day"]), 2),
        (check("sql", condition="day LIKE '03/%'"), 1),
        (check("sql", condition="day = '05/06/2024'"), 2),
    ],
)
def test_a_check_that_holds_either_way_runs(path, rule, failed):
    assert sparkdq.validate(path, [ID | rule]).summary().failed_records == failed


@pytest.mark.parametrize(
    ("rule", "flag"),
    [
        (check("date-min", columns=["day"], min_value="2024-04-01"), "--date-format"),
        (check("null", columns=["id"], where="month(day) = 4"), "--date-format"),
        (check("sql", condition="id <= max(id) OVER (ORDER BY day)"), "--date-format"),
        (check("numeric-min", columns=["visits"], min_value=10), "--decimal-mark"),
        (check("sql", condition="visits < 2 * avg(visits) OVER ()"), "--decimal-mark"),
        (check("foreign-key", column="id", reference_dataset="r", reference_column="visits"), "under the reference"),
        (check("null", columns=["country"]), "--null-value"),
    ],
)
def test_a_check_that_depends_on_the_reading_is_refused(path, rule, flag):
    with pytest.raises(DataAccessError, match=f'check "c".*data.csv.*{flag}'):
        sparkdq.validate(path, [ID | rule], references={"r": path})


def test_passed_rows_keep_the_text(path, engine):
    rows = engine.rows(engine.open(path, [ID | check("null", columns=["id", "day"])]).pass_df())
    assert {"id": 1, "day": "03/04/2024", "visits": "6,718", "country": "NA", "people": 3} in rows


def test_a_profile_takes_the_column_as_text(path):
    assert {each.name: each.type for each in sparkdq.profile(path).columns}["visits"] == "string"
