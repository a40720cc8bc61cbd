"""A table or a query of a database, read once and never written to."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, cast

from sparkdq.backends.stored import is_ours
from sparkdq.exceptions import DataAccessError, needs_extra
from sparkdq.io.source import Source

if TYPE_CHECKING:
    import polars as pl

    from sparkdq.core.read_options import ReadOptions

# SQLAlchemy's URLs name a driver, as in postgresql+psycopg://.
_SCHEME = re.compile(r"(sqlite|postgres)(?:ql)?(?:\+\w+)?://", re.IGNORECASE)
_SQLITE_EXTENSIONS = (".db", ".sqlite", ".sqlite3")


def is_database(name: str) -> bool:
    return bool(_SCHEME.match(name)) or (name.lower().endswith(_SQLITE_EXTENSIONS) and _is_file_or_missing(name))


def _is_file_or_missing(name: str) -> bool:
    # Hive names a folder of tables sales.db.
    return "://" not in name and not Path(name).expanduser().is_dir()


def sqlite_file(name: str) -> str | None:
    """The file of a SQLite URL. As in SQLAlchemy, `sqlite:///a.db` is relative and `sqlite:////a.db` absolute."""
    scheme = _SCHEME.match(name)
    return name[scheme.end() :].removeprefix("/") if scheme and scheme[1].lower() == "sqlite" else None


def require_relation(options: ReadOptions) -> None:
    if not (options.table or options.query):
        raise DataAccessError("say what to read, with --table or --query, or with `table` or `query` under `read`")
    if variable := re.search(r"\$\{[^{}]*\}", options.table or options.query or ""):
        raise DataAccessError(f'{variable[0]} has no value. Declare it under "variables" in the suite')


def read_database(name: str, options: ReadOptions) -> Source:
    """Read the table or the query that the options name. `name` is a URL, or the path of a SQLite file."""
    require_relation(options)
    file = sqlite_file(name) if "://" in name else name
    try:
        if file is not None:
            from sparkdq.io.remote.sqlite import read_sqlite

            frame, untyped = read_sqlite(Path(file).expanduser(), options)
        elif _SCHEME.match(name):
            from sparkdq.io.remote.postgresql import read_postgresql

            frame, untyped = read_postgresql(name, options)
        else:
            raise DataAccessError("a table or a query is read from sqlite://, postgresql:// or catalog://")
    except ImportError:
        raise DataAccessError(needs_extra("a database", "db")) from None
    description: dict[str, object] = {"format": "postgresql" if file is None else "sqlite"}
    description |= {"query": options.query} if options.query else {"table": options.table}
    source = _typed(frame, untyped, options)
    if source.texts:
        types = cast("dict[str, str]", source.description["types"])
        description["types"] = {name: types[name] for name in source.texts}
        description["columns_with_strays"] = source.description["columns_with_strays"]
    return replace(source, description=description)


def _typed(frame: pl.LazyFrame, untyped: list[str], options: ReadOptions) -> Source:
    """Columns that no one type holds, and those named in `types`, get a working type as a text file's do."""
    import polars as pl

    from sparkdq.io.text.table import TextTable, with_nulls
    from sparkdq.io.text.working_types import typed_source

    schema, nulls = frame.collect_schema(), options.null_values or ()
    names = {f"c{n}": name for n, name in enumerate(schema) if not is_ours(name)}
    declared = {name.lower() for name in options.types}
    texts = [field for field, name in names.items() if name in untyped or name.lower() in declared]
    if nulls:  # As text columns they keep each NULL's spelling, for a check that names one.
        strings = [field for field, name in names.items() if field not in texts and schema[name] == pl.String]
        options = options.with_text_columns([*options.text_columns, *(names[field] for field in strings)])
        texts += strings
    rows = frame.select(pl.nth(int(field[1:])).alias(field) for field in names)
    rows = rows.cast(dict.fromkeys(texts, pl.String))
    if not (texts or declared):
        return Source(rows.rename(names), {})
    table = TextTable(partial(with_nulls, rows, texts), names, stored_numbers=texts, nested=names.keys() - texts)
    return typed_source(table, options, nulls, "database")
