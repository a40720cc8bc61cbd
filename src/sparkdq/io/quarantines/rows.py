"""A quarantine's rows as checks see them: with their types back, their numbers, and the checks that hold them."""

from __future__ import annotations

import io
from collections.abc import Collection
from dataclasses import dataclass, field, replace

import polars as pl

from sparkdq.backends.polars.annotation import PendingWrite, spelled_out
from sparkdq.backends.polars.types import from_polars
from sparkdq.backends.sql.spark import type_sql
from sparkdq.backends.stored import RECORD, is_ours
from sparkdq.core.read_options import NULL_VALUES, ReadOptions
from sparkdq.exceptions import DataAccessError
from sparkdq.io.extensions import format_by_extension
from sparkdq.io.outputs.tables import Types, conformed, with_partition
from sparkdq.io.partitions import partition_in_path
from sparkdq.io.quarantines.quarantine import Quarantine
from sparkdq.io.source import Source
from sparkdq.io.text.table import TextTable, with_nulls
from sparkdq.io.text.working_types import typed_source
from sparkdq.plan.queries import ERROR_FIELDS, ERRORS, HELD, SOURCE, VALIDATED_AT, View

ROW, HOLDS = "_dq_replay_row", "_dq_replay_holds"
"""Hidden columns: a row's number, and the ids of the checks that it fails whatever its own values are."""
_ERRORS_TYPE = pl.List(pl.Struct(dict.fromkeys(ERROR_FIELDS, pl.String)))
_TEXT_FORMATS = ("csv", "tsv", "jsonl", "json", "excel")
_CHECK, _ID, _SEVERITY = (pl.element().struct[name] for name in ERROR_FIELDS)


@dataclass(eq=False)
class Verdicts:
    """The sink of a `Write`, which keeps the rows in memory."""

    passed: pl.DataFrame = field(default_factory=pl.DataFrame)
    failed: pl.DataFrame = field(default_factory=pl.DataFrame)
    """Each row's number, its errors, and the time."""

    def __call__(self, write: PendingWrite) -> dict[View, int]:
        buffers = {view: io.BytesIO() for view in write.frames}
        counts = write.run([write.frames[view].sink_ipc(buffer, lazy=True) for view, buffer in buffers.items()])
        frames = {view: pl.read_ipc(buffer.getvalue()) for view, buffer in buffers.items()}
        self.passed = frames.get("passed", self.passed)
        self.failed = frames["failed"].select(
            ROW, spelled_out(pl.col(ERRORS), write.errors).alias(ERRORS), VALIDATED_AT
        )
        return counts


class QuarantinedRows:
    def __init__(
        self, quarantine: Quarantine, rows: pl.DataFrame, target: str, types: Types, options: ReadOptions
    ) -> None:
        """`types` are those that the target has, and `options` say how the rows were first read."""
        # The next run of a load that was held back brings its rows again, so they would be in the target twice.
        is_due = rows[HELD].is_null() if HELD in rows.columns else pl.repeat(True, rows.height, eager=True)
        rows, self.waiting = rows.filter(is_due), int((~is_due).sum())
        self._errors, self._types = _errors_of(rows), types
        rows = with_partition(rows.lazy(), partition_in_path(quarantine.name, target), types).collect()
        source, self.options = _typed(rows, quarantine, types, options)
        self._rows = source.frame.collect().with_columns(
            is_due.arg_true().cast(pl.Int64).alias(ROW), pl.lit([], pl.List(pl.String)).alias(HOLDS)
        )
        self._source = replace(source, description={"path": quarantine.name, "format": quarantine.format})

    @property
    def source(self) -> Source:
        return replace(self._source, frame=self._rows.lazy())

    def as_reference(self, target: Source | None, address: str) -> Source:
        """The target's rows. One that does not exist yet has none, and these rows' columns."""
        parsed = {name: each.parsed_column for name, each in self._source.texts.items()}
        own = (name for name in self._rows.columns if not is_ours(name))
        schema = {name: self._rows.schema[parsed.get(name) or name] for name in own}
        return Source(target.frame if target else pl.LazyFrame(schema=schema), {"path": address})

    @property
    def text_in_target(self) -> set[str]:
        """The columns that the target keeps as text, whatever type checks read them as."""
        return {name for name, dtype in self._types.items() if dtype == pl.String}

    @property
    def earlier_errors(self) -> list[tuple[str, str]]:
        """The class and the id of each check whose error a row has."""
        errors = self._errors.explode().drop_nulls().struct.unnest()
        return errors.select(ERROR_FIELDS[:2]).unique().rows()

    @property
    def has_rows_with_only_warnings(self) -> bool:
        only = self._errors.list.eval(_SEVERITY == "warning").list.all()
        return bool((only & (self._errors.list.len() > 0)).any())

    def hold_those_with(self, earlier: Collection[str], check_id: str) -> None:
        """Make a check fail the rows that have an error with one of these ids."""
        self._hold(pl.lit(self._errors.list.eval(_ID.is_in(list(earlier))).list.any().fill_null(False)), check_id)

    def hold_all(self, verdicts: Verdicts, check_id: str) -> None:
        """Make a check fail the rows that have passed so far."""
        self._hold(pl.col(ROW).is_in(verdicts.passed[ROW].implode()), check_id)

    def hold_failed(self, verdicts: Verdicts) -> list[str]:
        """Make each check fail the rows that it failed among the target's. Gives the ids of those that failed any."""
        failed = verdicts.failed.drop_nulls(ROW).select(ROW, id=pl.col(ERRORS).list.eval(_ID)).explode("id")
        ids = failed["id"].drop_nulls().unique(maintain_order=True).to_list()
        for check_id in ids:
            self._hold(pl.col(ROW).is_in(failed.filter(id=check_id)[ROW].implode()), check_id)
        return ids

    def after(self, target: Source | None, verdicts: Verdicts) -> pl.LazyFrame:
        """The target as it would be with the rows that passed. Only those have a number."""
        passed = conformed(verdicts.passed.lazy(), self._types)
        return passed if target is None else pl.concat([target.frame, passed], how="diagonal_relaxed")

    def _hold(self, condition: pl.Expr, check_id: str) -> None:
        holds = pl.when(condition).then(pl.concat_list(HOLDS, pl.lit(check_id))).otherwise(HOLDS)
        self._rows = self._rows.with_columns(holds.alias(HOLDS))


