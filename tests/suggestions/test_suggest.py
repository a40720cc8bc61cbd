import datetime as dt
import random
import sqlite3
from contextlib import closing
from pathlib import Path

import polars as pl
import pytest
import yaml
from adbc_driver_postgresql import dbapi
from typer.testing import CliRunner

import sparkdq
from sparkdq.cli.commands import app
from sparkdq.exceptions import DataAccessError, SparkDQError
from tests.support.servers import PASSWORD

pytestmark = pytest.mark.costly

FLIGHTS = Path(__file__).parents[2] / "examples" / "flights"
CUSTOMERS = pl.DataFrame({"id": range(1, 51)})


def orders(numbers):
    def order(n):
        pick, day = random.Random(n), dt.date(2024, 1, 1) + dt.timedelta(n // 4)
        return {
            "order_id": n // 2 + 1,
            "line": n % 2 + 1,
            "day": day,
            "shipped": day + dt.timedelta(pick.randrange(5)),
            "year": day.year,
            "month": day.month,
            "label": f"{day:%b}",
            "total": 10.0 * n,
            "status": pick.choice(["open", "paid", "NO"]),
            "km": pick.uniform(50, 150),
            "customer_id": pick.randint(1, 50),
            "email": f"user{n // 3}@example.org" if pick.random() > 0.05 else None,
        }

    return pl.DataFrame(map(order, numbers))


def failing(result):
    return {check.check_id for check in result.report(samples=0).blocking}


def test_a_suite_holds_on_later_rows_and_catches_damage(engine):
    references = {"customers": engine.load(CUSTOMERS)}
    suite = sparkdq.suggest(engine.load(orders(range(400))), references=references)
    later = orders(range(2000, 2800))
    harmed = pl.concat([later, later.head(1)]).with_columns(
        pl.col("km") * 1.609, pl.col("customer_id") + 1, pl.col("status").str.head(3), shipped=dt.date(2024, 1, 1)
    )
    assert failing(sparkdq.validate(later, suite, references={"customers": CUSTOMERS})) == set()
    assert failing(sparkdq.validate(harmed, suite, references={"customers": CUSTOMERS})) == {
        *("avg(km).metric", "km.max", "customer_id.references", "status.in", "day <= shipped", "order_id,line.unique")
    }
    assert "format: email" in str(suite)


def test_hostile_names_and_values_stay_text(tmp_path):
    names = ["a`) --", "x\n- check: y", "${v}", "a.b", "it's: #", "null", "007", "\x1b[2J\u202e", "ü[*]", " pad "]
    names += ["a*", "end", "x" * 1100]
    values = ["a'\"\\", "\n# x", "${v}", "null", "1e3", "\x85\u2028", "", " é "]
    numbers = {name: [(n * 37 % 101) + 0.5 + index for n in range(160)] for index, name in enumerate(names)}
    frame = pl.DataFrame(numbers | {"t\n": values * 20})
    suite = sparkdq.suggest(frame)
    suite.save(tmp_path / "suite.yml")
    assert str(suite).replace("\n", "").isprintable()
    assert str(suite).count("metric-check") == len(names)
    assert failing(sparkdq.validate(frame, tmp_path / "suite.yml")) == set()
    changed = frame.with_columns(pl.lit("b").alias("t\n"))
    assert failing(sparkdq.validate(changed, tmp_path / "suite.yml")) == {"t\n.in", "unique-rows"}


def test_checks_of_structure_find_a_name_in_backticks():
    frame = pl.DataFrame({"${v}": [None, 1]})
    suite = sparkdq.suggest(frame)
    suite.add_checks_from_dicts(
        [{"check": "schema-check", "check-id": "schema", "expected-schema": {"`${v}`": "long"}}]
    )
    assert failing(sparkdq.validate(frame, suite)) == set()
    assert failing(sparkdq.validate(frame.rename({"${v}": "v"}), suite)) == {"columns", "schema"}


def test_saving_to_a_bad_path_names_the_suite(tmp_path):
    with pytest.raises(DataAccessError, match=r"cannot write the suite: its name must end in \.yml"):
        sparkdq.suggest(pl.DataFrame({"a": [1]})).save(tmp_path / "suite.txt")


def test_the_command_prints_a_suite_that_passes(tmp_path):
    data = [str(FLIGHTS / "flights.csv"), *(f"--reference={n}={FLIGHTS / n}.csv" for n in ("airlines", "airports"))]
    text = CliRunner().invoke(app, ["suggest", *data]).stdout
    (tmp_path / "suite.yml").write_text(text)
    assert "references: airlines.carrier" in text
    assert "references: airports.faa" in text
    assert CliRunner().invoke(app, ["check", str(tmp_path / "suite.yml"), *data]).exit_code == 0


@pytest.mark.parametrize("values", [[1], [None], [float("nan"), 1.0] * 40, [[1], None] * 40, [0] * 80, [""] * 80])
def test_odd_columns_get_a_suite_that_passes(values):
    frame = pl.DataFrame({"a": values})
    assert sparkdq.validate(frame, sparkdq.suggest(frame)).report().passed


def rules(suite):
    return yaml.safe_load(str(suite))


def ids(suite):
    return {check.check_id for check in suite}


def test_ids_and_free_text_get_no_bounds_and_a_name_is_no_key():
    names = [f"{a}{b}{'x' * (ord(b) % 4)}" for a in "ABCDEFGH" for b in "abcdefgh"]
    suite = sparkdq.suggest(pl.DataFrame({"id": range(64), "last_name": names, "note": [f"a {n}" for n in names]}))
    assert rules(suite)["columns"] == {"id": ["required", "unique"], "last_name": "not-blank", "note": "not-blank"}
    assert rules(suite)["rows"] == {"min": 32, "severity": "warning"}


def test_a_column_named_rows_keeps_its_own_id():
    suite = sparkdq.suggest(pl.DataFrame({"rows": [1.5, 2.5, 7.0] * 20}))
    assert {"rows.min", "row-count-min"} <= ids(suite)


@pytest.mark.parametrize(("days_old", "limit"), [(0, "1 day"), (3, "7 days"), (400, None)])
@pytest.mark.parametrize("stored", [pl.Datetime, pl.String])
def test_only_recent_data_must_stay_fresh(days_old, limit, stored):
    newest = dt.datetime.now(dt.UTC).replace(tzinfo=None) - dt.timedelta(days_old)
    times = pl.Series([newest - dt.timedelta(hours=n) for n in range(50)]).cast(stored)
    frame = pl.DataFrame({"due_at": times, "loaded_at": times})
    suite = sparkdq.suggest(frame)
    assert {each for each in ids(suite) if "fresh" in each} == ({"loaded_at.fresh"} if limit else set())
    assert not limit or f"fresh: '{limit}'" in str(suite)


def test_no_value_of_a_personal_column_is_quoted():
    people = {
        "FirstName": ["Zelda", "Quirin"] * 40,
        "contact": ["zq@example.org", "qz@example.org"] * 40,
        "salary": [71_717.0, 73_737.0] * 40,
        "birth_date": [dt.date(1961, 2, 3), dt.date(1967, 4, 5)] * 40,
        "address": [{"town": "Zwickau"}, {"town": "Quedlinburg"}] * 40,
        "kin": [[{"phone": "555"}]] * 80,
    }
    suite = sparkdq.suggest(pl.DataFrame(people | {"address_id": [1, 2] * 40}))
    assert suite.settings.sensitive == [*list(people)[:-1], "kin[*].phone"]
    assert not [each for each in ("Zelda", "example", "71", "73", "196", "Zwickau") if each in str(suite)]
    assert sparkdq.validate(pl.DataFrame(people | {"address_id": [1, 2] * 40}), suite).report().passed


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("pwd", ["hunter2", "abc"]),
        ("accessKey", ["hunter2", "abc"]),
        ("note", ["mail zq@example.org today", "Bob <qz@example.org>"]),
        ("note", ["paid by 4111 1111 1111 1111.", "unpaid"]),
        ("card", [4111111111111111, 5500000000000004]),
        ("paid_with", [4111111111111111, 5500000000000004]),
        ("paid_with", [4111111111111111.0, 5500000000000004.0]),
    ],
)
def test_secrets_are_sensitive_and_get_no_set_range_or_level(name, values):
    suite = sparkdq.suggest(pl.DataFrame({name: values * 40}))
    assert suite.settings.sensitive == [name]
    assert {each.rpartition(".")[2] for each in ids(suite)}.isdisjoint({"in", "max", "metric"})


