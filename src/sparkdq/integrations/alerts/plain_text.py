"""Keep a user's text from being read as markup, a mention or a link.

Declaring a body as text is not enough. Apprise hands it as it is to Discord and Mattermost, which read Markdown.
Most apps also make a link of anything like `example.com`. No escape works everywhere, so look-alikes are used.
"""

import re

from sparkdq.management.short_form import COLUMN_RULES, ROW_RULES
from sparkdq.reports.wording import printable

_LOOK_ALIKES = {
    "*": "\N{ASTERISK OPERATOR}",
    "/": "\N{DIVISION SLASH}",
    ":": "\N{RATIO}",
    # Some services act on the full-width forms of these too.
    **dict.fromkeys(".\N{FULLWIDTH FULL STOP}\N{IDEOGRAPHIC FULL STOP}", "\N{ONE DOT LEADER}"),
    **dict.fromkeys("@\N{FULLWIDTH COMMERCIAL AT}", "\N{SMALL COMMERCIAL AT}"),
    **dict.fromkeys("#\N{FULLWIDTH NUMBER SIGN}", "\N{SMALL NUMBER SIGN}"),
    **{sign: chr(ord(sign) + 0xFEE0) for sign in "_`~|\\<>[]{}&!$^"},  # Their full-width forms
}
# No top-level domain is spelled so. These end the commonest ids and file names.
_RULES = sorted({*COLUMN_RULES, *ROW_RULES} - {"in"})
_ENDINGS = "|".join([*_RULES, "pattern", "csv", "tsv", "json", "jsonl", "parquet", "xlsx", "gz"])
_SIGN = re.compile(
    rf"""
      (?<=\ )(?:<=|>=|!=|<>|<|>)(?=\ )       # A comparison
    | (?<=[^\W_])[_/](?=[^\W_])              # order_items, landing/orders
    | (?<![\w.])\d+\.\d+(?![\w.])            # 0.5
    | (?<!www)\.(?:{_ENDINGS})(?![\w.-])     # amount.min
    | \.+(?=\ |$) | :(?=\ )                  # Punctuation
    | (?P<active>[{re.escape("".join(_LOOK_ALIKES))}])
    """,
    re.VERBOSE,
)


def inert(text: str) -> str:
    """The text on one line, with a look-alike for each sign that some service would act on."""
    return _SIGN.sub(lambda match: _LOOK_ALIKES[match[0]] if match["active"] else match[0], printable(text))
