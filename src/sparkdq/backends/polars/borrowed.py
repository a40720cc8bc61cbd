"""pandas frames and Arrow tables. Polars checks a copy, and the rows come back from the original, untouched."""

from __future__ import annotations

from abc import abstractmethod
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import polars as pl

from sparkdq.backends.polars.on_demand import on_demand
from sparkdq.backends.polars.stored import PolarsStored
from sparkdq.backends.stored import Ambiguity, Dataset, TextColumn, library_of
from sparkdq.exceptions import DataAccessError, RuntimeCheckConfigurationError, needs_extra
from sparkdq.plan.queries import ERRORS, Layout, View
from sparkdq.snapshot import Snapshot

try:
    import pyarrow as pa

    from sparkdq.backends.polars.arrow_values import to_series
except ImportError:
    raise RuntimeCheckConfigurationError(needs_extra("a pandas frame or an Arrow stream", "pandas")) from None

_POSITION = "_dq_position"
_TOO_LONG = (
    'column "{}" has numbers that need over 38 digits, so they can be told apart but not computed with. '
    "Round them with astype(float), or check their text with astype(str)"
)


def borrow(dataset: Dataset) -> Borrowed:
    if (library := library_of(dataset.frame)) == "pandas":
        return PandasStored(dataset)
    return ArrowStored(read_stream(dataset.frame) if library == "arrow" else dataset)


def read_stream(stream: object) -> Dataset:
    """An Arrow stream as a table. Nothing tells which files it came from."""
    try:
        return Dataset(pa.table(stream), snapshot=Snapshot(addresses=None))
    except pa.ArrowException as error:
        raise DataAccessError(f"the Arrow stream is not a table's, or broke off ({type(error).__name__}).") from None


class Borrowed(PolarsStored):
    def __init__(self, dataset: Dataset, names: Sequence[str], arrays: Sequence[Any]) -> None:
        named, height = {f"_dq_column_{index}": each for index, each in enumerate(arrays)}, len(dataset.frame)
        super().__init__(dataset, on_demand(named, height, type(self).converted), names)
        self.frame = self.frame.with_row_index(_POSITION)
        self.rows = pl.DataFrame(height=height)  # It tells that the rows are in memory, and how many there are.

    @classmethod
    def converted(cls, array: Any) -> pl.Series:
        return to_series(array)

    def restore(self, rows: pl.LazyFrame, view: View, added: Mapping[str, pl.Expr]) -> Any:
        extra = {f"_dq_added_{index}": value for index, value in enumerate(added.values())}
        positions, *columns = rows.select(_POSITION, **extra).collect()
        kept = [index for index, _ in self.outputs(view, replaced=added)]
        return self.take(positions, kept, dict(zip(added, columns, strict=True)))

    def export(self, rows: pl.LazyFrame, layout: Layout, added: Mapping[str, pl.Expr]) -> pl.LazyFrame:
        labels = {each.name: pl.lit(each).gather(pl.col(_POSITION)) for each in self.labels()}
        names = Counter([*labels, *(name for _, name in layout)])
        for _, name in layout:
            if names[name] > 1:
                raise DataAccessError(f'the column "{name}" shares its name, so it cannot be written.')
        exported = super().export(rows, layout, {**labels, **added})
        return exported.select(pl.selectors.by_name(*names, *added))

    def labels(self) -> list[pl.Series]:
        """The index levels to write beside the columns. Only pandas has any."""
        return []

    @abstractmethod
    def take(self, positions: pl.Series, kept: list[int], added: Mapping[str, pl.Series]) -> Any:
        """These rows and columns of the original, with the added columns."""


class ArrowStored(Borrowed):
    def __init__(self, dataset: Dataset) -> None:
        super().__init__(dataset, dataset.frame.column_names, dataset.frame.columns)

    def take(self, positions: pl.Series, kept: list[int], added: Mapping[str, pl.Series]) -> Any:
        table = self.dataset.frame.select(kept)
        if len(positions) < table.num_rows:
            table = type(table).from_arrays([_take(each, positions) for each in table.columns], schema=table.schema)
        for name, values in added.items():
            table = table.append_column(name, values.to_arrow(compat_level=pl.CompatLevel.oldest()))
        return table


