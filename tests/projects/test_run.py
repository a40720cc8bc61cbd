import json
import os
from pathlib import Path
from xml.etree import ElementTree

import polars as pl
import pytest

import sparkdq
from sparkdq.reports.project import ProjectReport

STORED = Path(__file__).parent / "stored"


def statuses(report):
    return {table.name: table.status for table in report.tables}


def check_statuses(table):
    return {check.check_id: check.status for check in table.report.checks}


def test_each_table_has_its_own_verdict(shop):
    report = sparkdq.run()
    assert statuses(report) == {"customers": "open", "orders": "closed", "events": "open"}
    assert not report
    assert sparkdq.run("sparkdq.yml", ["customers", "events"])
    assert report["orders"].owner == "finance"
    assert check_statuses(report["orders"]) == {"amount.min": "failed", "customer_id.references": "passed"}


@pytest.mark.parametrize(("arguments", "status"), [("customers", 0), ("", 1), ("--var day=2024-06-02", 2)])
def test_the_exit_status_is_the_worst_tables(shop, command, arguments, status):
    assert command(f"run {arguments}").status == status


def test_the_terminal_shows_the_worst_last_and_no_value(shop, command):
    assert command("run --var day=2024-06-02 --now 2024-06-02T02:00").out == (
        "shop: 3 tables at 2024-06-02 02:00+00:00\n\n"
        "✓ customers  2 checks on 2 rows\n"
        "✗ orders     2 checks on 2 rows: 1 failed  (finance)\n"
        "    ✗ amount.min  amount >= 0  1 of 2 rows (50.0%)\n"
        "E events     could not be run\n"
        "    landing/day=2024-06-02/*.jsonl: no file matches it\n\n"
        "Of 3 tables: 1 ended in an error, 1 closed, 1 open.\n"
    )


def test_paths_are_relative_to_the_project_file(shop, monkeypatch):
    monkeypatch.chdir("..")
    assert statuses(sparkdq.run("shop")) == {"customers": "open", "orders": "closed", "events": "open"}
    assert os.listdir() == ["shop"]  # noqa: PTH208


def test_outputs_are_appended_to_and_take_each_input_once(shop, files):
    files({"landing/day=2024-06-02/events.jsonl": '{"customer_id": 1}\n{"customer_id": 9}\n'})
    for day in ("2024-06-01", "2024-06-02", "2024-06-02"):
        sparkdq.run(variables={"day": day})
    assert sorted(pl.read_parquet("lake/events")["customer_id"]) == [1, 1, 2]
    assert pl.read_parquet("quarantine/events/*.parquet")["customer_id"].to_list() == ["9"]


def test_a_renamed_column_stops_only_its_checks_and_saves_no_row(shop, files):
    files(
        {
            "orders.csv": "id,customer_id,total\n1,1,10\n2,9,5\n",
            "landing/day=2024-06-01/events.jsonl": '{"customer": 1}\n',
        }
    )
    report = sparkdq.run()
    assert statuses(report) == {"customers": "open", "orders": "error", "events": "error"}
    assert check_statuses(report["orders"]) == {"amount.min": "error", "customer_id.references": "failed"}
    assert not Path("lake").exists()
    assert not Path("quarantine").exists()


def test_a_missing_table_stops_only_the_checks_that_name_it(shop):
    Path("customers.csv").unlink()
    report = sparkdq.run()
    assert report["customers"].error == "customers.csv: no such file or folder"
    assert check_statuses(report["orders"]) == {"amount.min": "failed", "customer_id.references": "error"}


def test_a_mistake_in_one_suite_stops_no_other_table(shop, files):
    files({"suites/orders.yml": "columns:\n  amount: {mim: 0}\n"})
    report = sparkdq.run()
    assert statuses(report) == {"customers": "open", "orders": "error", "events": "open"}
    assert report["orders"].error.startswith('suites/orders.yml:2: "amount": unknown rule "mim".')
    assert [run.status for run in report["orders"].runs] == ["error"]


