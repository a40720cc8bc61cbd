"""The `import` command."""

import io
import sys
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sparkdq.cli.output import failures_as_messages, give_up, show, show_safely

if TYPE_CHECKING:
    from sparkdq.management.translation.model import Table

INCOMPLETE = 1
_DEFAULT_SOURCE = "${env:DATABASE_URL}"

Files = Annotated[
    list[str], typer.Argument(metavar="FILE...", help="Files or folders of dbt, Soda or Great Expectations.")
]
Model = Annotated[str | None, typer.Option("--model", metavar="NAME", help="Print only this table, as a suite.")]
Source = Annotated[
    str | None,
    typer.Option("--source", metavar="ADDRESS", help=f"A project's database or folder. Default: {_DEFAULT_SOURCE}."),
]
Dialect = Annotated[
    str | None,
    typer.Option("--dialect", metavar="NAME", help="The database that the rules' SQL is for, such as snowflake."),
]


@failures_as_messages()
def import_rules(files: Files, *, model: Model = None, source: Source = None, dialect: Dialect = None) -> None:
    """Print the rules of dbt, Soda or Great Expectations as a suite, or as a project if they are for several tables.

    Exit status: 0 every rule is translated; 1 some are left as comments; 2 the files could not be read.
    """
    from sparkdq.management.translation.draft import draft_of
    from sparkdq.management.translation.printing import as_project, as_suite
    from sparkdq.management.translation.reading import read_paths
    from sparkdq.management.translation.suites import choose_table
    from sparkdq.reports.wording import counted

    if any("://" in each for each in files):  # It is not repeated, as it may hold a password.
        give_up("FILE is a local file or folder.")
    tables = read_paths(files, dialect and dialect.lower())
    with_rules = [table for table in tables if table.rules]
    if model or not with_rules or (len(with_rules) == 1 and source is None):
        drafts = [draft_of(choose_table(tables, model, files[0]))]
        text = as_suite(drafts[0], tables)
    else:
        drafts, source = list(map(draft_of, tables)), _without_password(source or _DEFAULT_SOURCE)
        text = as_project(drafts, source, partial(_place_in, source))
    if isinstance(sys.stdout, io.TextIOWrapper):
        # The output becomes a file, which is UTF-8 in any locale.
        sys.stdout.reconfigure(encoding="utf-8")
    show(text)
    rules, left_out = sum(len(each.table.rules) for each in drafts), sum(len(each.left_out) for each in drafts)
    rest = ""
    if left_out:
        stay = "stays as a comment that starts" if left_out == 1 else "stay as comments that start"
        rest = f" The other {left_out:,} {stay} with NOT TRANSLATED."
    size = counted(sum(bool(each.table.rules) for each in drafts), "table")
    show_safely(f"Translated {rules - left_out:,} of {counted(rules, 'rule')}, for {size}.{rest}", sys.stderr)
    raise typer.Exit(INCOMPLETE if left_out else 0)


def _without_password(source: str) -> str:
    from sparkdq.io.databases.addresses import kind_of, to_keep

    if "${env:" not in source and "://" in source and kind_of(source) == "postgresql" and not to_keep(source):
        give_up(f"--source has a password, which a project must not hold. Give '{_DEFAULT_SOURCE}', and set that.")
    return source


def _place_in(source: str, table: "Table") -> Mapping[str, str]:
    """The keys that find a table: its name in a database, or in a folder the one entry that is named after it."""
    from sparkdq.io.databases.addresses import is_database

    stored = table.stored_as or table.name
    if source.startswith("${env:") or source == "catalog://" or is_database(source):
        return {} if stored == table.name else {"table": stored}
    name, folder = stored.rpartition(".")[2], Path(source).expanduser()
    entries = folder.iterdir() if folder.is_dir() else ()
    found = [each.name for each in entries if each.name.partition(".")[0].lower() == name.lower()]
    return {"path": found[0] if len(found) == 1 else name}
