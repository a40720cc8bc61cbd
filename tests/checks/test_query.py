"""`query-check`: a whole SELECT whose rows are the failures."""

import gc
import sys
import weakref

import polars as pl
import pytest

import sparkdq
from sparkdq.checks import QueryCheck
from sparkdq.exceptions import (
    DataAccessError,
    InvalidCheckConfigurationError,
    InvalidSQLExpressionError,
    MissingColumnError,
    MissingReferenceDatasetError,
    RuntimeCheckConfigurationError,
    UnsupportedExpressionError,
)
from sparkdq.linting import lint
from sparkdq.management import CheckSet
from sparkdq.sql.whole_queries import WholeQuery
from tests.support.databases import KINDS
from tests.support.engines import check, polars_frame, results

COLUMNS, ROWS = "id int, sku string, price int", [(0, "a", 5), (1, "a", 20), (2, "b", 1), (3, None, -1)]
ORDERS = polars_frame(COLUMNS, ROWS)
TOO_CHEAP = "SELECT id, sku FROM data JOIN products USING (sku) WHERE price < floor_price"


def query(text, **parameters):
    return check("query", query=text, **parameters)


def suite(text, **parameters):
    return [query(text, **parameters) | {"check-id": "q"}]


def outcomes(result):
    return {each.check_id: (each.status, each.failed_rows, each.metrics) for each in result.report().checks}


@pytest.fixture
def products(engine):
    return {"products": engine.frame("sku string, floor_price int", [("a", 10), ("a", 6), ("b", 1)])}


def test_without_a_key_it_counts_the_rows(engine, products):
    found = results(
        engine,
        engine.frame(COLUMNS, ROWS),
        products,
        joined=query(TOO_CHEAP),
        none=query("WITH dear AS (SELECT * FROM Data WHERE price > 99) SELECT * FROM dear; -- {none}"),
        count=query(TOO_CHEAP, tolerance=2),
        share=query(TOO_CHEAP, tolerance="50%"),
        less=query(TOO_CHEAP, tolerance="49.9%"),
        filtered=query("SELECT * FROM data", where="price > 1"),
    )
    assert {id: passed for id, (passed, _) in found.items() if passed} == {"none": True, "count": True, "share": True}
    assert [metrics for _, metrics in found.values()] == [{"failures": n} for n in (2, 0, 2, 2, 2, 2)]


def test_with_a_key_it_marks_each_row_of_that_key_once(engine, products):
    assert engine.failing(
        "sku string, price int",
        [row[1:] for row in ROWS],
        products,
        own=query(TOO_CHEAP, key="id"),
        shared=query(TOO_CHEAP, key="SKU"),
        null=query("SELECT sku, price FROM data WHERE price < 2", key=["sku", "price"]),
        retyped=query("SELECT CAST(id AS varchar(9)) AS id FROM data WHERE price = 20", key="id"),
        filtered=query("SELECT sku FROM data", key="sku", where="price = 5"),
    ) == {"own": [0], "shared": [0, 1], "null": [2, 3], "retyped": [1], "filtered": [0]}


def test_a_failure_that_marks_no_row_closes_the_gate(engine):
    rows = engine.frame("id int", [(1,), (None,)])
    result = engine.validate(
        rows, suite("SELECT '1' AS id UNION ALL SELECT '7' UNION ALL SELECT 'x'", key="id", tolerance=9)
    )
    assert outcomes(result) == {"q": ("tolerated", 1, {}), "q.unmatched": ("failed", 2, {"unmatched_failures": 2})}
    assert not result.passed
    assert engine.rows(result.pass_df()) == [{"id": None}]


def test_a_stray_fails_only_the_queries_that_read_its_column(engine, tmp_path):
    (data := tmp_path / "data.csv").write_text("id,price,size\n1,9,1\n2,10,x\n3,oops,1\n")
    (limits := tmp_path / "limits.csv").write_text("most,least\n100,1\n?,2\n")
    checks = {
        "read": {"types": {"price": "int", "size": "int"}},
        "references": {"limits": {"path": str(limits), "read": {"types": {"most": "int"}}}},
        "checks": [
            {"check-id": "marks", "query": "SELECT * FROM data WHERE price > 9", "key": "id"},
            {"check-id": "counts", "query": "SELECT * FROM data WHERE price > 99"},
            {"check-id": "others", "query": "SELECT * FROM data, limits WHERE id > least + 9"},
            {"check-id": "theirs", "query": "SELECT id FROM data, limits WHERE id > most", "key": "id"},
        ],
    }
    result = engine.open(data, checks)
    found = outcomes(result)
    assert found["marks"][:2] == ("failed", 2)
    assert found["counts"] == ("failed", 3, {"failures": 0, "unreadable_values": 1})
    assert found["others"] == ("passed", 0, {"failures": 0})
    assert found["theirs.unmatched"] == ("failed", 3, {"unmatched_failures": 0, "unreadable_reference_rows": 1})


