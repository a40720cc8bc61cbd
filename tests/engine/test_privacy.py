"""Marked values are planted in the data, and every way out is searched for them."""

import datetime as dt
import re
import sqlite3
import traceback
from contextlib import closing
from decimal import Decimal
from pathlib import Path

import polars as pl
import pytest

import sparkdq
from sparkdq.cli import main
from sparkdq.core import AggregateCheck, AggregateEvaluationResult, Assessment, BaseAggregateCheck, sql
from sparkdq.core.registry import REGISTRY
from sparkdq.engine.privacy import mask_partitions
from sparkdq.exceptions import DataAccessError, DataQualityError, SparkDQError
from sparkdq.history import History
from sparkdq.reports import Report
from sparkdq.reports.html import render_history
from sparkdq.reports.sparklines import render_trends
from tests.support.engines import Engine, check

TEXT, NUMBER, TIME = "Zyx", r"\b7,?654,?3\d\d\b", r"\b1987-"
ANY_MARK = f"{TEXT}|{NUMBER}|{TIME}"

TEXTS = """shop customer_id id sku status country region email session_id order_id line postcode city person_id
    company_id phone category vehicle station name title comment street contact"""
NUMBERS = "price floor_price delay amount discount quantity cost total net tax odometer ratio"
TIMES = """ordered_on born_on booked_on created_at closed_at clicked_at delivered_on loaded_at updated_at deleted_at
    read_at measured_at valid_from valid_to"""


def marked(first):
    """A frame with every column that the catalogue's examples name. Its rows repeat, and so break most rules."""
    steps = [first, first, first + 7, first + 20]
    return pl.DataFrame(
        {name: [f"{TEXT}{n}" for n in steps] for name in TEXTS.split()}
        | {name: [7_654_300 + n for n in steps] for name in NUMBERS.split()}
        | {name: [dt.datetime(1987, 1, 1 + n, tzinfo=dt.UTC) for n in steps] for name in TIMES.split()}
    )


def catalogue():
    """Every built-in check, each aggregate one by group too, and measures that are one row's value."""
    built_in = {name: kind for name, kind in REGISTRY.items() if kind.__module__.startswith("sparkdq.checks.")}
    entries = [{"check": name, "check_id": name, **kind.example} for name, kind in built_in.items()]
    entries += [
        check("drift", check_id="categories", column="name", reference_dataset="last_year"),
        check("drift", check_id="times", column="read_at", reference_dataset="last_year"),
        check("metric-match", check_id="last-name", metric="max(name)", reference_dataset="ledger"),
        check("metric", check_id="first-name", metric="min(name)", min_value="2000-01-01"),
        check("metric", check_id="highest", metric="max(price)", max_value=0),
    ]
    aggregates = [each for each in entries if issubclass(built_in[each["check"]], AggregateCheck)]
    aggregates = [each for each in aggregates if each["check"] != "query-check"]  # It takes no group-by.
    entries.append(check("query", check_id="count", query="SELECT name FROM data"))
    return entries + [each | {"check_id": f"{each['check_id']}-by-shop", "group_by": "shop"} for each in aggregates]


def run(engine, checks, day, **settings):
    names = {each["reference_dataset"] for each in checks if "reference_dataset" in each}
    references = dict.fromkeys(names, engine.load(marked(2)))
    suite = {"name": "sweep", "key": "id", "checks": checks, **settings}
    return engine.validate(engine.load(marked(1)), suite, references=references, history="runs", now=f"2024-06-0{day}")


def ways_out(result, report):
    texts = {"terminal": str(report), "fields": repr(vars(report)), "notebook": report._repr_html_()}
    for name in ("r.json", "r.md", "r.xml", "r.html"):
        report.save(name)
        texts[name] = Path(name).read_text("utf-8")
    with pytest.raises(DataQualityError) as raised:
        result.raise_on_failure()
    suites = History("runs").suites()
    return texts | {
        "repr": repr(report),
        "frame": report.to_frame().write_csv(),
        "error": repr((raised.value, vars(raised.value.report))),
        "explain": repr(result.explain()),
        "summary": repr((result, result.summary())),
        "history": render_trends(suites) + render_history(suites) + repr(suites),
    }


def holding(marks, texts):
    return {name: found[0] for name, text in texts.items() if (found := re.search(f".{{0,80}}(?:{marks})", text))}


def told(error):
    """All that a logger can reach, whether or not a traceback would show it."""
    chained = "".join(told(each) for each in (error.__cause__, error.__context__) if each)
    return "".join(traceback.format_exception_only(error)) + repr(error) + chained


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def embedded():
    return Engine()


