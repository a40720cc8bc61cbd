import subprocess
import sys
from importlib.metadata import version
from pathlib import Path


def test_lint_passes_a_sound_suite_though_the_data_would_fail(sparkdq):
    assert sparkdq("lint checks.yml") == (0, "checks.yml: no mistakes in 3 checks.\n", "")
    assert sparkdq("lint checks.yml orders.csv").status == 0


def test_lint_finds_sql_mistakes_without_data(sparkdq):
    Path("checks.yml").write_text("- {check: null-check, check-id: a, columns: [id], where: 'id >'}")
    status, _, err = sparkdq("lint checks.yml")
    assert status == 2
    assert err.startswith('checks.yml:1: check "a": ')


def test_lint_with_data_tells_every_name_that_does_not_fit(sparkdq):
    status, _, err = sparkdq("lint checks.yml lands.csv")
    assert status == 2
    assert [line.split(": ")[0] for line in err.splitlines()] == [
        "checks.yml:3",
        "checks.yml:4",
        "checks.yml:5",
    ]


def test_explain_shows_the_sql_and_the_passes(sparkdq):
    status, out, _ = sparkdq("explain checks.yml orders.csv --var low=4242")
    checks, passes = out.split("\nPasses\n")
    assert status == 0
    assert "4242" in checks.partition("  positive\n")[2]
    assert passes.startswith("  1. ")


def test_explain_says_where_a_value_is_unreadable(sparkdq, tmp_path):
    (tmp_path / "stray.csv").write_text("v\n1\n2\nabc\n")
    (tmp_path / "stray.yml").write_text("checks:\n- {check: sql-check, check-id: a, condition: v > 0}\n")
    out = sparkdq("explain stray.yml stray.csv")[1]
    assert "[`v` is unreadable as bigint]" in out
    assert "IS NULL" not in out


def test_the_version_is_the_distributions(sparkdq):
    assert sparkdq("--version") == (0, f"sparkdq {version('sparkdq')}\n", "")


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "sparkdq", "--help"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    packages = {line.rpartition("|")[2].strip().partition(".")[0] for line in imports.splitlines()}
    assert "typer" in packages
    assert packages.isdisjoint({"polars", "pyspark", "duckdb", "pydantic", "ruamel"})


def test_lint_without_data_tells_what_it_leaves_to_the_run(sparkdq):
    Path("checks.yml").write_text(
        "references: {lands: lands.csv}\nchecks:\n"
        "- {check: lookup-check, check-id: a, columns: [id], reference-dataset: shops, condition: lenght(id) > 0}"
    )
    status, out, _ = sparkdq("lint checks.yml")
    assert status == 0
    assert 'checks.yml:3: check "a": the reference "shops" is not in the suite' in out
    assert 'Did you mean "length"' in out
    Path("checks.yml").write_text(Path("checks.yml").read_text().replace("shops", "land"))
    assert sparkdq("lint checks.yml --reference land=other.csv").status == 0
    status, _, err = sparkdq("lint checks.yml")
    assert status == 2
    assert 'Did you mean "lands"' in err


def test_verbose_gives_each_query_on_standard_error_and_changes_no_result(sparkdq):
    status, out, err = sparkdq("check checks.yml orders.csv --verbose")
    assert "count the failures, and take the measures\n  scan the data" in err
    assert sparkdq("check checks.yml orders.csv --no-optimize") == (status, out, "")
