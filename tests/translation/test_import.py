from pathlib import Path

import duckdb
import polars as pl
import pytest

import sparkdq
from sparkdq.exceptions import InvalidCheckConfigurationError
from sparkdq.management.translation import entries
from sparkdq.management.translation.draft import draft_of
from sparkdq.management.translation.model import Table
from sparkdq.management.translation.printing import as_suite
from tests.projects.conftest import command, files  # noqa: F401

# ruff: noqa: F811

SHOP = """
    models:
      - name: orders
        columns:
          - name: customer_id
            data_tests:
              - not_null
              - relationships: {to: "ref('customers')", field: id}
          - name: status
            data_tests:
              - relationships: {to: "ref('statuses')", field: code}
      - name: customers
        columns:
          - {name: id, data_tests: [unique, is_even]}
    """
TABLES = {
    "orders": {"customer_id": [1, 3], "status": ["a", "a"]},
    "customers": {"id": [1, 2]},
    "statuses": {"code": ["a"]},
}


@pytest.fixture
def shop(files):
    files({"schema.yml": SHOP})
    Path("data").mkdir()
    with duckdb.connect("shop.duckdb") as database:
        for name, columns in TABLES.items():
            pl.DataFrame(columns).write_csv(f"data/{name}.csv")
            database.execute(f"CREATE TABLE {name} AS FROM 'data/{name}.csv'")


@pytest.mark.parametrize("source", ["shop.duckdb", "data"])
def test_several_tables_become_a_project_that_runs(shop, command, source):
    outcome = command(f"import schema.yml --source {source}")
    assert (outcome.status, outcome.err[:38]) == (1, "Translated 4 of 5 rules, for 2 tables.")
    assert "# NOT TRANSLATED: id.is_even (schema.yml:13)" in outcome.out
    Path("sparkdq.yml").write_text(outcome.out)
    assert {table.name: table.status for table in sparkdq.run()} == {"orders": "closed", "customers": "open"}


def test_in_a_database_the_table_and_its_references_are_found(shop, command):
    outcome = command("check schema.yml shop.duckdb --model orders")
    assert outcome.status == 1
    assert "1 of 3 checks failed (customer_id.references)" in outcome.out


def test_for_files_a_reference_must_be_given(shop, command):
    outcome = command("check schema.yml data/orders.csv --model orders --reference statuses=data/statuses.csv")
    assert outcome.status == 2
    assert "--reference customers=PATH" in outcome.err


def test_a_rule_that_is_not_translated_is_refused_until_it_is_skipped(shop, command):
    outcome = command("check schema.yml data/customers.csv --model customers")
    assert outcome.status == 2
    assert outcome.err.startswith('schema.yml:13: rule "id.is_even": not translated: ')
    outcome = command("check schema.yml data/customers.csv --model customers --skip id.is_even")
    assert outcome.status == 0
    assert "Not checked: id.is_even" in outcome.out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("check schema.yml shop.duckdb", "Pick one with --model"),
        ("import schema.yml --model order", 'Did you mean "orders"?'),
        ("import schema.yml --dialect snowflak", 'Did you mean "snowflake"?'),
        ("import schema.yml --source postgresql://me:hunter2@db/shop", "--source has a password"),
        ("import data", "it has no rules of dbt, Soda or Great Expectations"),
        ("import gone.yml", "no such file"),
    ],
)
def test_a_mistake_prints_no_suite(shop, command, arguments, message):
    outcome = command(arguments)
    assert (outcome.status, outcome.out) == (2, "")
    assert message in outcome.err
    assert "hunter2" not in outcome.err


def test_a_whole_translation_has_status_0(shop, command):
    assert command("import schema.yml --model orders").status == 0


def test_a_project_points_another_tools_file_to_import(shop, files):
    files({"sparkdq.yml": "tables: {orders: {path: data/orders.csv, suite: schema.yml}}"})
    assert "sparkdq import" in sparkdq.run()["orders"].error


def printed(table, tmp_path):
    (file := tmp_path / "suite.yml").write_text(as_suite(draft_of(table), [table]), encoding="utf-8")
    return sparkdq.CheckSet.from_file(file)


def test_rules_that_would_share_an_id_are_all_kept(tmp_path):
    table = Table("t")
    for least in (0, 1, 2, 2):
        table.add("r", "f:1", "r", lambda least=least: [entries.column("a", {"min": least})])
    found = {check.check_id: check.min_value for check in printed(table, tmp_path)}
    assert found == {"a.min": 0, "a.min.2": 1, "a.min.3": 2}


@pytest.mark.parametrize(
    "text", ["a: b", "a #b", "x\ny: 1", "\u2028- z", "'\"\\", "no", "1e3", " a b", "a\x85b c", "a b:"]
)
def test_users_text_stays_text_in_what_is_printed(text, tmp_path):
    def refuse():
        raise InvalidCheckConfigurationError(text)

    table = Table(text, notes=[text])
    listed = entries.column(text, {"in": [text]}).with_options(description=text * 60)
    table.add("listed", "f:1", "", lambda: [listed])
    table.add(text, text, text, refuse)
    checks = printed(table, tmp_path)
    (check,) = checks
    assert (checks.settings.name, check.allowed_values, check.description) == (text, {text: [text]}, text * 60)
