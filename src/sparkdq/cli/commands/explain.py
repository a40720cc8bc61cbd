"""The `explain` command."""

from sparkdq.cli import options
from sparkdq.cli.input_options import InputOptions, with_input_options
from sparkdq.cli.job import Job, load_suite
from sparkdq.cli.output import failures_as_messages, show_safely, show_skipped


@with_input_options
@failures_as_messages()
def explain(
    suite: options.Suite,
    data: options.Data,
    *,
    references: options.References = None,
    variables: options.Variables = None,
    plugins: options.Plugins = None,
    tags: options.Tags = None,
    skip: options.Skips = None,
    model: options.Model = None,
    input_options: InputOptions,
    now: options.Now = None,
    history: options.History = None,
    incremental: options.Incremental = False,
    no_optimize: options.NoOptimize = False,
) -> None:
    """Show each check's SQL, and the passes that a run would make."""
    from sparkdq.engine import explanation, prepare

    checks = load_suite(suite, plugins, variables, tags, skip, model)
    job = Job(checks, data, input_options, references, now)
    with job.opened() as keywords:
        opened = keywords.pop("data")
        prepared = prepare(checks, optimize=not no_optimize, history=history, incremental=incremental, **keywords)
        plan = explanation.explain(prepared.inspect(opened))
    show_safely(str(plan))
    show_skipped(checks.skipped)
