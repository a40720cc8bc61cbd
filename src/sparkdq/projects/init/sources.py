"""What `init` is pointed at: how it is opened, and how the project file spells it."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from sparkdq.exceptions import DataAccessError, did_you_mean, errors_within
from sparkdq.io.databases.addresses import database_file, is_database, kind_of, to_keep
from sparkdq.io.databases.listing import list_tables
from sparkdq.io.databases.table_addresses import table_address
from sparkdq.io.databases.tables import Connections
from sparkdq.io.extensions import format_by_extension
from sparkdq.io.outputs.obstacles import LOADS_FOLDER
from sparkdq.io.remote.store import is_in_bucket
from sparkdq.io.urls import shown
from sparkdq.locations import local_path
from sparkdq.projects.environment import ENVIRONMENT_VARIABLE, Mask, fill_environment
from sparkdq.projects.init.folders import Folder
from sparkdq.projects.init.found import Found, plain_name, unused
from sparkdq.reports.wording import counted


@dataclass(frozen=True)
class Origin:
    name: str
    place: str = field(repr=False)
    """A URL or an absolute path. It may hold a password."""
    written: str
    only: str | None = None
    """The one file of the folder that was asked for."""
    to_export: str | None = None
    """The variable that must be set to the URL before a run."""
    masked: Callable[[str], str] = str
    """Takes an address that came from the environment out of a message."""

    @classmethod
    def of(cls, source: str, folder: Path) -> Origin:
        """`folder` is the project's."""
        if variable := ENVIRONMENT_VARIABLE.fullmatch(source):
            place, mask = _located(fill_environment(source), folder), Mask()
            mask.hide(source, place)
            return cls(plain_name(variable[1].lower().removesuffix("_url")), place, source, masked=mask)
        if "${" in source:
            raise DataAccessError("SOURCE takes a variable only as the whole of it, as in '${env:SHOP_URL}'.")
        if table_address(source):
            raise DataAccessError("SOURCE is a whole database. To choose among its tables, use --include.")
        place = _located(source, Path.cwd())
        name = plain_name(PurePosixPath(shown(database_file(place) or place)).stem)
        if kind_of(place) == "postgresql":
            name = name if "/" in shown(place).partition("://")[2] else "database"
            if to_keep(place):
                return cls(name, place, place)
            wanted = re.sub(r"^(?=\d)|[^A-Z0-9]", "_", f"{name.upper()}_URL")
            secret = unused(wanted, (key for key, value in os.environ.items() if value != source))
            return cls(name, place, f"${{env:{secret}}}", to_export=None if secret in os.environ else secret)
        if is_database(place):
            file = database_file(place) or place
            return cls(name, place, place.removesuffix(file) + _from(folder, file))
        only = None
        if format_by_extension(place) and not Path(place).is_dir():
            place, _, only = place.rpartition("/")
        return cls(name, place, place if "://" in place else _from(folder, place), only)

    @property
    def label(self) -> str:
        """As a message may show it."""
        return self.masked(shown(database_file(self.place) or self.place))

    def address_of(self, found: Found) -> str:
        return self.place if found.path in (None, ".") else f"{self.place.rstrip('/')}/{found.path}"

    def tables(self, connections: Connections, schemas: Sequence[str], views: bool) -> tuple[list[Found], list[str]]:
        """What it holds, and notes on what was passed over."""
        if is_database(self.place):
            return _in_database(self.place, connections, schemas, views)
        with errors_within(self.label):
            if schemas or views:
                raise DataAccessError("--schema and --views are for a database, and this is not one.")
            if "://" in self.place and not is_in_bucket(self.place):
                raise DataAccessError(
                    "the URLs that can be read are s3://, gs://, az://, abfss://, "
                    "postgresql://, duckdb:// and sqlite://."
                )
            if not (is_in_bucket(self.place) or Path(self.place).is_dir()):
                raise DataAccessError("it is not a folder or a database.")
            return Folder(self.place).datasets(self.only), []


def _in_database(
    place: str, connections: Connections, schemas: Sequence[str], views: bool
) -> tuple[list[Found], list[str]]:
    listed = [each for each in list_tables(place, connections) if each.name != LOADS_FOLDER]
    known = {each.schema for each in listed}
    for schema in schemas:
        if schema not in known:
            raise DataAccessError(f'no table is in the schema "{schema}".{did_you_mean(schema, known)}')
    listed = [each for each in listed if each.schema in (schemas or known)]
    found = [
        Found((each.name, f"{each.schema}.{each.name}"), table=each.table)
        for each in listed
        if views or not each.is_view
    ]
    passed_over = len(listed) - len(found)
    return found, [f"Passed over {counted(passed_over, 'view')}, which --views includes."] if passed_over else []


def _located(source: str, folder: Path) -> str:
    """With any path in it made absolute."""
    if (path := database_file(source) or local_path(source)) is None:
        return source
    if shown(path) != path:  # Such as `host=db password=...`.
        raise DataAccessError("SOURCE is a folder, a database's file, or a URL such as postgresql://host/database.")
    scheme = source.removesuffix(path) if database_file(source) else ""
    return scheme + os.path.normpath(folder / Path(path).expanduser())


def _from(folder: Path, path: str) -> str:
    """Relative if it is in or near the project's folder, so that the two can move together."""
    relative = Path(os.path.relpath(os.path.realpath(path), os.path.realpath(folder)))
    if relative.parts.count("..") > 2 or Path(os.path.commonpath([path, folder])) == Path(folder.anchor):
        return Path(path).as_posix()
    return ("./" if str(relative).startswith("~") else "") + relative.as_posix()
