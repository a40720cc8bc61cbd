import datetime as dt
import json
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from pathlib import Path

import duckdb
import polars as pl
import pytest

import sparkdq
from sparkdq.core import AggregateCheck, Assessment, sql
from sparkdq.engine.attempts import attempt
from sparkdq.exceptions import DataAccessError, MissingColumnError, SparkDQError
from sparkdq.history import History
from sparkdq.management import CheckSet
from sparkdq.reports import Report

ORDERS = pl.DataFrame({"id": [1, 2, 2], "amounts": [5, -1, 3], "land": ["DE", "FR", "XX"]})
IDS = {"columns": {"id": ["required"]}}
LANDS = {"columns": {"id": ["required"], "land": {"references": "lands.code"}}}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(suite, data=ORDERS, **options):
    checks = suite if isinstance(suite, CheckSet) else CheckSet.of({"name": "orders"} | suite)
    return attempt(checks, lambda: nullcontext({"data": data}), **options)


def statuses(report):
    return [check.status for check in report.checks]


def recorded():
    return [run.status for run in History("runs").suites()[0].runs]


def test_a_missing_file_is_recorded_at_the_time_of_the_run():
    run(IDS, history="runs", now="2024-06-01")
    report = run(IDS | {"time-zone": "Asia/Tokyo"}, "gone.csv", history="runs", now="2024-06-02T03:00")
    assert (report.status, report.verdict, bool(report)) == ("error", "The run could not be made.", False)
    assert "gone.csv: no such file" in report.error
    assert report.summary.timestamp.isoformat() == "2024-06-02T03:00:00+09:00"
    assert recorded() == ["passed", "error"]


def test_a_report_has_its_time_in_the_zone_of_the_run():
    report = run(IDS, now="2024-06-02T03:00", time_zone="Asia/Tokyo")
    assert report.to_dict()["timestamp"] == "2024-06-02T03:00:00+09:00"


@pytest.mark.parametrize("error", [ValueError("hunter2"), pl.exceptions.PanicException("hunter2")])
def test_an_unexpected_error_is_described_without_its_text(error):
    def opened():
        raise error

    report = attempt(CheckSet.of(IDS), opened)
    assert type(error).__name__ in report.error
    assert "hunter2" not in report.error


@pytest.mark.parametrize("is_wrapped", [False, True])
def test_an_interrupt_passes_through_and_is_not_recorded(is_wrapped):
    class Interrupted(AggregateCheck):
        def assess(self, table):
            try:
                raise KeyboardInterrupt
            finally:
                if is_wrapped:
                    raise RuntimeError

    with pytest.raises(KeyboardInterrupt):
        run(CheckSet.of({"name": "orders"} | IDS).add_check(Interrupted(check_id="i")), history="runs")
    assert not list(Path().rglob("*.parquet"))


def test_a_failed_write_is_an_error():
    Path("good.parquet").write_text("earlier")
    assert "good.parquet" in run(IDS, outputs={"passed": "good.parquet"}, history="runs").error
    assert recorded() == ["error"]


@pytest.mark.parametrize("data", [ORDERS, "gone.csv"])
def test_a_history_that_cannot_be_written_is_an_error(data):
    Path("runs").write_text("a file")
    report = run(IDS, data, history="runs/deeper")
    assert "the history" in report.error
    assert ("gone.csv" in report.error) == isinstance(data, str)


def test_errors_and_addresses_are_masked():
    ORDERS.write_csv("hunter2.csv")
    suite = LANDS | {"references": {"lands": "hunter2-gone.csv"}}
    for data in ("hunter2.csv", "hunter2.parquet"):
        text = json.dumps(run(suite, data, mask=lambda text: text.replace("hunter2", "${env:X}")).to_dict())
        assert "hunter2" not in text
        assert "${env:X}" in text


def test_only_the_checks_that_need_a_missing_column_are_left_out(engine):
    rows = engine.frame("id int, amounts int", [(1, 5), (2, -1), (2, 3)])
    suite = {"columns": {"amount": ["required", {"min": 0}], "id": ["required", "unique"]}}
    report = run(suite, rows, history="runs", outputs={"passed": "good.parquet", "failed": "bad.parquet"})
    assert statuses(report) == ["error", "error", "passed", "failed"]
    assert report.error == 'missing column "amount". Did you mean "amounts"?'
    assert report.verdict.startswith("The run was made in part: 2 of 4 checks could not be run")
    summary = report.summary
    assert (summary.total_records, summary.passed_records, summary.failed_records, summary.pass_rate) == (3, 0, 2, 0)
    assert [each.name for each in Path().iterdir()] == ["runs"]
    assert recorded() == ["error"]


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ({"columns": {"id": ["required"], "price_*": ["required"]}}, 'no column matches "price_*"'),
        ({"columns": {"id": ["required"], "land": {"references": "lands.iso"}}}, 'reference "lands": missing column'),
        ({"checks": [{"check": "sql-check", "check-id": "s", "condition": "size(id) > 1"}]}, "size"),
        ({"key": "order_id"}, 'the suite\'s "key": missing column "order_id"'),
    ],
)
def test_whatever_does_not_fit_leaves_the_rest_to_run(more, cause):
    report = run(IDS | more, references={"lands": pl.DataFrame({"code": ["DE"]})}, samples=2)
    assert cause in report.error
    assert statuses(report).count("passed") == 1


