"""The `suggest` command."""

import io
import sys

from sparkdq.cli import options
from sparkdq.cli.input_options import InputOptions, with_input_options
from sparkdq.cli.job import Job
from sparkdq.cli.output import failures_as_messages, progress, show


@with_input_options
@failures_as_messages()
def suggest(data: options.Data, *, references: options.References = None, input_options: InputOptions) -> None:
    """Print a suite that fits the data, with the evidence for each check."""
    from sparkdq.management import CheckSet
    from sparkdq.suggestions.run import suggest_for

    job = Job(CheckSet(), data, input_options, references)
    with job.opened() as keywords, progress("Suggesting"):
        suite = suggest_for(job.checks.settings, **keywords)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # The output becomes a suite file, which is UTF-8 in any locale.
        sys.stdout.reconfigure(encoding="utf-8")
    show(str(suite))
