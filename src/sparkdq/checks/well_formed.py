"""The check that text has a well-known format."""

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import Field

from sparkdq.checks.formats.codes import COUNTRIES, CURRENCIES
from sparkdq.checks.formats.patterns import PATTERNS
from sparkdq.core import Expr, Table, ValueCheck, sql
from sparkdq.core.fields import AnyCase, ColumnNames
from sparkdq.sql import literal, logic
from sparkdq.sql.coercion import cast
from sparkdq.sql.functions.check_digits import mod_97, passes_luhn
from sparkdq.sql.functions.comparison import is_in
from sparkdq.sql.functions.json_text import is_json
from sparkdq.sql.types import STRING

Format = Literal["email", "url", "uuid", "ipv4", "ipv6", "iban", "luhn", "e164", "country", "currency", "json"]
_CODES = {"country": COUNTRIES, "currency": CURRENCIES}


class FormatCheck(ValueCheck, name="format-check"):
    """Text must have a well-known format. The whole value is judged, so a space or a newline around it fails.

    `email` is an ASCII address with no quotes and a dot in its domain: up to 64 characters before the `@`, and 254
    in all. The domain's last label starts with a letter and has at least two characters.
    `url` has any scheme, `://` and an ASCII host, and no white space, control character, `<`, `>` or `"`.
    `uuid` is 8-4-4-4-12 hexadecimal digits, in either case and of any version. `ipv4` has no leading zeros, and
    `ipv6` no zone or brackets. `e164` is `+` and 7 to 15 digits, the first not 0.

    `iban` is 15 to 34 capitals and digits that pass mod 97, with single spaces allowed after the first four, as it is
    printed. Each country's own length is not checked. `luhn` is 2 to 36 digits, with no spaces, that end in their
    check digit. `country` (ISO 3166 alpha-2) and `currency` (ISO 4217) are the codes in use, in capitals: `UK`, `XK`
    and `HRK` fail.

    `json` is one JSON value by RFC 8259, nested at most 127 deep. Only this format allows white space around the
    value. A bare `1` or `null` passes, as do repeated keys. Single quotes, `NaN`, comments and trailing text fail.
    """

    columns: ColumnNames
    format: Annotated[Format, AnyCase] = Field(
        description="`email`, `url`, `uuid`, `ipv4`, `ipv6`, `iban`, `luhn`, `e164`, `country`, `currency` or `json`."
    )
    example = {"columns": ["contact"], "format": "email"}

    @property
    def expectation(self) -> str:
        return f"{self.subject} in {self.format} format"

    def accepts(self, value: Expr, table: Table) -> Expr:
        text = cast(value, STRING)
        if self.format in _CODES:
            return is_in(text, *map(literal, _CODES[self.format].split()))
        if self.format == "json":
            return is_json(text)
        if self.format == "luhn":
            return passes_luhn(text)
        shaped = sql(":text RLIKE :pattern", text=text, pattern=PATTERNS[self.format])
        if self.format == "email":
            short = "IF(octet_length(:text) > 64, length(:text) <= 254 AND instr(:text, '@') <= 65, true)"
            return logic.all_of([shaped, sql(short, text=text)])
        if self.format == "iban":
            rotated = sql("substr(:text, 5) || left(:text, 4)", text=text)
            return sql(":shaped AND :remainder = 1", shaped=shaped, remainder=mod_97(rotated))
        return shaped
