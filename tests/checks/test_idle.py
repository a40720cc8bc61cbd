"""A check that could never fail is refused, and its useful neighbours are not."""

import json
import math

import polars as pl
import pytest

import sparkdq
from sparkdq import CheckSet
from sparkdq.exceptions import InvalidCheckConfigurationError, InvalidSQLExpressionError, SparkDQError
from sparkdq.linting import lint
from tests.support.engines import Engine, check, results

DDL = "id int, status string, day date, at timestamp, amount double, ok boolean, tags map<string,int>"


def where(text):
    return check("null", columns=["status"], where=text)


def bind(engine, entry):
    rows = engine.frame(DDL, [])
    checks = CheckSet().add_checks_from_dicts([entry | {"check-id": "c"}])
    return engine.validate(rows, checks, references={"other": rows})


IMPOSSIBLE = [
    (check("null", columns=["id"], tolerance="100%"), "below 100%"),
    (check("numeric-min", columns=["id"], min_value=-math.inf, inclusive=True), "never fail"),
    (check("metric", metric="avg(id)", min_value=-math.inf, max_value=math.inf), "never fail"),
    (check("column-equal", column="id", other="amount", within=math.inf), "finite"),
    (check("column-equal", column="id", other="id"), "itself"),
    (check("column-less-than", column="id", limit="`id`", inclusive=True), "itself"),
    *((check("regex-match", column="status", pattern=each), "any text") for each in (".*", r"^\d*", r"\d*$", "a|")),
    (check("regex-not-match", column="status", pattern="/^test/"), "matches no text"),
    (check("regex-match", column="status", pattern="a", treat_null_as_failure=True, nulls="pass"), "contradict"),
    (check("is-not-contained-in", forbidden_values={"status": [None]}, nulls="pass"), "only null"),
    (check("unique", columns=["id"], order_by="at"), "no effect"),
    (check("functional-dependency", determinant=["id", "day"], dependent="day"), "never fail"),
    (check("monotonic", column="at", order_by="at"), "never fail"),
    (check("monotonic", column="at", order_by="id", partition_by="id"), "never fail"),
    (check("no-gaps", column="id", partition_by="id"), "only with itself"),
    (check("outlier", column="id", partition_by="id"), "only with itself"),
    (check("no-overlap", start="at", end="at"), "empty"),
    (check("reconcile", reference_dataset="other", key="id", columns=["day"], ignore="at"), "not both"),
    (check("reconcile", reference_dataset="other", key="id", ignore="id"), "cannot be ignored"),
    (check("reconcile", reference_dataset="other", key=["id", "day"], columns=["ID"]), "no row could be changed"),
    (check("regex-not-match", column="status", pattern="\bSt\b"), "backspace"),
]
WRONG_ON_ANY_DATA = [
    (where("\"staus\" = 'paid' AND id > 0"), "text and not a column"),
    (where('length("status") > id'), "text and not a column"),
    (check("sql", condition='id > 0 OR "note" IS NOT NULL'), "text and not a column"),
    (where("day >= '01/02/2024'"), "not an ISO date"),
    (where("day BETWEEN '2024-02-01' AND '2024-02-30'"), "not an ISO date"),
    (where("status >= 2024-01-31"), "arithmetic"),
    (where("day >= to_date('01/02/2024')"), "cannot be read as date"),
    (where("day >= to_date('30 Feb 2024', 'd MMM yyyy')"), "not a time of the pattern"),
    (where("amount > CAST('1,5' AS double)"), "cannot be read as double"),
    (where("status = NULL"), "IS NULL"),
    (where("false"), "reads no column"),
    (where("'status' LIKE 'p%'"), "reads no column"),
    (where("id > 0 AND 1 = 0"), "true of no row"),
    (where("status = 'open' AND status = 'paid'"), "true of no row"),
    (where("status NOT IN ('void', NULL)"), "true of no row"),
    (where("id > 9 AND ok AND id < 1.5"), "true of no row"),
    (where("day BETWEEN '2024-12-31' AND DATE '2024-01-01'"), "true of no row"),
    (where("day > make_date(2024, 2, 30)"), "calendar lacks"),
    (check("sql", condition="id > 0 OR id < 10"), "never fail"),
    (where("count(*) > 1"), "aggregate"),
    (check("sql", condition="'status' IS NOT NULL"), "reads no column"),
    (check("sql", condition="id > 0 OR true"), "never fail"),
    (check("sql", condition="status != 'a' OR status != 'b'"), "never fail"),
    (check("sql", condition="id IS NULL OR id IS NOT NULL"), "never fail"),
    (check("lookup", columns=["id"], reference_dataset="other", condition="amount >= amount"), "itself"),
    (check("metric", metric="1 + 1", min_value=0), "measures nothing"),
    (check("sql", condition=r"status NOT RLIKE '\d{4}'"), "raw string"),
    (check("sql", condition=r"regexp_extract(trim(status, 'x'), concat('a', '\.'), 0) = ''"), "raw string"),
    (check("sql", condition="status RLIKE '[0-9]*'"), "any text"),
    (check("sql", condition="'note' IS NOT NULL AND id > 0"), "reads no column"),
    (where("lower('status') IN ('paid') AND id > 0"), "reads no column"),
    (check("metric", metric="count_if(id < 18 AND id > 60)", max_value=0), "always 0"),
    (check("metric", metric="count(id)", where="id IS NULL", max_value=0), "always 0"),
    (check("null", columns=["id"], where="ok AND id > 0"), "keeps out every NULL"),
    (check("null", columns=["id"], where="id IS NOT NULL"), "keeps out every NULL"),
]
WRONG_ON_THIS_DATA = [
    (check("metric", metric='count("amount")', min_value=1), "text and not a column"),
    (
        check("lookup", columns=["id"], reference_dataset="other", condition='status < "other.x" || "ok"'),
        "not a column",
    ),
    (where("day = '01/02/2024'"), "cannot be read as date"),
    (where("day IN ('2024-01-31', 'today')"), "cannot be read as date"),
    (where("at < '2024-01-31T10:00Z'"), "cannot be read as timestamp"),
    (where("amount > '1,000'"), "cannot be read as double"),
    (where("ok = 'ja'"), "cannot be read as boolean"),
    (check("column-less-than", column="day", limit="'31.01.2024'", nulls="pass"), "cannot be read as date"),
    (check("column-equal", column="id", other="ID"), "itself"),
    (check("is-not-contained-in", forbidden_values={"day": ["01/01/1900"]}), "cannot be read as date"),
    (check("is-not-contained-in", forbidden_values={"day": [19000101]}), "has the number"),
    (check("is-not-contained-in", forbidden_values={"amount": ["9,99"]}), "cannot be read as double"),
    (check("metric", metric="count_if(ok)", min_value=0), "never fail"),
    (check("sql", condition="Amount = amount"), "itself"),
    (check("metric", metric="max(status)", max_value=100), "alphabet"),
    (check("metric", metric="max(status) - min(id)", max_value=100), "alphabet"),
    (check("metric-match", metric="max(id)", reference_metric="max(status)", reference_dataset="other"), "alphabet"),
]
USEFUL = [
    *map(where, ['status = "paid"', '"paid" = status', 'status IN ("a", "b")', 'tags["day"] > 0', "true"]),
    *map(where, ['date_trunc("day", at) = at', "1 = 1 AND id > 0", "dayofweek(current_date()) = 2", "id <=> NULL"]),
    *map(where, ["day >= '2024-1-5'", "at < '2024-01-31T10:00:00Z'", "amount < 'Infinity'", "id > ' 1.5'", "ok = 'y'"]),
    *map(where, ["day > to_date('29 feb 2024', 'd MMM yyyy')", "id > 2024 - 10 - 10"]),
    *map(where, ["id >= 1 AND id <= 1.0", "day > make_date(2024, 2, 29)"]),
    *(check("null", columns=["id"], where=each) for each in ("status > '1.2.3'", "status > 'b' AND status < 'c'")),
    check("sql", condition="id > 0 OR id < 0"),
    check("sql", condition="false", where="id < 0"),
    check("sql", condition="count(*) OVER () > 1"),
    check("sql", condition="status != 'a' OR id != 1"),
    check("null", columns=["id"], tolerance="99.9%"),
    check("numeric-between", columns=["amount"], min_value=-math.inf, max_value=math.inf),
    *(check("regex-match", column="status", pattern=each) for each in (r"^\d*$", "^$", "^(?!x)", "a|^b")),
    check("is-not-contained-in", forbidden_values={"amount": ["N/A", "NaN"], "day": ["unknown", "0000-00-00"]}),
    check("monotonic", column="at", order_by="at", strict=True),
    check("metric", metric="count(*)", min_value=0, max_value=5),
    *(check("sql", condition=f"status RLIKE {each}") for each in (r"'\\d'", r"r'\d'", r"'a\tb\u00e9\''")),
    check("sql", condition=r"status RLIKE 'a' AND status != '\d'"),
    check("null", columns=["id", "day"], where="id > 0"),
    check("metric-match", metric="max(status)", reference_dataset="other"),
]


