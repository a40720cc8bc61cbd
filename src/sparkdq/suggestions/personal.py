"""Which columns look personal. A suite marks them `sensitive`, and quotes none of their values."""

from __future__ import annotations

import re
from collections.abc import Sequence

from sparkdq.reports.profiles import ColumnProfile
from sparkdq.suggestions.names import words_of

_PEOPLE = "customer|client|contact|user|employee|patient|person|member|student|owner|holder|recipient|ship|billing"
_NAMES = re.compile(
    rf"(.*_)?((first|last|middle|given|family|maiden|full|nick|sur|fore|{_PEOPLE})_?name|name_(first|last|given)|login"
    r"|e_?mail|(tele|cell|home)?phone|mobile|fax|address|addr|street|zip|post(al)?_?code|postal|zipcode|ip"
    r"|ssn|social_security|passport|(national|tax)_id|drivers?_licen[cs]e|iban|account_(number|num|no)"
    r"|(credit|debit)?card|cc_?(number|num|no)|pan|cvv|cvc|pin|otp|pwd?|pass(word|wd|phrase|code)?|credentials?"
    r"|secret|token|(api|access|secret|private)_?key|salary|gender|sex|race|ethnicity|religion|diagnosis"
    r"|birth_?(date|day|year)?|dob|born(_on|_at)?)(_?(number|num|no|code|line|hash))?_?\d*"
)
_VALUES = re.compile(
    r"[^@\s]@[^@\s]+\.\w"  # An email address.
    r"|(?<![\w.-])(\+\d[\d ()-]{7,}"  # An international phone number.
    r"|\d{3}-\d\d-\d{4}"  # A US social security number.
    r"|[A-Z]{2}\d\d[A-Z]{0,4}[\d ]{11,}"  # An IBAN.
    r"|(2[2-7]|[3-6]\d)\d\d([ -]?\d){10,12})(?![\w-])"  # A card number.
)


def is_named_as_personal(name: str) -> bool:
    return _NAMES.fullmatch("_".join(words_of(name))) is not None


def looks_personal(value: object) -> bool:
    """Whether the value is or contains an email address, a card number or the like."""
    return _VALUES.search(str(value)[:300]) is not None


def personal_columns(columns: Sequence[ColumnProfile]) -> set[str]:
    found = {
        each.name
        for each in columns
        if each.kind != "boolean" and (is_named_as_personal(each.name) or _holds_personal_values(each))
    }
    # Beside an address or a date of birth, a bare name is likely a person's.
    return found | {each.name for each in columns if found and words_of(each.name)[-1:] == ["name"] and _is_bare(each)}


def _is_bare(column: ColumnProfile) -> bool:
    return len(words_of(column.name.rpartition(".")[2])) == 1


def _holds_personal_values(column: ColumnProfile) -> bool:
    seen = [column.min, column.max, *(each.value for each in (*column.top, *column.top_strays))]
    return any(map(looks_personal, seen))
