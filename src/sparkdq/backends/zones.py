"""Time zones and the calendar. The machine's own zone is never read."""

from __future__ import annotations

import datetime as dt
import re
from functools import cache
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

from sparkdq.exceptions import InvalidCheckConfigurationError, did_you_mean

CYCLE_YEARS, CYCLE_DAYS = 400, 146_097
"""The Gregorian calendar repeats after this long."""

_NAMES_OF_UTC = {"UTC", "ETC/UTC", "GMT", "ETC/GMT", "Z", "+00:00", "UCT", "ZULU", "UNIVERSAL"}


def same_zone(one: str, two: str) -> bool:
    return one == two or {one.upper(), two.upper()} <= _NAMES_OF_UTC


@cache
def iana_zone(name: str) -> str:
    """The name, if it is in the tz database."""
    if same_zone(name, "UTC"):
        return "UTC"
    try:
        if name in ("localtime", "Factory"):
            raise ZoneInfoNotFoundError(name)
        return ZoneInfo(name).key
    except (ZoneInfoNotFoundError, ValueError, OSError):
        hint = did_you_mean(name, available_timezones()) or ' Use a name such as "Europe/Berlin".'
        raise InvalidCheckConfigurationError(f'unknown time zone "{name}".{hint}') from None


def as_tzinfo(name: str) -> dt.tzinfo:
    """A zone as a Spark session may name it: from the tz database, or as an offset such as `GMT+05:30`."""
    if offset := re.fullmatch(r"(?:GMT|UTC|UT)?([+-])(\d\d?):?(\d\d)?", name):
        size = dt.timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return dt.timezone(-size if offset[1] == "-" else size)
    return ZoneInfo(iana_zone(name))
