import polars as pl
import pytest

import sparkdq
from sparkdq import exceptions
from sparkdq.engine import BatchDQEngine
from sparkdq.exceptions import SparkDQError
from tests.support.engines import check


def above(limit):
    return [check("column-greater-than", check_id="c", column="price", limit=limit)]


@pytest.fixture
def frame(engine):
    return engine.frame("id int, price int, cost int", [(1, 5, 3)])


def test_every_missing_column_is_named_with_its_near_matches(engine, frame):
    with pytest.raises(exceptions.MissingColumnError) as raised:
        engine.validate(frame, above("cots * tax + upper(zone)"))
    assert str(raised.value).startswith('check "c": missing column "cots". Did you mean "cost"?')
    assert raised.value.columns == ["cots", "tax", "zone"]


@pytest.mark.parametrize(
    "limit",
    ["cost +", "cost cost", "DROP TABLE t", "SELECT 1", "1) OR (1", "1; 2", "1, 2", "'open", "rand()", "1 + UUID ()",
     "max(cost)", "DATE '2024-13-01'", "true", "${x}", "(" * 100 + "1" + ")" * 100, "+".join(["cost"] * 300)],
)  # fmt: skip
def test_what_is_not_one_sound_expression_is_refused(engine, frame, limit):
    with pytest.raises(exceptions.InvalidSQLExpressionError, match='check "c"'):
        engine.validate(frame, sparkdq.CheckSet().add_checks_from_dicts(above(limit)))


@pytest.mark.parametrize(
    ("limit", "name"),
    [
        ("levenshtein('kitten', 'sitting') + cost", "levenshtein"),
        ("(SELECT 6) + 0 * year(current_date())", "subquery"),
    ],
)
def test_other_sql_runs_on_spark_and_is_refused_by_name_embedded(engine, frame, limit, name):
    if engine.name == "spark":
        assert engine.errors(frame, above(limit)) == {1: ["c"]}
    else:
        with pytest.raises(exceptions.UnsupportedExpressionError, match=name):
            engine.validate(frame, above(limit))


def test_spark_names_what_it_cannot_resolve(spark_engine):
    frame = spark_engine.frame("price int, cost int", [])
    with pytest.raises(exceptions.InvalidSQLExpressionError, match="no_such_function"):
        spark_engine.validate(frame, above("no_such_function(cost)"))
    with pytest.raises(exceptions.MissingColumnError, match='Did you mean "cost"'):
        spark_engine.validate(frame, above("(SELECT 1) + cots"))


def test_a_long_chain_of_operations_runs(engine, frame):
    assert engine.errors(frame, above(" - ".join(["cost % 7"] * 120))) == {}


def test_a_missing_reference_or_its_column_is_named(engine, frame):
    suite = [check("foreign-key", check_id="k", column="id", reference_dataset="orders", reference_column="key")]
    with pytest.raises(exceptions.MissingReferenceDatasetError, match='Did you mean "order"'):
        engine.validate(frame, suite, references={"order": frame})
    with pytest.raises(exceptions.MissingColumnError, match='in the reference "orders": missing column "key"'):
        engine.validate(frame, suite, references={"orders": frame})


def test_another_zone_than_the_sessions_is_an_error(spark_engine):
    with pytest.raises(exceptions.RuntimeCheckConfigurationError, match="session"):
        spark_engine.validate(spark_engine.frame("a int", []), [], time_zone="Asia/Tokyo")


def test_an_unknown_zone_gets_a_suggestion():
    with pytest.raises(exceptions.InvalidCheckConfigurationError, match="Europe/Berlin"):
        sparkdq.validate(pl.DataFrame({"a": [1]}), [], time_zone="Europe/Berln")


def test_an_engine_needs_checks_with_unique_ids():
    frame = pl.DataFrame({"price": [1]})
    with pytest.raises(exceptions.MissingCheckSetError):
        BatchDQEngine().run_batch(frame)
    with pytest.raises(exceptions.InvalidCheckConfigurationError, match='the id "c"'):
        BatchDQEngine(sparkdq.CheckSet().add_checks_from_dicts(above("1") * 2)).run_batch(frame)


def test_a_damaged_parquet_page_is_a_clear_error(tmp_path):
    path = tmp_path / "rows.parquet"
    pl.DataFrame({"price": range(10_000)}).write_parquet(path)
    path.write_bytes(b"PAR1" + b"\xff" * 500 + path.read_bytes()[504:])
    with pytest.raises(exceptions.DataAccessError, match=r"rows\.parquet"):
        sparkdq.validate(path, above("price + 1")).summary()


@pytest.mark.parametrize("url", ["postgresql://ann:hunter2@db/shop", "postgresql://db/shop?password=hunter2"])
def test_a_url_in_the_wrong_place_keeps_its_password(url):
    for suite in (url, {"checks": [], url: 1}):
        with pytest.raises(SparkDQError) as raised:
            sparkdq.validate(pl.DataFrame({"a": [1]}), suite)
        assert "db/shop" in str(raised.value)
        assert "hunter2" not in str(raised.value)
