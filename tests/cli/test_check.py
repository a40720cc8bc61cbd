import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from sparkdq.core import ConditionCheck
from sparkdq.core.registry import REGISTRY

CHECK = "check checks.yml orders.csv"
PROGRAM = [sys.executable, "-m", "sparkdq"]


def saved_report():
    return json.loads(Path("report.json").read_text())


@pytest.mark.parametrize(
    ("options", "status"),
    [
        ("", 1),
        ("--skip positive", 0),
        ("--skip positive --fail-on warning", 1),
        ("--tag keys --fail-on warning", 0),
        ("--var low=-1000", 0),
        ("--null-value NA --null-value -777", 0),
    ],
)
def test_the_exit_status_is_the_gate(sparkdq, options, status):
    outcome = sparkdq(f"{CHECK} {options}")
    assert (outcome.status, outcome.err) == (status, "")
    assert f"The gate is {'closed' if status else 'open'}" in outcome.out


def test_no_rows_close_the_gate_unless_that_is_allowed(sparkdq):
    Path("orders.csv").write_text("id,amount\n")
    assert (sparkdq(CHECK).status, sparkdq(f"{CHECK} --allow-empty").status) == (1, 0)
    Path("checks.yml").write_text("allow-empty: true\n" + Path("checks.yml").read_text())
    assert sparkdq(CHECK).status == 0


def test_a_reference_on_the_command_line_replaces_the_suites(sparkdq):
    Path("all.csv").write_text("code\nDE\nFR\nXX\n")
    Path("checks.yml").write_text(
        "references: {lands: lands.csv}\nchecks:\n"
        "- {check: foreign-key-check, check-id: a, column: land,"
        " reference-dataset: lands, reference-column: code}"
    )
    assert (sparkdq(CHECK).status, sparkdq(f"{CHECK} --reference lands=all.csv").status) == (1, 0)


def test_the_time_the_zone_and_the_format_reach_the_run(sparkdq):
    Path("orders.csv").rename("orders.dat")
    Path("checks.yml").write_text("- {check: freshness-check, check-id: a, column: day, interval: 2, period: hour}")
    command = "check checks.yml orders.dat --format csv --now 2024-06-02T01:00:00Z"
    assert (sparkdq(command).status, sparkdq(f"{command} --time-zone Asia/Tokyo").status) == (0, 1)


def test_logs_and_files_hold_rows_only_when_asked(sparkdq):
    assert "-777" not in sparkdq(f"{CHECK} --report report.json").out
    assert [(check["failed_rows"], check["samples"]) for check in saved_report()["checks"]] == [
        (0, []),
        (1, []),
        (1, []),
    ]
    assert "e.g. amount=-777" in sparkdq(f"{CHECK} --report report.json --samples 2").out
    assert saved_report()["checks"][1]["samples"] == [{"amount": -777}]


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="needs a pseudo-terminal")
def test_a_terminal_shows_samples_which_stay_out_of_the_file(folder):
    screen, terminal = os.openpty()
    with subprocess.Popen([*PROGRAM, *CHECK.split(), "--report", "report.json"], stdout=terminal):
        os.close(terminal)
        shown = b""
        with suppress(OSError):
            while chunk := os.read(screen, 4096):
                shown += chunk
    os.close(screen)
    assert b"e.g. amount=-777" in shown
    assert "-777" not in json.dumps(saved_report()["checks"])


def test_a_reader_that_has_left_changes_neither_the_status_nor_the_report(folder):
    reader, writer = os.pipe()
    os.close(reader)
    command = [*PROGRAM, *CHECK.split(), "--skip", "positive", "--report", "report.json"]
    ended = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (ended.returncode, ended.stderr, saved_report()["passed"]) == (0, b"", True)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("check gone.yml orders.csv", "gone.yml: cannot read the suite"),
        ("check orders.csv checks.yml", "orders.csv:1: a suite is a list of checks"),
        ("check checks.yml gone.csv", "gone.csv: no such file"),
        ("check checks.yml gone.csv --report lands.csv/report.json", "lands.csv/report.json: cannot write the report"),
        ("profile gone.csv --report lands.csv/p.json", "lands.csv/p.json: cannot write the profile"),
        ("profile . --report p.json", "p.json: cannot write the profile: it would replace an input"),
        ("history gone --report h.json", "h.json: cannot write the charts"),
        ("check checks.json orders.csv --report ./checks.json", "would replace an input"),
        (f"{CHECK} --reference r=r.json --report r.json", "would replace an input"),
        ("check checks.yml . --report day.json", "would replace an input"),
        (f"{CHECK} --passed o.json --output-format jsonl --report o.json", "overlaps the output"),
        (f"{CHECK} --passed runs --history runs", "would change an input"),
        (f"{CHECK} --var low", "--var takes NAME=VALUE"),
        (f"{CHECK} --var low=1 --var low=2", 'gives "low" twice'),
        (f"{CHECK} --var low=x", 'the variable "low" must be a number'),
        (f"{CHECK} --reference lands.csv", "--reference takes NAME=PATH"),
        (f"{CHECK} --time-zone Mars", 'unknown time zone "Mars"'),
        (f"{CHECK} --now tomorrow", "now"),
        (f"{CHECK} --skip \x1b[2J", r'no check has the id "\x1b[2J"'),
    ],
)
def test_a_run_that_cannot_be_made_gives_one_message_and_status_2(sparkdq, command, message):
    status, out, err = sparkdq(command)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err


def test_a_wrong_option_gives_status_2(sparkdq):
    assert sparkdq(f"{CHECK} --engine duck").status == 2


@pytest.mark.parametrize("error", [ValueError("a row's value"), SystemExit(1), KeyboardInterrupt()])
def test_an_unexpected_error_gives_status_2_and_quotes_no_data(sparkdq, monkeypatch, error):
    class BrokenCheck(ConditionCheck):
        def holds(self, table):
            raise error

    monkeypatch.setitem(REGISTRY, "broken-check", BrokenCheck)
    Path("checks.yml").write_text("- {check: broken-check, check-id: a}")
    status, _, err = sparkdq(CHECK)
    assert (status, err.count("\n")) == (2, 1)
    assert "a row's value" not in err
