"""Runs the recipes as their readers would, on data that opens the gate and on data that closes it."""

import os
import re
import subprocess
import sysconfig
from xml.etree import ElementTree

import jinja2
import polars as pl
import pytest
import yaml

from tests.project.pages import ROOT, blocks_of

GOOD, BAD = "id,amount\n1,5\n2,7\n", "id,amount\n1,5\n2,\n"


@pytest.fixture
def shell(tmp_path):
    for block in blocks_of(ROOT / "docs/recipes.md"):
        (tmp_path / block.file).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / block.file).write_text(block.text)
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    variables = os.environ | {"PATH": path, "GITHUB_STEP_SUMMARY": str(tmp_path / "summary")}
    return lambda command: subprocess.run(
        ["bash", "-ec", command], cwd=tmp_path, env=variables, capture_output=True, encoding="utf-8"
    )


def test_pytest_fails_the_gate_and_the_check_that_closed_it(shell, tmp_path):
    (tmp_path / "orders.csv").write_text(BAD)
    printed = shell("PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 pytest -v test_orders.py").stdout
    assert dict(re.findall(r"::(\S+) (PASSED|FAILED)", printed)) == {
        "test_gate": "FAILED",
        "test_check[no-repeats]": "PASSED",
        "test_check[amount-present]": "FAILED",
    }
    assert "amount not NULL: 1 of 2 rows failed" in printed


@pytest.mark.parametrize(("rows", "status", "gate"), [(GOOD, 0, "open"), (BAD, 1, "closed")], ids=["open", "closed"])
def test_the_workflow_publishes_its_reports_either_way(shell, tmp_path, rows, status, gate):
    (tmp_path / "orders.csv").write_text(rows)
    steps = yaml.safe_load((tmp_path / ".github/workflows/data.yml").read_text())["jobs"]["check"]["steps"]
    *_, check, summary, upload = steps
    assert [shell(step["run"]).returncode for step in (check, summary)] == [status, 0]
    assert summary["if"] == upload["if"] == "${{ !cancelled() }}"
    assert f"The gate is {gate}" in (tmp_path / "summary").read_text("utf-8")
    assert all((tmp_path / name).is_file() for name in upload["with"]["path"].split())
    assert len(ElementTree.parse(tmp_path / "report.xml").findall(".//failure")) == status


def test_a_scheduled_retry_replaces_its_day_in_the_history(shell, tmp_path):
    dag = (tmp_path / "orders_dag.py").read_text()
    compile(dag, "orders_dag.py", "exec")
    command = jinja2.Template(re.search(r'bash_command="(.*?)"', dag)[1])
    (tmp_path / "orders").mkdir()
    for day, rows, status in [("2024-06-02", BAD, 1), ("2024-06-01", GOOD, 0), ("2024-06-02", GOOD, 0)]:
        (tmp_path / f"orders/{day}.csv").write_text(rows)
        done = shell(command.render(ds=day))
        assert done.returncode == status, done.stderr
        assert (tmp_path / f"report-{day}.html").is_file()
    stored = pl.read_parquet(tmp_path / "history/**/*.parquet").filter(level="run").sort("run_at")
    assert stored.select(pl.col("run_at").dt.day(), "status").rows() == [(1, "passed"), (2, "passed")]