def test_many_causes_make_a_short_error():
    report = run({"columns": {f"c{n}": ["required", "unique"] for n in range(50)}})
    assert report.error.count("missing column") == 3
    assert report.error.endswith("And 47 more causes.")
    assert report.verdict == "The run could not be made."


@pytest.mark.parametrize("lands", ["gone.csv", "table:lands", DataAccessError("the server is down.")])
def test_a_reference_that_cannot_be_opened_stops_only_the_checks_that_name_it(lands):
    report = run(LANDS, references={"lands": lands})
    assert statuses(report) == ["passed", "error"]
    assert report.error.count('the reference "lands": ') == 1
    assert run(IDS, references={"lands": lands}).status == "open"


def test_a_custom_check_is_told_why_its_reference_is_missing():
    class Reads(AggregateCheck):
        def assess(self, table):
            table.reference("lands")
            return Assessment(sql("true"), {})

    report = run(CheckSet.of(IDS).add_check(Reads(check_id="r")), references={"lands": "gone.csv", "idle": "no.csv"})
    assert statuses(report) == ["passed", "error"]
    assert "gone.csv: no such file" in report.error


def test_threads_share_a_history_and_a_failed_reference():
    failure, history = DataAccessError("the server is down."), History("runs")

    def table(number):
        return run(LANDS | {"name": f"t{number}"}, references={"lands": failure}, history=history).error

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(table, range(8))) == {'the reference "lands": the server is down.'}
    assert str(failure) == "the server is down."
    assert len(History("runs").suites()) == 8


@pytest.mark.parametrize("references", [{}, {"people": pl.DataFrame({"salary": [1]})}])
def test_a_renamed_sensitive_column_is_shown_nowhere(references):
    folder = Path("salary_eur=987654")
    folder.mkdir()
    pl.DataFrame({"id": [1], "salary_eur": [987654]}).write_parquet(folder / "a.parquet")
    suite = {
        "sensitive": "salary",
        "columns": {"salary": ["required"], "salary*": {"max": 10}},
        "checks": [
            {"check": "anomaly-check", "check-id": "a", "metric": "max(salary_eur)"},
            {"check": "row-count-min-check", "check-id": "g", "min-count": 2, "group-by": "salary_eur"},
        ],
    }
    report = run(suite, folder / "a.parquet", samples=5, history="runs", references=references)
    assert sorted(statuses(report)) == ["error", "failed", "failed", "passed"]
    assert "987654" not in json.dumps(report.to_dict()) + str(pl.read_parquet("runs/**/*.parquet").rows())


def test_validate_records_an_error_and_raises_it():
    suite = {"name": "orders", "columns": {"amount": ["required"]}}
    with pytest.raises(MissingColumnError):
        sparkdq.validate(ORDERS, suite, history="runs", now="2024-06-01")
    unreadable = pl.LazyFrame({"amount": ["x"]}).cast(pl.Int64)
    with pytest.raises(pl.exceptions.InvalidOperationError):
        sparkdq.validate(unreadable, suite, history="runs", now="2024-06-02").summary()
    assert recorded() == ["error", "error"]


def test_a_history_can_be_read_and_left_as_it_is():
    suite = {"name": "orders", "checks": [{"check": "anomaly-check", "check-id": "a", "min-runs": 2}]}
    for day in (1, 2):
        assert sparkdq.validate(ORDERS, suite, history="runs", now=dt.datetime(2024, 6, day)).passed
    assert not sparkdq.validate(pl.concat([ORDERS] * 100), suite, history="runs", record=False).passed
    assert run(suite, "gone.csv", history="runs", record=False).error
    assert recorded() == ["passed", "passed"]


def test_a_check_that_needs_a_history_is_not_judged_without_one(engine):
    rows = engine.frame("id int", [(1,)])
    report = sparkdq.validate(rows, [{"check": "anomaly-check", "check-id": "a"}]).report()
    assert (report.status, report.checks[0].judged) == ("open", False)
    assert report.checks[0].metrics["note"] == "not judged: there is no history"


