"""The `init` command."""

import shlex
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, progressbar

from sparkdq.cli import options
from sparkdq.cli.input_options import InputOptions
from sparkdq.cli.job import settings_for
from sparkdq.cli.output import failures_as_messages, show_safely, takes_escapes

if TYPE_CHECKING:
    from sparkdq.projects.init.start import Started

_DEFAULT_PROJECT = "sparkdq.yml"
_SOURCE = "A folder, local or in a store, a workbook, a database, or '${env:NAME}' for the one in that variable."
_INCLUDE = "Take only the tables that match, such as 'order*'. Repeatable."


@failures_as_messages()
def init(
    source: Annotated[str, Argument(metavar="SOURCE", help=_SOURCE)],
    *,
    project: Annotated[
        str, Option("--project", metavar="FILE", help="The project file to write. Suites go beside it.")
    ] = _DEFAULT_PROJECT,
    include: Annotated[list[str] | None, Option("--include", metavar="PATTERN", help=_INCLUDE)] = None,
    exclude: Annotated[
        list[str] | None, Option("--exclude", metavar="PATTERN", help="Leave out the tables that match. Repeatable.")
    ] = None,
    schemas: Annotated[
        list[str] | None, Option("--schema", metavar="NAME", help="Take only this schema of a database. Repeatable.")
    ] = None,
    views: Annotated[bool, Option("--views", help="Take a database's views and foreign tables too.")] = False,
    time_zone: options.TimeZone = None,
    encoding: options.Encoding = None,
    delimiter: options.Delimiter = None,
    quoting: options.Quoting = None,
    header: options.Header = None,
    decimal_mark: options.DecimalMark = None,
    date_format: options.DateFormat = None,
    first_year: options.FirstYear = None,
    null_values: options.NullValues = None,
    tolerance: options.ReadTolerance = None,
) -> None:
    """Write a project, with a suggested suite for each table of a database or a folder."""
    from sparkdq.management import CheckSet
    from sparkdq.projects.init.start import Selection, start_project

    reading = InputOptions(
        encoding=encoding,
        delimiter=delimiter,
        quoting=quoting,
        header=header,
        decimal_mark=decimal_mark,
        date_format=date_format,
        first_year=first_year,
        null_values=null_values,
        tolerance=tolerance,
    )
    read, selection = (
        settings_for(CheckSet(), reading).read,
        Selection(include or (), exclude or (), schemas or (), views),
    )
    with ExitStack() as bars:

        def steps(activity: str, names: Sequence[str]) -> Iterable[str]:
            bars.close()
            return bars.enter_context(_progress_bar(activity, names))

        started = start_project(source, Path(project).expanduser(), selection, read, time_zone, steps)
    show_safely("\n".join(_lines(started, project)))


def _progress_bar(activity: str, names: Sequence[str]) -> AbstractContextManager[Iterable[str]]:
    return progressbar(
        names,
        label=f"{activity:8}",
        hidden=not takes_escapes(sys.stderr),
        show_pos=True,
        item_show_func=lambda name: name and name[:30],
        width=20,
        file=sys.stderr,
    )


def _lines(started: "Started", project: str) -> Iterator[str]:
    from sparkdq.projects.init.writing import SUITES
    from sparkdq.reports.wording import counted

    kept = {name: entry for name, entry in started.entries.items() if entry.suite}
    width, digits = max(map(len, kept)), max(len(f"{entry.rows:,}") for entry in kept.values())
    for name, entry in kept.items():
        rows = f"{entry.rows:>{digits},} {'row' if entry.rows == 1 else 'rows':4}"
        others = f"refers to {', '.join(dict.fromkeys(entry.refers_to))}" if entry.refers_to else ""
        yield f"{name:{width}}  {rows}  {counted(entry.checks, 'check'):>10}  {others}".rstrip()
    yield from (f"{name}: {entry.remark}" for name, entry in started.entries.items() if entry.problem)
    yield from started.notes
    checks, relations = sum(each.checks for each in kept.values()), sum(len(each.refers_to) for each in kept.values())
    yield (
        f"\nWrote {project} and {counted(len(kept), 'suite')} in {Path(project).parent / SUITES}, "
        f"with {counted(checks, 'check')} and {counted(relations, 'relation')}."
    )
    if started.to_export:
        yield "The URL holds a password, so the project reads it from the environment."
    yield "Next:"
    if started.to_export:
        yield f"  export {started.to_export}='the URL that you gave'"
    where = "" if project == _DEFAULT_PROJECT else f" --project {shlex.quote(project)}"
    yield f"  sparkdq run{where} --report site"
