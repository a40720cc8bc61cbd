"""What runs in the database, and what comes back from it."""

import datetime as dt
import itertools
import json
import uuid
from decimal import Decimal

import polars as pl
import pytest

import sparkdq
from sparkdq.cli import main
from sparkdq.io import open_table
from tests.support.traffic import traffic

ROWS = 30_000
POSITIVE = {"check": "numeric-min-check", "check-id": "positive", "columns": ["n"], "min-value": 0, "inclusive": True}
KNOWN = {"check": "reference-check", "check-id": "known", "columns": ["id"], "reference-dataset": "other"}
INEXACT = {"check": "sql-check", "check-id": "shape", "condition": "name RLIKE '(?m)^É'", "where": "id < 50"}


def people(rows=ROWS):
    id = pl.int_range(rows)
    name = pl.when(id % 10 == 3).then(pl.lit("éa")).otherwise(pl.lit("Éa"))
    return pl.select(id=id, n=pl.when(id % 1000 == 3).then(-1).otherwise(id), name=name, other=pl.lit("unread"))


def table(database, ddl, *statements):
    """A table of this definition. `{}` in the statements is its name."""
    name = f"{database.schema}.t_{uuid.uuid4().hex[:8]}"
    for statement in (f"CREATE TABLE {{}} ({ddl})", *statements):
        database.execute(statement.replace("{}", name))
    return name


def figures(result):
    report = result.report(samples=3)
    checks = [(each.check_id, each.failed_rows, each.top_values, each.samples) for each in report.checks]
    return report.summary.failed_records, checks, report.overlaps


def sizes(seen):
    return [(rows, len(columns)) for rows, columns in seen.downloads]


def without_causes(*checks):
    return {"checks": list(checks), "causes": False}


def test_only_counts_and_samples_come_back(database):
    data, other = database.load(people()), database.load(people(ROWS - 7))
    with traffic() as seen:
        result = sparkdq.validate(data, without_causes(POSITIVE, KNOWN), references={"other": other})
        found = figures(result)
    assert found == figures(sparkdq.validate(people(), [POSITIVE, KNOWN], references={"other": people(ROWS - 7)}))
    assert (result.report().engine, found[0]) == (database.name, 37)
    assert seen.downloads == []
    with traffic() as seen:
        assert result.fail_df().collect().height == 37
    assert [rows for rows, _ in seen.downloads] == [37]


def test_a_check_with_no_exact_sql_gets_only_its_columns_and_rows(database):
    with traffic() as seen:
        result = sparkdq.validate(database.load(people()), without_causes(POSITIVE, INEXACT))
        assert figures(result) == figures(sparkdq.validate(people(), [POSITIVE, INEXACT]))
    assert max(rows for rows, _ in seen.downloads) < 100
    assert not any("other" in columns for _, columns in seen.downloads)
    notes = {id: "runs embedded" in text and "the flag m" in text for id, text in result.explain().checks}
    assert notes == {"positive": False, "shape": True}
    assert result.pass_df().collect().height + result.fail_df().collect().height == ROWS
    assert result.fail_df().collect().height == 34


@pytest.mark.parametrize("other", [KNOWN, INEXACT, INEXACT | {"where": "id >= 0"}], ids=["exact", "few", "all"])
def test_causes_fetch_one_draw_and_nothing_else(database, other):
    data, references = database.load(people()), {"other": database.load(people(ROWS - 7))}
    with traffic() as before:
        sparkdq.validate(data, without_causes(POSITIVE, other), references=references).report()
    with traffic() as seen:
        report = sparkdq.validate(data, [POSITIVE, other], references=references).report()
    *usual, (drawn, _) = sizes(seen)
    assert usual == sizes(before)
    assert 1_500 < drawn < 2_500
    assert [cause.where for cause in report.checks[0].causes] == ["name = 'éa'"]


