"""Find a quarantine's pieces and its journal, and read its rows."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import polars as pl

from sparkdq.exceptions import DataAccessError, errors_within, system_cause
from sparkdq.io.databases.addresses import is_database
from sparkdq.io.databases.table_addresses import table_address
from sparkdq.io.discovery import find_files
from sparkdq.io.outputs.targets import Target, target_at
from sparkdq.io.parquet import read_parquet
from sparkdq.io.quarantines.journal import Journal
from sparkdq.io.quarantines.pieces import Contents, CsvPiece, ParquetPiece, Piece, TablePiece
from sparkdq.io.urls import shown
from sparkdq.locations import local_path
from sparkdq.plan.queries import ERRORS

_KINDS = "a Parquet folder or file, a CSV or TSV file, or a Delta or an Iceberg table, on this machine's file system"


class Stock(NamedTuple):
    """All that a quarantine holds."""

    rows: pl.DataFrame
    """Those of the pieces, one after another."""
    pieces: Mapping[str, Contents]


@dataclass(frozen=True)
class Quarantine:
    name: str
    """As the user gave it."""
    format: str
    path: Path

    @staticmethod
    def at(address: str) -> Quarantine:
        """Raises for a kind of quarantine that rows cannot be taken out of."""

        def refusal(kind: str) -> DataAccessError:
            return DataAccessError(f"{shown(address)}: a replay cannot take rows out of {kind}. It takes {_KINDS}.")

        if table_address(address) or is_database(address):
            raise refusal("a database's table")
        try:
            place = target_at(address, None, "overwrite")
        except DataAccessError:
            raise refusal("this") from None
        if place.format == "iceberg":
            from sparkdq.io.iceberg.tables import in_plain_words, table_in_catalog

            with errors_within(address), in_plain_words():
                folder = local_path(table_in_catalog(address).location())
            if folder is None:
                raise refusal("a store")
            return Quarantine(address, place.format, Path(folder))
        if place.is_url:
            raise refusal("a store")
        if place.format in ("jsonl", "excel") or place.is_gzipped:
            raise refusal({"jsonl": "JSON Lines", "excel": "a workbook"}.get(place.format, "a gzipped file"))
        if not place.path.exists():
            raise DataAccessError(f"{address}: no such file or folder")
        if place.format == "delta":
            place.require_extra()
        return Quarantine(address, place.format, place.path)

    @property
    def journal(self) -> Journal:
        return Journal.beside(self.path)

    @property
    def delimiter(self) -> str | None:
        """That of a CSV or a TSV file."""
        return piece.layout.delimiter if isinstance(piece := self.piece("."), CsvPiece) else None

    def piece(self, name: str) -> Piece:
        """By its path in the quarantine, which is "." for the whole."""
        if self.format in ("delta", "iceberg"):
            return TablePiece(Target(self.name, self.format, "append"))
        return ParquetPiece(self.path / name) if self.format == "parquet" else CsvPiece(self.path)

    def read(self) -> Stock:
        with self.blaming():
            if self.format == "parquet" and self.path.is_dir():
                root, files = find_files(self.path)
                names = (file.relative_to(root).as_posix() for file in files)
                pieces = {name: self.piece(name).read() for name in names}
                rows = read_parquet(root, files).frame.collect()
            else:
                pieces = {".": self.piece(".").read()}
                rows = pieces["."].rows
            if not all(ERRORS in each.rows.columns for each in pieces.values()):
                raise DataAccessError(f"it is no quarantine, as it has rows without the column {ERRORS}")
            if rows.height != sum(each.rows.height for each in pieces.values()):
                raise DataAccessError("it changed while it was being read. Run again")
        return Stock(rows, pieces)

    @contextmanager
    def blaming(self) -> Iterator[None]:
        """Name the quarantine in an error. The text of Polars' errors is left out, as it may quote values."""
        with errors_within(self.name):
            try:
                yield
            except UnicodeError:
                raise DataAccessError("it is not UTF-8 text. Save it as that") from None
            except (OSError, pl.exceptions.PolarsError) as error:
                raise DataAccessError(f"cannot replay it: {system_cause(error) or type(error).__name__}") from None
