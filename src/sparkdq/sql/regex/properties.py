r"""What Java's named classes stand for: `\d`, `\p{Alpha}`, `\p{IsLatin}`...

A definition is either a set or a class in Java's own syntax.
"""

from __future__ import annotations

import re
import unicodedata

from sparkdq.sql.regex.charset import EVERYTHING, OTHERS, TERMINATORS, TRACKED, CharSet, mask

# Each name's meaning by default, and under the flag U.
_POSIX = {
    "Alnum": ("[0-9A-Za-z]", r"[\p{IsAlphabetic}\p{Nd}]"),
    "Alpha": ("[A-Za-z]", r"[\p{IsAlphabetic}]"),
    "Blank": (r"[ \t]", r"[\p{Zs}\t]"),
    "Cntrl": (r"[\x00-\x1F\x7F]", r"[\p{Cc}]"),
    "Digit": ("[0-9]", r"[\p{Nd}]"),
    "Graph": ("[!-~]", r"[^\p{Z}\p{Cc}\p{Cn}]"),
    "Lower": ("[a-z]", r"[\p{IsLowercase}]"),
    "Print": ("[ -~]", r"[^\p{Zl}\p{Zp}\p{Cc}\p{Cn}]"),
    "Punct": (r"[!-/:-@\[-`{-~]", r"[\p{P}]"),
    "Space": (r"[\t-\r ]", r"[\p{Z}\t-\r\x85]"),
    "Upper": ("[A-Z]", r"[\p{IsUppercase}]"),
    "XDigit": ("[0-9A-Fa-f]", r"[\p{Nd}A-Fa-f\uFF21-\uFF26\uFF41-\uFF46]"),
}
_UNICODE_POSIX = {name.upper(): unicode for name, (_, unicode) in _POSIX.items()}
SHORTHANDS = {
    "d": _POSIX["Digit"],
    "h": (r"[\p{Zs}\t\u180E]",) * 2,
    "s": _POSIX["Space"],
    "v": (r"[\n-\r\x85\u2028\u2029]",) * 2,
    "w": ("[0-9A-Z_a-z]", r"[\p{IsAlphabetic}\p{M}\p{Nd}\p{Pc}\u200C\u200D]"),
}
_AFTER_IS = _UNICODE_POSIX | {
    "ASSIGNED": r"[^\p{Cn}]",
    "CONTROL": r"[\p{Cc}]",
    "HEXDIGIT": _POSIX["XDigit"][1],
    "HEX_DIGIT": _POSIX["XDigit"][1],
    "LETTER": r"[\p{L}]",
    "PUNCTUATION": r"[\p{P}]",
    "WHITESPACE": _POSIX["Space"][1],
    "WHITE_SPACE": _POSIX["Space"][1],
    "WORD": SHORTHANDS["w"][1],
}
_PLAIN = {name: default for name, (default, _) in _POSIX.items()} | {
    "ASCII": r"[\x00-\x7F]",
    "L1": r"[\x00-\xFF]",
    "LC": r"[\p{Lu}\p{Ll}\p{Lt}]",
    "LD": r"[\p{L}\p{Nd}]",
    "all": r"[\x00-\x{10FFFF}]",
    "javaDigit": r"[\p{Nd}]",
    "javaLetter": r"[\p{L}]",
    "javaLetterOrDigit": r"[\p{LD}]",
    "javaLowerCase": r"[\p{IsLowercase}]",
    "javaUpperCase": r"[\p{IsUppercase}]",
    "javaWhitespace": r"[\t-\r\x1C-\x1F\p{Z}&&[^\xA0\u2007\u202F]]",
}
_CATEGORY = "C[cfno]?|L[lmotu]?|M[cen]?|N[dlo]?|P[cdefios]?|S[ckmo]?|Z[lps]?"
_SCRIPT = (
    "ARABIC|ARMENIAN|BENGALI|BOPOMOFO|CYRILLIC|DEVANAGARI|ETHIOPIC|GEORGIAN|GREEK|GUJARATI|GURMUKHI|HAN|HANGUL"
    "|HEBREW|HIRAGANA|KANNADA|KATAKANA|KHMER|LAO|LATIN|MALAYALAM|MYANMAR|SINHALA|TAMIL|TELUGU|THAI|TIBETAN"
)
# Compiled sizes in bytes, rounded up from the repeat counts at which Rust refuses each property.
_SIZES = {"Z": 1_200, "Cc": 400, "Nd": 6_000, "N": 11_000, "P": 14_000, "S": 19_000, "M": 22_000, "L": 45_000}


def definition(name: str, *, ignore_case: bool, unicode: bool) -> CharSet | str | None:
    r"""The meaning of `\p{name}`, or None if we know none."""
    key, equals, value = name.partition("=")
    if equals:
        if key.lower() in ("sc", "script"):
            return _script(value)
        return _plain(value, ignore_case) if key.lower() in ("gc", "general_category") else None
    if name.startswith("Is"):
        name = name[2:]
        return _binary(name.upper(), ignore_case) or _plain(name, ignore_case) or _script(name)
    return (_UNICODE_POSIX.get(name.upper()) if unicode else None) or _plain(name, ignore_case)


def java_may_know(name: str) -> bool:
    """Whether a name that we have no definition for could be one of Java's blocks, scripts or properties."""
    return bool(re.fullmatch("(In|Is|java|(?i:sc|script|blk|block|gc|general_category)=).+|Cs", name))


def _plain(name: str, ignore_case: bool) -> CharSet | str | None:
    if ignore_case and name in ("Lu", "Ll", "Lt", "Lower", "Upper"):
        return "[A-Za-z]" if name in _POSIX else _letters("LC")
    if not re.fullmatch(_CATEGORY, name):
        return _PLAIN.get(name)
    members = mask("".join(each for each in TRACKED if unicodedata.category(each).startswith(name)))
    return CharSet(rf"\p{{gc={name}}}", members, members | OTHERS, _SIZES.get(name, _SIZES.get(name[0], 48_000)))


def _binary(name: str, ignore_case: bool) -> CharSet | str | None:
    if name in ("LOWERCASE", "UPPERCASE"):
        return _letters("Cased" if ignore_case else name)
    return _letters(name) if name in ("ALPHABETIC", "IDEOGRAPHIC") else _AFTER_IS.get(name)


def _script(name: str) -> CharSet | None:
    return _letters(f"sc={name}", 7_000) if name.isascii() and re.fullmatch(_SCRIPT, name.upper()) else None


def _letters(rust_name: str, size: int = 48_000) -> CharSet:
    return CharSet(rf"\p{{{rust_name}}}", 0, EVERYTHING ^ TERMINATORS, size)