def test_a_draw_that_the_database_refuses_copies_no_table(database, caplog):
    if database.name != "postgresql":
        pytest.skip("Only PostgreSQL raises when a double overflows.")
    overflows = {"check": "sql-check", "check-id": "small", "condition": "x * x < 1"}
    data = database.load(people().with_columns(x=pl.when(pl.col("n") < 0).then(1e200).otherwise(0.5)))
    with traffic() as before:
        sparkdq.validate(data, without_causes(overflows)).report()
    with traffic() as seen:
        (check,) = sparkdq.validate(data, [overflows]).report().checks
    assert (check.failed_rows, list(check.causes), sizes(seen)) == (30, [], sizes(before))
    assert check.samples
    assert "No causes are named" in caplog.text


def test_the_embedded_engine_copies_the_table(database):
    with traffic() as seen:
        report = sparkdq.validate(database.load(people()), [POSITIVE], engine="polars").report()
    assert (report.engine, report.summary.failed_records, seen.downloads[-1][0]) == ("polars", 30, ROWS)


@pytest.mark.parametrize("type", ["integer", "text", "uuid"])
def test_a_few_keys_go_to_a_large_table(database, type):
    key = {"integer": "n", "text": "n::text", "uuid": "md5(n::text)::uuid"}[type]
    name = table(
        database,
        f"id {type} PRIMARY KEY",
        f"INSERT INTO {{}} SELECT {key} FROM generate_series(1, {ROWS}) t(n)",
        "ANALYZE {}",
    )
    other = open_table(database.address, name)
    known = other.copy().frame.head(5).collect()["id"].to_list()
    odd = [2**40, -1] if type == "integer" else ['it\'s \\ "{a,b}"', f" {known[0].upper()}", "NULL", ""]
    with traffic() as seen:
        result = sparkdq.validate(pl.DataFrame({"id": [*known, None, *odd]}), [KNOWN], references={"other": other})
        assert result.fail_df()["id"].to_list() == odd
        assert result.summary().failed_records == len(odd)
    assert {rows for rows, _ in seen.downloads} == {5}


def test_a_small_reference_goes_to_the_table(database):
    days = pl.select(id=pl.int_range(ROWS), day=pl.date(2024, 1, 1) + pl.duration(days=pl.int_range(ROWS) % 3))
    check = KNOWN | {"columns": ["day"]}
    with traffic() as seen:
        references = {"other": pl.DataFrame({"day": [dt.date(2024, 1, 1), None, dt.date(2024, 1, 3)]})}
        assert (
            sparkdq.validate(database.load(days), [check], references=references).summary().failed_records == ROWS / 3
        )
    assert seen.downloads == []


def test_a_large_reference_stays_and_the_keys_come_to_it(database):
    with traffic() as seen:
        result = sparkdq.validate(database.load(people(100)), [POSITIVE, KNOWN], references={"other": people()[10:]})
        assert result.summary().failed_records == 10
    assert {rows for rows, _ in seen.downloads} == {100}
    assert not any({"n", "name", "other"} & set(columns) for _, columns in seen.downloads)


def test_enforced_constraints_clear_their_checks(database):
    fill = f"INSERT INTO {{}} SELECT n, nullif(n, 5) FROM generate_series(1, {ROWS}) t(n)"
    parent = table(database, "id bigint PRIMARY KEY, n integer", fill, "ANALYZE {}")
    child = table(database, f"n integer PRIMARY KEY, id bigint REFERENCES {parent}", fill, "ANALYZE {}")
    checks = [
        {"check": "null-check", "check-id": "filled", "columns": ["n"]},
        {"check": "unique-check", "check-id": "key", "columns": ["n"]},
        KNOWN | {"nulls": "fail"},
    ]
    references = {"other": open_table(database.address, parent)}
    with traffic() as seen:
        report = sparkdq.validate(open_table(database.address, child), checks[:2], references=references).report()
    assert report.passed
    assert not any("FILTER (WHERE (" in sql or ("GROUP BY" in sql and "WHERE false" not in sql) for sql in seen.reads)
    report = sparkdq.validate(open_table(database.address, child), checks, references=references).report()
    assert [each.failed_rows for each in report.checks] == [0, 0, 1]
    if database.name == "postgresql":
        with traffic() as seen:
            assert sparkdq.validate(open_table(database.address, child), [KNOWN], references=references).passed
        assert not any(parent.partition(".")[2] in sql for sql in seen.reads)
    database.execute(f"DROP TABLE {child}")


