"""A run's data files: what identifies them and its references, and how some of them are read."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, groupby
from typing import Any, NamedTuple

import polars as pl

from sparkdq.backends.base import Backend
from sparkdq.backends.choice import backend_for
from sparkdq.backends.polars.backend import open_on_polars
from sparkdq.backends.polars.records import frame_from
from sparkdq.backends.runner import Runner
from sparkdq.backends.stored import Dataset
from sparkdq.incremental.fingerprints import fingerprint
from sparkdq.incremental.lineage import Lineage, UnmergeableError
from sparkdq.incremental.state import FOOTER, StateFile
from sparkdq.io.data_files import POSITION, DataFiles
from sparkdq.io.scratch import Scratch
from sparkdq.io.spark import hand_over
from sparkdq.plan.queries import AsFrame, Digest, Query
from sparkdq.plan.recall import as_text, from_text
from sparkdq.plan.relations import Relation, Scan
from sparkdq.plan.staging import select
from sparkdq.sql import Expr, literal, types
from sparkdq.sql.expression import column, find
from sparkdq.sql.syntax.tokens import quote_name

_MOST_SCANS = 20
"""Beyond so many files, a scan for each costs more than looking up each row's file."""
_MOST_NUMBERED = 2**31
"""Polars numbers a scan's rows in 32 bits."""
_ALIAS = re.compile(r"_dq_[a-z]+_(\d+)")


class Privacy(NamedTuple):
    covers: Callable[[Expr], bool]
    """Whether a column may hold a sensitive value."""
    mask: Callable[[str], str]
    """Gives a path without the values of sensitive partitions."""
    marked: Sequence[str]
    """The suite's `sensitive` columns."""


class Subset(NamedTuple):
    """Some of the files, as the data of a run of their own."""

    runner: Runner
    files: Sequence[int]
    position: Expr
    """The position of a row's file in `files`."""

    def query(self, rows: Relation, values: Sequence[Expr], reason: str) -> Query:
        """Asks for these values of all the rows. `frame` reads its answer."""
        if self.runner.backend.session is not None:  # Spark's client would put times in its own zone.
            values = [as_text(each) if each.type.is_temporal else each for each in values]
        return AsFrame(select(rows, values), reason=self.reason(reason))

    def reason(self, purpose: str) -> str:
        return f"{purpose}, in {len(self.files):,} of the files"

    def frame(self, answer: Any, values: Sequence[Expr]) -> pl.DataFrame:
        """The values as the columns `0`, `1` and so on."""
        names = list(map(str, range(len(values))))
        if isinstance(answer, pl.DataFrame):
            return answer.rename(dict(zip(answer.columns, names, strict=True)))
        given = [types.STRING if each.type.is_temporal else each.type for each in values]
        texts = frame_from(answer, dict(zip(names, given, strict=True)))
        read = [column(name, type) for name, type in zip(names, given, strict=True)]
        read = [from_text(one, like) if like.type.is_temporal else one for one, like in zip(read, values, strict=True)]
        (frame,) = on_state({None: texts}, self.runner.backend.time_zone).answers(AsFrame(select(Scan(), read)))
        if frame.null_count().row(0) != texts.null_count().row(0):
            raise UnmergeableError("a time is out of range")
        return self.frame(frame, values)


def on_state(tables: Mapping[str | None, pl.DataFrame], time_zone: str) -> Runner:
    """State is small, so it is merged embedded, whichever engine has read the files."""
    datasets = {name: Dataset(table) for name, table in {None: pl.DataFrame(), **tables}.items()}
    return Runner(open_on_polars(datasets, time_zone), optimize=False)