def test_no_check_shows_a_value_without_samples(embedded):
    checks = [*catalogue(), check("drift", check_id="recalled", column="name", group_by="shop")]
    run(embedded, checks, 1).summary()
    result = run(embedded, checks, 2)
    sampled = result.report()
    assert set(holding(TEXT, ways_out(result, sampled))) == {
        *("terminal", "fields", "notebook", "r.json", "r.md", "r.xml", "r.html")
    }
    sampled.save("sampled.json")
    for report in (result.report(samples=0), sampled.without_samples(), Report.load("sampled.json").without_samples()):
        assert holding(TEXT, ways_out(result, report)) == {}
        with_figures = {each.check_id for each in report.checks if re.search(f"{NUMBER}|{TIME}", repr(each))}
        assert with_figures == {"metric-check", "highest", "anomaly-check", "freshness-check"}


def test_no_check_shows_a_sensitive_value_of_this_run_or_an_earlier_one(embedded):
    run(embedded, catalogue(), 1).summary()
    assert re.search(NUMBER, repr(History("runs").suites()))
    earlier = set(Path("runs").iterdir())
    # These would have to store values, and are refused. Their earlier runs stay in the history.
    checks = [each for each in catalogue() if each["check"] != "anomaly-check"]
    result = run(embedded, checks, 2, sensitive=marked(1).columns)
    texts = ways_out(result, result.report())
    (file,) = set(Path("runs").iterdir()) - earlier
    texts |= {"file": pl.read_parquet(file).write_csv(), "aggregates": repr(result.aggregate_results)}
    assert holding(ANY_MARK, texts) == {}
    assert all(len(each.trend) == 2 for each in result.report().checks)


@pytest.mark.costly
def test_each_engine_tells_figures_from_values(engine):
    wanted = ("categories", "last-name", "highest", "freshness-check", "highest-by-shop")
    result = run(engine, [each for each in catalogue() if each["check_id"] in wanted], 1)
    assert {each.check_id: list(each.sample_metrics) for each in result.report().checks} == {
        "freshness-check": [],
        "categories": ["moved"],
        "last-name": ["value", "reference_value"],
        "highest": [],
        "highest-by-shop": ["first_failed_groups"],
    }


def test_marking_a_column_keeps_the_trends_of_the_others(embedded):
    checks = [check("metric", check_id=name, metric=f"max({name})", max_value=0) for name in ("price", "cost")]
    checks.append(check("drift", check_id="drift", column="price", reference_dataset="last_year"))
    run(embedded, checks, 1).summary()
    report = run(embedded, checks, 2, sensitive="price").report()
    (suite,) = History("runs").suites()
    for trends in ([each.trend for each in report.checks], [each.points for each in suite.series]):
        assert [[point.value is not None for point in each] for each in trends] == [[False] * 2, [True] * 2, [True] * 2]


def test_a_mark_reaches_the_runs_that_were_made_with_a_tag():
    entry = check("metric", check_id="top", metric="max(price)", max_value=0, tags=["hourly"])
    Path("orders.json").write_text(str({"checks": [entry]}).replace("'", '"'))
    hourly = sparkdq.CheckSet.from_file("orders.json", tags=["hourly"])
    sparkdq.validate(marked(1), hourly, history="runs", now="2024-06-01").summary()
    whole = {"name": "orders", "sensitive": "price", "checks": [entry]}
    sparkdq.validate(marked(1), whole, history="runs", now="2024-06-02").summary()
    suites = History("runs").suites()
    assert [[point.value for point in each.series[0].points] for each in suites] == [[None], [None]]


def test_a_stored_report_that_does_not_name_its_values_can_be_rid_of_them(embedded):
    checks = [each for each in catalogue() if each["check_id"].startswith("categories")]
    stored = run(embedded, checks, 1).report().to_dict()
    for each in stored["checks"]:
        del each["sample_metrics"]
    assert TEXT in repr(vars(Report.from_dict(stored)))
    assert TEXT not in repr(vars(Report.from_dict(stored).without_samples()))


class RenamingCheck(AggregateCheck):
    def assess(self, table):
        return Assessment(sql("count(*) = 0"), {"last": sql("max(:x)", x=table.column("name")), "n": sql("count(*)")})

    def reported(self, metrics):
        return {"shouted": metrics["last"] + "!", "n": metrics["n"]}


def test_a_custom_check_cannot_rename_a_value_into_a_figure():
    checks = [RenamingCheck(check_id="c")]
    assert sparkdq.validate(marked(1), checks).report().checks[0].metrics == {"shouted": "Zyx8!", "n": 4}
    assert sparkdq.validate(marked(1), checks).report(samples=0).checks[0].metrics == {"n": 4}
    assert sparkdq.validate(marked(1), {"sensitive": "name", "checks": checks}).report().checks[0].metrics == {"n": 4}


