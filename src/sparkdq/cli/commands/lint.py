"""The `lint` command."""

from sparkdq.cli import options
from sparkdq.cli.input_options import InputOptions, with_input_options
from sparkdq.cli.job import Job, load_suite, read_pairs, settings_for
from sparkdq.cli.output import failures_as_messages, give_up, show_safely, show_skipped


@with_input_options
@failures_as_messages()
def lint(
    suite: options.Suite,
    data: options.OptionalData = None,
    *,
    references: options.References = None,
    variables: options.Variables = None,
    plugins: options.Plugins = None,
    skip: options.Skips = None,
    model: options.Model = None,
    input_options: InputOptions,
) -> None:
    """Find a suite's mistakes, without checking rows.

    With DATA, also find the names and types that do not fit it. Exit status: 0 no mistakes; 2 some.
    """
    from sparkdq.linting import lint as find_mistakes
    from sparkdq.linting import open_questions
    from sparkdq.reports.wording import counted

    checks = load_suite(suite, plugins, variables, skip=skip, model=model)
    given = read_pairs("--reference", "PATH", references)
    if data is None:
        checks.settings = settings_for(checks, input_options)
        mistakes = find_mistakes(checks, references=given)
    else:
        job = Job(checks, data, input_options, references)
        with job.opened() as keywords:
            mistakes = find_mistakes(checks, **keywords)
    if mistakes:
        give_up("\n".join(map(str, mistakes)))
    show_safely(f"{suite}: no mistakes in {counted(len(checks.get_all()), 'check')}.")
    for question in open_questions(checks, given) if data is None else ():
        show_safely(question)
    show_skipped(checks.skipped)
