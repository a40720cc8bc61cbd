"""The `replay` command."""

from functools import partial
from typing import Annotated

import typer
from typer import Argument, Option

from sparkdq.cli import options
from sparkdq.cli.commands.check import show_report
from sparkdq.cli.input_options import InputOptions
from sparkdq.cli.interruption import if_stopped
from sparkdq.cli.job import load_suite, read_pairs, settings_for
from sparkdq.cli.options import Level
from sparkdq.cli.output import GATE_CLOSED, GATE_OPEN, failures_as_messages, give_up, progress, show
from sparkdq.cli.report_files import ReportFiles, suite_error

_Quarantine = Annotated[
    str, Argument(metavar="QUARANTINE", help="Saved failed rows: Parquet, a CSV file, or a Delta or an Iceberg table.")
]
_Target = Annotated[
    str, Option("--passed", metavar="PATH", help="The Parquet folder or the table to append the rows that pass to.")
]
_FailOn = Annotated[
    Level | None,
    Option("--fail-on", case_sensitive=False, help="The lowest severity that keeps a row. Default: critical."),
]


@failures_as_messages()
def replay(
    suite: options.Suite,
    quarantine: _Quarantine,
    *,
    passed: _Target,
    output_format: options.OutputFormat = None,
    references: options.References = None,
    variables: options.Variables = None,
    plugins: options.Plugins = None,
    skip: options.Skips = None,
    model: options.Model = None,
    time_zone: options.TimeZone = None,
    decimal_mark: options.DecimalMark = None,
    date_format: options.DateFormat = None,
    first_year: options.FirstYear = None,
    types: options.Types = None,
    null_values: options.NullValues = None,
    now: options.Now = None,
    fail_on: _FailOn = None,
    reports: options.Reports = None,
    history: options.History = None,
) -> None:
    """Check quarantined rows again, and move those that pass.

    Exit status: 0 no row is left; 1 some are; 2 the replay could not be made.
    """
    from sparkdq import replays
    from sparkdq.core import Severity
    from sparkdq.io.outputs import require_apart
    from sparkdq.reports.files import REPORT_FILE
    from sparkdq.reports.wording import counted

    checks = load_suite(suite, plugins, variables, None, skip, model)
    reading = InputOptions(
        decimal_mark=decimal_mark, date_format=date_format, first_year=first_year, types=types, null_values=null_values
    )
    checks.settings, given = settings_for(checks, reading), read_pairs("--reference", "PATH", references)
    in_use = [suite, quarantine, passed, *given.values(), *(each.path for each in checks.settings.references.values())]
    files = ReportFiles(reports or (), partial(suite_error, now=now, time_zone=time_zone), in_use)
    for path in files.paths:
        REPORT_FILE.target(path)
        require_apart(path, in_use)
    files.knows_all_in_use = True
    levels = {None: None, Level.WARNING: list(Severity), Level.CRITICAL: [Severity.CRITICAL]}[fail_on]
    with if_stopped(files.save_error), progress("Replaying"):
        done = replays.replay(
            quarantine,
            checks,
            passed=passed,
            format=output_format,
            references=given,
            fail_levels=levels,
            time_zone=time_zone,
            now=now,
            history=history,
        )
    show_report(done.report)
    if done.recovered:
        show(f"Took out {counted(done.recovered, 'row')} that an unfinished replay had appended.")
    if done.waiting:
        show(f"Left {counted(done.waiting, 'row')} of loads that were held back. Run those loads again.")
    left = done.stayed + done.waiting
    show(f"Moved {counted(done.moved, 'row')} to the target, and left {left:,} in the quarantine.")
    if refusals := files.save(done.report, dict.fromkeys(reports or (), 0)):
        give_up("\n".join(refusals))
    raise typer.Exit(GATE_CLOSED if left else GATE_OPEN)
