"""The spellings that programs write. A column that is proven to hold no other needs no trial, and no guard."""

from __future__ import annotations

import polars as pl

from sparkdq.io.text.type_readings import Reading
from sparkdq.sql.date_patterns import DAY_OF_ANY_YEAR

_LEAP_YEAR = "[12][0-9](?:0[48]|[2468][048]|[13579][26])|2000"
_DATE = f"(?:[12][0-9]{{3}}-(?:{DAY_OF_ANY_YEAR})|(?:{_LEAP_YEAR})-02-29)"
_CLOCK = r"(?:[01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](?:\.[0-9]{1,6})?"

PATTERNS = {
    "bigint": r"0|-?[1-9][0-9]{0,17}",
    "double": r"-?(?:0|[1-9][0-9]{0,8})(?:\.[0-9]{1,6})?",
    "date": _DATE,
    "timestamp": f"{_DATE}T{_CLOCK}Z",
    "timestamp_ntz": f"{_DATE} {_CLOCK}",
}


def _times(format: str, zone: str | None) -> Reading:
    return Reading(
        "timestamp" if zone else "timestamp_ntz",
        lambda text: text.str.to_datetime(format, time_unit="us", time_zone=zone, strict=False, cache=False),
        iso=True,
    )


# No `double` is here, since `1.400` may mean a thousand and four hundred until a value such as `1.25` is seen.
READINGS = {
    "bigint": Reading("bigint", lambda text: text.cast(pl.Int64, strict=False)),
    "date": Reading("date", lambda text: text.str.to_date("%Y-%m-%d", strict=False, cache=False), iso=True),
    "timestamp": _times("%Y-%m-%dT%H:%M:%S%.fZ", "UTC"),
    "timestamp_ntz": _times("%Y-%m-%d %H:%M:%S%.f", None),
}
