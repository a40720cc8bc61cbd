"""The `profile` command."""

import sys
from typing import Annotated

import typer

from sparkdq.cli import options
from sparkdq.cli.input_options import InputOptions, with_input_options
from sparkdq.cli.job import Job
from sparkdq.cli.output import failures_as_messages, line_width, progress, show, takes_unicode

TABLE_WIDTH = 140


@with_input_options
@failures_as_messages()
def profile(
    data: options.Data,
    *,
    reports: Annotated[
        list[str] | None, typer.Option("--report", metavar="FILE", help="Save as .json or .html. Repeatable.")
    ] = None,
    input_options: InputOptions,
) -> None:
    """Describe each column: NULLs, range, commonest values and more."""
    from sparkdq.io.inputs import open_inputs
    from sparkdq.io.outputs import require_apart
    from sparkdq.management import CheckSet
    from sparkdq.profiling import profile_inputs
    from sparkdq.reports.profile_text import render
    from sparkdq.reports.profiles import PROFILE_FILE

    for path in reports or ():
        PROFILE_FILE.target(path)
        require_apart(path, [data], what=PROFILE_FILE.name)
    job = Job(CheckSet(), data, input_options)
    with job.opened() as keywords, progress("Profiling"):
        found = profile_inputs(open_inputs(settings=job.checks.settings, **keywords))
    show(render(found, width=line_width(in_log=TABLE_WIDTH), unicode=takes_unicode(sys.stdout)))
    for path in reports or ():
        found.save(path)
