"""One Parquet file, with the values that its writer meant where Polars would give their storage."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import repeat
from typing import Any, cast

import polars as pl

from sparkdq.backends.polars.nested import leaf_values, leaves, map_leaves, parts, with_leaves
from sparkdq.backends.polars.types import named, uuid_text
from sparkdq.exceptions import DataAccessError
from sparkdq.io import pyarrow_scan
from sparkdq.io.addresses import Address, Paths, path_at
from sparkdq.io.pandas_index import named_range, with_range_index
from sparkdq.io.parquet_footer import Footer, Storage, damaged
from sparkdq.io.parquet_maps import refusing_repeated_keys
from sparkdq.io.remote.paths import DataPath, RemotePath, scan_parquet
from sparkdq.io.spark_calendar import Calendar, rebased_date
from sparkdq.sql.types import MAX_PRECISION

_SPARK_SCHEMA = "org.apache.spark.sql.parquet.row.metadata"
_MAY_HOLD_DECIMALS = (pl.Decimal, pl.List, pl.Array, pl.Map, pl.Struct)
_OUT_OF_RANGE = 2**63 - 1
"""What Polars gives for an INT96 time that nanoseconds cannot count."""


@dataclass(slots=True)  # A frozen one takes five times as long to make, and a table may have very many.
class ParquetFile:
    address: Address
    name: str
    """Its path below the table's root."""
    stored: pl.Schema
    """What to scan it as."""
    schema: pl.Schema
    rows: int
    is_from_spark: bool = False
    """Whether its footer has Spark's own schema."""
    is_for_polars_only: bool = False
    """Whether Spark's reader would refuse it, or give other values."""
    decoded: Mapping[str, pl.Expr] = field(default_factory=dict)
    """The columns whose values are not the stored ones."""
    decoding: object = None
    """Equal for the files whose columns are decoded alike."""
    through_pyarrow: pl.LazyFrame | None = None
    with_index: pl.LazyFrame | None = None
    """Its decoded rows, if they gain a column from pandas' metadata."""
    kind: int | None = None
    """Equal for those of a table's files that differ only in their rows. None if its values decide how it is read."""

    @property
    def path(self) -> DataPath:
        return path_at(self.address)

    def at(self, address: Address, name: str, rows: int) -> ParquetFile:
        """Another file of its kind."""
        reading = self.is_from_spark, self.is_for_polars_only, self.decoded, self.decoding
        return ParquetFile(address, name, self.stored, self.schema, rows, *reading, kind=self.kind)

    @property
    def layout(self) -> object:
        """Equal for the files that one scan can read."""
        if self.through_pyarrow is not None or self.with_index is not None:
            return self.path
        return self.stored, self.schema, self.decoding

    def scan(self, files: Sequence[ParquetFile] = (), path_column: str | None = None) -> pl.LazyFrame:
        """Its rows, or those of several files of its layout. For several, `path_column` gets each row's file."""
        if self.with_index is not None:
            return self.with_index
        rows, addresses = self.through_pyarrow, {file.name: file.address for file in files or [self]}
        if rows is None:
            rows = scan_parquet(cast("list[DataPath]", list(addresses.values())), self.stored, path_column)
        rows = refusing_repeated_keys(rows, self.stored, Paths(addresses), self.through_pyarrow is not None)
        return rows.with_columns(each.alias(name) for name, each in self.decoded.items()) if self.decoded else rows


def is_plain(footer: Footer) -> bool:
    """Whether Polars reads the file rightly by itself."""
    return not (footer.storages or _needs_pyarrow(footer) or Calendar.of(footer.metadata or {}).has_old_dates)


def _needs_pyarrow(footer: Footer) -> bool:
    if footer.metadata is None or footer.hides_rows or footer.has_offset_zone:
        return True
    if any("interval" in each for each in footer.storages.values()):
        return True
    if b"arrow.uuid" in footer.arrow_schema and not any("uuid" in each for each in footer.storages.values()):
        return True  # pyarrow 20 marks a UUID only in its own schema.
    # Without pyarrow, Polars still reads the other columns of these.
    is_partly_read = footer.has_split_bytes or pyarrow_scan.register_pandas_types(footer.arrow_schema)
    return is_partly_read and pyarrow_scan.has_pyarrow()


