"""Turn a column of JSON objects or arrays into structs, maps or arrays, by a contract or by their commonest shape."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import polars as pl

from sparkdq.backends.stored import Ambiguity
from sparkdq.core.read_options import ReadOptions, strptime_format
from sparkdq.exceptions import DataAccessError
from sparkdq.io.json.records import BLOCK_RECORDS
from sparkdq.io.json.spellings import case_variants, require_named_spelling, to_unite
from sparkdq.io.json.syntax import BRACKETED, STRING, as_text, elements, members, owners
from sparkdq.io.text.inference import infer_types, take_sample
from sparkdq.management.contracts.elements import VALUES
from sparkdq.management.contracts.outline import Outline

MOST_FIELDS = 1000
_KEY_OR_VALUE = rf'{STRING}|{BRACKETED}|[^\s,:"\[\]{{}}]+'


class Shaped(NamedTuple):
    values: pl.Series
    """What was written. A quoted value keeps its text, unless its type spells it the same."""
    misfits: pl.Series = pl.Series(dtype=pl.UInt32)
    """The positions of the values that have lost a part to the shape."""
    typed: pl.Series | None = None
    """What checks read, if some of that text has a working type."""
    ambiguous: Mapping[str, Ambiguity] = {}
    """By path, such as `items[*].day`, the text that can be read in two ways."""

    @property
    def checked(self) -> pl.Series:
        return self.values if self.typed is None else self.typed


def shape(values: pl.Series, name: str, options: ReadOptions, outline: Outline | None) -> Shaped | None:
    """The values as structs, maps or arrays, or None if they stay text. `outline` is what a contract says of them."""
    shaped = _shape(values, name, options, outline, strict=True)
    if shaped and 2 * shaped.misfits.n_unique() >= values.count():
        # Where records commonly mix depths, as TopoJSON does, none of them is the odd one.
        return _shape(values, name, options, outline, strict=False)
    return shaped


def _shape(values: pl.Series, name: str, options: ReadOptions, outline: Outline | None, strict: bool) -> Shaped | None:
    """As `shape`. If `strict`, no object or array fits among numbers or booleans."""
    for bracket, build in (("{", _maps if outline and outline.is_map else _structs), ("[", _arrays)):
        fits = values.str.starts_with(bracket)
        if _is_chosen(bracket, fits, outline) and (
            shaped := build(values.set(~fits, None), name, options, outline, strict)
        ):
            return shaped._replace(misfits=pl.concat([shaped.misfits, (~fits).arg_true()]))
    return None


def non_strings(values: pl.Series) -> pl.Series:
    """The positions of the values that are neither strings nor NULL."""
    return (~values.str.starts_with('"')).arg_true()


def _is_chosen(bracket: str, fits: pl.Series, outline: Outline | None) -> bool:
    if outline is None:
        return 2 * fits.sum() > fits.count()
    # Where a contract leaves the kind open, no value may fail for it.
    return fits.any() and (bracket == outline.opening if outline.rule else fits.all())


def _blocks(values: pl.Series, empty: str) -> Iterator[tuple[int, list[str]]]:
    """The values a block at a time, each with its first position, and with `empty` for NULL."""
    for start in range(0, len(values), BLOCK_RECORDS):
        yield start, values.slice(start, BLOCK_RECORDS).fill_null(empty).to_list()


def _structs(
    objects: pl.Series, name: str, options: ReadOptions, outline: Outline | None, strict: bool
) -> Shaped | None:
    written: dict[str, pl.Series] = {}
    repeats: list[int] = []
    in_two_cases: set[str] = set()
    for start, texts in _blocks(objects, "{}"):
        found = members(texts, MOST_FIELDS)
        if found is None or len(written.keys() | found.values.keys()) > MOST_FIELDS:
            if outline and outline.rule:
                raise DataAccessError(
                    f'rule "{outline.rule}" cannot be enforced: its JSON objects have more than the limit of '
                    f"{MOST_FIELDS:,} different keys. If its keys are data, give it the logicalType map"
                )
            return None
        for key, values in found.values.items():
            written[key] = _padded(written.get(key, values.clear()), start).append(values)
        repeats += (start + row for row in found.faults)
        in_two_cases |= found.in_two_cases
    if not written:
        return None
    written = {key: _padded(values, len(objects)) for key, values in written.items()}
    named = outline.names if outline else frozenset()
    for first, *others in to_unite(written, in_two_cases, named):
        written[first] = pl.select(pl.coalesce(written[first], *map(written.pop, others))).to_series()
    for keys in case_variants(written).values():
        require_named_spelling({key: written[key].is_null() for key in keys}, named, f"{name}.")
    fields = {
        key: _inner(values, f"{name}.{key}", options, outline and outline.member(key), strict)
        for key, values in written.items()
    }

    def join(parts: Mapping[str, pl.Series]) -> pl.Series:
        return pl.select(pl.when(objects.is_not_null()).then(pl.DataFrame(parts).to_struct())).to_series()

    has_typed = any(field.typed is not None for field in fields.values())
    return Shaped(
        join({key: field.values for key, field in fields.items()}),
        pl.concat([pl.Series(repeats, dtype=pl.UInt32), *(field.misfits for field in fields.values())]),
        join({key: field.checked for key, field in fields.items()}) if has_typed else None,
        {path: ambiguity for field in fields.values() for path, ambiguity in field.ambiguous.items()},
    )


def _padded(values: pl.Series, length: int) -> pl.Series:
    return values.extend_constant(None, length - len(values))


def _arrays(arrays: pl.Series, name: str, options: ReadOptions, outline: Outline | None, strict: bool) -> Shaped:
    values, sizes = map(pl.concat, zip(*(elements(texts) for _, texts in _blocks(arrays, "[]")), strict=True))
    inner = _inner(values, f"{name}[*]", options, outline and outline.items, strict)
    owner = owners(sizes)
    typed = None if inner.typed is None else _as_lists(inner.typed, owner, arrays)
    return Shaped(_as_lists(inner.values, owner, arrays), owner.gather(inner.misfits), typed, inner.ambiguous)


def _maps(objects: pl.Series, name: str, options: ReadOptions, outline: Outline | None, strict: bool) -> Shaped:
    """The objects as maps, which, unlike structs, tell `null` from an absent key and take any number of keys."""
    assert outline is not None
    if outline.has_properties:
        raise DataAccessError(f'rule "{outline.rule}" cannot be enforced: give it "map" or "properties", not both')
    # The objects are valid JSON, so after the opening brace their keys and values alternate.
    pieces = objects.fill_null("{}").str.slice(1).str.extract_all(_KEY_OR_VALUE)
    owner, texts = owners(pieces.list.len() // 2), pieces.explode(empty_as_null=False)
    keys, values = as_text(texts.gather_every(2)), texts.gather_every(2, offset=1)
    inner = _inner(values.set(values == "null", None), name + VALUES, options, outline.values, strict)
    repeats = pl.DataFrame({"row": owner, "key": keys}).is_duplicated().arg_true()

    def join(items: pl.Series) -> pl.Series:
        return _as_lists(pl.DataFrame({"key": keys, "value": items}).to_struct(), owner, objects).list.to_map()

    typed = None if inner.typed is None else join(inner.typed)
    return Shaped(join(inner.values), owner.gather(pl.concat([repeats, inner.misfits])), typed, inner.ambiguous)


def _as_lists(items: pl.Series, owner: pl.Series, containers: pl.Series) -> pl.Series:
    """For each container that is not NULL, the items that have its position as their `owner`."""
    filled = pl.DataFrame({"row": owner, "filled": items}).group_by("row").agg("filled")
    lists = pl.col("filled").fill_null(pl.lit([], filled["filled"].dtype))
    joined = containers.to_frame("text").with_row_index("row").join(filled, on="row", how="left", maintain_order="left")
    return joined.select(pl.when(pl.col("text").is_not_null()).then(lists)).to_series()


def _inner(values: pl.Series, name: str, options: ReadOptions, outline: Outline | None, strict: bool) -> Shaped:
    if outline and outline.is_string:
        return Shaped(as_text(values), non_strings(values))
    if shaped := _shape(values, name, options, outline, strict):
        return shaped
    if outline and outline.is_only_compared and values.str.starts_with('"').any():
        return Shaped(as_text(values), typed=_comparable(values))
    if outline and not outline.rule:
        return _scalars(values, name, options)
    is_nested = values.str.starts_with("{") | values.str.starts_with("[")
    # As JSON text, these would turn the numbers or booleans of every other record into text too.
    if strict and is_nested.any() and 2 * (~is_nested & ~values.str.starts_with('"')).sum() > values.count():
        return _scalars(values.set(is_nested, None), name, options)._replace(misfits=is_nested.arg_true())
    return _scalars(values, name, options)


def _comparable(values: pl.Series) -> pl.Series:
    """Text in which a string differs from a bare value of the same spelling, and `1.0` is `1`."""
    bare = values.str.replace(r"^(-?[0-9]+)(?:(\.[0-9]*[1-9])0*|\.0+)$", "${1}${2}")
    return ('"' + as_text(values)).zip_with(values.str.starts_with('"'), bare)


def _scalars(values: pl.Series, name: str, options: ReadOptions) -> Shaped:
    """Nested plain values, typed only if one type reads them all exactly: a nested value cannot be a stray."""
    text, is_quoted = as_text(values), values.drop_nulls().str.starts_with('"')
    if is_quoted.all() and name.lower() in map(str.lower, options.text_columns):
        return Shaped(text)
    texts = text.to_frame("value").lazy()
    date_format = options.date_format and strptime_format(options.date_format)
    found = infer_types(texts, take_sample(texts), {}, date_format, {}, ["value"], first_year=options.first_year)
    column = found.get("value")
    if column is None or (is_quoted.all() and not column.reading.type.startswith(("date", "timestamp"))):
        return Shaped(text)
    if refusal := column.reading.refusal(name):
        return Shaped(text, ambiguous={name: Ambiguity(refusal, column.reading.type)})
    if column.strays or column.reading.inexact:
        return Shaped(text)
    typed = texts.select(column.reading.parse(pl.col("value"))).collect().to_series()
    is_unchanged = not is_quoted.any() or (typed.dtype == pl.Date and typed.cast(pl.String).equals(text))
    return Shaped(typed) if is_unchanged else Shaped(text, typed=typed)