@pytest.mark.parametrize(("entry", "cause"), IMPOSSIBLE)
def test_parameters_that_nothing_can_break_are_refused(entry, cause):
    with pytest.raises(InvalidCheckConfigurationError, match=cause):
        CheckSet.of([entry | {"check-id": "c"}])


@pytest.mark.parametrize(("entry", "cause"), WRONG_ON_ANY_DATA)
def test_lint_needs_no_data_to_find_what_a_run_refuses(entry, cause):
    with pytest.raises(InvalidSQLExpressionError, match=cause):
        bind(Engine(), entry)
    (mistake,) = lint(CheckSet.of([entry | {"check-id": "c"}]))
    assert cause in str(mistake)


def test_a_constant_that_the_columns_type_cannot_read_is_refused(engine):
    rows = engine.frame(DDL, [])
    checks = CheckSet.of([entry | {"check-id": str(n)} for n, (entry, _) in enumerate(WRONG_ON_THIS_DATA)])
    mistakes = lint(checks, rows, references={"other": rows})
    assert len(mistakes) == len(WRONG_ON_THIS_DATA)
    assert [each for each, (_, cause) in zip(mistakes, WRONG_ON_THIS_DATA, strict=True) if cause not in str(each)] == []


def test_useful_checks_that_look_alike_are_accepted():
    checks = CheckSet.of([entry | {"check-id": str(n)} for n, entry in enumerate(USEFUL)])
    rows = Engine().frame(DDL, [])
    assert lint(checks) == lint(checks, rows, references={"other": rows}) == []


