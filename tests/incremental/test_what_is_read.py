import io
import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import polars as pl
import pytest

import sparkdq
from sparkdq.exceptions import SparkDQError
from sparkdq.incremental.state import State
from sparkdq.io.parquet_footer import Footer

POSITIVE = {"check": "numeric-min-check", "check-id": "positive", "columns": ["amount"], "min-value": 0}
KEY = {"check": "unique-check", "check-id": "key", "columns": ["id"]}
TOTAL = {"check": "metric-check", "check-id": "total", "metric": "sum(amount)", "min-value": 0}
BY_CITY = {"check": "row-count-min-check", "check-id": "by-city", "min-count": 1, "group-by": ["city"]}
MEDIAN = {"check": "metric-check", "check-id": "median", "metric": "median(amount)", "min-value": -9}


@pytest.fixture(autouse=True)
def five_days(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for day in range(5):
        add(day, [10 * day, 10 * day + 1])


def add(day, ids):
    rows = pl.DataFrame({"id": ids, "amount": [-1, 5], "city": "Oslo"})
    rows.write_parquet(f"orders/{day}.parquet", mkdir=True)


def run(*checks, sensitive=(), **options):
    suite = {"name": "orders", "checks": list(checks), "sensitive": list(sensitive)}
    return sparkdq.validate("orders", suite, history="history", incremental=True, **options)


def files_read(*checks, **options):
    return run(*checks, **options).report(0).source["files_read"]


def state_file():
    return next(Path("history/_state").iterdir())


def test_only_the_new_file_is_read(monkeypatch):
    assert [files_read(POSITIVE, KEY, TOTAL, BY_CITY) for _ in range(2)] == [5, 0]
    add(5, [50, 51])
    opened, read = [], Footer.read
    monkeypatch.setattr(Footer, "read", lambda path, name: opened.append(name) or read(path, name))
    assert files_read(POSITIVE, KEY, TOTAL, BY_CITY) == 1
    assert sorted(opened) == ["4.parquet", "5.parquet"]


def test_a_new_twin_fails_an_old_row_until_it_goes():
    files_read(KEY)
    add(5, [21, 22])
    report = run(KEY).report(0)
    assert (report.summary.failed_records, report.source["files_read"]) == (2, 2)
    Path("orders/5.parquet").unlink()
    assert run(KEY).summary().failed_records == 0


def test_explain_names_what_is_read_in_full():
    checks = dict(run(POSITIVE, MEDIAN).explain().checks)
    assert "is merged" in checks["positive"]
    assert 'every file: "percentile" has no exact mergeable form' in checks["median"]


def test_samples_come_from_the_new_file_without_counts():
    files_read(POSITIVE)
    add(5, [50, 51])
    report = run(POSITIVE).report()
    (check,) = report.checks
    assert (list(check.samples), list(check.top_values), report.source["files_read"]) == ([{"amount": -1}], [], 1)


def stored_values():
    archives = map(zipfile.ZipFile, Path("history/_state").iterdir())
    tables = [pl.read_parquet(io.BytesIO(each.read(name))) for each in archives for name in each.namelist()[1:]]
    return {value for table in tables for row in table.rows() for value in row}


def test_the_state_drops_a_column_that_becomes_sensitive():
    files_read(KEY, BY_CITY)
    assert {"Oslo", 41} <= stored_values()
    files_read(KEY, BY_CITY, sensitive=["id", "city"])
    assert not {"Oslo", 41} & stored_values()


@pytest.mark.parametrize("data", ["orders", "missing"])
def test_a_full_or_failed_run_erases_the_state_from_before_a_mark(data):
    files_read(BY_CITY)
    files_read(BY_CITY | {"tags": ["hourly"]}, tags=["hourly"])
    marked = {"name": "orders", "checks": [POSITIVE], "sensitive": ["city"]}
    for record in (False, True):
        with suppress(SparkDQError):
            sparkdq.validate(data, marked, history="history", record=record).report()
        assert ("Oslo" in stored_values()) is not record
    assert [files_read(POSITIVE, sensitive=["city"]) for _ in range(3)] == [5, 0, 0]


def test_a_delta_file_that_is_changed_in_place_is_read_again():
    shutil.rmtree("orders")
    pl.DataFrame({"amount": [1, 2]}).write_delta("orders")
    assert [files_read(POSITIVE), files_read(POSITIVE)] == [1, 0]
    pl.DataFrame({"amount": [1, -2]}).write_parquet(next(Path("orders").rglob("*.parquet")))
    assert run(POSITIVE).summary().failed_records == 1
    assert sparkdq.validate("orders", [POSITIVE]).summary().failed_records == 1


def test_a_column_cannot_pass_for_the_name_of_a_file(monkeypatch):
    monkeypatch.setattr("sparkdq.incremental.files._MOST_SCANS", 2)
    for file in Path("orders").iterdir():
        pl.read_parquet(file).with_columns(_dq_input_file=pl.lit("1.parquet")).write_parquet(file)
    files_read(POSITIVE)
    Path("orders/0.parquet").unlink()
    assert run(POSITIVE).summary().failed_records == 4


def test_damaged_or_unrecorded_state_only_costs_time():
    assert [files_read(POSITIVE, record=False), files_read(POSITIVE)] == [5, 5]
    state_file().write_bytes(state_file().read_bytes()[:-40])
    assert [files_read(POSITIVE), files_read(POSITIVE)] == [5, 0]


def test_runs_may_overlap():
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda _: run(POSITIVE, KEY).summary().failed_records, range(4))) == [5] * 4
    assert files_read(POSITIVE, KEY) == 0


def test_format_1_still_opens():
    state = State.decode((Path(__file__).parent / "stored" / "format-1.zip").read_bytes())
    assert state.tables["files"]["rows"].to_list() == [2] * 5


def test_a_project_checks_its_other_tables_in_full():
    Path("people.csv").write_text("id\n1\n")
    tables = "{orders: {path: orders, rows: {min: 1}}, people: {path: people.csv, rows: {min: 1}}}"
    Path("sparkdq.yml").write_text(f"history: history\ntables: {tables}")
    assert sparkdq.run(incremental=True)
    assert state_file().name.startswith("orders-")


def test_a_project_opens_one_old_footer(monkeypatch):
    Path("sparkdq.yml").write_text("history: history\ntables: {orders: {path: orders, rows: {min: 1}}}")
    assert sparkdq.run(incremental=True)
    add(5, [50, 51])
    opened, read = [], Footer.read
    monkeypatch.setattr(Footer, "read", lambda path, name: opened.append(name) or read(path, name))
    assert sparkdq.run(incremental=True)
    assert sorted(opened) == ["4.parquet", "5.parquet"]


def test_it_needs_a_history_and_files():
    with pytest.raises(SparkDQError, match="--history"):
        sparkdq.validate("orders", {"name": "orders", "checks": [KEY]}, incremental=True)
    shutil.rmtree("orders")
    Path("orders").mkdir()
    Path("orders/rows.csv").write_text("id\n1\n")
    with pytest.raises(SparkDQError, match="Check this data in full"):
        run(KEY)
