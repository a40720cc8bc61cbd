"""The package as a user gets it: in a fresh environment, away from the checkout, with no pyspark."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]

# Counted with DuckDB.
FAILED_ROWS = {
    "tailnum.required": 28,
    "arr_time.required": 5,
    "dep_delay.max": 1,
    "tailnum.matches": 210,
    "arr_delay < dep_delay + 60": 17,
    "carrier.references": 0,
    "dest.references": 78,
    "tailnum.references": 450,
    "dep_time.completeness-ratio": 250,
}


def run(*command, cwd):
    # Git's variables, which its hooks set, would lead back to the checkout. So would PYTHONPATH.
    variables = {name: value for name, value in os.environ.items() if not name.startswith(("GIT_", "PYTHON"))}
    variables["PYTHONUTF8"] = "1"
    done = subprocess.run(command, cwd=cwd, env=variables, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def built_wheel(folder):
    run("uv", "build", "--python", sys.executable, "--out-dir", folder / "dist", cwd=ROOT)
    (wheel,) = (folder / "dist").glob("*.whl")
    return wheel


def git_url(folder):
    """A repository of the working tree, so that uncommitted changes are tested too."""
    repository = folder / "repository"
    shutil.copytree(ROOT / "src", repository / "src")
    for file in ROOT.iterdir():
        if file.is_file() and file.name != ".git":
            shutil.copy(file, repository)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    for command in (["init"], ["add", "."], [*author, "commit", "--message", "Snapshot"]):
        run("git", *command, cwd=repository)
    return f"git+{repository.as_uri()}"


needs_git = pytest.mark.skipif(not shutil.which("git"), reason="installing from a git URL needs git")


@pytest.mark.parametrize("source", [built_wheel, pytest.param(git_url, marks=needs_git)])
def test_the_installed_package_runs_the_example_without_pyspark(source, tmp_path):
    programs = tmp_path / "environment" / ("Scripts" if os.name == "nt" else "bin")
    run("uv", "venv", "--python", sys.executable, programs.parent, cwd=tmp_path)
    run("uv", "pip", "install", "--python", programs.parent, source(tmp_path), cwd=tmp_path)
    installed = run("uv", "pip", "freeze", "--python", programs.parent, cwd=tmp_path)
    assert "polars" in installed
    assert "pyspark" not in installed

    shutil.copytree(ROOT / "examples" / "flights", tmp_path / "flights")
    arguments = ["check", "flights/checks.yml", "flights/flights.csv", "--report", "report.json"]
    shown = run(programs / "sparkdq", *arguments, "--report", "report.html", cwd=tmp_path)

    assert "28 of 3,368" in shown
    assert "The gate is open." in shown
    assert "<h1>The gate is open</h1>" in (tmp_path / "report.html").read_text(encoding="utf-8")
    report = json.loads((tmp_path / "report.json").read_text(encoding="utf-8"))
    checks = {check["check_id"]: check for check in report["checks"]}
    assert {name: checks[name]["failed_rows"] for name in FAILED_ROWS} == FAILED_ROWS
