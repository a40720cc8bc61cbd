"""Find a project's mistakes, with no data and no secrets."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import NamedTuple

from sparkdq.exceptions import SparkDQError
from sparkdq.linting import lint, open_questions
from sparkdq.plan.table import PASSED_REFERENCE
from sparkdq.projects.environment import ENVIRONMENT_VARIABLE, Mask
from sparkdq.projects.file import Project, TableEntry
from sparkdq.projects.places import clashing_outputs
from sparkdq.projects.recipients import subscriptions
from sparkdq.projects.suites import load_checks
from sparkdq.projects.tables import Tables, require_addresses


class Findings(NamedTuple):
    checks: int
    mistakes: list[str]
    questions: list[str]
    """What only a run can verify."""


def lint_project(project: Project, references: Collection[str] = ()) -> Findings:
    tables = [_lint_table(project, entry, [*project.tables, *references]) for entry in project.tables.values()]
    mistakes = [*(each for table in tables for each in table.mistakes), *_lint_addresses(project)]
    mistakes += clashing_outputs(project, Tables(project, Mask()).values())
    questions = [each for table in tables for each in table.questions]
    # Tables may share a suite file.
    return Findings(sum(table.checks for table in tables), [*dict.fromkeys(mistakes)], [*dict.fromkeys(questions)])


def _lint_table(project: Project, entry: TableEntry, references: Collection[str]) -> Findings:
    references = [*references, PASSED_REFERENCE] if entry.keys.passed else references
    try:
        checks = load_checks(project, entry)
        mistakes = lint(checks, references=dict.fromkeys(references))
        require_addresses(project, entry, checks)
    except SparkDQError as error:
        return Findings(0, [str(error)], [])
    return Findings(len(checks.get_all()), list(map(str, mistakes)), list(open_questions(checks, references)))


def _lint_addresses(project: Project) -> Iterator[str]:
    for each in subscriptions(project):
        try:
            if not ENVIRONMENT_VARIABLE.search(each.written):
                each.address()
        except SparkDQError as error:
            yield str(error)