class PandasStored(Borrowed):
    def __init__(self, dataset: Dataset) -> None:
        # Rows come back by position, so the caller must not be able to move them. pandas 3 copies on write.
        import pandas as pd

        from sparkdq.backends.polars.pandas_values import holds_only_numbers, to_arrow, with_mixed_members_as_text

        frame = dataset.frame.copy(deep=pd.__version__.startswith("2."))
        names, given = [str(name) for name in frame], dict(dataset.arrays)
        arrays = [given.pop(str(name)) if str(name) in given else to_arrow(series) for name, series in frame.items()]
        # Checks reach the members of these columns, while outputs get their JSON, in which 1 is not "1".
        self._json_texts, texts = {}, {}
        for index, (name, series) in enumerate(frame.items()):
            is_text = pa.types.is_large_string(type := arrays[index].type)
            if is_text and (nested := with_mixed_members_as_text(series)) is not None:
                self._json_texts[index], arrays[index] = to_series(arrays[index]), nested
            elif pa.large_string() in (type, getattr(type, "value_type", None)) and holds_only_numbers(series):
                texts[str(name)] = TextColumn(ambiguity=Ambiguity(_TOO_LONG.format(name), "double", canonical=True))
        super().__init__(replace(dataset, frame=frame, texts=texts), [*names, *given], [*arrays, *given.values()])

    def export(self, rows: pl.LazyFrame, layout: Layout, added: Mapping[str, pl.Expr]) -> pl.LazyFrame:
        texts = {name: self._json_texts[index] for index, name in layout if index in self._json_texts}
        values = {f"_dq_json_{n}": pl.lit(each).gather(pl.col(_POSITION)) for n, each in enumerate(texts.values())}
        exported = super().export(rows, layout, {**added, **values})
        replaced = (pl.col(own).alias(name) for own, name in zip(values, texts, strict=True))
        return exported.with_columns(replaced).drop(*values)

    @classmethod
    def converted(cls, array: Any) -> pl.Series:
        column = super().converted(array)
        return column.fill_nan(None) if column.dtype.is_float() else column

    def labels(self) -> list[pl.Series]:
        import pandas as pd

        from sparkdq.backends.polars.pandas_values import to_arrow

        frame, index = self.dataset.frame, self.dataset.frame.index
        if index.names == [None] and index.dtype.kind == "i":
            return []  # Row numbers, which a filter or a sort leaves in any order.
        columns, labels = {name: n for n, name in enumerate(self.names)}, {}
        for level, own in enumerate(index.names):
            values, name = index.get_level_values(level), f"index_{level}" if own is None else str(own)
            if name in columns and values.equals(pd.Index(frame.iloc[:, columns[name]], tupleize_cols=False)):
                continue
            if name in columns or name in labels:
                name = f"index_{level}"
            while name in columns or name in labels:
                name += "_"
            labels[name] = to_series(to_arrow(values.to_series())).alias(name)
        return list(labels.values())

    def take(self, positions: pl.Series, kept: list[int], added: Mapping[str, pl.Series]) -> Any:
        import pandas as pd

        rows = self.dataset.frame.iloc[positions.to_numpy(), kept].copy(deep=False)
        for name, values in added.items():
            # Plain lists, because pandas cannot read a nested Arrow dtype back from its own Parquet.
            rows[name] = (pd.Series(_as_lists(values), dtype=object) if name == ERRORS else values.to_pandas()).array
        return rows


def _as_lists(errors: pl.Series) -> list[list[dict[str, str]]]:
    """As `errors.to_list()`, but several times quicker, because the rows share the texts of each check's error."""
    flat = errors.explode(empty_as_null=False)
    ids = flat.struct.field("check-id")
    is_first = ids.is_first_distinct()
    distinct = flat.filter(is_first).to_list()
    positions = ids.cast(pl.Enum(ids.filter(is_first))).to_physical().to_list()
    copies = map(dict.copy, map(distinct.__getitem__, positions))
    return [list(islice(copies, length)) for length in errors.list.len().to_list()]


def _take(array: Any, positions: pl.Series) -> Any:
    """Arrow has no `take` for views or for run ends, so these go by way of their plain layout."""
    type, indexes = array.type, positions.to_arrow()
    if pa.types.is_run_end_encoded(type):
        from pyarrow.compute import run_end_decode, run_end_encode

        return run_end_encode(run_end_decode(array).take(indexes), run_end_type=type.run_end_type)
    plain = {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary()}.get(type)
    return array.take(indexes) if plain is None else array.cast(plain).take(indexes).cast(type)
