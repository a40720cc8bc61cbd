"""The program and its commands. Each command imports what it needs when it runs, so that `--help` is quick."""

from collections.abc import Sequence
from typing import Annotated

import typer

from sparkdq.cli.commands import (
    catalogue,
    check,
    diff,
    explain,
    history,
    importing,
    init,
    lint,
    profile,
    replay,
    run,
    suggest,
)
from sparkdq.cli.output import show
from sparkdq.cli.usage import DiscreetGroup

app = typer.Typer(
    cls=DiscreetGroup,
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def main(arguments: Sequence[str] | None = None) -> None:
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


app.command()(init.init)
for _command in (
    check.check,
    run.run,
    replay.replay,
    diff.diff,
    lint.lint,
    explain.explain,
    profile.profile,
    suggest.suggest,
    history.history,
):
    app.command()(_command)
app.command("import")(importing.import_rules)
app.command("list")(catalogue.list_checks)
app.command()(catalogue.schema)