def test_a_table_is_opened_once_and_by_its_own_options(files, monkeypatch):
    from sparkdq.projects import datasets

    opened, open_source = [], datasets.open_source
    monkeypatch.setattr(
        datasets, "open_source", lambda path, *a, **k: opened.append(path) or open_source(path, *a, **k)
    )
    rule = {"columns": {"zip": {"references": "zips.code"}}}
    tables = {name: {"path": f"{name}.csv", **rule} for name in "abc"}
    tables["zips"] = {"path": "zips.csv", "read": {"header": 2}, "columns": {"code": "unique"}}
    tables["unused"] = {"path": "unused.csv", "rows": {"min": 1}}
    files({"sparkdq.yml": json.dumps({"tables": tables}), "zips.csv": "old,names\ncode,town\n1,x\n"})
    files({f"{name}.csv": "zip\n1\n" for name in "abc"})
    assert sparkdq.run(tables=["a", "b", "c", "zips"])
    assert sorted(opened) == ["a.csv", "b.csv", "c.csv", "zips.csv"]


def test_a_table_may_be_only_a_reference(files):
    tables = "{a: {path: a.csv, columns: {n: {references: b.n}}}, b: {path: b.csv, reference-only: true}}"
    files({"sparkdq.yml": f"tables: {tables}", "a.csv": "n\n1\n2\n", "b.csv": "n\n1\n"})
    report = sparkdq.run()
    assert (statuses(report), report.not_run) == ({"a": "closed"}, [])


def test_a_table_may_name_itself(files):
    files({"sparkdq.yml": "tables: {staff: {path: s.csv, columns: {boss: {references: staff.id}}}}"})
    files({"s.csv": "id,boss\n1,\n2,1\n3,7\n"})
    assert sparkdq.run()["staff"].report.checks[0].failed_rows == 1


def test_a_column_stays_sensitive_in_the_tables_that_read_it(files):
    files(
        {
            "people.csv": "id,ssn\n1,078-05-1120\n",
            "orders.csv": "id,person\n1,1\n",
            "sparkdq.yml": """
                tables:
                  people: {path: people.csv, sensitive: ssn, rows: {min: 1}}
                  orders:
                    path: orders.csv
                    checks:
                      - query: SELECT o.id, p.ssn FROM data o JOIN people p ON p.id = o.person
                """,
        }
    )
    report = sparkdq.run()
    assert report["orders"].status == "closed"
    assert "078-05" not in json.dumps(report.to_dict())


@pytest.mark.parametrize(
    ("options", "ids"),
    [
        ({"tags": ["keys"]}, {"customers": ["id.unique"], "orders": ["customer_id.references"]}),
        ({"tags": ["money"]}, {"orders": ["amount.min"]}),
        ({"skip_tags": ["keys", "money"]}, {"customers": ["id.required"], "events": ["customer_id.references"]}),
        (
            {"skip": ["customer_id.references", "customers:id.unique"]},
            {"customers": ["id.required"], "orders": ["amount.min"]},
        ),
    ],
)
def test_a_table_with_no_check_left_is_not_run(shop, options, ids):
    report = sparkdq.run(**options)
    assert {table.name: list(check_statuses(table)) for table in report} == ids
    assert {*ids, *(table.name for table in report.not_run)} == {"customers", "orders", "events"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("order", 'the project checks no table "order". Did you mean "orders"?'),
        ("--tag key", 'no check has the tag "key". Did you mean "keys"?'),
        ("--skip-tag mony", 'no check has the tag "mony". Did you mean "money"?'),
        ("--skip events:amount.min", 'no check has the id "events:amount.min".'),
        ("--var dya=1", 'a value was given for the unknown variable "dya".'),
        ("--now soon", '"now" must be an ISO timestamp'),
        ("--report orders.html", "a project's HTML is a site"),
        ("--report landing", "it would replace an input of the run"),
        ("--report lake/events/report.json", "it would replace an input of the run"),
    ],
)
def test_a_mistake_in_the_command_runs_nothing(shop, command, arguments, message):
    outcome = command(f"run {arguments}")
    assert (outcome.status, outcome.out) == (2, "")
    assert message in outcome.err
    assert not Path("history").exists()


