"""The `check` command."""

import os
import sys
from contextlib import nullcontext
from typing import TYPE_CHECKING

import typer

from sparkdq.cli import options
from sparkdq.cli.input_options import InputOptions, with_input_options
from sparkdq.cli.job import Job, load_suite, read_pairs
from sparkdq.cli.options import Level
from sparkdq.cli.output import (
    GATE_CLOSED,
    GATE_OPEN,
    failures_as_messages,
    give_up,
    line_width,
    logged_notices,
    progress,
    show,
    takes_escapes,
    takes_unicode,
)

if TYPE_CHECKING:
    from sparkdq.reports import Report

TERMINAL_SAMPLES = 2
HTML_SAMPLES = 5


@with_input_options
@failures_as_messages()
def check(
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
    fail_on: options.FailOn = Level.CRITICAL,
    allow_empty: options.AllowEmpty = False,
    passed: options.Passed = None,
    failed: options.Failed = None,
    output_format: options.OutputFormat = None,
    overwrite: options.Overwrite = False,
    append: options.Append = False,
    load_id: options.LoadId = None,
    reports: options.Reports = None,
    samples: options.Samples = None,
    history: options.History = None,
    no_optimize: options.NoOptimize = False,
    verbose: options.Verbose = False,
) -> None:
    """Run a suite on data, and report the verdict.

    Exit status: 0 the gate is open; 1 it is closed; 2 the run could not be made.
    """
    from sparkdq.core import Severity
    from sparkdq.engine import validate
    from sparkdq.engine.privacy import private_errors
    from sparkdq.io.outputs import find_targets, require_apart
    from sparkdq.locations import Location
    from sparkdq.reports.files import REPORT_FILE, is_html

    for path in reports or ():
        require_apart(path, [suite])
    checks = load_suite(suite, plugins, variables, tags, skip, model)
    given = read_pairs("--reference", "PATH", references).values()
    # Refused now, a bad path does not cost a run.
    with private_errors(checks.settings.sensitive):
        read = [Location.of(each) for each in (suite, data, history) if each]
        writes = find_targets({"passed": passed, "failed": failed}, read, output_format, overwrite, append)
        for path in reports or ():
            REPORT_FILE.target(path)
            require_apart(path, [data], writes.values())
            require_apart(path, [*given, *(each.path for each in checks.settings.references.values())])
    if not writes and (output_format or overwrite or append):
        give_up("--output-format, --overwrite and --append need --passed or --failed.")
    if load_id is not None and not append:
        give_up("--load-id needs --append.")
    levels = list(Severity) if fail_on is Level.WARNING else [Severity.CRITICAL]
    job = Job(checks, data, input_options, references, now)
    if samples is None:
        shown = TERMINAL_SAMPLES if sys.stdout.isatty() else 0
        saved = {path: HTML_SAMPLES if is_html(path) else 0 for path in reports or ()}
    else:
        shown, saved = samples, dict.fromkeys(reports or (), samples)
    with job.opened() as keywords, logged_notices(verbose), nullcontext() if verbose else progress("Checking"):
        result = validate(
            checks=checks,
            fail_levels=levels,
            allow_empty=allow_empty or None,
            history=history,
            optimize=not no_optimize,
            **keywords,
        )
        if writes:
            result.write(passed, failed, format=output_format, overwrite=overwrite, append=append, load_id=load_id)
        report = result.report(samples=max([shown, *saved.values()]))
    _show_report(report.with_samples_cut_to(shown))
    for path, limit in saved.items():
        report.with_samples_cut_to(limit).save(path)
    raise typer.Exit(GATE_OPEN if report.passed else GATE_CLOSED)


def _show_report(report: "Report") -> None:
    from sparkdq.reports.terminal import render

    colour = takes_escapes(sys.stdout) and not os.environ.get("NO_COLOR")
    show(render(report, width=line_width(), colour=colour, unicode=takes_unicode(sys.stdout)))