@pytest.mark.parametrize(
    "statements",
    [
        ["ALTER TABLE {} ADD FOREIGN KEY (id) REFERENCES parent NOT VALID"],
        [
            "DELETE FROM {}",
            "ALTER TABLE {} ADD FOREIGN KEY (id) REFERENCES parent",
            "ALTER TABLE {} DISABLE TRIGGER ALL",
            "INSERT INTO {} VALUES (0), (0)",
        ],
        [
            "DELETE FROM {}",
            "ALTER TABLE {} ADD FOREIGN KEY (id) REFERENCES parent, ADD UNIQUE (id)",
            "CREATE TABLE {}_heir () INHERITS ({})",
            "INSERT INTO {}_heir VALUES (0), (0)",
        ],
        ["CREATE UNIQUE INDEX ON {} (id) WHERE id > 0"],
    ],
)
def test_a_constraint_that_is_not_enforced_clears_nothing(database_engines, statements):
    database = database_engines("postgresql")
    parent = table(
        database, "id integer PRIMARY KEY", f"INSERT INTO {{}} SELECT generate_series(1, {ROWS})", "ANALYZE {}"
    )
    name = table(
        database,
        "id integer",
        "INSERT INTO {} VALUES (0), (0)",
        *(each.replace("parent", parent) for each in statements),
    )
    checks = [{"check": "unique-check", "check-id": "key", "columns": ["id"]}, KNOWN]
    result = sparkdq.validate(
        open_table(database.address, name), checks, references={"other": open_table(database.address, parent)}
    )
    assert [each.failed_rows for each in result.report().checks] == [2, 2]


def test_lint_and_explain_read_no_rows(database, tmp_path, capsys):
    if database.name == "duckdb":
        address, query = str(tmp_path / "a.duckdb"), "SELECT error('a row was read')::int AS n, 'a' AS name, 1 AS id"
        pytest.importorskip("duckdb").connect(address).close()
    else:
        address, query = database.address, "SELECT 1.0 / (id - 1) AS n, 'a' AS name, id FROM generate_series(1, 2) id"
    (suite := tmp_path / "checks.json").write_text(json.dumps([POSITIVE, INEXACT]))
    for arguments, status in [(["lint"], 0), (["explain"], 0), (["explain", "--engine", "polars"], 0), (["check"], 2)]:
        with pytest.raises(SystemExit) as raised:
            main([*arguments, str(suite), address, "--query", query])
        assert raised.value.code == status, capsys.readouterr()


@pytest.mark.parametrize(
    ("type", "value", "shown"),
    [
        ("numeric(9,2)", "NaN", "NaN"),
        ("numeric", "1e-30", Decimal("1e-30")),
        ("date", "-infinity", dt.date.min),
        ("integer[]", "{{1},{2}}", [1, 2]),
        ("integer[]", "[0:1]={1,2}", [1, 2]),
    ],
)
@pytest.mark.parametrize("first", ["report", "rows", "reference"])
def test_a_value_that_its_type_hides_gives_the_verdict_of_a_copy(database_engines, type, value, shown, first):
    database = database_engines("postgresql")
    name = table(database, f"id integer, v {type}", f"INSERT INTO {{}} VALUES (1, '{value}'), (2, NULL)")
    rule = {"numeric": "v = 0 OR v > 1 AND NOT isnan(v)", "date": "year(v) <> 1", "integer": "v[0] + size(v) <> 3"}
    rule = next(text for start, text in rule.items() if type.startswith(start))
    data, references = open_table(database.address, name), {}
    checks = [{"check": "sql-check", "check-id": "c", "condition": rule, "where": "id = 1"}]
    if first == "reference":
        data, references = pl.DataFrame({"id": [1, 2]}), {"other": data}
        condition = rule.replace("v", "other.v")
        checks = [KNOWN | {"check": "lookup-check", "condition": condition, "where": "id = 1"}]
    result = sparkdq.validate(data, checks, references=references)
    if first == "rows":
        assert result.fail_df().select("v").collect().rows() == [(shown,)]
    assert result.summary().failed_records == 1


