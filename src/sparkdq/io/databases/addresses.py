"""Which addresses are of databases, and of which kind."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Literal
from urllib.parse import unquote

Kind = Literal["sqlite", "postgresql", "duckdb"]

# SQLAlchemy's URLs name a driver, as in postgresql+psycopg://.
_SCHEME = re.compile(r"(sqlite|postgres|duckdb)(?:ql)?(?:\+\w+)?://", re.IGNORECASE)
_DUCKDB_EXTENSIONS = (".duckdb", ".ddb")
_EXTENSIONS = (".db", ".sqlite", ".sqlite3", *_DUCKDB_EXTENSIONS)


def is_database(name: str) -> bool:
    return bool(_SCHEME.match(name)) or (name.lower().endswith(_EXTENSIONS) and _is_file_or_missing(name))


def is_of_duckdb(data: object) -> bool:
    """Whether this is a connection or a relation."""
    return type(data).__name__ in ("DuckDBPyConnection", "DuckDBPyRelation")


def _is_file_or_missing(name: str) -> bool:
    # Hive names a folder of tables sales.db.
    return "://" not in name and not Path(name).expanduser().is_dir()


def database_file(name: str) -> str | None:
    """The file of a URL that names one. As in SQLAlchemy, `sqlite:///a.db` is relative and `sqlite:////a.db` not."""
    scheme = _SCHEME.match(name)
    return name[scheme.end() :].removeprefix("/") if scheme and scheme[1].lower() != "postgres" else None


def kind_of(name: str) -> Kind | None:
    """None for another URL. A file goes by its first bytes, as SQLite and DuckDB both use `.db`."""
    if scheme := _SCHEME.match(name):
        kinds: dict[str, Kind] = {"sqlite": "sqlite", "postgres": "postgresql", "duckdb": "duckdb"}
        return kinds[scheme[1].lower()]
    if "://" in name:
        return None
    if not (path := Path(name).expanduser()).is_file():
        return "duckdb" if name.lower().endswith(_DUCKDB_EXTENSIONS) else "sqlite"
    with path.open("rb") as file:
        return "duckdb" if file.read(12)[8:] == b"DUCK" else "sqlite"


def to_keep(name: str) -> str | None:
    """The address as a suite may hold it, from any folder. None if it has a password."""
    if (kind := kind_of(name)) != "postgresql":
        return f"{kind}:///{Path(database_file(name) or name).expanduser().absolute()}"
    return None if re.search(r"://[^@/]*:[^@/]*@", name) or "password=" in unquote(name).lower() else name
