"""The shape of each format. Every repeated group is bounded, because Java spends stack on each repetition."""

from sparkdq.checks.text import WHITE_SPACE

_HEX, _ALNUM = "[0-9A-Fa-f]", "[0-9A-Za-z]"

_OCTET = "(?:25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])"
_IPV4 = r"\.".join([_OCTET] * 4)

_GROUP = f"{_HEX}{{1,4}}"
_LAST_TWO_GROUPS = f"(?:{_GROUP}:{_GROUP}|{_IPV4})"


def _groups_up_to(most: int) -> str:
    return f"(?:{_GROUP}(?::{_GROUP}){{0,{most - 1}}})?" if most else ""


# As RFC 3986 has it: all eight groups, or one form for each number of groups that may precede the `::`.
_IPV6 = "|".join(
    [
        f"(?:{_GROUP}:){{6}}{_LAST_TWO_GROUPS}",
        f"{_groups_up_to(7)}::",
        f"{_groups_up_to(6)}::{_GROUP}",
        *(f"{_groups_up_to(before)}::(?:{_GROUP}:){{{5 - before}}}{_LAST_TWO_GROUPS}" for before in range(5, -1, -1)),
    ]
)

_LABEL_END = f"[0-9A-Za-z-]{{0,61}}{_ALNUM}"
_LABEL = f"{_ALNUM}(?:{_LABEL_END})?"
_ATOM = "[0-9A-Za-z!#$%&'*+/=?^_`{|}~-]+"

_USER = "[0-9A-Za-z._~%!$&'()*+,;=:-]+@"
_HOST = rf"(?:{_LABEL}\.){{0,20}}[A-Za-z](?:{_LABEL_END})?\.?|{_IPV4}|\[(?:{_IPV6})\]"
_PORT = "[0-9]{1,4}|[1-5][0-9]{4}|6[0-4][0-9]{3}|65[0-4][0-9]{2}|655[0-2][0-9]|6553[0-5]"
_PATH = rf'[/?#][^\x00-\x1f\x7f-\x9f{WHITE_SPACE}<>"]*'

_SHAPES = {
    "email": rf"{_ATOM}(?:\.{_ATOM}){{0,31}}@(?:{_LABEL}\.){{1,20}}[A-Za-z]{_LABEL_END}",
    "url": f"[A-Za-z][0-9A-Za-z+.-]*://(?:{_USER})??(?:{_HOST})(?::(?:{_PORT}))?(?:{_PATH})?",
    "uuid": "-".join(f"{_HEX}{{{length}}}" for length in (8, 4, 4, 4, 12)),
    "ipv4": _IPV4,
    "ipv6": _IPV6,
    "iban": "[A-Z]{2}(?:0[2-9]|[1-8][0-9]|9[0-8])(?:[0-9A-Z]{11,30}|(?: ?[0-9A-Z]){11,30})",
    "e164": r"\+[1-9][0-9]{6,14}",
}
PATTERNS = {name: rf"\A(?:{shape})\z" for name, shape in _SHAPES.items()}