def _errors_of(rows: pl.DataFrame) -> pl.Series:
    errors = rows[ERRORS]
    try:
        if errors.dtype == pl.String:
            return errors.str.strip_chars().replace("", None).str.json_decode(_ERRORS_TYPE)
        return errors.cast(_ERRORS_TYPE)
    except pl.exceptions.PolarsError:
        raise DataAccessError(f"a value of {ERRORS} is no list of errors. Put it back, or leave it empty") from None


def _typed(
    rows: pl.DataFrame, quarantine: Quarantine, types: Types, options: ReadOptions
) -> tuple[Source, ReadOptions]:
    """The rows with working types for their text, and the options with the target's types among those declared.

    A few bad rows do not show a column's type, so the target's is taken where it has one.
    """
    own = {name: dtype for name, dtype in rows.schema.items() if not is_ours(name)}
    texts = [name for name, dtype in own.items() if dtype == pl.String]
    given = {name.lower() for name in options.types}
    theirs = {name: type for name in texts if name.lower() not in given and (type := _declarable(types.get(name)))}
    options = options.model_copy(update={"types": {**options.types, **ReadOptions(types=theirs).types}})
    delimiter = quarantine.delimiter
    if not (delimiter or theirs or _came_from_text(rows)):
        texts = [name for name in texts if name.lower() in given]
    fields = {name: f"c{n}" for n, name in enumerate(own)}
    record = pl.col(RECORD).cast(pl.String) if RECORD in rows.columns else pl.lit(None, pl.String)
    cells = rows.with_columns(pl.when(record.str.strip_chars() != "").then(record).alias(RECORD))
    broken = cells[RECORD].count()
    cells = cells.select(pl.selectors.by_name([*own, *([RECORD] if broken else [])])).rename(fields)
    table = TextTable(
        lambda nulls: with_nulls(cells.lazy(), [fields[name] for name in texts], nulls),
        {field: name for name, field in fields.items()},
        broken=broken,
        nested=[field for name, field in fields.items() if name not in texts],
        delimiters=frozenset([delimiter] if delimiter else []),
    )
    # In a typed quarantine, the texts that meant NULL when the rows were first read are NULL already.
    usual = NULL_VALUES if delimiter else ()
    of_texts = {name: type for name, type in options.types.items() if name.lower() in map(str.lower, texts)}
    nulls = usual if options.null_values is None else ("", *options.null_values) if delimiter else options.null_values
    source = typed_source(table, options.model_copy(update={"types": of_texts}), nulls, quarantine.format)
    return source, options


def _declarable(dtype: pl.DataType | None) -> str | None:
    """A type that text can be read as, spelled as in `read.types`."""
    if dtype is None or not (dtype.is_numeric() or dtype in (pl.Boolean, pl.Date, pl.Datetime)):
        return None
    return type_sql(from_polars(dtype)).lower()


def _came_from_text(rows: pl.DataFrame) -> bool:
    sources = rows[SOURCE].drop_nulls().unique() if SOURCE in rows.columns else ()
    return any(each == "-" or format_by_extension(each) in _TEXT_FORMATS for each in sources)