def test_a_rare_address_among_labels_is_not_quoted():
    notes = [f"{letter} label" for letter in "abcdefghijklmnopqrstuvwz"] * 20 + ["mail zq@example.org"] * 6
    assert "example" not in str(sparkdq.suggest(pl.DataFrame({"note": notes})))


def test_long_numbers_that_are_no_cards_are_not_sensitive():
    numbers = {"ratio": [0.4111111111111111], "micros": [1700000000000000], "ean": [4006381333931]}
    assert not sparkdq.suggest(pl.DataFrame(numbers)).settings.sensitive


def test_classes_get_a_set_and_counts_get_whole_bounds():
    frame = pl.DataFrame({"class": [1, 2, 3, 3] * 50, "children": [0] * 150 + [1] * 46 + [2] * 4})
    suite = sparkdq.suggest(frame)
    assert rules(suite)["columns"] == {
        "class": ["required", {"in": [1, 2, 3]}],
        "children": ["required", {"min": 0, "max": 4}],
    }
    assert "avg(class)" not in str(suite)


def test_a_text_code_gets_no_type_but_numbers_with_placeholders_do(tmp_path):
    lines = [f"{n},{n}" if n % 4 else f"PC {n},unknown" for n in range(200)]
    (tmp_path / "data.csv").write_text("\n".join(["ticket,weight", *lines]))
    assert {each for each in ids(sparkdq.suggest(tmp_path / "data.csv")) if "type" in each} == {"weight.type"}