def test_only_a_whole_recorded_run_saves_rows(files, command):
    table = "{path: a.csv, passed: good, columns: {n: [{min: 0, tags: low}, {max: 5, tags: high}]}}"
    files({"a.csv": "n\n1\n9\n", "sparkdq.yml": f"{{history: h, tables: {{a: {table}}}}}"})
    assert "No rows were saved" in command("run --no-record").out
    assert not Path("h").exists()
    assert "No rows were saved" in command("run --tag low").out
    outcome = command("run --skip-tag high --report site")
    assert all(each in outcome.out for each in ("No rows were saved", "tagged not high", "for the checks that ran"))
    assert all(each in Path("site/index.html").read_text() for each in ("tagged not high", "1 check skipped"))
    assert not Path("good").exists()
    command("run")
    assert pl.read_parquet("good")["n"].to_list() == [1]


def test_a_run_of_some_tags_does_not_end_a_streak(shop):
    for day, options in enumerate([{}, {"skip_tags": ["money"]}, {"tags": ["keys"]}, {}], 1):
        report = sparkdq.run(now=f"2024-06-0{day}", **options)
    assert (report["orders"].since.day, len(report["orders"].runs)) == (1, 2)


def test_tables_that_share_an_output_and_a_load_id_all_land(files):
    tables = {name: {"path": f"{name}.csv", "passed": "lake", "rows": {"min": 1}} for name in "ab"}
    files({"sparkdq.yml": json.dumps({"tables": tables}), "a.csv": "n\n1\n", "b.csv": "n\n2\n"})
    for _ in range(2):
        assert sparkdq.run(load_id="night")
    assert sorted(pl.read_parquet("lake")["n"]) == [1, 2]


def test_a_table_that_keeps_its_rows_may_overwrite_its_output(files):
    files({"sparkdq.yml": "tables: {a: {path: a.csv, passed: good.csv, overwrite: true, rows: {min: 1}}}"})
    for rows in ("n\n1\n", "n\n1\n2\n"):
        files({"a.csv": rows})
        assert sparkdq.run()
        assert Path("good.csv").read_text() == rows


@pytest.mark.parametrize("is_broken", [False, True])
def test_a_column_stays_sensitive_wherever_its_data_is_read(files, is_broken):
    shown = {"columns": {"ssn": {"matches": "x"}}}
    pay = {"check": "metric-match-check", "metric": "max(id)", "reference-metric": "max(pay)", "reference-dataset": "p"}
    tables = {
        "people": {"path": "people.csv", "sensitive": ["ssn", "pay"], "passed": "lake", "rows": {"min": 1}},
        "twin": {"path": "people.csv", **shown},
        "clean": {"path": "lake", "passed": "gold", "rows": {"min": 1}},
        "gold": {"path": "gold", **shown},
        "own": {"path": "other.csv", "references": {"p": "people.csv"}, "checks": [pay]},
        "other": {"path": "other.csv", "columns": {"id": {"min": 9}}},
    }
    files({"people.csv": "id,ssn,pay\n1,078-05-1120,777456\n", "other.csv": "id\n4\n"})
    files({"sparkdq.yml": json.dumps({"tables": tables})})
    if is_broken:
        sparkdq.run()
        tables["people"]["rows"] = "typo"
        files({"sparkdq.yml": json.dumps({"tables": tables})})
    report = sparkdq.run()
    assert [report[name].status for name in ("twin", "gold", "own", "other")] == ["closed"] * 4
    assert "078-05" not in json.dumps(report.to_dict())
    assert is_broken or "777456" not in json.dumps(report.to_dict())
    assert is_broken or report["other"].report.checks[0].samples == [{"id": 4}]


