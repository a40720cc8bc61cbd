"""Read pandas' dicts as maps where a contract calls them so. A struct cannot tell a None value from an absent key."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from itertools import accumulate, chain
from typing import Any

from sparkdq.backends.stored import RECORD, Dataset, NestedColumn, library_of
from sparkdq.core.read_options import ReadOptions
from sparkdq.exceptions import DataAccessError
from sparkdq.io.json.spellings import case_variants, require_named_spelling
from sparkdq.management.contracts.elements import KEYS
from sparkdq.management.contracts.implied_read_options import ContractReadOptions
from sparkdq.management.contracts.outline import Outline


class _MisfitError(Exception):
    """A value, or a part of it, has another shape than the contract gives it."""


def with_maps(dataset: Dataset, options: ReadOptions) -> Dataset:
    """A pandas frame with an Arrow array for each column that holds maps, and its JSON for outputs in text.

    A row with a value of another shape becomes a broken record, as it would in JSON.
    """
    if not isinstance(options, ContractReadOptions) or library_of(dataset.frame) != "pandas":
        return dataset
    arrays, nested = {}, {}
    faults: dict[int, list[str]] = {}
    for index, (label, series) in enumerate(dataset.frame.items()):
        outline = options.outlines.get((name := str(label)).lower())
        if outline and _holds_map(outline) and series.dtype == object:
            values, hidden = _with_none(series), f"_dq_json_{index}"
            for row, value in enumerate(values):
                try:
                    values[row] = _fitted(value, outline)
                except _MisfitError:
                    values[row], text = None, _json([value], name)[0].as_py()
                    faults.setdefault(row, []).append(f'"{name}" has another shape than the contract gives it: {text}')
            arrays[hidden], arrays[name] = _json(values, name), _array(values, name, outline)
            nested[name] = NestedColumn(hidden, None, {})
    frame = _with_faults(dataset.frame, faults) if faults else dataset.frame
    return replace(dataset, frame=frame, has_broken_records=bool(faults), arrays=arrays, nested=nested)


def _with_faults(frame: Any, faults: Mapping[int, list[str]]) -> Any:
    records = _with_none(frame[RECORD]) if RECORD in frame else [None] * len(frame)
    for row, causes in faults.items():
        records[row] = f"row {row}: {'; '.join(causes)}"
    return frame.assign(**{RECORD: records})


def _fitted(value: Any, outline: Outline) -> Any:
    """The value, with a dict for each map. From Arrow and Parquet, pandas has a map as a list of pairs."""
    if value is None or outline.opening not in ("{", "["):
        return value
    is_list = isinstance(value, list | tuple | set) or getattr(value, "ndim", 0) > 0
    if is_list and outline.opening == "[":
        return [_fitted(each, outline.items) for each in value] if outline.items.opening in ("{", "[") else value
    if is_list and outline.is_map and all(isinstance(each, tuple) for each in value):
        with suppress(TypeError, ValueError):  # They are not pairs, or a key cannot be a dict's.
            value = entries if len(entries := dict(value)) == len(value) else value
    if isinstance(value, Mapping) and outline.opening == "{":
        return {
            key: _fitted(each, outline.values if outline.is_map else outline.member(str(key)))
            for key, each in value.items()
        }
    if _with_none([value])[0] is not None:
        raise _MisfitError
    return None


def _holds_map(outline: Outline) -> bool:
    return outline.is_map or any(map(_holds_map, outline.parts.values()))


def _with_none(values: Any) -> list[Any]:
    """The values, with None for each of pandas' kinds of NULL."""
    import pandas as pd

    series = pd.Series(values, dtype=object)
    return [None if is_null else each for each, is_null in zip(series, series.isna(), strict=True)]


def _array(values: list[Any], column: str, outline: Outline) -> Any:
    import pandas as pd
    import pyarrow as pa

    from sparkdq.backends.polars.pandas_values import holds_only_numbers, kinds_of, to_arrow

    def inner(parts: Any, outline: Outline) -> Any:
        return _array(_with_none(list(parts)), column, outline)

    kinds, present = kinds_of(values), [each for each in values if each is not None]
    nulls = pa.array([each is None for each in values], pa.bool_())
    if kinds == {"list"} or (kinds == {"struct"} and outline.is_map):
        offsets = pa.array(accumulate((0 if each is None else len(each) for each in values), initial=0), pa.int32())
        if kinds == {"list"}:
            return pa.ListArray.from_arrays(offsets, inner(chain.from_iterable(present), outline.items), mask=nulls)
        keys = inner(chain.from_iterable(present), outline.parts.get(KEYS, Outline()))
        if keys.null_count:
            raise DataAccessError(f'column "{column}" has a dict with a NULL key, which no map holds. Remove that key.')
        items = inner(chain.from_iterable(map(dict.values, present)), outline.values)
        return pa.MapArray.from_arrays(offsets, keys if len(keys) else keys.cast(pa.string()), items, mask=nulls)
    if kinds == {"struct"} and (names := list(dict.fromkeys(chain.from_iterable(present)))):
        fields = [
            inner((each.get(key) if each else None for each in values), outline.member(str(key))) for key in names
        ]
        by_name = dict(zip(map(str, names), fields, strict=True))
        for spellings in case_variants(by_name).values():
            is_null = {key: by_name[key].is_null().to_pandas() for key in spellings}
            require_named_spelling(is_null, outline.names)
        return pa.StructArray.from_arrays(fields, list(map(str, names)), mask=nulls)
    if outline.is_string and len(kinds) > 1:
        raise DataAccessError(
            f'rule "{outline.rule}" cannot be enforced: column "{column}" mixes strings with other values, which '
            "would pass as their text. To find those rows, save the frame as JSON Lines and check that file."
        )
    array = to_arrow(series := pd.Series(values, dtype=object))
    if pa.types.is_large_string(array.type) and holds_only_numbers(series):  # Text is ordered by the alphabet.
        raise DataAccessError(f'column "{column}" has numbers that need over 38 digits. Round them with float().')
    return array


def _json(values: list[Any], column: str) -> Any:
    import msgspec
    import pyarrow as pa

    encode = msgspec.json.Encoder(enc_hook=_plain, decimal_format="number").encode

    def text(value: Any) -> bytes:
        try:
            return encode(value)
        except (TypeError, ValueError):
            return encode(_encodable(value))

    try:
        return pa.array([None if each is None else text(each) for each in values], pa.large_string())
    except (TypeError, ValueError, RecursionError):
        raise DataAccessError(f'column "{column}" has a cycle, or text that is not Unicode. Remove that.') from None


def _encodable(value: Any) -> Any:
    """The value with text for each key, and a float for each decimal that is not finite."""
    if isinstance(value, dict):
        return {str(key): _encodable(each) for key, each in value.items()}
    if isinstance(value, list | tuple | set) or getattr(value, "ndim", 0) > 0:
        return list(map(_encodable, value))
    return float(value) if isinstance(value, Decimal) and not value.is_finite() else value


def _plain(value: Any) -> Any:
    """What JSON has for a value of NumPy's or of pandas'."""
    if hasattr(value, "tolist") and value.dtype.kind not in "mM":
        return value.tolist()
    return None if str(value) in ("<NA>", "NaT") else str(value)
