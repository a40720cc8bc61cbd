"""A check that names a spelling of NULL finds it, and to every other check it is NULL."""

import sqlite3
from contextlib import closing

import polars as pl

import sparkdq
from sparkdq import CheckSet
from tests.support.engines import check

ROWS = "id,city,n,none\n0,Bonn,1,N/A\n1,N/A,N/A,N/A\n2,,2,\n3,NULL,3,\n"


def seen(where):
    return check("not-null", columns=["id"], where=where)


# Each check, and the rows that fail it.
CASES = [
    (check("is-not-contained-in", forbidden_values={"city": ["N/A"]}), [1]),
    (check("is-not-contained-in", forbidden_values={"city": [""]}), [2]),
    (check("is-not-contained-in", forbidden_values={"n": ["N/A", 3]}), [1, 3]),
    (check("is-not-contained-in", forbidden_values={"none": ["N/A"]}), [0, 1]),
    (check("is-contained-in", allowed_values={"city": ["Bonn", "N/A"]}, nulls="fail"), [2, 3]),
    (check("values-present", column="city", values=["N/A"]), []),
    (check("regex-not-match", column="city", pattern="^(n/a|tbd)$", ignore_case=True), [1]),
    (check("regex-not-match", column="city", pattern=r"^\s*$"), [2]),
    (check("regex-not-match", column="n", pattern="[^0-9]"), []),
    (check("regex-match", column="n", pattern=r"^(\d|N/A)$", nulls="fail"), []),
    (check("sql", condition="coalesce(city, 'none') != 'N/A'"), [1]),
    (check("sql", condition="city NOT IN ('NULL', '')", nulls="pass"), [2, 3]),
    (check("sql", condition="city = 'N/A' OR n IS NULL"), [0, 2, 3]),
    (seen("lower(city) = 'n/a'"), [1]),
    (seen("'N/A' = n"), [1]),
    (seen("city LIKE '%N/A%'"), [1]),
    (seen("city != 'Bonn'"), []),
    (check("null", columns=["city"]), [1, 2, 3]),
]


def test_a_named_spelling_is_found(engine, tmp_path):
    (tmp_path / "in.csv").write_text(ROWS)
    suite = [entry | {"check-id": str(n)} for n, (entry, _) in enumerate(CASES)]
    rows = engine.rows(engine.open(tmp_path / "in.csv", suite).df.select("id", "_dq_errors"))
    errors = sorted((int(row["id"]), int(error["check-id"])) for row in rows for error in row["_dq_errors"])
    assert [(entry, [id for id, each in errors if each == n]) for n, (entry, _) in enumerate(CASES)] == CASES


def test_one_set_of_checks_serves_a_frame_and_a_file_in_turn(tmp_path):
    (tmp_path / "in.csv").write_text("city\nBonn\nN/A\n")
    checks = CheckSet.of([CASES[0][0] | {"check-id": "c"}])
    inputs = [pl.DataFrame({"city": ["Bonn", "N/A"]}), tmp_path / "in.csv"] * 2
    assert [sparkdq.validate(each, checks).summary().failed_records for each in inputs] == [1] * 4


def test_a_spelling_that_is_declared_for_a_database_is_found(tmp_path):
    with closing(sqlite3.connect(tmp_path / "shop.db")) as database:
        database.executescript("CREATE TABLE t (city); INSERT INTO t VALUES ('1'), ('N/A'), (NULL)")
    suite = {"read": {"table": "t", "null-values": ["N/A"]}, "checks": [CASES[0][0] | {"check-id": "c"}]}
    assert sparkdq.validate(tmp_path / "shop.db", suite).pass_df().lazy().collect()["city"].to_list() == ["1", None]
