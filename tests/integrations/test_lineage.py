"""OpenLineage's events, and their way to a file or to a server on loopback."""

import datetime as dt
import json
import os
import sqlite3
import threading
from contextlib import closing
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest.mock import patch

import polars as pl
import pytest

import sparkdq
from sparkdq.exceptions import DataAccessError
from sparkdq.integrations.openlineage import emit, events, require_destination
from sparkdq.reports import Report
from sparkdq.reports.project import ProjectReport, TableReport
from tests.support.servers import free_port

pytest.importorskip("openlineage.client")

NOW = dt.datetime(2024, 6, 1, 12, tzinfo=dt.UTC)
ROWS = pl.DataFrame({"id": [1, 2, None], "email": ["a@x", "private-text", "c@x"], "total": [5, 987654321, 7]})
SUITE = {
    "name": "orders",
    "checks": [
        {"check": "null-check", "check-id": "has-id", "columns": ["id"], "description": "Billing needs it."},
        {"check": "regex-match-check", "check-id": "email", "column": "email", "pattern": "@", "severity": "warning"},
        {"check": "null-check", "check-id": "mostly", "columns": ["id", "email"], "tolerance": 1},
        {"check": "metric-check", "check-id": "largest", "metric": "max(total)", "max-value": 10, "group-by": "email"},
        {"check": "metric-check", "check-id": "peak", "metric": "max(total)", "min-value": 1},
    ],
}


@pytest.fixture(autouse=True)
def _no_configuration(tmp_path, monkeypatch):
    """The client reads its destination from the environment, the working folder and the home folder."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("OPENLINEAGE")}
    monkeypatch.chdir(tmp_path)
    with patch.dict(os.environ, kept | {"HOME": str(tmp_path), "no_proxy": "*"}, clear=True):
        yield


@pytest.fixture(scope="module")
def report():
    return sparkdq.validate(ROWS, SUITE, now=NOW).report(samples=5)


@pytest.fixture(scope="module")
def project(report):
    good = sparkdq.validate(ROWS.head(1), SUITE, now=NOW).report()
    missing = Report.of_error("events", "landing: no such folder", NOW)
    tables = [TableReport("orders", "finance", report), TableReport("good", None, good)]
    return ProjectReport("shop", NOW, [*tables, TableReport("events", None, missing)])


@pytest.fixture
def server():
    """Keeps each request, and answers with what `server.answer` gives for its event."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            event = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.requests.append((self.path, self.headers["Authorization"], event))
            self.send_response(server.answer(event))
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.answer = [], lambda event: 201
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def assertions_of(report):
    facet = events(report)[-1]["inputs"][0]["inputFacets"]["dataQualityAssertions"]
    return {each["name"]: each for each in facet["assertions"]}


def dataset_of(report):
    (dataset,) = events(report)[-1]["inputs"]
    return dataset["namespace"], dataset["name"]


def test_a_closed_gate_is_a_failed_run(report):
    start, end = events(report)
    assert (start["eventType"], end["eventType"]) == ("START", "FAIL")
    assert start["run"]["runId"] == end["run"]["runId"] != events(report)[0]["run"]["runId"]
    assert (end["job"]["namespace"], end["job"]["name"]) == ("sparkdq", "orders")
    assert end["run"]["facets"]["nominalTime"]["nominalStartTime"] == "2024-06-01T12:00:00+00:00"
    assert end["run"]["facets"]["errorMessage"]["message"] == report.verdict
    assert end["inputs"][0]["inputFacets"]["dataQualityMetrics"]["rowCount"] == 3


def test_each_check_is_an_assertion(report):
    found = assertions_of(report)
    assert {name: (each["success"], each["status"], each["severity"]) for name, each in found.items()} == {
        "has-id": (False, "fail", "error"),
        "email": (False, "fail", "warn"),
        "mostly": (True, "pass", "error"),
        "largest": (False, "fail", "error"),
        "peak": (True, "pass", "error"),
    }
    assert [found[name].get("column") for name in ("has-id", "mostly", "peak")] == ["id", None, "total"]
    assert found["has-id"]["description"] == "Billing needs it."
    assert found["has-id"]["actual"] == "1 of 3 rows (33.3%)"
    assert found["mostly"]["params"] == {"checkedRows": 3, "failedRows": 1, "tolerance": 1}


def test_a_check_that_could_not_run_is_no_success(report):
    check = replace(report.checks[-1], status="error", error='missing column "total".')
    found = assertions_of(replace(report, checks=[check], error=check.error))["peak"]
    assert (found["success"], found["status"], found["actual"]) == (False, "error", check.error)


