"""`query-check` on a table runs in its database. tests/checks/test_query.py has what holds on every engine."""

import duckdb
import polars as pl
import pytest

import sparkdq
from sparkdq.exceptions import DataAccessError, SparkDQError, UnsupportedExpressionError
from sparkdq.io import open_table

ORDERS = pl.DataFrame({"id": [1, 2, 3], "sku": ["a", "b", "c"]})


def suite(text, **parameters):
    return [{"check-id": "q", "query": text, **parameters}]


def failed(result):
    return sorted(result.fail_df().lazy().collect()["id"])


def test_it_may_name_other_tables_and_sees_the_snapshot_of_the_run(database):
    banned = database.create(pl.DataFrame({"sku": ["b"]}))
    result = database.validate(database.load(ORDERS), suite(f"SELECT id FROM data JOIN {banned} USING (sku)", key="id"))
    database.execute(f"INSERT INTO {banned} VALUES ('c')")
    assert failed(result) == [2]
    assert result.summary().failed_records == 1


def test_the_columns_have_their_native_types_after_where(database):
    table = f"{database.schema}.natives"
    database.execute(f"CREATE TABLE {table} (id int, token uuid, price numeric, day date)")
    token = "00000000-0000-0000-0000-00000000000a"
    database.execute(f"INSERT INTO {table} VALUES (1, '{token}', 1.50, 'infinity'), (2, NULL, 1.25, '2024-01-01')")
    text = f"SELECT * FROM data WHERE token = CAST('{token.upper()}' AS uuid)"
    for key in ("token", "price", "day"):
        checks = suite(text, key=key, where="day > DATE '2000-01-01' AND price > 1")
        assert database.errors(open_table(database.address, table), checks) == {1: ["q"]}


def test_a_reference_from_elsewhere_is_refused(database):
    with pytest.raises(UnsupportedExpressionError, match='the reference "skus" is not in that database'):
        database.validate(database.load(ORDERS), suite("SELECT * FROM skus"), references={"skus": ORDERS})


def test_embedded_data_may_join_a_table(database):
    checks = suite("SELECT id FROM data JOIN Skus USING (sku)", key="id")
    for data in (ORDERS, database.load(ORDERS)):
        references = {"Skus": database.load(pl.DataFrame({"sku": ["c"]}))}
        assert database.errors(data, checks, references=references) == {3: ["q"]}


def test_an_error_on_a_value_names_the_check_and_not_the_value(database):
    data = database.load(pl.DataFrame({"ssn": ["123-45"]}))
    result = database.validate(data, suite("SELECT 1 FROM data WHERE CAST(ssn AS int) = 1"))
    with pytest.raises(DataAccessError, match='check "q": the query failed') as raised:
        result.summary()
    assert "123-45" not in str(raised.value)


def test_a_query_cannot_write(database):
    database.execute(f"CREATE SEQUENCE {(sequence := f'{database.schema}.numbers')}")
    with pytest.raises(SparkDQError, match=r'check "q": .*read-only'):
        database.validate(database.load(ORDERS), suite(f"SELECT 1 WHERE nextval('{sequence}') > 0")).summary()


def test_a_query_for_postgresql_never_runs_in_another_dialect(postgres):
    data, checks = open_table(postgres, query="SELECT 1 AS id"), suite("SELECT id FROM data WHERE id / 2 = 0", key="id")
    assert failed(sparkdq.validate(data, checks)) == [1]
    with pytest.raises(UnsupportedExpressionError, match="runs only in that server"):
        sparkdq.validate(data, checks, engine="polars")


def test_names_of_references_hide_no_table_that_a_dataset_reads(tmp_path):
    with duckdb.connect(path := str(tmp_path / "shop.duckdb")) as connection:
        connection.execute("CREATE TABLE orders AS FROM (VALUES (1), (2)) t(id); CREATE TABLE data AS SELECT 2 AS id")
    checks = suite("SELECT id FROM data JOIN orders USING (id)", key="id")
    for engine in (None, "polars"):
        references = {"orders": open_table(path, "data")}
        result = sparkdq.validate(open_table(path, "orders"), checks, references=references, engine=engine)
        assert failed(result) == [2]


def test_it_runs_on_a_relation(tmp_path):
    relation = duckdb.connect().sql("FROM range(3) t(id)")
    result = sparkdq.validate(relation, suite("SELECT id FROM data WHERE id = 1", key="id"))
    assert failed(result) == [1]
    result.write(passed=tmp_path / "passed.parquet")
    assert sorted(pl.read_parquet(tmp_path / "passed.parquet")["id"]) == [0, 2]
