import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import sparkdq
from sparkdq.projects.environment import fill_environment

TABLE = "{path: a.csv, rows: {min: 1}}"
SHARING = "tables:\n  a: {{path: a.csv, rows: {{min: 1}}, {}}}\n  b: {{rows: {{min: 1}}, path: {}}}"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("columns: {a: required}", 'sparkdq.yml:1: a project is a mapping with the key "tables".'),
        ("tables:", '"tables" must be a mapping'),
        (f"histroy: h\ntables: {{a: {TABLE}}}", 'sparkdq.yml:1: unknown key "histroy". Did you mean "history"?'),
        ("tables:\n  a:\n    pth: a.csv", 'sparkdq.yml:3: table "a": unknown key "pth". Did you mean "path"?'),
        ("tables:\n  a: {rows: {min: 1}}", 'sparkdq.yml:2: table "a": say where its data is'),
        ("tables:\n  a: a.csv", 'sparkdq.yml:2: table "a": a table has a name, and is a mapping'),
        ("sources: {shop: s.db}\ntables: {a: {source: shpo}}", 'unknown source "shpo". Did you mean "shop"?'),
        ("tables: {a: {path: s.db, table: t, query: q}}", 'give either "table" or "query".'),
        ("tables: {a: {path: a.csv, suite: s.yml, rows: {min: 1}}}", 'it has both "suite" and "rows"'),
        ("tables:\n  a:\n    path: ${env:HOME}/a.csv", 'yml:3: table "a": ${env:HOME} works only in "sources"'),
        ("tables:\n  a:\n    path: a.csv\n    checks: [\"x = '${env:HOME}'\"]", "${env:HOME} works only in"),
        (f"variables:\n  x: ${{env:HOME}}\ntables: {{a: {TABLE}}}", "${env:HOME} works only in"),
        (f"variables: {{day: null}}\ntables: {{a: {TABLE}}}", 'the variable "day" has no default'),
        (f"time-zone: Mars\ntables: {{a: {TABLE}}}", 'sparkdq.yml:1: unknown time zone "Mars"'),
        ("tables:\n  a: {path: a.csv}", "sparkdq.yml:2: the suite has no checks."),
        ("tables:\n  a:\n    path: ${dya}.csv\n    rows: {min: 1}", 'sparkdq.yml:3: unknown variable "dya"'),
        ("tables: {a: {path: a.csv, rows: {min: 1}, passed: b.csv}}", "only a Parquet folder or a Delta table"),
        (SHARING.format("passed: o", "a.csv, failed: o"), '"failed" is also "passed" of "a", so good and bad rows'),
        (SHARING.format("failed: o", "./a.csv, failed: o"), "which reads the same data"),
        (SHARING.format("passed: o", "b.csv, passed: o, overwrite: true"), "would overwrite the other's rows"),
        ("tables: {a: {path: a.csv, suite: gone.yml}}", "gone.yml: cannot read the suite"),
    ],
)
def test_a_mistake_is_named_by_lint_and_by_run(files, command, text, message):
    files({"sparkdq.yml": text, "a.csv": "x\n1\n"})
    for outcome in map(command, ["lint", "run"]):
        assert outcome.status == 2
        assert message in " ".join((outcome.out + outcome.err).split())


def test_lint_takes_a_project_or_several_suites(shop, files, command):
    assert command("lint").out == "sparkdq.yml: no mistakes in 3 tables, with 5 checks.\n"
    files({"bad.yml": "columns: {a: requird}", "good.yml": "columns: {amount: required}"})
    outcome = command("lint bad.yml good.yml")
    assert (outcome.status, outcome.out) == (2, "good.yml: no mistakes in 1 check.\n")
    assert outcome.err.startswith("bad.yml:1:")
    assert 'missing column "amount"' in command("lint good.yml customers.csv").err


