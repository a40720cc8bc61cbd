"""The commands. Each imports what it needs when it runs, so that `--help` is quick."""

import gc
import os
import shutil
import sys
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sparkdq.cli import options
from sparkdq.cli.job import Job, load_plugins, load_suite, read_pairs
from sparkdq.cli.options import Engine, Level
from sparkdq.cli.output import (
    GATE_CLOSED,
    GATE_OPEN,
    failures_as_messages,
    give_up,
    progress,
    show,
    show_safely,
    takes_escapes,
    takes_unicode,
)
from sparkdq.cli.profile import profile
from sparkdq.cli.suggest import suggest
from sparkdq.cli.usage import DiscreetGroup

if TYPE_CHECKING:
    from sparkdq.reports import Report

TERMINAL_SAMPLES = 2
HTML_SAMPLES = 5
LOG_WIDTH = 120

app = typer.Typer(
    cls=DiscreetGroup,
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def main(arguments: Sequence[str] | None = None) -> None:
    # Most of a short run is imports, whose objects the collector would search again and again.
    gc.set_threshold(100_000)
    app(args=arguments, prog_name="sparkdq")


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        show(f"sparkdq {version('sparkdq')}")
        raise typer.Exit


@app.callback()
def _sparkdq(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit."),
    ] = False,
) -> None:
    """Check data against a suite of data-quality checks.

    Exit status: 0 the gate is open; 1 it is closed; 2 the run could not be made.
    """


@app.command()
@failures_as_messages()
def check(
    suite: options.Suite,
    data: options.Data,
    references: options.References = None,
    variables: options.Variables = None,
    plugins: options.Plugins = None,
    tags: options.Tags = None,
    skip: options.Skips = None,
    model: options.Model = None,
    engine: options.EngineChoice = Engine.POLARS,
    remote: options.Remote = None,
    time_zone: options.TimeZone = None,
    now: options.Now = None,
    format: options.Format = None,
    table: options.Table = None,
    query: options.Query = None,
    null_values: options.NullValues = None,
    fail_on: options.FailOn = Level.CRITICAL,
    allow_empty: options.AllowEmpty = False,
    passed: options.Passed = None,
    failed: options.Failed = None,
    output_format: options.OutputFormat = None,
    overwrite: options.Overwrite = False,
    append: options.Append = False,
    reports: options.Reports = None,
    samples: options.Samples = None,
    history: options.History = None,
) -> None:
    """Run a suite on data, and report the verdict.

    Exit status: 0 the gate is open; 1 it is closed; 2 the run could not be made.
    """
    from sparkdq.core import Severity
    from sparkdq.engine import validate
    from sparkdq.io.outputs import find_targets, require_apart
    from sparkdq.reports.files import report_target

    # Refused now, a bad path does not cost a run.
    read = [suite, data, *([history] if history else [])]
    writes = find_targets({"passed": passed, "failed": failed}, read, output_format, overwrite, append)
    if not writes and (output_format or overwrite or append):
        give_up("--output-format, --overwrite and --append need --passed or --failed.")
    for path in reports or ():
        report_target(path)
        require_apart(path, [suite, data], writes.values())
    checks = load_suite(suite, plugins, variables, tags, skip, model)
    given = read_pairs("--reference", "PATH", references).values()
    for path in reports or ():
        require_apart(path, [*given, *(each.path for each in checks.settings.references.values())])
    levels = list(Severity) if fail_on is Level.WARNING else [Severity.CRITICAL]
    job = Job(checks, data, references, engine, remote, time_zone, now, format, table, query, null_values)
    shown = TERMINAL_SAMPLES * sys.stdout.isatty() if samples is None else samples
    saved = {path: HTML_SAMPLES * _is_html(path) if samples is None else samples for path in reports or ()}
    with job.opened() as keywords, progress("Checking"):
        result = validate(
            checks=checks, fail_levels=levels, allow_empty=allow_empty or None, history=history, **keywords
        )
        if writes:
            result.write(passed, failed, format=output_format, overwrite=overwrite, append=append)
        report = result.report(samples=max([shown, *saved.values()]))
    _show_report(report.with_samples_cut_to(shown))
    _show_skipped(checks.skipped)
    for path, limit in saved.items():
        report.with_samples_cut_to(limit).save(path)
    raise typer.Exit(GATE_OPEN if report.passed else GATE_CLOSED)


def _show_skipped(ids: Sequence[str]) -> None:
    if ids:
        show_safely(f"Not checked: {', '.join(ids)}")


def _is_html(path: str) -> bool:
    return Path(path).suffix.lower() == ".html"