def test_evidence_says_when_a_part_of_a_key_is_withheld():
    rows = pl.DataFrame({"email": ["a@x", "a@x", "b@x", "b@x"], "shop": [3] * 4})
    suite = {"sensitive": "email", "checks": [{"check": "unique-check", "check-id": "u", "columns": ["email", "shop"]}]}
    report = sparkdq.validate(rows, suite).report()
    assert (report.checks[0].withheld, report.checks[0].distinct_values) == (["email"], None)
    for name in ("r.md", "r.xml", "r.json"):
        report.save(name)
        assert "withheld" in Path(name).read_text("utf-8")
    assert "withheld as sensitive: email" in str(report)


def test_a_failed_write_does_not_hide_what_the_checks_find(engine):
    Path("good.parquet").write_text("earlier")
    rows = engine.frame("id int", [(1,), (None,)])
    report = run(IDS, rows, outputs={"passed": "good.parquet", "failed": "bad.parquet"}, history="runs")
    assert (report.status, statuses(report), recorded()) == ("error", ["failed"], ["error"])
    assert report.error.startswith("No rows were saved: good.parquet: cannot write it")
    assert not Path("bad.parquet").exists()
    text = str(Report.from_dict(report.to_dict()))
    assert "2 rows: 1 passed (50.0%); 1 failed.\nThe rows could not be saved, and 1 of 1 checks failed" in text


@pytest.mark.parametrize(
    ("days", "output", "cause"),
    [
        (["1/31/2025 1:20", "2/3/2025 1:20"], "lake", "is ambiguous"),
        (["1/31/2025", "2/3/2025"], "lake.duckdb#t", "is ambiguous"),
        (["2/3/2025 1:20", "2/13/2025 1:20"], "lake", "Dates stay text"),
    ],
)
def test_an_append_that_ambiguous_dates_stop_names_the_option_that_settles_it(days, output, cause):
    def nights(suite, output):
        for number, day in enumerate(days):
            Path(f"{number}.csv").write_text(f"id,day\n1,{day}\n")
            yield run(suite, f"{number}.csv", outputs={"passed": output, "append": True}).error

    first, second = nights(IDS, output)
    assert first is None
    assert (cause in second, "date-format" in second, "read.types" in second) == (True, True, False)
    pattern = "M/d/yyyy H:mm" if ":" in days[0] else "M/d/yyyy"
    assert list(nights(IDS | {"read": {"date-format": pattern}}, f"new-{output}")) == [None, None]


@pytest.mark.parametrize(
    "more",
    [
        {},
        {"columns": {"*": ["required"], "ssn": ["required"]}},
        {"columns": {"*": {"min": "2024-01-01"}, "ssn": ["required"]}},
        {"checks": [{"check": "columns-check", "check-id": "c", "exactly": ["ssn"], "forbidden": ["n*"]}]},
        {"checks": [{"check": "unique-rows-check", "check-id": "u"}]},
        {"read": {"types": {"ssn": "string"}}},
    ],
)
@pytest.mark.parametrize("references", [{}, {"people": pl.DataFrame({"ssn": [1]})}])
def test_a_row_that_is_taken_for_the_header_is_shown_nowhere(more, references):
    Path("a.csv").write_text("ssnQ,nameQ\na,2/3/2025\n")
    suite = {"name": "orders", "sensitive": "ssn", "columns": {"ssn": ["required"]}} | more
    report = run(suite, "a.csv", samples=5, history="runs", references=references)
    assert report.status == "error"
    shown = json.dumps(report.to_dict()) + str(pl.read_parquet("runs/**/*.parquet").rows())
    if not references:
        with pytest.raises(SparkDQError) as raised:
            sparkdq.validate("a.csv", suite)
        shown += str(raised.value)
    assert not re.search("ssnQ|nameQ", shown)


def test_a_hint_stays_while_the_sensitive_columns_are_there():
    assert 'Did you mean "amounts"?' in run({"sensitive": "land", "columns": {"amount": ["required"]}}).error


def test_joined_causes_are_sentences():
    report = run({"columns": {"id": {"references": "lands.code"}, "x": ["required"]}}, references={"lands": "gone.csv"})
    assert '. Also missing column "x".' in report.error


@pytest.mark.parametrize("lands", ["table:gone", "table:broken"])
def test_a_reference_that_fails_in_the_database_of_the_data_stops_only_its_checks(lands):
    with duckdb.connect("shop.duckdb") as shop:
        shop.sql("CREATE TABLE orders AS SELECT 1 AS id, 'DE' AS land")
        shop.sql("CREATE VIEW broken AS SELECT CAST(land AS int) AS code FROM orders")
    suite = LANDS | {
        "read": {"table": "orders"},
        "references": {"lands": {"path": lands, "read": {"types": {"code": "string"}}}},
    }
    assert statuses(run(suite, "shop.duckdb")) == ["passed", "error"]
