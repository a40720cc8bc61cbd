"""The `lint` command."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from sparkdq.cli import options
from sparkdq.cli.input_options import InputOptions, with_input_options
from sparkdq.cli.job import Job, load_plugins, load_suite, read_pairs, settings_for
from sparkdq.cli.output import failures_as_messages, give_up, show_safely, show_skipped
from sparkdq.exceptions import InvalidCheckConfigurationError, SparkDQError

Files = Annotated[
    list[str] | None,
    typer.Argument(metavar="[FILE]... | SUITE DATA", help="Projects, suites or data contracts. Default: sparkdq.yml."),
]


@with_input_options
@failures_as_messages()
def lint(
    files: Files = None,
    *,
    references: options.References = None,
    variables: options.Variables = None,
    plugins: options.Plugins = None,
    skip: options.Skips = None,
    model: options.Model = None,
    input_options: InputOptions,
) -> None:
    """Find the mistakes in projects and suites, without checking rows.

    With one SUITE and its DATA, also find the names and types that do not fit. Exit status: 0 no mistakes; 2 some.
    """
    from sparkdq.linting import lint as find_mistakes
    from sparkdq.linting import open_questions
    from sparkdq.projects.file import find_file, is_project_file
    from sparkdq.reports.wording import counted

    paths, data = _split(files or [str(find_file(None))])
    given = read_pairs("--reference", "PATH", references)

    def lint_suite(path: str) -> None:
        checks = load_suite(path, plugins, variables, skip=skip, model=model)
        if data is None:
            checks.settings = settings_for(checks, input_options)
            mistakes = find_mistakes(checks, references=given)
        else:
            with Job(checks, data, input_options, references).opened() as keywords:
                mistakes = find_mistakes(checks, **keywords)
        questions = list(open_questions(checks, given)) if data is None and not mistakes else []
        _conclude(path, mistakes, counted(len(checks.get_all()), "check"), questions)
        show_skipped(checks.skipped)

    def lint_project(path: str) -> None:
        from sparkdq.projects.file import load_project
        from sparkdq.projects.linting import lint_project

        load_plugins(plugins)
        project = load_project(find_file(path), read_pairs("--var", "VALUE", variables))
        found = lint_project(project, given)
        size = f"{counted(len(project.tables), 'table')}, with {counted(found.checks, 'check')}"
        _conclude(path, found.mistakes, size, found.questions)

    errors = []
    for path in paths:
        try:
            (lint_project if data is None and is_project_file(path) else lint_suite)(path)
        except SparkDQError as error:
            errors.append(str(error))
    if errors:
        give_up("\n".join(errors))


def _split(files: list[str]) -> tuple[list[str], str | None]:
    """The files to lint, and the data. Of two arguments, the second is data unless it is YAML."""
    is_data = len(files) == 2 and Path(files[1]).suffix.lower() not in (".yml", ".yaml")
    return (files[:1], files[1]) if is_data else (files, None)


def _conclude(path: str, mistakes: Sequence[object], size: str, questions: Sequence[str]) -> None:
    if mistakes:
        raise InvalidCheckConfigurationError("\n".join(map(str, mistakes)))
    show_safely("\n".join([f"{path}: no mistakes in {size}.", *questions]))
