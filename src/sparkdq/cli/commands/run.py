"""The `run` command."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from sparkdq.cli import options
from sparkdq.cli.commands.check import HTML_SAMPLES, TERMINAL_SAMPLES
from sparkdq.cli.job import load_plugins, read_pairs
from sparkdq.cli.lineage import require_destination, send_events
from sparkdq.cli.options import Engine, Level
from sparkdq.cli.output import (
    GATE_CLOSED,
    GATE_OPEN,
    NOT_RUN,
    failures_as_messages,
    give_up,
    line_width,
    logged_notices,
    progress,
    show,
    takes_escapes,
    takes_unicode,
)
from sparkdq.exceptions import SparkDQError

if TYPE_CHECKING:
    from sparkdq.projects.running import ProjectRun
    from sparkdq.reports.project import ProjectReport, TableReport

_EXIT_STATUS = {"open": GATE_OPEN, "closed": GATE_CLOSED, "error": NOT_RUN}

TableNames = Annotated[list[str] | None, typer.Argument(metavar="[TABLE]...", help="The tables to run. Default: all.")]
ProjectFile = Annotated[
    str | None, typer.Option("--project", metavar="FILE", help="The project file. Default: sparkdq.yml.")
]
SkipTags = Annotated[
    list[str] | None, typer.Option("--skip-tag", metavar="TAG", help="Leave out the checks with this tag. Repeatable.")
]
Skips = Annotated[
    list[str] | None,
    typer.Option("--skip", metavar="[TABLE:]ID", help="Leave out this check, of one table or of all. Repeatable."),
]
Reports = Annotated[
    list[str] | None,
    typer.Option("--report", metavar="PATH", help="Save the report: .json, .md, .xml, or a site's folder. Repeatable."),
]
NoRecord = Annotated[
    bool, typer.Option("--no-record", help="Read the history, but record nothing, save no rows and send no alert.")
]
Jobs = Annotated[int, typer.Option("--jobs", metavar="N", min=1, help="How many tables may run at once.")]


@failures_as_messages()
def run(
    tables: TableNames = None,
    *,
    project: ProjectFile = None,
    variables: options.Variables = None,
    references: options.References = None,
    plugins: options.Plugins = None,
    tags: options.Tags = None,
    skip_tags: SkipTags = None,
    skip: Skips = None,
    engine: options.EngineChoice = None,
    remote: options.Remote = None,
    time_zone: options.TimeZone = None,
    now: options.Now = None,
    fail_on: options.FailOn = Level.CRITICAL,
    allow_empty: options.AllowEmpty = False,
    load_id: options.LoadId = None,
    reports: Reports = None,
    samples: options.Samples = None,
    history: options.History = None,
    no_record: NoRecord = False,
    lineage: options.Lineage = None,
    jobs: Jobs = 4,
    no_optimize: options.NoOptimize = False,
    verbose: options.Verbose = False,
) -> None:
    """Run a project's tables, and report each one's verdict.

    Exit status: 0 every gate is open; 1 one is closed; 2 a table, or the project, ended in an error.
    """
    from sparkdq.core import Severity
    from sparkdq.projects.running import ProjectRun
    from sparkdq.reports.project.files import is_site

    shown = samples if samples is not None else TERMINAL_SAMPLES if sys.stdout.isatty() else 0
    saved = {path: samples if samples is not None else HTML_SAMPLES if is_site(path) else 0 for path in reports or ()}
    on_spark = engine is Engine.SPARK or remote is not None
    replacing_earlier_reports = partial(_reporting_errors, reports or (), project, now, time_zone)
    with replacing_earlier_reports():
        load_plugins(plugins)
        planned = ProjectRun(
            project,
            tables or (),
            {
                "variables": read_pairs("--var", "VALUE", variables),
                "references": read_pairs("--reference", "PATH", references),
                "tags": tags or (),
                "skip_tags": skip_tags or (),
                "skip": skip or (),
                "engine": "polars" if engine is Engine.POLARS and not on_spark else None,
                "time_zone": time_zone,
                "now": now,
                "fail_levels": list(Severity) if fail_on is Level.WARNING else [Severity.CRITICAL],
                "allow_empty": allow_empty or None,
                "load_id": load_id,
                "samples": max([shown, *saved.values()]),
                "history": history,
                "record": not no_record,
                "jobs": jobs,
                "optimize": not no_optimize,
            },
        )
    _require_safe(saved, planned)
    with replacing_earlier_reports():
        require_destination(lineage, planned.addresses())
        report = _make(planned, on_spark, remote, verbose)
    _show(report.with_samples_cut_to(shown))
    refusals = []
    for path, limit in saved.items():
        try:
            with progress("Saving the report"):
                report.with_samples_cut_to(limit).save(path)
        except SparkDQError as error:
            refusals.append(str(error))
    send_events(report, lineage)
    if refusals:
        give_up("\n".join(refusals))
    raise typer.Exit(_EXIT_STATUS[report.status])


def _require_safe(paths: Iterable[str], planned: "ProjectRun") -> None:
    """Refused now, a bad path does not cost a run."""
    from sparkdq.io.outputs import require_apart
    from sparkdq.reports.project.files import require_writable

    for path in paths:
        require_writable(path, planned.tables)
        require_apart(path, planned.addresses())


def _make(planned: "ProjectRun", on_spark: bool, remote: str | None, verbose: bool) -> "ProjectReport":
    ended: list[TableReport] = []

    def activity() -> str:
        broken = sum(table.status != "open" for table in ended)
        return f"Checked {len(ended):,} of {len(planned.tables):,} tables{f', {broken:,} not open' if broken else ''}"

    with ExitStack() as stack:
        session = None
        if on_spark:
            from sparkdq.backends.spark.session import own_session

            with progress("Starting Spark"):
                session = stack.enter_context(own_session(planned.time_zone or "UTC", remote))
        with logged_notices(verbose), nullcontext() if verbose else progress(activity):
            return planned.make(session, ended.append)


@contextmanager
def _reporting_errors(
    paths: Sequence[str], project: str | None, now: str | None, time_zone: str | None
) -> Iterator[None]:
    """If the run cannot be made, its reports say so, and yesterday's do not stand."""
    try:
        yield
    except Exception as error:
        from sparkdq.engine.failures import run_time
        from sparkdq.exceptions import explained
        from sparkdq.projects.file import default_name, find_file
        from sparkdq.reports.project import ProjectReport

        file = find_file(None if "://" in (project or "") else project)
        cause = "The command's arguments are wrong." if isinstance(error, typer.Exit) else explained(error)
        report = ProjectReport.of_error(default_name(file), file.name, cause, run_time(now, time_zone))
        for path in paths:
            with suppress(SparkDQError):
                # The run's inputs are not known. Of the formats of reports, only JSON could be one.
                if path.lower().endswith(".json") and os.path.lexists(os.path.expanduser(path)):  # noqa: PTH111
                    ProjectReport.load(path)
                report.save(path)
        raise


def _show(report: "ProjectReport") -> None:
    from sparkdq.reports.project.terminal import render

    colour = takes_escapes(sys.stdout) and not os.environ.get("NO_COLOR")
    show(render(report, width=line_width(), colour=colour, unicode=takes_unicode(sys.stdout)))
