"""The `profile` command."""

import shutil
import sys
from typing import Annotated

import typer

from sparkdq.cli import options
from sparkdq.cli.job import Job
from sparkdq.cli.options import Engine
from sparkdq.cli.output import failures_as_messages, progress, show

LOG_WIDTH = 140


@failures_as_messages()
def profile(
    data: options.Data,
    reports: Annotated[
        list[str] | None, typer.Option("--report", metavar="FILE", help="Save as .json or .html. Repeatable.")
    ] = None,
    engine: options.EngineChoice = Engine.POLARS,
    remote: options.Remote = None,
    time_zone: options.TimeZone = None,
    format: options.Format = None,
    table: options.Table = None,
    query: options.Query = None,
    null_values: options.NullValues = None,
) -> None:
    """Describe each column: NULLs, range, commonest values and more."""
    from sparkdq.engine.inputs import open_inputs
    from sparkdq.engine.profiling import profile_inputs
    from sparkdq.io.outputs import require_apart
    from sparkdq.management import CheckSet
    from sparkdq.reports.profile_text import render
    from sparkdq.reports.profiles import require_profile_target

    for path in reports or ():
        require_profile_target(path)
        require_apart(path, [data], ())
    job = Job(CheckSet(), data, None, engine, remote, time_zone, None, format, table, query, null_values)
    with job.opened() as keywords, progress("Profiling"):
        found = profile_inputs(open_inputs(settings=job.checks.settings, **keywords))
    width = max(shutil.get_terminal_size().columns, 40) if sys.stdout.isatty() else LOG_WIDTH
    show(render(found, width=width, unicode=sys.stdout.encoding.lower().startswith("utf")))
    for path in reports or ():
        found.save(path)