def test_a_table_runs_after_the_one_that_writes_it(files):
    files(
        {
            "raw.csv": "n\n1\n-1\n",
            "sparkdq.yml": """
                tables:
                  clean: {path: lake, columns: {n: {min: 0}}}
                  raw: {path: raw.csv, passed: lake, columns: {n: {min: 0}}}
                """,
        }
    )
    report = sparkdq.run()
    assert statuses(report) == {"clean": "open", "raw": "closed"}
    assert report["clean"].report.summary.total_records == 1


def test_tables_that_write_each_other_are_refused(files, command):
    files({"sparkdq.yml": "tables: {a: {path: x, passed: y, rows: {min: 1}}, b: {path: y, passed: x, rows: {min: 1}}}"})
    assert "each read what another of them writes" in command("run").err


def test_each_report_is_one_file_for_the_project(shop, command):
    command("run --var day=2024-06-02 --report r.json --report r.md --report r.xml --report site")
    stored = json.loads(Path("r.json").read_text())
    assert (stored["format_version"], stored["passed"]) == (1, False)
    assert [(each["name"], each["status"], each["error"], each["report"] is None) for each in stored["tables"]] == [
        ("events", "error", "landing/day=2024-06-02/*.jsonl: no file matches it", True),
        ("orders", "closed", None, False),
        ("customers", "open", None, False),
    ]
    suites = ElementTree.parse("r.xml").getroot()
    assert [suites.get(count) for count in ("tests", "failures", "errors")] == ["5", "1", "1"]
    assert "| ❌ closed | `orders` | `finance` | 2 checks on 2 rows: 1 failed |" in Path("r.md").read_text()
    assert not any("-777" in Path(name).read_text() for name in ("r.json", "r.md", "r.xml"))
    assert any("-777" in page.read_text() for page in Path("site").rglob("orders*.html"))


def test_a_broken_project_replaces_yesterdays_reports_and_no_data(shop, files, command):
    reports = "--report r.json --report r.xml --report site"
    assert command(f"run customers {reports}").status == 0
    files({"sparkdq.yml": "tables: [", "data.json": "[1]"})
    assert command(f"run customers {reports} --report data.json").status == 2
    assert statuses(ProjectReport.load("r.json")) == {"sparkdq.yml": "error"}
    assert ElementTree.parse("r.xml").getroot().get("errors") == "1"
    assert "not valid YAML" in Path("site/index.html").read_text()
    assert Path("data.json").read_text() == "[1]"


def test_markdown_fits_a_comment_and_keeps_names_as_text(files):
    names = [f"@team <b>|{number}`{'x' * 200}" for number in range(300)]
    files({"sparkdq.yml": json.dumps({"tables": {name: {"path": "gone.csv", "rows": {"min": 1}} for name in names}})})
    sparkdq.run().save("r.md")
    text = Path("r.md").read_text()
    assert len(text.encode()) < 65_536
    assert "``@team <b>\\|0`xxx" in text
    assert "more tables" in text


def test_a_stored_report_opens_whole():
    stored = json.loads((STORED / "report-1.json").read_text())
    report = ProjectReport.from_dict(stored)
    assert statuses(report) == {"events": "error", "orders": "closed"}
    assert [run.status for run in report.not_run[0].runs] == ["passed"]
    assert_holds(report.to_dict(), stored)


def assert_holds(written, stored):
    """A later release may add keys."""
    if isinstance(stored, dict):
        for key, value in stored.items():
            assert_holds(written[key], value)
    elif isinstance(stored, list):
        for pair in zip(written, stored, strict=True):
            assert_holds(*pair)
    else:
        assert written == stored


def test_spark_gives_the_same_verdicts(shop, spark):
    on_spark, embedded = sparkdq.run(spark=spark, record=False), sparkdq.run(record=False)
    assert {table.report.engine for table in on_spark} == {"spark"}
    assert list(map(check_statuses, on_spark)) == list(map(check_statuses, embedded))