def test_a_query_that_may_vary_is_read_once(database):
    name = database.create(people())
    for query in (f"SELECT * FROM {name} WHERE random() < 0.5", f"SELECT * FROM {name} LIMIT 5000"):
        result = sparkdq.validate(open_table(database.address, query=query), [POSITIVE])
        assert "may give other rows" in result.explain().passes[0]
        assert result.pass_df().collect().height == result.summary().passed_records
    steady = open_table(database.address, query=f"SELECT DISTINCT name, n % 7 AS n FROM {name} WHERE id > 3")
    assert sparkdq.validate(steady, [POSITIVE]).report().engine == database.name


def test_names_and_values_cannot_change_a_statement(database):
    names = ['a"; DROP TABLE x; --', "it's", "t", "{0} $1 ? \\", "n"]
    text = "'); DROP TABLE x; -- \\' $1 ? {}"
    frame = pl.DataFrame({name: [text, "b"] for name in names})
    checks = [
        {"check": "is-contained-in-check", "check-id": f"'{name}", "allowed-values": {name: [text]}} for name in names
    ]
    checks += [{"check": "row-count-min-check", "check-id": "n", "min-count": 2, "group-by": names}]
    with traffic() as seen:
        assert figures(sparkdq.validate(database.load(frame), checks)) == figures(sparkdq.validate(frame, checks))
    assert seen.downloads == []


def test_more_checks_than_a_statement_has_columns(database):
    checks = [POSITIVE | {"check-id": f"c{n}", "min-value": n} for n in range(1700)]
    report = sparkdq.validate(database.load(people(3)), checks).report(samples=0)
    assert [each.failed_rows for each in report.checks] == [0, 1, 2, *[3] * 1697]


@pytest.mark.parametrize("zone", ["Europe/Stockholm", "Europe/Amsterdam", "America/Vancouver"])
def test_a_zone_has_our_rules_whatever_the_databases_are(database, zone):
    frame = pl.DataFrame({"t": [dt.datetime(year, 1, 15, tzinfo=dt.UTC) for year in (1850, 1930, 2024, 2030)]})
    checks = [
        {"check": "sql-check", "check-id": f"{n}", "condition": f"hour(t) = {n} AND minute(t) = 0"}
        for n in (0, 1, 16, 17)
    ]
    found = sparkdq.validate(database.load(frame), checks, time_zone=zone)
    assert figures(found) == figures(sparkdq.validate(frame, checks, time_zone=zone))


def test_each_of_many_lookups_takes_one_statement(database):
    wide = pl.select(**{f"c{n}": pl.int_range(50) + n for n in range(40)})
    checks = [KNOWN | {"check-id": name, "columns": [name]} for name in wide.columns]
    with traffic() as seen:
        result = sparkdq.validate(wide.head(2) - 1, checks, references={"other": database.load(wide)})
        assert result.summary().failed_records == 1
    assert len(seen.reads) <= 2 * len(checks)


def test_no_row_passes_because_its_key_came_after_the_keys_were_sent(database, tmp_path):
    checks = [{"check": "unique-check", "check-id": "new", "columns": ["id"], "across": "other"}]
    references = {"other": database.load(people())}
    pl.DataFrame({"id": [-1]}).write_parquet(path := tmp_path / "new.parquet")
    passed = sparkdq.validate(path, checks, references=references).pass_df()
    pl.DataFrame({"id": [5]}).write_parquet(path)
    with pytest.raises(Exception, match="it changed"):
        passed.collect()

    ids = itertools.count()
    moving = pl.LazyFrame({"id": [0]}).map_batches(lambda _: pl.DataFrame({"id": [next(ids)]}))
    assert sparkdq.validate(moving, checks, references=references).pass_df().collect().height == 0