def open_all(
    paths: Mapping[str, DataPath], has_microseconds: bool = False, are_several: bool = False
) -> Iterator[ParquetFile]:
    """The files, given by their names. `has_microseconds` says that no INT96 time is finer, which saves a look."""
    known: dict[object, ParquetFile] = {}
    are_several = are_several or len(paths) > 1
    for (name, path), footer in zip(paths.items(), Footer.read_all(paths), strict=True):
        key = footer.schema_key if are_several and footer.rows and not footer.has_split_bytes else None
        # Whether pandas' index applies rests on the number of rows.
        if key and key not in known and named_range((footer.metadata or {}).get("pandas")):
            key = None
        if like := known.get(key):
            yield like.at(path, name, footer.rows)
            continue
        file = _open(path, name, footer, has_microseconds)
        rests_on_values = not key or file.through_pyarrow is not None or file.decoded or _has_times_of_day(file)
        if not rests_on_values and (file.is_from_spark or is_plain(footer)):
            file = known[key] = replace(file, kind=len(known))
        yield file


def _open(path: DataPath, name: str, footer: Footer, has_microseconds: bool) -> ParquetFile:
    file = _open_with_polars(path, name, footer)
    metadata = footer.metadata or {}
    if file is None:
        file, metadata = _open_with_pyarrow(path, name, "ns")
    file = _with_decoders(file, footer, metadata, has_microseconds)
    if _has_times_of_day(file) and (columns := footer.columns_with_end_of_day()):
        refusals = {each: _refusing_end_of_day(file, each) for each in columns}
        file = replace(file, decoded={**file.decoded, **refusals}, decoding=path)
    if "pandas" in metadata and (indexed := with_range_index(rows := file.scan(), metadata["pandas"])) is not rows:
        return replace(file, with_index=indexed, schema=indexed.collect_schema(), is_for_polars_only=True)
    return file


def _has_times_of_day(file: ParquetFile) -> bool:
    return any(pl.Time in leaves(dtype) for dtype in set(file.stored.values()))


def _refusing_end_of_day(file: ParquetFile, column: str) -> pl.Expr:
    """The column, which raises only if a query reads it."""

    def refuse(_: pl.Series) -> pl.Series:
        raise DataAccessError(
            f'{file.name}: column "{column}" has a time at the very end of the day, which would be read as NULL. '
            "Store the column as text"
        )

    return named(column).map_batches(refuse, file.schema[column], is_elementwise=True)


def _with_decoders(
    file: ParquetFile, footer: Footer, metadata: Mapping[str, str], has_microseconds: bool
) -> ParquetFile:
    spark_schema = json.loads(metadata.get(_SPARK_SCHEMA) or "null")
    calendar = Calendar.of(metadata)
    if not (footer.storages or spark_schema or calendar.has_old_dates):
        return file
    if any("int96" in each for each in footer.storages.values()):
        file = _with_int96_unit(file, footer.storages, has_microseconds or bool(spark_schema))
    meant = dict(_as_spark_meant(pl.Struct(file.stored), spark_schema))
    if spark_schema and file.through_pyarrow is None:
        # A scan that is told of the instants needs no cast, which would keep filters out of it.
        told = {
            column: meant[column] for column, dtype in file.stored.items() if _lacks_only_zones(dtype, meant[column])
        }
        file = replace(file, stored=pl.Schema({**file.stored, **told}))
    decoded = {}
    for column, dtype in file.stored.items():
        place, value = f'{file.name}: column "{column}"', named(column)
        if meant[column] != dtype:
            decoded[column] = value = value.cast(meant[column])
        stored = zip(leaves(meant[column]), footer.storages.get(column) or repeat(None), strict=False)
        if any(decoders := [_decoder(leaf, storage, calendar, place) for leaf, storage in stored]):
            decoded[column] = map_leaves(value, meant[column], iter(decoders))
    has_uuids = any("uuid" in each for each in footer.storages.values())
    has_times = any(isinstance(leaf, pl.Datetime) for column in decoded for leaf in leaves(meant[column]))
    # An error about early times names its file, so such a file has a scan of its own.
    decoding = (footer.storages, calendar, has_times and calendar.may_refuse and file.path) if decoded else None
    file = replace(file, decoded=decoded, decoding=decoding, is_from_spark=bool(spark_schema))
    schema = file.scan().collect_schema() if decoded else file.stored
    return replace(file, schema=schema, is_for_polars_only=file.is_for_polars_only or has_uuids)