def test_lint_knows_the_tables_as_references(shop, files, command):
    files({"suites/orders.yml": "columns: {customer_id: {references: custmers.id}}"})
    assert 'Did you mean "customers"?' in command("lint").err


def test_check_points_a_project_to_run(shop, command):
    assert "sparkdq run" in command("check sparkdq.yml orders.csv").err


def test_tables_share_a_suite_with_values_of_their_own(files):
    files(
        {
            "a.csv": "n;secret\n5;x\n",
            "s.yml": "{variables: {most: 1}, sensitive: n, columns: {n: {max: '${most}', min: '${least}'}}}",
            "sparkdq.yml": """
                variables: {least: 0}
                tables:
                  strict: {path: a.csv, suite: s.yml, sensitive: secret}
                  lenient: {path: a.csv, suite: s.yml, variables: {most: 9}}
                  waived: {path: a.csv, suite: s.yml, skip: n.max}
                """,
        }
    )
    report = sparkdq.run()
    assert [table.status for table in report] == ["closed", "open", "open"]
    assert not any(sample for sample in report["strict"].report.blocking[0].samples if 5 in sample.values())
    assert [table.status for table in sparkdq.run(variables={"least": 6})] == ["closed"] * 3


def test_a_contract_gives_each_table_its_model(files):
    tables = [
        {"name": "people", "properties": [{"name": "id", "unique": True}]},
        {"name": "pets", "properties": [{"name": "owner", "relationships": [{"to": "people.id"}]}]},
    ]
    files(
        {
            "contract.json": json.dumps({"kind": "DataContract", "apiVersion": "v3.1.0", "schema": tables}),
            "people.csv": "id\n1\n",
            "pets.csv": "owner\n2\n",
            "sparkdq.yml": """
                variables: {unused: 1}
                tables:
                  people: {path: people.csv, suite: contract.json}
                  animals: {path: pets.csv, suite: contract.json, model: pets}
                """,
        }
    )
    assert [table.status for table in sparkdq.run()] == ["open", "closed"]


def test_the_projects_zone_is_each_tables_default(files):
    rule = "columns: {at: not-in-future}"
    tables = f"{{east: {{path: a.csv, {rule}}}, west: {{path: a.csv, time-zone: UTC, {rule}}}}}"
    files({"a.csv": "at\n2024-06-01 08:00:00\n", "sparkdq.yml": f"{{time-zone: Asia/Tokyo, tables: {tables}}}"})
    report = sparkdq.run(now="2024-06-01 09:00")
    assert [table.status for table in report] == ["open", "closed"]
    assert report.timestamp.isoformat() == "2024-06-01T09:00:00+09:00"


IN_A_DATABASE = """
    sources: {shop: "${env:SHOP_URL}"}
    history: ${env:HISTORY}
    tables:
      buyers: {source: shop, table: project_people, columns: {id: unique}}
      project_orders: {source: shop, columns: {buyer: {references: buyers.id}}}
      large: {source: shop, query: SELECT * FROM project_orders WHERE buyer > 1, rows: {max: 1}}
      gone: {source: shop, rows: {min: 1}}
    """
STATEMENTS = [
    "CREATE TABLE project_people AS SELECT 1 AS id",
    "CREATE TABLE project_orders AS SELECT 1 AS buyer UNION ALL SELECT 2",
]


def assert_runs_and_hides(address, secrets, files, command, monkeypatch):
    monkeypatch.setenv("SHOP_URL", address)
    monkeypatch.setenv("HISTORY", "runs")
    files({"sparkdq.yml": IN_A_DATABASE})
    outcome = command("run --verbose --report out/r.json --report out/r.md --report out/r.xml --report out/site")
    tables = json.loads(Path("out/r.json").read_text())["tables"]
    assert {each["name"]: each["status"] for each in tables} == {
        "buyers": "open",
        "project_orders": "closed",
        "large": "open",
        "gone": "error",
    }
    written = [file.read_text() for file in Path("out").rglob("*") if file.is_file()]
    assert not [secret for secret in secrets for text in (outcome.out, outcome.err, *written) if secret in text]
    assert "${env:SHOP_URL}" in outcome.out


