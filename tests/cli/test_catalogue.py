from pathlib import Path

import pytest

import sparkdq.checks as catalogue
from sparkdq.cli.catalogue.entries import entries
from sparkdq.cli.catalogue.markdown import page
from sparkdq.management import CheckSet

ENTRIES = [entry for group in entries(built_in_only=True).values() for entry in group]


def test_the_reference_page_is_current():
    committed = (Path(__file__).parents[2] / "docs/checks.md").read_text("utf-8")
    assert committed == page(), "Run: python -m sparkdq.cli.catalogue"


@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry.name)
def test_a_check_is_described_and_its_two_examples_build_the_same_check(entry, tmp_path):
    (tmp_path / "example.yml").write_text(entry.yaml)
    (from_yaml,) = CheckSet.from_file(tmp_path / "example.yml")
    assert from_yaml == eval(entry.python, dict(vars(catalogue))).to_check()
    assert entry.summary
    assert all(parameter.description for parameter in entry.parameters)


def test_list_names_every_check_within_80_columns(sparkdq, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    out = sparkdq("list").out
    assert all(f"\n  {entry.name} " in out for entry in ENTRIES)
    assert max(map(len, out.splitlines())) <= 80


def test_list_shows_one_checks_parameters_and_examples(sparkdq):
    out = sparkdq("list numeric-min-check").out
    assert all(part in out for part in ["The lower bound. Required.", "min-value: 0", "NumericMinCheckConfig("])
    assert sparkdq("list numeric-min").out == out


def test_list_offers_the_nearest_name(sparkdq):
    status, _, err = sparkdq("list freshnes-check")
    assert (status, err) == (2, 'unknown check "freshnes-check". Did you mean "freshness-check"?\n')
