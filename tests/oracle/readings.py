"""Whether a value can be read as a type without loss."""

import datetime as dt
from fractions import Fraction

from tests.oracle.values import exact, is_finite

_BITS = {"tinyint": 8, "int": 32, "bigint": 64}

# Texts, each with what it spells.
SPELLINGS = {
    **{text: Fraction(text) for text in ("0", "7", "-7", "+12", "127", "128", "-128", "1.5", "0.25", "1.005", "-0.01")},
    **{str(number): number for number in (999, 1000, 2**31 - 1, 2**31, -(2**31), 2**63 - 1, 2**63, -(2**63))},
    **dict.fromkeys(["", "n/a", "1,5", "12abc", "--1", "1.2.3", "2024-02-30", "2023-02-29", "2024-13-01"]),
    "2024-02-29": dt.date(2024, 2, 29),
    "2024-01-05 10:00:00": dt.datetime(2024, 1, 5, 10),
}


def is_readable(value, type):
    if isinstance(value, str):
        value = SPELLINGS[value]
    if value is None or isinstance(value, dt.date) != (type in ("date", "timestamp")):
        return False
    if isinstance(value, dt.date):
        return type == "timestamp" or not isinstance(value, dt.datetime)
    if not is_finite(value):
        return False
    number = exact(value)
    if type in _BITS:
        return number.denominator == 1 and -(2 ** (_BITS[type] - 1)) <= number < 2 ** (_BITS[type] - 1)
    precision, scale = map(int, type.removeprefix("decimal(").removesuffix(")").split(","))
    return (number * 10**scale).denominator == 1 and abs(number) < 10 ** (precision - scale)
