"""A quarantine is made of pieces, each of which is replaced in one step: its files, or its one table."""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import polars as pl

from sparkdq.backends.stored import RECORD
from sparkdq.core.read_options import ReadOptions
from sparkdq.exceptions import DataAccessError
from sparkdq.io.data_files import local_version
from sparkdq.io.outputs import loads, text
from sparkdq.io.outputs.delta import in_delta_types
from sparkdq.io.outputs.draft import output_at
from sparkdq.io.outputs.folders import FolderOutput, load_footer
from sparkdq.io.outputs.replacing import Partitions
from sparkdq.io.outputs.targets import Target
from sparkdq.io.parquet import read_parquet
from sparkdq.io.text import formulas
from sparkdq.io.text.layout import Layout, find_layout
from sparkdq.io.text.records import read_records
from sparkdq.plan.queries import PASSED


class Contents(NamedTuple):
    rows: pl.DataFrame
    version: object


class Step(NamedTuple):
    """One replay's change to one piece."""

    replay: str
    """The replay's id."""
    marker: Path
    """A file of the journal. A piece that is a file is replaced by renaming this, so it is gone once that is done."""
    moves_rows: bool


class Piece(ABC):
    @abstractmethod
    def read(self) -> Contents:
        """Every row and column, as they are stored."""

    @abstractmethod
    def replace(self, contents: Contents, step: Step) -> None:
        """Put in these rows, and keep the record of its loads. Raises `MovedError` if it is not at that version."""

    @abstractmethod
    def has_had(self, step: Step) -> bool:
        """Whether `replace` has taken effect."""


@dataclass(frozen=True)
class _File(Piece):
    path: Path

    @abstractmethod
    def _rows(self) -> pl.DataFrame: ...

    @abstractmethod
    def _write(self, rows: pl.DataFrame, path: Path) -> None: ...

    def read(self) -> Contents:
        version = local_version(self.path)
        return Contents(self._rows(), version)

    def replace(self, contents: Contents, step: Step) -> None:
        self._write(contents.rows, step.marker)
        with step.marker.open("rb+") as written:
            os.fsync(written.fileno())
        step.marker.chmod(self.path.stat().st_mode)
        # A load that overwrites partitions takes the same lock to swap the whole folder.
        with FolderOutput(Target(str(self.path.parent), "parquet", "append")).locked():
            if not self.path.exists() or local_version(self.path) != contents.version:
                raise loads.MovedError
            # Hadoop would refuse the new file by the old one's checksum.
            self.path.with_name(f".{self.path.name}.crc").unlink(missing_ok=True)
            step.marker.replace(self.path)

    def has_had(self, step: Step) -> bool:
        return not step.marker.exists()


class ParquetPiece(_File):
    """It stays when it has no rows left, as its footer tells a retry that the load was made."""

    def _rows(self) -> pl.DataFrame:
        return read_parquet(self.path.parent, [self.path]).frame.collect()

    def _write(self, rows: pl.DataFrame, path: Path) -> None:
        rows.write_parquet(path, metadata=load_footer(self.path))


class CsvPiece(_File):
    """Each cell keeps its text, so an empty one is "" and never NULL."""

    @property
    def layout(self) -> Layout:
        return find_layout(self.path, ReadOptions(header=True), "\t" if self.path.suffix.lower() == ".tsv" else ",")

    def _rows(self) -> pl.DataFrame:
        layout = self.layout
        records = read_records(self.path, layout, (), lambda line: pl.format("line {}", line))
        cells = records.scan(()).collect()
        if records.ragged:
            line, cause, _ = cells[RECORD].drop_nulls()[0].split(": ", 2)
            raise DataAccessError(f"{line}: {cause}. Mend that line")
        names = pl.select(formulas.unescape(pl.lit(pl.Series(layout.header)))).to_series().to_list()
        if len(set(names)) < len(names) or not all(names):
            raise DataAccessError("each of its columns needs a name of its own")
        return cells.select(formulas.unescape(pl.all().fill_null(""))).rename(
            dict(zip(cells.columns, names, strict=True))
        )

    def _write(self, rows: pl.DataFrame, path: Path) -> None:
        cells = rows.lazy().with_columns(pl.selectors.string().replace("", None))
        text.sink_csv(cells, path, self.layout.delimiter, {}, "uncompressed").collect()


@dataclass(frozen=True)
class TablePiece(Piece):
    """A Delta or an Iceberg table. An overwrite would forget its loads, so its rows are replaced as a partition."""

    table: Target

    def read(self) -> Contents:
        seen = (output := output_at(self.table)).seen()
        rows = output.read(seen).frame.collect()
        if PASSED not in rows.columns or rows[PASSED].dtype != pl.Boolean or rows[PASSED].fill_null(True).any():
            raise DataAccessError(f"it is no quarantine, as not all of its rows have {PASSED} as false")
        return Contents(rows, seen)

    def replace(self, contents: Contents, step: Step) -> None:
        output, failed = output_at(self.table), Partitions(pl.DataFrame({PASSED: [False]}))
        assert not isinstance(output, FolderOutput)
        assert isinstance(contents.version, loads.Seen)
        rows = in_delta_types(contents.rows.lazy(), output.types())
        load = load_of(step.replay) if step.moves_rows else loads.Load(step.replay, suite="fresh errors")
        output.commit(rows, "append", load, contents.version, failed)

    def has_had(self, step: Step) -> bool:
        return output_at(self.table).share_of(load_of(step.replay)) is not None


def load_of(replay: str) -> loads.Load:
    """What an output knows a replay's commit by."""
    return loads.Load(replay, suite=loads.REPLAY)
