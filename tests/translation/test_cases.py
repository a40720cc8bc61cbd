from itertools import groupby

import pytest

import sparkdq
from sparkdq import CheckSet
from sparkdq.management.translation.draft import draft_of
from sparkdq.management.translation.printing import as_suite
from sparkdq.management.translation.reading import read_paths
from tests.translation import pages
from tests.translation.cases import TABLE, TOOLS, runs_of, verdict_of, write_files

CASES = [
    pytest.param(list(runs), id=f"{tool}-{name}")
    for tool in TOOLS
    for name, runs in groupby(runs_of(tool), lambda run: run.name.rpartition("-")[0])
]


def described(checks):
    return [(type(check), check.model_dump()) for check in checks]


@pytest.mark.parametrize("runs", CASES)
def test_a_rule_gives_its_own_tools_verdicts_and_prints_as_the_same_suite(runs, tmp_path):
    path = write_files(runs[0].tool, runs[0].case, tmp_path)
    checks = CheckSet.from_file(path, model=TABLE)
    results = (sparkdq.validate(run.frames[TABLE], checks, references=run.frames) for run in runs)
    assert [verdict_of(result.report(samples=0)) for result in results] == [run.verdict for run in runs]

    tables = read_paths([path])
    (printed := tmp_path / "printed.yml").write_text(
        as_suite(draft_of(next(table for table in tables if table.name == TABLE)), tables), encoding="utf-8"
    )
    assert described(CheckSet.from_file(printed)) == described(checks)


@pytest.mark.parametrize("tool", TOOLS)
def test_each_kind_is_tried_on_good_data_bad_data_and_nulls(tool):
    tried = {}
    for run in runs_of(tool):
        has_nulls = any(column.has_nulls() for column in run.frames[TABLE])
        tried.setdefault(run.case["kind"], set()).update([run.verdict == "pass", *(["nulls"] if has_nulls else [])])
    assert tried
    assert [kind for kind, seen in tried.items() if seen != {True, False, "nulls"}] == []


@pytest.mark.parametrize("tool", TOOLS)
def test_the_manual_lists_what_is_translated(tool):
    assert pages.page(tool) == pages.PAGES[tool].read_text(encoding="utf-8")
