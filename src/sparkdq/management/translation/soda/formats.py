"""The texts that each of Soda's named formats accepts. They differ from those of `format-check`."""

from __future__ import annotations

_DAY, _MONTH, _YEAR = r"(0?[1-9]|[12]\d|3[01])", r"(0?[1-9]|1[0-2])", r"([12]\d)?\d{2}"
_HOURS = {"24h": r"([01]?\d|2[0-3])", "12h": r"(0?\d|1[0-2])"}
_SIXTY, _FRACTION = r"[0-5]?\d", r"([.,]\d+)?"
_MARKS = {"": "[.,]", " point": r"\.", " comma": ","}
_CURRENCY = " *([a-z]{3}|[A-Z]{3})"
_HEX = "[0-9A-Fa-f]"
_MAILBOX = r"A-Za-z0-9À-ȳ._%\-"


def _numbers() -> dict[str, str]:
    """Each kind with any sign, as `positive`, and as `negative`, which takes a zero without a sign too."""
    kinds = {"integer": (r"\d+", "0+", "")}
    for name, mark in _MARKS.items():
        digits, zero = rf"(\d*{mark})?\d+", f"(0*{mark})?0+"
        kinds |= {f"decimal{name}": (digits, zero, ""), f"percentage{name}": (digits, zero, " *%")}
    patterns = {}
    for name, (digits, zero, unit) in kinds.items():
        patterns[name] = f"([+-] *)?{digits}{unit}"
        patterns[f"positive {name}"] = rf"(\+ *)?{digits}{unit}"
        patterns[f"negative {name}"] = f"(- *{digits}|{zero}){unit}"
    return patterns | {
        "money": patterns["decimal"] + _CURRENCY,
        # Soda takes any character for the point.
        "money point": rf"([+-] *)?\d{{1,3}}(,\d{{3}})*([^\n]\d+)?{_CURRENCY}",
        "money comma": rf"([+-] *)?\d{{1,3}}(\.\d{{3}})*(,\d+)?{_CURRENCY}",
    }


def _times() -> dict[str, str]:
    hour = _HOURS["24h"]
    iso_day = r"(0[1-9]|1[0-2])-?(0[1-9]|[12]\d|3[01])|[0-3]\d{2}|W[0-5]\d(-?[1-7])?"
    iso_time = rf"{hour}(:?[0-5]\d(:?[0-5]\d{_FRACTION})?)?(Z|[+-]{hour}:?[0-5]\d)?"
    patterns = {
        "date eu": "[./-]".join([_DAY, _MONTH, _YEAR]),
        "date us": "[./-]".join([_MONTH, _DAY, _YEAR]),
        "date inverse": "[./-]".join([_YEAR, _MONTH, _DAY]),
        "date iso 8601": rf"[12]\d{{3}}-?({iso_day})([T ]{iso_time})?",
    }
    for clock, hours in _HOURS.items():
        patterns[f"time {clock} nosec"] = f"{hours}:{_SIXTY}"
        patterns[f"time {clock}"] = f"{hours}:{_SIXTY}(:{_SIXTY}{_FRACTION})?"
        patterns[f"timestamp {clock}"] = f"{hours}(:{_SIXTY}){{2}}{_FRACTION}"
    return patterns


def _ipv6() -> str:
    group, byte = f"{_HEX}{{1,4}}", r"(25[0-5]|2[0-4]\d|1?\d?\d)"
    shortened = [f"({group}:){{1,{before}}}(:{group}){{1,{7 - before}}}" for before in range(1, 7)]
    open_ended = [f"({group}:){{1,7}}:", f":(:{group}){{1,7}}", "::"]
    zoned = f"fe80:(:{_HEX}{{0,4}}){{0,4}}%[0-9A-Za-z]+"
    with_ipv4 = rf"(::(ffff(:0{{1,4}})?:)?|({group}:){{1,4}}:){byte}(\.{byte}){{3}}"
    return "|".join([f"{group}(:{group}){{7}}", *shortened, *open_ended, zoned, with_ipv4])


NUMBERS = _numbers()
FORMATS = {
    **{name: f" *{pattern} *" for name, pattern in (NUMBERS | _times()).items()},
    **dict.fromkeys(["ip address", "ipv4 address"], r"\d{1,3}(\.\d{1,3}){3}"),
    "ipv6 address": _ipv6(),
    "uuid": f"{_HEX}{{8}}(-{_HEX}{{4}}){{3}}-{_HEX}{{12}}",
    "email": rf"[{_MAILBOX}+]+@[{_MAILBOX}]+\.[A-Za-z]{{2,4}}",
    "phone number": r"((\+\d\d?[ \t\n\f\r])?\(?\d{3}\)?[ \t\n\f\r.-])?\d{3}[ \t\n\f\r.-]\d{4}",
    # Soda finds most of these anywhere in the text.
    "credit card number": r"(?s)\d{14}.*|.*(\d{15}|\d{4}(-\d{4}){3}).*|.*\d{4}( \d{4}){3}",
}
"""Each must fit the whole text."""