def _show_report(report: "Report") -> None:
    from sparkdq.reports.terminal import render

    width = max(shutil.get_terminal_size().columns, 40) if sys.stdout.isatty() else LOG_WIDTH
    colour = takes_escapes(sys.stdout) and not os.environ.get("NO_COLOR")
    show(render(report, width=width, colour=colour, unicode=takes_unicode(sys.stdout)))


@app.command()
@failures_as_messages()
def lint(
    suite: options.Suite,
    data: options.OptionalData = None,
    references: options.References = None,
    variables: options.Variables = None,
    plugins: options.Plugins = None,
    skip: options.Skips = None,
    model: options.Model = None,
    engine: options.EngineChoice = Engine.POLARS,
    remote: options.Remote = None,
    time_zone: options.TimeZone = None,
    format: options.Format = None,
    table: options.Table = None,
    query: options.Query = None,
    null_values: options.NullValues = None,
) -> None:
    """Find a suite's mistakes, without checking rows.

    With DATA, also find the names and types that do not fit it. Exit status: 0 no mistakes; 2 some.
    """
    from sparkdq.engine import lint as find_mistakes

    checks = load_suite(suite, plugins, variables, skip=skip, model=model)
    if data is None:
        mistakes = find_mistakes(checks)
    else:
        job = Job(checks, data, references, engine, remote, time_zone, None, format, table, query, null_values)
        with job.opened() as keywords:
            mistakes = find_mistakes(checks, **keywords)
    if mistakes:
        give_up("\n".join(map(str, mistakes)))
    count = len(checks.get_all())
    show_safely(f"{suite}: no mistakes in {count:,} check{'s' * (count != 1)}.")
    _show_skipped(checks.skipped)


@app.command()
@failures_as_messages()
def explain(
    suite: options.Suite,
    data: options.Data,
    references: options.References = None,
    variables: options.Variables = None,
    plugins: options.Plugins = None,
    tags: options.Tags = None,
    skip: options.Skips = None,
    model: options.Model = None,
    engine: options.EngineChoice = Engine.POLARS,
    remote: options.Remote = None,
    time_zone: options.TimeZone = None,
    now: options.Now = None,
    format: options.Format = None,
    table: options.Table = None,
    query: options.Query = None,
    null_values: options.NullValues = None,
) -> None:
    """Show each check's SQL, and the passes that a run would make."""
    from sparkdq.engine.batch import explain_suite

    checks = load_suite(suite, plugins, variables, tags, skip, model)
    job = Job(checks, data, references, engine, remote, time_zone, now, format, table, query, null_values)
    with job.opened() as keywords:
        plan = explain_suite(checks, **keywords)
    lines = ["Checks", *(f"  {check_id}\n{textwrap.indent(sql, '    ')}" for check_id, sql in plan.checks)]
    lines += ["", "Passes", *(f"  {number}. {work}" for number, work in enumerate(plan.passes, 1))]
    show_safely("\n".join(lines))
    _show_skipped(checks.skipped)


app.command()(profile)
app.command()(suggest)


@app.command()
@failures_as_messages()
def history(
    folder: Annotated[str, typer.Argument(metavar="DIR", help="What runs were given as --history.")],
    report: Annotated[
        str | None, typer.Option("--report", metavar="FILE", help="Save charts as an .html file.")
    ] = None,
) -> None:
    """Show the trends in a history."""
    from sparkdq.history import History
    from sparkdq.reports.files import save_text
    from sparkdq.reports.html import render_history
    from sparkdq.reports.sparklines import render_trends

    if report is not None and not _is_html(report):
        give_up(f"{report}: cannot write the report: its name must end in .html.")
    suites = History(folder).suites()
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else LOG_WIDTH
    show(render_trends(suites, width=width, unicode=takes_unicode(sys.stdout)))
    if report is not None:
        save_text(render_history(suites), report)


@app.command("list")
@failures_as_messages()
def list_checks(
    name: Annotated[str | None, typer.Argument(metavar="[CHECK]", help="A check, such as null-check.")] = None,
    plugins: options.Plugins = None,
) -> None:
    """List the checks, or show one check's parameters and an example."""
    from sparkdq.cli.catalogue import text

    load_plugins(plugins, installed=True)
    width = min(max(shutil.get_terminal_size().columns, 60), LOG_WIDTH)
    show_safely(text.overview(width) if name is None else text.details(name, width))


@app.command()
@failures_as_messages()
def schema(plugins: options.Plugins = None) -> None:
    """Print the JSON Schema of a suite file, for editors."""
    import json

    from sparkdq.cli.catalogue.json_schema import suite_schema

    load_plugins(plugins, installed=True)
    show(json.dumps(suite_schema(), indent=2))
