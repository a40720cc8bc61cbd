import datetime as dt
import random
from pathlib import Path

import polars as pl
import pytest
from typer.testing import CliRunner

import sparkdq
from sparkdq.cli.commands import app
from sparkdq.exceptions import DataAccessError, SparkDQError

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
        *("km-level", "km-range", "customer-id-known", "status-values", "day-shipped-order", "key")
    }
    assert "format: email" in str(suite)


def test_hostile_names_and_values_stay_text(tmp_path):
    names = ["a`) --", "x\n- check: y", "${v}", "a.b", "it's: #", "null", "007", "\x1b[2J\u202e", "ü[*]", " pad "]
    values = ["a'\"\\", "\n# x", "${v}", "null", "1e3", "\x85\u2028", "", " é "]
    numbers = {name: [(n * 37 % 101) + 0.5 + index for n in range(160)] for index, name in enumerate(names)}
    frame = pl.DataFrame(numbers | {"t\n": values * 20})
    suite = sparkdq.suggest(frame)
    suite.save(tmp_path / "suite.yml")
    assert str(suite).replace("\n", "").isprintable()
    assert str(suite).count("-level") == len(names)
    assert failing(sparkdq.validate(frame, tmp_path / "suite.yml")) == set()
    changed = frame.with_columns(pl.lit("b").alias("t\n"))
    assert failing(sparkdq.validate(changed, tmp_path / "suite.yml")) == {"t-values", "key"}


def test_checks_of_structure_find_a_name_in_backticks():
    frame = pl.DataFrame({"${v}": [None, 1]})
    suite = sparkdq.suggest(frame)
    assert "required-columns: ['`${v}`']" in str(suite)
    suite.add_checks_from_dicts(
        [{"check": "schema-check", "check-id": "schema", "expected-schema": {"`${v}`": "long"}}]
    )
    assert failing(sparkdq.validate(frame, suite)) == set()
    assert failing(sparkdq.validate(frame.rename({"${v}": "v"}), suite)) == {"present", "schema"}


def test_saving_to_a_bad_path_names_the_suite(tmp_path):
    with pytest.raises(DataAccessError, match=r"cannot write the suite: its name must end in \.yml"):
        sparkdq.suggest(pl.DataFrame({"a": [1]})).save(tmp_path / "suite.txt")


def test_the_command_prints_a_suite_that_passes(tmp_path):
    data = [str(FLIGHTS / "flights.csv"), *(f"--reference={n}={FLIGHTS / n}.csv" for n in ("airlines", "airports"))]
    text = CliRunner().invoke(app, ["suggest", *data]).stdout
    (tmp_path / "suite.yml").write_text(text)
    assert "carrier-known" in text
    assert "dest-known" in text
    assert CliRunner().invoke(app, ["check", str(tmp_path / "suite.yml"), *data]).exit_code == 0


@pytest.mark.parametrize("values", [[1], [None], [float("nan"), 1.0] * 40, [[1], None] * 40, [0] * 80, [""] * 80])
def test_odd_columns_get_a_suite_that_passes(values):
    frame = pl.DataFrame({"a": values})
    assert sparkdq.validate(frame, sparkdq.suggest(frame)).report().passed


def test_empty_and_very_wide_data_are_refused():
    with pytest.raises(SparkDQError, match="empty"):
        sparkdq.suggest(CUSTOMERS.clear())
    with pytest.raises(SparkDQError, match="limit is 1,000"):
        sparkdq.suggest(pl.DataFrame({f"c{n}": [1] for n in range(1001)}))
