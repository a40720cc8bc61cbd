"""The `diff` command."""

import os
import sys
from contextlib import ExitStack, nullcontext
from typing import Annotated

import typer
from typer import Argument, Option

from sparkdq.cli import options
from sparkdq.cli.input_options import InputOptions, with_input_options
from sparkdq.cli.job import read_options, read_pairs
from sparkdq.cli.output import (
    GATE_CLOSED,
    GATE_OPEN,
    failures_as_messages,
    line_width,
    logged_notices,
    progress,
    show,
    takes_escapes,
    takes_unicode,
)
from sparkdq.exceptions import DataAccessError

Names = list[str] | None


@with_input_options
@failures_as_messages()
def diff(
    old: Annotated[str, Argument(metavar="OLD", help="A file, a folder, a glob or a table.")],
    new: Annotated[str, Argument(metavar="NEW", help="The same, to compare with OLD.")],
    *,
    key: Annotated[list[str], Option("--key", metavar="COLUMN", help="A column that pairs the rows. Repeatable.")],
    ignore: Annotated[Names, Option("--ignore", metavar="COLUMN", help="A column not to compare. Repeatable.")] = None,
    rename: Annotated[Names, Option("--rename", metavar="OLD=NEW", help="A column's two names. Repeatable.")] = None,
    within: Annotated[str, Option("--within", metavar="AMOUNT", help="By how much two numbers may differ.")] = "0",
    sensitive: Annotated[
        Names, Option("--sensitive", metavar="COLUMN", help="A column whose values appear nowhere. Repeatable.")
    ] = None,
    samples: Annotated[
        int, Option("--samples", metavar="N", min=0, help="Examples of each finding. With 0, no row's value is shown.")
    ] = 3,
    no_causes: Annotated[bool, Option("--no-causes", help="Do not look for the segment of the changes.")] = False,
    output: Annotated[str | None, Option("--output", metavar="FILE", help="Save a row for each difference.")] = None,
    overwrite: options.Overwrite = False,
    reports: Annotated[
        Names, Option("--report", metavar="FILE", help="Save the report: .html, .json or .md. Repeatable.")
    ] = None,
    old_read: Annotated[
        Names, Option("--old-read", metavar="OPTION=VALUE", help="A read option for OLD alone, such as as-of=3.")
    ] = None,
    new_read: Annotated[
        Names, Option("--new-read", metavar="OPTION=VALUE", help="A read option for NEW alone.")
    ] = None,
    input_options: InputOptions,
    no_optimize: options.NoOptimize = False,
    verbose: options.Verbose = False,
) -> None:
    """Compare two tables row by row, and say what differs.

    Exit status: 0 they are equal; 1 they differ; 2 they could not be compared.
    """
    from decimal import Decimal, InvalidOperation

    import sparkdq
    from sparkdq.diffs.output import output_target
    from sparkdq.engine.privacy import private_errors
    from sparkdq.io.outputs import require_apart
    from sparkdq.locations import Location
    from sparkdq.reports.diff_forms import text
    from sparkdq.reports.diffs import DIFF_FILE

    # Refused now, a bad path does not cost a run.
    with private_errors(sensitive or ()):
        targets = [] if output is None else [output_target(output, map(Location.of, (old, new)), overwrite)]
        for path in reports or ():
            DIFF_FILE.target(path)
            require_apart(path, [old, new], targets)
    if overwrite and output is None:
        raise DataAccessError("--overwrite needs --output.")
    try:
        amount = Decimal(within)
    except InvalidOperation:
        raise DataAccessError("--within takes a number, such as 0.01.") from None
    keywords = {
        "rename": read_pairs("--rename", "NEW", rename),
        "read": read_options(input_options),
        "old_read": read_pairs("--old-read", "VALUE", old_read),
        "new_read": read_pairs("--new-read", "VALUE", new_read),
    }
    with ExitStack() as stack:
        spark = None
        if input_options.engine is options.Engine.SPARK or input_options.remote is not None:
            from sparkdq.backends.spark.session import own_session

            with progress("Starting Spark"):
                spark = stack.enter_context(own_session(input_options.time_zone or "UTC", input_options.remote))
        with logged_notices(verbose), nullcontext() if verbose else progress("Comparing"):
            found = sparkdq.diff(
                old,
                new,
                key,
                ignore=ignore or (),
                within=amount,
                sensitive=sensitive or (),
                samples=samples,
                causes=not no_causes,
                output=output,
                overwrite=overwrite,
                time_zone=input_options.time_zone,
                spark=spark,
                engine="polars" if input_options.engine is options.Engine.POLARS and not spark else None,
                optimize=not no_optimize,
                **keywords,
            )
    colour = takes_escapes(sys.stdout) and not os.environ.get("NO_COLOR")
    show(text(found, width=line_width(), colour=colour, unicode=takes_unicode(sys.stdout)))
    for path in reports or ():
        found.save(path)
    raise typer.Exit(GATE_OPEN if found.equal else GATE_CLOSED)
