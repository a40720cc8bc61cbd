import json
from pathlib import Path

import pytest

from sparkdq.history import History
from sparkdq.reports import Report

REPORTS = "--report r.json --report r.md --report r.xml --report r.html"


@pytest.mark.parametrize(
    ("command", "cause", "is_recorded"),
    [
        ("checks.yml gone.csv", "no such file", True),
        ("checks.yml lands.csv", "missing column", True),
        ("checks.yml orders.csv --passed lands.csv", "lands.csv", True),
        ("checks.yml orders.csv --time-zone Mars", "unknown time zone", True),
        ("checks.yml orders.csv --reference lands.csv", "takes NAME=PATH", True),
        ("checks.yml gone.csv --no-record", "no such file", False),
        ("gone.yml orders.csv", "cannot read the suite", False),
    ],
)
def test_an_earlier_report_never_passes_for_a_run_that_could_not_be_made(sparkdq, command, cause, is_recorded):
    assert sparkdq(f"check checks.yml orders.csv --tag keys {REPORTS}").status == 0
    sparkdq("check checks.yml orders.csv --history runs")
    status, _, err = sparkdq(f"check {command} --history runs {REPORTS}")
    assert (status, cause in err, Report.load("r.json").status) == (2, True, "error")
    for name in ("r.md", "r.xml", "r.html"):
        assert cause in Path(name).read_text("utf-8")
        assert "gate is open" not in Path(name).read_text("utf-8")
    assert [run.status for run in History("runs").suites()[0].runs] == ["failed", *["error"] * is_recorded]


def test_the_checks_that_fit_are_shown_and_no_rows_are_saved(sparkdq):
    Path("orders.csv").write_text("ids,amount\n1,-1\n")
    status, out, err = sparkdq("check checks.yml orders.csv --passed good.csv --failed bad.csv")
    assert (status, err) == (2, 'checks.yml:3: check "id-present": missing column "id". Did you mean "ids"?\n')
    assert "1 of 3 checks could not be run (id-present), and 1 of 3 checks failed (positive)." in out
    assert not Path("good.csv").exists()
    assert not Path("bad.csv").exists()


def test_a_reference_matters_only_to_the_checks_that_name_it(sparkdq):
    Path("refs.yml").write_text("columns: {id: [required], land: {references: lands.code}}")
    assert sparkdq("check refs.yml orders.csv --reference lands=gone.csv --report r.json").status == 2
    assert [check.status for check in Report.load("r.json").checks] == ["passed", "error"]
    assert sparkdq("check checks.yml orders.csv --tag keys --reference lands=gone.csv").status == 0


@pytest.mark.parametrize(
    "suite", ["references: {lands: lands.json}\ncolumns: {id: [required]}", "references: {lands: lands.json"]
)
def test_the_report_of_an_error_replaces_no_data(sparkdq, suite):
    Path("refs.yml").write_text(suite)
    Path("lands.json").write_text('[{"code": "DE"}]')
    assert sparkdq("check refs.yml orders.csv --report lands.json --report r.json").status == 2
    assert Path("lands.json").read_text() == '[{"code": "DE"}]'
    assert Report.load("r.json").status == "error"


PROJECT = "tables: {orders: {path: orders.csv, columns: {id: [required]}}}"
GOOD = {
    "check": f"check checks.yml orders.csv --tag keys {REPORTS}",
    "run": "run --report r.json --report r.md --report site",
}


def assert_all_say_error(command, cause):
    assert json.loads(Path("r.json").read_text("utf-8"))["passed"] is False
    for name in ["r.md", *(["site/index.html"] if command == "run" else ["r.xml", "r.html"])]:
        assert cause in Path(name).read_text("utf-8")


@pytest.mark.parametrize("command", GOOD)
@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        ("--samples x", "arguments are wrong"),
        ("--jobs 0", "arguments are wrong"),
        ("--now", "arguments are wrong"),
        ("--lineage orders.csv", "cannot send lineage"),
        ("--report lands.csv/r.json", "lands.csv is a file"),
    ],
)
def test_a_refused_command_replaces_earlier_reports(sparkdq, command, mistake, cause):
    Path("sparkdq.yml").write_text(PROJECT)
    assert sparkdq(GOOD[command]).status == 0
    assert sparkdq(f"{GOOD[command]} {mistake}").status == 2
    assert_all_say_error(command, cause)


@pytest.mark.parametrize("wrong", ["check checks.yml", "--verbose check a b", "check checks.yml orders.csv --samples"])
def test_an_empty_shell_variable_replaces_earlier_reports(sparkdq, wrong):
    sparkdq(GOOD["check"])
    assert sparkdq(f"{wrong} {REPORTS.replace(' r.md', '=r.md')}").status == 2
    assert_all_say_error("check", "arguments are wrong")


@pytest.mark.parametrize(
    "command",
    [
        "check checks.yml --report data.json --report new.json",
        "check checks.yml data.xml --format csv --report data.xml --samples x",
        "run --report landing --report data.json --report new --jobs 0",
        "run --project gone.yml --report landing",
    ],
)
def test_a_command_that_is_not_understood_changes_no_data(sparkdq, command):
    Path("landing").mkdir()
    for name in ("data.json", "data.xml", "landing/a.json"):
        Path(name).write_text("[1]")
    before = {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}
    assert sparkdq(command).status == 2
    assert {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")} == before


@pytest.mark.parametrize("command", GOOD)
def test_an_interrupt_replaces_earlier_reports(sparkdq, command):
    Path("sparkdq.yml").write_text(PROJECT)
    Path(f"stops_{command}.py").write_text("raise KeyboardInterrupt")
    sparkdq(GOOD[command])
    assert sparkdq(f"{GOOD[command]} --plugin stops_{command}.py") == (2, "", "Interrupted.\n")
    assert_all_say_error(command, "the run was interrupted")