def _open_with_polars(path: DataPath, name: str, footer: Footer) -> ParquetFile | None:
    """None if it has a type that Polars cannot open."""
    if _needs_pyarrow(footer):
        return None
    try:
        schema = pl.scan_parquet(footer.as_file()).collect_schema()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException):
        return None
    unusual = (dtype for dtype in schema.values() if isinstance(dtype, _MAY_HOLD_DECIMALS))
    decimals = (leaf for dtype in unusual for leaf in leaves(dtype) if isinstance(leaf, pl.Decimal))
    if any(each.precision > MAX_PRECISION for each in decimals):
        return None
    return ParquetFile(path, name, schema, schema, footer.rows)


def _open_with_pyarrow(path: DataPath, name: str, int96_unit: str) -> tuple[ParquetFile, dict[str, str]]:
    """The file, and the keys and values in its footer."""
    pyarrow_scan.require_pyarrow(f"{name} has a type or a footer that Polars cannot read, and so")
    import pyarrow as pa
    import pyarrow.parquet as pq

    def open_reader() -> Any:
        source = path.open("rb", buffering=0) if isinstance(path, RemotePath) else path
        return pq.ParquetFile(source, coerce_int96_timestamp_unit=int96_unit)

    try:
        with open_reader() as reader:
            schema, footer = reader.schema_arrow, reader.metadata
    except pa.ArrowNotImplementedError:
        raise DataAccessError(f"{name} has a type that neither Polars nor pyarrow can read") from None
    except (pa.ArrowException, OSError):
        raise damaged(name) from None

    def read(columns: list[str]) -> Iterator[Any]:
        with open_reader() as reader:
            yield from reader.iter_batches(columns=columns)

    rows = pyarrow_scan.scan_batches(name, schema, read)
    types = rows.collect_schema()
    metadata = {
        key.decode(errors="replace"): each.decode(errors="replace") for key, each in (footer.metadata or {}).items()
    }
    count = sum(footer.row_group(n).num_rows for n in range(footer.num_row_groups))
    file = ParquetFile(path, name, types, types, count, is_for_polars_only=True, through_pyarrow=rows)
    return file, metadata


def _with_int96_unit(file: ParquetFile, storages: Mapping[str, list[Storage]], has_microseconds: bool) -> ParquetFile:
    """The file, with a unit for each INT96 column: nanoseconds hold only 1677 to 2262, microseconds any year."""
    stored, is_pyarrow = pl.Schema(file.stored), file.through_pyarrow is not None
    in_microseconds = _open_with_pyarrow(file.path, file.name, "us")[0] if is_pyarrow else None
    for column, kinds in storages.items():
        dtype = stored[column]
        pairs = list(zip(leaves(dtype), kinds, strict=False))
        chosen = [n for n, (leaf, kind) in enumerate(pairs) if kind == "int96" and leaf.time_unit == "ns"]
        # A scan cannot be told the unit of the times in a map.
        is_in_map = any(isinstance(part, pl.Map) for part in parts(dtype))
        if not chosen:
            continue
        is_far = is_fine = False
        if in_microseconds and not has_microseconds:
            is_far, is_fine = _compare_units(file, in_microseconds, column, chosen)
        elif not in_microseconds and (is_in_map or not has_microseconds):
            times = _times(file, column, chosen)
            is_far, is_fine = (times == _OUT_OF_RANGE).any(), (times.filter(times != _OUT_OF_RANGE) % 1000 != 0).any()
        if is_far and is_fine:
            raise DataAccessError(
                f'{file.name}: column "{column}" has both nanoseconds and years outside 1677 to 2262, '
                "which no type holds together. Read it with Spark, which drops the nanoseconds, and give the frame"
            )
        if is_far and is_in_map and not is_pyarrow:
            return _with_int96_unit(_open_with_pyarrow(file.path, file.name, "ns")[0], storages, has_microseconds)
        if not is_fine and (is_pyarrow or not is_in_map):
            new = (pl.Datetime("us", leaf.time_zone) if n in chosen else leaf for n, (leaf, _) in enumerate(pairs))
            stored[column] = with_leaves(dtype, new)
    if in_microseconds is None:
        return replace(file, stored=stored)
    if stored == in_microseconds.stored:
        return in_microseconds
    fine = file.scan().select(named(each) for each in stored if stored[each] != in_microseconds.stored[each])
    coarse = in_microseconds.scan().drop(pl.selectors.by_name(fine.collect_schema()))
    rows = pl.concat([coarse, fine], how="horizontal").select(map(named, stored))
    return replace(file, stored=stored, through_pyarrow=rows)


