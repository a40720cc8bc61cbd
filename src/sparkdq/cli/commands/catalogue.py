"""The `list` and `schema` commands."""

import shutil
from typing import Annotated

import typer

from sparkdq.cli import options
from sparkdq.cli.job import load_plugins
from sparkdq.cli.output import LOG_WIDTH, failures_as_messages, show, show_safely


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


@failures_as_messages()
def schema(plugins: options.Plugins = None) -> None:
    """Print the JSON Schema of a suite file, for editors."""
    import json

    from sparkdq.cli.catalogue.json_schema import suite_schema

    load_plugins(plugins, installed=True)
    show(json.dumps(suite_schema(), indent=2))
