"""What single values mean: as numbers, as instants, as keys and in order."""

import datetime as dt
import math
from decimal import Decimal
from fractions import Fraction

_ELAPSED = {"second": 1, "minute": 60, "hour": 3600}
_DAYS = {"day": 1, "week": 7}
_MONTHS = {"month": 1, "year": 12}


def is_finite(value):
    return not isinstance(value, float) or math.isfinite(value)


def is_nan(value):
    return value != value


def is_number(value):
    return isinstance(value, int | float | Decimal | Fraction) and not isinstance(value, bool)


def exact(number):
    """The number as it is written, so the double 0.1 is one tenth. NaN and the infinities stay as they are."""
    return Fraction(str(number)) if is_finite(number) else number


def rank(value):
    """Equal for equal values, and in their order: NaN is above every number, and NULL is last."""
    if value is None or is_nan(value):
        return (2 if value is None else 1,)
    return (0, exact(value) if is_number(value) else value)


def key(row, columns):
    return tuple(rank(row[name]) for name in columns)


def has_null(row, columns):
    return any(row[name] is None for name in columns)


def grouped(rows, columns):
    groups = {}
    for row in rows:
        groups.setdefault(key(row, columns), []).append(row)
    return groups


def differ_by_at_most(one, two, within):
    if not (is_number(one) and is_finite(one) and is_finite(two)):
        return rank(one) == rank(two)
    return abs(exact(one) - exact(two)) <= exact(within)


def instant(time, zone):
    """A time without a zone is in the run's. Python's first fold moves a gap forward and takes the earlier repeat."""
    if not isinstance(time, dt.datetime):
        time = dt.datetime.combine(time, dt.time())
    return (time if time.tzinfo else time.replace(tzinfo=zone, fold=0)).astimezone(dt.UTC)


def shifted(time, duration, zone, sign=1):
    """Hours and shorter units are elapsed time. Days and longer ones follow the zone's calendar."""
    count, unit = duration.split()
    count, unit = sign * int(count), unit.rstrip("s")
    if unit in _ELAPSED:
        return time + dt.timedelta(seconds=count * _ELAPSED[unit])
    wall = time.astimezone(zone).replace(tzinfo=None)
    if unit in _DAYS:
        return instant(wall + dt.timedelta(days=count * _DAYS[unit]), zone)
    year, month = divmod(wall.year * 12 + wall.month - 1 + count * _MONTHS[unit], 12)
    last = dt.date(year + (month + 1) // 12, (month + 1) % 12 + 1, 1) - dt.timedelta(days=1)
    return instant(wall.replace(year=year, month=month + 1, day=min(wall.day, last.day)), zone)


def percentile(numbers, share):
    ordered = sorted(numbers)
    index, part = divmod((len(ordered) - 1) * share, 1)
    return ordered[index] + (ordered[index + 1] - ordered[index]) * part if part else ordered[index]


def values_at(row, path):
    """The one value of a column, or every value of a path such as `items[*].codes[*]`."""
    values = [row]
    for step in path.split("."):
        name, *stars = step.split("[*]")
        values = [None if value is None else value[name] for value in values]
        for _ in stars:
            values = [element for array in values for element in array or []]
    return values
