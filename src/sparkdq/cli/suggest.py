"""The `suggest` command."""

import io
import sys

from sparkdq.cli import options
from sparkdq.cli.job import Job
from sparkdq.cli.options import Engine
from sparkdq.cli.output import failures_as_messages, progress, show


@failures_as_messages()
def suggest(
    data: options.Data,
    references: options.References = None,
    engine: options.EngineChoice = Engine.POLARS,
    remote: options.Remote = None,
    time_zone: options.TimeZone = None,
    format: options.Format = None,
    table: options.Table = None,
    query: options.Query = None,
    null_values: options.NullValues = None,
) -> None:
    """Print a suite that fits the data, with the evidence for each check."""
    from sparkdq.engine.inputs import open_inputs
    from sparkdq.management import CheckSet
    from sparkdq.suggestions.run import suggest_for

    settings = {"time-zone": time_zone, "read": null_values and {"null-values": null_values}}
    job = Job(CheckSet(), data, references, engine, remote, time_zone, None, format, table, query, null_values)
    with job.opened() as keywords, progress("Suggesting"):
        inputs = open_inputs(settings=job.checks.settings, **keywords)
        suite = suggest_for(inputs, {key: value for key, value in settings.items() if value})
    if isinstance(sys.stdout, io.TextIOWrapper):
        # The output becomes a suite file, which is UTF-8 in any locale.
        sys.stdout.reconfigure(encoding="utf-8")
    show(str(suite))
