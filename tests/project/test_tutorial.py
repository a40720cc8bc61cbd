"""Follows the tutorial from top to bottom, in an empty folder."""

import doctest
import os
import subprocess
import sysconfig

import yaml

from tests.project.pages import ROOT, blocks_of

BLOCKS = list(blocks_of(ROOT / "docs/tutorial.md"))


def shell(script, folder):
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    variables = os.environ | {"PATH": path, "PYTHONUTF8": "1", "GITHUB_STEP_SUMMARY": "summary.md"}
    return subprocess.run(["bash", "-c", script], cwd=folder, env=variables, capture_output=True, encoding="utf-8")


def save(block, folder):
    (folder / block.file).parent.mkdir(parents=True, exist_ok=True)
    (folder / block.file).write_text(block.text, encoding="utf-8")


def test_each_command_prints_what_is_shown(tmp_path):
    for block in BLOCKS:
        if block.file:
            save(block, tmp_path)
        elif block.language == "console":
            lines = block.text.splitlines(keepends=True)
            done = shell("".join(line[2:] for line in lines if line.startswith("$ ")), tmp_path)
            shown = "".join(line for line in lines if not line.startswith("$ "))
            printed = done.stdout + done.stderr
            assert doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS), f"{block.line}: {printed}"
    assert [line[0] for line in (tmp_path / "quarantine.csv").read_text().splitlines()[1:]] == ["3", "5", "6"]
    assert (tmp_path / "report.html").is_file()


def test_the_workflow_passes_until_a_second_amount_is_negative(tmp_path):
    for block in BLOCKS:
        if block.file:
            save(block, tmp_path)
    *_, check, summary = yaml.safe_load((tmp_path / ".github/workflows/data.yml").read_text())["jobs"]["check"]["steps"]
    assert shell(check["run"], tmp_path).returncode == 0

    with (tmp_path / "orders.csv").open("a") as orders:
        orders.write("9,ivy@example.com,-1.00,open,2024-06-05,\n")
    assert [shell(step["run"], tmp_path).returncode for step in (check, summary)] == [1, 0]
    assert "The gate is closed" in (tmp_path / "summary.md").read_text("utf-8")