def _times(file: ParquetFile, column: str, chosen: Sequence[int]) -> pl.Series:
    """The numbers that these leaves of a column are read as."""
    values = leaf_values(named(column), file.stored[column])
    return pl.concat(file.scan().select(values[n].to_physical().alias("")) for n in chosen).collect().to_series()


def _compare_units(
    nanoseconds: ParquetFile, microseconds: ParquetFile, column: str, chosen: Sequence[int]
) -> tuple[bool, bool]:
    """Whether any time is too far for nanoseconds, which pyarrow lets wrap around, and whether any other has some."""
    fine, coarse = _times(nanoseconds, column, chosen), _times(microseconds, column, chosen)
    gap = coarse - fine // 1000
    # pyarrow 20 writes a time before 1970 with negative nanoseconds, which only that unit reads rightly.
    is_negative = (fine < 0) & (gap - 2**64 // 1000).is_between(0, 1) & (fine % 1000 != -(2**64) % 1000)
    is_far = (gap != 0) & ~is_negative
    return is_far.any(), is_negative.any() or (fine.filter(~is_far) % 1000 != 0).any()


def _lacks_only_zones(dtype: Any, meant: Any) -> bool:
    if dtype == meant or any(isinstance(part, pl.Map) for part in parts(dtype)):
        return False
    return all(one in (other, pl.Datetime("us")) for one, other in zip(leaves(dtype), leaves(meant), strict=True))


def _as_spark_meant(dtype: Any, spark_type: Any) -> Any:
    """The type that Spark wrote: an instant for an INT96 time, and a duration for an interval's integer."""
    match dtype, spark_type:
        case pl.Datetime(time_zone=None), "timestamp":
            return pl.Datetime("us", "UTC")
        case pl.Int64(), str() if spark_type.startswith("interval"):
            return pl.Duration("us")
        case pl.List(), {"elementType": element}:
            return pl.List(_as_spark_meant(dtype.inner, element))
        case pl.Map(), {"keyType": key, "valueType": value}:
            return pl.Map(_as_spark_meant(dtype.key, key), _as_spark_meant(dtype.value, value))
        case pl.Struct(), {"fields": fields}:
            types = {each["name"]: each["type"] for each in fields}
            return pl.Struct({name: _as_spark_meant(each, types.get(name)) for name, each in dtype})
    return dtype


def _decoder(dtype: Any, storage: Storage, calendar: Calendar, place: str) -> Callable[[pl.Expr], pl.Expr] | None:
    if storage == "uuid" and dtype == pl.Binary:
        return uuid_text
    if storage == "interval":
        return _interval
    if calendar.has_old_int96 if storage == "int96" else calendar.has_old_dates:
        if dtype == pl.Date:
            return rebased_date
        if isinstance(dtype, pl.Datetime) and (dtype.time_zone or storage == "int96"):
            return partial(calendar.rebased_instant, dtype=dtype, place=place)
    return None


def _interval(value: pl.Expr) -> pl.Expr:
    """Parquet's interval as a struct of months, days and milliseconds, which no one duration equals."""
    units = ("months", "days", "milliseconds")
    counts = (value.bin.slice(4 * n, 4).bin.reinterpret(dtype=pl.UInt32).alias(unit) for n, unit in enumerate(units))
    return pl.when(value.is_not_null()).then(pl.struct(counts))