@pytest.mark.parametrize(
    ("text", "reads_all"),
    [
        ("SELECT * FROM data WHERE a * b > (SELECT count(*) FROM data)", False),
        ("SELECT a FROM data EXCEPT SELECT a FROM other", False),
        ("SELECT * FROM data WHERE a = 'distinct' -- union", False),
        ("SELECT * FROM data EXCEPT SELECT * FROM other", True),
        ("FROM data EXCEPT FROM other", True),
        ("SELECT a FROM data NATURAL JOIN other", True),
        ("SELECT a FROM data WHERE hash(*) = 0", True),
        ("SELECT a FROM data AS d WHERE to_json(d) = ''", True),
    ],
)
def test_a_query_that_compares_whole_rows_reads_every_column(text, reads_all):
    assert WholeQuery(text, on_spark=False).reads_whole_rows("data") is reads_all


def test_mistakes_are_raised_at_binding_with_their_place(engine, products, tmp_path):
    rows = engine.frame(COLUMNS, ROWS)
    for entry, kind, words in [
        ("query: SELECT FROM WHERE 1 +", InvalidSQLExpressionError, "refuses the query"),
        ("query: SELECT pryce FROM data", MissingColumnError, 'Did you mean "price"'),
        ("query: SELECT * FROM product", MissingReferenceDatasetError, 'Did you mean "products"'),
        ("query: SELECT sku FROM data, key: id", InvalidSQLExpressionError, 'no column "id" for its key'),
        ("query: SELECT 1 AS n, key: n", MissingColumnError, 'missing column "n"'),
        ("query: SELECT * FROM data CROSS JOIN products, key: sku", InvalidSQLExpressionError, "2 columns named"),
        ("query: SELECT 1; SELECT 2", InvalidSQLExpressionError, "one statement"),
        ("query: SELECT 1) a CROSS JOIN (SELECT 2", InvalidSQLExpressionError, "brackets"),
        ("query: DROP TABLE data", InvalidSQLExpressionError, "must be a SELECT"),
        ("query: WITH a AS (SELECT 1) INSERT INTO data SELECT * FROM a", InvalidSQLExpressionError, "must not write"),
    ]:
        (path := tmp_path / "checks.yml").write_text(f"checks:\n  - {{check-id: q, {entry}}}\n")
        with pytest.raises(kind, match=f'checks.yml:2: check "q": .*{words}'):
            engine.validate(rows, path, references=products)


def test_the_embedded_engine_reads_and_writes_no_file(tmp_path):
    (path := tmp_path / "other.csv").write_text("a\n1\n")
    for text, words in [
        (f"SELECT * FROM '{path}'", "cannot read files"),
        (f"SELECT * FROM read_text('{path}')", "cannot read files"),
        (f"SELECT * FROM glob('{tmp_path}/*')", "cannot read files"),
        (f"COPY data TO '{tmp_path}/copy.csv'", "must be a SELECT"),
        (f"ATTACH '{tmp_path}/new.duckdb'", "must be a SELECT"),
        (f"INSTALL '{tmp_path}/none.duckdb_extension'", "must be a SELECT"),
    ]:
        with pytest.raises(InvalidSQLExpressionError, match=words):
            sparkdq.validate(ORDERS, suite(text))
    assert list(tmp_path.iterdir()) == [path]


def test_binding_reads_no_row_and_a_run_runs_the_query_once():
    reads = []
    rows = ORDERS.lazy().map_batches(lambda batch: reads.append(1) or batch, projection_pushdown=False)
    result = sparkdq.validate(rows, suite("SELECT id FROM data ORDER BY random() LIMIT 2", key="id"))
    failed = result.fail_df().select("id")
    assert not reads
    assert len({tuple(failed.collect()["id"]) for _ in range(8)}) == 1
    assert result.summary().failed_records == 2


def test_an_error_on_a_value_does_not_quote_it():
    result = sparkdq.validate(pl.DataFrame({"ssn": ["123-45"]}), suite("SELECT 1 FROM data WHERE CAST(ssn AS int) = 1"))
    with pytest.raises(DataAccessError, match=r'check "q": DuckDB stopped the query \(ConversionException\)') as raised:
        result.summary()
    assert "123-45" not in str(raised.value)
    assert raised.value.__context__ is None


def test_samples_show_the_columns_that_the_query_names_but_no_sensitive_one():
    checks = {"sensitive": ["sku"], "checks": suite("SELECT sku FROM data WHERE price = 20", key="sku")}
    assert sparkdq.validate(ORDERS, checks).report().checks[0].samples == [{"price": 5}, {"price": 20}]


def test_a_variable_is_a_value_in_each_engine(engine):
    hostile = "a\\' OR 1=1 --"
    rows = engine.frame("id int, name string", [(0, hostile), (1, "a"), (2, "b")])
    text = "SELECT id FROM data WHERE name = ${name} OR name || '!' = '${name}!' OR id IN (${ids})"
    checks = {"variables": {"name": "", "ids": [2, 9]}, "checks": suite(text, key="id")}
    assert engine.errors(rows, checks, variables={"name": hostile}).keys() == {0, 2}


