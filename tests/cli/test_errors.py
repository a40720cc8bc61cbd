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
