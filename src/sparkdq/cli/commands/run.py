"""The `run` command."""

import os
import sys
from contextlib import ExitStack, nullcontext
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from sparkdq.cli import options
from sparkdq.cli.commands.check import HTML_SAMPLES, TERMINAL_SAMPLES
from sparkdq.cli.interruption import if_stopped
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
from sparkdq.cli.report_files import ReportFiles, project_error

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
    incremental: options.Incremental = False,
    lineage: options.Lineage = None,
    jobs: Jobs = 4,
    no_optimize: options.NoOptimize = False,
    verbose: options.Verbose = False,
) -> None:
    """Run a project's tables, and report each one's verdict.

    Exit status: 0 every gate is open; 1 one is closed; 2 a table, or the project, ended in an error.
    """
    files = ReportFiles(reports or (), partial(project_error, project=project, now=now, time_zone=time_zone), [])
    with if_stopped(files.save_error):
        from sparkdq.core import Severity
        from sparkdq.projects.running import ProjectRun
        from sparkdq.reports.project.files import is_site

        shown = samples if samples is not None else TERMINAL_SAMPLES if sys.stdout.isatty() else 0
        saved = {path: HTML_SAMPLES if is_site(path) else 0 for path in files.paths}
        saved = saved if samples is None else dict.fromkeys(saved, samples)
        on_spark = engine is Engine.SPARK or remote is not None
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
                "incremental": incremental,
                "jobs": jobs,
                "optimize": not no_optimize,
            },
        )
        files.in_use, files.knows_all_in_use = planned.addresses(), True
        _require_safe(files, planned)
        require_destination(lineage, files.in_use)
        report = _make(planned, on_spark, remote, verbose)
        _show(report.with_samples_cut_to(shown))
        with progress("Saving the report"):
            refusals = files.save(report, saved)
    send_events(report, lineage)
    if refusals:
        give_up("\n".join(refusals))
    raise typer.Exit(_EXIT_STATUS[report.status])


def _require_safe(files: ReportFiles, planned: "ProjectRun") -> None:
    """Refused now, a bad path does not cost a run."""
    from sparkdq.io.outputs import require_apart
    from sparkdq.reports.project.files import require_writable

    for path in files.paths:
        require_writable(path, planned.tables)
        require_apart(path, files.in_use)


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


def _show(report: "ProjectReport") -> None:
    from sparkdq.reports.project.terminal import render

    colour = takes_escapes(sys.stdout) and not os.environ.get("NO_COLOR")
    show(render(report, width=line_width(), colour=colour, unicode=takes_unicode(sys.stdout)))