def test_a_check_that_waits_for_a_history_is_skipped(tmp_path):
    suite = {"name": "orders", "checks": [{"check": "anomaly-check", "check-id": "volume", "metric": "count(*)"}]}
    report = sparkdq.validate(ROWS, suite, history=tmp_path).report()
    assert (assertions_of(report)["volume"]["status"], events(report)[-1]["eventType"]) == ("skip", "COMPLETE")


def test_events_hold_no_value_of_the_data(report):
    for value in ("private-text", "987654321"):
        assert value in json.dumps(report.to_dict())
        assert value not in json.dumps(events(report))


def test_a_project_is_the_parent_of_its_tables(project, monkeypatch):
    monkeypatch.setenv("OPENLINEAGE_NAMESPACE", "nightly")
    first, *tables, last = events(project)
    assert [(each["job"]["name"], each["eventType"]) for each in (first, *tables[1::2], last)] == [
        ("shop", "START"),
        ("shop.orders", "FAIL"),
        ("shop.good", "COMPLETE"),
        ("shop.events", "FAIL"),
        ("shop", "FAIL"),
    ]
    for parent in (each["run"]["facets"]["parent"] for each in tables):
        assert parent["run"]["runId"] == first["run"]["runId"]
        assert (parent["job"]["namespace"], parent["job"]["name"]) == ("nightly", "shop")
    assert tables[1]["inputs"][0]["facets"]["ownership"]["owners"] == [{"name": "finance"}]
    assert tables[5]["run"]["facets"]["errorMessage"]["message"] == "landing: no such folder"
    assert tables[5]["inputs"] == []


def test_each_facet_is_where_the_clients_classes_put_it(project):
    """The client ships no JSON schema, but classes that are generated from them."""
    from openlineage.client import facet_v2
    from openlineage.client.generated import base

    def facets_in(holder, key, kind):
        classes = {each._get_schema(): each for each in kind.__subclasses__()}
        for name, facet in holder.get(key, {}).items():
            fields = {field: value for field, value in facet.items() if not field.startswith("_")}
            assert isinstance(classes[facet["_schemaURL"]](**fields), facet_v2.BaseFacet)
            yield name

    seen = set()
    for event in json.loads(json.dumps(events(project), allow_nan=False)):
        assert event["schemaURL"] == base.RunEvent._get_schema()
        seen |= {*facets_in(event["run"], "facets", base.RunFacet), *facets_in(event["job"], "facets", base.JobFacet)}
        for dataset in event["inputs"]:
            seen |= {*facets_in(dataset, "facets", base.DatasetFacet)}
            seen |= {*facets_in(dataset, "inputFacets", base.InputDatasetFacet)}
    quality = {"dataQualityAssertions", "dataQualityMetrics"}
    assert seen == {"nominalTime", "parent", "errorMessage", "jobType", "ownership", *quality}