@pytest.mark.parametrize("slip", ['"status" IS NOT NULL', "day = '01/02/2024'", "status = '${wanted}'"])
def test_sql_that_spark_runs_as_written_is_held_to_the_same_rules(spark_engine, slip):
    only_spark = "id IN (SELECT 1) AND "
    bind(spark_engine, check("sql", condition=only_spark + "day = '2024-02-01'"))
    with pytest.raises(InvalidSQLExpressionError, match=r"not a column|cannot be read|has no value"):
        bind(spark_engine, check("sql", condition=only_spark + slip))


def test_a_variable_may_switch_a_check_off():
    suite = {"variables": {"stage": "test"}, "checks": [where("${stage} = 'live'") | {"check-id": "c"}]}
    assert sparkdq.validate(pl.DataFrame({"status": [None]}), suite).report().passed


def with_variable(tmp_path, entry, value):
    (tmp_path / "in.csv").write_text("id,status,day\n1,,2024-01-31\n2,paid,\n")
    suite = {"variables": {"var": None if value else "2024-01-31"}, "checks": [entry | {"check-id": "c"}]}
    (tmp_path / "suite.json").write_text(json.dumps(suite))
    checks = CheckSet.from_file(tmp_path / "suite.json", variables={"var": value})
    return sparkdq.validate(tmp_path / "in.csv", checks).report()


@pytest.mark.parametrize(
    ("entry", "value", "cause"),
    [
        (check("sql", condition="${var} IS NOT NULL"), "status", "reads no column"),
        (where("${var} = 'paid' AND id > 0"), "status", "reads no column"),
        (where("${var}"), "id > 0", "never SQL"),
        (where("status IN (${var})"), "open,paid", "no list"),
        (where("day = ${var}"), "", "is empty"),
        (where("id BETWEEN ${var} AND 1"), "9", "true of no row"),
        (where(r"status RLIKE '\d${var}'"), "a", "raw string"),
        (check("is-not-contained-in", forbidden_values={"status": ["${vra}"]}), "paid", 'Did you mean "var"'),
    ],
)
def test_a_variable_that_cannot_be_meant_is_refused(tmp_path, entry, value, cause):
    with pytest.raises(SparkDQError, match=cause):
        with_variable(tmp_path, entry, value)