class NativeCheck(BaseAggregateCheck):
    def _evaluate_logic(self, df):
        name, price = df.selectExpr("max(name)", "max(price)").first()
        return AggregateEvaluationResult(False, {"read": ["name"], "price": price, "name": name, "counts": {name: 1}})


def test_what_only_spark_can_read_gives_no_value_away(classic_spark):
    frame = classic_spark.load(marked(1).select("name", "price"))
    checks = [NativeCheck("native"), check("metric", check_id="written", metric="max(PRICE) + (SELECT 0)", max_value=0)]
    plain = classic_spark.validate(frame, checks).report(samples=0)
    assert [each.metrics for each in plain.checks] == [{"read": ["name"], "price": 7654321}, {"value": 7654321}]
    secret = classic_spark.validate(frame, {"sensitive": "price", "checks": checks}).report()
    assert [each.metrics for each in secret.checks] == [{}, {}]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("in/day=1/SSN=12 3, 4/a.csv", "in/day=1/SSN=***/a.csv"),
        (r"C:\in\ssn=1\a.csv", r"C:\in\ssn=***\a.csv"),
        ("in/ssn=1 2: no such file", "in/ssn=***: no such file"),
        ("s3://b/full%20name%3DAnn", "s3://b/full%20name%3D***"),
        ("in/has_ssn=1/a.csv", "in/has_ssn=1/a.csv"),
    ],
)
def test_only_a_sensitive_partition_is_masked(text, shown):
    assert mask_partitions(text, ["ssn", "full name"]) == shown


@pytest.mark.parametrize(
    ("name", "content"), [("a.csv", "id,ssn\n1,Zyx1\n2,Zyx1,3\n"), ("a.jsonl", '{"id": 1, "ssn": "Zyx1"}\n{"Zyx1\n')]
)
def test_a_sensitive_partition_is_in_no_source_and_no_broken_record(name, content):
    for value in ("Zyx1", "Zyx2"):
        Path(f"in/ssn={value}").mkdir(parents=True)
        Path(f"in/ssn={value}/{name}").write_text(content)
    whole, part = (
        sparkdq.validate(path, {"sensitive": "ssn", "checks": []}).report() for path in ("in", "in/ssn=Zyx1")
    )
    assert whole.checks[0].samples[0]["record"].startswith(f"ssn=***/{name}, line ")
    assert part.source["path"] == "in/ssn=***"
    assert TEXT not in repr((vars(whole), vars(part)))


def test_files_that_do_not_fit_together_are_refused_without_a_value():
    Path("in").mkdir()
    pl.DataFrame({"pay": pl.Series([Decimal("7" * 30)], dtype=pl.Decimal(38, 0))}).write_parquet("in/a.parquet")
    pl.DataFrame({"pay": pl.Series([Decimal(1)], dtype=pl.Decimal(38, 18))}).write_parquet("in/b.parquet")
    with pytest.raises(DataAccessError, match='in: column "pay" is') as raised:
        sparkdq.validate("in", [check("numeric-max", check_id="c", columns=["pay"], max_value=2)]).summary()
    assert "7777" not in told(raised.value)


def test_sqlite_quotes_no_value():
    with closing(sqlite3.connect("shop.db")) as database:
        database.execute("CREATE TABLE t AS SELECT 'Zyx1' AS path")
    with pytest.raises(DataAccessError, match="JSON path") as raised:
        sparkdq.validate("shop.db", {"read": {"query": "SELECT json_extract('{}', path) FROM t"}, "checks": []})
    assert TEXT not in str(raised.value)


def test_an_engines_error_is_raised_whole_unless_a_column_is_sensitive():
    frame = pl.LazyFrame({"ssn": ["Zyx1"]}).cast(pl.Int64)
    checks = [check("null", check_id="c", columns=["ssn"])]
    with pytest.raises(pl.exceptions.InvalidOperationError, match=TEXT):
        sparkdq.validate(frame, checks).report()
    with pytest.raises(DataAccessError, match="conversion from `str` to `i64` failed") as raised:
        sparkdq.validate(frame, {"sensitive": "ssn", "checks": checks}).report()
    assert TEXT not in told(raised.value)


@pytest.mark.costly
def test_spark_neither_raises_nor_logs_a_sensitive_value(spark_engine, monkeypatch):
    logged = []
    monkeypatch.setattr("logging.Logger.callHandlers", lambda _, record: logged.append(record))
    frame = spark_engine.frame("ssn string", [("Zyx1",)]).selectExpr("to_number(ssn, '999') AS ssn")
    suite = {"sensitive": "ssn", "checks": [check("null", check_id="c", columns=["ssn"])]}
    with pytest.raises(DataAccessError, match="the run stopped") as raised:
        spark_engine.validate(frame, suite).report()
    assert TEXT not in told(raised.value)
    assert [each.name for each in logged if each.levelname == "ERROR"] == []


