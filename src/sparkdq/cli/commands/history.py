"""The `history` command."""

import sys
from typing import Annotated

import typer

from sparkdq.cli.output import failures_as_messages, line_width, show, takes_unicode


@failures_as_messages()
def history(
    folder: Annotated[str, typer.Argument(metavar="DIR", help="What runs were given as --history.")],
    report: Annotated[
        str | None, typer.Option("--report", metavar="FILE", help="Save charts as an .html file.")
    ] = None,
) -> None:
    """Show the trends in a history."""
    from sparkdq.history import History
    from sparkdq.reports.files import FileKind
    from sparkdq.reports.html import render_history
    from sparkdq.reports.sparklines import render_trends

    charts = FileKind("charts", [".html"])
    if report is not None:
        charts.target(report)
    suites = History(folder).suites()
    show(render_trends(suites, width=line_width(least=0), unicode=takes_unicode(sys.stdout)))
    if report is not None:
        charts.save(render_history(suites), report)
