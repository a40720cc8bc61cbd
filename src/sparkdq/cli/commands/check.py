"""The `check` command."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from typing import TYPE_CHECKING, Any

import typer

from sparkdq.cli import options
from sparkdq.cli.input_options import InputOptions, with_input_options
from sparkdq.cli.interruption import if_stopped
from sparkdq.cli.job import Job, load_suite
from sparkdq.cli.lineage import require_destination, send_events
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
from sparkdq.cli.report_files import ReportFiles, suite_error
from sparkdq.exceptions import DataAccessError

if TYPE_CHECKING:
    from sparkdq.engine.batch import RunOptions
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
    overwrite_partitions: options.OverwritePartitions = False,
    only_if_open: options.OnlyIfOpen = False,
    held: options.HeldRows = None,
    load_id: options.LoadId = None,
    publish: options.Publish = False,
    reports: options.Reports = None,
    samples: options.Samples = None,
    history: options.History = None,
    no_record: options.NoRecord = False,
    incremental: options.Incremental = False,
    lineage: options.Lineage = None,
    no_optimize: options.NoOptimize = False,
    verbose: options.Verbose = False,
) -> None:
    """Run a suite on data, and report the verdict.

    Exit status: 0 the gate is open; 1 it is closed; 2 the run, or a part of it, could not be made.
    """
    inputs = [suite, data, *(each.partition("=")[2] or each for each in references or ())]
    of_error = partial(suite_error, now=now, time_zone=input_options.time_zone)
    files = ReportFiles(reports or (), of_error, [*inputs, *filter(None, [passed, failed])])
    with if_stopped(files.save_error):
        from sparkdq.core import Severity
        from sparkdq.engine.attempts import attempt
        from sparkdq.engine.failures import failed_run
        from sparkdq.engine.privacy import private_errors
        from sparkdq.io.catalogs import is_in_catalog
        from sparkdq.io.outputs import find_targets, require_apart
        from sparkdq.locations import Location
        from sparkdq.reports.files import REPORT_FILE, is_html

        for path in files.paths:
            require_apart(path, [suite])
        checks = load_suite(suite, plugins, variables, tags, skip, model)
        inputs += [each.path for each in checks.settings.references.values()]
        files.in_use, files.knows_all_in_use = [*files.in_use, *inputs], True
        files.of_error = partial(of_error, name=checks.settings.name)
        run_options: RunOptions = {
            "fail_levels": list(Severity) if fail_on is Level.WARNING else [Severity.CRITICAL],
            "allow_empty": allow_empty or None,
            "history": history,
            "record": not no_record,
            "incremental": incremental,
            "optimize": not no_optimize,
            "now": now,
            "time_zone": input_options.time_zone,
        }

        @contextmanager
        def opened() -> Iterator[dict[str, Any]]:
            # Refused now, a bad path does not cost a run.
            with private_errors(checks.settings.sensitive):
                read = [Location.of(each) for each in (suite, data, history) if each]
                paths = {"passed": passed, "failed": failed}
                writes = find_targets(paths, read, output_format, overwrite, append, None, overwrite_partitions)
                for path in files.paths:
                    REPORT_FILE.target(path)
                    require_apart(path, inputs, writes.values())
            if not writes and (output_format or overwrite or append):
                raise DataAccessError("--output-format, --overwrite and --append need --passed or --failed.")
            if overwrite_partitions and not writes:
                raise DataAccessError("--overwrite-partitions needs --passed or --failed.")
            if only_if_open and passed is None:
                raise DataAccessError("--only-if-open needs --passed.")
            if load_id is not None and not (append or overwrite_partitions):
                raise DataAccessError("--load-id needs --append.")
            if held and not (append or overwrite_partitions):
                raise DataAccessError("--held needs --append.")
            branch = input_options.branch or checks.settings.read.branch or "main"
            if publish and (branch == "main" or not is_in_catalog(data)):
                raise DataAccessError("--publish needs iceberg://CATALOG/db.table and a --branch other than main.")
            if publish and (input_options.engine is options.Engine.SPARK or input_options.remote):
                raise DataAccessError("--publish needs a run without Spark.")
            job = Job(checks, data, input_options, references, now, incremental).opened(for_attempt=True)
            with job as keywords, logged_notices(verbose), nullcontext() if verbose else progress("Checking"):
                yield keywords

        def record_stop(error: BaseException) -> None:
            files.save_error(error)  # First, as a remote history may be slow, and a scheduler will not wait long.
            failed_run(error, checks, run_options)

        if samples is None:
            shown = TERMINAL_SAMPLES if sys.stdout.isatty() else 0
            saved = {path: HTML_SAMPLES if is_html(path) else 0 for path in reports or ()}
        else:
            shown, saved = samples, dict.fromkeys(reports or (), samples)
        outputs = {"format": output_format, "overwrite": overwrite, "append": append, "load_id": load_id}
        outputs |= {"overwrite_partitions": overwrite_partitions, "only_if_open": only_if_open, "held": held}
        with if_stopped(record_stop):
            require_destination(lineage, files.in_use)
            report = attempt(
                checks,
                opened,
                samples=max([shown, *saved.values()]),
                outputs=None if passed is failed is None else {"passed": passed, "failed": failed, **outputs},
                publish=publish,
                **run_options,
            )
        if report.checks or not report.error:
            show_report(report.with_samples_cut_to(shown))
        refusals = files.save(report, saved)
    send_events(report, lineage)
    if messages := [*_error_messages(report), *refusals]:
        give_up("\n".join(dict.fromkeys(messages)))
    raise typer.Exit(GATE_OPEN if report.passed else GATE_CLOSED)


def _error_messages(report: "Report") -> list[str]:
    """Each error once: those of the checks, which say where in the suite they are, and any cause that they lack."""
    messages = [check.error for check in report.checks if check.error]
    return (
        [*messages, report.error] if report.error and not any(report.error in each for each in messages) else messages
    )


def show_report(report: "Report") -> None:
    from sparkdq.reports.terminal import render

    colour = takes_escapes(sys.stdout) and not os.environ.get("NO_COLOR")
    show(render(report, width=line_width(), colour=colour, unicode=takes_unicode(sys.stdout)))