@pytest.mark.parametrize("database", ["postgresql"], indirect=True)
def test_tables_of_postgresql_run_and_its_address_is_never_shown(database, files, command, monkeypatch):
    for statement in STATEMENTS:
        database.execute(statement.replace("project_", f"{database.schema}.project_"))
    monkeypatch.setenv("PGOPTIONS", f"-c search_path={database.schema}")
    assert_runs_and_hides(database.address, [database.address.rpartition("@")[2]], files, command, monkeypatch)


def test_tables_of_sqlite_run_and_its_address_is_never_shown(files, command, monkeypatch):
    with closing(sqlite3.connect("private.db")) as connection:
        connection.executescript(";".join(STATEMENTS))
    assert_runs_and_hides("sqlite:///private.db", ["private.db"], files, command, monkeypatch)


def test_a_source_may_be_a_folder(files, monkeypatch):
    monkeypatch.setenv("LAKE", str(Path("private").absolute()))
    tables = "{a: {source: lake, path: a.csv, rows: {min: 1}}, b: {source: lake, path: b.csv, rows: {min: 1}}}"
    files({"private/a.csv": "x\n1\n", "sparkdq.yml": f"{{sources: {{lake: '${{env:LAKE}}'}}, tables: {tables}}}"})
    report = sparkdq.run()
    assert report["a"].report.source["path"] == "${env:LAKE}/a.csv"
    assert report["b"].error == "${env:LAKE}/b.csv: no such file or folder"


def test_an_unset_variable_stops_only_its_own_tables(files, command):
    tables = f"{{a: {TABLE}, b: {{source: shop, rows: {{min: 1}}}}}}"
    files({"a.csv": "x\n1\n", "sparkdq.yml": f"sources: {{shop: '${{env:NOT_SET_HERE}}'}}\ntables: {tables}"})
    report = sparkdq.run()
    assert report["a"].status == "open"
    assert report["b"].error == 'sparkdq.yml:1: the environment variable "NOT_SET_HERE" is not set, or is empty.'
    assert command("lint").status == 0


def test_an_error_names_the_variable_of_its_own_source(files, monkeypatch):
    for name in "AB":
        monkeypatch.setenv(name, "gone.db")
    sources = {name: f"${{env:{name}}}" for name in "AB"}
    tables = {name: {"source": name, "rows": {"min": 1}} for name in "AB"}
    files({"sparkdq.yml": json.dumps({"sources": sources, "tables": tables})})
    assert [table.error.partition(": ")[0] for table in sparkdq.run()] == ["${env:A}", "${env:B}"]


def test_a_password_is_escaped_and_a_host_is_not(monkeypatch):
    monkeypatch.setenv("WORD", "p@ss/w#rd\n")
    monkeypatch.setenv("HOST", "db:5432")
    assert fill_environment("postgresql://me:${env:WORD}@${env:HOST}/x") == "postgresql://me:p%40ss%2Fw%23rd@db:5432/x"


def test_tables_of_one_duckdb_file_all_write_to_it(files):
    import duckdb

    with duckdb.connect("shop.duckdb") as connection:
        for name in "abcd":
            connection.execute(f"CREATE TABLE {name} AS SELECT * FROM range(-1, 3) t(n)")
    tables = {name: {"source": "shop", "columns": {"n": {"min": 0}}, "passed": f"table:{name}_ok"} for name in "abcd"}
    tables["a_ok"] = {"source": "shop", "rows": {"min": 3}}
    files({"sparkdq.yml": json.dumps({"sources": {"shop": "shop.duckdb"}, "tables": tables})})
    assert [(table.status, table.error) for table in sparkdq.run()] == [("closed", None)] * 4 + [("open", None)]
