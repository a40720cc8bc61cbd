"""Read pandas' dicts as maps where a contract calls them so. A struct cannot tell a None value from an absent key."""

from __future__ import annotations

from dataclasses import replace
from itertools import accumulate, chain
from typing import Any

from sparkdq.backends.base import Dataset, NestedColumn
from sparkdq.core.reading import ReadOptions
from sparkdq.exceptions import DataAccessError
from sparkdq.management.contracts.elements import KEYS
from sparkdq.management.contracts.outline import Outline
from sparkdq.management.contracts.reading import ContractReadOptions


def with_maps(dataset: Dataset, options: ReadOptions) -> Dataset:
    """A pandas frame with an Arrow array for each column that holds maps, and its JSON for outputs in text."""
    if not isinstance(options, ContractReadOptions) or not hasattr(dataset.frame, "iloc"):
        return dataset
    arrays, nested = {}, {}
    for index, (label, series) in enumerate(dataset.frame.items()):
        outline = options.outlines.get((name := str(label)).lower())
        if outline and _holds_map(outline) and series.dtype == object:
            values, hidden = _with_none(series), f"_dq_json_{index}"
            arrays[hidden], arrays[name] = _json(values, name), _array(values, name, outline)
            nested[name] = NestedColumn(hidden, None, {})
    return replace(dataset, arrays=arrays, nested=nested)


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
    try:
        return pa.array([None if each is None else encode(each) for each in values], pa.large_string())
    except (TypeError, ValueError, RecursionError):
        raise DataAccessError(f'column "{column}" has a cycle, or text that is not Unicode. Remove that.') from None


def _plain(value: Any) -> Any:
    """What JSON has for a value of NumPy's or of pandas'."""
    if hasattr(value, "tolist") and value.dtype.kind not in "mM":
        return value.tolist()
    return None if str(value) in ("<NA>", "NaT") else str(value)