def test_times_are_in_the_zone_of_the_run(engine):
    if engine.name in KINDS:
        pytest.skip("a database runs a query in its session's zone")
    rows = engine.frame("id int, seen timestamp", [(0, "2024-01-01T23:30:00Z"), (1, "2024-01-01T12:00:00Z")])
    with engine.in_zone("Europe/Berlin"):
        late = suite("SELECT seen FROM data WHERE CAST(seen AS date) = DATE '2024-01-02'", key="seen")
        assert engine.errors(rows, late) == {0: ["q"]}


def test_prepared_checks_query_each_batch_and_keep_none():
    prepared = sparkdq.prepare(suite("SELECT id FROM data WHERE price < 2", key="id"))
    assert [prepared.validate(ORDERS.head(n)).summary().failed_records for n in (4, 1, 3)] == [2, 0, 1]
    prepared.validate(batch := ORDERS.head(2)).summary()
    kept = weakref.ref(batch)
    del batch
    gc.collect()
    assert kept() is None


def test_rows_that_vary_are_written_by_one_run_of_the_query(engine, products, tmp_path):
    rows = engine.frame("id int, sku string", [(id, "a") for id in range(200)])
    if engine.name == "polars":
        rows, products = rows.lazy().filter(pl.col("id") >= 0), {"products": products["products"].lazy().head(9)}
    text = "SELECT id FROM data WHERE sku IN (SELECT sku FROM products) ORDER BY random() LIMIT 50"
    engine.validate(rows, suite(text, key="id"), references=products).write(
        tmp_path / "a.parquet", tmp_path / "b.parquet"
    )
    files = ([*path.glob("*.parquet")] or path for path in (tmp_path / "a.parquet", tmp_path / "b.parquet"))
    passed, failed = (pl.read_parquet(each)["id"].to_list() for each in files)
    assert len(failed) == 50
    assert sorted(passed + failed) == list(range(200))


def test_it_runs_on_pandas_and_by_itself():
    rows = ORDERS.to_pandas().assign(other=[object()] * 4)
    assert list(sparkdq.validate(rows, suite("SELECT * FROM data WHERE price < 2", key="id")).fail_df()["id"]) == [2, 3]
    assert QueryCheck(check_id="q", query="FROM data").evaluate(ORDERS).metrics == {"failures": 4}


@pytest.mark.parametrize("key", [[], ["value"]])
def test_a_stream_refuses_it(spark, key):
    with pytest.raises(RuntimeCheckConfigurationError, match='check "q": it needs all the rows'):
        sparkdq.validate(spark.readStream.format("rate").load(), suite("SELECT * FROM data", key=key))


def test_what_cannot_be_told_apart_is_refused():
    with pytest.raises(InvalidCheckConfigurationError, match="Put GROUP BY in the query"):
        CheckSet.of(suite("FROM data", group_by="sku"))
    with pytest.raises(RuntimeCheckConfigurationError, match="rename a reference"):
        sparkdq.validate(ORDERS, suite("FROM data"), references={"Data": ORDERS})
    with pytest.raises(RuntimeCheckConfigurationError, match="cannot tell apart"):
        sparkdq.validate(ORDERS.with_columns(ID=1), suite("SELECT ID FROM data"))
    with pytest.raises(RuntimeCheckConfigurationError, match=r'needs the id "q\.unmatched"'):
        sparkdq.validate(ORDERS, [*suite("FROM data", key="id"), query("FROM data") | {"check-id": "q.unmatched"}])


def test_lint_without_data_finds_what_no_engine_takes():
    assert lint(CheckSet.of(suite(r"SELECT 'it\'s;' FROM data"))) == lint(CheckSet.of(suite(r"SELECT '\', ';'"))) == []
    (mistake,) = lint(CheckSet.of(suite("DELETE FROM data")))
    assert str(mistake) == 'check "q": the query must be a SELECT, and must not write.'


def test_a_reference_that_only_a_skipped_query_names_stays_closed(tmp_path):
    checks = CheckSet.of([*suite(TOO_CHEAP), {"query": "SELECT 1 AS my_products FROM data WHERE false"}])
    references = {"products": tmp_path / "gone.csv"}
    assert sparkdq.validate(ORDERS, checks.select(skip=["q"]), references=references).passed
    with pytest.raises(DataAccessError, match='the reference "products"'):
        sparkdq.validate(ORDERS, checks.select(skip=["query"]), references=references)


def test_it_names_the_extra_that_it_needs(monkeypatch):
    monkeypatch.setitem(sys.modules, "duckdb", None)
    with pytest.raises(UnsupportedExpressionError, match=r"sparkdq\[duckdb\]"):
        sparkdq.validate(ORDERS, suite("FROM data"))
