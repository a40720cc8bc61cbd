"""Draw a table of values that readers are known to change, and tell whether a saved value is the one written."""

import datetime as dt
import json
import math
from decimal import Decimal, InvalidOperation
from typing import NamedTuple

import pandas as pd
import pyarrow as pa


class Kind(NamedTuple):
    type: pa.DataType
    values: list
    is_code: bool = False
    """Whether a value would lose something as a number or a time."""


_INDIA = dt.timezone(dt.timedelta(hours=5, minutes=30))
KINDS = {
    "integer": Kind(pa.int64(), [0, -1, 7, 2**31, 2**53 + 1, 2**63 - 1, -(2**63)]),
    "small": Kind(pa.int64(), [0, 1, 227, 999, -40]),
    "double": Kind(pa.float64(), [0.1, 1.459, 23500000.01, 123456789.12, 1e-7, 1e22, 0.1 + 0.2, -2.5, 1.7e308]),
    "price": Kind(pa.float64(), [1.459, 1.529, 1.619, 2.001]),
    "decimal": Kind(pa.decimal128(22, 2), [Decimal(each) for each in ("0.10", "-3.50", "123456789012345678.01")]),
    "flag": Kind(pa.bool_(), [True, False]),
    "day": Kind(pa.date32(), [dt.date(2024, 3, 4), dt.date(1999, 12, 31), dt.date(9999, 12, 31), dt.date(1900, 3, 1)]),
    "time": Kind(
        pa.timestamp("us"),
        [dt.datetime(2024, 1, 1), dt.datetime(2024, 3, 31, 2, 30), dt.datetime(9999, 12, 31, 1, 2, 3, 456000)],
    ),
    "nanos": Kind(pa.timestamp("ns"), [pd.Timestamp(f"2024-01-01 12:00:00.{each:09}") for each in (1, 789, 10**8)]),
    "instant": Kind(
        pa.timestamp("us", "+05:30"), [dt.datetime(2024, 1, 1, hour, 15, tzinfo=_INDIA) for hour in (0, 5, 17)]
    ),
    "zip": Kind(pa.string(), ["01234", "007", "00000"], is_code=True),
    "address": Kind(pa.string(), ["192.168.178.100", "10.100.200.250", "172.016.254.001"], is_code=True),
    "diagnosis": Kind(pa.string(), ["038.9", "008.45", "001.10"], is_code=True),
    "phone": Kind(pa.string(), ["+4930123456", "+14155550100"], is_code=True),
    "text": Kind(
        pa.string(),
        ["a,b", 'say "hi"', "two\nlines", "tab\there", "a;b|c", "naïve 日本 😀", "back\\slash", "'=1", "{x}", "x  y"],
        is_code=True,
    ),
    "numerals": Kind(pa.string(), ["1", "2.50", "1e400", "-1e-400", "99999999999999999999999", "abc"]),
    "list": Kind(pa.list_(pa.int64()), [[], [1], [2**63 - 1, None]]),
    "struct": Kind(pa.struct({"n": pa.int64(), "s": pa.string()}), [{"n": 1, "s": "007"}, {"n": None, "s": "x"}]),
}


def draw_table(dice, kinds):
    """Half its rows have a negative `id`. Each other column is named after its kind."""
    rows = dice.choice([2, 3, 8, 40])
    columns = {"id": pa.array([(number + 1) * (-1) ** number for number in range(rows)], pa.int64())}
    for name in dice.sample(kinds, dice.randint(1, 4)):
        values = dice.sample(KINDS[name].values, dice.randint(1, len(KINDS[name].values)))
        columns[name] = pa.array(dice.choices([*values, None], k=rows), KINDS[name].type)
    return pa.table(columns)


def is_same(saved, written, is_code=False):
    """A value may come back as its text, and text as the number that it spells."""
    if written is None or saved is None:
        return saved is written
    if isinstance(written, list | dict):
        saved = json.loads(saved) if isinstance(saved, str) else saved
        if isinstance(written, dict):
            return all(is_same(saved.get(key), each, is_code=True) for key, each in written.items())
        return len(saved) == len(written) and all(map(is_same, saved, written))
    if isinstance(written, bool):
        return str(saved).lower() == str(written).lower()
    if isinstance(written, dt.date):
        return _instant(saved) == _instant(written)
    if isinstance(written, str) and (is_code or isinstance(saved, str)):
        return saved == written
    if isinstance(written, float) and isinstance(saved, str | Decimal):  # A writer may give more digits than it needs.
        return float(saved) == written
    try:
        return Decimal(str(saved)) == Decimal(str(written)) and not (isinstance(saved, float) and math.isinf(saved))
    except InvalidOperation:
        return False


def _instant(value):
    time = pd.Timestamp(value)
    return time.tz_convert("UTC").tz_localize(None) if time.tzinfo else time