class Files:
    """Files go by their positions. Those follow their ids, so two files are in the same order in every run."""

    def __init__(self, backend: Backend, state: StateFile, privacy: Privacy, optimize: bool) -> None:
        self.backend, self._privacy, self._optimize = backend, privacy, optimize
        self._data = backend.datasets[None]
        self._source: DataFiles = self._data.dataset.data_files
        ids = state.ids_of(self._source.versions(), privacy.mask)
        self._names = sorted(ids, key=ids.__getitem__)
        self.ids = [ids[name] for name in self._names]
        self.all = frozenset(range(len(ids)))
        self.read: set[int] = set()
        """The files of which this run has read any column."""
        self._own = {each for index in range(len(self._data.names)) for each in self._columns(index)}
        listing = "\n".join(self._names)
        hidden = re.findall(r"([^/\n]+)=\*\*\*", privacy.mask(listing)) if "=" in listing else ()
        self._masked = {
            each.value
            for key in {name.lower() for name in hidden}
            for index, name in enumerate(self._data.names)
            if name.lower() == key or "%" in key
            for each in self._columns(index)
        }
        self._fields = self._source.fields()
        self._references: dict[str, str] = {}
        self._subsets: dict[frozenset[int], Subset] = {}

    def _columns(self, index: int) -> list[Expr]:
        return find([self._data.column(index)], "column")

    def name_of(self, *subject: object) -> str:
        """The name under which a figure is stored."""
        return fingerprint(subject, self._reference, self._column)

    def _column(self, name: str) -> str:
        if name in self._masked:  # A file's id leaves this out, so would not change with it.
            raise UnmergeableError("it reads a sensitive partition")
        alias = _ALIAS.fullmatch(name)
        own = self._data.names[int(alias[1]) : int(alias[1]) + 1] if alias else [name]
        return repr((name, own, [self._fields.get(each) for each in own]))

    def footers(self) -> pl.DataFrame:
        """Each file's `FOOTER`, which saves a later run from opening it."""
        known = self._source.footers()
        found = [known.get(name, (None, None)) for name in self._names]
        return pl.DataFrame(
            {name: [each[n] for each in found] for n, name in enumerate(FOOTER)}, dict.fromkeys(FOOTER, pl.Int64)
        )

    def _reference(self, name: str) -> str:
        if name not in self._references:
            stored = self.backend.datasets[name]
            self._references[name] = repr((stored.names, self._content(name)))
        return self._references[name]

    def _content(self, name: str) -> object:
        stored = self.backend.datasets[name]
        if name in self.backend.derivations:
            raise UnmergeableError("it is a query")
        if stored.dataset.remote or not stored.snapshot.is_repeatable:
            raise UnmergeableError(f'there is no telling whether "{name}" has changed')
        is_secret = any(map(self._privacy.covers, stored.schema.columns.values()))
        if files := stored.dataset.data_files:
            versions = files.versions()
            if self._privacy.mask(listing := "\n".join(versions)) == listing:
                return sorted(versions.items()), files.fields()
        if is_secret:
            raise UnmergeableError(f'"{name}" has a sensitive column, of which no hash is stored')
        if isinstance(stored.frame, pl.LazyFrame):  # With its hidden columns, which show how its text was read.
            row = pl.struct(pl.all().name.prefix("_"))
            sums = stored.frame.select(pl.len(), low=row.hash(1).sum(), high=row.hash(2).sum())
            return pl.__version__, sums.collect(engine="streaming").row(0), repr(stored.dataset.texts)
        return self.backend.run([Digest(Scan(name))]), repr(stored.dataset.texts)

    def is_public(self, value: Expr, lineage: Lineage) -> bool:
        """Whether the value may be stored. A reference's column counts as sensitive if any of the run's does."""
        columns = find([lineage.resolve(value)], "column")
        if not self._own.issuperset(columns):
            columns = [each for stored in self.backend.datasets.values() for each in stored.schema.columns.values()]
        return not any(map(self._privacy.covers, columns))

    def is_own(self, value: Expr) -> bool:
        """Whether it reads only the data's own columns."""
        return self._own.issuperset(find([value], "column"))

    def subset(self, files: Collection[int]) -> Subset:
        if (chosen := frozenset(files)) not in self._subsets:
            self._subsets[chosen] = self._open(sorted(chosen))
        self.read |= chosen
        return self._subsets[chosen]

    def _open(self, files: Sequence[int]) -> Subset:
        whole, names = self._data.dataset, [self._names[n] for n in files]
        scratch, session = Scratch(self._data.snapshot.addresses or ()), self.backend.session
        with scratch.collecting():
            frame = self._on_polars(names) if session is None else self._on_spark(names, session)
        # The whole run looks for changed files, so each subset need not.
        snapshot = replace(self._data.snapshot, list_again=lambda: self._data.snapshot.files)
        rows = whole.estimated_rows and whole.estimated_rows * len(files) // len(self.ids)
        datasets = {
            name: each.dataset
            for name, each in self.backend.datasets.items()
            if name not in self.backend.derivations and not each.dataset.remote
        }
        datasets[None] = Dataset(frame, path=whole.path, estimated_rows=rows, snapshot=snapshot, scratch=scratch)
        backend = backend_for(datasets, self.backend.time_zone)
        data = backend.datasets[None]
        position = data.column_named(POSITION) if POSITION in data.names else literal(0)
        return Subset(Runner(backend, self._optimize), files, position)

    def _on_polars(self, names: Sequence[str]) -> pl.LazyFrame:
        if len(names) == 1:
            return self._source.scan(names)
        positions = {name: n for n, name in enumerate(names)}
        counts = self._source.row_counts(names) if len(names) > _MOST_SCANS else {}
        scans = [
            self._source.scan([name]).with_columns(pl.lit(n, pl.Int32).alias(POSITION))
            for name, n in positions.items()
            if name not in counts
        ]
        ends = dict(zip(counts, accumulate(counts.values()), strict=True))
        for _, batch in groupby(counts, lambda name: ends[name] // _MOST_NUMBERED):
            scans.append(self._numbered({name: counts[name] for name in batch}, positions))
        return pl.concat(scans)

    def _numbered(self, counts: Mapping[str, int], positions: Mapping[str, int]) -> pl.LazyFrame:
        """One scan of files that have so many rows, in which a row's number tells its file."""
        ends = pl.Series(list(accumulate(counts.values())), dtype=pl.get_index_type())
        own = pl.Series([positions[name] for name in counts], dtype=pl.Int32)
        position = pl.col(POSITION).map_batches(
            lambda rows: own.gather(ends.search_sorted(rows, side="right")), pl.Int32, is_elementwise=True
        )
        rows = self._source.scan(list(counts)).with_row_index(POSITION)
        return rows.select(pl.exclude(POSITION), position)

    def _on_spark(self, names: Sequence[str], session: Any) -> Any:
        in_place = self._source.scan_on_spark and self._source.scan_on_spark(names, session)
        frame = in_place or hand_over(self._on_polars(names), session, str(self._data.dataset.path))
        if POSITION not in frame.columns or frame.columns[-1] == POSITION:
            return frame
        # Hidden columns are known by their positions, which must be the whole table's.
        return frame.select(*(quote_name(name) for name in [*self._data.names, POSITION]))