@pytest.mark.parametrize(
    ("file", "given", "name"),
    [
        ("orders.csv", "orders.csv", "orders.csv"),
        ("orders [1].csv", "orders [1].csv", "orders [1].csv"),
        ("landing/a.csv", "landing/*.csv", "landing"),
        ("landing/day=2024-06-01/a.csv", "landing/day=2024-06-01/a.csv", "landing"),
    ],
)
def test_files_go_by_their_absolute_path_without_partitions(tmp_path, file, given, name):
    (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
    ROWS.write_csv(tmp_path / file)
    assert dataset_of(sparkdq.validate(given, SUITE).report()) == ("file", str(tmp_path / name))


def test_tables_in_files_go_by_their_file(tmp_path):
    import duckdb

    for connect, file in [(sqlite3.connect, "shop.sqlite"), (duckdb.connect, "shop.duckdb")]:
        with closing(connect(file)) as connection:
            connection.execute("CREATE TABLE orders AS SELECT 1 AS id")
    suite = {"columns": {"id": "required"}}
    assert [dataset_of(sparkdq.validate(f"shop.{kind}#orders", suite).report()) for kind in ("sqlite", "duckdb")] == [
        (f"sqlite://{tmp_path}/shop.sqlite", "orders"),
        (f"duckdb://{tmp_path}/shop.duckdb", "shop.main.orders"),
    ]


@pytest.mark.parametrize(
    ("path", "about", "name"),
    [
        ("s3://lake/raw/orders.parquet", {}, ("s3://lake", "raw/orders.parquet")),
        ("s3://lake/raw/ssn=***/*.csv", {}, ("s3://lake", "raw")),
        ("postgresql://db/shop", {"table": "orders"}, ("postgres://db:5432", "shop.public.orders")),
        ("postgres://db:6432/shop", {"table": 'sales."Orders"'}, ("postgres://db:6432", "shop.sales.Orders")),
        ("postgresql://db/shop", {"query": "SELECT 'private-text'"}, ("sparkdq", "orders")),
        ("postgresql://...", {"table": "t"}, ("sparkdq", "orders")),
        ("postgresql:///shop", {"table": "t"}, ("sparkdq", "orders")),
        ("${env:SHOP_URL}", {"table": "t"}, ("sparkdq", "orders")),
        ("${env:LAKE}/orders.csv", {}, ("sparkdq", "orders")),
        ("-", {}, ("sparkdq", "orders")),
    ],
)
def test_remote_datasets_follow_the_conventions_or_reveal_nothing(report, path, about, name):
    source = {"path": path, "format": "postgresql" if about else "csv", **about}
    assert dataset_of(replace(report, source=source)) == name


def test_a_file_is_appended_to(report, tmp_path):
    require_destination("new/lineage.jsonl")
    assert not (tmp_path / "new").exists()
    assert emit(report, "new/lineage.jsonl") == emit(report, "new/lineage.jsonl") == []
    lines = (tmp_path / "new/lineage.jsonl").read_text().splitlines()
    assert [json.loads(line)["eventType"] for line in lines] == ["START", "FAIL"] * 2


@pytest.mark.parametrize(("path", "posted_to"), [("", "/api/v1/lineage"), ("/in/events?k=1", "/in/events?k=1")])
def test_a_server_gets_every_event(project, server, path, posted_to, monkeypatch):
    monkeypatch.setenv("OPENLINEAGE_API_KEY", "of-another-server")
    assert emit(project, server.url + path) == []
    assert [request[:2] for request in server.requests] == [(posted_to, None)] * 8


def test_default_is_the_clients_own_configuration(report, server, tmp_path, monkeypatch):
    (tmp_path / "openlineage.yml").write_text(f"transport: {{type: http, url: '{server.url}', endpoint: file}}")
    assert emit(report, "default") == []
    (tmp_path / "openlineage.yml").unlink()
    monkeypatch.setenv("OPENLINEAGE_URL", server.url)
    monkeypatch.setenv("OPENLINEAGE_API_KEY", "key")
    assert emit(report, "default") == []
    assert [request[:2] for request in server.requests[::2]] == [("/file", None), ("/api/v1/lineage", "Bearer key")]


def test_a_dead_server_is_reported_once_and_without_secrets(report):
    many = ProjectReport("shop", NOW, [TableReport(f"t{n}", None, report) for n in range(200)])
    place = f"127.0.0.1:{free_port()}"
    assert emit(many, f"http://user:hunter2@{place}/hunter2?key=hunter2") == [
        f"402 of 402 lineage events were not sent to http://{place}: it cannot be reached, or did not answer."
    ]


@pytest.mark.parametrize(("status", "unsent", "requests"), [(422, 2, 8), (401, 7, 2), (503, 7, 3)])
def test_sending_goes_on_only_past_a_refusal_of_one_event(project, server, status, unsent, requests):
    server.answer = lambda event: status if event["job"]["name"] == "shop.orders" else 201
    assert emit(project, server.url) == [
        f"{unsent} of 8 lineage events were not sent to {server.url}: it answered with status {status}."
    ]
    assert len(server.requests) == requests


def test_a_silent_server_is_given_up_on(project, server, monkeypatch):
    monkeypatch.setattr("sparkdq.integrations.openlineage.delivery.PATIENCE", 0.05)
    monkeypatch.setenv("OPENLINEAGE_URL", server.url)
    released = threading.Event()
    server.answer = lambda event: released.wait() and 201
    try:
        assert emit(project, "default") == [
            "8 of 8 lineage events were not sent to default: it did not answer in time."
        ]
    finally:
        released.set()


@pytest.mark.parametrize(
    ("destination", "cause"),
    [
        ("lineage.json", "give an http:// or https:// URL"),
        ("ftp://user:hunter2@127.0.0.1/a.jsonl", "give an http:// or https:// URL"),
        ("http://", "malformed"),
        ("http://user:hunter2@127.0.0.1:port", "malformed"),
        ("data.jsonl", "something other than events"),
        ("data.jsonl/a.jsonl", "not a directory"),
        ("default", "Set OPENLINEAGE_URL"),
    ],
)
def test_a_destination_that_cannot_work_is_refused(report, tmp_path, destination, cause):
    (tmp_path / "data.jsonl").write_text('{"id": 1}\n')
    with pytest.raises(DataAccessError, match=cause) as refusal:
        require_destination(destination)
    assert "hunter2" not in str(refusal.value)
    assert emit(report, destination) == [str(refusal.value)]
    assert (tmp_path / "data.jsonl").read_text() == '{"id": 1}\n'
