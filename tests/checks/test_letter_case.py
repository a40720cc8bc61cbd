import pytest

from sparkdq.checks import IsContainedInCheck
from sparkdq.exceptions import InvalidCheckConfigurationError
from tests.support.engines import check


def test_a_list_may_ignore_case_in_any_script(engine):
    listed = {"s": ["Paid", "été", "οδος", "straße", "\U00010428", "it's"]}
    same = ["PAID", "paid", "ÉTÉ", "ΟΔΟΣ", "STRAẞE", "\U00010400", "IT'S"]
    other = ["PAİD", "ETE", "STRASSE", "paid ", ""]
    found = engine.failing(
        "s string",
        [*same, *other, None],
        allowed=check("is-contained-in", allowed_values=listed, ignore_case=True),
        forbidden=check("is-not-contained-in", forbidden_values=listed, ignore_case=True),
        exact=check("is-not-contained-in", forbidden_values=listed),
    )
    assert found == {"allowed": [7, 8, 9, 10, 11], "forbidden": [0, 1, 2, 3, 4, 5, 6], "exact": []}


def test_it_covers_a_text_files_strays_and_spellings_of_null(engine, tmp_path):
    path = tmp_path / "rows.csv"
    path.write_text("id,n\n1,N/A\n2,Unknown\n3,7\n" + "".join(f"{id},1\n" for id in range(4, 99)))
    entry = check("is-not-contained-in", check_id="c", forbidden_values={"n": ["n/a", "UNKNOWN", 7]}, ignore_case=True)
    assert sorted(int(row["id"]) for row in engine.rows(engine.open(path, [entry]).fail_df())) == [1, 2, 3]


def test_it_is_refused_where_no_list_has_text():
    with pytest.raises(InvalidCheckConfigurationError, match="no list has text"):
        IsContainedInCheck(check_id="c", allowed_values={"n": [1, 2]}, ignore_case=True)