def test_filled_stays_near_the_share_that_was_seen():
    suite = sparkdq.suggest(pl.DataFrame({"age": [20.5, 31.0, 45.0, 60.0, None] * 180}))
    assert rules(suite)["columns"]["age"]["filled"] == "68%"


def test_nested_fields_get_rules(engine):
    def rows(mode, price):
        ship = [{"mode": "air"}, {"mode": mode}, None] * 40
        return engine.load(pl.DataFrame({"ship": ship, "items": [[{"price": 2.5}, {"price": price}]] * 120}))

    suite = sparkdq.suggest(rows("sea", 1.0))
    assert failing(sparkdq.validate(rows("sea", 3.0), suite)) == set()
    assert failing(sparkdq.validate(rows("SEA", -1.0), suite)) == {"ship.mode.in", "items[*].price.min"}
    assert failing(sparkdq.validate(rows(None, None), suite)) == {"ship.mode.required", "items[*].price.required"}


SHOP = [
    "CREATE TABLE buyers (nr int PRIMARY KEY, a int, b int, UNIQUE (a, b))",
    """CREATE TABLE sales (sale int, line int, label text NOT NULL UNIQUE, note text, who int REFERENCES buyers,
    a int, b int, PRIMARY KEY (sale, line), FOREIGN KEY (a, b) REFERENCES buyers (a, b))""",
    "CREATE UNIQUE INDEX of_some ON sales (note) WHERE line = 1",
    "CREATE UNIQUE INDEX of_expression ON sales (who, lower(label))",
    "INSERT INTO buyers VALUES (7, 1, 2)",
    "INSERT INTO sales VALUES (1, 1, 'x', 'n', 7, 1, 2)",
]
DECLARED = {"sale.required", "line.required", "label.not-blank", "label.unique", "sale,line.unique"}
FOREIGN = {"who.references", "a,b.reference"}
OF_THE_TABLE = {"columns"}


def test_sqlite_constraints_become_rules(tmp_path):
    def run(*statements):
        with closing(sqlite3.connect(tmp_path / "shop.db")) as connection:
            connection.executescript(";".join(statements))

    run(*SHOP)
    text = CliRunner().invoke(app, ["suggest", str(tmp_path / "shop.db"), "--table", "sales"]).stdout
    (tmp_path / "suite.yml").write_text(text)
    assert ids(sparkdq.CheckSet.from_file(tmp_path / "suite.yml")) == DECLARED | FOREIGN | OF_THE_TABLE
    assert failing(sparkdq.validate(tmp_path / "shop.db", tmp_path / "suite.yml")) == set()
    run("INSERT INTO sales VALUES (2, 1, 'y', NULL, 8, 2, 1)")
    assert failing(sparkdq.validate(tmp_path / "shop.db", tmp_path / "suite.yml")) == FOREIGN


def test_postgresql_constraints_become_rules_and_no_password_is_written(postgres, monkeypatch):
    with dbapi.connect(postgres, autocommit=True) as connection, connection.cursor() as cursor:
        for statement in ["CREATE SCHEMA shop", "SET search_path = shop", *SHOP]:
            cursor.execute(statement)
    suite = sparkdq.suggest(postgres, read={"table": "shop.sales"})
    assert ids(suite) == DECLARED | OF_THE_TABLE
    assert "postgresql:" not in str(suite)
    assert "refer to shop.buyers" in str(suite)
    monkeypatch.setenv("PGPASSWORD", PASSWORD)
    url = f"postgresql://tester@{postgres.rpartition('@')[2]}"
    suite = sparkdq.suggest(url, read={"table": "shop.sales"})
    assert ids(suite) == DECLARED | FOREIGN | OF_THE_TABLE
    assert failing(sparkdq.validate(url, suite)) == set()


def test_empty_and_very_wide_data_are_refused():
    with pytest.raises(SparkDQError, match="empty"):
        sparkdq.suggest(CUSTOMERS.clear())
    with pytest.raises(SparkDQError, match="limit is 1,000"):
        sparkdq.suggest(pl.DataFrame({f"c{n}": [1] for n in range(1001)}))
