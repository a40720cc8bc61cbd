import polars as pl

import sparkdq
from sparkdq.core import Severity
from sparkdq.reports import TopValue
from sparkdq.reports.terminal import render

TOLERATED = {
    "check_id": "tail-known",
    "expectation": "tailnum in planes",
    "status": "tolerated",
    "tolerance": "1%",
    "checked_rows": 9120,
    "failed_rows": 48,
}


def test_each_check_is_one_line_with_its_evidence_below(report_of):
    report = report_of(
        {"samples": [{"end": 25, "start": None}], "top_values": [TopValue({"end": "25 "}, 2)]},
        TOLERATED,
        {"check_id": "rows", "kind": "aggregate", "expectation": "rows >= 5", "metrics": {"actual": 3}}
        | {"severity": Severity.WARNING},
        {"check_id": "fine", "status": "passed", "failed_rows": 0},
        {"check_id": "idle", "status": "passed", "checked_rows": 0, "failed_rows": 0, "where": "a"},
    )
    assert render(report, width=80).splitlines() == [
        "flights: 5 checks (polars)",
        "",
        "✗ end-after-start  end > start          2 of 3 rows (66.7%)",
        "    e.g. end=25, start=NULL",
        '    commonest: end="25 " (2)',
        "~ tail-known       tailnum in planes    48 of 9,120 (0.5%), within 1%",
        "! rows             rows >= 5            failed",
        "    actual=3",
        "✓ fine             end > start          passed",
        "- idle             end > start where a  saw no rows",
        "",
        "3 rows: 1 passed (33.3%); 2 failed.",
        "The gate is closed: 1 of 5 checks failed (end-after-start).",
    ]


def test_long_text_fits_80_columns(report_of):
    long = {"check_id": "a" * 45, "expectation": "word " * 40, "samples": [{"a": "x" * 999, "b": "y" * 999}]}
    lines = render(report_of(long, TOLERATED), width=80).splitlines()
    assert max(map(len, lines)) <= 80
    assert sum(line.count("word") for line in lines) == 40


def test_no_text_of_a_user_steers_the_terminal(report_of):
    text = "[red]\x1b[2J\x9b\r\n\u202e"
    check = dict.fromkeys(["check_id", "expectation", "where", "description"], text)
    shown = render(report_of(check | {"samples": [{text: text}], "metrics": {text: [text]}}))
    assert all(line.isprintable() for line in shown.split("\n"))
    assert r"[red]\x1b[2J\x9b\r\n\u202e" in shown


def test_an_empty_input_is_said_to_close_the_gate(report_of):
    report = report_of({"status": "passed", "checked_rows": 0, "failed_rows": 0}, rows=0, failed=0)
    assert str(report).endswith("The gate is closed: the input has no rows.")


def test_marks_have_an_ascii_form(report_of):
    assert render(report_of({}, {"status": "passed"}), unicode=False).isascii()


def test_a_report_is_true_if_the_gate_is_open(report_of):
    reports = report_of({"status": "passed"}), report_of({}), report_of({"status": "passed"}, rows=0, failed=0)
    assert list(map(bool, reports)) == [True, False, False]


def test_a_reports_repr_gives_its_verdict_and_no_value():
    suite = {"name": "orders", "checks": [{"check": "null-check", "check-id": "has-id", "columns": ["id"]}]}
    report = sparkdq.validate(pl.DataFrame({"id": [1, None]}), suite).report()
    assert repr(report) == "<Report 'orders': gate closed, 1 check, 2 rows>"