STEPS = {
    "summary": lambda result: result.summary(),
    "aggregate_results": lambda result: result.aggregate_results,
    "pass_df": lambda result: result.pass_df(),
    "write": lambda result: result.write(passed="passed.parquet"),
    "raise_on_failure": lambda result: result.raise_on_failure(),
}


@pytest.mark.parametrize("step", STEPS)
def test_no_step_of_a_run_raises_a_sensitive_value(step):
    frame = pl.LazyFrame({"ssn": ["Zyx1"]}).cast(pl.Int64)
    suite = {"sensitive": "ssn", "checks": [check("metric", check_id="c", metric="max(ssn)", max_value=1)]}
    result = sparkdq.validate(frame, suite)
    with pytest.raises(DataAccessError) as raised:
        STEPS[step](result)
    assert TEXT not in told(raised.value)


def test_a_readers_error_keeps_no_bytes_as_its_context():
    Path("a.csv").write_bytes(b"name\nZyx\xff\n")
    with pytest.raises(DataAccessError, match="not UTF-8") as raised:
        sparkdq.validate("a.csv", [])
    assert TEXT not in told(raised.value)


@pytest.mark.parametrize("command", ["check", "lint", "explain"])
def test_a_readers_error_names_no_sensitive_partition(command, capsys):
    for value, content in (("Zyx1", "id\n1\n"), ("Zyx2", "")):
        Path(f"in/ssn={value}").mkdir(parents=True)
        Path(f"in/ssn={value}/a.csv").write_text(content)
    Path("checks.yml").write_text("sensitive: ssn\nchecks: [{check: null-check, check-id: c, columns: [id]}]")
    with pytest.raises(DataAccessError) as raised:
        sparkdq.validate("in", "checks.yml")
    with pytest.raises(SystemExit):
        main([command, "checks.yml", "in"])
    assert str(raised.value) == capsys.readouterr().err.strip() == "in: ssn=***/a.csv: the file is empty"


def said(path, text, sensitive, entry):
    """The report or the error of one check on a file."""
    path.write_text(text)
    try:
        result = sparkdq.validate(path, {"sensitive": [sensitive], "checks": [entry | {"check-id": "c"}]})
    except SparkDQError as error:
        return str(error)
    assert not result.passed
    return f"{result.report().to_dict()['checks']} {result.aggregate_results}"


@pytest.mark.parametrize(
    "entry",
    [
        check("schema", expected_schema={"contacts": "map"}),
        check("sql", condition="contacts > 1"),
        check("null", columns=["contacts.other"]),
    ],
)
def test_the_keys_of_a_sensitive_json_column_are_not_shown_as_its_type(tmp_path, entry):
    assert TEXT not in said(tmp_path / "in.jsonl", f'{{"contacts": {{"{TEXT}>a": 1}}}}\n', "contacts", entry)


def test_a_sensitive_field_is_hidden_in_its_column_too(tmp_path):
    text = f'{{"p": {{"name": "{TEXT}", "age": 87}}}}\n'
    assert TEXT not in said(tmp_path / "in.jsonl", text, "p.name", check("not-null", columns=["p"]))
    assert "87" in said(tmp_path / "in.jsonl", text, "p.name", check("not-null", columns=["p.age"]))


def test_a_repeated_header_is_sensitive_too(tmp_path):
    assert TEXT not in said(
        tmp_path / "in.csv", f"ssn,ssn\n{TEXT},{TEXT}\n", "ssn", check("not-null", columns=["ssn_1"])
    )


def test_a_field_that_stray_quotes_have_stretched_is_not_shown(tmp_path):
    text = f'item,size,ssn\ntv,"40,{TEXT}\nhose,5",1\npen,1,1\n'
    assert TEXT not in said(tmp_path / "in.csv", text, "ssn", check("string-max-length", column="size", max_length=3))


def test_an_output_that_is_refused_before_the_run_is_masked(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("ssn=123").mkdir()
    Path("ssn=123/passed.parquet").touch()
    Path("in.csv").write_text("ssn,a\n123,1\n")
    Path("checks.yml").write_text("sensitive: [ssn]\nchecks: [{check: null-check, check-id: c, columns: [a]}]\n")
    with pytest.raises(SystemExit):
        main(["check", "checks.yml", "in.csv", "--passed", "ssn=123/passed.parquet"])
    assert capsys.readouterr().err.startswith("ssn=***/passed.parquet: ")