@pytest.mark.parametrize(
    ("entry", "value", "passed"),
    [
        (where("${var} = 'all' OR status = ${var}"), "all", False),
        (where("${var} = 'all' OR status = ${var}"), "paid", True),
        (check("sql", condition="${var} OR id > 1"), "true", True),
        (check("sql", condition="status RLIKE ${var}", nulls="pass"), ".*", True),
        (check("metric", metric="count(*)", min_value="${var}"), "0", True),
        (check("row-count-min", min_count="${var}", where="id > 9"), "0", True),
        (check("row-count-min", min_count="${var}", where="id > 9"), "1", False),
    ],
)
def test_a_variable_may_widen_a_check_or_lower_its_floor(tmp_path, entry, value, passed):
    assert with_variable(tmp_path, entry, value).passed is passed


def test_a_misspelled_bound_is_not_compared_with_a_text_files_digits(tmp_path):
    (tmp_path / "in.csv").write_text("status,amount\n,900\n,2000\n")
    with pytest.raises(SparkDQError, match="cannot be read"):
        sparkdq.validate(tmp_path / "in.csv", [where("amount > '1,000'") | {"check-id": "c"}])


@pytest.mark.parametrize(
    "entry", [where("day = '31/01/2024'"), check("is-not-contained-in", forbidden_values={"day": ["31/01/2024"]})]
)
def test_a_local_date_is_found_in_a_file_that_spells_it_so_and_refused_in_an_iso_file(tmp_path, entry):
    def failures(day):
        (tmp_path / "in.csv").write_text(f"status,day\n,{day}\n")
        return sparkdq.validate(tmp_path / "in.csv", [entry | {"check-id": "c"}]).summary().failed_records

    assert failures("31/01/2024") == 1
    with pytest.raises(SparkDQError, match="cannot be read as date"):
        failures("2024-01-31")


def test_a_listed_time_needs_no_seconds(engine):
    banned = check("is-not-contained-in", forbidden_values={"at": ["2024-01-31T11:00+01:00"]})
    assert engine.failing("at timestamp", ["2024-01-31T10:00:00Z", "2024-01-31T11:00:00Z"], c=banned) == {"c": [0]}


def test_a_number_of_unknown_unit_is_no_time(engine):
    seconds, day, serial, millis = 1_710_374_400, 20240314, 45365, 1_710_374_400_000
    found = engine.failing(
        "n bigint, text string",
        [(seconds, "2024-03-14"), (day, "2024"), (serial, "45365"), (millis, " 170000")],
        before=check("timestamp-max", columns=["n"], max_value="2025-01-01"),
        after=check("date-min", columns=["n"], min_value="2023-01-01"),
        text=check("date-min", columns=["text"], min_value="2023-01-01"),
    )
    assert found == {"before": [2, 3], "after": [2, 3], "text": [2, 3]}


def test_without_rows_a_grouped_check_is_judged_as_a_whole(engine):
    nowhere = {"group_by": ["id"], "where": "id < 0"}
    found = results(
        engine,
        engine.frame("id int", [(1,)]),
        least=check("row-count-min", min_count=1, **nowhere),
        present=check("values-present", column="id", values=[1], **nowhere),
        most=check("row-count-max", max_count=1, **nowhere),
    )
    assert {name: passed for name, (passed, _) in found.items()} == {"least": False, "present": False, "most": True}


def test_reconciling_fails_on_a_column_that_one_side_lacks_unless_it_is_ignored(engine):
    same = check("reconcile", reference_dataset="old", key="id")
    found = results(
        engine,
        engine.frame("id int, a int, new int, at int", [(1, 1, 1, 1)]),
        {"old": engine.frame("id int, A int, gone int, at int", [(1, 1, 1, 2)])},
        all=same | {"ignore": "at"},
        ignoring=same | {"ignore": ["NEW", "gone", "at"]},
        chosen=same | {"columns": ["a"]},
    )
    counts = {"missing": 0, "extra": 0, "changed": 0}
    assert found == {
        "all": (False, counts | {"missing_columns": ["gone"], "extra_columns": ["new"]}),
        "ignoring": (True, counts),
        "chosen": (True, counts),
    }
